"""Records as a reviewer looks them up: each with its groups and its part in the first model's score."""

from typing import NamedTuple

from brier_report.base.database import value
from brier_report.evidence import columns
from brier_report.evidence.evidence import Evidence
from brier_report.kinds import kind_of
from brier_report.params.schema import Grouping


class Group(NamedTuple):
    stored: str  # the records' column
    grouping: Grouping


def groups(evidence: Evidence) -> list[Group]:
    """Cohorts, segments, bands and searched columns. One that serves twice in the same way is given once."""
    params = evidence.params
    named = {columns.cohort(place): by for place, by in enumerate(params.cohorts.by)}
    named |= {columns.segment(place): by for place, by in enumerate(params.segments)}
    if params.band_column:
        named[columns.BAND] = Grouping.model_validate(params.band_column)
    for place, searched in enumerate(params.search):
        if params.segment_serving(searched) is None:
            named[columns.search(place)] = Grouping.model_validate(searched)
    found: list[Group] = []
    for stored, declared in named.items():
        grouping = declared.cut_at(evidence.manifest.cuts.get(stored))
        if all(grouping != each.grouping for each in found):
            found.append(Group(stored, grouping))
    return found


def loss(evidence: Evidence) -> str:
    """SQL for a record's loss, which is null unless it is scored."""
    of_scored = kind_of(evidence.params).loss_in_sql(evidence.params, columns.FIRST.value)
    return f"CASE WHEN status = 'scored' THEN {of_scored} END"


def contribution(evidence: Evidence) -> str:
    """SQL for a record's weighted loss over the total weight, which is summed exactly so that it never varies."""
    scored = value(evidence.connection, f"SELECT count(*) FROM {evidence.records} WHERE status = 'scored'")
    if not (scored and evidence.weight):
        return f"{loss(evidence)} / {scored or 'NULL'}"
    mean_weight = float(kind_of(evidence.params).totals(evidence, columns.FIRST.value).weight / scored)
    return f"weight::DOUBLE / nullif({mean_weight!r}::DOUBLE, 0) * {loss(evidence)} / {scored}"
