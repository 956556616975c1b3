"""Lines with a row's shape that are no records: a repeated header, and the totals and notes under a table."""

import math
import re
from dataclasses import dataclass

from brier_report.base.database import Connection, among, literal, rows, value
from brier_report.base.errors import InputError
from brier_report.base.text import listed, quoted
from brier_report.sources.layout import LINES_NAMED, Layout, Line, Mark
from brier_report.sources.sample import are_codes, is_note, number_in

_MOST_CLOSING_ROWS = 50


def remove_other_lines(connection: Connection, table: str, start: int, layout: Layout) -> None:
    """Delete what is no record from one file's rows, which are those of `table` from the rowid `start` on.

    `layout` is told of each line that goes.
    """
    own = f"FROM {table} WHERE rowid >= {start}"
    marks = value(connection, f"SELECT list(DISTINCT mark) {own} AND mark IS NOT NULL") or []
    if Mark.BLANK in marks:
        connection.execute(f"DELETE {own} AND mark = {Mark.BLANK}")
    tests = {"a repeat of the header": _repeated_header(connection, own, layout)}
    if Mark.COMMENT in marks:
        tests["a comment"] = f"mark = {Mark.COMMENT}"
    kinds = {}
    for kind, test in tests.items():
        if test:
            for (rowid,) in rows(connection, f"SELECT rowid {own} AND {test} ORDER BY rowid LIMIT {LINES_NAMED}"):
                kinds[rowid - start] = kind
            layout.other_lines += value(connection, f"DELETE {own} AND {test}")
    doubtful = _doubtful_closing_rows(connection, own)
    lines = layout.find([*kinds, *(rowid - start for rowid in doubtful)]) if kinds or doubtful else {}
    for rowid in doubtful:
        line, above = lines.get(rowid - start), f"{own} AND rowid < {rowid}"
        if line and doubtful[rowid] == Mark.SAYS_TOTAL and _is_total(connection, layout, line, above, rowid):
            kinds[rowid - start] = "a total"
        elif line and _is_note(connection, layout, line, above):
            kinds[rowid - start] = "a note"
        else:
            break
        layout.other_lines += value(connection, f"DELETE {own} AND rowid = {rowid}")
    layout.passed_over += [(lines[place], kind) for place, kind in kinds.items() if place in lines]


def _repeated_header(connection: Connection, own: str, layout: Layout) -> str | None:
    """SQL that finds them, if files were pasted end to end. One in another order would swap the values below it."""
    columns = [layout.header[position] for position in layout.sample.positions]
    names = [name.strip().lower() for name in columns]
    known = sorted({name.strip().lower() for name in layout.header} - {""} | set(names))
    initials = ", ".join({str(ord(c) | 32) for name in [*known, '"', "\ufeff"] for c in (name[0], name[0].upper()[0])})
    cells = [f"""trim(lower(c{index}), '"' || chr(65279))""" for index in range(len(names))]
    # The test of first letters spares nearly every row the rest.
    quick = " AND ".join(f"ord(c{index}) | 32 IN ({initials})" for index in range(len(names)))
    in_order = " AND ".join(f"{cell} = {literal(name)}" for cell, name in zip(cells, names, strict=True))
    any_order = " AND ".join(among(cell, known) for cell in cells) if len(names) > 1 else in_order
    test = f"CASE WHEN {quick} THEN {any_order} END"
    headers = rows(connection, f"SELECT DISTINCT {in_order}, * EXCLUDE (mark) {own} AND {test} ORDER BY ALL LIMIT 1")
    if headers and not headers[0][0]:
        raise InputError(
            f"{layout.origin} has a second header with its columns in another order: {listed(headers[0][1:])} "
            f"under {listed(columns)}.",
            "Keep the parts in files of their own, and name them all with a pattern such as part*.csv.",
        )
    return test if headers else None


def _doubtful_closing_rows(connection: Connection, own: str) -> dict[int, int | None]:
    """From the last row up, the rowids and marks of those that say Total or hold a phrase alone."""
    end = value(connection, f"SELECT coalesce(max(rowid), 0) {own}")
    closing = rows(connection, f"SELECT rowid, * {own} AND rowid >= {end - _MOST_CLOSING_ROWS} ORDER BY rowid DESC")
    doubtful = {}
    for rowid, *cells, mark in closing:
        filled = [cell for cell in cells if cell is not None]
        if mark != Mark.SAYS_TOTAL and (len(filled) > 1 or not all(" " in cell for cell in filled)):
            break
        doubtful[rowid] = mark
    return doubtful


