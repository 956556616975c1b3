"""Synthetic orders for the benchmarks, made in DuckDB so that a hundred million need little memory."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
import xlsxwriter
import yaml

COLUMNS = "order_id, p, category, store, ordered_at"

# format -> (file ending, DuckDB's options, SQL that replaces some columns)
FORMATS = {
    "CSV": ("csv", "", ""),
    "CSV, gzip": ("csv.gz", "(COMPRESSION gzip)", ""),
    "Tab-separated UTF-16": ("txt", "(DELIMITER '\t')", ""),
    "Space-separated": ("dat", "(DELIMITER ' ')", ""),
    "Untidy CSV": (
        "csv",
        "(DELIMITER ';')",
        "replace(round(p * 100, 4) || ' %', '.', ',') AS p, strftime(ordered_at, '%d.%m.%Y') AS ordered_at",
    ),
    "Parquet": ("parquet", "", ""),
    "JSON": ("json", "(ARRAY true)", ""),
    "JSON Lines": ("jsonl", "(FORMAT json)", ""),
    "xlsx": ("xlsx", "(FORMAT csv)", ""),
}


@contextmanager
def orders(folder: Path, rows: int, seed: int, stores: int = 1) -> Iterator[duckdb.DuckDBPyConnection]:
    """A connection with the view `orders`. Forecasts are skewed towards 0, average a quarter, and run a little high."""
    folder.mkdir(parents=True, exist_ok=True)
    with duckdb.connect(config={"memory_limit": "4GB", "temp_directory": str(folder / "spill")}) as connection:
        connection.execute(
            f"""CREATE MACRO draw(i, stream) AS (hash(hash(i * 64 + stream + {seed << 40})) >> 11) / 9007199254740992;
            CREATE VIEW orders AS SELECT i, printf('ORD-%09d', i) AS order_id,
                0.002 + 0.98 * draw(i, 0) * draw(i, 1) AS long_p, round(long_p, 6) AS p,
                (draw(i, 2) < long_p ** 1.1)::INT AS returned, 'c' || floor(draw(i, 3) * 12)::INT AS category,
                's' || floor(draw(i, 4) * {stores})::INT AS store,
                DATE '2025-01-01' + floor(draw(i, 5) * 300)::INT AS ordered_at
            FROM range({rows}) AS numbers(i)"""
        )
        yield connection


def write_study(
    folder: Path,
    rows: int,
    seed: int,
    *,
    stores: int = 1,
    form: str = "CSV",
    select: str = "",
    keys: dict[str, Any] | None = None,
) -> Path:
    """Forecasts and outcomes in two files, in different orders. `select` replaces the forecasts' query."""
    ending, options, replaced = FORMATS[form]
    tidy = f"SELECT {COLUMNS} FROM orders"
    queries = {
        "forecasts": select or (f"SELECT * REPLACE ({replaced}) FROM ({tidy})" if replaced else tidy),
        "outcomes": "SELECT order_id, returned FROM orders ORDER BY hash(i)",
    }
    with orders(folder, rows, seed, stores) as connection:
        for role, query in queries.items():
            path = folder / f"{role}.{ending}"
            connection.execute(f"COPY ({query}) TO '{path}' {options}")
            _restyle(path, form)
    params: dict[str, Any] = {
        "name": "bench",
        "event": {"statement": "The order is returned within 30 days"},
        "forecasts": {"path": f"forecasts.{ending}", "id": "order_id", "probability": "p", "issued_at": "ordered_at"},
        "outcomes": {"path": f"outcomes.{ending}", "outcome": "returned"},
        "baselines": [{"name": "Planning rate", "constant": 0.22}],
        "segments": ["category"],
        "cohorts": {"by": ["store"] if stores > 1 else []},
    }
    for key, value in (keys or {}).items():
        params[key] = params[key] | value if isinstance(params.get(key), dict) else value
    (folder / "params.yaml").write_text(yaml.safe_dump(params), encoding="utf-8")
    return folder / "params.yaml"


def write_joined(folder: Path, rows: int, seed: int) -> None:
    """One table, for the peers that cannot join."""
    with orders(folder, rows, seed) as connection:
        connection.execute(f"COPY (SELECT {COLUMNS}, returned FROM orders) TO '{folder / 'joined.csv'}'")


def _restyle(path: Path, form: str) -> None:
    if form == "Tab-separated UTF-16":
        path.write_text(path.read_text(), encoding="utf-16", newline="\r\n")
    elif form == "Untidy CSV":
        path.write_text(f"Export für März;;\n\n{path.read_text()}\n;;\n", encoding="cp1252", newline="\r\n")
    elif form == "xlsx":
        table = list(csv.reader(path.read_text().splitlines()))
        with xlsxwriter.Workbook(path, {"strings_to_numbers": True}) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(table):
                sheet.write_row(number, 0, row)
