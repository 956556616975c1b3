"""Codes among numbers, and one spelling for each group."""

import re

from brier_report.base.database import Connection, Query, among, literal, rows
from brier_report.base.errors import InputError
from brier_report.base.spelling import group_key

BLANK = "(blank)"
NOT_A_NUMBER = "(not a number)"
OTHER = "(other)"
MISSING = ["null", "na", "nan", "n/a", "#n/a", "<na>", "."]
PENDING = [*MISSING, "none", "pending", "unresolved"]

NUMERIC = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)")


def is_blank(cell: str) -> str:
    return f"({cell} IS NULL OR {among(f'lower({cell})', MISSING)})"


def is_one_of(cell: str, number_text: str, codes: list[str]) -> str:
    """SQL: whether a cell of a numeric column holds one of these codes. `number_text` is NULL for a word."""
    numbers = [f"{float(code.replace(',', '.'))!r}::DOUBLE" for code in codes if NUMERIC.fullmatch(code)]
    words = [group_key(literal(code)) for code in codes if not NUMERIC.fullmatch(code)]
    as_word = " OR ".join(f"lower(nfc_normalize({cell})) = {word}" for word in words) or "false"
    as_number = " OR ".join(f"try_cast({number_text} AS DOUBLE) = {number}" for number in numbers) or "false"
    return f"CASE WHEN {number_text} IS NULL THEN {as_word} ELSE {as_number} END"


def canonical(connection: Connection, query: Query, cell: str, table: str, most: int, what: str) -> str:
    """Give each group its commonest spelling, and return the column that holds it."""
    connection.execute(
        f"""CREATE TABLE {table} AS
        SELECT spelling, nfc_normalize(first(spelling ORDER BY n DESC, spelling) OVER same_group) AS meaning
        FROM (SELECT {cell} AS spelling, count(*) AS n FROM {query.sql} WHERE {cell} IS NOT NULL GROUP BY 1
              LIMIT {most * 10})
        WINDOW same_group AS (PARTITION BY {group_key("spelling")})"""
    )
    census = f"SELECT count(DISTINCT meaning), count(*), bool_or(meaning <> spelling) FROM {table}"
    groups, spellings, respelt = rows(connection, census)[0]
    if groups > most or spellings == most * 10:
        raise InputError(f"{what} has more than the limit of {most:,} values. Group them with edges or period.")
    return query.add(f"coalesce({query.look_up(table, cell) if respelt else cell}, '{BLANK}')")
