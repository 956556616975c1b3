"""A value is the same text whichever way it was stored: in a workbook, Parquet, JSON, a frame or another encoding."""

import io
import json
import random
import uuid
import zipfile
from decimal import Decimal

import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from support.tables import ids, load, parquet, workbook

import brier_report
from brier_report import InputError, evaluate, open_report

pytestmark = pytest.mark.quick


def sheet_of(write):
    """A workbook with the columns id, p, y and n from B2 on, whose cells under p are left to `write`."""
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        book.add_worksheet("Read me").write_formula("C3", "=1+1")
        sheet = book.add_worksheet("Scores")
        for number, row in enumerate([["id", "p", "y", "n"], ["R1", None, 0, "=1+1"], ["R2", None, 1]]):
            sheet.write_row(number + 1, 1, row)
        write(sheet, lambda code: book.add_format({"num_format": code}))
    return out.getvalue()


def rewritten(content, *changes):
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(out, "w") as target:
        for name in source.namelist():
            part = source.read(name)
            for old, new in changes:
                part = part.replace(old, new)
            target.writestr(name, part)
    return out.getvalue()


CALCULATED = (b' fullCalcOnLoad="1"', b"")


def test_formulas_count_only_once_calculated(tmp_path):
    content = sheet_of(lambda sheet, _: sheet.write_column("C3", [0.5, "=1-1"]))
    assert ids(tmp_path, rewritten(content, CALCULATED), wanted=["p"]) == ["0.5", "0"]
    assert ids(tmp_path, content, wanted=["id", "y"]) == ["R1", "R2"]
    for result in (b"<v/>", b""):
        with pytest.raises(InputError, match='row 4, column "p", holds a formula'):
            ids(tmp_path, rewritten(content, CALCULATED, (b"</f><v>0</v>", b"</f>" + result)))
    with pytest.raises(InputError, match='row 4, column "p", holds a formula'):
        ids(tmp_path, content)


def test_an_array_formula_that_spills_into_a_named_column(tmp_path):
    with pytest.raises(InputError, match='column "y", holds a formula'):
        ids(tmp_path, sheet_of(lambda sheet, _: sheet.write_array_formula("C3:D4", "{=F3:G4}")), wanted=["id", "y"])


def test_our_own_worksheet_is_a_table_of_records(study, tmp_path):
    archive = brier_report.run(study(), tmp_path / "out", formats="xlsx").cohorts[0].path
    forecasts = {"path": str(archive / "worksheet.xlsx"), "probability": "Probability: p", "weight": "Weight if scored"}
    assert open_report(study(forecasts=forecasts, outcomes={"outcome": "Outcome"})).model.brier_exact == "3/40"


def test_error_cells_are_their_text(tmp_path):
    def write(sheet, _):
        sheet.write_formula("C3", "=NA()", None, "#N/A")
        sheet.write_formula("C4", "=1/0", None, "#DIV/0!")

    assert ids(tmp_path, sheet_of(write), wanted=["p"]) == ["#N/A", "#DIV/0!"]


@pytest.mark.parametrize(
    ("code", "stored", "text"),
    [(9, 0.8, "80%"), ("0.0%", 0.07, "7%"), ("0%", 0.12345, "12.345%"), (10, 1e-7, "0.00001%"), ('0"%"', 80, "80")],
)
def test_a_percent_cell(tmp_path, code, stored, text):
    content = sheet_of(lambda sheet, style: sheet.write("C3", stored, style(code)))
    assert ids(tmp_path, content, wanted=["p", "id"]) == [text, None]


def test_percent_cells_among_plain_percentages(study):
    def write(sheet, style):
        sheet.write("C3", 0.1, style("0%"))
        sheet.write("C4", 80)

    assert open_report(study(sheet_of(write), forecasts={"scale": "percent"})).model.brier_exact == "1/40"


