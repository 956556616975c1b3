"""Excel workbooks, through calamine."""

import csv
import re
import zipfile
import zlib
from datetime import datetime
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from brier_report import limits
from brier_report.errors import InputError, listed, quoted, suggestion
from brier_report.params.values import name_key
from brier_report.records.formats.columns import Reading, Wanted, header_row, holds, locate
from brier_report.records.formats.delimited import csv_relation
from brier_report.records.formats.text import expansion_limit


def read_workbook(path: Path, origin: str, sheet_name: str | None, wanted: Wanted, copy: Path) -> Reading:
    try:
        _refuse_if_too_large(path, origin)
        with path.open("rb") as file:
            sheet, head = _choose_sheet(CalamineWorkbook.from_filelike(file), origin, sheet_name, wanted)
    except (CalamineError, zipfile.BadZipFile, zlib.error, NotImplementedError, RuntimeError) as error:
        raise InputError(
            f"{origin} is not a readable xlsx workbook ({error}). "
            "Save it again with no password or, if it is a zip of other files, unpack it."
        ) from None
    index = header_row(head, wanted)
    header = head[index] if head else []
    positions = locate(header, wanted, f"{origin}, sheet {quoted(sheet.name)},")
    body = [row for row in _rows_below(sheet, index) if any(cell != "" and str(cell).strip() for cell in row)]
    with copy.open("w", encoding="utf-8", newline="") as out:
        columns = [[_text(row[position]) for row in body] for position in positions]
        columns.append([next(str(cell)[:30] for cell in row if cell != "") for row in body])
        csv.writer(out, lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(zip(*columns, strict=True))
    fields = {header[position]: f"f{position}" for position in positions}
    reading = Reading(csv_relation(copy, ",", [*fields.values(), "first_cell"]), fields, header, opening="first_cell")
    if not sheet_name:
        reading.choices.append(f"{origin}: the sheet {quoted(sheet.name)} was read.")
    return reading


def _rows_below(sheet: CalamineSheet, header: int) -> list[list[Any]]:
    """A cell merged down several rows is stored in the first alone, and is meant for them all."""
    rows: list[list[Any]] = sheet.to_python()
    top, left = sheet.start or (0, 0)
    for (first, column), (last, _) in sheet.merged_cell_ranges:
        if first - top > header and 0 <= column - left < sheet.width:
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    return rows[header + 1 :]


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")  # a workbook has no integers: its 1001 is the id 1001
    return cell.isoformat(" ") if isinstance(cell, datetime) else str(cell)


def _choose_sheet(
    workbook: CalamineWorkbook, origin: str, name: str | None, wanted: Wanted
) -> tuple[CalamineSheet, list[list[str]]]:
    known = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in known]
    if name:
        chosen = [found for found in names if name_key(found) == name_key(name)]
    else:
        chosen = [sheet.name for sheet in known if sheet.visible == SheetVisibleEnum.Visible]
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
                        width = max(width, sum((c - 64) * 26**i for i, c in enumerate(reversed(letters))))
                    height = max([height, *map(int, re.findall(rb'row r="(\d+)"[^>/]*><', block))])
            if max(width, 26) * height > limits.WORKBOOK_CELLS:
                raise InputError(
                    f"{origin} has a sheet that spans more than the limit of {limits.WORKBOOK_CELLS:,} cells.",
                    "Delete stray cells far from the table, or save the sheet as CSV.",
                )
