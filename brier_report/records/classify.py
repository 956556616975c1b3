"""The one classifier, for files and frames alike: join forecasts to outcomes by id and give each record a status."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

from brier_report.base.database import Connection, Query, allow_memory_for, literal, parquet, value
from brier_report.base.errors import InputError
from brier_report.base.spelling import name_key
from brier_report.base.text import counted
from brier_report.evidence.manifest import Manifest, RunCounts
from brier_report.evidence.statuses import REASONS
from brier_report.params.schema import Params
from brier_report.records import forecasts, ids, missing_events, outcomes, refusals
from brier_report.records.cells import Cells
from brier_report.records.decoder import Decoder, ForecastRows
from brier_report.records.follow_up import records_query
from brier_report.records.moments import Moment, require_zone
from brier_report.records.outcomes import OutcomeRows
from brier_report.records.recurring import in_own_window
from brier_report.records.repeats import has_repeats
from brier_report.records.revisions import one_row_each
from brier_report.records.times import fixed_moment
from brier_report.sources.tables import Reader, Table

# More rows than this are joined and sorted a block at a time. In memory that is twice as fast as all at once on disk.
BLOCK_ROWS = 20_000_000


@dataclass(frozen=True)
class Frames:
    """Data frames that stand in for the files."""

    forecasts: Any = None
    outcomes: Any = None


@dataclass(frozen=True)
class Classified:
    manifest: Manifest
    notes: list[str]  # for the terminal: they may quote the files, so no archive holds them


def classify(
    connection: Connection,
    params: Params,
    decoder: Decoder,
    folder: Path,
    scratch: Path,
    *,
    frames: Frames | None = None,
    sink: Path | None = None,
    as_history: bool = False,
) -> Classified:
    """Leave `records` in the connection: a table, or a view of the Parquet file `sink`."""
    reader = Reader(connection, folder, scratch)
    try:
        return _classify(reader, params, decoder, frames or Frames(), sink, as_history)
    except (InputError, duckdb.Error):
        reader.refuse_if_changed()
        raise
    finally:
        reader.close()


def write_records(connection: Connection, query: str, path: Path) -> None:
    options = (
        "FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 1, DICTIONARY_SIZE_LIMIT 4000, WRITE_BLOOM_FILTER false"
    )
    connection.execute(f"COPY ({query}) TO {literal(path.absolute())} ({options})")


def _classify(
    reader: Reader, params: Params, decoder: Decoder, frames: Frames, sink: Path | None, as_history: bool
) -> Classified:
    connection = reader.connection
    connection.execute(f"CREATE TYPE reason AS ENUM ({', '.join(map(literal, REASONS))})")
    if params.timezone:
        require_zone(connection, params.timezone)
    as_of = fixed_moment(connection, params.as_of, "as_of", params) if params.as_of else None
    forecast_cells, outcome_cells, numbered = _open_tables(reader, params, decoder, frames)
    two_tables = outcome_cells is not forecast_cells
    allow_memory_for(connection, forecast_cells.table.size)

    predicted = forecasts.read_forecasts(forecast_cells, params, decoder, as_of)
    outcome_query = Query(outcome_cells.table.relation) if two_tables else predicted.query
    observed = outcomes.read_outcomes(outcome_cells, outcome_query, params, decoder, as_of, numbered, two_tables)
    forecast_parts, outcome_parts = _shared_id(params)
    clustered_by = [params.forecasts.cluster] if params.forecasts.cluster else []
    if len(forecast_parts) < len(params.forecasts.id):
        shared = predicted.columns["outcome_id"] = predicted.query.add(forecast_cells.key(forecast_parts))
        if not clustered_by and not params.serial:
            predicted.columns["cluster"] = forecasts.numbered(connection, predicted.query, shared)
            clustered_by = forecast_parts

    blocks = -(-forecast_cells.table.size // BLOCK_ROWS) if params.forecasts.id else 1
    relations = _joined(params, predicted, observed, (outcome_cells, outcome_query), as_of, blocks)
    names = [*predicted.columns, *observed.columns]
    queries = [records_query(each, params, names, len(predicted.models), as_of, as_history) for each in relations]
    _store(connection, queries, sink)

    counts = predicted.counts | observed.counts
    strays = 0
    if two_tables:
        strays = ids.unmatched_outcomes(
            params, (forecast_cells, forecast_parts), (outcome_cells, outcome_parts), counts
        )
    elif not params.outcomes.keep:
        counts |= {"repeated_outcomes": 0, "replaced_outcomes": 0}  # they are the forecasts' rows again
    refusals.too_many_invalid(connection, params, forecast_cells.table, outcome_cells.table)
    refusals.no_common_records(connection, [*predicted.models, *params.baseline_columns], len(predicted.models))
    decoder.refuse_doubtful(forecast_cells, params, predicted)
    if params.outcomes.absent == "negative" and not params.outcomes.complete:
        missing_events.refuse_if_incomplete(connection, params, outcome_cells.table, strays, as_of)
    tables = [forecast_cells, outcome_cells] if two_tables else [forecast_cells]
    manifest = Manifest(
        models=predicted.models,
        has_ids=bool(params.forecasts.id),
        clustered_by=clustered_by,
        as_of=value(connection, f"SELECT {_in_words(as_of)}") if as_of else None,
        labels=observed.labels,
        choices=[choice for cells in tables for choice in (*cells.table.choices, *cells.calendar.choices)],
        run_counts=RunCounts(
            forecast_rows=forecast_cells.table.size,
            outcome_rows=outcome_cells.table.size if two_tables else 0,
            unmatched_outcomes=strays,
            other_lines=sum(cells.table.other_lines for cells in tables),
            **counts,
        ),
        passed_over=[lines for cells in tables for lines in cells.table.passed_over],
        inputs=reader.inputs(),
    )
    notes = [note for cells in tables for note in cells.table.notes]
    return Classified(manifest, notes + ([f"{counted(strays, 'outcome row')} with no forecast."] if strays else []))


def _joined(
    params: Params,
    predicted: ForecastRows,
    observed: OutcomeRows,
    outcome_source: tuple[Cells, Query],
    as_of: Moment | None,
    blocks: int,
) -> list[str]:
    """Relations that together hold one row for each record, with its forecast's columns and its outcome's."""
    cells, query = outcome_source
    connection, given = cells.connection, params.forecasts
    two_tables, shares_outcomes = query is not predicted.query, "outcome_id" in predicted.columns
    repeats = bool(given.id) and bool(
        given.model or has_repeats(connection, predicted.query.sql, predicted.columns["id"])
    )
    if not (two_tables or repeats or shares_outcomes or params.event.recurring):
        both = _project(query, predicted.columns | observed.columns)
        return [_block(both, "id", part, blocks) for part in range(blocks)]

    key, shared = cells.key(_shared_id(params)[1]), "outcome_id" if shares_outcomes else "id"
    extra = {"issued_at": predicted.issued.start} if predicted.issued and not two_tables else {}
    left, right = (
        _project(predicted.query, predicted.columns),
        _project(query, {"outcome_id": key, **observed.columns, **extra}),
    )
    right = f"(FROM {right} WHERE kind IS NOT NULL AND outcome_id IS NOT NULL)"
    if params.event.recurring:
        left = one_row_each(connection, params, predicted, left, None) if repeats else left
        return [in_own_window(connection, left, right, shared, list(observed.columns))]

    def with_outcomes(forecast_rows: str, outcome_rows: str) -> str:
        taken = f"(SELECT outcome_id AS matched, {', '.join(observed.columns)} FROM {outcome_rows})"
        return f"{forecast_rows} f LEFT JOIN {taken} ON f.{shared} = matched"

    keys = (cells.table.relation, key) if two_tables else None
    right = outcomes.one_verdict_each(connection, params, observed, right, keys, as_of)
    if repeats:
        dated = with_outcomes(left, right) if params.outcomes.occurred_at else None
        left = one_row_each(connection, params, predicted, left, dated)
    pairs = [
        (_block(left, "id", part, blocks), right if shares_outcomes else _block(right, "outcome_id", part, blocks))
        for part in range(blocks)
    ]
    return [f"(SELECT * EXCLUDE (matched) FROM {with_outcomes(*pair)})" for pair in pairs]


def _block(relation: str, key: str, part: int, blocks: int) -> str:
    """A range of hashes, because DuckDB applies that while it scans, and a remainder only after parsing every row."""
    low, high = (2**64 * number // blocks for number in (part, part + 1))
    within = f"hash({key}) BETWEEN {low}::UBIGINT AND {high - 1}::UBIGINT"
    return relation if blocks == 1 else f"(FROM {relation} WHERE {within})"


def _store(connection: Connection, queries: list[str], sink: Path | None) -> None:
    """Make `records` of the queries' rows, one query after another."""
    if sink is None:
        connection.execute(f"CREATE TABLE records AS {queries[0]}")
        for query in queries[1:]:
            connection.execute(f"INSERT INTO records {query}")
        return
    parts = [sink] if len(queries) == 1 else [sink.with_suffix(f".{number}") for number in range(len(queries))]
    for query, part in zip(queries, parts, strict=True):
        write_records(connection, query, part)
    if len(parts) > 1:
        write_records(connection, f"FROM {parquet(*parts)}", sink)
        for part in parts:
            part.unlink()
    connection.execute(f"CREATE VIEW records AS FROM {parquet(sink)}")


