"""The one classifier, for files and frames alike: join forecasts to outcomes by id and give each record a status."""

from dataclasses import dataclass
from pathlib import Path

import duckdb

from brier_report.base.database import Connection, allow_memory_for, literal, parquet, value
from brier_report.base.errors import InputError
from brier_report.base.text import counted
from brier_report.evidence.manifest import Manifest, RunCounts
from brier_report.evidence.statuses import REASONS
from brier_report.params.schema import Params
from brier_report.records import doubts, ids, missing_events, refusals
from brier_report.records.decoder import Decoder, ForecastRows
from brier_report.records.follow_up import records_query
from brier_report.records.forecasts import read_forecasts
from brier_report.records.inputs import Frames, Inputs, open_inputs
from brier_report.records.join import join
from brier_report.records.outcomes import OutcomeRows, read_outcomes
from brier_report.sources.tables import Reader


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
    connection.execute(f"CREATE TYPE reason AS ENUM ({', '.join(map(literal, REASONS))})")
    reader = Reader(connection, folder, scratch)
    try:
        inputs = open_inputs(reader, params, decoder, frames or Frames())
        allow_memory_for(connection, inputs.forecasts.table.size)
        predicted = read_forecasts(inputs, decoder)
        observed = read_outcomes(inputs, decoder, predicted)
        blocks = join(inputs, predicted, observed)
        _store(connection, [records_query(inputs, block, predicted, observed, as_history) for block in blocks], sink)

        strays = ids.unmatched_outcomes(inputs, predicted.counts | observed.counts)
        refusals.too_many_invalid(inputs, strays)
        refusals.no_common_records(connection, predicted.models, params.baseline_columns)
        decoder.refuse_doubtful(inputs.forecasts, params, predicted)
        doubts.refuse_one_sided(inputs, predicted.counts.get("issued_after_outcome", 0))
        missing_events.refuse_if_incomplete(inputs, strays)
        return _described(reader, inputs, predicted, observed, strays)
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


def _described(
    reader: Reader, inputs: Inputs, predicted: ForecastRows, observed: OutcomeRows, strays: int
) -> Classified:
    manifest = Manifest(
        models=predicted.models,
        has_ids=bool(inputs.params.forecasts.id),
        clustered_by=inputs.params.clustered_by,
        as_of=value(inputs.connection, f"SELECT {inputs.as_of.text}") if inputs.as_of else None,
        labels=observed.labels,
        choices=[choice for cells in inputs.tables for choice in (*cells.table.choices, *cells.calendar.choices)],
        cuts=predicted.cuts,
        run_counts=RunCounts(
            forecast_rows=inputs.forecasts.table.size,
            outcome_rows=inputs.outcomes.table.size if inputs.two_tables else 0,
            unmatched_outcomes=strays,
            other_lines=sum(cells.table.other_lines for cells in inputs.tables),
            **predicted.counts | observed.counts,
        ),
        passed_over=[lines for cells in inputs.tables for lines in cells.table.passed_over],
        inputs=reader.inputs(),
    )
    notes = [note for cells in inputs.tables for note in cells.table.notes]
    return Classified(manifest, notes + ([f"{counted(strays, 'outcome row')} with no forecast."] if strays else []))
