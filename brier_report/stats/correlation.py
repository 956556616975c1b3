"""How far a cohort's outcomes move together, in a form that carries over to rows that are grouped in another way.

It serves rows that cannot show their own dependence: a segment with few events, and records that are still pending.
"""

import math
from dataclasses import dataclass

import numpy as np

from brier_report.stats.events import Events
from brier_report.stats.shortages import FEWEST_UNITS
from brier_report.stats.uncertainty import Codes, Design, Floats, kish


@dataclass(frozen=True)
class Correlation:
    """By a block's length in units, that of two records in one block. A cluster is a block of length 1."""

    by_length: dict[int, float]

    @classmethod
    def of(cls, design: Events, p: Floats) -> "Correlation | None":
        """Of the errors y - p. None for independent records, and for those too few to show it."""
        if design.units is None or design.error_shortage:
            return None
        errors = design.y - p
        errors -= design.mean(errors)
        seen, most = _by_unit(design.units, design.w * errors), _by_unit(design.units, _deviations(design, p))
        longest = design.block_length if design.plan.kind == "serial" else 1
        lengths = {longest, *(2**power for power in range(longest.bit_length()))}
        return cls({length: _cautious(seen.in_blocks(length), most.in_blocks(length)) for length in lengths})

    def factor(self, design: Design, p: Floats) -> float:
        """How many times it widens the variance of Σ wy on these rows: 1 + ρ Σ sᵢsⱼ / Σ s², with s = w √(p(1 - p)).

        The upper sum is over the pairs of rows within a block. The length of block that widens it most counts.
        """
        if design.units is None or not design.n:
            return 1.0
        most = _by_unit(design.units, _deviations(design, p))
        if not (alone := float(most.squares.sum())):
            return 1.0
        return 1 + max(rho * float(most.in_blocks(size).pairs.sum()) for size, rho in self.by_length.items()) / alone


@dataclass(frozen=True)
class _Sums:
    """Of some values and of their squares, in each unit or block."""

    values: Floats
    squares: Floats

    def in_blocks(self, length: int) -> "_Sums":
        if length == 1:
            return self
        starts = np.arange(0, len(self.values), length)
        return _Sums(np.add.reduceat(self.values, starts), np.add.reduceat(self.squares, starts))

    @property
    def pairs(self) -> Floats:
        """The sum of the products of two different rows' values."""
        return self.values * self.values - self.squares


def _by_unit(units: Codes, values: Floats) -> _Sums:
    places = units - units.min()
    return _Sums(*(np.bincount(places, each).astype(float, copy=False) for each in (values, values * values)))


def _deviations(design: Design, p: Floats) -> Floats:
    return design.w * np.sqrt(p * (1 - p))


def _cautious(seen: _Sums, most: _Sums) -> float:
    """The correlation plus its standard error; or 1, where too few blocks hold a pair to measure it."""
    shared = most.pairs > 1e-9 * float(most.squares.mean())
    pairs, squares = most.pairs[shared], float(seen.squares.sum())
    if not len(pairs) or not squares or (blocks := kish(pairs / pairs.max())) < FEWEST_UNITS:
        return 1.0
    # Biased forecasts misstate the errors' size, so both sums are taken as shares of their own squares.
    estimate = max(0.0, float(seen.pairs[shared].sum()) / squares * float(most.squares.sum() / pairs.sum()))
    error = math.sqrt(2 / blocks) * (estimate + float(most.squares[shared].sum() / pairs.sum()))
    return min(1.0, estimate + error)
