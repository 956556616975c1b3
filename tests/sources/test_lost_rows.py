"""A line that could be a record is one, or stops the run. What is passed over is accounted for."""

import csv
import random
from fractions import Fraction

import pytest
from support.studies import FOUR_RECORDS
from support.tables import ROWS, ids, load, workbook

from brier_report import InputError, open_report

pytestmark = pytest.mark.quick

COMPANIES = "id,p,y\nShell,0.2,0\nEni,0.3,1\nBP,0.1,0\n"


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ("at,id,p,y\n2026-01-01 12:00,R1,0.1,0\n2026-01-02 12:00;R2;0.8;1\n", 3),
        ("id,p,y,at\nR1,0.1,0,2026-01-01 12:00\nR2\t0.8\t1\t2026-01-02 12:00\n", 3),
        (FOUR_RECORDS + "R5 0.4 1\n", 6),
        ("at,id,p,y\n2026-01-01 12:00,R1,0.1,0\n2026-01-02 1", 3),
        (COMPANIES + "Royal Dutch Sh", 5),
        (COMPANIES + "Total,0.9", 5),
        (COMPANIES + "Total,,1", 5),
        (COMPANIES + "Total,0.6,1\n", 5),
        ("id,p,y\n#A1,0.1,0\n#A2", 3),
        (FOUR_RECORDS.replace("R3", "# R9,0.4\nR3"), 4),
        ("R0,0.5,1\n" + FOUR_RECORDS, 1),
        ("Scores\nR0,0.5,\n" + FOUR_RECORDS, 2),
        ("# R0,0.5,1\n" + FOUR_RECORDS, 1),
        ("id;prob;y\nR0;0,5;1\n" + FOUR_RECORDS, 2),
        ("Exxon,0.5,1\n" + COMPANIES, 1),
        ('id,p,y,n\nR1,0.1,0,"a\n\nb"\n\nR2,0.8\n', 6),
        ('id,p,y,n\nR1,0.1,0,"a\n\nR2,0.8,1,b\nR3,0.6,1,c"\n', 2),
        ('id,p,y,n\nR0,0.2,1,\nR1,0.1,0,"a\nR2,0.8,1,5"\n', 3),
    ],
)
def test_a_line_that_could_be_a_record_stops_the_run(tmp_path, content, line):
    with pytest.raises(InputError, match=f"^d, line {line}\\b"):
        ids(tmp_path, content)


@pytest.mark.parametrize(
    "last", ["Total,0.9,0", "Total,0.9,1", "Total,0.9,", "Mean,0.7,1", "Bank of America,,", "# 12,,"]
)
def test_a_last_row_that_is_a_record_stays(tmp_path, last):
    assert ids(tmp_path, COMPANIES + last) == ["Shell", "Eni", "BP", last.split(",")[0]]


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ("id,at\nAnn,2026-01-01 10:00\nBob\t2026-01-02 10:00\n", 3),
        ("Bob,2026-01-01\nid,at\nAnn,2026-01-02\n", 1),
        ('id,n\nAnn,hi\nBob,"x\nCy,y\nDi,z"\n', 3),
    ],
)
def test_a_list_of_names_loses_none(tmp_path, content, line):
    with pytest.raises(InputError, match=f"^d, line {line}\\b"):
        ids(tmp_path, content, wanted=["id"])


def test_an_event_of_a_company_called_total(tmp_path):
    content = "id,at,n\nEni,2026-01-01,a\nTotal,2026-01-03,\n"
    assert ids(tmp_path, content, wanted=["id", "at", "n"]) == ["Eni", "Total"]


def test_a_total_with_a_thousands_separator(tmp_path):
    content = 'id,p,w\nR1,0.1,"1,200"\nR2,0.3,900\nTotal,,"2,100"\n'
    assert ids(tmp_path, content, wanted=["id", "p", "w"]) == ["R1", "R2"]


def test_a_row_that_is_filled_beyond_the_named_columns_is_no_note(tmp_path):
    assert ids(tmp_path, "id,p,y,n\nR1,0.1,0,a\nLate: no code,,,b\n") == ["R1", "Late: no code"]


@pytest.mark.parametrize(
    "last",
    [
        *("Total,0.6,", "Average,0.20,0.33", "Total,,3", "Total,,", "Grand Total,0.6,1", "Total,0.27,3", "Total,3"),
        *("Source: the desk", "Source: the desk,,", "(3 rows)", "Exported on 3 May", "# checked, twice"),
    ],
)
def test_totals_and_notes_under_names(tmp_path, last):
    table, found = load(tmp_path, {"d": COMPANIES + last})
    assert len(found) == 3
    assert [(each.count, each.lines) for each in table.passed_over] == [(1, [5])]