@pytest.mark.parametrize("filler", [0, 120_000], ids=["small", "large"])
@pytest.mark.parametrize("stray_first", [True, False])
def test_a_stray_byte_in_utf8(tmp_path, filler, stray_first):
    lines = ["Zürich,0.1,0,\n".encode(), b"R,0.1,0,x\n" * filler, b"Bern,0.8,1,caf\xe9\n"]
    content = b"id,p,y,n\n" + b"".join(lines[::-1] if stray_first else lines)
    with pytest.raises(InputError, match=f"d, line {2 if stray_first else filler + 3:,}, is not utf-8"):
        ids(tmp_path, content)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_other_encodings_are_no_damage(tmp_path, encoding):
    names = ["Zürich", "Genève", "CAFÉ’S"]  # in Windows-1252, the last is sound UTF-8 by chance
    assert ids(tmp_path, "\n".join(["id,p,y", *(f"{name},0.5,1" for name in names)]).encode(encoding)) == names


def test_nul_characters(tmp_path):
    lines = [["id", "p", "y"], ["A\0\0", "0.5\0", "1"], ["B\0C", "\0", "0"]]
    files = {
        "a.csv": "\n".join(map(",".join, lines)),
        "b.json": json.dumps([dict(zip(lines[0], line, strict=True)) for line in lines[1:]]),
        "c.parquet": parquet(pl.DataFrame(lines[1:], lines[0], orient="row")),
    }
    assert load(tmp_path, files, id="id")[1] == [("A", "0.5", "1"), ("B\ufffdC", None, "0")] * 3


def test_parquet_bytes_and_decimals(tmp_path):
    columns = {"id": ["Zürich".encode(), b"a\\b"], "p": [Decimal("0.25"), Decimal(0)], "y": [Decimal(10**25), None]}
    content = parquet(pl.DataFrame(columns, {"id": pl.Binary, "p": pl.Decimal(38, 10), "y": pl.Decimal(38, 10)}))
    assert load(tmp_path, {"d": content})[1] == [("Zürich", "0.25", str(10**25)), ("a\\b", "0", None)]
    with pytest.raises(InputError, match='column "id", holds bytes that are not UTF-8'):
        ids(tmp_path, parquet(pl.DataFrame({"id": [b"Z\xfcrich"]})), wanted=["id"])


def frames_of(items):
    columns = {"p": [0.5], "y": [1]}
    yield pd.DataFrame({"id": pd.Series(items, dtype=object), **columns})
    yield pl.DataFrame({"id": pl.Series(items, dtype=pl.Object), **columns})


@pytest.mark.parametrize(
    ("item", "text"),
    [(uuid.UUID(int=1), "00000000-0000-0000-0000-000000000001"), ("ü".encode(), "ü"), (Decimal("100.00"), "100")],
)
def test_objects_in_frames(item, text):
    for frame in frames_of([item]):
        assert list(evaluate(frame, probability="p", outcome="y", id="id").records["id"]) == [text]


@pytest.mark.parametrize(("item", "cause"), [(object(), "have no text"), (b"\xfc", "not UTF-8")])
def test_objects_with_no_text(item, cause):
    for frame in frames_of([item]):
        with pytest.raises(InputError, match=cause):
            evaluate(frame, probability="p", outcome="y", id="id")


@pytest.mark.parametrize("form", ["[{}]", '{{"data": [{}]}}'])
def test_json_numbers_keep_their_digits(tmp_path, form):
    draw = random.Random(1)
    numbers = [
        f"{draw.randrange(-9, 10 ** draw.randrange(25))}.{draw.randrange(10**25)}"[: 4 + n] + "1" for n in range(50)
    ]
    numbers = [*numbers[3:], "1.10", "9007199254740993.0", "0.10000000000000001", "1.2345678901234567891e-5"]
    texts = [f'a\\" : {number}, \\\\' for number in numbers]
    objects = (f'{{"id": "{text}", "p":{number},"n": "{text}"}}' for text, number in zip(texts, numbers, strict=True))
    found = load(tmp_path, {"d.json": form.format(",".join(objects))}, wanted=["id", "p", "n"])[1]
    expected = [json.loads(f'"{text}"') for text in texts]
    assert found == list(zip(expected, numbers, expected, strict=True))


def test_a_sheet_with_no_rows_is_a_table(tmp_path):
    assert ids(tmp_path, workbook(Scores=[["id", "p", "y"]])) == []
