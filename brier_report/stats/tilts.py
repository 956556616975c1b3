"""Forecasts that are too extreme or too cautious, in a whole cohort or in one group of it."""

import math
from collections.abc import Iterator, Sequence
from statistics import NormalDist

import numpy as np

from brier_report.results import Estimate
from brier_report.stats.cell_sums import Addends
from brier_report.stats.claims import outcomes_p_value
from brier_report.stats.events import Events
from brier_report.stats.logistic import Line, Regression, logit
from brier_report.stats.sample import ScoredEvents
from brier_report.stats.slices import Column, Slice, matched
from brier_report.stats.student import two_sided_p
from brier_report.stats.uncertainty import Codes, Flags, Floats

_LEAST_GROUP_TILT = math.log(1.25)  # of a group's slope, from 1 and from the rest's
_FLATTEST = 0.01  # slopes below this, and reversed ones, count as equally far off
_FEWEST_RECORDS = 50
_MOST_TESTED = 5  # in each round
_SCREEN_SLACK = 0.5  # standard errors


def tilt(slope: float) -> float:
    """How far a slope is from 1, so that a half and a double are equally far."""
    return math.log(max(slope, _FLATTEST))


def straightened(design: Events, p: Floats, slope: Estimate, rate: float) -> Floats | None:
    """The forecasts with their slope put right and their mean kept; or None, unless it is clearly not 1."""
    if slope.value is None or slope.p_value is None or slope.p_value >= rate:
        return None
    uncertain = (p > 0) & (p < 1)
    design, chances = design.subset(uncertain), p[uncertain]
    x = logit(chances)
    shifted = matched(Line(0, 1), design, chances, design.rate).rates(x)
    information = shifted * (1 - shifted)
    centre = design.mean(information * x) / max(design.mean(information), 1e-100)
    if outcomes_p_value(design, shifted, x - centre) >= rate:
        return None
    return matched(Line((1 - slope.value) * centre, slope.value), design, chances, design.mean(chances)).mapped(p)


def tilted_slices(
    scored: ScoredEvents, chances: Floats, columns: Sequence[Column], rate: float, taken: list[Slice]
) -> Iterator[Slice]:
    """Single values whose slope is further from 1 than the rest's, among the records that `taken` leaves.

    Args:
        chances: The forecasts, with the whole cohort's slope put right.
    """
    p = scored.forecasts[0]
    remaining = (p > 0) & (p < 1)
    for each in taken:
        remaining &= ~each.rows
    limit = rate / max(1, sum(int((np.bincount(each.codes) >= _FEWEST_RECORDS).sum()) for each in columns))
    while found := _strongest(scored, chances, columns, limit, remaining):
        yield found
        remaining &= ~found.rows


def _strongest(
    scored: ScoredEvents, chances: Floats, columns: Sequence[Column], limit: float, remaining: Flags
) -> Slice | None:
    index = slice(None) if remaining.all() else remaining
    design = scored.design.subset(index)
    if design.n < 2 * _FEWEST_RECORDS or design.one_class:
        return None
    fitted = matched(Line(0, 1), design, chances[index], design.rate).mapped(chances[index])
    screen = _Screen(Addends.of(design, fitted), logit(scored.forecasts[0][index]))
    least = -NormalDist().inv_cdf(limit / 2) - _SCREEN_SLACK
    promising = []
    for place, column in enumerate(columns):
        strengths = screen.strengths(column.codes[index].astype(np.intp), column.size)
        promising += [(float(strengths[code]), place, int(code)) for code in np.flatnonzero(strengths > least)]
    for _, place, code in sorted(promising, reverse=True)[:_MOST_TESTED]:
        rows = columns[place].codes == code
        if found := _tested(scored, rows & remaining, ~rows & remaining, limit):
            slope, error = found
            return Slice(((place, code),), rows, "too_extreme" if slope < 1 else "too_cautious", error)
    return None


class _Screen:
    """The score test of a group's slope against the rest's, as if the records were independent."""

    def __init__(self, addends: Addends, x: Floats) -> None:
        x, residual = x - x.mean(), addends.observed - addends.expected
        variance = addends.information if addends.variance is None else addends.variance
        self._values = residual, residual * x, variance, variance * x, variance * x * x

    def strengths(self, codes: Codes, size: int) -> Floats:
        residual, moment, variance, first, second = (np.bincount(codes, each, size) for each in self._values)
        centre = first / np.maximum(variance, 1e-100)
        score, spread = moment - centre * residual, np.maximum(second - centre * first, 0) + 1e-9 * second + 1e-100
        share = spread / spread.sum()
        found: Floats = np.abs(score - share * score.sum()) / np.sqrt(spread * np.maximum(1 - share, 1e-9))
        return (found * (np.bincount(codes, minlength=size) >= _FEWEST_RECORDS))[:size]


def _tested(scored: ScoredEvents, inside: Flags, outside: Flags, limit: float) -> tuple[float, float] | None:
    """A weak group's slope, and the error that it adds to the cohort's score."""

    def slope_of(rows: Flags) -> Estimate:
        part = ScoredEvents(scored.design.subset(rows), [scored.forecasts[0][rows]])
        return Regression(part.sample(0)).estimate(free_slope=True)

    own, design, p = slope_of(inside), scored.design.subset(inside), scored.forecasts[0][inside]
    mended = straightened(design, p, own, limit)
    if mended is None or not outside.any():
        return None
    rest = slope_of(outside)
    if own.value is None or rest.value is None or not own.se or not rest.se:
        return None
    ours, theirs = tilt(own.value), tilt(rest.value)
    matters = abs(ours) > abs(theirs) and min(abs(ours), abs(ours - theirs)) >= _LEAST_GROUP_TILT
    z = (own.value - rest.value) / math.hypot(own.se, rest.se)
    if not matters or two_sided_p(z, design.degrees_of_freedom) >= limit:
        return None
    return own.value, design.mean(np.square(mended - p)) * design.total / scored.design.total
