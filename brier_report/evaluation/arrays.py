"""A cohort's records of one status, as arrays. Ids stay in the database."""

import re
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from decimal import Decimal
from itertools import pairwise
from typing import Any, Generic, TypeVar

import numpy as np

from brier_report.base.database import literal, rows, to_zone, value
from brier_report.evidence.columns import BAND, search, segment
from brier_report.evidence.evidence import Evidence, group_order
from brier_report.params.schema import Grouping, Params
from brier_report.results import Bounds
from brier_report.stats.losses import Scored
from brier_report.stats.sample import scrambled
from brier_report.stats.uncertainty import Codes, Design, Floats, Plan, ones

_ROWS_AT_ONCE = 20_000_000  # above this, columns are fetched one by one to halve the peak of memory
_MOST_PERIODS = 24
_DAYS_FOR_DAILY_UNITS = 20
_PERIOD_NAMES: dict[str, Callable[[date], str]] = {
    "day": date.isoformat,
    "week": lambda day: day.strftime("%G-W%V"),
    "month": lambda day: day.isoformat()[:7],
    "quarter": lambda day: f"{day.year}-Q{(day.month + 2) // 3}",
    "year": lambda day: str(day.year),
}
_NO_DAY = 2**30


@dataclass(frozen=True)
class Groups:
    column: str
    names: list[str]
    codes: Codes
    bounds: dict[str, Bounds] = field(default_factory=dict)  # of the names that stand for intervals

    def where(self, code: int) -> str | Bounds:
        """A group's value, or its interval: from `low` to under `high`, with None for an open end."""
        return self.bounds.get(self.names[code], self.names[code])

    def members(self) -> list[tuple[str, Codes]]:
        """Each group that has any rows, with them."""
        order = np.argsort(self.codes, kind="stable")
        starts = np.searchsorted(self.codes[order], np.arange(1, len(self.names), dtype=self.codes.dtype))
        return [(name, rows) for name, rows in zip(self.names, np.split(order, starts), strict=False) if len(rows)]


@dataclass(frozen=True)
class Dates:
    first: str
    last: str
    period: str
    groups: Groups
    periods: int  # how many of the groups are periods, oldest first; records with no date are in none of them


S = TypeVar("S", bound=Scored)


class Layout(ABC, Generic[S]):
    """How a kind's forecasts and outcomes become arrays."""

    @abstractmethod
    def numbers(self, params: Params, column: str) -> list[str]:
        """SQL for the numbers in one of the records' columns of forecasts."""

    @abstractmethod
    def scored(self, design: Design, outcomes: Codes, forecasts: list[list[Floats]]) -> S:
        """`forecasts` holds each column's `numbers`."""


@dataclass(frozen=True)
class Arrays(Generic[S]):
    scored: S  # pending records have no outcome, and each is given 0
    segments: list[Groups]
    bands: Groups | None
    dates: Dates | None  # when scored records were issued, or when pending ones mature
    search: list[Groups] = field(default_factory=list)  # of scored records only


