"""Limits that the author declared in advance, held against the first model's figures."""

from brier_report.params.schema import COMPARISON_STATISTICS, COUNTS, Criterion
from brier_report.results import Estimate, Judgement, Results


def judge(criterion: Criterion, results: Results) -> Judgement:
    name, _, part = criterion.statistic.removeprefix("counts.").partition(".")
    low, high = (None if limit is None else float(limit) for limit in (criterion.min, criterion.max))
    model = results.models[0]
    if name in COUNTS:
        estimate = Estimate(getattr(results.counts, name))
    else:
        owner = model.baselines[0] if name in COMPARISON_STATISTICS else results if name == "prevalence" else model
        estimate = getattr(owner, name)
    value = getattr(estimate, part or "value")
    if value is None:
        why = estimate.why or estimate.why_no_interval or f"{name} has no {part}"
        return Judgement(criterion.statistic, low, high, None, "undetermined", why)
    met = (low is None or value >= low) and (high is None or value <= high)
    return Judgement(criterion.statistic, low, high, value, "met" if met else "not_met", None)
