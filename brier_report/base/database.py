"""DuckDB with its unsafe defaults turned off, and the pieces from which queries are built."""

import itertools
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from weakref import WeakSet

import duckdb

from brier_report.base import forks, machine

Connection = duckdb.DuckDBPyConnection

# A job that needs more than its allowance spills to disk.
_LEAST_MEMORY, _MOST_MEMORY, _MEMORY_PER_ROW = 1_900_000_000, 4_900_000_000, 150
_COPYING_MEMORY, _COPYING_MEMORY_PER_THREAD = 800_000_000, 150_000_000

# Ids sort as people count them: R2 before R10. A length of one byte leaves more of the id in the sort's quick prefix.
ID_ORDER = "least(strlen(id), 255)::UTINYINT, id"

_starting = threading.Lock()
_databases: WeakSet[Connection] = WeakSet()  # those that this process started


def connect(spill: Path | None = None) -> Connection:
    """With no folder to spill into, everything stays in memory."""
    config: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "enable_external_file_cache": False,
        "python_enable_replacements": False,
        "temp_directory": str(spill or ""),
        "threads": machine.cores(),
    }
    if spill:
        config["memory_limit"] = _allowance(_LEAST_MEMORY)
    connection = duckdb.connect(config=config)
    _databases.add(connection)
    connection.execute("SET GLOBAL TimeZone = 'UTC'; SET GLOBAL Calendar = 'gregorian'")
    with suppress(duckdb.InvalidInputException):  # in a kernel with no ipywidgets, which has no bar to turn off
        connection.execute("SET enable_progress_bar = false")
    return connection


def allow_memory_for(connection: Connection, row_count: int) -> None:
    """Raise the allowance of a connection that can spill, for a very large table."""
    if row_count * _MEMORY_PER_ROW > _LEAST_MEMORY and value(connection, "SELECT current_setting('temp_directory')"):
        wanted = min(row_count * _MEMORY_PER_ROW, _MOST_MEMORY, machine.free_memory() // 2)
        connection.execute(f"SET memory_limit = '{_allowance(max(_LEAST_MEMORY, wanted))}'")


def _allowance(wanted: int) -> str:
    """Half of a container's memory is left for the kernels, and for what DuckDB does not count."""
    limit = machine.memory_limit()
    return f"{min(wanted, limit // 2) if limit else wanted}B"


@cache
def _shared(frugal: bool) -> Connection:
    connection = connect()
    if frugal:
        wanted = _COPYING_MEMORY + machine.cores() * _COPYING_MEMORY_PER_THREAD
        connection.execute(f"SET memory_limit = '{_allowance(wanted)}'")
    return connection


def reader(frugal: bool = False) -> Connection:
    """A cursor for scanning archives. It spares each of many cohorts the start of a database of its own.

    `frugal` is for copying a large file: DuckDB queues rows for a slow disk up to a share of its whole allowance.
    """
    with _starting:
        return _shared(frugal).cursor()


def _start_afresh() -> None:
    """In a forked process, an inherited database can hang when it is used, and crashes when it is closed."""
    global _starting
    _starting = threading.Lock()
    for connection in _databases:
        forks.abandon(connection)
    _databases.clear()
    _shared.cache_clear()


forks.in_each_child(_start_afresh)


def literal(value: object) -> str:
    """Users' text as a SQL string. Bound parameters would import pandas, which `run` otherwise avoids."""
    return "'" + str(value).replace("'", "''").replace("\0", "' || chr(0) || '") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def file_literal(path: Path) -> str:
    """A path that DuckDB will not expand as a glob."""
    return literal("".join(f"[{c}]" if c in "*?[" else c for c in str(path.absolute())))


def parquet(*paths: Path) -> str:
    return f"read_parquet([{', '.join(map(file_literal, paths))}], hive_partitioning = false)"


def among(expression: str, values: list[str]) -> str:
    return f"{expression} IN ({', '.join(map(literal, values))})" if values else "false"


def rows(connection: Connection, query: str) -> list[tuple[Any, ...]]:
    return connection.execute(query).fetchall()


def value(connection: Connection, query: str) -> Any:
    return rows(connection, query)[0][0]


def first_of(cases: list[tuple[str, str]], otherwise: str = "NULL") -> str:
    """The result of the first condition that holds."""
    branches = " ".join(f"WHEN {condition} THEN {result}" for condition, result in cases)
    return f"CASE {branches} ELSE {otherwise} END" if cases else otherwise


class Query:
    """A relation that grows a column at a time. Each step is its own projection, so none is computed twice."""

    def __init__(self, relation: str) -> None:
        self.sql = relation
        self._numbers = itertools.count(1)

    def define(self, **expressions: str) -> None:
        columns = ", ".join(f"{expression} AS {name}" for name, expression in expressions.items())
        self.sql = f"(SELECT *, {columns} FROM {self.sql})"

    def add(self, expression: str) -> str:
        """Add a working column and return its name."""
        name = f"x{next(self._numbers)}"
        self.define(**{name: expression})
        return name

    def look_up(self, table: str, key: str) -> str:
        """Add the `meaning` that `table` gives to each `spelling`, and return the column's name."""
        name = f"x{next(self._numbers)}"
        self.sql = f"(SELECT q.*, l.meaning AS {name} FROM {self.sql} q LEFT JOIN {table} l ON q.{key} = l.spelling)"
        return name

    def keep(self, condition: str) -> None:
        self.sql = f"(SELECT * FROM {self.sql} WHERE {condition})"


def to_zone(utc: str, zone: str | None) -> str:
    return f"timezone({literal(zone)}, ({utc})::TIMESTAMPTZ)" if zone else utc


def from_zone(local: str, zone: str) -> str:
    return f"timezone({literal(zone)}, {local})::TIMESTAMP"
