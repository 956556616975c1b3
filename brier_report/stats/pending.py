"""How many events pending records should bring: as forecast, and after correcting the forecasts' recent bias."""

import math

from brier_report.results import Estimate, undefined
from brier_report.stats.logistic import Line
from brier_report.stats.sample import Sample
from brier_report.stats.student import critical_value
from brier_report.stats.uncertainty import Design, Floats, dot


def dependence_factor(sample: Sample) -> float:
    """How many times the clusters or the serial order widen the variance of an event count."""
    design = sample.design
    return 1.0 if design.units is None or design.error_shortage else design.dependence(design.y - sample.p)


def expected_events(p: Floats, w: Floats, scored: Design, factor: float) -> Estimate:
    """The events that pending records should bring, and their range if the forecasts are calibrated."""
    variances = w * w * p * (1 - p)
    total, variance = float((w * p).sum()), float(variances.sum())
    if scored.error_shortage or not variance:
        return Estimate(
            total, why_no_interval=scored.why_no_inference if scored.error_shortage else "no outcome is open"
        )
    z = critical_value(scored.plan.level, math.inf)
    se = math.sqrt(factor * variance)
    if scored.why_no_inference:
        return Estimate(total, se, why_no_interval=scored.why_no_inference)
    reach = se * (z if scored.units is None else critical_value(scored.plan.level, scored.degrees_of_freedom))
    # A small count is lopsided. The Cornish-Fisher term lengthens the long side, and the short one is left as it is.
    skew = max(0.0, z * z - 1) / 6 * factor * float((variances * w * (1 - 2 * p)).sum()) / variance
    low, high = max(0.0, total - reach + min(skew, 0)), min(float(w.sum()), total + reach + max(skew, 0))
    return Estimate(total, se, low, high, method="normal prediction interval with a skewness term, if calibrated")


def adjusted_events(p: Floats, w: Floats, scored: Design, factor: float, shift: Estimate) -> Estimate:
    """On each side, the luck of the outcomes and the error of the shift add as independent errors do."""
    if shift.value is None or shift.low is None or shift.high is None or shift.se is None:
        return undefined("the calibration intercept has no interval")
    shifted, at_low, at_high = (Line(each, 1).mapped(p) for each in (shift.value, shift.low, shift.high))
    luck = expected_events(shifted, w, scored, factor)
    if luck.value is None or luck.low is None or luck.high is None or luck.se is None:
        return luck
    total = luck.value
    below = math.hypot(total - luck.low, total - dot(w, at_low))
    above = math.hypot(luck.high - total, dot(w, at_high) - total)
    se = math.hypot(luck.se, shift.se * dot(w, shifted * (1 - shifted)))
    method = "prediction interval that includes the error of the recent intercept"
    return Estimate(total, se, max(0.0, total - below), min(float(w.sum()), total + above), method=method)
