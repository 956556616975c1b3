"""The one routine from influence values to a standard error, an interval and a p-value."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, Self, cast

import numpy as np
from numpy.typing import NDArray

from brier_report.results import Estimate, Verdict, undefined
from brier_report.stats.shortages import FEWEST_UNITS, Shortage
from brier_report.stats.student import critical_value, two_sided_p

Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]
Codes = NDArray[np.integer[Any]]
Index = Codes | Flags | slice
Scale = Literal["plain", "logit", "log", "cube root"]

_NO_SPREAD = 1e-14
_LEAST_LUMPY_FREEDOM = 3
_UNVARYING = "it does not vary from record to record"
_TOO_FEW_UNITS = {
    "independent": Shortage.EFFECTIVE_RECORDS,
    "clustered": Shortage.EFFECTIVE_CLUSTERS,
    "serial": Shortage.EFFECTIVE_DATES,
}


@dataclass(frozen=True)
class Plan:
    """What intervals assume."""

    kind: Literal["independent", "clustered", "serial"] = "independent"
    level: float = 0.95
    weighted: bool = False
    overlap: float = 1.0  # serial: how many dates one window spans
    event_weight: float = 1.0  # how many times an event outweighs a non-event that is otherwise like it

    @property
    def is_simple(self) -> bool:
        return self.kind == "independent" and not self.weighted


@dataclass(frozen=True)
class Design:
    """Rows with their weights and units (clusters or dates). A pooled row's weight counts its records."""

    plan: Plan
    w: Floats
    units: Codes | None = None
    pooled: bool = False

    def subset(self, index: Index) -> Self:
        w = self.w[index] if self.pooled or self.plan.weighted else ones(len(self.w[index]))
        return replace(self, w=w, units=None if self.units is None else self.units[index])

    @cached_property
    def total(self) -> float:
        return float(self.w.sum())

    @cached_property
    def n(self) -> int:
        return int(self.total) if self.pooled else len(self.w)

    def count(self, chosen: Flags) -> int:
        return int((self.w * chosen).sum() if self.pooled else np.count_nonzero(chosen))

    def mean(self, values: Floats | Flags) -> float:
        if not (self.pooled or self.plan.weighted):
            return float(values.sum()) / self.total
        return float((self.w * values).sum()) / self.total

    @cached_property
    def _ranks(self) -> Codes:
        """Units numbered from 0, in order, with no gaps."""
        assert self.units is not None
        if len(self.units) and self.units.max() < 20 * len(self.units):
            seen = np.zeros(self.units.max() + 1, bool)
            seen[self.units] = True
            return self.units if seen.all() else (np.cumsum(seen) - 1).take(self.units)
        return np.unique(self.units, return_inverse=True)[1]

    @cached_property
    def unit_count(self) -> int:
        return self.n if self.units is None or not self.n else int(self._ranks.max()) + 1

    @property
    def error_shortage(self) -> Shortage | None:
        """What these records have too few of to give even a standard error."""
        if self.plan.kind == "serial" and self.unit_count < FEWEST_UNITS:
            return Shortage.DATES
        return self._unit_shortage(self._effective_units)

    def _unit_shortage(self, effective_units: float) -> Shortage | None:
        """A unit that outweighs the rest sets the mean, so its own error vanishes from the standard error."""
        return _TOO_FEW_UNITS[self.plan.kind] if effective_units < FEWEST_UNITS - 1e-9 else None

    @property
    def shortage(self) -> Shortage | None:
        """What these records have too few of to bear an interval."""
        return self.error_shortage

    @property
    def _is_ample(self) -> bool:
        return True

    @property
    def _is_always_lumpy(self) -> bool:
        return False

    @property
    def why_no_inference(self) -> str | None:
        return self.shortage.words if self.shortage else None

    @cached_property
    def _effective_units(self) -> float:
        return self.n if self.plan.is_simple or not self.n else self._units_worth(self.w)

    def _units_worth(self, w: Floats) -> float:
        return kish(w if self.units is None else self._by_unit(w))

    @cached_property
    def blocks(self) -> Codes:
        """Each row's cluster, or its block of dates: long enough to be nearly independent of the other blocks."""
        assert self.units is not None
        if self.plan.kind != "serial":
            return self._ranks
        places: Codes = self.units - self.units.min()
        return places // self.block_length

    @property
    def block_length(self) -> int:
        assert self.units is not None
        return math.ceil(max(2 * self.plan.overlap, math.cbrt(int(np.ptp(self.units)) + 1)))

    @cached_property
    def degrees_of_freedom(self) -> int:
        if self.plan.kind == "serial":
            return _whole(min(0.4 * self.unit_count ** (2 / 3), self.unit_count / (2 * self.plan.overlap)))
        return _whole(self._effective_units - 1)

    def _by_unit(self, values: Floats) -> Floats:
        return cast("Floats", np.bincount(self._ranks, values))

    def error_terms(self, influence: Floats) -> Floats:
        """Terms whose squares add up to the variance, and whose products with another's to the covariance."""
        units = self.unit_count
        if units < 2:
            return np.zeros(1)
        factor = math.sqrt(units / (units - 1)) / self.total
        if self.pooled:
            return np.sqrt(self.w) * factor * influence
        if self.units is None:
            return (self.w * factor if self.plan.weighted else factor) * influence
        terms = self._by_unit(self.w * influence if self.plan.weighted else influence)
        if self.plan.kind != "serial":
            return terms * factor
        # The equal-weighted cosine variance, with the cosine transform taken from a padded Fourier one.
        waves = np.arange(1, self.degrees_of_freedom + 1)
        cosines: Floats = (np.fft.rfft(terms, 2 * units)[waves] * np.exp(-0.5j * np.pi * waves / units)).real
        return cosines * (math.sqrt(2 / len(waves)) / self.total)

    def standard_error(self, influence: Floats) -> float:
        terms = self.error_terms(influence)
        return math.sqrt(dot(terms, terms))

    def dependence(self, values: Floats) -> float:
        """How many times the clusters or the serial order widen the variance of a mean, and at least 1."""
        centred = values - self.mean(values)
        independent = float(np.square(self.w * centred).sum()) / self.total**2
        return max(1.0, self.standard_error(centred) ** 2 / independent) if independent else 1.0

    def _lumpy_freedom(self, influence: Floats, terms: Floats) -> int:
        """A variance that a few units dominate is known only as well as those few can tell it."""
        if self.plan.is_simple and self._is_ample:
            return self.degrees_of_freedom
        if self.plan.kind == "serial":
            terms = cast("Floats", np.bincount(self.blocks, self.w * influence))
        squares = np.square(terms / max(float(terms.max()), -float(terms.min()), 1e-300))
        if not squares.any():
            return self.degrees_of_freedom
        worth = float(squares.sum()) ** 2 / dot(squares, squares / self.w) if self.pooled else kish(squares)
        return min(self.degrees_of_freedom, max(_LEAST_LUMPY_FREEDOM, _whole(2 * worth - 2)))

    def estimate(
        self,
        value: float,
        influence: Floats,
        scale: Scale = "plain",
        null: float | None = None,
        over: Sequence[Flags] = (),
        lumpy: bool = False,
        top: float = 1,
    ) -> Estimate:
        """A statistic with its standard error and Student's interval, or the reason that it has none.

        For independent records the variance is n / (n - 1) × Σ (w φ / W)². docs/methods.md gives the other designs'.

        Args:
            value: The statistic.
            influence: Each row's influence value φ. Their weighted mean is 0.
            scale: Where the interval is symmetric.
            null: The value to test against, if any.
            over: The rows that it averages over, where not all of them.
            lumpy: Whether its error comes mostly from a few of the records.
            top: Where the logit scale ends.
        """
        shortage, freedom = self.error_shortage, self.degrees_of_freedom
        if over and not shortage and not self.plan.is_simple:
            fewest = min(self._units_worth(self.w * rows) for rows in over)
            shortage, freedom = self._unit_shortage(fewest), min(freedom, _whole(fewest - 1))
        if shortage:
            return Estimate(value, why_no_interval=shortage.words)
        terms = self.error_terms(influence)
        se = math.sqrt(dot(terms, terms))
        if se < _NO_SPREAD or (scale != "plain" and value <= 0) or (scale == "logit" and value >= top):
            return Estimate(value, se=0.0, why_no_interval=_UNVARYING)
        if self.shortage:
            return Estimate(value, se, why_no_interval=self.shortage.words)
        if lumpy or self._is_always_lumpy:
            freedom = min(freedom, self._lumpy_freedom(influence, terms))
        forward, backward, stretch = _SCALES[scale]
        spread = se / top / stretch(value / top)
        centre, reach = forward(value / top), spread * critical_value(self.plan.level, freedom)
        p_value = None if null is None else two_sided_p((centre - forward(null / top)) / spread, freedom)
        method = f"influence function, {self.plan.kind}, t({freedom}) on the {scale} scale"
        return Estimate(value, se, top * backward(centre - reach), top * backward(centre + reach), p_value, method)

    def average(self, values: Floats, scale: Scale, exact: Fraction | None = None, top: float = 1) -> Estimate:
        """The mean of `values`. `exact` replaces it where exact arithmetic has already given it."""
        mean = self.mean(values)
        return self.estimate(mean if exact is None else float(exact), values - mean, scale, top=top)

    def one_less_ratio(self, value: float, residual: Floats, denominator: Floats) -> Estimate:
        """Fieller's interval for 1 - A / B.

        `residual` is A less the ratio times B, and `denominator` is B less its mean, both divided by B's mean.
        """
        if self.error_shortage:
            return Estimate(value, why_no_interval=self.error_shortage.words)
        above, below = self.error_terms(residual), self.error_terms(denominator)
        se = math.sqrt(dot(above, above))
        if se < _NO_SPREAD:
            return Estimate(value, se=0.0, why_no_interval=_UNVARYING)
        if self.shortage:
            return Estimate(value, se, why_no_interval=self.shortage.words)
        square = critical_value(self.plan.level, self._lumpy_freedom(residual, above)) ** 2
        room, lean = 1 - square * dot(below, below), square * dot(above, below)
        if room < 1e-9:
            return Estimate(value, se, why_no_interval="the baseline’s own score is too uncertain to divide by")
        reach = math.hypot(lean, se * math.sqrt(room * square))
        low, high = value + (lean - reach) / room, min(1.0, value + (lean + reach) / room)
        return Estimate(value, se, low, high, method=f"influence function, {self.plan.kind}, Fieller")

    def proportion(self, hit: Flags, among: Flags | None, if_empty: str, whole: "Design | None" = None) -> Estimate:
        """The share of `hit` among some rows. `whole` is the cohort, where these rows are one band of it."""
        inside = np.ones(len(hit), bool) if among is None else among
        size = self.count(inside)
        if not size:
            return undefined(if_empty)
        base = self.mean(inside)
        share = min(1.0, self.mean(hit & inside) / base)
        if not self.plan.is_simple:
            influence = inside * (hit - share) / base
            if among is None:
                return self.estimate(share, influence, "logit")
            return self.estimate(share, influence, "logit", over=[among], lumpy=True)
        if why := (whole or self).why_no_inference:
            return Estimate(share, why_no_interval=why)
        return wilson(self.count(hit & inside), size, self.plan.level)