def _is_note(connection: Connection, layout: Layout, line: Line, above: str) -> bool:
    """A phrase alone in its row, which is unlike the values above it."""
    filled = [(position, cell.strip()) for position, cell in enumerate(line.cells) if cell.strip()]
    if layout.sample.width < 2 or len(filled) != 1 or not re.search(r": | .* ", filled[0][1]):
        return False
    position, text = filled[0]
    values = list(layout.sample.values(position))
    columns = {at: f"c{index}" for index, at in enumerate(layout.sample.positions)}
    if position in columns and len(columns) > 1:
        # The sample is of the first rows only, and later records may hold phrases.
        column = columns.pop(position)
        phrases = f"contains({column}, ' ') AND mark IS NULL AND coalesce({', '.join(columns.values())}) IS NOT NULL"
        values += [phrase for (phrase,) in rows(connection, f"SELECT {column} {above} AND {phrases} LIMIT 1000")]
    return is_note(text, values)


def _is_total(connection: Connection, layout: Layout, line: Line, above: str, rowid: int) -> bool:
    """A row that says Total must also hold gaps, sums or means. A record named Total stays."""
    if value(connection, f"SELECT count(*) {above} AND mark = {Mark.SAYS_TOTAL} AND rowid < {rowid} - 2"):
        return False
    sample, records = layout.sample, f"{above} AND mark IS DISTINCT FROM {Mark.SAYS_TOTAL}"
    word_at, word = next((at, cell.strip()) for at, cell in enumerate(line.cells) if cell.strip())
    figures = [
        _figure(connection, f"c{index}", line.cells[at], records, bool(sample.fits(at, line.cells[at])))
        for index, at in enumerate(sample.positions)
        if at < len(line.cells) and number_in(line.cells[at]) is not None
    ]
    has_gaps = not sample.is_complete(line.cells)
    summaries = [figure for figure in figures if figure.sums_up]
    if not summaries:
        like_a_record = (sample.fits(at, line.cells[at]) for at in sample.positions if at < len(line.cells))
        return has_gaps and not any(like_a_record)
    if not all(figure.fits for figure in figures):
        return True
    if len(summaries) < len(figures) and not any(figure.is_largest for figure in summaries):
        return False
    could_be_a_name = word.lower() == "total" and not are_codes(sample.values(word_at))
    holds_only_outcomes = all(figure.number in (0, 1) for figure in figures)
    if could_be_a_name and (holds_only_outcomes or not has_gaps):
        raise InputError(
            f"{layout.place(line)}, could be a record or the total of those above it:",
            quoted(line.text),
            "Delete it if it is a total. If it is a record, move it up.",
        )
    return True


@dataclass(frozen=True)
class _Figure:
    """A number in a row that says Total, held against its column."""

    number: float
    fits: bool  # a record could hold it
    sums_up: bool  # it is the sum, the mean or the count
    is_largest: bool


def _figure(connection: Connection, column: str, cell: str, records: str, fits: bool) -> _Figure:
    comma = "" if re.fullmatch(r"\s*[1-9]\d{0,2},\d{3}\s*", cell) else "."
    number = f"try_cast(replace(replace({column}, ',', '{comma}'), '%', '') AS DOUBLE)"
    summaries = f"sum({number}), avg({number}), count({column})"
    largest, total, mean, count = rows(connection, f"SELECT max({number}), {summaries} {records}")[0]
    own = number_in(cell.replace(",", comma))
    assert own is not None
    if total is None:
        return _Figure(own, fits, sums_up=False, is_largest=False)
    sums_up = any(math.isclose(own, summary, rel_tol=5e-3) for summary in (total, mean, count))
    is_rounded_mean = bool(re.search(r"[.,]\d\d", cell)) and own == round(mean, 2)
    return _Figure(own, fits, sums_up or is_rounded_mean, is_largest=own > max(largest, 1))
