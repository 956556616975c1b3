"""What acting at a threshold would have done. A threshold acts when the forecast is at or above it."""

import math

import numpy as np

from brier_report.results import Curve, Decision, Estimate, undefined
from brier_report.scoring.sample import Sample, curve
from brier_report.scoring.student import critical_value
from brier_report.scoring.uncertainty import Design, Flags, Floats


def decide(sample: Sample, at: float, purpose: str | None) -> Decision:
    design = sample.design
    y, acted = design.y, np.arange(len(sample.p)) >= sample.first_row_at([at])[0]

    def net_benefit(chosen: Flags) -> Estimate:
        if at == 1:
            return undefined("a threshold of 1 gives a false alarm an infinite cost")
        return design.average((chosen & y) - (chosen & ~y) * (at / (1 - at)))

    return Decision(
        at,
        purpose,
        true_positives=design.count(acted & y),
        false_positives=design.count(acted & ~y),
        false_negatives=design.count(~acted & y),
        true_negatives=design.count(~acted & ~y),
        precision=design.proportion(y, acted, "no forecast reaches the threshold"),
        recall=design.proportion(acted, y, "there is no event"),
        specificity=design.proportion(~acted, ~y, "there is no non-event"),
        npv=design.proportion(~y, ~acted, "every forecast reaches the threshold"),
        net_benefit=net_benefit(acted),
        net_benefit_of_all=net_benefit(np.ones(len(y), bool)),
    )


def curves(sample: Sample, reach: float) -> tuple[Curve, Curve, Curve]:
    """The Murphy curve, the decision curve, and that of acting on all, for thresholds below `reach`."""
    at = np.round(np.arange(100) * reach / 100, 12)
    places = np.searchsorted(sample.levels.forecast, at)
    hits, alarms = (side[places] / sample.design.total for side in sample.levels.from_here_up)
    rate, odds = sample.design.rate, at / (1 - at)
    murphy = at * alarms + (1 - at) * (rate - hits)
    return curve(at, murphy), curve(at, hits - alarms * odds), curve(at, rate - (1 - rate) * odds)


def dependence_factor(sample: Sample) -> float:
    """How many times the clusters or the serial order widen the variance of an event count."""
    design = sample.design
    if design.units is None or design.why_no_inference:
        return 1.0
    residual = design.y - sample.p
    residual -= design.mean(residual)
    independent = float(np.square(design.w * residual).sum()) / design.total**2
    return max(1.0, design.standard_error(residual) ** 2 / independent) if independent else 1.0


def expected_events(p: Floats, w: Floats, scored: Design, factor: float) -> Estimate:
    """The events that pending records should bring, and their range if the forecasts are calibrated."""
    variances = w * w * p * (1 - p)
    total, variance = float((w * p).sum()), float(variances.sum())
    if scored.why_no_inference or not variance:
        return Estimate(total, why_no_interval=scored.why_no_inference or "no outcome is open")
    z = critical_value(scored.plan.level, math.inf)
    se = math.sqrt(factor * variance)
    reach = se * (z if scored.units is None else scored.critical_value)
    # A small count is lopsided. The Cornish-Fisher term lengthens the long side, and the short one is left as it is.
    skew = max(0.0, z * z - 1) / 6 * factor * float((variances * w * (1 - 2 * p)).sum()) / variance
    low, high = max(0.0, total - reach + min(skew, 0)), min(float(w.sum()), total + reach + max(skew, 0))
    return Estimate(total, se, low, high, method="normal prediction interval with a skewness term, if calibrated")
