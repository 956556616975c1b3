"""Files as people save them: the clean file's score, or a message that names the cause."""

import bz2
import gzip
import io
import json
from datetime import date, datetime
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from support.studies import FOUR_RECORDS
from support.tables import OBJECTS, ROWS, parquet, workbook

from brier_report import InputError, evaluate, open_report

pytestmark = pytest.mark.quick

IDS = ["R1", "R2", "R3", "R4"]
FRAME = pd.DataFrame(OBJECTS)
LINES = "".join(json.dumps(row) + "\n" for row in OBJECTS)


def named(cases):
    return [pytest.param(case, id=name) for name, case in cases.items()]


def assert_four(report):
    assert report.model.brier_exact == "3/40"
    assert list(report.records["id"]) == IDS


@pytest.fixture
def read(study):
    def read(name, content, **forecasts):
        return open_report(study(files={name: content}, forecasts={"path": name, **forecasts}))

    return read


TEXT_TABLES = {
    "semicolons and decimal commas": FOUR_RECORDS.replace(",", ";").replace(".", ","),
    "tabs": FOUR_RECORDS.replace(",", "\t"),
    "aligned with spaces": FOUR_RECORDS.replace(",", "    "),
    "spaces after commas": FOUR_RECORDS.replace(",", ", "),
    "mixed line ends": FOUR_RECORDS.replace("0\n", "0\r\n"),
    "carriage returns": FOUR_RECORDS.replace("\n", "\r"),
    "byte-order mark": "\ufeff" + FOUR_RECORDS,
    "utf-16": FOUR_RECORDS.replace(",", "\t").encode("utf-16"),
    "windows-1252": ("Prévisions\n" + FOUR_RECORDS).encode("cp1252"),
    "gzip": gzip.compress(FOUR_RECORDS.encode()),
    "sep line": "sep=;\n" + FOUR_RECORDS.replace(",", ";"),
    "padded title and two-row header": "Returns,,\n,,\n,Forecast,Outcome\n" + FOUR_RECORDS,
    "header in capitals": FOUR_RECORDS.replace("id,p,y", " ID , P,Y"),
    "header as a comment": "# " + FOUR_RECORDS,
    "separator after the header": FOUR_RECORDS.replace("y\n", "y,\n"),
    "separator after every line": FOUR_RECORDS.replace("\n", ",\n"),
    "blank lines": FOUR_RECORDS.replace("R3", "\n   \n,,\nR3"),
    "comments": FOUR_RECORDS.replace("R3", "# checked\n# twice,,\nR3"),
    "repeated header": FOUR_RECORDS.replace("R3", '\ufeff"ID","P","Y"\nR3'),
    "totals and notes": FOUR_RECORDS + "Mean,0.45,0.5\nTotal (4 orders),1.8,2\n,,\nSource: warehouse,,\n",
    "short total and footer": FOUR_RECORDS + "Total,1.8\nExported on 3 May\n",
    "ruled header": FOUR_RECORDS.replace("R1", "--,-,-\nR1") + "\n(4 rows affected)\n",
    "markdown": "```\n|id|p|y|\n|:--|--:|---|\n" + "".join(f"| {i} | {p} | {y} |\n" for i, p, y in ROWS) + "```\n",
    "R's row numbers": '"id" "p" "y"\n' + "".join(f'"{i[1]}" "{i}" {p} {y}\n' for i, p, y in ROWS),
    "quotes padded into line": "id,p,y\n" + "".join(f'   "{i}",{p},{y}\n' for i, p, y in ROWS),
    "ids guarded from Excel": "id,p,y\n" + "".join(f'="{i}",{p},{y}\n' for i, p, y in ROWS),
    "apostrophes": "id,town,p,y\nR1,'s-Hertogenbosch,.1,0\nR2,Ely,.8,1\nR3,Kings',.6,1\nR4,Ely,.3,0\n",
    "line break in a field": 'id,p,y,note\r\nR1,.1,0,"a,\nb"\r\nR2,.8,1,5" nail\r\nR3,.6,1,\r\nR4,.3,0,\r\n',
    "spellings of numbers": 'id,p,y\nR1,10 %,0.0\nR2,"0,8",TRUE\nR3,6E-1,Yes\n\tR4\u00a0,+.30, no\n',
}


