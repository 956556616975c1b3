"""JSON and JSON Lines. Values are taken as text, so that no type is ever guessed."""

import json
import re
from pathlib import Path

import duckdb

from brier_report import limits
from brier_report.base.database import Connection, file_literal, literal, rows, value
from brier_report.base.errors import InputError
from brier_report.base.spelling import name_key
from brier_report.base.text import printable
from brier_report.sources.columns import Reading, Wanted, holds, locate
from brier_report.sources.text import TextFile

_MEND = "Save it as a list of objects, or one object a line, with no comments and no comma after the last."

# A number that a double would not give back as written: a long one, or one such as 1.10.
_FRAGILE_NUMBER = r"-?\d[\d.]{15,}(?:[eE][-+]?\d+)?|-?\d+\.\d+0\b"


def looks_like_json(file: TextFile) -> bool:
    with file.open() as stream:
        return bool(re.match(r'\ufeff?\s*(\[\s*)?\{\s*"[^"]*"\s*:', stream.read(1000)))


def read_json(connection: Connection, file: TextFile, wanted: Wanted, copy: Path) -> Reading:
    head = "".join(file.head()).lstrip()
    if not re.match(r"\{|\[\s*[{\]]", head):
        raise InputError(f"{file.origin} does not open with a JSON object or a list of them.", _MEND)
    with file.path.open("rb") as stream:
        marked = stream.read(3) == b"\xef\xbb\xbf"
    path = file.path if file.is_plain and not marked else file.copy(copy)
    try:
        if head.startswith("{") and _is_one_document(head, wanted):
            return _unwrap(connection, path, file.origin, wanted)
        layout = "array" if head.startswith("[") else "unstructured"
        return _objects(connection, _scan(path, layout, limits.ROW_BYTES * 8), file.origin, wanted)
    except duckdb.InvalidInputException as error:
        cause = str(error).splitlines()[0].rpartition('", ')[2].removeprefix("Invalid Input Error: ")
        cause = cause.partition(". ")[0].replace(str(path.absolute()), file.origin)
        raise InputError(f"{file.origin} is not valid JSON: {printable(cause[:200])}.", _MEND) from None


def _scan(path: Path, layout: str, most_bytes: int) -> str:
    return f"""read_json_objects({file_literal(path)}, format = '{layout}', hive_partitioning = false,
        compression = 'uncompressed', maximum_object_size = {most_bytes})"""


def _digits_kept(document: str) -> str:
    """SQL: JSON with its fragile numbers put in quotes, since DuckDB would read them through a double."""
    up_to_one = rf'((?:"(?:[^"\\]|\\.)*"|[^"])*?)({_FRAGILE_NUMBER})'
    # With one more such number at the end, no search fails and starts again inside a string.
    mended = rf"""left(regexp_replace({document} || ' 0.00', '{up_to_one}', '\1"\2"', 'g'), -length(' "0.00"'))"""
    found = rf"regexp_matches({document}, '[:,\[]\s*(?:{_FRAGILE_NUMBER})')"
    return f"CASE WHEN {found} THEN {mended} ELSE {document}::VARCHAR END"


def _pointer(*keys: str) -> str:
    return literal("".join("/" + key.replace("~", "~0").replace("/", "~1") for key in keys))


def _objects(connection: Connection, relation: str, origin: str, wanted: Wanted) -> Reading:
    """`relation` has one object a row, in the column `json`. A name such as model.p reaches into an inner object."""
    shapes = rows(connection, f"SELECT DISTINCT json_keys(json) FROM {relation} LIMIT {limits.COLUMNS}")
    if len(shapes) == limits.COLUMNS:
        raise InputError(f"{origin} has more than {limits.COLUMNS:,} different sets of keys.")
    if wanted and not shapes:
        return Reading("(SELECT 1 WHERE false)", dict.fromkeys(wanted, "NULL::VARCHAR"))
    spellings: dict[str, dict[str, str]] = {}
    for (keys,) in shapes:
        if wanted and keys:
            locate(keys, [name for name in wanted if name_key(name) in map(name_key, keys)], origin)
        for key in keys or ():
            spellings.setdefault(name_key(key), {})[key] = _pointer(key)
    for name in wanted or ():
        inner = _pointer(*name.split("."))
        probe = f"SELECT 1 FROM {relation} WHERE json_exists(json, {inner}) LIMIT 1"
        if name_key(name) not in spellings and "." in name and rows(connection, probe):
            spellings[name_key(name)] = {name: inner}
    header = [min(found) for found in spellings.values()]
    spelt: list[str] = []
    pointers: list[str] = []
    columns = {}
    for position in locate(header, wanted, origin):
        own = sorted(spellings[name_key(header[position])].items())
        columns[header[position]] = f"coalesce({', '.join(f'cells[{len(pointers) + i + 1}]' for i in range(len(own)))})"
        spelt += [key for key, _ in own]
        pointers += [pointer for _, pointer in own]
    return Reading(_cells(relation, spelt, f"[{', '.join(pointers)}]"), columns)


