"""Lines with a row's shape that are no records: a repeated header, and the totals and notes under a table."""

import math
import re

from brier_report.database import Connection, among, literal, rows, value
from brier_report.errors import InputError, listed
from brier_report.records.formats.columns import TOTAL_WORDS, Reading

_MOST_CLOSING_ROWS = 50


def may_say_total(cell: str) -> str:
    """SQL: whether a cell is a word for a total. The test of its first letter spares most rows the pattern."""
    initials = " OR ".join(f"ord({cell}) | 32 = {ord(letter)}" for letter in "tsgam ")
    return f"CASE WHEN {initials} THEN regexp_full_match({cell}, '{TOTAL_WORDS}', 'i') ELSE false END"


def drop_repeated_headers(connection: Connection, table: str, start: int, reading: Reading, origin: str) -> int:
    """Files pasted end to end repeat their header. One in another order would swap the values below it."""
    names = [name.strip().lower() for name in reading.columns]
    known = sorted({name.strip().lower() for name in reading.header} - {""} | set(names))
    initials = ", ".join({str(ord(c) | 32) for name in [*known, '"', "\ufeff"] for c in (name[0], name[0].upper()[0])})
    cells = [f"""trim(lower(c{index}), '"' || chr(65279))""" for index in range(len(names))]
    # The test of first letters spares nearly every row the rest.
    quick = " AND ".join(f"ord(c{index}) | 32 IN ({initials})" for index in range(len(names)))
    in_order = " AND ".join(f"{cell} = {literal(name)}" for cell, name in zip(cells, names, strict=True))
    any_order = " AND ".join(among(cell, known) for cell in cells) if len(names) > 1 else in_order
    found = f"FROM {table} WHERE rowid >= {start} AND CASE WHEN {quick} THEN {any_order} END"
    headers = rows(connection, f"SELECT DISTINCT {in_order}, * EXCLUDE (opening) {found} ORDER BY ALL LIMIT 1")
    if headers and not headers[0][0]:
        raise InputError(
            f"{origin} has a second header with its columns in another order: {listed(headers[0][1:])} "
            f"under {listed(reading.columns)}.",
            "Keep the parts in files of their own, and name them all with a pattern such as part*.csv.",
        )
    return int(value(connection, f"DELETE {found}")) if headers else 0


def drop_closing_rows(connection: Connection, table: str, start: int) -> int:
    """Remove the totals and notes that end a table.

    The table's last column, `opening`, tells whether a row's first filled cell is a word for a total.
    """
    end = value(connection, f"SELECT coalesce(max(rowid), 0) FROM {table}")
    first = max(start, end - _MOST_CLOSING_ROWS)
    closing = rows(connection, f"SELECT rowid, * FROM {table} WHERE rowid >= {first} ORDER BY rowid DESC")
    dropped = 0
    for last, *cells, says_total in closing:
        above = f"FROM {table} WHERE rowid >= {start} AND rowid < {last}"
        if not (_is_total(connection, cells, above, last) if says_total else _is_note(connection, cells, above)):
            break
        dropped += value(connection, f"DELETE FROM {table} WHERE rowid = {last}")
    return dropped


def _is_total(connection: Connection, cells: list[str | None], above: str, last: int) -> bool:
    """A row that says Total must also hold gaps, sums or means. A record named Total stays."""
    if value(connection, f"SELECT count(*) {above} AND opening AND rowid < {last} - 2"):
        return False
    return any(_sums_up(connection, f"c{index}", cell, f"{above} AND NOT opening") for index, cell in enumerate(cells))


def _is_note(connection: Connection, cells: list[str | None], above: str) -> bool:
    """A phrase alone in its row, under a column in which no record holds a space."""
    filled = [index for index, cell in enumerate(cells) if cell is not None]
    if len(cells) < 2 or len(filled) != 1 or not re.search(r": | .* ", str(cells[filled[0]])):
        return False
    others = ", ".join(f"c{index}" for index in range(len(cells)) if index not in filled)
    phrases = f"bool_or(contains(c{filled[0]}, ' '))"
    return value(connection, f"SELECT {phrases} {above} AND NOT opening AND coalesce({others}) IS NOT NULL") is False


def _sums_up(connection: Connection, column: str, cell: str | None, above: str) -> bool:
    """Whether a cell is empty under a column that is mostly filled, or is its sum or mean."""
    number = "try_cast(replace(replace({}, ',', '.'), '%', '') AS DOUBLE)".format
    filled, total, mean, own = rows(
        connection,
        f"SELECT count({column}) * 2 > count(*), sum({number(column)}), avg({number(column)}), "
        f"{number(literal(cell))} {above}",
    )[0]
    if cell is None:
        return bool(filled)
    return own is not None and total is not None and any(math.isclose(own, x, rel_tol=5e-3) for x in (total, mean))
