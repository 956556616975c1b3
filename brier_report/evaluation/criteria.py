"""The author's limits, held against the figures."""

import math
from collections.abc import Sequence

from brier_report.base.errors import InputError
from brier_report.base.spelling import name_key
from brier_report.base.text import listed, quoted, suggestion
from brier_report.params.schema import COMPARISON_STATISTICS, COUNTS, Criterion
from brier_report.results import Estimate, Judgement, Model, Results

NOT_PASSED = 3  # the exit status
Judged = Sequence[Judgement]  # of one cohort, in the order of the parameters
_ON_THE_SCALE = ("value", "low", "high")  # the parts of a statistic that are infinite when it is


def require_known_models(criteria: Sequence[Criterion], models: Sequence[str]) -> None:
    for criterion in criteria:
        _position(criterion, models)


def judge(criterion: Criterion, results: Results) -> Judgement:
    name, _, part = criterion.statistic.removeprefix("counts.").partition(".")
    part = part or "value"
    low, high = (None if limit is None else float(limit) for limit in (criterion.min, criterion.max))
    model = results.models[_position(criterion, [each.name for each in results.models])]
    estimate, whose = _estimate(name, model, results)
    infinite = part in _ON_THE_SCALE and _is_infinite(name, model)
    value = math.inf if infinite else getattr(estimate, part)
    if value is None:
        why = estimate.why or estimate.why_no_interval or f"{name} has no {part}"
        return Judgement(criterion.statistic, low, high, None, "undetermined", why, whose)
    met = (low is None or value >= low) and (high is None or value <= high)
    shown = None if infinite else value
    return Judgement(criterion.statistic, low, high, shown, "met" if met else "not_met", None, whose, infinite)


def _position(criterion: Criterion, models: Sequence[str]) -> int:
    if criterion.model is None:
        return 0
    keys = [name_key(model) for model in models]
    if name_key(criterion.model) not in keys:
        raise InputError(
            f"criteria: there is no model {quoted(criterion.model)}.{suggestion(criterion.model, models)}",
            f"The models are {listed(models)}.",
        )
    return keys.index(name_key(criterion.model))


def _estimate(name: str, model: Model, results: Results) -> tuple[Estimate, str | None]:
    """A statistic, and the name of the model that it is of."""
    if name in COUNTS:
        return Estimate(getattr(results.counts, name)), None
    if name == "prevalence":
        return results.prevalence, None
    return getattr(model.baselines[0] if name in COMPARISON_STATISTICS else model, name), model.name


def _is_infinite(name: str, model: Model) -> bool:
    if name == "observed_to_expected":  # events came where none was expected
        return model.certain_misses > 0 and model.highest_forecast == 0
    return name == "log_loss" and model.certain_misses > 0


def passes(whole: Judged | None, cohorts: Sequence[Judged]) -> bool:
    """No cohort may fail a criterion, and the whole population must meet each: a small cohort need not settle it.

    `whole` is None in a run of other cohorts alone. One of those must then meet each criterion.
    """
    if any(each.status == "not_met" for judged in cohorts for each in judged):
        return False
    deciding = cohorts if whole is None else [whole]
    return all(any(each.status == "met" for each in criterion) for criterion in zip(*deciding, strict=True))
