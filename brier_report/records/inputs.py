"""The tables of forecasts and outcomes, opened with the columns that the parameters name."""

from dataclasses import dataclass
from typing import Any

from brier_report.base.database import Connection, value
from brier_report.base.errors import InputError
from brier_report.base.spelling import name_key
from brier_report.params.schema import Above, Params
from brier_report.records.cells import Cells, ranges
from brier_report.records.decoder import Decoder
from brier_report.records.moments import Moment, require_zone
from brier_report.records.times import fixed_moment
from brier_report.sources.tables import Reader, Table


@dataclass(frozen=True)
class Frames:
    """Data frames that stand in for the files."""

    forecasts: Any = None
    outcomes: Any = None


@dataclass(frozen=True)
class Inputs:
    connection: Connection
    params: Params
    as_of: Moment | None
    forecasts: Cells
    outcomes: Cells  # the forecasts' again, where one table holds both

    @property
    def two_tables(self) -> bool:
        return self.outcomes is not self.forecasts

    @property
    def tables(self) -> list[Cells]:
        return [self.forecasts, self.outcomes] if self.two_tables else [self.forecasts]


def open_inputs(reader: Reader, params: Params, decoder: Decoder, frames: Frames) -> Inputs:
    connection, forecasts, outcomes = reader.connection, params.forecasts, params.outcomes
    if params.timezone:
        require_zone(connection, params.timezone)
    as_of = fixed_moment(connection, params.as_of, "as_of", params) if params.as_of else None
    two_tables = outcomes.path or (outcomes.sheet and name_key(outcomes.sheet) != name_key(forecasts.sheet or ""))
    if two_tables and not forecasts.id:
        raise InputError("forecasts.id is required with two sheets, which are joined by id and never by position.")

    groups = [*params.cohorts.by, *params.segments]
    dates = _named(forecasts.issued_at, forecasts.window_from, forecasts.window_to)
    dates += [group.column for group in groups if group.period] + ranges(forecasts.where, dated=True)
    amounts = _named(forecasts.weight, *(group.column for group in groups if group.edges or group.quantiles))
    amounts += ranges(forecasts.where, dated=False)
    names = _named(*forecasts.id, *decoder.forecast_columns(params), forecasts.model, forecasts.weight)
    names += _named(forecasts.cluster, *dates, *forecasts.where, params.band_column, *(each.column for each in groups))
    outcome_names = _named(*params.outcome_id, outcomes.outcome, outcomes.occurred_at, outcomes.version)
    outcome_names += outcomes.where
    names += [] if two_tables else outcome_names

    only_searched = [name for name in params.search if name_key(name) not in map(name_key, names)]
    first = second = reader.load("forecasts", forecasts, names + only_searched, frames.forecasts, only_searched)
    if two_tables:
        source = outcomes.model_copy(update={"path": outcomes.path or forecasts.path})
        second = reader.load("outcomes", source, outcome_names, frames.outcomes)
    if not first.size:
        raise InputError(f"{first.origin} has a header but no rows.")

    outcome_dates = _named(outcomes.occurred_at, _if_dated(connection, second, outcomes.version))
    outcome_dates += ranges(outcomes.where, dated=True)
    measured = outcomes.outcome if isinstance(params.event.positive, Above) else None
    outcome_amounts = _named(measured, *ranges(outcomes.where, dated=False))
    if not two_tables:
        both = Cells(connection, first, "forecasts", params, dates + outcome_dates, amounts + outcome_amounts)
        return Inputs(connection, params, as_of, both, both)
    ours = Cells(connection, first, "forecasts", params, dates, amounts)
    theirs = Cells(connection, second, "outcomes", params, outcome_dates, outcome_amounts)
    return Inputs(connection, params, as_of, ours, theirs)


def _named(*names: str | None) -> list[str]:
    return [name for name in names if name]


def _if_dated(connection: Connection, table: Table, version: str | None) -> str | None:
    """The column of versions, unless it numbers them 1, 2, 3."""
    if not version:
        return None
    numbered = rf"count(*) FILTER (regexp_full_match({table[version]}, '\d{{1,4}}(\.0)?'))"
    is_numbered = value(connection, f"SELECT {numbered} * 2 > count({table[version]}) FROM {table.relation}")
    return None if is_numbered else version
