"""Totals, subtotals and statistics are passed over where their figures prove it. Records with such names stay."""

import random
import statistics

import pytest
from support.tables import ids, load, workbook

from brier_report import InputError

pytestmark = pytest.mark.quick

STATISTICS = {
    "Min": min,
    "Max": max,
    "Median": statistics.median,
    "Count": len,
    "Std": statistics.stdev,
    "Std. dev.": statistics.pstdev,
    "Mean": statistics.mean,
    "All": sum,
}


def records(name="R{}", size=40, seed=0):
    draw = random.Random(seed)
    names = (name.format(number, "".join(draw.choices("abcdefgh", k=8))) for number in range(size))
    return [[each, draw.randrange(1, 100) / 100, draw.randrange(2)] for each in names]


def summary(label, rows, of_p=statistics.mean, of_y=sum):
    return [label, round(of_p([p for _, p, _ in rows]), 4), round(of_y([y for *_, y in rows]), 4)]


def statistic(label, rows):
    return summary(label, rows, STATISTICS[label], STATISTICS[label])


def text(rows):
    return "id,p,y\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


def names(rows):
    return [name for name, *_ in rows]


@pytest.mark.parametrize("label", STATISTICS)
def test_a_closing_statistic(tmp_path, label):
    rows = records()
    assert ids(tmp_path, text([*rows, statistic(label, rows)])) == names(rows)


@pytest.mark.parametrize("name", ["R{}", "{1}"])
@pytest.mark.parametrize("labels", [list(STATISTICS), ["Min", "Max"], ["Median"]])
def test_a_block_of_statistics_above_a_note(tmp_path, name, labels):
    rows = records(name)
    lines = [*rows, *(statistic(label, rows) for label in labels), ["Source: the desk", "", ""]]
    for content in (text(lines), workbook(Scores=[["id", "p", "y"], *lines])):
        table, found = load(tmp_path, {"d": content})
        assert (names(found), table.other_lines) == (names(rows), len(labels) + 1)


@pytest.mark.parametrize("name", ["R{}", "{1}"])
@pytest.mark.parametrize("label", ["{} Total", "Subtotal", "Total {}"])
@pytest.mark.parametrize("seed", range(3))
def test_subtotals(tmp_path, name, label, seed):
    rows, lines = records(name, seed=seed), []
    for region, part in (("North", rows[:2]), ("East", rows[2:25]), ("South", rows[25:])):
        lines += [*part, summary(label.format(region), part)]
    table, found = load(tmp_path, {"d": text([*lines, summary("Grand Total", rows)])})
    assert (names(found), table.passed_over[0].lines) == (names(rows), [4, 28, 44, 45])


@pytest.mark.parametrize(
    ("name", "row"), [("R{}", ["Median", 0.999, 0]), ("{1}", ["North Total", 0.3, 77]), ("{1}", ["Max", 0.99, 1])]
)
def test_a_row_that_could_be_either_is_named(tmp_path, name, row):
    with pytest.raises(InputError, match="line 43, could be a record or a summary"):
        ids(tmp_path, text([*records(name), [name.format(40, "ann"), 0.99, 1], row]))


def test_a_subtotal_whose_count_of_events_is_the_only_proof(tmp_path):
    rows = records()
    assert ids(tmp_path, text([*rows[:20], summary("North Total", rows[:20], of_p=max), *rows[20:]])) == names(rows)


def test_unknown_statistics_among_known_ones_are_not_scored(tmp_path):
    rows = records()
    with pytest.raises(InputError, match="line 42, could be a record or a summary"):
        ids(tmp_path, text([*rows, statistic("Count", rows), ["25%", 0.2, 0], statistic("Max", rows)]))


@pytest.mark.parametrize("name", ["Max", "Min", "All", "Total Energies", "Banco Total"])
@pytest.mark.parametrize("place", [0, 1, 20, 40])
def test_a_record_with_such_a_name(tmp_path, name, place):
    rows = records("{1}")
    rows.insert(place, [name, 0.45, 1])
    assert ids(tmp_path, text(rows)) == names(rows)


@pytest.mark.parametrize("seed", range(5))
def test_a_column_of_such_values(tmp_path, seed):
    draw = random.Random(seed)
    rows = [[draw.choice(["median", "max", "All", "Goals total", "v"]), 0.5, draw.randrange(2)] for _ in range(60)]
    assert ids(tmp_path, text(rows)) == names(rows)


def test_the_last_names_in_a_list_of_events_are_no_notes(tmp_path):
    content = "id,note\nFirm1,late\nFirm2,\nBank of America,\nSmith and Sons Ltd.,\n"
    assert ids(tmp_path, content, wanted=["id"]) == ["Firm1", "Firm2", "Bank of America", "Smith and Sons Ltd."]
