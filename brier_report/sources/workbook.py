"""Excel workbooks, through calamine."""

import csv
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from brier_report import limits
from brier_report.base.errors import InputError
from brier_report.base.spelling import name_key
from brier_report.base.text import listed, quoted, suggestion
from brier_report.sources.columns import Reading, Wanted, header_row, holds, locate
from brier_report.sources.delimited import csv_relation
from brier_report.sources.layout import Layout, Line, total_mark
from brier_report.sources.sample import Sample
from brier_report.sources.sheet_xml import SheetFacts, column_number, sheet_facts
from brier_report.sources.text import expansion_limit


def read_workbook(
    path: Path, origin: str, sheet_name: str | None, wanted: Wanted, copy: Path
) -> tuple[Reading, Layout]:
    with _damage_refused(origin), path.open("rb") as file:
        _refuse_if_too_large(path, origin)
        sheet, head = _choose_sheet(CalamineWorkbook.from_filelike(file), origin, sheet_name, wanted)
    place = f"{origin}, sheet {quoted(sheet.name)}"
    index = header_row(head, wanted)
    header = head[index] if head else []
    positions = locate(header, wanted, f"{place},")
    top, left = sheet.start or (0, 0)
    with _damage_refused(origin), zipfile.ZipFile(path) as archive:
        facts = sheet_facts(archive, sheet.name, {left + position for position in positions})
    for row, column in facts.uncalculated:
        # `init` reads every column, to propose a few.
        if wanted and row > top + index:
            raise InputError(
                f"{place}, row {row + 1:,}, column {quoted(header[column - left])}, holds a formula that was never "
                "calculated.",
                "Open the workbook in a spreadsheet program, recalculate it all and save it. Or write values instead.",
            )
    cells = _cells(sheet, index, facts)
    filled = [at for at, row in enumerate(cells) if any(cell != "" and str(cell).strip() for cell in row)]
    body = [at for at in filled if at > index]

    def line(at: int) -> Line:
        texts = [_text(cell) for cell in cells[at]]
        return Line(top + at + 1, texts, ", ".join(text for text in texts if text))

    sample = Sample(header, positions, (line(at).cells for at in body[: limits.TITLE_LINES]))
    layout = Layout(place, "row", header, sample, lambda places: {each: line(body[each]) for each in places})
    layout.pass_over_titles([line(at) for at in filled if at < index], lambda each: sample.could_be_record(each.cells))
    with copy.open("w", encoding="utf-8", newline="") as out:
        columns = [[_text(cells[at][position]) for at in body] for position in positions]
        columns.append([next(str(cell)[:200] for cell in cells[at] if cell != "") for at in body])
        csv.writer(out, lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(zip(*columns, strict=True))
    fields = {header[position]: f"f{position}" for position in positions}
    reading = Reading(csv_relation(copy, ",", [*fields.values(), "first_cell"]), fields, total_mark("first_cell"))
    if not sheet_name:
        reading.choices.append(f"{origin}: the sheet {quoted(sheet.name)} was read.")
    return reading, layout


@contextmanager
def _damage_refused(origin: str) -> Iterator[None]:
    try:
        yield
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, ParseError, ExpatError) as error:
        raise InputError(
            f"{origin} is not a readable xlsx workbook ({error}). "
            "Save it again with no password or, if it is a zip of other files, unpack it."
        ) from None


def _cells(sheet: CalamineSheet, header: int, facts: SheetFacts) -> list[list[Any]]:
    rows: list[list[Any]] = sheet.to_python(preserve_errors=True)
    top, left = sheet.start or (0, 0)
    for row, column in facts.percentages:
        if 0 <= row - top < len(rows) and type(stored := rows[row - top][column - left]) in (int, float):
            rows[row - top][column - left] = _percentage(stored)
    # A cell merged down several rows is stored in the first alone, and is meant for them all.
    for (first, column), (last, _) in sheet.merged_cell_ranges:
        if first - top > header and 0 <= column - left < sheet.width:
            for below in rows[first - top + 1 : last - top + 1]:
                below[column - left] = rows[first - top][column - left]
    return rows


def _percentage(stored: float) -> str:
    """0.8 as 80%, with every stored digit. Multiplying by 100 would add digits of its own."""
    digits, _, exponent = _text(stored).partition("e")
    return f"{Decimal(f'{digits}e{int(exponent or 0) + 2}'):f}%"


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")  # a workbook has no integers: its 1001 is the id 1001
    if isinstance(cell, CellError):
        return cell.value
    return cell.isoformat(" ") if isinstance(cell, datetime) else str(cell)


def _choose_sheet(
    workbook: CalamineWorkbook, origin: str, name: str | None, wanted: Wanted
) -> tuple[CalamineSheet, list[list[str]]]:
    known = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in known]
    visible = [sheet.name for sheet in known if sheet.visible == SheetVisibleEnum.Visible]
    chosen = [found for found in names if name_key(found) == name_key(name)] if name else visible
    if not chosen:
        raise InputError(
            f"{origin} has no sheet {quoted(name or '')}.{suggestion(name or '', names)}",
            f"Its sheets are {listed(names)}.",
        )
    fitting, nearest = [], None
    for candidate in chosen:
        sheet = workbook.get_sheet_by_name(candidate, load_merged_cells=True)
        head = [[_text(cell) for cell in row] for row in sheet.to_python(nrows=limits.TITLE_LINES)]
        if nearest is None or sheet.height > nearest[0].height:
            nearest = sheet, head
        if wanted and any(holds(row, wanted) for row in head):
            fitting.append((sheet, head))
    if len(fitting) > 1:
        raise InputError(
            f"{origin} has the named columns on several sheets: {listed(sheet.name for sheet, _ in fitting)}.",
            "Name one with the key sheet, beside path.",
        )
    assert nearest is not None
    return fitting[0] if fitting else nearest


def _refuse_if_too_large(path: Path, origin: str) -> None:
    """calamine holds a sheet as a full rectangle, so one far cell could take all the memory."""
    with zipfile.ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > (most := expansion_limit(path)):
            raise InputError(f"{origin} expands to more than {most:,} bytes. Save the sheet as CSV.")
        for part in archive.namelist():
            if "worksheets/" not in part or not part.endswith(".xml"):
                continue
            width = height = 0
            with archive.open(part) as stream:
                while block := stream.read(1 << 22) + stream.readline(200):
                    # Under 27 columns the rectangle is within the limit at any height that Excel allows.
                    for letters in set(re.findall(rb' r="([A-Z]{2,})\d+"[^>/]*>', block)):
                        width = max(width, column_number(letters.decode()))
                    height = max([height, *map(int, re.findall(rb'row r="(\d+)"[^>/]*><', block))])
            if max(width, 26) * height > limits.WORKBOOK_CELLS:
                raise InputError(
                    f"{origin} has a sheet that spans more than the limit of {limits.WORKBOOK_CELLS:,} cells.",
                    "Delete stray cells far from the table, or save the sheet as CSV.",
                )
