"""The groups of a searched column of numbers: ranges, and the values that stand alone."""

from dataclasses import dataclass
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from brier_report.records.quantiles import Floats, quantile_edges, roundest

FEW_VALUES = 12  # up to this many numbers or dates stay as they are
FEWEST_ROWS = 10  # a rarer value could name a person, and is too rare to test

_QUANTILES = 5
_SLACK = 0.01
_MOST_CODES = 40
_MOST_SENTINELS = 3  # at each end
_HEAP_SHARE = 0.02
_HEAP_RATIO = 5


@dataclass(frozen=True)
class NumberGroups:
    edges: list[str]
    alone: list[str]  # each is a group of its own, whichever range it lies in


def number_groups(numbers: Floats) -> NumberGroups:
    """`numbers` are in ascending order."""
    values, counts = np.unique(numbers, return_counts=True)
    if len(values) <= FEW_VALUES:
        return NumberGroups(quantile_edges(numbers, _QUANTILES, _SLACK), [])
    start, stop = _sentinels(values, counts), len(values) - _sentinels(values[::-1], counts[::-1])
    edges = quantile_edges(numbers[counts[:start].sum() : counts[:stop].sum()], _QUANTILES, _SLACK)
    # An edge on each side keeps the sentinels out of the outer ranges.
    least, greatest = float(values[start]), float(values[stop - 1])
    margin = (greatest - least) / 10
    if start:
        edges.insert(0, f"{roundest(max(float(values[start - 1]), least - margin), least):f}")
    if stop < len(values):
        edges.append(f"{roundest(greatest, min(float(values[stop]), greatest + margin)):f}")
    alone = [*values[:start], *values[stop:]]
    if stop - start <= _MOST_CODES and np.array_equal(values, np.floor(values)) and not _is_hump(counts):
        # Nothing in the numbers tells 30 branches from 30 ages, so the search tries the values as well as the ranges.
        common = values[counts >= FEWEST_ROWS]
        alone = list(common) if len(common) > FEW_VALUES else alone
    names = [f"{Decimal(repr(float(each) + 0.0)).normalize():f}" for each in alone]
    return NumberGroups(list(dict.fromkeys(edges)), names)


def _is_hump(counts: NDArray[np.intp]) -> bool:
    """Whether they rise to one peak and then fall, as those of a quantity do, and those of codes do not."""
    peak, steps = int(counts.argmax()), np.diff(counts)
    return 0 < peak < len(steps) and bool((steps[:peak] > 0).all() and (steps[peak:] < 0).all())


def _sentinels(values: Floats, counts: NDArray[np.intp]) -> int:
    """How many of the first values stand apart: common ones beyond a wide gap, or one on which rows are heaped."""
    wide_gap = abs(values[len(values) * 3 // 4] - values[len(values) // 4]) / 2
    for many in range(_MOST_SENTINELS, 0, -1):
        if counts[:many].min() >= FEWEST_ROWS and abs(values[many] - values[many - 1]) > wide_gap:
            return many
    heap = max(FEWEST_ROWS, _HEAP_SHARE * counts.sum(), _HEAP_RATIO * counts[1:FEW_VALUES].max())
    return int(counts[0] >= heap)
