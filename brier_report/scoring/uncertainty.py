"""The one routine from influence values to a standard error, an interval and a p-value."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from brier_report.results import Estimate, Verdict, undefined
from brier_report.scoring.student import critical_value, two_sided_p

Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]
Codes = NDArray[np.integer[Any]]
Index = Codes | Flags | slice
Scale = Literal["plain", "logit", "log"]

FEWEST_EVENTS = 10
_NO_SPREAD = 1e-14


@dataclass(frozen=True)
class Plan:
    """What intervals assume."""

    kind: Literal["independent", "clustered", "serial"] = "independent"
    level: float = 0.95
    weighted: bool = False
    overlap: float = 1.0  # serial: how many dates one window spans

    @property
    def is_simple(self) -> bool:
        return self.kind == "independent" and not self.weighted


@dataclass(frozen=True)
class Design:
    """Rows with their outcomes, weights and units (clusters or dates). A pooled row's weight counts its records."""

    plan: Plan
    y: Flags
    w: Floats
    units: Codes | None = None
    pooled: bool = False

    def subset(self, index: Index) -> "Design":
        y = self.y[index]
        w = self.w[index] if self.pooled or self.plan.weighted else ones(len(y))
        return Design(self.plan, y, w, None if self.units is None else self.units[index], self.pooled)

    @cached_property
    def total(self) -> float:
        return float(self.w.sum())

    @cached_property
    def n(self) -> int:
        return int(self.total) if self.pooled else len(self.y)

    @cached_property
    def events(self) -> int:
        return self.count(self.y)

    @cached_property
    def rate(self) -> float:
        return min(1.0, self.mean(self.y))

    @property
    def one_class(self) -> bool:
        return self.events in (0, self.n)

    def count(self, chosen: Flags) -> int:
        return int((self.w * chosen).sum() if self.pooled else np.count_nonzero(chosen))

    def mean(self, values: Floats | Flags) -> float:
        # Not a dot product: BLAS adds in an order that depends on its number of threads.
        return float((self.w * values).sum()) / self.total

    @cached_property
    def _ranks(self) -> Codes:
        """Units numbered from 0, in order, with no gaps."""
        assert self.units is not None
        if len(self.units) and self.units.max() < 20 * len(self.units):
            return (np.cumsum(np.bincount(self.units) > 0) - 1)[self.units]
        return np.unique(self.units, return_inverse=True)[1]

    @cached_property
    def unit_count(self) -> int:
        return self.n if self.units is None or not self.n else int(self._ranks.max()) + 1

    @cached_property
    def class_units(self) -> tuple[int, int]:
        """Events and non-events, counted by cluster."""
        if self.plan.kind != "clustered":
            return self.events, self.n - self.events
        with_event, without = (np.count_nonzero(np.bincount(self._ranks[side])) for side in (self.y, ~self.y))
        return int(with_event), int(without)

    @cached_property
    def why_no_inference(self) -> str | None:
        if min(self.class_units) < FEWEST_EVENTS:
            which = "events" if self.class_units[0] < FEWEST_EVENTS else "non-events"
            return f"fewer than {FEWEST_EVENTS} {'clusters with ' if self.plan.kind == 'clustered' else ''}{which}"
        return "fewer than 3 dates" if self.unit_count < 3 else None

    @cached_property
    def degrees_of_freedom(self) -> int:
        units = self.unit_count
        if self.plan.kind == "serial":
            return max(1, int(min(0.4 * units ** (2 / 3), units / (2 * self.plan.overlap)) + 1e-9))
        return units - 1

    def standard_error(self, influence: Floats) -> float:
        units = self.unit_count
        if units < 2:
            return 0.0
        shares = self.w * influence
        if self.units is None:
            squares = (shares * (influence if self.pooled else shares)).sum()
            return math.sqrt(squares * units / (units - 1)) / self.total
        sums = np.bincount(self._ranks, shares)
        if self.plan.kind == "clustered":
            return math.sqrt((sums * sums).sum() * units / (units - 1)) / self.total
        # The equal-weighted cosine variance, with the cosine transform taken from a padded Fourier one.
        waves = np.arange(1, self.degrees_of_freedom + 1)
        cosines = (np.fft.rfft(sums, 2 * units)[waves] * np.exp(-0.5j * np.pi * waves / units)).real
        return math.sqrt(2 * (cosines * cosines).mean()) / self.total

    def estimate(self, value: float, influence: Floats, scale: Scale = "plain", null: float | None = None) -> Estimate:
        """`null` is the value to test against."""
        if self.why_no_inference:
            return Estimate(value, why_no_interval=self.why_no_inference)
        se = self.standard_error(influence)
        if se < _NO_SPREAD or (scale != "plain" and value <= 0) or (scale == "logit" and value >= 1):
            return Estimate(value, se=0.0, why_no_interval="it does not vary from record to record")
        forward, backward = _SCALES[scale]
        spread = se / {"plain": 1, "log": value, "logit": value * (1 - value)}[scale]
        centre, reach = forward(value), spread * critical_value(self.plan.level, self.degrees_of_freedom)
        p_value = None if null is None else two_sided_p((centre - forward(null)) / spread, self.degrees_of_freedom)
        method = f"influence function, {self.plan.kind}, t on the {scale} scale"
        return Estimate(value, se, backward(centre - reach), backward(centre + reach), p_value, method)

    def average(
        self, values: Floats, scale: Scale = "plain", null: float | None = None, exact: float | None = None
    ) -> Estimate:
        """The mean of `values`. `exact` replaces it where exact arithmetic has already given it."""
        mean = self.mean(values)
        return self.estimate(mean if exact is None else exact, values - mean, scale, null)

    def proportion(self, hit: Flags, among: Flags | None, if_empty: str, whole: "Design | None" = None) -> Estimate:
        """The share of `hit` among some rows. `whole` is the cohort, where these rows are one band of it."""
        inside = np.ones(len(hit), bool) if among is None else among
        size = self.count(inside)
        if not size:
            return undefined(if_empty)
        base = self.mean(inside)
        share = min(1.0, self.mean(hit & inside) / base)
        if not self.plan.is_simple:
            return self.estimate(share, inside * (hit - share) / base, "logit")
        if why := (whole or self).why_no_inference:
            return Estimate(share, why_no_interval=why)
        return _wilson(self.count(hit & inside), size, self.plan.level)


