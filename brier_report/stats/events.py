"""Rows of two classes, of which each needs enough members for an interval."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from brier_report.stats.shortages import FEWEST_EVENTS, Shortage
from brier_report.stats.uncertainty import Design, Flags, Floats, Index, dot, kish

_AMPLE_EVENTS = 50 - 1e-9
_CLEAR_Z = 4
_SMALLEST_RATIO = 1.25


@dataclass(frozen=True)
class Events(Design):
    """A design whose rows each had one binary event, or did not."""

    y: Flags = field(kw_only=True)

    def subset(self, index: Index) -> "Events":
        return replace(super().subset(index), y=self.y[index])

    @cached_property
    def events(self) -> int:
        return self.count(self.y)

    @cached_property
    def rate(self) -> float:
        return min(1.0, self.mean(self.y))

    @property
    def one_class(self) -> bool:
        return self.events in (0, self.n)

    @cached_property
    def class_units(self) -> tuple[int, int]:
        """Events and non-events, counted by cluster."""
        if self.plan.kind != "clustered":
            return self.events, self.n - self.events
        seen = np.zeros(2 * self.unit_count, bool)
        seen[2 * self._ranks + self.y] = True
        return int(np.count_nonzero(seen[1::2])), int(np.count_nonzero(seen[::2]))

    @cached_property
    def effective_classes(self) -> tuple[float, float]:
        """Events and non-events, each as the number of equal weight that they are worth."""
        if not self.plan.weighted or self.one_class:
            return self.class_units
        counts, evenness = self.class_units, (self._evenness(self.y), self._evenness(~self.y))
        # A few events can miss the heavy weights by luck, and then look worth most just when they mislead most.
        pooled = sum(counts) / (counts[0] / evenness[0] + counts[1] / evenness[1])
        events, non_events = (
            count * (own if count * own >= _AMPLE_EVENTS else min(own, pooled))
            for count, own in zip(counts, evenness, strict=True)
        )
        return events, non_events

    def _evenness(self, rows: Flags) -> float:
        """Kish's count of these rows' weights, as a share of their number. A cluster counts once, at its mean."""
        w = self.w.compress(rows)
        if self.plan.kind == "clustered":
            clusters = self._ranks.compress(rows)
            sizes = np.bincount(clusters)
            w = np.bincount(clusters, w)[sizes > 0] / sizes[sizes > 0]
        return kish(w) / len(w)

    @property
    def error_shortage(self) -> Shortage | None:
        events, non_events = self.class_units
        is_clustered = self.plan.kind == "clustered"
        if events < FEWEST_EVENTS:
            return Shortage.CLUSTERS_WITH_EVENTS if is_clustered else Shortage.EVENTS
        if non_events < FEWEST_EVENTS:
            return Shortage.CLUSTERS_WITH_NON_EVENTS if is_clustered else Shortage.NON_EVENTS
        return super().error_shortage

    @property
    def shortage(self) -> Shortage | None:
        if self.error_shortage:
            return self.error_shortage
        events, non_events = self.effective_classes
        if events < FEWEST_EVENTS - 1e-9:
            return Shortage.EFFECTIVE_EVENTS
        return Shortage.EFFECTIVE_NON_EVENTS if non_events < FEWEST_EVENTS - 1e-9 else None

    @property
    def _is_ample(self) -> bool:
        return min(self.class_units) >= _AMPLE_EVENTS

    @property
    def _is_always_lumpy(self) -> bool:
        """Under weights that leave few effective events, a few records make most of every statistic's error."""
        return self.plan.weighted and min(self.effective_classes) < 2 * FEWEST_EVENTS


def with_event_weight(design: Events, p: Floats) -> Events:
    """The design, knowing how many times an event outweighs a non-event with the same forecast, where that is clear.

    Weights depend on the outcome when only some of the non-events were kept.
    """
    if not design.plan.weighted or design.error_shortage:
        return design
    # Counting each record by the chance of the other outcome gives both classes the same mix of forecasts.
    shares, logs = np.abs(design.y - p), np.log(design.w)
    means, variance = [], 0.0
    for rows in (design.y, ~design.y):
        share, log = shares.compress(rows), logs.compress(rows)
        if (total := float(share.sum())) < 1e-100:
            return design
        share /= total
        means.append(dot(share, log))
        terms = share * (log - means[-1])
        variance += dot(terms, terms)
    gap = means[0] - means[1]
    if abs(gap) < max(_CLEAR_Z * math.sqrt(variance), math.log(_SMALLEST_RATIO)):
        return design
    return replace(design, plan=replace(design.plan, event_weight=math.exp(gap)))