def load(evidence: Evidence, layout: Layout[S], status: str, size: int) -> Arrays[S]:
    params, is_scored = evidence.params, status == "scored"
    relation = evidence.having(status)
    is_clustered = evidence.manifest.clustered_by and not params.serial
    ranking = evidence.query(_cluster_ranks, relation) if is_clustered else None
    forecasts = [
        {f"{column}_{place}": sql for place, sql in enumerate(layout.numbers(params, column))}
        for column in (*evidence.model_columns, *evidence.baseline_columns)
    ]
    wanted = {name: sql for numbers in forecasts for name, sql in numbers.items()}
    if evidence.weight:
        wanted["weight"] = "weight::DOUBLE"
    wanted["y"] = "coalesce(outcome, 0)"
    groupings = {segment(place): grouping for place, grouping in enumerate(params.segments)}
    if params.band_column and is_scored:
        groupings[BAND] = Grouping.model_validate(params.band_column)
    searched = _search_slots(params) if is_scored else {}
    search_only = {slot: Grouping.model_validate(name) for slot, name in searched.items() if slot not in groupings}
    cuts = evidence.manifest.cuts
    groupings = {slot: grouping.cut_at(cuts.get(slot)) for slot, grouping in (groupings | search_only).items()}
    names = _names(evidence, relation, groupings) if size and groupings else {slot: [] for slot in groupings}
    for slot, known in names.items():
        # A cast that cannot fail is made once for each name in Parquet's dictionary, and not for each row.
        spellings = ", ".join(map(literal, known or [""]))
        # Unlike a cast, try_cast is done once for each word of a Parquet dictionary.
        wanted[slot] = f"enum_code(try_cast({slot} AS ENUM({spellings})))::SMALLINT"
    dated, is_stated = ("issued_at", params.forecasts.issued_at) if is_scored else ("matures_at", params.has_window)
    if is_stated:
        wanted["day"] = f"coalesce({to_zone(dated, params.timezone)}::DATE - DATE '0001-01-01', {_NO_DAY})::INTEGER"
    if is_scored and params.serial:
        wanted["instant"] = "epoch_us(issued_at)"

    columns = _fetch(evidence, relation if size else f"(FROM {relation} LIMIT 0)", wanted, size)
    if ranking:
        columns["cluster"] = ranking.result()
    plan, units = Plan(level=float(params.level), weighted=bool(evidence.weight)), None
    is_pooled = is_scored and set(columns) <= {*forecasts[0], "y", "day", *groupings} and not params.recalibrate
    if not evidence.manifest.has_ids and not is_pooled:
        columns = _in_order_of_content(columns, ignoring=search_only)
    if "instant" in columns:
        units, overlap = _serial_units(evidence, columns["day"], columns["instant"])
        plan = Plan("serial", plan.level, plan.weighted, overlap)
    elif "cluster" in columns:
        units, plan = _cluster_units(columns["cluster"]), Plan("clustered", plan.level, plan.weighted)
    design = Design(plan, columns.get("weight", ones(len(columns["y"]))), units)
    scored = layout.scored(design, columns["y"], [[columns[name] for name in numbers] for numbers in forecasts])
    groups = {slot: Groups(each.column, names[slot], columns[slot], _bounds(each)) for slot, each in groupings.items()}
    segments = [groups[segment(place)] for place in range(len(params.segments))]
    dates = _dates(params.forecasts.issued_at or "", columns["day"]) if "day" in columns else None
    tried = [each for slot in searched for each in _ranges_and_values(groups[slot], groupings[slot])]
    return Arrays(scored, segments, groups.get(BAND), dates, tried)


def _ranges_and_values(groups: Groups, grouping: Grouping) -> list[Groups]:
    """Numbers that may be codes are stored one by one, and are searched in their ranges too."""
    intervals, edges = grouping.intervals(), grouping.edges or []
    numbers = [name for name in groups.names if intervals and re.fullmatch(r"-?[\d.]+", name)]
    range_of = {name: intervals[bisect_right(edges, Decimal(name))] for name in numbers}
    members = Counter(range_of.get(name, name) for name in groups.names)
    merged = {name: interval for name, interval in range_of.items() if members[interval] > 1}
    if not merged:
        return [groups]
    labels = [merged.get(name, name) for name in groups.names]
    names = sorted(set(labels), key=lambda name: group_order(grouping, name))
    code_of = np.array([names.index(label) for label in labels], groups.codes.dtype)
    # Among the values, a range's name stands only for its rare ones, so those rows are in no group.
    values = [name for name in groups.names if name not in intervals]
    value_of = np.array([values.index(name) if name in values else len(values) for name in groups.names], code_of.dtype)
    return [
        replace(groups, names=names, codes=code_of[groups.codes]),
        Groups(groups.column, values, value_of[groups.codes]),
    ]


def _search_slots(params: Params) -> dict[str, str]:
    """The records' column for each searched one."""
    slots = {}
    for place, name in enumerate(params.search):
        serving = params.segment_serving(name)
        slots[search(place) if serving is None else segment(serving)] = name
    return slots


def _names(evidence: Evidence, relation: str, groupings: dict[str, Grouping]) -> dict[str, list[str]]:
    def of(slot: str) -> list[str]:
        found = [name for (name,) in rows(evidence.connection, f"SELECT DISTINCT {slot} FROM {relation}")]
        return sorted(found, key=lambda name: group_order(groupings[slot], name))

    return {slot: of(slot) for slot in groupings}