@pytest.mark.parametrize("content", named(TEXT_TABLES))
def test_text_tables(study, content):
    assert_four(open_report(study(content)))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (FOUR_RECORDS + "R5,0,4,1\n", "line 6, has more fields"),
        ("Title\n" + FOUR_RECORDS + "R5,0.4\n", "line 7, has 2 of the header's 3"),
        ('id,n,p,y\nR1,"a,0.1,0\nR2,b,0.8,1\nR3,c",0.6,1\n', "two stray quotes"),
        ('id,p,y,n\nR1,0.1,0,"a\nR2,0.8,1,b\n', "line 2, has a stray quote"),
        (FOUR_RECORDS + "id,y,p\nR5,0,1\n", "second header with its columns in another order"),
        ("id,p,p,y\nR1,0.1,0.2,0\n", '2 columns named "p"'),
        ("id,p_,y\nR1,0.1,0\n", 'no column "p". Did you mean "p_"'),
        ("id,p,y\n", "no rows"),
        ("", "no column names"),
        ("id,p,y\n1.23457E+15,0.1,0\n1.23457E+15,0.1,0\n", "lost its last digits"),
        (gzip.compress(FOUR_RECORDS.encode(), mtime=0)[:-8] + bytes(8), "damaged gzip"),
        (bz2.compress(FOUR_RECORDS.encode()), "Unpack it"),
        (FOUR_RECORDS.encode("utf-16-le"), "encoding: utf-16-le"),
        (b"\xd0\xcf\x11\xe0" + bytes(20), "old or password-protected"),
        (b"PK\x03\x04 cut short", "not a readable xlsx"),
    ],
    ids=lambda given: given[:30] if isinstance(given, str) else "bytes",
)
def test_a_doubtful_table_is_refused(study, content, cause):
    with pytest.raises(InputError, match=cause):
        open_report(study(content))


def test_records_that_look_like_other_lines_stay(study):
    data = "id,p,y\n# a note\n#1001,0.1,0\nNA,0.8,1\n-5,0.6,1\nNew York,,\nTotal,0.3,0\n"
    assert set(open_report(study(data)).records["id"]) == {"#1001", "NA", "-5", "New York", "Total"}


def test_a_late_first_quote_is_still_a_quote(study):
    data = "id,p,y\n" + "".join(f"{i},0,0\n" for i in range(60_000)) + '"last one",0,0\n'
    assert open_report(study(data)).records["id"].iloc[-1] == "last one"


def test_a_stated_encoding(read):
    report = read("a.csv", "id,p,y\nЖ,0.5,1\n".encode("cp1251"), encoding="cp1251")
    assert list(report.records["id"]) == ["Ж"]


def test_a_name_with_brackets_is_no_pattern(study):
    files = {"s[1].csv": FOUR_RECORDS, "s1.csv": "id,p,y\nR1,1,0\n"}
    assert_four(open_report(study(files=files, forecasts={"path": "s[1].csv"})))


@pytest.mark.parametrize("content", named({"csv": FOUR_RECORDS, "parquet": parquet(pl.DataFrame(OBJECTS))}))
def test_a_folder_name_is_no_column(tmp_path, read, content):
    (tmp_path / "p=0.9").mkdir()
    assert_four(read("p=0.9/part", content))


def test_a_glob_matches_columns_by_name(study):
    files = {
        "part1.csv": "id,p,y\nR1,0.1,0\n",
        "part2.csv": "Y;P;ID\n1;0,8;R2\n",
        "part3.parquet": parquet(pl.DataFrame(OBJECTS[2:3])),
        "part4.jsonl": json.dumps(OBJECTS[3]),
    }
    assert_four(open_report(study(files=files, forecasts={"path": "part*"})))


JSON_TABLES = {
    **{orient: FRAME.to_json(orient=orient) for orient in ("records", "columns", "index", "split", "table")},
    "lines": LINES,
    "lines from Windows": "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
    "gzip": gzip.compress(LINES.encode()),
    "wrapped": json.dumps({"count": 4, "next": None, "note": "", "data": OBJECTS}, indent=2),
    "lists": json.dumps(FRAME.to_dict("list")),
    "keyed by id": json.dumps({row["id"]: row for row in OBJECTS}),
    "columns in two orders": json.dumps(FRAME.to_dict() | {"y": FRAME["y"][::-1].to_dict()}),
    "keys in two cases": LINES.replace('"p"', '"P"', 1),
}


@pytest.mark.parametrize("content", named(JSON_TABLES))
def test_json_tables(read, content):
    assert_four(read("a.json", content))


def test_json_with_inner_objects_and_another_ending(read):
    content = "\n".join(json.dumps({"id": i, "model": {"p": p}, "y": bool(y)}) for i, p, y in ROWS)
    assert_four(read("log.txt", content, probability="model.p"))


