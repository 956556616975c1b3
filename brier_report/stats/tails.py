"""Tail probabilities of a sum of independent events, which hold however few events are expected."""

import math

import numpy as np

from brier_report.stats.uncertainty import Floats, dot

_NEGLIGIBLE = 1e-15  # below this, a bound on the tail serves as well as the tail
_ROUNDING = 1e-9
_MOST_LISTED = 12  # events whose outcomes can all be listed


def gap_p_value(gap: float, sizes: Floats | float, chances: Floats | float, counts: Floats | float = 1.0) -> float:
    """Twice the chance that a sum of independent events strays from its mean by `gap` or more, on that side.

    Args:
        gap: The sum less its mean.
        sizes: What each row's event adds to the sum.
        chances: The probability of each row's event.
        counts: How many such events each row stands for.

    Five heads from five fair coins have a chance of 1 / 32:

    >>> round(gap_p_value(2.5, 1.0, 0.5, counts=5.0), 9)
    0.0625
    """
    largest, smallest = float(np.max(sizes)), float(np.min(sizes))
    unit = max(largest, -smallest)
    if not gap or not unit:
        return 1.0
    # From here on the gap is positive, and no size is above 1.
    scaled = sizes / math.copysign(unit, gap)
    sizes, chances, counts = np.broadcast_arrays(np.atleast_1d(scaled), chances, counts)
    is_count = largest - smallest < 1e-12 * unit
    return min(1.0, 2 * _upper_tail(abs(gap) / unit, sizes, chances, counts, is_count))


def _upper_tail(gap: float, sizes: Floats, chances: Floats, counts: Floats, is_count: bool) -> float:
    if is_count and 0 < chances.min() == chances.max() < 1 and (trials := float(counts.sum())).is_integer():
        sides = float(chances[0]), 1 - float(chances[0])
        return _binomial_tail(gap, int(trials), *(sides if sizes[0] > 0 else sides[::-1]))
    spread = 1 - chances
    spread *= chances
    spread *= counts
    spread *= sizes
    spread *= sizes
    variance = float(spread.sum())
    bernstein_bound = math.exp(-gap / (2 * variance / gap + 2 / 3))
    if bernstein_bound < _NEGLIGIBLE:
        return bernstein_bound
    if variance > 10 and gap < variance / 4:
        # No one event matters here, so the skewness is all that sets the sum apart from a normal one.
        spread *= sizes
        skewness = (float(spread.sum()) - 2 * dot(spread, chances)) / variance**1.5
        z = (gap - 0.5 if is_count else gap) / math.sqrt(variance)
        return _normal_tail(z - skewness * (z * z - 1) / 6)
    is_open = spread > 0
    sizes, chances, counts = sizes[is_open], chances[is_open], counts[is_open]
    # An event that lowers the sum is restated as its opposite, which raises it.
    yes, no = np.where(sizes > 0, chances, 1 - chances), np.where(sizes > 0, 1 - chances, chances)
    return _uneven_tail(gap, np.abs(sizes), yes, no, counts, is_count)


def _binomial_tail(gap: float, trials: int, yes: float, no: float) -> float:
    least = math.ceil((trials * yes + gap) * (1 - 1e-12) - _ROUNDING)
    if not 0 < least <= trials:
        return float(least <= 0)
    ways = math.lgamma(trials + 1) - math.lgamma(least + 1) - math.lgamma(trials - least + 1)
    first = math.exp(ways + least * math.log(yes) + (trials - least) * math.log(no))
    further = np.arange(least, min(trials, least + 50 + 10 * math.isqrt(trials)))
    return first * (1 + float(np.cumprod((trials - further) / (further + 1) * yes / no).sum()))


def _uneven_tail(gap: float, sizes: Floats, yes: Floats, no: Floats, counts: Floats, is_count: bool) -> float:
    """All sizes are positive. The saddlepoint needs a sum that can still move, so its ends are worked out exactly."""
    slack = _ROUNDING * (gap + 1e-3)
    below_highest = dot(counts * sizes, no) - gap
    if below_highest < -slack:
        return 0.0
    if len(sizes) <= _MOST_LISTED and (counts == 1).all():
        return _listed_tail(gap - slack, sizes, yes, no)
    log_yes, log_no = np.log(yes), np.log(no)
    if below_highest < max(slack, float(sizes.min()) - slack):
        return math.exp(dot(counts, log_yes))
    # Where few surprises are expected the sum is lumpy. The chance of getting there with at most one is a floor.
    is_likely = yes > 0.5
    needed = gap + dot(counts * sizes, np.where(is_likely, -no, yes))
    floor = math.exp(dot(counts * is_likely, log_yes))
    if needed > slack:
        floor *= -math.expm1(dot(counts * (~is_likely & (sizes >= needed - slack)), log_no))
    return max(floor, _saddlepoint(gap, sizes, yes, log_yes - log_no, counts, is_count))


def _listed_tail(gap: float, sizes: Floats, yes: Floats, no: Floats) -> float:
    gaps, masses = np.zeros(1), np.ones(1)
    for size, happens, fails in zip(sizes, yes, no, strict=True):
        gaps = np.concatenate([gaps + size * fails, gaps - size * happens])
        masses = np.concatenate([masses * happens, masses * fails])
    return float(masses[gaps >= gap].sum())


def _saddlepoint(gap: float, sizes: Floats, yes: Floats, log_odds: Floats, counts: Floats, is_count: bool) -> float:
    """The r* approximation. A count moves in whole steps, so it gets a continuity correction."""
    if is_count:
        gap -= 0.5
    masses = counts * sizes
    variance = dot(masses * sizes, yes * (1 - yes))
    if gap <= 1e-3 * math.sqrt(variance):
        return 1.0
    low, high, tilt = 0.0, math.inf, math.log1p(gap / max(variance, 1e-200))
    for _ in range(200):
        tilted = 1 / (1 + np.exp(np.minimum(-log_odds - tilt * sizes, 700)))
        short, curvature = gap - dot(masses, tilted - yes), dot(masses * sizes, tilted * (1 - tilted))
        step = short / max(curvature, 1e-200)
        if abs(step) < 1e-4 * tilt:
            break
        low, high = (tilt, high) if short > 0 else (low, tilt)
        tilt = tilt + step if low < tilt + step < min(high, 3 * tilt) else min((low + high) / 2, 3 * tilt)
    cumulant = dot(counts, _log_sum(log_odds + tilt * sizes) - _log_sum(log_odds)) - tilt * dot(masses, yes)
    r = math.sqrt(2 * max(0.0, tilt * gap - cumulant))
    u = math.sqrt(curvature) * (2 * math.sinh(min(tilt / 2, 700)) if is_count else tilt)
    chernoff_bound = math.exp(-r * r / 2)
    return min(chernoff_bound, _normal_tail(r + math.log(u / r) / r)) if r and u else chernoff_bound


def _log_sum(log_odds: Floats) -> Floats:
    """log(1 + odds), several times as fast as np.logaddexp."""
    found: Floats = np.maximum(log_odds, 0) + np.log1p(np.exp(-np.abs(log_odds)))
    return found


def _normal_tail(z: float) -> float:
    return math.erfc(z / math.sqrt(2)) / 2
