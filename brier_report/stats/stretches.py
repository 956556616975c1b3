"""Stretches of neighbouring rows: their sums, and a stretch's value spread back over its rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brier_report.stats.uncertainty import Codes, Flags, Floats

_SHORT = 8  # NumPy's routines for stretches pay by the stretch, and those for codes by the row


@dataclass(frozen=True)
class Stretches:
    _is_edge: Flags  # whether each row begins a stretch, then true for the end

    @classmethod
    def of(cls, values: NDArray[Any], begins_where: np.ufunc = np.not_equal) -> "Stretches":
        """`begins_where` compares each value with the one before it."""
        is_edge = np.ones(len(values) + 1, bool)
        begins_where(values[1:], values[:-1], out=is_edge[1:-1])
        return cls(is_edge)

    @cached_property
    def edges(self) -> Codes:
        """Where each stretch begins, and where the last ends."""
        return np.flatnonzero(self._is_edge)

    @property
    def are_single_rows(self) -> bool:
        return len(self.edges) == len(self._is_edge)

    def firsts(self, values: NDArray[Any]) -> NDArray[Any]:
        return values if self.are_single_rows else values.take(self.edges[:-1])

    def sums(self, values: Floats) -> Floats:
        if self.are_single_rows:
            return values
        found: NDArray[Any] = (
            np.add.reduceat(values, self.edges[:-1]) if self._codes is None else np.bincount(self._codes, values)
        )
        return found

    def by_row(self, values: Floats) -> Floats:
        if self.are_single_rows:
            return values
        return np.repeat(values, np.diff(self.edges)) if self._codes is None else values.take(self._codes)

    @cached_property
    def _codes(self) -> Codes | None:
        """Each row's stretch, if stretches are short."""
        if len(self._is_edge) > _SHORT * len(self.edges):
            return None
        codes = self._is_edge[:-1].astype(np.intp)
        codes[:1] = 0
        return np.cumsum(codes, out=codes)
