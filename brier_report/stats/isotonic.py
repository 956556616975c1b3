"""The isotonic reliability curve, its decomposition of the score, and its consistency band."""

from dataclasses import dataclass

import numpy as np

from brier_report.results import Curve
from brier_report.stats.sample import Levels, Sample, curve
from brier_report.stats.stretches import Stretches
from brier_report.stats.uncertainty import Codes, Floats

_DRAWS = 400
_SEED = 1950
_MOST_POINTS = 240


@dataclass(frozen=True)
class Fit:
    """Stretches of forecasts, each with the event rate that best fits it without ever falling."""

    first: Floats
    last: Floats
    rate: Floats
    weight: Floats

    def knots(self) -> tuple[Floats, Floats]:
        forecasts, rates = np.column_stack([self.first, self.last]).ravel(), np.repeat(self.rate, 2)
        distinct = np.append(True, np.diff(forecasts) > 0)
        return forecasts[distinct], rates[distinct]

    def curve(self) -> Curve:
        forecasts, rates = self.knots()
        shown = np.unique(np.linspace(0, len(rates) - 1, _MOST_POINTS).round().astype(int))
        return curve(forecasts[shown], rates[shown])


def fit(levels: Levels) -> Fit:
    """The rates, never falling as forecasts rise, that have the least squared error on these levels."""
    starts, events, weight = _pool(levels.events, levels.weight)
    ends = np.append(starts[1:], len(levels.forecast)) - 1
    return Fit(levels.forecast[starts], levels.forecast[ends], np.minimum(events / weight, 1), weight)


def decompose(fitted: Fit, brier: float, unc: float) -> tuple[float, float]:
    """Miscalibration and discrimination (Dimitriadis, Gneiting and Jordan 2021, doi:10.1073/pnas.2016191118).

    With S the score of the fitted rates, MCB = brier - S and DSC = unc - S.

    Args:
        fitted: The isotonic fit of the outcomes on the forecasts.
        brier: The forecasts' score.
        unc: The score of the event rate m, which is m(1 - m).
    """
    single = len(fitted.rate) == 1
    best = unc if single else float((fitted.weight * fitted.rate * (1 - fitted.rate)).sum() / fitted.weight.sum())
    return max(0.0, brier - best), max(0.0, unc - best)


def consistency_band(sample: Sample) -> tuple[Curve, Curve]:
    """Where the curve would fall, point by point, if each outcome were drawn from its forecast."""
    forecast, _, weight = sample.levels.coarsened(max(120, int(5 * sample.design.n ** (1 / 3))))
    draws = np.random.default_rng(_SEED).binomial(weight.astype(np.int64), forecast, (_DRAWS, len(forecast)))
    # Each draw is lifted above the one before, so that one pass fits them all and none pools with another.
    lifts = 2.0 * np.arange(_DRAWS)[:, None]
    starts, events, pooled = _pool((lifts * weight + draws).astype(float).ravel(), np.tile(weight, _DRAWS))
    curves = np.repeat(events / pooled, np.diff(starts, append=draws.size)).reshape(draws.shape) - lifts
    curves.sort(axis=0)
    outside = int(_DRAWS * (1 - sample.design.plan.level) / 2 - 0.5)
    shown = np.unique(np.linspace(0, len(forecast) - 1, 100).round().astype(int))
    return curve(forecast[shown], curves[outside, shown]), curve(forecast[shown], curves[-1 - outside, shown])


def _pool(events: Floats, weight: Floats) -> tuple[Codes, Floats, Floats]:
    """Pool adjacent violators, every falling stretch at once. Returns each block's start, events and weight."""
    starts: Codes = np.arange(len(weight))
    budget = 20 * len(weight) + 100_000
    while budget > 0:
        falling = Stretches.of(events / weight, begins_where=np.greater)
        if falling.are_single_rows:
            return starts, events, weight
        budget -= len(weight)
        starts, events, weight = falling.firsts(starts), falling.sums(events), falling.sums(weight)
    # One heavy block can swallow its neighbours one pass at a time. A stack keeps that case linear.
    blocks: list[tuple[int, float, float]] = []
    for start, hits, size in zip(starts.tolist(), events.tolist(), weight.tolist(), strict=True):
        while blocks and blocks[-1][1] / blocks[-1][2] >= hits / size:
            start, earlier_hits, earlier_size = blocks.pop()
            hits, size = hits + earlier_hits, size + earlier_size
        blocks.append((start, hits, size))
    starts, events, weight = map(np.array, zip(*blocks, strict=True))
    return starts, events, weight
