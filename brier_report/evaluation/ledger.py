"""What became of each record, and the records that the report shows by id."""

import math
from collections import Counter
from decimal import Context, Decimal
from fractions import Fraction

import numpy as np

from brier_report.base.database import ID_ORDER, rows
from brier_report.evidence.evidence import Evidence
from brier_report.evidence.statuses import REASONS, STATUSES
from brier_report.results import Contribution, Counts, LedgerLine
from brier_report.stats.sample import Scored, squared_errors

_IDS_SHOWN = 20
SMALL_COHORT = 50
_LARGEST_SHOWN = 20
_PROBED = 100_000
_EXACT = Context(prec=5000)


def ledger(evidence: Evidence) -> tuple[Counts, list[LedgerLine], bool]:
    """The counts, the ledger's lines, and whether every scored or pending record carries weight."""
    weightless = "count(*) FILTER (status IN ('scored', 'pending') AND weight::DOUBLE = 0)" if evidence.weight else "0"
    census = rows(
        evidence.connection,
        f"""SELECT status, reason, count(*), count(*) FILTER (status = 'scored' AND outcome = 1),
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


def shown_records(
    evidence: Evidence, total_weight: Fraction, scored: Scored
) -> tuple[Contribution | None, list[Contribution]]:
    """The record that the report works through, and those that add most to the score."""
    if not scored.design.n:
        return None, []
    return _worked_row(evidence, total_weight), _largest_contributions(evidence, total_weight, scored)


def _worked_row(evidence: Evidence, total_weight: Fraction) -> Contribution:
    """The first scored record whose forecast is not certain, for 0 − 0 would teach nothing; or else the first."""
    uncertain = _contributions(evidence, total_weight, "WHERE probability_1::DOUBLE NOT IN (0, 1) LIMIT 1")
    return (uncertain or _contributions(evidence, total_weight, "LIMIT 1"))[0]


def _largest_contributions(evidence: Evidence, total_weight: Fraction, scored: Scored) -> list[Contribution]:
    error, mean_weight = "(probability_1::DOUBLE - outcome)", float(total_weight / scored.design.n)
    size = (
        f"round(weight::DOUBLE / {mean_weight!r} * {error} * {error}, 14)"
        if evidence.weight
        else f"round(abs{error}, 15)"
    )
    limit = SMALL_COHORT if scored.design.n <= SMALL_COHORT else _LARGEST_SHOWN
    # Knowing the smallest gap that can be listed spares the database from ranking the rest.
    wide = f"WHERE abs{error} >= {_least_listed_gap(scored, mean_weight, limit) - 1e-12!r}::DOUBLE"
    return _contributions(evidence, total_weight, f"{wide} ORDER BY {size} DESC, {ID_ORDER} LIMIT {limit}")


def _least_listed_gap(scored: Scored, mean_weight: float, limit: int) -> float:
    """A lower bound: the gap with which the heaviest record would tie for last place among the first of the records."""
    w, first = scored.design.w, slice(_PROBED)
    sizes = w[first] / mean_weight * squared_errors(scored.forecasts[0][first], scored.design.y[first])
    last_place = float(np.partition(sizes, -limit)[-limit]) if len(sizes) > limit else 0.0
    return math.sqrt(max(0.0, last_place * (1 - 1e-12) - 1e-12) * (mean_weight / float(w.max())))


def _contributions(evidence: Evidence, total_weight: Fraction, choice: str) -> list[Contribution]:
    columns = f"id, probability_1, written_1, label, outcome, {evidence.weight or '1::VARCHAR'}"
    found = []
    for key, p, written, label, outcome, weight in rows(
        evidence.connection, f"SELECT {columns} FROM {evidence.having('scored')} {choice}"
    ):
        difference = _EXACT.subtract(Decimal(p), outcome)
        square = _EXACT.multiply(difference, difference)
        share = float(Fraction(weight) * Fraction(square) / total_weight)
        found.append(
            Contribution(
                key, _text(Decimal(p)), written, label, outcome, weight, _text(difference), _text(square), share
            )
        )
    return found


def _text(number: Decimal) -> str:
    return f"{number.normalize(_EXACT):f}"
