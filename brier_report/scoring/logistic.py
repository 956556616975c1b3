"""Calibration slope and intercept: logistic regressions of the outcome on the forecast's log odds."""

import math
from dataclasses import dataclass

import numpy as np

from brier_report.results import Estimate, undefined
from brier_report.scoring.sample import Sample
from brier_report.scoring.uncertainty import Floats

_COARSE_GROUPS = 2_000


@dataclass(frozen=True)
class Line:
    intercept: float
    slope: float

    def rates(self, log_odds: Floats) -> Floats:
        exponent: Floats = log_odds * -self.slope
        exponent -= self.intercept
        np.exp(np.minimum(exponent, 700, out=exponent), out=exponent)
        exponent += 1
        return 1 / exponent


def logit(p: Floats) -> Floats:
    return np.log(p / (1 - p))


class Regression:
    """Forecasts of 0 and 1 have no log odds, so they are left out, and counted."""

    def __init__(self, whole: Sample) -> None:
        start, end = np.searchsorted(whole.p, 0, side="right"), np.searchsorted(whole.p, 1)
        self.sample = whole if end - start == len(whole.p) else whole.subset(slice(start, end))
        self.left_out = whole.design.n - self.sample.design.n
        self._x = logit(self.sample.p)

    def line(self, free_slope: bool) -> Line | str:
        """The fitted line, or why there is none."""
        design = self.sample.design
        if not design.n:
            return "every forecast is 0 or 1"
        if design.one_class:
            return "every outcome is the same" + (", once forecasts of 0 and 1 are left out" if self.left_out else "")
        levels = self.sample.levels
        if free_slope:
            events, non_events = np.flatnonzero(levels.events), np.flatnonzero(levels.non_events)
            if len(levels.forecast) == 1:
                return "every forecast is the same"
            if events[0] >= non_events[-1] or non_events[0] >= events[-1]:
                return "the forecasts separate events from non-events perfectly"
        level = math.log(levels.events.sum() / levels.non_events.sum())
        start: Line | None = Line(level, 0) if free_slope else Line(level - design.mean(self._x), 1)
        if start and len(levels.forecast) > 10 * _COARSE_GROUPS:
            # A fit to grouped forecasts is nearly free, and leaves only a step or two on all the rows.
            forecast, hits, weight = levels.coarsened(_COARSE_GROUPS)
            start = _newton(logit(np.clip(forecast, 1e-300, 1 - 1e-15)), hits, weight, start, free_slope) or start
        assert start
        return _newton(self._x, design.w * design.y, design.w, start, free_slope) or "the fit does not converge"

    def estimate(self, free_slope: bool) -> Estimate:
        """The slope, tested against 1; or the intercept with the slope fixed at 1, tested against 0."""
        line, design = self.line(free_slope), self.sample.design
        if isinstance(line, str):
            return undefined(line)
        fitted = line.rates(self._x)
        residual, variance = design.y - fitted, fitted * (1 - fitted)
        if not free_slope:
            return design.estimate(line.intercept, residual / design.mean(variance), null=0)
        centred = self._x - design.mean(variance * self._x) / design.mean(variance)
        return design.estimate(line.slope, residual * centred / design.mean(variance * centred * centred), null=1)


def _newton(x: Floats, events: Floats, weight: Floats, line: Line, free_slope: bool) -> Line | None:
    def log_likelihood(candidate: Line) -> float:
        odds = candidate.intercept + candidate.slope * x
        return float((events * odds - weight * np.logaddexp(0, odds)).sum())

    widest = float(max(abs(x[0]), abs(x[-1])))
    for _ in range(200):
        fitted = line.rates(x)
        expected = weight * fitted
        residual, variance = events - expected, expected - expected * fitted
        information = float(variance.sum())
        if information < 1e-200:
            return None
        shift, tilt = float(residual.sum()) / information, 0.0
        if free_slope:
            centre = float((variance * x).sum()) / information
            centred = x - centre
            curvature = float((variance * centred * centred).sum())
            if curvature < 1e-200:
                return None
            tilt = float((residual * centred).sum()) / curvature
            shift -= tilt * centre
        size = abs(shift) + abs(tilt) * widest
        # Within a unit of log odds a full step is safe. A longer one is halved until it gains.
        before = log_likelihood(line) if size > 1 else 0.0
        while size > 1 and not log_likelihood(Line(line.intercept + shift, line.slope + tilt)) >= before:
            shift, tilt, size = shift / 2, tilt / 2, size / 2
        line = Line(line.intercept + shift, line.slope + tilt)
        if size < 1e-6:  # the next step would be about its square
            return line
    return None
