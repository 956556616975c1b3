"""CSV and its kin. DuckDB's sniffer is never used: it drops and merges rows in silence."""

import csv
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import duckdb

from brier_report import limits
from brier_report.database import Connection, file_literal, literal, rows
from brier_report.errors import InputError, printable, quoted
from brier_report.params.values import name_key
from brier_report.records.formats.columns import TOTAL_WORDS, Reading, Wanted, header_row, holds, locate
from brier_report.records.formats.text import TextFile

_SEPARATORS = (",", ";", "\t", "|", " ")
_MOST_REJECTS = 100_000


@dataclass(frozen=True)
class Header:
    separator: str
    names: list[str]
    lines: int  # of the file, up to and including the header


def read_delimited(
    connection: Connection, file: TextFile, wanted: Wanted, copy: Path, load: Callable[[Reading], None]
) -> int:
    """Hand the rows to `load`, then account for each line that was not a row. Returns the lines of notes."""
    header = _find_header(file, wanted)
    positions = locate(header.names, wanted, file.origin)
    if not positions:
        raise InputError(f"{file.origin} holds no column names.")
    in_place = file.is_plain and header.lines == 1 and header.separator != " "
    path = file.path if in_place else file.copy(copy, header.lines, _single_spaced if header.separator == " " else None)
    fields = [f"f{position}" for position in range(len(header.names))]
    options = f", skip = {int(in_place)}, store_rejects = true, rejects_limit = {_MOST_REJECTS}"
    relation = csv_relation(path, header.separator, fields, options)
    if file.has_quotes and len(fields) > 1:
        relation = f"(SELECT * FROM {relation} WHERE {_no_merged_rows(fields, header.separator)})"
    connection.execute("DROP TABLE IF EXISTS reject_errors; DROP TABLE IF EXISTS reject_scans")
    columns = {header.names[at]: _unquoted(fields[at]) if file.has_quotes else fields[at] for at in positions}
    try:
        load(Reading(relation, columns, header.names, _blank_row(fields), f"coalesce({', '.join(fields[:10])})"))
    except duckdb.InvalidInputException as error:
        cause = str(error).splitlines()[0].removeprefix("Invalid Input Error: ")
        raise InputError(f"{file.origin} cannot be read as a table: {printable(cause[:300])}") from None
    return _notes_among_rejects(connection, file, header, 0 if in_place else header.lines, path)


def csv_relation(path: Path, separator: str, fields: list[str], options: str = "") -> str:
    types = ", ".join(f"{name}: 'VARCHAR'" for name in fields)
    return f"""read_csv({file_literal(path)}, auto_detect = false, header = false, columns = {{{types}}},
        delim = {literal(separator)}, quote = '"', escape = '"', comment = '', strict_mode = true,
        null_padding = false, hive_partitioning = false, compression = 'none', max_line_size = {limits.ROW_BYTES}
        {options})"""


def _unquoted(field: str) -> str:
    """DuckDB keeps the quotes of a field that is padded into line, and of ="007", which guards zeros from Excel."""
    return rf"""CASE WHEN suffix({field}, '"') THEN regexp_replace({field}, '^(?:\s+|=)"([^"]*)"$', '\1')
        ELSE {field} END"""


def _blank_row(fields: list[str]) -> str:
    """An empty row, a ruled line, or a comment padded with separators. The first cell settles nearly every row."""
    first, rest = fields[0], f"concat('', {', '.join(fields[1:]) or 'NULL'})"
    return rf"""CASE WHEN {first} >= '.' AND {first} < '~' THEN false WHEN prefix({first}, '# ') THEN {rest} = ''
        WHEN prefix({first}, '#') THEN false
        ELSE regexp_full_match(concat({first}, {rest}), '[\s\pZ\x1a]*|[\s:]*--[-\s:]*') END"""


def _find_header(file: TextFile, wanted: Wanted) -> Header:
    lines = file.head()
    if "\0" in lines[0]:
        raise InputError(
            f"{file.origin} is not a text table. Use CSV, Parquet, JSON, JSON Lines or xlsx, with its usual ending.",
            "If it is UTF-16 with no byte-order mark, add encoding: utf-16-le beside path.",
        )
    csv.field_size_limit(max(csv.field_size_limit(), limits.ROW_BYTES))
    header = _likeliest_header(lines, wanted)
    # NumPy writes its header as a comment.
    if wanted and not holds(header.names, wanted):
        bare = _likeliest_header([line.removeprefix("# ") for line in lines], wanted)
        header = bare if holds(bare.names, wanted) else header
    return _fitted(header, lines[header.lines : header.lines + 20])


def _fitted(header: Header, lines: list[str]) -> Header:
    """Allow for a header that ends in a separator or opens with #, and for R's row numbers, which have no name."""
    lines = [line for line in lines if line.strip()]
    widths = {len(_row_at([line], 0, header.separator)[0]) for line in lines}
    names = header.names
    if widths == {len(names) + 1} and all(re.match(r'"\d+"[ \t]', line) for line in lines):
        names = ["", *names]
    elif widths == {len(names) - 1} and names[0] == "#" and header.separator == " ":
        names = names[1:]
    while widths and len(names) > max(widths) and not names[-1].strip():
        names = names[:-1]
    return replace(header, names=names)


