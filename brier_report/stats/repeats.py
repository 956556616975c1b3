"""Whether records that are taken to be independent are copies of one another, or the same case seen again."""

import numpy as np

from brier_report.stats.events import Events
from brier_report.stats.sample import ScoredEvents, scrambled
from brier_report.stats.uncertainty import Codes, Flags, Floats, Plan, ones

_MOST_LOOKED_AT = 50_000
_LARGEST_SET = 50  # more records with one forecast are a grade or a rounded value
_LEAST_SHARE = 0.2  # of the records, in such sets
_FEWEST_DISAGREEMENTS = 30
_ALIKE = 0.25

_FEWEST_SETS = 30
_LEAST_WIDENING = 0.3  # of a variance
_CLEAR_Z = 3


def are_repeated(p: Floats, y: Flags) -> bool:
    """Two records with one forecast should differ in outcome as often as two with neighbouring forecasts do.

    That holds however the forecasts are calibrated. Repeats almost never differ.
    """
    if len(p) > 2 * _MOST_LOOKED_AT:
        chosen = np.flatnonzero(scrambled(p.view(np.uint64)) < 2**64 * _MOST_LOOKED_AT // len(p))
        p, y = p[chosen], y[chosen]
    if len(p) < 2 * _FEWEST_DISAGREEMENTS:
        return False
    levels = ScoredEvents(Events(Plan(), ones(len(y)), y=y), [p]).sample(0).levels
    sets = levels.subset((levels.weight > 1) & (levels.weight <= _LARGEST_SET))
    rates = sets.events / sets.weight
    within = float((2 * rates * sets.non_events / (sets.weight - 1)).sum())
    between = float((rates[1:] + rates[:-1] - 2 * rates[1:] * rates[:-1]).sum())
    is_common = float(sets.weight.sum()) >= _LEAST_SHARE * len(p)
    return is_common and between >= _FEWEST_DISAGREEMENTS and within <= _ALIKE * between


def move_together(residuals: Floats, keys: Codes) -> bool:
    """Whether records that share a key err alike, enough to make intervals that ignore it clearly too narrow."""
    _, sets, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    if np.count_nonzero(sizes > 1) < _FEWEST_SETS:
        return False
    centred = residuals - residuals.mean()
    squares = np.bincount(sets, centred * centred)
    pairs = np.square(np.bincount(sets, centred)) - squares
    excess = float(pairs.sum())
    return excess > max(_LEAST_WIDENING * float(squares.sum()), _CLEAR_Z * float(np.square(pairs).sum()) ** 0.5)
