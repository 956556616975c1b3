"""Summaries of calibration: bands, observed to expected, Spiegelhalter's z, ECE and ICI."""

import math
from itertools import pairwise

import numpy as np

from brier_report.results import Band, Curve, Estimate, undefined
from brier_report.stats.claims import confirmed
from brier_report.stats.events import Events
from brier_report.stats.sample import Sample, curve
from brier_report.stats.student import two_sided_p

_SPAN = 2 / 3
_SMOOTHED_POINTS = 300
_SPREAD_BINS = 50


def observed_to_expected(sample: Sample) -> Estimate:
    """Σ wy / Σ wp for the sample. Above 1, its forecasts are too low.

    It is tested against 1 however few the events, and even where none is expected and it has no value. The interval is
    on the cube root scale, where a count is nearly normal.
    """
    design = sample.design
    expected = design.mean(sample.p)
    if expected < 1e-100:
        return Estimate(None, p_value=sample.bias_p_value, why="the forecasts expect no event")
    ratio = design.rate / expected
    found = design.estimate(ratio, (design.y - ratio * sample.p) / expected, "cube root", null=1)
    return confirmed(found, 1, sample.bias_p_value, design.plan.level, lowest=0)


def spiegelhalter_z(sample: Sample) -> Estimate:
    """Σ (y - p)(1 - 2p) / √(Σ (1 - 2p)² p(1 - p)), which is standard normal for calibrated forecasts.

    Under weights or dependence that variance rejects calibrated forecasts, so the design's own is used.
    """
    design, p = sample.design, sample.p
    tilt = 1 - 2 * p
    terms = (design.y - p) * tilt
    mean, se = design.mean(terms), math.sqrt(design.mean(tilt * tilt * p * (1 - p)) / design.n)
    if se < 1e-100:
        return undefined("every forecast is 0, 0.5 or 1")
    df, method = math.inf, "variance under calibration"
    if not design.plan.is_simple:
        se, df = design.standard_error(terms - mean), design.degrees_of_freedom
        method = f"influence function, {design.plan.kind}"
        if se < 1e-14:
            return undefined("its terms do not vary")
    if design.why_no_inference:
        return Estimate(mean / se, why_no_interval=design.why_no_inference)
    return Estimate(mean / se, p_value=two_sided_p(mean / se, df), method=method)


def band(part: Sample, whole: Events, low: float | None, high: float | None, name: str | None = None) -> Band:
    """The figures of `part`, which holds those rows of `whole` whose forecasts lie from `low` to `high`."""
    design = part.design
    rate = design.proportion(design.y, None, "the band is empty", whole)
    mean = design.mean(part.p) if design.n else None
    return Band(low, high, name, design.n, design.events, design.total / whole.total, mean, rate)


def bands_between(sample: Sample, edges: list[float]) -> list[Band]:
    """Closed on the left; the last holds 1."""
    cuts = [*sample.first_row_at(edges[:-1]), len(sample.p)]
    spans = zip(pairwise(cuts), pairwise(edges), strict=True)
    return [band(sample.subset(slice(*rows)), sample.design, *ends) for rows, ends in spans]


def quantile_edges(sample: Sample, count: int) -> list[float]:
    """Equal forecasts are never split, so there may be fewer bands than were asked for."""
    levels = sample.levels
    running = np.cumsum(levels.weight)
    places = np.searchsorted(running, running[-1] * np.arange(1, count) / count * (1 + 1e-12), side="right")
    places = np.maximum(places, 1)  # a crowd at the lowest forecast gets a band to itself
    inner = np.unique(levels.forecast[places[places < len(running)]])
    return [0.0, *inner.tolist(), 1.0]


def ece(bands: list[Band]) -> Estimate:
    """Expected calibration error: the gap between each band's mean forecast and its rate, averaged by weight."""
    gaps = [b.weight_share * abs((b.mean_forecast or 0) - (b.rate.value or 0)) for b in bands]
    return Estimate(math.fsum(gaps))


def ici(sample: Sample) -> Estimate:
    """The integrated calibration index (Austin and Steyerberg 2019, doi:10.1002/sim.8281).

    It is the mean of |p - s(p)|, where s is a local linear smooth of the outcomes, with tricube weights and no
    robustness passes.
    """
    design = sample.design
    x, events, weight = sample.levels.coarsened(_SMOOTHED_POINTS)
    if design.n < 4:
        return undefined("a smooth curve needs at least 4 records")
    nearest = design.total * math.floor(_SPAN * design.n + 1e-10) / design.n
    running = np.cumsum(weight)
    last = np.searchsorted(running, running - weight + nearest * (1 - 1e-12))
    first = np.flatnonzero(last < len(x))
    radius = np.maximum(x[:, None] - x[first], x[last[first]] - x[:, None]).min(axis=1)
    offset = (x - x[:, None]) / np.maximum(radius, 1e-100)[:, None]
    distance = np.minimum(np.abs(offset), 1)
    kernel = 1 - distance * distance * distance
    kernel *= kernel * kernel
    mass = (kernel * weight).sum(axis=1)
    centre = (kernel * weight * offset).sum(axis=1) / mass
    offset -= centre[:, None]
    spread = (kernel * weight * offset * offset).sum(axis=1)
    slope = (kernel * events * offset).sum(axis=1) / np.maximum(spread, 1e-12 * mass)
    smooth = (kernel * events).sum(axis=1) / mass - slope * centre
    return Estimate(float((weight * np.abs(smooth - x)).sum() / running[-1]))


def spread(sample: Sample, reach: float) -> Curve:
    """The share of the weight in each of equal bins of the forecasts, from 0 to `reach`."""
    edges = np.round(np.linspace(0, reach, _SPREAD_BINS + 1), 12)
    events, non_events = sample.levels.from_here_up
    places = np.append(np.searchsorted(sample.levels.forecast, edges[:-1]), len(events) - 1)
    return curve(edges, np.abs(np.diff(events[places] + non_events[places])) / sample.design.total)


def log_loss(sample: Sample) -> Estimate:
    """The mean of -ln p for events and -ln(1 - p) for the rest. Never clipped: a certain miss makes it infinite."""
    design = sample.design
    likelihood = np.abs(~design.y - sample.p)
    if wrong := design.count(likelihood == 0):
        forecasts = "forecast was" if wrong == 1 else "forecasts were"
        return undefined(f"it is infinite: {wrong:,} certain {forecasts} wrong")
    return design.average(0 - np.log(likelihood), "log")
