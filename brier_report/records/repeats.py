"""Several rows of one id, settled into one."""

import numpy as np

from brier_report.base.database import Connection, rows, value
from brier_report.base.errors import InputError
from brier_report.base.text import quoted


def has_repeats(connection: Connection, relation: str, key: str) -> bool:
    """Sorting hashes is many times quicker than GROUP BY. A chance collision only costs the slower route."""
    hashes = connection.execute(f"SELECT hash({key}) AS h FROM {relation} WHERE {key} IS NOT NULL").fetchnumpy()["h"]
    assert isinstance(hashes, np.ndarray)
    hashes.sort()
    return bool((hashes[1:] == hashes[:-1]).any())


def settle(
    connection: Connection,
    name: str,
    relation: str,
    key: str,
    ranking: list[str],
    values: list[str],
    in_conflict: dict[str, str],
) -> tuple[str, dict[str, int]]:
    """Keep the row that `ranking` puts first. Returns those rows, and counts of the others.

    Where rows tied for first differ in `values`, the columns of `in_conflict` take its SQL.
    A row whose key is NULL stands alone. Among rows that agree, the spelling kept does not depend on their order.
    """
    order = f"ORDER BY {', '.join(ranking)}" if ranking else ""
    connection.execute(
        f"""CREATE TABLE {name}_rows AS SELECT *, {key} AS settle_key FROM {relation};
        CREATE TABLE {name}_keys AS SELECT settle_key FROM {name}_rows WHERE settle_key IS NOT NULL
            GROUP BY 1 HAVING count(*) > 1;
        CREATE TABLE {name}_kept AS
        WITH leading_rows AS (
            SELECT *, hash({", ".join(values)}) AS meaning, hash(*COLUMNS(* EXCLUDE (row))) AS spelling,
                count(*) OVER (PARTITION BY settle_key) AS all_rows
            FROM {name}_rows SEMI JOIN {name}_keys USING (settle_key)
            QUALIFY rank() OVER (PARTITION BY settle_key {order}) = 1)
        SELECT * EXCLUDE (meaning, spelling), count(*) OVER same_key AS tied_rows,
            min(meaning) OVER same_key <> max(meaning) OVER same_key AS conflict
        FROM leading_rows WINDOW same_key AS (PARTITION BY settle_key)
        QUALIFY row_number() OVER (PARTITION BY settle_key ORDER BY spelling) = 1"""
    )
    shortened = r"regexp_matches(settle_key, '(^|\|)\d[.,]\d+[eE]\+\d\d($|\|)')"
    if example := value(connection, f"SELECT min(settle_key) FROM {name}_keys WHERE {shortened}"):
        raise InputError(
            f"Several rows of the {name} have the id {quoted(example)}, a long number that has lost its last digits.",
            "A spreadsheet or a float column does that. Export the ids again, as text.",
        )
    dropped = "coalesce(sum(tied_rows - 1) FILTER (NOT conflict), 0), coalesce(sum(all_rows - tied_rows), 0)"
    repeated, replaced = rows(connection, f"SELECT {dropped} FROM {name}_kept")[0]
    single = f"SELECT * EXCLUDE (settle_key) FROM {name}_rows ANTI JOIN {name}_keys USING (settle_key)"
    marked = ", ".join(f"if(conflict, {sql}, {column}) AS {column}" for column, sql in in_conflict.items())
    kept = f"SELECT * EXCLUDE (settle_key, all_rows, tied_rows, conflict) REPLACE ({marked}) FROM {name}_kept"
    return f"({single} UNION ALL {kept})", {f"repeated_{name}": repeated, f"replaced_{name}": replaced}
