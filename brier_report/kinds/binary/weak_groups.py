"""Segments, grades, periods and searched slices that are further from calibration than the rest."""

from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from brier_report.evaluation.arrays import Groups
from brier_report.kinds.binary.figures import LoadedEvents
from brier_report.kinds.binary.portions import banded, ends
from brier_report.results import Finding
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


def find_slices(scored: ScoredEvents, chances: Floats, columns: list[Grouping], rate: float) -> list[Slice]:
    if not columns:
        return []
    coded = [each.column for each in columns]
    slices = weak_slices(scored, chances, coded, rate * (1 - _SLOPES_SHARE))
    slices += islice(tilted_slices(scored, chances, coded, rate * _SLOPES_SHARE, slices[:]), MOST_FOUND - len(slices))
    return slices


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
            lowest, highest = ends(scored.subset(each.rows))
            finding = replace(finding, lowest=lowest, highest=highest)
        found.append(finding)
    return found
