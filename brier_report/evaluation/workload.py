"""What the pending records look like, and how many events they should bring."""

from brier_report.evaluation.arrays import Arrays, Groups
from brier_report.results import PendingProfile, Segment, Workload
from brier_report.scoring.decisions import expected_events
from brier_report.scoring.sample import groups_of
from brier_report.scoring.uncertainty import Design


def workload(pending: Arrays, scored: Design, factor: float) -> list[Workload]:
    """The first model's expected events, by the period in which records mature and by segment."""
    p, w = pending.scored.forecasts[0], pending.scored.design.w
    groupings: list[tuple[str | None, Groups]] = [(None, pending.dates.groups)] if pending.dates else []
    groupings += [(groups.column, groups) for groups in pending.segments]
    return [
        Workload(column, name, len(members), expected_events(p[members], w[members], scored, factor))
        for column, groups in groupings
        for name, members in zip(groups.names, groups_of(groups.codes, len(groups.names)), strict=True)
        if len(members)
    ]


def profile(pending: Arrays, segments: list[Segment]) -> PendingProfile | None:
    design = pending.scored.design
    if not design.n:
        return None
    mean = design.mean(pending.scored.forecasts[0])
    scored_shares = {(segment.column, segment.value): segment.weight_share for segment in segments}
    pending_shares = {
        (groups.column, name): float(design.w[members].sum()) / design.total
        for groups in pending.segments
        for name, members in zip(groups.names, groups_of(groups.codes, len(groups.names)), strict=True)
    }
    if not scored_shares:
        return PendingProfile(mean)
    shares = [
        (key, pending_shares.get(key, 0.0), scored_shares.get(key, 0.0)) for key in scored_shares | pending_shares
    ]
    (column, value), among_pending, among_scored = max(shares, key=lambda entry: abs(entry[1] - entry[2]))
    return PendingProfile(mean, column, value, among_pending, among_scored)
