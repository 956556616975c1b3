"""The records that the report shows by id, with their arithmetic."""

import math
from decimal import Context, Decimal
from fractions import Fraction

import numpy as np

from brier_report.base.database import ID_ORDER, rows
from brier_report.evidence.columns import FIRST
from brier_report.evidence.evidence import Evidence
from brier_report.results import Contribution
from brier_report.stats.sample import ScoredEvents, squared_errors

SMALL_COHORT = 50
_LARGEST_SHOWN = 20
_PROBED = 100_000
_EXACT = Context(prec=5000)


def shown_records(
    evidence: Evidence, total_weight: Fraction, scored: ScoredEvents
) -> tuple[Contribution | None, list[Contribution]]:
    """The record that the report works through, and those that add most to the score."""
    if not scored.design.n:
        return None, []
    return _worked_row(evidence, total_weight), _largest_contributions(evidence, total_weight, scored)


def _worked_row(evidence: Evidence, total_weight: Fraction) -> Contribution:
    """The first scored record whose forecast is not certain, for 0 − 0 would teach nothing; or else the first."""
    uncertain = _contributions(evidence, total_weight, f"WHERE {FIRST.value}::DOUBLE NOT IN (0, 1) LIMIT 1")
    return (uncertain or _contributions(evidence, total_weight, "LIMIT 1"))[0]


def _largest_contributions(evidence: Evidence, total_weight: Fraction, scored: ScoredEvents) -> list[Contribution]:
    error, mean_weight = f"({FIRST.value}::DOUBLE - outcome)", float(total_weight / scored.design.n)
    weighted_size = f"round(weight::DOUBLE / {mean_weight!r} * {error} * {error}, 14)"
    size = weighted_size if evidence.weight else f"round(abs{error}, 15)"
    limit = SMALL_COHORT if scored.design.n <= SMALL_COHORT else _LARGEST_SHOWN
    # Knowing the smallest gap that can be listed spares the database from ranking the rest.
    wide = f"WHERE abs{error} >= {_least_listed_gap(scored, mean_weight, limit) - 1e-12!r}::DOUBLE"
    return _contributions(evidence, total_weight, f"{wide} ORDER BY {size} DESC, {ID_ORDER} LIMIT {limit}")


def _least_listed_gap(scored: ScoredEvents, mean_weight: float, limit: int) -> float:
    """A lower bound: the gap with which the heaviest record would tie for last place among the first of the records."""
    w, first = scored.design.w, slice(_PROBED)
    sizes = w[first] / mean_weight * squared_errors(scored.forecasts[0][first], scored.design.y[first])
    last_place = float(np.partition(sizes, -limit)[-limit]) if len(sizes) > limit else 0.0
    return math.sqrt(max(0.0, last_place * (1 - 1e-12) - 1e-12) * (mean_weight / float(w.max())))


def _contributions(evidence: Evidence, total_weight: Fraction, choice: str) -> list[Contribution]:
    columns = f"id, {FIRST.value}, {FIRST.written}, label, outcome, {evidence.weight or '1::VARCHAR'}"
    chosen = rows(evidence.connection, f"SELECT {columns} FROM {evidence.having('scored')} {choice}")
    found = []
    for key, p, written, label, outcome, weight in chosen:
        gap = _EXACT.subtract(Decimal(p), outcome)
        square = _EXACT.multiply(gap, gap)
        share = float(Fraction(weight) * Fraction(square) / total_weight)
        found.append(Contribution(key, _text(p), written, label, outcome, weight, _text(gap), _text(square), share))
    return found


def _text(number: Decimal | str) -> str:
    return f"{Decimal(number).normalize(_EXACT):f}"
