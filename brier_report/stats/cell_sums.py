"""Sums over groups of rows, from which a group's bias can be judged without going back to its rows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from brier_report.stats.claims import as_sampled
from brier_report.stats.events import Events
from brier_report.stats.uncertainty import Codes, Floats, Index

_TINY = 1e-100


@dataclass(frozen=True)
class Sums:
    """Each holds a number for each of some cells."""

    n: Floats
    weight: Floats
    observed: Floats  # Σ wy
    expected: Floats  # Σ wp
    information: Floats  # Σ wp(1 - p): how fast `expected` moves with a shift in the log odds
    variance: Floats  # of `observed`, were the rows independent

    def _parts(self) -> tuple[Floats, ...]:
        return self.n, self.weight, self.observed, self.expected, self.information, self.variance

    def __getitem__(self, cells: Index) -> "Sums":
        return Sums(*(part[cells] for part in self._parts()))

    def __sub__(self, other: "Sums") -> "Sums":
        return Sums(*(np.maximum(a - b, 0) for a, b in zip(self._parts(), other._parts(), strict=True)))

    @cached_property
    def _record(self) -> Floats:
        """The weight of a typical one."""
        return np.maximum(self.weight, _TINY) / np.maximum(self.n, 1)

    @property
    def miscounted(self) -> Floats:
        """The events less those expected, in records."""
        return (self.observed - self.expected) / self._record

    def _log_odds(self, events: Floats) -> Floats:
        """With half a record added to each side, so that they are finite."""
        found: Floats = np.log((events + self._record / 2) / (np.maximum(self.weight - events, 0) + self._record / 2))
        return found

    @cached_property
    def _even_information(self) -> Floats:
        """What `information` would be if the forecasts were all alike."""
        return self.expected * np.maximum(1 - self.expected / np.maximum(self.weight, _TINY), 0)

    @cached_property
    def _stiffness(self) -> Floats:
        """Uneven forecasts need a larger shift than even ones to move their sum as far."""
        return (self._even_information + self._record / 2) / (self.information + self._record / 2)

    @cached_property
    def shift(self) -> Floats:
        """Nearly the calibration intercept: what must be added to the log odds to match the events."""
        return (self._log_odds(self.observed) - self._log_odds(self.expected)) * self._stiffness

    def narrowing(self, rest: "Sums") -> Floats:
        """How many times a shift that is fitted to these cells and the rest together narrows their standard error."""
        share = self.information / np.maximum(self.information + rest.information, _TINY)
        narrowed = (1 - share) ** 2 * self.variance + share**2 * rest.variance
        found: Floats = np.sqrt((self.variance + _TINY) / (narrowed + _TINY))
        return found

    def strength_within(self, whole: "Sums") -> Floats:
        """About how many standard errors each cell lies from the shift of the whole: the root of its deviance."""
        rate = np.clip(self.expected / np.maximum(self.weight, _TINY), 1e-12, 1 - 1e-12)
        odds = rate / (1 - rate) * np.exp(np.clip(whole.shift / self._stiffness, -20, 20))
        non_events = np.maximum(self.weight - self.observed, 0)
        sides = (self.observed, self.weight * odds / (1 + odds)), (non_events, self.weight / (1 + odds))
        deviance = 2 * sum(seen * np.log((seen + _TINY) / (due + _TINY)) for seen, due in sides)
        least = 1e-9 * self._record
        deviance *= (self._even_information + least) / (self.variance + least * self._record)
        found: Floats = np.sqrt(np.maximum(deviance, 0)) * self.narrowing(whole - self)
        return found


@dataclass(frozen=True)
class Addends:
    """What each row adds to `Sums`. Without weights, two of them need no array."""

    observed: Floats
    expected: Floats
    information: Floats
    weight: Floats | None = None
    variance: Floats | None = None

    @classmethod
    def of(cls, design: Events, p: Floats) -> "Addends":
        if not design.plan.weighted:
            return cls(design.y.astype(float), p, p * (1 - p))
        w, (sizes, chances) = design.w, as_sampled(design, p)
        return cls(w * design.y, w * p, w * p * (1 - p), w, sizes * sizes * chances * (1 - chances))

    def __getitem__(self, rows: Index) -> "Addends":
        weight, variance = (None if part is None else part[rows] for part in (self.weight, self.variance))
        return Addends(self.observed[rows], self.expected[rows], self.information[rows], weight, variance)

    def by_cell(self, cells: Codes, size: int) -> Sums:
        """`cells` holds each row's."""
        return self._sums(np.bincount(cells, minlength=size), lambda values: np.bincount(cells, values, size))

    def total(self) -> Sums:
        """All the rows as one cell."""
        return self._sums(np.array([len(self.observed)]), lambda values: values.sum(keepdims=True))

    def _sums(self, counts: Codes, summed: Callable[[Floats], Any]) -> Sums:
        n, information = counts.astype(float), summed(self.information)
        weight = n if self.weight is None else summed(self.weight)
        variance = information if self.variance is None else summed(self.variance)
        return Sums(n, weight, summed(self.observed), summed(self.expected), information, variance)