def ones(size: int) -> Floats:
    """Equal weights that take no memory."""
    return np.broadcast_to(1.0, size)


def dot(left: Floats, right: Floats) -> float:
    """Not np.dot: BLAS adds in an order that depends on its number of threads."""
    return float(np.einsum("i,i", left, right))


def kish(sizes: Floats) -> float:
    """Kish's count, (Σ s)² / Σ s²: how many units of equal size would fix a mean as well as these do.

    >>> kish(np.array([1.0, 1.0, 4.0]))
    2.0
    """
    return float(sizes.sum()) ** 2 / dot(sizes, sizes)


def _whole(freedom: float) -> int:
    return max(1, int(freedom * (1 + 1e-12) + 1e-9))


def _capped_exp(value: float) -> float:
    return math.exp(min(value, 700))


# To the scale, back from it, and the derivative of the way back at a given value.
_SCALES: dict[str, tuple[Any, Any, Any]] = {
    "plain": (float, float, lambda _: 1),
    "log": (math.log, _capped_exp, float),
    "cube root": (math.cbrt, lambda root: min(max(root, 0.0), 1e100) ** 3, lambda value: 3 * math.cbrt(value) ** 2),
    "logit": (
        lambda share: math.log(share / (1 - share)),
        lambda odds: 1 / (1 + _capped_exp(-odds)),
        lambda share: share * (1 - share),
    ),
}


