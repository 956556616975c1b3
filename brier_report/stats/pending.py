"""How many events pending records should bring: as forecast, and after correcting the forecasts' recent bias."""

import math
from dataclasses import dataclass

import numpy as np

from brier_report.results import Adjustment, CertainForecasts, Estimate, undefined
from brier_report.stats.correlation import Correlation
from brier_report.stats.logistic import Line
from brier_report.stats.sample import Sample
from brier_report.stats.student import critical_value
from brier_report.stats.uncertainty import Design, Floats, dot, kish, wilson


@dataclass(frozen=True)
class Luck:
    """What the scored records show of how far a count of events strays from its mean."""

    scored: Design
    factor: float = 1.0  # how many times their clusters or serial order widen its variance
    correlation: Correlation | None = None  # within a cluster

    @classmethod
    def of(cls, sample: Sample) -> "Luck":
        design = sample.design
        if design.units is None or design.error_shortage:
            return cls(design)
        correlation = Correlation.of(design, sample.p) if design.plan.kind == "clustered" else None
        return cls(design, design.dependence(design.y - sample.p), correlation)


def expected_events(p: Floats, pending: Design, luck: Luck) -> Estimate:
    """The events that pending records should bring, Σ wp, and their range if the forecasts are calibrated.

    Args:
        p: The pending records' forecasts.
        pending: Their weights and clusters. Clusters larger than the scored ones widen the range, but not `se`.
        luck: From the scored records.
    """
    w, scored = pending.w, luck.scored
    variances = w * w * p * (1 - p)
    total, variance = float((w * p).sum()), float(variances.sum())
    if scored.error_shortage:
        return Estimate(total, why_no_interval=scored.error_shortage.words)
    if not variance:
        return Estimate(total, why_no_interval="no outcome is open")
    se = math.sqrt(luck.factor * variance)
    if scored.shortage:
        return Estimate(total, se, why_no_interval=scored.shortage.words)
    factor = max(luck.factor, luck.correlation.factor(pending, p)) if luck.correlation else luck.factor
    z = critical_value(scored.plan.level, math.inf)
    critical = z if scored.units is None else critical_value(scored.plan.level, scored.degrees_of_freedom)
    reach = math.sqrt(factor * variance) * critical
    # A small count is lopsided. The Cornish-Fisher term lengthens the long side, and the short one is left as it is.
    skew = max(0.0, z * z - 1) / 6 * factor * float((variances * w * (1 - 2 * p)).sum()) / variance
    low, high = max(0.0, total - reach + min(skew, 0)), min(float(w.sum()), total + reach + max(skew, 0))
    return Estimate(total, se, low, high, method="normal prediction interval with a skewness term, if calibrated")


def certain_forecasts(scored: Sample, pending: Floats, luck: Luck) -> list[CertainForecasts]:
    """For 0 and for 1, if any pending forecast is that: the event rate of the scored records with the same forecast.

    Its interval is Wilson's on the effective number of records, which needs no minimum of events.
    """
    found = []
    for forecast in (0, 1):
        if not (waiting := int(np.count_nonzero(pending == forecast))):
            continue
        alike, rate = scored.design.subset(scored.p == forecast), undefined("no scored record has this forecast")
        if alike.n:
            worth = alike.n if alike.plan.is_simple else kish(alike.w)
            if alike.units is not None:
                worth = max(1.0, worth / max(luck.factor, alike.dependence(alike.y.astype(float))))
            rate = wilson(alike.rate * worth, worth, alike.plan.level)
        found.append(CertainForecasts(forecast, waiting, alike.n, rate))
    return found


def adjusted_events(p: Floats, pending: Design, luck: Luck, adjustment: Adjustment) -> Estimate:
    """The events to come once log odds are shifted by the intercept, and forecasts of 0 and 1 get their own rates.

    On each side, the luck of the outcomes and the error of each correction add as independent errors do.
    """
    w, shift = pending.w, adjustment.intercept
    corrected, errors = p.copy(), []
    if shift.value is not None and shift.low is not None and shift.high is not None and shift.se is not None:
        corrected, at_low, at_high = (Line(each, 1).mapped(p) for each in (shift.value, shift.low, shift.high))
        slope = dot(w, corrected * (1 - corrected))
        errors.append((dot(w, corrected - at_low), dot(w, at_high - corrected), shift.se * slope))
    for certain in adjustment.certain:
        rate, rows = certain.rate, p == certain.forecast
        if rate.value is not None and rate.low is not None and rate.high is not None and rate.se is not None:
            corrected[rows], weight = rate.value, float(w[rows].sum())
            errors.append((weight * (rate.value - rate.low), weight * (rate.high - rate.value), weight * rate.se))
    chance = expected_events(corrected, pending, luck)
    total = chance.value or 0.0
    if chance.low is not None and chance.high is not None and chance.se is not None:
        errors.append((total - chance.low, chance.high - total, chance.se))
    if not np.any(errors):
        return chance
    below, above, se = (math.hypot(*parts) for parts in zip(*errors, strict=True))
    method = "prediction interval that includes the error of the correction"
    return Estimate(total, se, max(0.0, total - below), min(float(w.sum()), total + above), method=method)
