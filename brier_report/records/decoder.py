"""What a kind of forecast tells the classifier: how to read its forecasts and its outcomes."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from enum import IntEnum

from brier_report.base.database import Query, first_of
from brier_report.evidence.manifest import Labels
from brier_report.params.schema import Params
from brier_report.records.cells import Cells
from brier_report.records.moments import Moment

Fault = tuple[str, str, str | None]  # a condition in SQL, the reason that it gives, and the column at fault


def first_reason(cases: list[tuple[str, str]]) -> str:
    """SQL for the reason of the first condition that holds."""
    return first_of([(condition, f"'{reason}'::reason") for condition, reason in cases], "NULL::reason")


class Says(IntEnum):
    """What an outcome row says. In a file of events, the lowest of an id's rows counts."""

    CONFLICT = 0
    UNKNOWN = 1
    BAD_DATE = 2
    BAD_FILTER_VALUE = 3
    VOID = 4
    EVENT = 5
    PENDING = 6
    NON_EVENT = 7
    NOT_YET_SAID = 8  # it is dated after as_of, and says neither yes nor no


@dataclass
class ForecastRows:
    """Rows of the forecasts' table that are in use. `columns` maps each name in the records to its SQL."""

    query: Query
    columns: dict[str, str] = field(default_factory=dict)
    models: list[str] = field(default_factory=list)
    numbers: dict[str, list[str]] = field(default_factory=dict)  # SQL for those in each column of forecasts
    issued: Moment | None = None
    cuts: dict[str, list[str]] = field(default_factory=dict)  # the edges that were found for a column
    group_names: dict[str, list[str]] = field(default_factory=dict)  # of a column that holds places among them
    counts: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Answers:
    """SQL for what each outcome row says, and for the `outcome` that an event is stored as."""

    says: str
    labels: Labels
    outcome: str | None = None  # a small whole number, where there are several events


class Decoder(ABC):
    @abstractmethod
    def forecast_columns(self, params: Params) -> list[str]:
        """The file's columns of forecasts, for models and baselines."""

    @abstractmethod
    def read_forecasts(self, cells: Cells, params: Params, found: ForecastRows) -> list[Fault]:
        """Add to `found.columns` each model's and baseline's forecast as one text, that as written, and `rounded`."""

    @abstractmethod
    def numbers(self, params: Params, column: str) -> list[str]:
        """SQL for the numbers in such a text."""

    @abstractmethod
    def read_answers(self, cells: Cells, query: Query, params: Params, selected: str) -> Answers:
        """`selected` is SQL for the rows in use."""

    def refuse_doubtful(self, cells: Cells, params: Params, found: ForecastRows) -> None:  # noqa: B027
        """A last look, once `records` is made."""
