"""Parquet files and data frames. A stored value counts as the shortest text of its own type."""

import math
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from numbers import Real
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import duckdb

from brier_report.base.database import Connection, file_literal, identifier, parquet, rows, value
from brier_report.base.errors import InputError
from brier_report.base.text import printable, quoted
from brier_report.sources.columns import Reading, Wanted, locate

_NOT_TEXT = "holds bytes that are not UTF-8 text. Decode them, or write a binary id in hexadecimal."


def read_parquet(connection: Connection, path: Path, origin: str, wanted: Wanted) -> Reading:
    try:
        schema = rows(connection, f"DESCRIBE FROM {parquet(path)}")
        # DuckDB renames a column that differs from another only in case, which would hide the clash.
        stored = [name for (name,) in rows(connection, f"SELECT name FROM parquet_schema({file_literal(path)})")][1:]
    except duckdb.Error as error:
        cause = str(error).splitlines()[0].replace(str(path.absolute()), path.name)
        raise InputError(f"{origin} is not a readable Parquet file: {printable(cause[:200])}") from None
    header = stored if len(stored) == len(schema) else [name for name, *_ in schema]
    chosen = {header[place]: schema[place] for place in locate(header, wanted, origin)}
    reading = _reading(connection, parquet(path), chosen, origin, wanted)
    return replace(reading, numbered="file_row_number" not in map(str.lower, header))


def read_frame(connection: Connection, frame: Any, origin: str, wanted: Wanted, name: str) -> Reading:
    """A pandas or polars frame, a NumPy record array, or a mapping of columns."""
    if fields := getattr(getattr(frame, "dtype", None), "names", None):
        frame = {field: frame[field] for field in fields}
    if isinstance(frame, Mapping):
        frame = _from_columns(frame, origin)
    if hasattr(type(frame), "collect") and hasattr(type(frame), "collect_schema"):
        frame = frame.collect()
    if not hasattr(frame, "columns"):
        raise InputError(
            f"{origin} must be a pandas or polars frame or a mapping of columns, not {type(frame).__name__}."
        )
    is_pandas = hasattr(frame, "iloc")
    if is_pandas and (levels := [each for each in frame.index.names if each is not None and each not in frame.columns]):
        frame = frame.reset_index(levels)
    header = [str(column) for column in frame.columns]
    positions = locate(header, wanted, origin)
    if is_pandas:
        import pandas as pd

        plain = {f"f{at}": _plain_column(frame.iloc[:, at].reset_index(drop=True), header[at]) for at in positions}
        connection.register(name, pd.DataFrame(plain, copy=False))
    else:
        chosen = [_plain_series(frame[:, at], header[at]).alias(f"f{at}") for at in positions]
        # For a frame that it knows to be polars', DuckDB would import pyarrow.
        connection.register(name, SimpleNamespace(__arrow_c_stream__=type(frame)(chosen).__arrow_c_stream__))
    described = dict(zip((header[at] for at in positions), rows(connection, f"DESCRIBE {name}"), strict=True))
    return _reading(connection, name, described, origin, wanted)


def _from_columns(columns: Mapping[Any, Any], origin: str) -> Any:
    """Arrays line up by position. Series that are indexed differently would not, so they are refused."""
    import numpy as np
    import pandas as pd

    indexes = [column.index for column in columns.values() if isinstance(column, pd.Series)]
    if any(not index.equals(indexes[0]) for index in indexes):
        raise InputError("The series have different indexes. Align them, or give frames with an id column to join by.")
    series = {}
    for name, column in columns.items():
        if hasattr(column, "null_count") and hasattr(column, "to_list"):
            # On its way to NumPy, a polars column of integers with a gap would turn to floats and lose digits.
            column = column.to_list() if column.dtype.is_integer() and column.null_count() else column.to_numpy()
        if isinstance(column, list | tuple):
            column = np.array(column, dtype=object)
        if np.ndim(column) != 1:
            raise InputError(f"{quoted(name)} must have one dimension. From predict_proba, take the event's column.")
        series[name] = pd.Series(column).reset_index(drop=True)
    if len({len(column) for column in series.values()}) > 1:
        lengths = ", ".join(f"{quoted(name)} has {len(column):,}" for name, column in series.items())
        raise InputError(f"{origin} has columns of different lengths: {lengths}.")
    return pd.DataFrame(series, copy=False)


