"""What a run would find, with no kernel and no files written."""

from dataclasses import dataclass, replace

from brier_report.archive import layout
from brier_report.base import scratch
from brier_report.evaluation import criteria
from brier_report.evaluation.evaluate import evaluate_cohort
from brier_report.evidence.cohorts import Cohort
from brier_report.kinds import kind_of
from brier_report.results import Judgement, Results
from brier_report.study.study import Request, Study, prepare


@dataclass(frozen=True)
class DryRun:
    results: Results  # of the whole population
    cohorts: list[tuple[Cohort, list[Judgement]]]  # the others that would get a report, if there are criteria
    notes: list[str]

    @property
    def exit_status(self) -> int:
        passes = criteria.passes(self.results.criteria, [judged for _, judged in self.cohorts])
        return 0 if passes else criteria.NOT_PASSED


def dry_run(asked: Request, judge_cohorts: bool = True) -> DryRun:
    with scratch.held(scratch.new_folder()) as folder:
        study = prepare(asked, folder, sink=folder / layout.RECORDS)
        with study.connection:
            whole = next(cohort for cohort in study.cohorts if not cohort.key)
            results, _ = evaluate_cohort(study.evidence(whole), kind_of(study.params))
            others = _judged_cohorts(study) if judge_cohorts and study.params.criteria else []
            return DryRun(results, others, study.notes)


def _judged_cohorts(study: Study) -> list[tuple[Cohort, list[Judgement]]]:
    study = replace(study, previous=None)  # no criterion looks at the change
    return [
        (cohort, evaluate_cohort(study.evidence(cohort), kind_of(study.params))[0].criteria)
        for cohort in study.cohorts
        if cohort.key and cohort.gets_report(study.params)
    ]
