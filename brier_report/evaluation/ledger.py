"""What became of each record."""

from collections import Counter

from brier_report.base.database import rows
from brier_report.evidence.evidence import Evidence
from brier_report.evidence.statuses import REASONS, STATUSES
from brier_report.results import Counts, LedgerLine

_IDS_SHOWN = 20


def ledger(evidence: Evidence, is_event: str) -> tuple[Counts, list[LedgerLine], bool]:
    """The counts, the ledger's lines, and whether every scored or pending record carries weight."""
    weightless = "count(*) FILTER (status IN ('scored', 'pending') AND weight::DOUBLE = 0)" if evidence.weight else "0"
    census = rows(
        evidence.connection,
        f"""SELECT status, reason, count(*), count(*) FILTER (status = 'scored' AND {is_event}),
            count(*) FILTER (rounded), {weightless} FROM {evidence.records} GROUP BY status, reason""",
    )
    census.sort(key=lambda row: (STATUSES.index(row[0]), [None, *REASONS].index(row[1])))
    by_status: Counter[str] = Counter()
    lines = []
    for status, reason, count, *_ in census:
        by_status[status] += count
        chosen = f"SELECT id, detail FROM {evidence.records} WHERE reason = '{reason}' LIMIT {_IDS_SHOWN}"
        examples = rows(evidence.connection, chosen) if reason else []
        lines.append(LedgerLine(status, reason, count, [key for key, _ in examples], [found for _, found in examples]))
    events, rounded, without_weight = (sum(row[column] for row in census) for column in (3, 4, 5))
    counts = Counts(
        records=by_status.total(),
        **{status: by_status[status] for status in STATUSES},
        events=events,
        unmatched_outcomes=evidence.manifest.run_counts.unmatched_outcomes,
        rounded=rounded,
        zero_weight=sum(row[5] for row in census if row[0] == "scored"),
    )
    return counts, lines, not without_weight