def _cells(relation: str, keys: list[str], pointers: str) -> str:
    """Each object's values as the list `cells`. Most numbers come back as written, which spares `_digits_kept`."""
    tests = []
    for place, key in enumerate(keys, start=1):
        cell, opening = f"quick[{place}]", literal(f'"{key.rpartition(".")[2]}":')
        tests.append(
            f"""CASE WHEN try_cast({cell} AS DOUBLE) IS NULL OR NOT (contains({cell}, '.') OR contains({cell}, 'e'))
            THEN true ELSE contains(compact, {opening} || {cell} || ',') END"""
        )
    objects = f"""SELECT json, json_extract_string(json, {pointers}) AS quick,
        replace(replace(json, ': ', ':'), '}}', ',') AS compact
        FROM {relation} WHERE json::VARCHAR NOT IN ('{{}}', 'null')"""
    exact = f"json_extract_string({_digits_kept('json')}, {pointers})"
    return f"(SELECT CASE WHEN {' AND '.join(tests) or 'true'} THEN quick ELSE {exact} END AS cells FROM ({objects}))"


def _is_one_document(head: str, wanted: Wanted) -> bool:
    """Whether the file is one object around the whole table, and not an object for each row."""
    try:
        first, end = json.JSONDecoder().raw_decode(head)
    except (ValueError, RecursionError):
        return not re.search(r"\}\s*\n\{", head)
    plain = [key for key, item in first.items() if not isinstance(item, list | dict)]
    return not head[end:].strip() and len(plain) < len(first) and not (wanted and holds(plain, wanted))


def _unwrap(connection: Connection, path: Path, origin: str, wanted: Wanted) -> Reading:
    """The rows of {"data": [...]}, or of a table that pandas saved by column, by index or split."""
    size = path.stat().st_size
    if size > limits.JSON_DOCUMENT_BYTES:
        raise InputError(f"{origin} is one object of over {limits.JSON_DOCUMENT_BYTES:,} bytes. Use JSON Lines.")
    parts = {"key": "json_keys(json)", "json": f"json_extract_string({_digits_kept('json')}, '$.*')"}
    _unnest(connection, "json_parts", parts, f"FROM {_scan(path, 'unstructured', size + 1024)}")
    # Each part is compact by now, so its first two characters tell what it holds.
    openings = dict(rows(connection, f"SELECT key, concat(json[:2]) FROM json_parts LIMIT {limits.COLUMNS + 1}"))
    names, kinds = list(openings), {opening[:1] for opening in openings.values()}
    tables = [key for key, opening in openings.items() if opening == "[{"]
    if len(tables) == 1:
        return _objects(connection, _items(connection, tables[0]), origin, wanted)
    if "columns" in openings and openings.get("data") == "[[":
        header = [str(name) for name in json.loads(value(connection, f"SELECT json {_part('columns')}"))]
        relation = f"(SELECT json_extract_string(json, '$[*]') AS cells FROM {_items(connection, 'data')})"
        if not value(connection, f"SELECT bool_or(len(cells) <> {len(header)}) FROM {relation}"):
            return Reading(relation, {header[at]: f"cells[{at + 1}]" for at in locate(header, wanted, origin)})
    elif kinds == {"{"} and (all(map(str.isdecimal, names)) or (wanted and not any(holds(names, [w]) for w in wanted))):
        return _objects(connection, "json_parts", origin, wanted)
    elif kinds in ({"{"}, {"["}) and not tables:
        return _columns(connection, [names[at] for at in locate(names, wanted, origin)], kinds == {"{"}, origin)
    raise InputError(f"{origin} does not hold exactly one table.", _MEND)


def _part(key: str) -> str:
    return f"FROM json_parts WHERE key = {literal(key)}"


def _unnest(connection: Connection, table: str, lists: dict[str, str], source: str) -> None:
    """The lists are stored first: unnesting one straight from a large document takes quadratic time."""
    stored = ", ".join(f"{sql} AS {name}" for name, sql in lists.items())
    unnested = ", ".join(f"unnest({name}) AS {name}" for name in lists)
    connection.execute(
        f"""CREATE TABLE json_lists AS SELECT {stored} {source};
        CREATE OR REPLACE TABLE {table} AS SELECT {unnested} FROM json_lists; DROP TABLE json_lists"""
    )


def _items(connection: Connection, key: str) -> str:
    _unnest(connection, "json_items", {"json": "json_extract_string(json, '$[*]')"}, _part(key))
    connection.execute("DROP TABLE json_parts")
    return "json_items"


def _columns(connection: Connection, names: list[str], indexed: bool, origin: str) -> Reading:
    """Columns that are lists line up by position, and those that are objects by their keys."""
    keys, cells = ("json_keys(json)", "$.*") if indexed else ("range(json_array_length(json)::BIGINT)", "$[*]")
    connection.execute("CREATE OR REPLACE TABLE json_cells (place INTEGER, key VARCHAR, cell VARCHAR)")
    lists = {"key": keys, "cell": f"json_extract_string(json, '{cells}')"}
    lengths = set()
    for place, name in enumerate(names):
        _unnest(connection, "json_column", lists, _part(name))
        lengths.add(value(connection, f"INSERT INTO json_cells SELECT {place}, key, cell FROM json_column"))
    if len(lengths) > 1 and not indexed:
        raise InputError(f"{origin} has columns of different lengths, from {min(lengths):,} to {max(lengths):,}.")
    spread = ", ".join(f"any_value(cell) FILTER (place = {place}) AS f{place}" for place in range(len(names)))
    relation = f"(SELECT {spread} FROM json_cells GROUP BY key ORDER BY min(rowid))"
    return Reading(relation, {name: f"f{place}" for place, name in enumerate(names)})
