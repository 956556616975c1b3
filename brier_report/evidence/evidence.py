"""All that one cohort's report rests on: its records, the parameters and the manifest."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Concatenate

from brier_report.base.database import Connection
from brier_report.base.threads import P, T, Task, are_threaded
from brier_report.evidence import columns
from brier_report.evidence.manifest import Manifest
from brier_report.params.schema import Grouping, Params


@dataclass(frozen=True)
class Evidence:
    connection: Connection
    records: str  # a SQL relation, in the records' fixed order
    params: Params
    manifest: Manifest
    all_have_weight: bool = False  # if that is known, `having` need not read the weights

    @property
    def weight(self) -> str | None:
        """The records' column of weights."""
        return "weight" if self.params.forecasts.weight else None

    @property
    def model_columns(self) -> list[str]:
        return [columns.model(place).value for place in range(len(self.manifest.models))]

    @property
    def baseline_columns(self) -> list[str]:
        return [columns.baseline(place).value for place in range(len(self.params.baseline_columns))]

    def having(self, status: str) -> str:
        """The records of one status that carry weight."""
        weighty = " AND weight::DOUBLE > 0" if self.weight and not self.all_have_weight else ""
        return f"(SELECT * FROM {self.records} WHERE status = '{status}'{weighty})"

    def query(self, work: Callable[Concatenate["Evidence", P], T], *args: P.args, **kwargs: P.kwargs) -> Task[T]:
        """Start a task that uses the database, where each thread needs a cursor of its own."""
        if not are_threaded():
            return Task(work, self, *args, **kwargs)
        cursor = self.connection.cursor()

        def on_cursor() -> T:
            with cursor:
                return work(replace(self, connection=cursor), *args, **kwargs)

        return Task(on_cursor)


def group_order(grouping: Grouping, name: str) -> tuple[Any, ...]:
    """A sort key: intervals as their edges run, other names as people count them, and (blank) last."""
    if name in (intervals := grouping.intervals()):
        return (0, intervals.index(name))
    if re.fullmatch(r"-?\d{1,15}(\.\d+)?", name):
        return (1, float(name), name)
    return (3 if name.startswith("(") else 2, re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()), name)