def _bounds(grouping: Grouping) -> dict[str, Bounds]:
    ends = [None, *map(float, grouping.edges or []), None]
    return {name: Bounds(*pair) for name, pair in zip(grouping.intervals(), pairwise(ends), strict=False)}


def _fetch(evidence: Evidence, relation: str, wanted: dict[str, str], size: int) -> dict[str, Any]:
    selects = [f"{sql} AS {name}" for name, sql in wanted.items()]
    columns: dict[str, Any] = {}
    for select in selects if size > _ROWS_AT_ONCE else [", ".join(selects)]:
        columns |= evidence.connection.sql(f"SELECT {select} FROM {relation}").fetchnumpy()
    return columns


def _in_order_of_content(columns: dict[str, Any], ignoring: Collection[str]) -> dict[str, Any]:
    """With no ids to sort by, an order that the file's own cannot affect: sums and folds depend on it.

    The searched columns are ignored, so that a search moves no other figure.
    """
    key: Codes = np.zeros(len(columns["y"]), np.uint64)
    for column in (column for name, column in columns.items() if name not in ignoring):
        key = scrambled(key ^ (column.view(np.uint64) if column.itemsize == 8 else column.astype(np.uint64)))
    order = np.argsort(key)
    return {name: column[order] for name, column in columns.items()}


def _cluster_ranks(evidence: Evidence, relation: str) -> Codes:
    """Each record's cluster by its place among the sorted names, from 1; or 0 for none. Quicker than a digest."""
    found = evidence.connection.sql(
        f"""SELECT place, if(cluster IS NULL, 0, dense_rank() OVER (ORDER BY cluster NULLS LAST)) AS rank
        FROM (SELECT cluster, row_number() OVER () - 1 AS place FROM {relation})"""
    ).fetchnumpy()
    ranks = np.empty(len(found["rank"]), np.int64)
    ranks[found["place"]] = found["rank"]
    return ranks


def _cluster_units(ranks: Codes) -> Codes:
    """A record with no cluster is a cluster of its own."""
    units, alone = ranks - 1, ranks == 0
    units[alone] = ranks.max(initial=0) + np.arange(np.count_nonzero(alone))
    return units


def _serial_units(evidence: Evidence, days: Codes, instants: Codes) -> tuple[Codes, float]:
    """Each record's place in time, and how many places a typical window spans."""
    offsets = days - days.min(initial=_NO_DAY)
    seen = np.bincount(offsets) > 0
    moments, units = np.flatnonzero(seen), (np.cumsum(seen) - 1)[offsets]
    seconds = moments * 86_400.0
    if len(moments) < _DAYS_FOR_DAILY_UNITS:
        moments, units = np.unique(instants, return_inverse=True)
        seconds = moments / 1e6
    if not evidence.params.has_window or len(moments) < 2:
        return units, 1.0
    scored = evidence.having("scored")
    window = value(evidence.connection, f"SELECT median(epoch(matures_at - issued_at)) FROM {scored}")
    return units, max(1.0, float((window or 0) / np.median(np.diff(seconds))))


def _dates(column: str, days: Codes) -> Dates | None:
    """Group days by the finest period that gives a readable number of groups."""
    known = days[days != _NO_DAY] if len(days) and days.max() == _NO_DAY else days
    if not len(known):
        return None
    first, last = int(known.min()), int(known.max())
    offsets = np.minimum(days, last + 1) - first
    seen = np.zeros(last - first + 2, bool)
    seen[offsets] = True
    present = np.flatnonzero(seen[:-1])
    calendar = [date.min + timedelta(first + offset) for offset in present.tolist()]
    for period, name_of in _PERIOD_NAMES.items():  # noqa: B007
        labels = [name_of(day) for day in calendar]
        if len(set(labels)) <= _MOST_PERIODS:
            break
    names, places = np.unique(labels, return_inverse=True)
    code_of = np.full(len(seen), len(names), np.int16)
    code_of[present] = places
    groups = Groups(column, [*names.tolist(), "(not started)"], code_of[offsets])
    return Dates(calendar[0].isoformat(), calendar[-1].isoformat(), period, groups, len(names))