def test_one_json_row_that_holds_a_list(read):
    assert read("a.jsonl", '{"id": 1234567890123456789, "tags": [], "p": 0.1, "y": 0}').records["id"][0] == (
        "1234567890123456789"
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (LINES[:-5], "not valid JSON"),
        ("// note\n" + LINES, "does not open with"),
        (json.dumps({"old": OBJECTS, "new": OBJECTS}), "exactly one table"),
        ('{"id": [1, 2], "p": [0.5], "y": [0, 1]}', "different lengths"),
    ],
    ids=["cut short", "comment", "two tables", "ragged"],
)
def test_doubtful_json_is_refused(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read("a.json", content)


def test_a_workbook_as_people_lay_it_out(read):
    rows = [["", "Returns"], [], ["", "ID", "P", "Y"], *(["", *row] for row in ROWS), [], ["", "Total", 1.8, 2]]
    assert_four(read("a.xlsx", workbook(Notes=[["Read me"]], Scores=[*rows, ["", "Source: the returns desk"]])))


def test_two_fitting_sheets_need_a_name(read):
    content = workbook(Old=[["id", "p", "y"], ["R1", 1, 0]], New=[["id", "p", "y"], *ROWS])
    with pytest.raises(InputError, match="several sheets"):
        read("a.xlsx", content)
    assert_four(read("a.xlsx", content, sheet="new"))


def test_merged_cells_and_wrapped_names(read):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([["id", "p", "y", "Sales\nteam"], *ROWS]):
            sheet.write_row(number + 2, 1, row)
        sheet.merge_range("E4:E6", "north")
    clusters = read("a.xlsx", out.getvalue(), cluster="sales team").records["cluster"]
    assert list(clusters.isna()) == [False, False, False, True]
    assert clusters.nunique() == 1


def test_a_workbook_keeps_whole_ids_and_dates(read):
    rows = [["id", "p", "y", "at"], [1001, 0.5, True, datetime(2026, 2, 1, 10, 30)]]
    records = read("a.xlsx", workbook(Scores=rows), issued_at="at").records
    assert (records["id"][0], records["issued_at"][0]) == ("1001", datetime(2026, 2, 1, 10, 30))


@pytest.mark.parametrize("kind", [pl.Float32, pl.Decimal(5, 3), pl.String], ids=str)
def test_parquet_types(read, kind):
    assert_four(read("a.parquet", parquet(pl.DataFrame(OBJECTS).cast({"p": kind, "y": pl.Boolean}))))


def test_damaged_parquet(read):
    whole = parquet(pl.DataFrame(OBJECTS))
    with pytest.raises(InputError, match="not a readable Parquet"):
        read("a.parquet", whole[:-10])
    with pytest.raises(InputError, match="is damaged"):
        read("a.parquet", whole[:4] + bytes(30) + whole[34:])


def test_parquet_rows_are_numbered_whatever_its_columns_are_called(read):
    content = parquet(pl.DataFrame(OBJECTS).with_columns(file_row_number=7))
    assert list(read("a.parquet", content, id=None).records["id"]) == ["1", "2", "3", "4"]


FRAMES = {
    "nullable": FRAME.convert_dtypes().astype({"p": "Float32", "y": "boolean"}),
    "categorical": FRAME.astype({"p": "float32"}).astype("category"),
    "objects": FRAME.astype(object),
    "rare types": FRAME.astype({"p": "float16", "y": "Sparse[int]"}),
    "id in the index": FRAME.set_index(["id", "y"]).iloc[::-1],
    "record array": FRAME.to_records(),
    "arrays": {"id": np.array(IDS, "S"), "p": FRAME["p"].to_numpy(">f8"), "y": (0, 1, 1, 0)},
    "polars": pl.DataFrame(OBJECTS).cast({"id": pl.Categorical, "p": pl.Float32, "y": pl.Int128}),
    "lazy polars": pl.LazyFrame(OBJECTS),
}


@pytest.mark.parametrize("frame", named(FRAMES))
def test_frames(frame):
    assert_four(evaluate(frame, probability="p", outcome="y", id="id"))


def test_gaps_in_frames_are_missing_and_cost_no_digits():
    ids = pl.Series([2**60, 2**60 + 1, 2**60 + 2, None])
    report = evaluate(probability=[0.5, None, 0.5, 0.5], outcome=[1, 1, pd.NA, 1], id=ids, max_invalid=1)
    assert dict(zip(report.records["id"], report.records["status"], strict=True)) == {
        str(2**60): "scored",
        str(2**60 + 1): "no_forecast",
        str(2**60 + 2): "pending",
        "(row 4)": "invalid",
    }


def test_float_ids_in_a_frame_join_to_integers():
    forecasts, outcomes = FRAME.assign(id=[1.0, 2.0, 3.0, 4.0]), FRAME.assign(id=[1, 2, 3, 4]).iloc[::-1]
    assert evaluate(forecasts, outcomes, probability="p", outcome="y", id="id").model.brier_exact == "3/40"


def test_series_that_are_not_aligned_are_refused():
    with pytest.raises(InputError, match="different indexes"):
        evaluate(probability=FRAME["p"], outcome=FRAME["y"][::-1])


def moments(written, **keys):
    data = {"p": [0.5] * len(written), "y": [1] * len(written), "at": written}
    return list(evaluate(data, probability="p", outcome="y", issued_at="at", **keys).records["issued_at"])


def test_spellings_of_a_date():
    written = [
        *("2026-03-14", "2026/3/14", "14/03/2026", "14.3.26", "20260314", "46095", "14 March 2026", "14-Mar-26"),
        *("March 14th, 2026", "Sat, 14 Mar 2026", "14MAR2026", "14. März 2026", "2026年3月14日", date(2026, 3, 14)),
    ]
    assert moments(written) == [datetime(2026, 3, 14)] * len(written)


def test_spellings_of_a_time():
    seconds = (datetime(2026, 3, 14, 22, 30) - datetime(1970, 1, 1)).total_seconds()
    written = [
        *("2026-03-14 22:30", "2026-03-14T22:30Z", "2026-03-15T00:30:00+02:00", "2026-03-14 17:30:00 -0500"),
        *("3/14/2026 10:30 PM", "3/14/2026 22:30", "03/14/26 22:30:00", "14-MAR-26 10.30.00.000 PM", "46095.9375"),
        *("20260314T223000Z", "202603142230", "Sat Mar 14 22:30:00 UTC 2026", "2026-03-14T23:30+01:00[Europe/Paris]"),
        *(str(int(seconds) * 1000**power) for power in range(4)),
    ]
    assert moments(written) == [datetime(2026, 3, 14, 22, 30)] * len(written)


def test_a_frame_with_a_time_zone():
    assert moments(pd.to_datetime(["2026-03-14 09:00"]).tz_localize("Asia/Tokyo")) == [datetime(2026, 3, 14)]


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        (["01/02/2026", "03/04/2026 10:00"], "day first or the month first"),
        (["13/02/2026", "02/13/2026"], "mixes day_first"),
        (["26-01-05", "26-02-17"], "year first or last"),
        (["2026-02-30"], "date is missing or cannot be read"),
        (["2026-03-14 10:30 CET"], "offset instead of a zone's name"),
    ],
)
def test_doubtful_dates_are_refused(written, cause):
    with pytest.raises(InputError, match=cause):
        moments(written)


