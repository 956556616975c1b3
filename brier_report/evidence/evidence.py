"""All that one cohort's report rests on: its records, the parameters and the manifest."""

import re
from dataclasses import dataclass
from typing import Any

from brier_report.base.database import Connection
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
        return [f"probability_{index + 1}" for index in range(len(self.manifest.models))]

    @property
    def baseline_columns(self) -> list[str]:
        return [f"baseline_{index + 1}" for index in range(len(self.params.baseline_columns))]

    def having(self, status: str) -> str:
        """The records of one status that carry weight."""
        weighty = " AND weight::DOUBLE > 0" if self.weight and not self.all_have_weight else ""
        return f"(SELECT * FROM {self.records} WHERE status = '{status}'{weighty})"


def group_order(grouping: Grouping, name: str) -> tuple[Any, ...]:
    """A sort key: intervals as their edges run, other names as people count them, and (blank) last."""
    if name in (intervals := grouping.intervals()):
        return (0, intervals.index(name))
    if re.fullmatch(r"-?\d{1,15}(\.\d+)?", name):
        return (1, float(name), name)
    return (3 if name.startswith("(") else 2, re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()), name)
