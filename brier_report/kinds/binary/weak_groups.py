"""Segments, grades, periods and searched slices that are further from calibration than the rest."""

from dataclasses import dataclass

import numpy as np

from brier_report.evaluation.arrays import Groups
from brier_report.kinds.binary.figures import LoadedEvents
from brier_report.kinds.binary.portions import banded
from brier_report.results import Finding
from brier_report.stats.sample import ScoredEvents
from brier_report.stats.slices import Column, weak_slices
from brier_report.stats.uncertainty import Floats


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


def weak_groups(
    scored: ScoredEvents, chances: Floats, columns: list[Grouping], rate: float, model: str
) -> list[Finding]:
    slices = weak_slices(scored, chances, [each.column for each in columns], rate)
    if not slices:
        return []
    rest = banded(scored, ~np.logical_or.reduce([each.rows for each in slices]))
    found = []
    for each in slices:
        records = banded(scored, each.rows)
        gap = records.rate - records.mean_forecast
        finding = Finding(
            code="weak_group",
            severity="problem",
            model=model,
            where={columns[place].groups.column: columns[place].groups.where(code) for place, code in each.cell},
            cause="too_low" if gap > 0 else "too_high",
            added_error=scored.design.mean(each.rows) * gap * gap,
            records=records,
            rest=rest,
        )
        found.append(finding)
    return found
