"""Whether the criteria let a run pass. `run` and `check` share the rule."""

from collections.abc import Sequence

from brier_report.results import Judgement

NOT_PASSED = 3  # the exit status

Judged = Sequence[Judgement]  # of one cohort, in the order of the parameters


def passes(whole: Judged | None, cohorts: Sequence[Judged]) -> bool:
    """No cohort may fail a criterion, and the whole population must meet each: a small cohort need not settle it.

    `whole` is None in a run of other cohorts alone. One of those must then meet each criterion.
    """
    if any(each.status == "not_met" for judged in cohorts for each in judged):
        return False
    deciding = cohorts if whole is None else [whole]
    return all(any(each.status == "met" for each in criterion) for criterion in zip(*deciding, strict=True))
