"""What became of each record."""

from collections import namedtuple

from brier_report.base.database import rows
from brier_report.evidence.evidence import Evidence
from brier_report.evidence.statuses import REASONS, STATUSES
from brier_report.results import Counts, LedgerLine

_IDS_SHOWN = 20
_Tally = namedtuple("_Tally", ["status", "reason", "n", "events", "rounded", "weightless"])


def ledger(evidence: Evidence, is_event: str) -> tuple[Counts, list[LedgerLine], bool]:
    """The counts, the ledger's lines, and whether every scored or pending record carries weight."""
    weightless = "count(*) FILTER (status IN ('scored', 'pending') AND weight::DOUBLE = 0)" if evidence.weight else "0"
    query = f"""SELECT status, reason, count(*), count(*) FILTER (status = 'scored' AND {is_event}),
        count(*) FILTER (rounded), {weightless} FROM {evidence.records} GROUP BY status, reason"""
    census = [_Tally(*row) for row in rows(evidence.connection, query)]
    census.sort(key=lambda row: (STATUSES.index(row.status), [None, *REASONS].index(row.reason)))
    counts = Counts(
        records=sum(row.n for row in census),
        **{status: sum(row.n for row in census if row.status == status) for status in STATUSES},
        events=sum(row.events for row in census),
        unmatched_outcomes=evidence.manifest.run_counts.unmatched_outcomes,
        rounded=sum(row.rounded for row in census),
        zero_weight=sum(row.weightless for row in census if row.status == "scored"),
    )
    return counts, [_line(evidence, row) for row in census], not any(row.weightless for row in census)


def _line(evidence: Evidence, row: _Tally) -> LedgerLine:
    chosen = f"SELECT id, detail FROM {evidence.records} WHERE reason = '{row.reason}' LIMIT {_IDS_SHOWN}"
    examples = rows(evidence.connection, chosen) if row.reason else []
    return LedgerLine(row.status, row.reason, row.n, [key for key, _ in examples], [found for _, found in examples])
