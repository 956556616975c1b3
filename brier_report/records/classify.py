"""The one classifier, for files and frames alike: join forecasts to outcomes by id and give each record a status."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

from brier_report.database import ID_ORDER, Connection, Query, allow_memory_for, first_of, literal, parquet, value
from brier_report.errors import InputError
from brier_report.manifest import Manifest, RunCounts
from brier_report.params.schema import Params
from brier_report.params.values import name_key
from brier_report.records import forecasts, outcomes, refusals
from brier_report.records.cells import Cells
from brier_report.records.outcomes import Kind
from brier_report.records.repeats import has_repeats
from brier_report.records.tables import Reader, Table
from brier_report.records.times import Moment, fixed_moment
from brier_report.statuses import REASONS

# More rows than this are joined and sorted a block at a time. In memory that is twice as fast as all at once on disk.
BLOCK_ROWS = 20_000_000


@dataclass(frozen=True)
class Frames:
    """Data frames that stand in for the files."""

    forecasts: Any = None
    outcomes: Any = None


def classify(
    connection: Connection,
    params: Params,
    folder: Path,
    scratch: Path,
    *,
    frames: Frames | None = None,
    sink: Path | None = None,
    as_history: bool = False,
) -> Manifest:
    """Leave `records` in the connection: a table, or a view of the Parquet file `sink`."""
    reader = Reader(connection, folder, scratch)
    try:
        return _classify(reader, params, frames or Frames(), sink, as_history)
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


def _classify(reader: Reader, params: Params, frames: Frames, sink: Path | None, as_history: bool) -> Manifest:
    connection = reader.connection
    connection.execute(f"CREATE TYPE reason AS ENUM ({', '.join(map(literal, REASONS))})")
    as_of = fixed_moment(connection, params.as_of, "as_of", params.dates) if params.as_of else None
    forecast_cells, outcome_cells, numbered = _open_tables(reader, params, frames)
    two_tables = outcome_cells is not forecast_cells
    allow_memory_for(connection, forecast_cells.table.size)

    predicted = forecasts.read_forecasts(forecast_cells, params, as_of)
    outcome_query = Query(outcome_cells.table.relation) if two_tables else predicted.query
    observed = outcomes.read_outcomes(outcome_cells, outcome_query, params, as_of, numbered, two_tables)
    forecast_parts, outcome_parts = _shared_id(params)
    shares_outcomes = len(forecast_parts) < len(params.forecasts.id)
    if shares_outcomes:
        predicted.columns["outcome_id"] = forecast_cells.key(forecast_parts)
    forecast_keys = (predicted.query.sql, predicted.columns["id"])
    repeats = bool(params.forecasts.id) and bool(params.forecasts.model or has_repeats(connection, *forecast_keys))

    blocks = -(-forecast_cells.table.size // BLOCK_ROWS) if params.forecasts.id else 1
    joined = two_tables or repeats or shares_outcomes
    if joined:
        left = _project(predicted.query, predicted.columns)
        if repeats:
            left = forecasts.one_row_each(connection, params, predicted, left)
        outcome_key = outcome_cells.key(outcome_parts)
        extra = {"issued_at": predicted.issued.start} if predicted.issued and not two_tables else {}
        right = _project(outcome_query, {"outcome_id": outcome_key, **observed.columns, **extra})
        keys = (outcome_cells.table.relation, outcome_key) if two_tables else None
        right = outcomes.one_verdict_each(connection, params, observed, right, keys)
        taken = ", ".join(f"o.{name}" for name in observed.columns)
        on = f"f.{'outcome_id' if shares_outcomes else 'id'} = o.outcome_id"
        relations = [
            f"(SELECT f.*, {taken} FROM {_block(left, 'id', part, blocks)} f "
            f"LEFT JOIN {right if shares_outcomes else _block(right, 'outcome_id', part, blocks)} o ON {on})"
            for part in range(blocks)
        ]
    else:
        both = _project(predicted.query, predicted.columns | observed.columns)
        relations = [_block(both, "id", part, blocks) for part in range(blocks)]

    names = [*predicted.columns, *observed.columns]
    _store(
        connection,
        [_records(each, params, names, len(predicted.models), as_of, as_history) for each in relations],
        sink,
    )

    counts = predicted.counts | observed.counts
    if two_tables:
        counts["unmatched_outcomes"] = refusals.unmatched_outcomes(
            connection, params, (forecast_cells, forecast_parts), (outcome_cells, outcome_parts), counts
        )
    elif not params.outcomes.keep:
        counts |= {"repeated_outcomes": 0, "replaced_outcomes": 0}  # they are the forecasts' rows again
    tables = [forecast_cells, outcome_cells][: 1 + two_tables]
    refusals.too_many_invalid(connection, params, forecast_cells.table, outcome_cells.table)
    refusals.no_common_records(connection, [*predicted.models, *params.baseline_columns], len(predicted.models))
    cluster = params.forecasts.cluster
    return Manifest(
        models=predicted.models,
        has_ids=bool(params.forecasts.id),
        clustered_by=[cluster] if cluster else forecast_parts if shares_outcomes and not params.serial else [],
        as_of=value(connection, f"SELECT strftime({as_of.start}, {_time_format(as_of)})") if as_of else None,
        labels=observed.labels,
        choices=[choice for cells in tables for choice in (*cells.table.choices, *cells.calendar.choices)],
        run_counts=RunCounts(
            forecast_rows=forecast_cells.table.size,
            outcome_rows=outcome_cells.table.size if two_tables else 0,
            other_lines=sum(cells.table.other_lines for cells in tables),
            **counts,
        ),
        inputs=reader.inputs(),
    )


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


def _time_format(moment: Moment) -> str:
    return "'%Y-%m-%d'" if moment.bare == "true" else "'%Y-%m-%d %H:%M:%S UTC'"


def _open_tables(reader: Reader, params: Params, frames: Frames) -> tuple[Cells, Cells, bool]:
    """The forecasts' cells, the outcomes' (the same, for one table), and whether versions are plain numbers."""
    connection, given = reader.connection, params.outcomes
    own_sheet = given.sheet and name_key(given.sheet) != name_key(params.forecasts.sheet or "")
    two_tables = bool(given.path or own_sheet)
    if two_tables and not params.forecasts.id:
        raise InputError("forecasts.id is required with two sheets, which are joined by id and never by position.")
    wanted = forecasts.named_columns(params) + ([] if two_tables else outcomes.named_columns(params))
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


def _records(
    relation: str, params: Params, names: list[str], models: int, as_of: Moment | None, as_history: bool
) -> str:
    """SQL for the records, in their fixed order."""
    slots = [(f"probability_{i + 1}", f"written_{i + 1}") for i in range(models)]
    slots += [(f"baseline_{i + 1}", f"written_baseline_{i + 1}") for i in range(len(params.baseline_columns))]
    issued, end, occurred = (
        Moment(f"{name}_at", f"{name}_bare") if f"{name}_at" in names else None
        for name in ("issued", "matures", "occurred")
    )
    query = Query(relation)
    query.define(invalid=f"coalesce(fault, {_as_reasons(_outcome_faults(issued, occurred))})")
    query.define(follow_up=_as_reasons(_follow_up(params, as_of, end, occurred)))
    lacking = " OR ".join(f"{slot} IS NULL" for slot, _ in slots)
    settled = "follow_up IS NULL OR follow_up >= 'event_after_window'::reason"
    outcome = f"(follow_up IS NULL AND kind = {Kind.EVENT})::TINYINT"
    columns = {
        "id": "coalesce(id, '(row ' || row || ')')",
        "reason": f"coalesce(invalid, CASE WHEN {lacking} THEN 'missing_forecast'::reason ELSE follow_up END)",
        "detail": "CASE WHEN fault IS NOT NULL THEN fault_detail WHEN invalid IS NOT NULL THEN outcome_detail END",
        "outcome": f"CASE WHEN invalid IS NULL AND ({settled}) THEN {outcome} END",
        "label": "label" if "label" in names else "NULL::VARCHAR",
        "rounded": "rounded",
    }
    groups = [name for name in names if name.startswith(("cohort_", "segment_", "band"))]
    plain = [name for pair in slots for name in pair] + ["weight", "issued_at", "matures_at", "occurred_at"]
    columns |= {name: name for name in plain if name in names or name.startswith(("probability_", "written_"))}
    if "cluster" in names or ("outcome_id" in names and not params.serial):
        columns["cluster"] = "cluster" if "cluster" in names else "outcome_id"
    columns |= {name: name for name in groups}
    if "outcome_id" in names:
        columns["outcome_id"] = "outcome_id"
    if as_history:
        version = ["version_end"] if "version_end" in names else []
        dates = [(end or occurred or Moment("NULL::TIMESTAMP", "false")).end, *version]
        columns["known_at"] = f"greatest({', '.join(dates)})"
        columns["issued_by"] = issued.end if issued else "NULL::TIMESTAMP"
    listed = ", ".join(f"{sql} AS {name}" for name, sql in columns.items())
    order = ID_ORDER if params.forecasts.id else "row"
    ordered = f"SELECT * EXCLUDE (row) FROM (SELECT row, {listed} FROM {query.sql}) ORDER BY {order}"
    statuses = [("reason IS NULL", "'scored'")] + [
        (f"reason = '{r}'::reason", f"'{s}'") for r, (s, _) in REASONS.items()
    ]
    return (
        f"SELECT id, {first_of(statuses)} AS status, reason::VARCHAR AS reason, * EXCLUDE (id, reason) FROM ({ordered})"
    )


def _as_reasons(cases: list[tuple[str, str | None]]) -> str:
    return first_of([(test, f"'{reason}'::reason" if reason else "NULL") for test, reason in cases], "NULL::reason")


def _outcome_faults(issued: Moment | None, occurred: Moment | None) -> list[tuple[str, str | None]]:
    faults: list[tuple[str, str | None]] = [
        (f"kind = {Kind.CONFLICT}", "conflicting_outcomes"),
        (f"kind = {Kind.UNKNOWN}", "unknown_label"),
        (f"kind = {Kind.BAD_DATE}", "bad_date"),
        (f"kind = {Kind.BAD_FILTER_VALUE}", "bad_filter_value"),
    ]
    if issued and occurred:
        faults.append((f"kind = {Kind.EVENT} AND {issued.after(occurred)}", "event_before_forecast"))
    return faults


def _follow_up(
    params: Params, as_of: Moment | None, end: Moment | None, occurred: Moment | None
) -> list[tuple[str, str | None]]:
    """Why an outcome is not simply what its row says. An open window is pending even once its event has occurred:
    events resolve first, so scoring only the resolved records would overstate their rate."""
    cases: list[tuple[str, str | None]] = [(f"kind = {Kind.VOID}", "void_outcome")]
    if end:
        cases.append((f"{end.start} IS NULL", "window_not_started"))
        if as_of:
            cases.append((end.after(as_of), "window_open"))
    cases.append(("kind IS NULL", "no_event_listed" if params.outcomes.absent == "negative" else "no_outcome"))
    cases.append((f"kind = {Kind.PENDING}", "no_outcome"))
    if occurred and end:
        cases.append((f"kind = {Kind.EVENT} AND {occurred.after(end)}", "event_after_window"))
    elif occurred and as_of and params.event.closed:
        cases.append((f"kind = {Kind.EVENT} AND {occurred.after(as_of)}", "event_after_window"))
    elif occurred and as_of:
        cases.append((occurred.after(as_of), "outcome_after_as_of"))
    return cases