def ones(size: int) -> Floats:
    """Equal weights that take no memory."""
    return np.broadcast_to(1.0, size)


def _capped_exp(value: float) -> float:
    return math.exp(min(value, 700))


_SCALES: dict[str, tuple[Any, Any]] = {
    "plain": (float, float),
    "log": (math.log, _capped_exp),
    "logit": (lambda share: math.log(share / (1 - share)), lambda odds: 1 / (1 + _capped_exp(-odds))),
}


def _wilson(hits: int, size: int, level: float) -> Estimate:
    share, z = hits / size, critical_value(level, math.inf)
    se = math.sqrt(share * (1 - share) / size)
    centre, reach = share + z * z / (2 * size), z * math.hypot(se, z / (2 * size))
    low, high = ((centre + sign * reach) / (1 + z * z / size) for sign in (-1, 1))
    return Estimate(share, se, low if hits else 0.0, high if hits < size else 1.0, method="Wilson")


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """P-values adjusted for the number of tests. A test that was not made does not count."""
    ranked = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    running = 0.0
    for rank, (p, index) in enumerate(ranked):
        adjusted[index] = running = min(1.0, max(running, p * (len(ranked) - rank)))
    return adjusted


def verdict(difference: float | None, p_value: float | None, level: float) -> Verdict | None:
    if difference is None or p_value is None:
        return None
    return "unclear" if p_value >= 1 - level else "lower" if difference < 0 else "higher"
