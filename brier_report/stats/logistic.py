"""Calibration slope and intercept: logistic regressions of the outcome on the forecast's log odds."""

import math
from dataclasses import dataclass

import numpy as np

from brier_report.results import Estimate, undefined
from brier_report.stats.claims import confirmed
from brier_report.stats.sample import Sample, Tally, tied
from brier_report.stats.uncertainty import Floats, dot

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

    def mapped(self, p: Floats) -> Floats:
        """Forecasts with the line applied to their log odds. Those of 0 and 1 stay as they are.

        >>> Line(math.log(3), 1).mapped(np.array([0, 0.5, 1])).round(9).tolist()
        [0.0, 0.75, 1.0]
        """
        mapped, uncertain = p.copy(), (p > 0) & (p < 1)
        mapped[uncertain] = self.rates(logit(p[uncertain]))
        return mapped


def logit(p: Floats) -> Floats:
    odds: Floats = 1 - p
    return np.log(np.divide(p, odds, out=odds), out=odds)


def fit_line(whole: Tally, free_slope: bool) -> Line | str:
    """The most likely line logit P(y = 1) = a + b logit p, or why there is none.

    Args:
        whole: The records. Forecasts of 0 and 1 have no log odds, so they are left out.
        free_slope: Whether b is fitted, or fixed at 1.
    """
    tally = whole.subset(_uncertain(whole.forecast))
    if not len(tally.forecast):
        return "every forecast is 0 or 1"
    events, non_events = float(tally.events.sum()), float(tally.non_events.sum())
    if not events or not non_events:
        left_out = ", once forecasts of 0 and 1 are left out" if len(tally.forecast) < len(whole.forecast) else ""
        return f"every outcome is the same{left_out}"
    if free_slope:
        ends = (np.flatnonzero(side > 0)[[0, -1]] for side in (tally.events, tally.non_events))
        of_events, of_non_events = (tied(tally.forecast[rows]) for rows in ends)
        if len({*of_events, *of_non_events}) == 1:
            return "every forecast is the same"
        if of_events[0] >= of_non_events[1] or of_non_events[0] >= of_events[1]:
            return "the forecasts separate events from non-events perfectly"
    x, level, hits, weight = logit(tally.forecast), math.log(events / non_events), tally.events, tally.weight
    start = Line(level, 0) if free_slope else Line(level - dot(weight, x) / (events + non_events), 1)
    solve = _line if free_slope else _shift
    if len(x) > 5 * _COARSE_GROUPS:
        # A fit to narrow stretches of forecasts is nearly free, and as a rule leaves one step on all the rows.
        starts = np.unique(np.searchsorted(x, np.linspace(x[0], x[-1], _COARSE_GROUPS)[:-1]))
        moment, group_hits, group_weight = (np.add.reduceat(each, starts) for each in (weight * x, hits, weight))
        start = solve(moment / group_weight, group_hits, group_weight, start) or start
    return solve(x, hits, weight, start) or "the fit does not converge"


class Regression:
    """The calibration slope and intercept of a sample. `left_out` counts its forecasts of 0 and 1."""

    def __init__(self, whole: Sample) -> None:
        rows = _uncertain(whole.p)
        self._whole, self._sample = whole, whole if rows == slice(0, len(whole.p)) else whole.subset(rows)
        self.left_out = whole.design.n - self._sample.design.n
        self._x = logit(self._sample.p)

    def estimate(self, free_slope: bool) -> Estimate:
        """The slope, tested against 1; or the intercept with the slope fixed at 1, tested against 0."""
        line, design = fit_line(self._whole.tally, free_slope), self._sample.design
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
        if free_slope:
            return design.estimate(value, residual / information, null=1, lumpy=True)
        found = design.estimate(value, residual / information, null=0)
        return found if found.p_value is None else confirmed(found, 0, self._sample.bias_p_value, design.plan.level)


def _uncertain(ascending: Floats) -> slice:
    return slice(int(np.searchsorted(ascending, 0, side="right")), int(np.searchsorted(ascending, 1)))


def _shift(x: Floats, events: Floats, weight: Floats, line: Line) -> Line | None:
    """Newton's method within a bracket. The root always exists, but extreme forecasts leave no gradient towards it."""
    # A grouped weight can swallow its non-events in rounding.
    level = math.log(float(events.sum()) / max(float((weight - events).sum()), 1e-100))
    low, high = level - float(x[-1]) - 1, level - float(x[0]) + 1
    for _ in range(200):
        fitted = line.rates(x)
        expected = weight * fitted
        gap, information = float((events - expected).sum()), dot(expected, 1 - fitted)
        step = gap / max(information, 1e-200)
        if abs(step) < _LAST_STEP or high - low < 1e-12:
            return Line(line.intercept + step, 1) if abs(step) < _LAST_STEP else line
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
        fitted *= expected
        variance, residual = np.subtract(expected, fitted, out=fitted), np.subtract(events, expected, out=expected)
        information = float(variance.sum())
        if information < 1e-200:
            return None
        centre = dot(variance, x) / information
        centred = x - centre
        variance *= centred
        curvature = dot(variance, centred)
        if curvature < 1e-200:
            return None
        tilt = dot(residual, centred) / curvature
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
