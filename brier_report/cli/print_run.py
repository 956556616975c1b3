"""What `run` and `check` print."""

from collections.abc import Iterator, Sequence

from brier_report.archive import layout
from brier_report.base.text import counted, printable, quoted
from brier_report.cli.terminal import columns, say
from brier_report.evidence.statuses import REASONS
from brier_report.pipeline.finished import Run
from brier_report.presentation import criterion_words
from brier_report.presentation.words import baseline_label, cohort_name, interval, level_name, score, signed
from brier_report.results import Comparison, Estimate, Finding, Judgement
from brier_report.study.dry_run import DryRun


def _scored(brier: Estimate, level: float) -> str:
    if brier.value is None:
        return "no score"
    span = interval(brier)
    return f"Brier score {score(brier.value)}" + (f" ({level_name(level)} interval {span})" if span else "")


def _name(baseline: Comparison) -> str:
    return baseline_label(quoted(baseline.name), baseline.kind)


def _criterion(judged: Judgement) -> str:
    """With its name in the parameter file."""
    return f"{criterion_words.in_full(judged)} [{judged.statistic}]"


def _not_met(criteria: Sequence[Judgement]) -> list[str]:
    return [_criterion(each) for each in criteria if each.status != "met"]


def _findings(findings: Sequence[Finding], criteria: Sequence[Judgement], only_problems: bool = False) -> Iterator[str]:
    for each in findings:
        if each.criterion is not None:
            yield _criterion(criteria[each.criterion])
        elif each.severity == "problem" or not only_problems:
            yield f"{each.severity.capitalize()}: {each.text}"


def run(done: Run, level: float) -> None:
    notes(done.notes)
    for cohort in done.cohorts:
        name, found = cohort_name(cohort.key), cohort.headline
        if cohort.state == "failed":
            say(f"{name}: {' '.join(cohort.notices)}", error=True)
        if found is None or cohort.state == "not_run":
            continue
        line = f"{name}: {_scored(found.brier, level)} on {found.counts.scored:,} of {cohort.records:,} records"
        if found.baseline.brier.value is not None:
            line += f"; baseline {score(found.baseline.brier.value)} ({_name(found.baseline)})"
        say(line)
        print(f"  {printable(str(cohort.path))}{' (unchanged)' if cohort.state == 'unchanged' else ''}")
        say(f"  digest {cohort.digest}")
        for line in [*_findings(found.findings, found.criteria, only_problems=bool(cohort.key)), *cohort.notices]:
            say(f"  {line}")
    if small := sum(cohort.state == "too_small" for cohort in done.cohorts):
        say(f"{counted(small, 'cohort')} below cohorts.min_records: in the index, with no archive.")
    for notice in done.notices:
        say(notice)
    print(f"Open {printable(str(done.folder / layout.INDEX))}")


def check(found: DryRun) -> None:
    results = found.results
    say(f"{counted(results.counts.records, 'record')}:")
    rows = [
        [
            f"{line.n:,}",
            line.status,
            REASONS[line.reason][1] if line.reason else "",
            ", ".join(key[:40] for key in line.ids[:3]) + (", ..." if line.ids and line.n > 3 else ""),
        ]
        for line in results.ledger
    ]
    columns(rows, "rlll")
    scored = counted(results.counts.scored, "record")
    for model in results.models:
        say(f"{model.name}: {_scored(model.brier, results.uncertainty.level)} on {scored}")
    for each in results.models[0].baselines:
        if each.brier.value is not None:
            say(f"Baseline {_name(each)}: {score(each.brier.value)}, difference {signed(each.difference.value)}")
    for line in _findings(results.findings, results.criteria):
        say(line)
    for judged in results.criteria:
        if judged.status == "met":
            say(_criterion(judged))
    for line in _of_cohorts(found):
        say(line)


def criteria_beside_json(found: DryRun) -> None:
    notes([*_not_met(found.results.criteria), *_of_cohorts(found)])


def _of_cohorts(found: DryRun) -> list[str]:
    return [f"{cohort_name(cohort.key)}: {line}" for cohort, judged in found.cohorts for line in _not_met(judged)]


def notes(lines: Sequence[str]) -> None:
    """What reading the inputs brought to light. They go to standard error, so that `check --json` has them too."""
    for line in lines:
        say(line, error=True)