@pytest.mark.parametrize(
    ("order", "meant"),
    [("day_first", (2003, 2, 1)), ("month_first", (2003, 1, 2)), ("year_first", (2001, 2, 3))],
)
def test_a_stated_order_of_dates(order, meant):
    assert moments(["01/02/03"], dates=order) == [datetime(*meant)]


@pytest.mark.parametrize(
    "weights", [("1,234.5", "2"), ("1.234,5", "2,0"), ("1 234,5", "2"), ("1'234.5", "2"), ("$1,234.50", "€2")]
)
def test_spellings_of_an_amount(weights):
    report = evaluate(probability=[1, 0], outcome=[0, 0], weight=list(weights))
    assert Fraction(report.model.brier_exact) == Fraction("1234.5") / Fraction("1236.5")


def test_an_amount_that_could_be_either():
    arrays = {"probability": [1, 0], "outcome": [0, 0], "weight": ["1,500", "1"]}
    with pytest.raises(InputError, match="decimal: comma"):
        evaluate(**arrays)
    assert evaluate(**arrays, decimal="comma").model.brier_exact == "3/5"
    assert evaluate(**arrays, decimal="point").model.brier_exact == "1500/1501"


def test_amounts_with_a_percent_sign():
    report = evaluate(probability=[1, 0, 0], outcome=["20.5%", "20 %", "-30%"], positive={"above": "20%"})
    assert list(report.records["outcome"]) == [1, 0, 0]
