"""Small tables, as the bytes of each format."""

import io

import xlsxwriter

from brier_report.base.database import connect, rows
from brier_report.params.schema import Source
from brier_report.sources.tables import Reader

ROWS = [["R1", 0.1, 0], ["R2", 0.8, 1], ["R3", 0.6, 1], ["R4", 0.3, 0]]

OBJECTS = [dict(zip(["id", "p", "y"], row, strict=True)) for row in ROWS]


def workbook(**sheets):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"default_date_format": "dd/mm/yyyy hh:mm"}) as book:
        for name, lines in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(lines):
                sheet.write_row(number, 0, row)
    return out.getvalue()


def parquet(frame):
    out = io.BytesIO()
    frame.write_parquet(out)
    return out.getvalue()


def load(folder, files, path="*", wanted=("id", "p", "y"), **source):
    """The table that some files make, and its rows."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    with connect() as connection:
        reader = Reader(connection, folder, folder)
        try:
            table = reader.load("forecasts", Source(path=path, **source), wanted)
        finally:
            reader.close()
        found = rows(connection, f"FROM {table.relation} ORDER BY row")
    assert [row[0] for row in found] == list(range(1, len(found) + 1))
    return table, [row[1 : len(wanted) + 1] for row in found]


def ids(folder, content, **keys):
    return [row[0] for row in load(folder, {"d": content}, "d", **keys)[1]]
