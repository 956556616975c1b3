"""What the pending records look like, and how many events they should bring."""

from dataclasses import dataclass

import numpy as np

from brier_report.evaluation.arrays import Arrays, Groups
from brier_report.results import Adjustment, Estimate, PendingProfile, Segment, Workload, undefined
from brier_report.stats.logistic import Regression
from brier_report.stats.pending import Luck, adjusted_events, certain_forecasts, expected_events
from brier_report.stats.sample import Sample, ScoredEvents
from brier_report.stats.uncertainty import Design, Floats, Index

_RECENT_EVENTS = 100  # and as many non-events, which fixes the odds within about a fifth
_RECENT_FREEDOM = 10
_EVERY_ROW = slice(None)


@dataclass(frozen=True)
class Outlook:
    """One model's pending forecasts, and what the scored records say about them."""

    p: Floats
    pending: Design
    luck: Luck
    adjustment: Adjustment | None

    def expected(self, rows: Index = _EVERY_ROW) -> Estimate:
        return expected_events(self.p[rows], self.pending.subset(rows), self.luck)

    def adjusted(self, rows: Index = _EVERY_ROW) -> Estimate:
        adjustment, shortage = self.adjustment, self.luck.scored.shortage
        if adjustment is None:
            return self.expected(rows)
        if shortage:
            return undefined(f"there are {shortage.words}")
        rated = sum(certain.pending for certain in adjustment.certain if certain.records)
        if adjustment.intercept.low is None and rated < len(self.p):
            return undefined("the calibration intercept has no interval")
        return adjusted_events(self.p[rows], self.pending.subset(rows), self.luck, adjustment)


def outlook(
    scored: Arrays[ScoredEvents], pending: Arrays[ScoredEvents], position: int, sample: Sample, intercept: Estimate
) -> Outlook:
    """`sample` and `intercept` are the model's, on all the scored records."""
    p, design = pending.scored.forecasts[position], pending.scored.design
    if not len(p):
        return Outlook(p, design, Luck(sample.design), None)
    luck = Luck.of(sample)
    since, recent, shift = _recent(scored, position, len(p)) or (None, sample, intercept)
    records = recent.design.count((recent.p > 0) & (recent.p < 1))
    return Outlook(p, design, luck, Adjustment(since, records, shift, certain_forecasts(recent, p, luck)))


def _recent(scored: Arrays[ScoredEvents], position: int, pending: int) -> tuple[str, Sample, Estimate] | None:
    """The fewest latest periods that can measure the bias: the first, their records and their intercept. None for all.

    They hold as many records as are pending, or a quarter of those scored, lest the shift's error swamp the range.
    """
    if not scored.dates:
        return None
    design, groups, periods = scored.scored.design, scored.dates.groups, scored.dates.periods
    records, events = (
        np.cumsum(np.bincount(codes, minlength=periods)[:periods][::-1])[::-1]
        for codes in (groups.codes, groups.codes.compress(design.y))
    )
    is_enough = (np.minimum(events, records - events) >= _RECENT_EVENTS) & (records >= min(pending, design.n / 4))
    own = ScoredEvents(design, [scored.scored.forecasts[position]])
    for first in reversed(range(1, np.count_nonzero(is_enough))):
        recent = own.subset(np.flatnonzero((groups.codes >= first) & (groups.codes < periods)))
        if recent.design.shortage or recent.design.degrees_of_freedom < _RECENT_FREEDOM:
            continue
        if min(recent.design.effective_classes) >= _RECENT_EVENTS:
            sample = recent.sample(0)
            intercept = Regression(sample).estimate(free_slope=False)
            return None if intercept.low is None else (groups.names[first], sample, intercept)
    return None


def by_group(pending: Arrays[ScoredEvents], coming: Outlook) -> list[Workload]:
    """Expected events, by the period in which records mature and by segment."""
    groupings: list[tuple[str | None, Groups]] = [(None, pending.dates.groups)] if pending.dates else []
    groupings += [(groups.column, groups) for groups in pending.segments]
    return [
        Workload(column, name, len(members), coming.expected(members), coming.adjusted(members))
        for column, groups in groupings
        for name, members in groups.members()
    ]


def profile(pending: Arrays[ScoredEvents], segments: list[Segment]) -> PendingProfile | None:
    design = pending.scored.design
    if not design.n:
        return None
    mean = design.mean(pending.scored.forecasts[0])
    scored_shares = {(segment.column, segment.value): segment.weight_share for segment in segments}
    pending_shares = {
        (groups.column, name): float(design.w[members].sum()) / design.total
        for groups in pending.segments
        for name, members in groups.members()
    }
    if not scored_shares:
        return PendingProfile(mean)
    both = scored_shares | pending_shares
    widest = max(both, key=lambda key: abs(pending_shares.get(key, 0) - scored_shares.get(key, 0)))
    return PendingProfile(mean, *widest, pending_shares.get(widest, 0.0), scored_shares.get(widest, 0.0))
