"""The exact figures of one column of probabilities: its score, its coverage, and what open records still allow."""

from dataclasses import dataclass
from fractions import Fraction

from brier_report.evaluation.scorer import Constant, Totals
from brier_report.evidence.evidence import Evidence
from brier_report.evidence.exact import Moments, moments, readable
from brier_report.results import NOTHING_SCORED, Bounds, Coverage, Estimate, Model

# What a record adds: a scored one its outcome; an open one the outcome that would suit its forecast best.
_SCORED, _UNPAIRED, _PENDING, _VOID = 0, 2, 4, 6


@dataclass(frozen=True)
class EventTotals(Totals):
    _sums: dict[int, Moments]

    def _of(self, *kinds: int) -> list[tuple[int, Moments]]:
        return [(outcome, self._sums.get(kind + outcome, Moments())) for kind in kinds for outcome in (0, 1)]

    def _mean_error(self, *kinds: int, unlucky: tuple[int, ...] = ()) -> Fraction | None:
        parts = self._of(*kinds) + [(1 - outcome, part) for outcome, part in self._of(*unlucky)]
        weight = sum(part.weight for _, part in parts)
        return sum((part.squared_error(outcome) for outcome, part in parts), Fraction(0)) / weight if weight else None

    @property
    def scored(self) -> Moments:
        return sum((part for _, part in self._of(_SCORED)), Moments())

    @property
    def event_weight(self) -> Fraction:
        return self._of(_SCORED)[1][1].weight

    @property
    def rate(self) -> Fraction | None:
        return self.event_weight / self.scored.weight if self.scored.weight else None

    @property
    def brier(self) -> Fraction | None:
        return self._mean_error(_SCORED)

    @property
    def expected_pending(self) -> Fraction:
        return sum((part.first for _, part in self._of(_PENDING)), Fraction(0))

    @property
    def weight(self) -> Fraction:
        return self.scored.weight

    def model(self, name: str) -> Model:
        covered = sum(part.n for _, part in self._of(_SCORED, _UNPAIRED))
        return Model(
            name=name,
            brier_exact=readable(self.brier),
            brier=exactly(self.brier),
            pending_bounds=self._bounds(_PENDING),
            pending_and_void_bounds=self._bounds(_PENDING, _VOID),
            coverage=Coverage(covered, exactly(self._mean_error(_SCORED, _UNPAIRED))),
        )

    def own_rate(self) -> Constant:
        return Constant(None, None) if self.rate is None else self.constant(self.rate)

    def constant(self, probability: Fraction) -> Constant:
        rate = self.rate
        return Constant(float(probability), None if rate is None else rate * (1 - rate) + (probability - rate) ** 2)

    def _bounds(self, *still_open: int) -> Bounds:
        low, high = self._mean_error(_SCORED, *still_open), self._mean_error(_SCORED, unlucky=still_open)
        return Bounds(None, None) if low is None or high is None else Bounds(float(low), float(high))


def totals(evidence: Evidence, column: str) -> EventTotals:
    likelier = f"({column}::DOUBLE > 0.5)::TINYINT"
    kind = f"""CASE status WHEN 'scored' THEN {_SCORED} + outcome WHEN 'no_forecast' THEN {_UNPAIRED} + outcome
        WHEN 'pending' THEN {_PENDING} + {likelier} WHEN 'void' THEN {_VOID} + {likelier} END"""
    relation = f"(SELECT * FROM {evidence.records} WHERE status <> 'invalid' AND {column} IS NOT NULL)"
    sums = moments(evidence.connection, relation, column, evidence.weight, [kind])
    return EventTotals({key: part for (key,), part in sums.items()})


def exactly(fraction: Fraction | None) -> Estimate:
    return NOTHING_SCORED if fraction is None else Estimate(float(fraction))