def _plain_column(column: Any, name: str) -> Any:
    """A pandas column in a type that DuckDB reads exactly. It would guess an object column's type from a sample."""
    import numpy as np
    import pandas as pd

    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    if isinstance(column.dtype, pd.CategoricalDtype) and column.cat.categories.dtype.kind == "f":
        column = column.astype(column.cat.categories.dtype)
    if isinstance(column.dtype, pd.CategoricalDtype) and column.cat.categories.dtype == object:
        column = column.astype(object)
    if column.dtype.kind == "S" or str(getattr(column.dtype, "tz", "UTC")) != "UTC":
        column = column.astype(object)  # as text, a time keeps its offset, and so its own day
    if isinstance(column.dtype, np.dtype) and not column.dtype.isnative:
        column = column.astype(column.dtype.newbyteorder("="))
    if column.dtype == np.longdouble or (column.dtype == object and _kinds(column) == {float}):
        return column.astype(float)
    if column.dtype == object and not _kinds(column) <= {str, int, bool}:
        return pd.Series([_object_text(item, name) for item in column.where(column.notna(), None)], dtype=object)
    if column.dtype == object or str(column.dtype).startswith(("float16", "period", "interval", "category", "complex")):
        return column.astype(str).astype(object).where(column.notna(), None)
    return column


def _kinds(column: Any) -> set[type]:
    return set(map(type, column.to_numpy())) - {type(None)}


def _object_text(item: Any, name: str) -> str | None:
    """A Python object as the text that a column of its type would give."""
    if item is None or isinstance(item, str):
        return None if item is None else str(item)
    if isinstance(item, bytes | bytearray | memoryview):
        try:
            return bytes(item).decode()
        except UnicodeDecodeError:
            raise InputError(f"The column {quoted(name)} {_NOT_TEXT}") from None
    if isinstance(item, float | Decimal) and math.isnan(item):
        return None
    if isinstance(item, Decimal):
        whole, _, fraction = f"{item:f}".partition(".")
        return f"{whole}.{fraction.rstrip('0')}".removesuffix(".")
    text = str(item)
    if text.startswith("<") and " at 0x" in text:
        raise InputError(
            f"The column {quoted(name)} holds objects of the type {type(item).__name__}, which have no text. "
            "Convert them to text or numbers."
        )
    return text.removesuffix(".0") if isinstance(item, Real) else text


def _plain_series(column: Any, name: str) -> Any:
    """A polars column in a type that DuckDB reads. It would take an Object column's addresses for its values."""
    if getattr(column.dtype, "time_zone", None) not in (None, "UTC"):
        return column.dt.to_string("%Y-%m-%d %H:%M:%S%.6f%:z")
    if str(column.dtype) == "Object":
        return type(column)([_object_text(item, name) for item in column.to_list()]).cast(str)
    if str(column.dtype) == "Float16":
        return type(column)(column.to_numpy().astype(str)).replace("nan", None)
    return column.cast(str) if str(column.dtype) in ("Null", "Int128", "UInt128") else column


def _reading(
    connection: Connection, relation: str, columns: dict[str, tuple[Any, ...]], origin: str, wanted: Wanted
) -> Reading:
    """`columns` gives what DESCRIBE says of each in `relation`."""
    reading = Reading(relation, {})
    for name, (stored, kind, *_) in columns.items():
        text = _as_text(stored, kind)
        lost = f"SELECT count({identifier(stored)}) - count({text}) FROM {relation}"
        if kind != "BLOB" or not value(connection, lost):
            reading.columns[name] = text
        elif wanted:
            raise InputError(f"{origin}, column {quoted(name)}, {_NOT_TEXT}")
        if number := _as_number(stored, kind):
            reading.stored[name] = number
    return reading


def _as_number(name: str, kind: str) -> str | None:
    if kind in ("DATE", "TIMESTAMP"):
        return f"epoch({identifier(name)})"
    return identifier(name) if kind in ("FLOAT", "DOUBLE", "TINYINT", "SMALLINT", "INTEGER", "BIGINT") else None


def _as_text(name: str, kind: str) -> str:
    column = identifier(name)
    if kind in ("FLOAT", "DOUBLE"):
        # A column of whole numbers turns to floats as soon as one is missing: its 1001.0 is the id 1001.
        return f"""CASE WHEN isnan({column}) THEN NULL
            WHEN {column} = trunc({column}) AND abs({column}) < 1e15 THEN {column}::BIGINT::VARCHAR
            ELSE {column}::VARCHAR END"""
    if kind.startswith("DECIMAL") and kind.endswith(")"):
        return f"""CASE WHEN {column} = trunc({column}) THEN trunc({column})::VARCHAR
            ELSE rtrim({column}::VARCHAR, '0') END"""
    if kind == "BLOB":  # older writers do not mark text as text
        return f"try(decode({column}))"
    return f"{column}::VARCHAR"
