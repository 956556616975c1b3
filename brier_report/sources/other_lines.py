"""Lines with a row's shape that are no records: a repeated header, and the totals and notes under a table."""

import re

from brier_report.base.database import Connection, among, literal, rows, value
from brier_report.base.errors import InputError
from brier_report.base.text import listed
from brier_report.sources.columns import trimmed
from brier_report.sources.layout import LINES_NAMED, Layout, Line, Mark
from brier_report.sources.sample import is_note
from brier_report.sources.summaries import is_total, proven_summaries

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
    if Mark.SAYS_TOTAL in marks or Mark.SAYS_SUMMARY in marks:
        summaries = proven_summaries(connection, own, start, layout, _doubtful_closing_rows(connection, own))
        layout.passed_over += [(line, "a total") for line in summaries.values()]
        layout.other_lines += value(connection, f"DELETE {own} AND rowid IN ({', '.join(map(str, summaries)) or -1})")
    doubtful = _doubtful_closing_rows(connection, own)
    lines = layout.find([*kinds, *(rowid - start for rowid in doubtful)]) if kinds or doubtful else {}
    for rowid in doubtful:
        line, above = lines.get(rowid - start), f"{own} AND rowid < {rowid}"
        if line and doubtful[rowid] == Mark.SAYS_TOTAL and is_total(connection, layout, line, above, rowid):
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
    cells = [f"""trim(lower({trimmed(f"c{index}")}), '"' || chr(65279))""" for index in range(len(names))]
    # The first letters of two cells spare nearly every row the rest.
    quick = " AND ".join(f"ord(c{index}) | 32 IN ({initials})" for index in range(min(len(names), 2)))
    if not rows(connection, f"SELECT 1 {own} AND {quick} LIMIT 1"):
        return None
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
    """From the last row up, the rowids and marks of those that are labelled as summaries or hold a phrase alone."""
    end = value(connection, f"SELECT coalesce(max(rowid), 0) {own}")
    closing = rows(connection, f"SELECT rowid, * {own} AND rowid >= {end - _MOST_CLOSING_ROWS} ORDER BY rowid DESC")
    doubtful = {}
    for rowid, *cells, mark in closing:
        filled = [cell.strip() for cell in cells if cell and cell.strip()]
        if mark not in (Mark.SAYS_TOTAL, Mark.SAYS_SUMMARY) and (
            len(filled) > 1 or not all(" " in cell for cell in filled)
        ):
            break
        doubtful[rowid] = mark
    return doubtful


def _is_note(connection: Connection, layout: Layout, line: Line, above: str) -> bool:
    """A phrase alone in its row, which is unlike the values above it."""
    filled = [(position, cell.strip()) for position, cell in enumerate(line.cells) if cell.strip()]
    if layout.sample.width < 2 or len(filled) != 1 or not re.search(r": | .* ", filled[0][1]):
        return False
    position, text = filled[0]
    if layout.sample.is_complete(line.cells) and layout.sample.fits(position, text) is not False:
        return False  # a record needs no more, as in a list of the ids that had the event
    values = list(layout.sample.values(position))
    columns = {at: f"c{index}" for index, at in enumerate(layout.sample.positions)}
    if position in columns and len(columns) > 1:
        # The sample is of the first rows only, and later records may hold phrases.
        column = columns.pop(position)
        phrases = f"contains({column}, ' ') AND mark IS NULL AND coalesce({', '.join(columns.values())}) IS NOT NULL"
        values += [phrase for (phrase,) in rows(connection, f"SELECT {column} {above} AND {phrases} LIMIT 1000")]
    return is_note(text, values)
