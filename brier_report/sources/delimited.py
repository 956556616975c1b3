"""CSV and its kin. DuckDB's sniffer is never used: it drops and merges rows in silence."""

import csv
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import duckdb

from brier_report import limits
from brier_report.base.database import Connection, file_literal, literal, value
from brier_report.base.errors import InputError
from brier_report.base.spelling import name_key
from brier_report.base.text import printable
from brier_report.sources.columns import Reading, Wanted, header_row, holds, locate
from brier_report.sources.layout import Layout, Line, Mark, total_mark
from brier_report.sources.sample import Sample
from brier_report.sources.text import TextFile
from brier_report.sources.text_lines import MOST_REJECTS, SEPARATORS, TextLines, holds_text, split


@dataclass(frozen=True)
class Header:
    separator: str
    names: list[str]
    start: int  # lines of the file above the header
    lines: int  # of the file, up to and including the header


def read_delimited(
    connection: Connection, file: TextFile, wanted: Wanted, copy: Path, load: Callable[[Reading], str]
) -> Layout:
    """Hand the rows to `load`, which returns SQL for where it put them. Then account for each line that was no row."""
    head = file.head()
    header = _find_header(head, file.origin, wanted)
    separator, positions = header.separator, locate(header.names, wanted, file.origin)
    if not positions:
        raise InputError(f"{file.origin} holds no column names.")
    sample = Sample(header.names, positions, _rows_of(head[header.lines :], separator))
    in_place = file.is_plain and header.lines == 1 and separator != " "
    path = file.path if in_place else file.copy(copy, header.lines, _single_spaced if separator == " " else None)
    skipped = int(in_place)
    lines = TextLines(path, file.origin, separator, sample, header.lines - skipped, skipped, file.has_quotes)
    titles = [
        Line(number, split(text, separator), text.rstrip("\n"))
        for number, text in enumerate(head[: header.start], start=1)
        if holds_text(text)
    ]
    layout = Layout(file.origin, "line", header.names, sample, lines.find)
    layout.pass_over_titles(titles, lambda line: lines.could_be_record(line.text))

    fields = [f"f{position}" for position in range(len(header.names))]
    options = f", skip = {skipped}, store_rejects = true, rejects_limit = {MOST_REJECTS}"
    connection.execute("DROP TABLE IF EXISTS reject_errors; DROP TABLE IF EXISTS reject_scans")
    columns = {header.names[at]: _unquoted(fields[at]) if file.has_quotes else fields[at] for at in positions}
    opening = f"coalesce({', '.join(fields[:10])})"
    mark = f"coalesce({_blank_mark(fields, sample)}, {total_mark(opening)})"
    may_span = file.has_quotes and len(fields) > 1
    if may_span:
        mark = f"CASE WHEN {_spans_lines(fields, separator)} THEN {Mark.SPANS_LINES} ELSE {mark} END"
    try:
        loaded = load(Reading(csv_relation(path, separator, fields, options), columns, mark))
    except duckdb.InvalidInputException as error:
        cause = str(error).splitlines()[0].removeprefix("Invalid Input Error: ")
        raise InputError(f"{file.origin} cannot be read as a table: {printable(cause[:300])}") from None
    notes, layout.other_lines = lines.notes(connection)
    layout.passed_over += [(line, "a note") for line in notes]
    if may_span and value(connection, f"SELECT count(*) FROM {loaded} WHERE mark = {Mark.SPANS_LINES}"):
        lines.refuse_swallowed_rows()
    return layout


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


def _blank_mark(fields: list[str], sample: Sample) -> str:
    """An empty row, a ruled line, or a comment padded with separators. The first cell settles nearly every row."""
    first, rest = fields[0], f"concat('', {', '.join(fields[1:]) or 'NULL'})"
    comment = rf"prefix({first}, '# ') AND {rest} = '' AND NOT regexp_full_match({first}, '# \d+')"
    if any(opening.startswith("# ") for opening in sample.values(0)):
        comment = "false"
    blank = rf"regexp_full_match(concat({first}, {rest}), '[\s\pZ\x00\x1a]*|[\s:]*--[-\s:]*')"
    return f"""CASE WHEN {first} >= '.' AND {first} < '~' THEN NULL WHEN {comment} THEN {Mark.COMMENT}
        WHEN prefix({first}, '#') THEN NULL WHEN {blank} THEN {Mark.BLANK} END"""


def _spans_lines(fields: list[str], separator: str) -> str:
    """SQL: whether the row holds a line break, and separators enough for another row."""
    whole = f"concat({', '.join(fields)})"
    return f"""CASE WHEN contains({whole}, chr(10))
        THEN len(string_split({whole}, {literal(separator)})) >= {len(fields)} END"""


def _rows_of(lines: list[str], separator: str) -> Any:
    if separator == " ":
        return csv.reader(map(_single_spaced, lines), delimiter=separator)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _find_header(lines: list[str], origin: str, wanted: Wanted) -> Header:
    if "\0" in lines[0]:
        raise InputError(
            f"{origin} is not a text table. Use CSV, Parquet, JSON, JSON Lines or xlsx, with its usual ending.",
            "If it is UTF-16 with no byte-order mark, add encoding: utf-16-le beside path.",
        )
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
    for separator in SEPARATORS:
        candidates = [_row_at(lines, start, separator) for start in range(len(lines))]
        index = header_row([names for names, _ in candidates], wanted)
        names, end = candidates[index]
        following = [len(row) for row, _ in candidates[end : end + 20] if any(row)]
        fit = sum(width == len(names) for width in following) / max(1, len(following))
        matches = len(keys.intersection(map(name_key, names)))
        spaced = separator == " "
        rank = (matches, fit > 0.5 and len(names) > 1 and not spaced, fit > 0.5, not spaced, -index, len(names))
        header = Header(separator, names, index, end)
        found.append((rank if keys else (rank[1], fit > 0.5 and len(names) > 1, len(names)), header))
        if keys and index == 0 and len(names) > 1 and holds(names, list(keys)):
            return header
    return max(found, key=lambda pair: pair[0])[1]


def _row_at(lines: list[str], start: int, separator: str) -> tuple[list[str], int]:
    """The row that starts on a line, and the line after it. A quoted name may span a few lines."""
    reader = _rows_of(lines[start : start + (1 if separator == " " else 10)], separator)
    return next(reader, []), start + reader.line_num


def _single_spaced(block: str) -> str:
    """Columns lined up with runs of spaces or tabs, as one space apart."""
    parts = block.split('"')
    outside = re.sub(r"[ \t]{2,}|\t", " ", "\0".join(parts[::2])).replace(" \n", "\n").replace("\n ", "\n")
    parts[::2] = outside.strip(" ").split("\0", len(parts[::2]) - 1)
    return '"'.join(parts)
