"""Records of a binary event, and one model's forecasts sorted once for every statistic that needs an order."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from brier_report.results import Curve
from brier_report.stats.claims import outcomes_p_value
from brier_report.stats.correlation import Correlation
from brier_report.stats.events import Events
from brier_report.stats.losses import Forecast, Losses, Scored
from brier_report.stats.stretches import Stretches
from brier_report.stats.uncertainty import Codes, Flags, Floats, Index, ones


@dataclass(frozen=True)
class Tally:
    """Forecasts in ascending order, with the weight of their events and non-events."""

    forecast: Floats
    events: Floats
    non_events: Floats

    @cached_property
    def weight(self) -> Floats:
        return self.events + self.non_events

    def subset(self, index: Index) -> "Tally":
        return Tally(self.forecast[index], self.events[index], self.non_events[index])

    def in_levels(self) -> "Levels":
        forecast = tied(self.forecast)
        rows = Stretches.of(forecast)
        return Levels(rows.firsts(forecast), rows.sums(self.events), rows.sums(self.non_events), rows)


@dataclass(frozen=True)
class Levels(Tally):
    """A tally of distinct forecasts."""

    rows: Stretches  # of the tally from which it was made

    @cached_property
    def from_here_up(self) -> tuple[Floats, Floats]:
        """The weight of events and of non-events at or above each level, then 0 for none."""
        events, non_events = np.zeros((2, len(self.forecast) + 1))
        np.cumsum(self.events[::-1], out=events[-2::-1])
        np.cumsum(self.non_events[::-1], out=non_events[-2::-1])
        return events, non_events

    def coarsened(self, groups: int) -> tuple[Floats, Floats, Floats]:
        """Mean forecast, event weight and weight of at most this many stretches, none of them heavy or wide."""
        if len(self.forecast) <= groups:
            return self.forecast, self.events, self.weight
        running = np.cumsum(self.weight)
        wide = groups // 3
        by_weight = np.searchsorted(running, np.linspace(0, running[-1], groups - wide, endpoint=False), side="right")
        by_width = np.searchsorted(self.forecast, np.linspace(self.forecast[0], self.forecast[-1], wide))
        starts = np.union1d(by_weight, by_width)
        weight = np.add.reduceat(self.weight, starts)
        mean = np.add.reduceat(self.weight * self.forecast, starts) / weight
        return np.clip(mean, 0, 1), np.add.reduceat(self.events, starts), weight


@dataclass(frozen=True)
class Sample(Losses):
    """One model's forecasts of a binary event. The tally, and all built on it, needs them in ascending order."""

    design: Events
    p: Floats
    correlation: Correlation | None = None  # the whole cohort's, where these rows are a part of it

    def subset(self, index: Index) -> "Sample":
        return Sample(self.design.subset(index), self.p[index], self.correlation)

    @cached_property
    def loss(self) -> Floats:
        return squared_errors(self.p, self.design.y)

    @cached_property
    def bias_p_value(self) -> float:
        """Of the events against the number that these forecasts expect."""
        return outcomes_p_value(self.design, self.p, correlation=self.correlation)

    def loss_of(self, other: Forecast) -> Floats:
        return squared_errors(other, self.design.y)

    def own_rate(self) -> float:
        return float(self.design.events > 0) if self.design.one_class else self.design.rate

    def p_value_if_equal(self, other: Forecast) -> float:
        # The two are equally good on a record whose true chance lies midway between them.
        midway = self.p + other
        midway /= 2
        return outcomes_p_value(self.design, midway, other - self.p)

    def error_shares(self, counts: list[int]) -> Floats:
        design = self.design
        if not design.pooled:
            return super().error_shares(counts)
        # Along the forecasts, each outcome's loss is already in order, which a stable sort exploits.
        rows = np.concatenate([np.flatnonzero(design.y), np.flatnonzero(~design.y)[::-1]])
        order = rows[np.argsort(-self.loss[rows], kind="stable")]
        running = np.cumsum((self.loss * design.w)[order])
        shares: Floats = (
            np.interp(counts, np.append(0, np.cumsum(design.w[order])), np.append(0, running)) / running[-1]
        )
        return shares

    @cached_property
    def tally(self) -> Tally:
        events = self.design.w * self.design.y
        return Tally(self.p, events, self.design.w - events)

    @cached_property
    def levels(self) -> Levels:
        return self.tally.in_levels()

    def first_row_at(self, thresholds: list[float]) -> Codes:
        """For each ascending threshold, the first row whose forecast is at or above it."""
        return self.levels.rows.edges[np.searchsorted(self.levels.forecast, tied(np.array(thresholds)))]


@dataclass(frozen=True)
class ScoredEvents(Scored):
    design: Events
    forecasts: list[Floats]
    whole: "ScoredEvents | None" = None  # the cohort, where these rows are a part of it

    def subset(self, index: Index) -> "ScoredEvents":
        return ScoredEvents(self.design.subset(index), [column[index] for column in self.forecasts], self.whole or self)

    @cached_property
    def correlations(self) -> list[Correlation | None]:
        return [Correlation.of(self.design, column) for column in self.forecasts]

    def rows(self, position: int) -> Sample:
        return Sample(self.design, self.forecasts[position])

    def sample(self, position: int) -> Sample:
        p, design = self.forecasts[position], self.design
        if not design.plan.is_simple:
            order = np.argsort(p)
            correlation = self.whole.correlations[position] if self.whole and design.shortage else None
            return Sample(design.subset(order), p[order], correlation)
        # The bits of a float that is not negative sort as its value does, and leave one free for the outcome.
        keys = p.view(np.uint64) << np.uint64(1)
        keys |= design.y
        keys.sort()
        stretches = Stretches.of(keys)
        pooled, keys = not stretches.are_single_rows, stretches.firsts(keys)
        counts = np.diff(stretches.edges).astype(float) if pooled else ones(len(keys))
        y = (keys & np.uint64(1)).astype(bool)
        keys >>= np.uint64(1)
        return Sample(Events(design.plan, counts, pooled=pooled, y=y), keys.view(np.float64))


def squared_errors(p: Floats | float, y: Flags) -> Floats:
    errors: Floats = p - y
    return np.square(errors, out=errors)


_DECADES = np.array([float(f"1e{power}") for power in range(-290, 1)])


def tied(ascending: Floats) -> Floats:
    """Forecasts at 15 significant digits, so that 0.30000000000000004 ties with 0.3."""
    rounded = ascending.copy()
    cuts = np.searchsorted(ascending, _DECADES)
    for decade in np.flatnonzero(np.diff(cuts)).tolist():
        part, scale = rounded[cuts[decade] : cuts[decade + 1]], float(10 ** (304 - decade))
        part *= scale
        np.rint(part, out=part)
        part /= scale
        # A scale above 1e22 is inexact, so the two sides of a power of ten could miss each other by a bit.
        part[: np.searchsorted(part, 1e14 / scale, side="right")] = _DECADES[decade]
        part[np.searchsorted(part, 1e15 / scale) :] = _DECADES[decade + 1]
    return rounded


def scrambled(values: Codes) -> Codes:
    """A fixed scramble of integers. Unlike a random generator's stream, it cannot change with NumPy's version."""
    mixed = values.astype(np.uint64)
    for shift in (31, 29, 32):
        mixed = (mixed + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(shift)
    return mixed


def curve(x: Floats, y: Floats) -> Curve:
    return Curve(np.round(x, 7).tolist(), np.round(y, 7).tolist())