def _likeliest_header(lines: list[str], wanted: Wanted) -> Header:
    keys = set(map(name_key, wanted or ()))
    found = []
    for separator in _SEPARATORS:
        candidates = [_row_at(lines, start, separator) for start in range(len(lines))]
        index = header_row([names for names, _ in candidates], wanted)
        names, end = candidates[index]
        following = [len(row) for row, _ in candidates[end : end + 20] if any(row)]
        fit = sum(width == len(names) for width in following) / max(1, len(following))
        matches = len(keys.intersection(map(name_key, names)))
        spaced = separator == " "
        rank = (matches, fit > 0.5 and len(names) > 1 and not spaced, fit > 0.5, not spaced, -index, len(names))
        found.append(
            (rank if keys else (rank[1], fit > 0.5 and len(names) > 1, len(names)), Header(separator, names, end))
        )
        if keys and index == 0 and len(names) > 1 and holds(names, list(keys)):
            return found[-1][1]
    return max(found, key=lambda pair: pair[0])[1]


def _row_at(lines: list[str], start: int, separator: str) -> tuple[list[str], int]:
    """The row that starts on a line, and the line after it. A quoted name may span a few lines."""
    window = lines[start : start + 10]
    if separator == " ":
        window = [_single_spaced(line) for line in window[:1]]
    reader = csv.reader(window, delimiter=separator, skipinitialspace=separator != " ")
    return next(reader, []), start + reader.line_num


def _single_spaced(block: str) -> str:
    """Columns lined up with runs of spaces or tabs, as one space apart."""
    parts = block.split('"')
    outside = re.sub(r"[ \t]{2,}|\t", " ", "\0".join(parts[::2])).replace(" \n", "\n").replace("\n ", "\n")
    parts[::2] = outside.strip(" ").split("\0", len(parts[::2]) - 1)
    return '"'.join(parts)


def _no_merged_rows(fields: list[str], separator: str) -> str:
    """Two stray quotes make one field of the rows between them, with a full row's separators for each line end."""
    swallowed = (
        f"len(string_split(f, {literal(separator)})) - 1 = {len(fields) - 1} * (len(string_split(f, chr(10))) - 1)"
        " AND contains(f, chr(10)) AND regexp_matches(f, '[0-9]')"
    )
    merged = f"list_filter([{', '.join(fields)}], lambda f: {swallowed})[1]"
    message = (
        f"'two stray quotes join several rows into one field, from ' || left(split_part({merged}, chr(10), 1), 60)"
    )
    return f"""CASE WHEN NOT contains(concat({", ".join(fields)}), chr(10)) THEN true
        WHEN {merged} IS NULL THEN true ELSE error({message} || '. Remove or double those quotes.') END"""


def _notes_among_rejects(connection: Connection, file: TextFile, header: Header, offset: int, path: Path) -> int:
    """Blank lines, # comments and prose under the table are no records. Any other misfit stops the run."""
    rejects = rows(
        connection, "SELECT line, any_value(error_type), any_value(csv_line), count(*) FROM reject_errors GROUP BY 1"
    )
    if not rejects:
        return 0
    footer = _footer(path, header)
    notes = 0
    for line, kind, text, _ in sorted(rejects):
        text = (text or "").strip()
        if not text.strip(f"{header.separator} \t\x1a") or re.fullmatch(r"[-=+|:_ \t]{3,}|```\w*", text):
            continue
        cells = next(csv.reader([text.splitlines()[0]], delimiter=header.separator))
        if "\n" in text and text.splitlines()[0].count('"') % 2:
            kind = "UNQUOTED VALUE"
        is_comment = text.startswith("#") and (len(cells) == 1 or text.startswith("# "))
        if kind in ("MISSING COLUMNS", "TOO MANY COLUMNS") and (is_comment or text in footer):
            notes += 1
            continue
        cause = {
            "UNQUOTED VALUE": "has a stray quote. Remove it, or double it inside a quoted field",
            "LINE SIZE OVER MAXIMUM": f"is longer than the limit of {limits.ROW_BYTES:,} bytes",
            "MISSING COLUMNS": f"has {len(cells)} of the header's {len(header.names)} fields. "
            "Give it a separator for each empty field, or delete it",
            "TOO MANY COLUMNS": f"has more fields than the header's {len(header.names)}. "
            "Put quotes around a value that holds the separator, such as a decimal comma",
        }.get(kind, f"is not {file.encoding} text. Save the file as UTF-8")
        raise InputError(f"{file.origin}, line {line + offset:,}, {cause}:", quoted(text))
    if sum(count for *_, count in rejects) >= _MOST_REJECTS:
        raise InputError(f"{file.origin} has too many lines that are not rows of its table. Remove them.")
    return notes


def _footer(path: Path, header: Header) -> set[str]:
    """The closing lines that are a total, or a single field of several words, such as "Exported on 3 May"."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 20_000))
        lines = file.read().decode("utf-8", "replace").splitlines()
    footer = set()
    for line in reversed([line.strip() for line in lines if line.strip(f"{header.separator} \t")]):
        first, *rest = next(csv.reader([line], delimiter=header.separator)) or [""]
        if not re.fullmatch(TOTAL_WORDS, first, re.IGNORECASE) and (" " not in line or rest):
            break
        footer.add(line)
    return footer
