"""Segments, grades, periods and searched slices that are further from calibration than the rest."""

from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from brier_report.evaluation.arrays import Groups
from brier_report.kinds.binary.figures import LoadedEvents
from brier_report.kinds.binary.portions import banded, portion
from brier_report.kinds.binary.tilt_ends import telling_ends
from brier_report.results import Bounds, Finding
from brier_report.stats.sample import ScoredEvents
from brier_report.stats.slices import MOST_FOUND, Column, Slice, weak_slices
from brier_report.stats.tilts import tilted_slices
from brier_report.stats.uncertainty import Flags, Floats

_SLOPES_SHARE = 0.25  # of the error rate. The rest is for forecasts that are too low or too high


@dataclass(frozen=True)
class Grouping:
    groups: Groups
    column: Column


def groupings(loaded: LoadedEvents) -> list[Grouping]:
    """Those that can set some records apart from others."""
    arrays = loaded.scored
    named = [*arrays.segments, *filter(None, [arrays.bands])]
    found = [Grouping(each, Column(each.codes, len(each.names))) for each in named]
    if dates := arrays.dates:
        found.append(Grouping(dates.groups, Column(dates.groups.codes, dates.periods)))
    found += [Grouping(each, Column(each.codes, len(each.names), is_searched=True)) for each in arrays.search]
    return [each for each in found if each.column.size > 1]


def biased_slices(scored: ScoredEvents, chances: Floats, columns: list[Grouping], rate: float) -> list[Slice]:
    if not columns:
        return []
    return weak_slices(scored, chances, [each.column for each in columns], rate * (1 - _SLOPES_SHARE))


def with_tilted(
    biased: list[Slice], scored: ScoredEvents, chances: Floats, columns: list[Grouping], rate: float
) -> list[Slice]:
    if not columns:
        return []
    tilted = tilted_slices(scored, chances, [each.column for each in columns], rate * _SLOPES_SHARE, biased)
    return [*biased, *islice(tilted, MOST_FOUND - len(biased))]


def outside(slices: list[Slice]) -> Flags:
    inside: Flags = np.logical_or.reduce([each.rows for each in slices])
    return ~inside


def weak_groups(scored: ScoredEvents, slices: list[Slice], columns: list[Grouping], model: str) -> list[Finding]:
    if not slices:
        return []
    rest = banded(scored, outside(slices))
    found = []
    for each in slices:
        finding = Finding(
            code="weak_group",
            severity="problem",
            model=model,
            where={columns[place].groups.column: columns[place].groups.where(code) for place, code in each.cell},
            cause=each.fault,
            added_error=each.added_error,
            records=banded(scored, each.rows),
            rest=rest,
        )
        if each.fault in ("too_extreme", "too_cautious"):
            lowest, highest = telling_ends(scored.subset(each.rows), each.fault)
            finding = replace(finding, lowest=lowest, highest=highest)
        found.append(finding)
    return found


def weak_rest(scored: ScoredEvents, rows: Flags, columns: list[Grouping], model: str) -> Finding:
    """Of the records in no weak group."""
    records = portion(scored, rows)
    gap = records.rate - records.mean_forecast
    return Finding(
        code="weak_rest",
        severity="problem",
        model=model,
        where=_as_one_group(rows, columns),
        cause="too_low" if gap > 0 else "too_high",
        added_error=scored.design.mean(rows) * gap * gap,
        records=records,
    )


def _as_one_group(rows: Flags, columns: list[Grouping]) -> dict[str, str | Bounds] | None:
    for each in columns:
        code = int(each.column.codes[rows.argmax()])
        if code < each.column.size and np.array_equal(each.column.codes == code, rows):
            return {each.groups.column: each.groups.where(code)}
    return None