@pytest.mark.parametrize("title", ["Table 1", "Year,2026,", "Threshold,0.5,", "0,1,2", "# seed,42", "Mean,0.45,0.5"])
def test_titles_with_numbers(tmp_path, title):
    assert ids(tmp_path, f"{title}\n{FOUR_RECORDS}") == ["R1", "R2", "R3", "R4"]


@pytest.mark.parametrize(
    "address", ["Flat 2, 14 High St,\nLeeds, LS1", "Flat 2\n14, High St, Leeds, LS1", "1,2,3,4\n5"]
)
@pytest.mark.parametrize("place", range(4))
def test_a_quoted_field_of_several_lines(tmp_path, address, place):
    lines = [["id", "p", "y"], *([str(cell) for cell in row] for row in ROWS)]
    for line, cell in zip(lines, ["n", "x", f'"{address}"', "x", "x"], strict=True):
        line.insert(place, cell)
    assert ids(tmp_path, "\n".join(map(",".join, lines))) == ["R1", "R2", "R3", "R4"]


def test_lines_are_numbered_as_in_each_file(tmp_path):
    first = 'Returns\n\nid,p,y,n\nR1,0.1,0,"a\nb"\n\n,,,\n# one\n# two,,,\nid,p,y,n\nR2,0.8,1,\nTotal,0.9,1,\n'
    sheet = [[], ["", "Returns"], ["", "id", "p", "y"], *(["", *row] for row in ROWS[2:]), [], ["", "Source: desk"]]
    table, found = load(tmp_path, {"a.csv": first, "b.csv": "id,p,y\n", "c.xlsx": workbook(Scores=sheet)})
    assert [row[0] for row in found] == ["R1", "R2", "R3", "R4"]
    assert table.files == [("a.csv", 2), ("b.csv", 0), ("c.xlsx", 2)]
    assert [(each.file, each.count, each.lines) for each in table.passed_over] == [
        ("a.csv", 5, [1, 8, 9, 10, 12]),
        ("c.xlsx", 2, [2, 7]),
    ]
    assert table.other_lines == 5
    assert table.notes[4] == 'a.csv, line 12, was passed over as a total: "Total,0.9,1,"'
    assert table.notes[6] == 'c.xlsx, sheet "Scores", row 7, was passed over as a note: "Source: desk"'


def test_notes_are_bounded(tmp_path):
    table, _ = load(tmp_path, {f"{name}.csv": FOUR_RECORDS + "# note\n" * 50 for name in "abc"}, id="id")
    assert [(each.count, len(each.lines)) for each in table.passed_over] == [(50, 10)] * 3
    assert len(table.notes) == 21


def test_a_record_above_the_header_of_a_sheet(tmp_path):
    with pytest.raises(InputError, match="row 1, could be a record"):
        ids(tmp_path, workbook(Scores=[ROWS[0], ["id", "p", "y"], *ROWS[1:]]))


def test_the_csv_module_is_left_as_it_was(tmp_path):
    before = csv.field_size_limit(1000)
    try:
        assert ids(tmp_path, f"id,p,y,n\nR1,0.1,0,{'x' * 2000}\nTotal,,,\n") == ["R1"]
        assert csv.field_size_limit() == 1000
    finally:
        csv.field_size_limit(before)


DAMAGE = {
    "another separator": lambda lines, at: lines[:at] + [line.replace(",", ";") for line in lines[at:]],
    "the header sinks": lambda lines, at: [*lines[1:at], lines[0], *lines[at:]],
    "the header is repeated": lambda lines, at: [*lines[:at], lines[0], *lines[at:]],
    "a cut in the first field": lambda lines, at: [*lines[:-1], lines[-1].split(",")[0][:-1]],
    "a short row behind #": lambda lines, at: [*lines[:at], "# " + lines[at].rpartition(",")[0], *lines[at + 1 :]],
    "two quotes": lambda lines, at: [lines[0], '"' + lines[1], *lines[2:-1], lines[-1].replace(",", '",', 1)],
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("name", ["R{}", "Order {}", "Will it rain on day {}?", "2026-01-{} 12:00"])
def test_damage_gives_the_clean_score_or_a_refusal(study, damage, name):
    draw = random.Random(damage + name)
    records = [(name.format(10 + number), draw.randrange(1, 100), draw.randrange(2)) for number in range(12)]
    lines = ["id,p,y,n", *(f"{key},0.{p:02},{y},x" for key, p, y in records)]
    try:
        report = open_report(study("\n".join(DAMAGE[damage](lines, draw.randrange(2, 12)))))
    except InputError as refusal:
        assert "d.csv, line" in str(refusal)
    else:
        assert Fraction(report.model.brier_exact) == sum((Fraction(p, 100) - y) ** 2 for _, p, y in records) / 12
