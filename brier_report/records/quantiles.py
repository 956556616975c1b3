"""Edges that cut a column's numbers into groups of about equal size."""

import math
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from brier_report.base.database import Connection, Query

Floats = NDArray[np.float64]


def ascending(connection: Connection, query: Query, number: str) -> Floats:
    """The finite values of `number`, which is SQL for a DOUBLE in `query`."""
    selecting = f"SELECT number FROM (SELECT {number} AS number FROM {query.sql}) WHERE isfinite(number)"
    return np.sort(connection.sql(selecting).fetchnumpy()["number"])


def quantile_edges(numbers: Floats, groups: int, slack: float = 0) -> list[str]:
    """Ascending edges, as plain decimals. Equal numbers stay together, so there may be fewer groups.

    Args:
        numbers: In ascending order.
        slack: The share of the rows past which an edge may move, to be a rounder number.
    """
    size = len(numbers)
    if not size:
        return []
    reach, above_least = int(slack * size), int(np.searchsorted(numbers, numbers[0], side="right"))
    edges: dict[int, Decimal] = {}  # by the number of rows below
    for step in range(1, groups):
        place = min(max(size * step // groups, above_least), size - 1)
        edge = roundest(float(numbers[max(place - 1 - reach, 0)]), float(numbers[min(place + reach, size - 1)]))
        edges.setdefault(int(np.searchsorted(numbers, float(edge))), edge)
    return [f"{edge:f}" for edge in sorted(edges.values())]


def roundest(low: float, high: float) -> Decimal:
    """The number with the fewest digits that is above `low` and at most `high`; or `high`, if the two are equal.

    >>> f"{roundest(41_234.5, 41_310):f}", f"{roundest(34, 35):f}"
    ('41300', '35')
    """
    top = Decimal(repr(high + 0.0)).normalize()
    largest = max(Decimal(low).adjusted(), top.adjusted()) + 1
    for power in range(largest, top.adjusted() - 17, -1):
        rounded = Decimal(math.floor(top.scaleb(-power))).scaleb(power)
        if float(rounded) > low:
            return rounded.normalize()
    return top
