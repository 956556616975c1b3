"""JSON and JSON Lines. Values are taken as text, so that no type is ever guessed."""

import json
from pathlib import Path
from typing import Any

import duckdb

from brier_report import limits
from brier_report.database import Connection, file_literal, literal, rows
from brier_report.errors import InputError, printable
from brier_report.params.values import name_key
from brier_report.records.formats.columns import Reading, Wanted, locate
from brier_report.records.formats.text import TextFile


def read_json(connection: Connection, file: TextFile, wanted: Wanted, copy: Path) -> Reading:
    head = "".join(file.head()).lstrip()
    if head.startswith("{") and _is_one_document(head):
        path, layout = _unwrap(file, copy), "array"
    else:
        with file.path.open("rb") as stream:
            marked = stream.read(3) == b"\xef\xbb\xbf"
        path = file.path if file.is_plain and not marked else file.copy(copy)
        layout = "array" if head.startswith("[") else "unstructured"
    relation = f"""read_json_objects({file_literal(path)}, format = '{layout}', hive_partitioning = false,
        compression = 'uncompressed', maximum_object_size = {limits.ROW_BYTES * 8})"""
    try:
        shapes = rows(connection, f"SELECT DISTINCT json_keys(json) FROM {relation} LIMIT {limits.COLUMNS}")
    except duckdb.InvalidInputException as error:
        cause = str(error).splitlines()[0].rpartition('", ')[2].removeprefix("Invalid Input Error: ")
        raise InputError(f"{file.origin} is not valid JSON: {printable(cause[:200])}") from None
    if len(shapes) == limits.COLUMNS:
        raise InputError(f"{file.origin} has more than {limits.COLUMNS:,} different sets of keys.")
    spellings: dict[str, set[str]] = {}
    for (keys,) in shapes:
        if wanted and keys:
            locate(keys, [name for name in wanted if name_key(name) in map(name_key, keys)], file.origin)
        for key in keys or ():
            spellings.setdefault(name_key(key), set()).add(key)
    header = [min(found) for found in spellings.values()]
    chosen = [header[position] for position in locate(header, wanted, file.origin)]
    keys = [key for name in chosen for key in sorted(spellings[name_key(name)])]
    pointers = ", ".join(literal("/" + key.replace("~", "~0").replace("/", "~1")) for key in keys)
    columns = {
        name: f"coalesce({', '.join(f'cells[{keys.index(key) + 1}]' for key in sorted(spellings[name_key(name)]))})"
        for name in chosen
    }
    cells = f"(SELECT json_extract_string(json, [{pointers}]) AS cells FROM {relation} WHERE json::VARCHAR <> '{{}}')"
    return Reading(cells, columns)


def _is_one_document(head: str) -> bool:
    """Whether the file is one object around the whole table, and not an object for each row."""
    try:
        first, end = json.JSONDecoder().raw_decode(head)
    except (ValueError, RecursionError):
        return "}\n{" not in head
    return not head[end:].strip() and any(isinstance(item, list | dict) for item in first.values())


def _unwrap(file: TextFile, copy: Path) -> Path:
    """Write out the rows of {"data": [...]}, or of a table that pandas saved by column, index or split."""
    with file.open() as stream:
        text = stream.read(limits.JSON_DOCUMENT_BYTES + 1)
    if len(text) > limits.JSON_DOCUMENT_BYTES:
        raise InputError(f"{file.origin} is one object of over {limits.JSON_DOCUMENT_BYTES:,} bytes. Use JSON Lines.")
    try:
        document = json.loads(text.removeprefix("\ufeff"), parse_float=str, parse_int=str, parse_constant=str)
        table = _rows_of(document, file.origin)
    except InputError:
        raise
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError(f"{file.origin} is not a valid JSON table: {printable(str(error))}.") from None
    copy.write_text(json.dumps(table), encoding="utf-8")
    return copy


def _rows_of(document: dict[str, Any], origin: str) -> list[Any]:
    parts = list(document.values())
    tables = [part for part in parts if isinstance(part, list) and part and isinstance(part[0], dict)]
    if len(tables) == 1:
        return tables[0]
    if {"columns", "data"} <= document.keys():
        return [dict(zip(document["columns"], row, strict=True)) for row in document["data"]]
    if not tables and all(isinstance(part, list) for part in parts):
        return [dict(zip(document, row, strict=True)) for row in zip(*parts, strict=True)]
    if all(isinstance(part, dict) for part in parts):
        if all(key.isdecimal() for key in document):
            return parts
        index = dict.fromkeys(key for part in parts for key in part)
        return [{name: part.get(key) for name, part in document.items()} for key in index]
    raise InputError(f"{origin} does not hold exactly one table. Save it as a list of objects, one for each row.")
