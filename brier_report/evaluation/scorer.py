"""What a kind of forecast tells the evaluation. Baselines, rivals, segments and criteria need nothing else."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Generic, TypeVar

from brier_report.evaluation.arrays import Arrays, Layout, S
from brier_report.evidence.evidence import Evidence
from brier_report.results import Finding, Model, Results, Segment
from brier_report.stats.losses import Forecast, Losses, Scored


@dataclass(frozen=True)
class Constant:
    """One forecast for every record, with its exact score. The forecast is None if no record is scored."""

    forecast: Forecast | None
    brier: Fraction | None


class Totals(ABC):
    """The exact figures of one column of forecasts."""

    brier: Fraction | None
    weight: Fraction  # of the scored records

    @abstractmethod
    def model(self, name: str) -> Model:
        """The figures that need no arrays: the exact score, its bounds and its coverage."""

    @abstractmethod
    def own_rate(self) -> Constant: ...

    def constant(self, probability: Fraction) -> Constant | None:
        """None for a kind whose forecast is not one probability."""
        return None


T = TypeVar("T", bound=Totals)
L = TypeVar("L", bound=Losses)


@dataclass(frozen=True)
class Loaded(Generic[S, T]):
    """All that the statistics need from a cohort's records."""

    evidence: Evidence
    scored: Arrays[S]
    pending: Arrays[S]
    models: list[T]
    baseline_columns: list[T]


class OwnFigures(Generic[L]):
    """Adds a kind's own figures to those that every kind has. One is made for each cohort."""

    def of_model(self, common: Model, position: int, sample: L) -> Model:
        return common

    def of_cohort(self, common: Results) -> Results:
        return common


class Scorer(Layout[S], Generic[S, T, L]):
    name: str
    is_event = "outcome = 1"  # SQL: the scored records that `counts.events` counts

    @abstractmethod
    def totals(self, evidence: Evidence, column: str) -> T: ...

    def own_figures(self, loaded: Loaded[S, T]) -> OwnFigures[L]:
        return OwnFigures()

    def of_segment(self, common: Segment, sample: L) -> Segment:
        return common

    def own_findings(self, loaded: Loaded[S, T], results: Results, rate: float) -> list[Finding]:
        """Those that only this kind can make. On sound forecasts, the chance of any problem must be within `rate`."""
        return []

    @abstractmethod
    def worded(self, results: Results, evidence: Evidence) -> list[Finding]:
        """The findings of these results, each with its words."""


AnyScorer = Scorer[Any, Any, Any]
AnyLoaded = Loaded[Scored, Totals]
