"""Parquet files and data frames. A stored value counts as the shortest text of its own type."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import duckdb

from brier_report.database import Connection, file_literal, identifier, parquet, rows
from brier_report.errors import InputError, printable, quoted
from brier_report.records.formats.columns import Reading, Wanted, locate


def read_parquet(connection: Connection, path: Path, origin: str, wanted: Wanted) -> Reading:
    try:
        schema = rows(connection, f"DESCRIBE FROM {parquet(path)}")
        # DuckDB renames a column that differs from another only in case, which would hide the clash.
        stored = [name for (name,) in rows(connection, f"SELECT name FROM parquet_schema({file_literal(path)})")][1:]
    except duckdb.Error as error:
        cause = str(error).splitlines()[0].replace(str(path.absolute()), path.name)
        raise InputError(f"{origin} is not a readable Parquet file: {printable(cause[:200])}") from None
    header = stored if len(stored) == len(schema) else [name for name, *_ in schema]
    columns = {header[place]: _as_text(*schema[place][:2]) for place in locate(header, wanted, origin)}
    return Reading(parquet(path), columns, typed=True)


def read_frame(connection: Connection, frame: Any, origin: str, wanted: Wanted, name: str) -> Reading:
    """A pandas or polars frame, or a mapping of columns."""
    if isinstance(frame, Mapping):
        frame = _from_columns(frame, origin)
    if not hasattr(frame, "columns"):
        raise InputError(
            f"{origin} must be a pandas or polars frame or a mapping of columns, not {type(frame).__name__}."
        )
    is_pandas = hasattr(frame, "iloc")
    if is_pandas and any(level is not None and level not in frame.columns for level in frame.index.names):
        frame = frame.reset_index()
    header = [str(column) for column in frame.columns]
    positions = locate(header, wanted, origin)
    if is_pandas:
        chosen = frame.iloc[:, positions].set_axis([f"f{position}" for position in positions], axis="columns")
        connection.register(name, chosen.apply(_plain_column) if len(chosen) else chosen.astype(float))
    else:
        connection.register(name, _ArrowStream(frame[:, positions].rename({header[p]: f"f{p}" for p in positions})))
    schema = rows(connection, f"DESCRIBE {name}")
    columns = {header[position]: _as_text(*column[:2]) for position, column in zip(positions, schema, strict=True)}
    return Reading(name, columns, typed=True)


def _from_columns(columns: Mapping[Any, Any], origin: str) -> Any:
    """Arrays line up by position. Series that are indexed differently would not, so they are refused."""
    import numpy as np
    import pandas as pd

    indexes = [column.index for column in columns.values() if isinstance(column, pd.Series)]
    if any(not index.equals(indexes[0]) for index in indexes):
        raise InputError("The series have different indexes. Align them, or give frames with an id column to join by.")
    series = {}
    for name, column in columns.items():
        if np.ndim(column) != 1:
            raise InputError(f"{quoted(name)} must have one dimension. From predict_proba, take the event's column.")
        values = column.to_numpy() if hasattr(column, "to_numpy") and not isinstance(column, pd.Series) else column
        series[name] = pd.Series(values, dtype=object if isinstance(values, list | tuple) else None).reset_index(
            drop=True
        )
    if len({len(column) for column in series.values()}) > 1:
        lengths = ", ".join(f"{quoted(name)} has {len(column):,}" for name, column in series.items())
        raise InputError(f"{origin} has columns of different lengths: {lengths}.")
    return pd.DataFrame(series, copy=False)


def _plain_column(column: Any) -> Any:
    """DuckDB guesses the type of an object column from a sample, and lacks float16 and periods."""
    if column.dtype == object or str(column.dtype).startswith(("float16", "period", "interval", "category")):
        return column.astype(str).astype(object).where(column.notna(), None)
    return column


class _ArrowStream:
    """Hides a polars frame's type, for which DuckDB would import pyarrow."""

    def __init__(self, frame: Any) -> None:
        self._frame = frame

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any:
        return self._frame.__arrow_c_stream__(requested_schema)


def _as_text(name: str, kind: str) -> str:
    column = identifier(name)
    if kind in ("FLOAT", "DOUBLE"):
        # A column of whole numbers turns to floats as soon as one is missing: its 1001.0 is the id 1001.
        return f"""CASE WHEN isnan({column}) THEN NULL
            WHEN {column} = trunc({column}) AND abs({column}) < 1e15 THEN {column}::BIGINT::VARCHAR
            ELSE {column}::VARCHAR END"""
    return f"{column}::VARCHAR"
