"""The totals row that a spreadsheet puts under a table."""

import math

from brier_report.database import Connection, literal, rows, value

_WORDS = r"\s*((grand|sub) ?)?(totals?|totale|totaal|total g[eé]n[eé]ral|sum|summe|gesamt\w*|average|mean)\W*"


def may_say_total(cell: str) -> str:
    """SQL: whether a cell is a word for a total. The test of its first letter spares most rows the pattern."""
    initials = " OR ".join(f"ord({cell}) | 32 = {ord(letter)}" for letter in "tsgam ")
    return f"CASE WHEN {initials} THEN regexp_full_match({cell}, '{_WORDS}', 'i') ELSE false END"


def drop_totals_row(connection: Connection, table: str, start: int) -> int:
    """Remove closing rows that say Total and hold gaps, sums or means. A record named Total stays.

    The table's last column, `opening`, tells whether a row's first filled cell is such a word.
    """
    dropped = 0
    while True:
        last = value(connection, f"SELECT max(rowid) FROM {table}")
        if last is None or last < start:
            return dropped
        *cells, says_total = rows(connection, f"SELECT * FROM {table} WHERE rowid = {last}")[0]
        if not says_total:
            return dropped
        above = f"FROM {table} WHERE rowid >= {start} AND rowid < {last}"
        if value(connection, f"SELECT count(*) {above} AND opening AND rowid < {last} - 2"):
            return dropped
        if not any(
            _sums_up(connection, f"c{index}", cell, f"{above} AND NOT opening") for index, cell in enumerate(cells)
        ):
            return dropped
        connection.execute(f"DELETE FROM {table} WHERE rowid = {last}")
        dropped += 1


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
