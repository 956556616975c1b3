"""The exact figures of one column of probabilities: its score, its coverage, and what open records still allow."""

from fractions import Fraction
from typing import Any

from brier_report.evaluation.scorer import Constant, Totals
from brier_report.evidence.evidence import Evidence
from brier_report.evidence.exact import Moments, moments, readable
from brier_report.results import NOTHING_SCORED, Bounds, Coverage, Estimate, Model


class EventTotals(Totals):
    """`sums` are by status and outcome. An open record's outcome is the one that would suit its forecast best."""

    def __init__(self, sums: dict[tuple[Any, ...], Moments]) -> None:
        self._sums = sums
        self.scored = sum((part for _, part in self._of("scored")), Moments())
        self.weight = self.scored.weight
        self.event_weight = sums.get(("scored", 1), Moments()).weight
        self.rate = self.event_weight / self.weight if self.weight else None
        self.brier = self._mean_error("scored")
        self.expected_pending = sum(part.first for _, part in self._of("pending"))

    def _of(self, *statuses: str) -> list[tuple[int, Moments]]:
        return [(outcome, self._sums.get((status, outcome), Moments())) for status in statuses for outcome in (0, 1)]

    def _mean_error(self, *statuses: str, unlucky: tuple[str, ...] = ()) -> Fraction | None:
        parts = self._of(*statuses) + [(1 - outcome, part) for outcome, part in self._of(*unlucky)]
        weight = sum(part.weight for _, part in parts)
        return sum((part.squared_error(outcome) for outcome, part in parts), Fraction(0)) / weight if weight else None

    def model(self, name: str) -> Model:
        covered = sum(part.n for _, part in self._of("scored", "no_forecast"))
        return Model(
            name=name,
            brier_exact=readable(self.brier),
            brier=exactly(self.brier),
            pending_bounds=self._bounds("pending"),
            pending_and_void_bounds=self._bounds("pending", "void"),
            coverage=Coverage(covered, exactly(self._mean_error("scored", "no_forecast"))),
        )

    def own_rate(self) -> Constant:
        return Constant(None, None) if self.rate is None else self.constant(self.rate)

    def constant(self, probability: Fraction) -> Constant:
        rate = self.rate
        return Constant(float(probability), None if rate is None else rate * (1 - rate) + (probability - rate) ** 2)

    def _bounds(self, *still_open: str) -> Bounds:
        low, high = self._mean_error("scored", *still_open), self._mean_error("scored", unlucky=still_open)
        return Bounds(None, None) if low is None or high is None else Bounds(float(low), float(high))


def totals(evidence: Evidence, column: str) -> EventTotals:
    outcome = f"if(status IN ('pending', 'void'), {column}::DOUBLE > 0.5, outcome)::TINYINT"
    relation = f"(SELECT * FROM {evidence.records} WHERE status <> 'invalid' AND {column} IS NOT NULL)"
    return EventTotals(moments(evidence.connection, relation, column, evidence.weight, ["status", outcome]))


def exactly(fraction: Fraction | None) -> Estimate:
    return NOTHING_SCORED if fraction is None else Estimate(float(fraction))