def wilson(hits: float, size: float, level: float) -> Estimate:
    """The share hits / size, with Wilson's interval: every rate from which it lies within z standard errors."""
    share, z = hits / size, critical_value(level, math.inf)
    se = math.sqrt(share * (1 - share) / size)
    centre, reach = share + z * z / (2 * size), z * math.hypot(se, z / (2 * size))
    low, high = ((centre + sign * reach) / (1 + z * z / size) for sign in (-1, 1))
    return Estimate(share, se, low if hits else 0.0, high if hits < size else 1.0, method="Wilson")


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """P-values adjusted for the number of tests (Holm 1979, Scandinavian Journal of Statistics 6).

    The k-th smallest of m is multiplied by m - k + 1, and raised to any adjusted one before it.

    Args:
        p_values: None for a test that was not made, which does not count.

    >>> holm([0.04, None, 0.01])
    [0.04, None, 0.02]
    """
    ranked = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    running = 0.0
    for rank, (p, index) in enumerate(ranked):
        adjusted[index] = running = min(1.0, max(running, p * (len(ranked) - rank)))
    return adjusted


def verdict(difference: float | None, p_value: float | None, level: float) -> Verdict | None:
    """The side of 0 on which a difference lies at this level, or None if it was not tested.

    >>> verdict(-0.02, 0.01, 0.95), verdict(-0.02, 0.2, 0.95)
    ('lower', 'unclear')
    """
    if difference is None or p_value is None:
        return None
    if p_value >= 1 - level:
        return "unclear"
    return "lower" if difference < 0 else "higher"
