"""The names of the columns of records.parquet that come one to a model, a baseline or a grouping.

Places count from 0, and the names from 1. docs/archives.md says what each column holds.
"""

from typing import NamedTuple


class ForecastColumns(NamedTuple):
    value: str
    written: str  # the text in the file, where that differs


def model(place: int) -> ForecastColumns:
    return ForecastColumns(f"probability_{place + 1}", f"written_{place + 1}")


def baseline(place: int) -> ForecastColumns:
    return ForecastColumns(f"baseline_{place + 1}", f"written_baseline_{place + 1}")


def forecasts(models: int, baselines: int) -> list[ForecastColumns]:
    return [*map(model, range(models)), *map(baseline, range(baselines))]


def cohort(place: int) -> str:
    return f"cohort_{place + 1}"


def segment(place: int) -> str:
    return f"segment_{place + 1}"


def search(place: int) -> str:
    return f"search_{place + 1}"


def is_grouping(name: str) -> bool:
    return name.startswith(("cohort_", "segment_", "search_", BAND))


FIRST = model(0)  # the model under review
BAND = "band"