def _in_words(moment: Moment) -> str:
    if moment.bare == "true":
        return f"strftime({moment.local}, '%Y-%m-%d')"
    return f"strftime({moment.start}, '%Y-%m-%d %H:%M:%S UTC')"


def _open_tables(reader: Reader, params: Params, decoder: Decoder, frames: Frames) -> tuple[Cells, Cells, bool]:
    """The forecasts' cells, the outcomes' (the same, for one table), and whether versions are plain numbers."""
    connection, given = reader.connection, params.outcomes
    own_sheet = given.sheet and name_key(given.sheet) != name_key(params.forecasts.sheet or "")
    two_tables = bool(given.path or own_sheet)
    if two_tables and not params.forecasts.id:
        raise InputError("forecasts.id is required with two sheets, which are joined by id and never by position.")
    wanted = forecasts.named_columns(params, decoder) + ([] if two_tables else outcomes.named_columns(params))
    first = second = reader.load("forecasts", params.forecasts, wanted, frames.forecasts)
    if two_tables:
        source = given.model_copy(update={"path": given.path or params.forecasts.path})
        second = reader.load("outcomes", source, outcomes.named_columns(params), frames.outcomes)
    if not first.size:
        raise InputError(f"{first.origin} has a header but no rows.")
    numbered = bool(given.version and outcomes.versions_are_numbers(connection, second.relation, second[given.version]))
    needs = [
        (forecasts.date_columns(params), forecasts.amount_columns(params)),
        (outcomes.date_columns(params, numbered), outcomes.amount_columns(params)),
    ]

    def cells(table: Table, role: str, parts: list[tuple[list[str], list[str]]]) -> Cells:
        dates = [name for names, _ in parts for name in names]
        return Cells(connection, table, role, params, dates, [name for _, names in parts for name in names])

    if two_tables:
        return cells(first, "forecasts", needs[:1]), cells(second, "outcomes", needs[1:]), numbered
    both = cells(first, "forecasts", needs)
    return both, both, numbered


def _shared_id(params: Params) -> tuple[list[str], list[str]]:
    """The columns that name an outcome, in the forecasts' table and in the outcomes'."""
    ours, theirs = params.forecasts.id, params.outcomes.id or params.forecasts.id
    shared = [name for name in ours if name_key(name) in map(name_key, theirs)]
    return (shared, shared) if len(shared) == len(theirs) else (ours, theirs)


def _project(query: Query, columns: dict[str, str]) -> str:
    return f"(SELECT row, {', '.join(f'{sql} AS {name}' for name, sql in columns.items())} FROM {query.sql})"
