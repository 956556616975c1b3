"""Calibration slope and intercept: logistic regressions of the outcome on the forecast's log odds."""

import math
from dataclasses import dataclass

import numpy as np

from brier_report.results import Estimate, undefined
from brier_report.scoring.sample import Sample
from brier_report.scoring.uncertainty import Floats

_COARSE_GROUPS = 4_000
_LAST_STEP = 1e-4  # in log odds; the next would be about its square


@dataclass(frozen=True)
class Line:
    intercept: float
    slope: float

    def rates(self, log_odds: Floats) -> Floats:
        exponent: Floats = log_odds * -self.slope
        exponent -= self.intercept
        np.exp(np.minimum(exponent, 700, out=exponent), out=exponent)
        exponent += 1
        return np.reciprocal(exponent, out=exponent)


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
            if len(levels.forecast) == 1:
                return "every forecast is the same"
            events, non_events = _first_and_last(levels.events), _first_and_last(levels.non_events)
            if events[0] >= non_events[1] or non_events[0] >= events[1]:
                return "the forecasts separate events from non-events perfectly"
        level = math.log(levels.events.sum() / levels.non_events.sum())
        start = Line(level, 0) if free_slope else Line(level - design.mean(self._x), 1)
        solve = _line if free_slope else _shift
        hits = design.w * design.y
        if len(hits) > 5 * _COARSE_GROUPS:
            # A fit to narrow runs of forecasts is nearly free, and as a rule leaves one step on all the rows.
            starts = np.unique(np.searchsorted(self._x, np.linspace(self._x[0], self._x[-1], _COARSE_GROUPS)[:-1]))
            moment, grouped, weight = (np.add.reduceat(each, starts) for each in (design.w * self._x, hits, design.w))
            start = solve(moment / weight, grouped, weight, start) or start
        return solve(self._x, hits, design.w, start) or "the fit does not converge"

    def estimate(self, free_slope: bool) -> Estimate:
        """The slope, tested against 1; or the intercept with the slope fixed at 1, tested against 0."""
        line, design = self.line(free_slope), self.sample.design
        if isinstance(line, str):
            return undefined(line)
        fitted = line.rates(self._x)
        residual, variance = design.y - fitted, fitted * (1 - fitted)
        information = design.mean(variance)
        if free_slope and information:
            centred = self._x - design.mean(variance * self._x) / information
            residual *= centred
            information = design.mean(variance * centred * centred)
        value = line.slope if free_slope else line.intercept
        if information < 1e-100:
            return Estimate(value, why_no_interval="every fitted rate is all but 0 or 1")
        return design.estimate(value, residual / information, null=int(free_slope))


def _first_and_last(weights: Floats) -> tuple[int, int]:
    present = weights > 0
    return int(present.argmax()), len(present) - 1 - int(present[::-1].argmax())


def _shift(x: Floats, events: Floats, weight: Floats, line: Line) -> Line | None:
    """Newton's method within a bracket. The root always exists, but extreme forecasts leave no gradient towards it."""
    # A grouped weight can swallow its non-events in rounding.
    level = math.log(float(events.sum()) / max(float((weight - events).sum()), 1e-100))
    low, high = level - float(x[-1]) - 1, level - float(x[0]) + 1
    for _ in range(200):
        fitted = line.rates(x)
        expected = weight * fitted
        gap, information = float((events - expected).sum()), float((expected * (1 - fitted)).sum())
        step = gap / max(information, 1e-200)
        if abs(step) < _LAST_STEP or high - low < 1e-12:
            return Line(line.intercept + step * (abs(step) < _LAST_STEP), 1)
        low, high = (line.intercept, high) if gap > 0 else (low, line.intercept)
        is_sound = abs(step) < 0.9 and low < line.intercept + step < high
        line = Line(line.intercept + step if is_sound else (low + high) / 2, 1)
    return None


def _line(x: Floats, events: Floats, weight: Floats, line: Line) -> Line | None:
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
        centre = float((variance * x).sum()) / information
        centred = x - centre
        curvature = float((variance * centred * centred).sum())
        if curvature < 1e-200:
            return None
        tilt = float((residual * centred).sum()) / curvature
        shift = float(residual.sum()) / information - tilt * centre
        size = abs(shift) + abs(tilt) * widest
        # Within a unit of log odds a full step is safe. A longer one is halved until it gains.
        before = log_likelihood(line) if size > 1 else 0.0
        while size > 1 and not log_likelihood(Line(line.intercept + shift, line.slope + tilt)) >= before:
            shift, tilt, size = shift / 2, tilt / 2, size / 2
        line = Line(line.intercept + shift, line.slope + tilt)
        if size < _LAST_STEP:
            return line
    return None
