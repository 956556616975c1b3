"""The lights of the grades agree with the findings, and the first page shows them."""

import numpy as np
import pandas as pd
import pytest
from support.truths import blocks_of, text_of

from brier_report import evaluate
from brier_report.presentation.figures.bars import Pair, log_floor
from brier_report.results import Estimate

pytestmark = pytest.mark.quick

FEW_EVENTS = [("A", 2000, 0.001, 2), ("B", 500, 0.002, 9), ("C", 2000, 0.02, 40), ("D", 1000, 0.1, 100)]
# SciPy: binom.sf(22, 3000, 0.004) is 0.003, which is below 0.05 ÷ 5.
WITH_DEFAULTED = [
    ("Z", 50, 0.0, 0),
    ("A", 2000, 0.001, 2),
    ("B", 3000, 0.004, 23),
    ("C", 1500, 0.02, 30),
    ("D", 20, 1.0, 20),
]


def report_on(grades, **keys):
    """Each grade is its name, its records, its forecast and its events."""
    rows = [(name, p, int(row < events), 1) for name, size, p, events in grades for row in range(size)]
    frame = pd.DataFrame(rows, columns=["g", "p", "y", "w"]).sample(frac=1, random_state=1)
    frame["pair"] = np.arange(len(frame)) // 2
    return evaluate(frame, probability="p", outcome="y", bands={"column": "g"}, **keys)


def back_test(report):
    table = [block for block in blocks_of(report, "calibration") if block["kind"] == "table"][-1]
    return {row[0]: dict(zip(table["header"], row, strict=True)) for row in table["rows"]}


@pytest.mark.parametrize("keys", [{}, {"cluster": "pair"}, {"weight": "w"}])
def test_a_grade_that_is_found_too_low_is_red(keys):
    report = report_on(FEW_EVENTS, **keys)
    assert [each.where for each in report.findings if each.code == "weak_group"] == [{"g": "B"}]
    assert [name for name, row in back_test(report).items() if row["Light"] == "Red"] == ["B"]
    assert "No light is red" not in text_of(report, "calibration")


def test_the_first_page_counts_and_marks_a_red_light():
    report = report_on(WITH_DEFAULTED)
    assert "1 of 5 lights is red, for more events than forecast: “B”." in text_of(report, "summary")
    (axes,) = report.figure("summary").axes
    assert axes.get_yscale() == "symlog"
    assert [label.get_text() for label in axes.get_xticklabels()] == ["Z", "A", "◆ B", "C", "D"]
    headings = [block for block in blocks_of(report, "calibration") if block["kind"] == "heading"]
    assert [(each["text"], each["level"]) for each in headings] == [("Calibration", 1), ("Back-test by g", 1)]


def test_exact_grades_have_no_red_light_and_no_jeffreys_test_at_0():
    report = report_on([("Z", 50, 0.0, 0), ("C", 2000, 0.02, 40)])
    assert "0 of 2 lights are red." in text_of(report, "summary")
    assert not any(character.isdigit() for character in back_test(report)["Z"]["Jeffreys p"])
    assert back_test(report_on([("Z", 50, 0.0, 1), ("C", 2000, 0.02, 40)]))["Z"]["Jeffreys p"] == "<0.001"


@pytest.mark.parametrize(
    ("rates", "marked", "floor"),
    [
        ([0.002, 0.02, 0.5], None, 0.001),
        ([1e-9, 0.02, 1], None, 0.0001),
        ([0.02, 0.3, 0.6, 0.9], None, None),
        ([0.02, 0.3, 0.6, 0.9], 0, 0.01),
        ([0.05, 0.06, 0.9], None, None),
        ([0, 0], None, None),
    ],
)
def test_the_axis_is_logarithmic_only_where_a_plain_one_hides_pairs(rates, marked, floor):
    pairs = [Pair("", 100, rate, Estimate(rate), place == marked) for place, rate in enumerate(rates)]
    assert log_floor(pairs) == pytest.approx(floor)
