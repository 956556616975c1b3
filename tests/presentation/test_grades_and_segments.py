"""What the back-test and the segments tell a reader, on records whose figures are known."""

import numpy as np
import pandas as pd
from support.truths import blocks_of, text_of

from brier_report import evaluate


def report_on(groups, **keys):
    """Each group is its name, its records, its forecast and its events."""
    rows = [(name, p, int(row < events), 2) for name, size, p, events in groups for row in range(size)]
    return evaluate(pd.DataFrame(rows, columns=["g", "p", "y", "w"]), probability="p", outcome="y", **keys)


def table_in(report, section):
    return [block for block in blocks_of(report, section) if block["kind"] == "table"][-1]


GRADES = [("A", 1000, 0.1, 60), ("AA", 1000, 0.05, 63), ("AAA", 1000, 0.01, 40)]


def test_each_grade_gets_its_light():
    report = report_on(GRADES, bands={"column": "g"}, segments="g")
    rows = table_in(report, "calibration")["rows"]
    # SciPy: binom.sf(62, 1000, 0.05) is 0.0384, which lies between 0.05 ÷ 3 and 0.05.
    assert [(row[0], row[5], row[-1]) for row in rows] == [
        ("AAA", "<0.001", "Red"),
        ("AA", "0.038", "△ Amber"),
        ("A", "1.000", "✓ Green"),
    ]
    assert [list(cell) for cell in table_in(report, "calibration")["attention"]] == [[0, 7]]
    text = text_of(report, "calibration")
    assert "red for “AAA”, with clearly more events than forecast. It is amber for “AA”." in text
    concordant, discordant = 60 * (937 + 960) + 63 * 960, 40 * (937 + 940) + 63 * 940
    assert f"Gini coefficient of the forecasts is {(concordant - discordant) / (163 * 2837):.3f}" in text
    assert "AUC" not in table_in(report, "segments")["header"]


def test_under_weights_the_lights_stay_and_the_p_values_go():
    table = table_in(report_on(GRADES, bands={"column": "g"}, weight="w"), "calibration")
    assert "Binomial p" not in table["header"]
    assert [row[-1] for row in table["rows"]] == ["Red", "△ Amber", "✓ Green"]


def test_only_rare_events_that_span_decades_get_log_axes():
    rare = report_on([("a", 3000, 0.0005, 1), ("b", 2000, 0.005, 10), ("c", 200, 0.2, 40)])
    (axes,) = rare.figure("reliability").axes
    assert (axes.get_xscale(), axes.get_yscale()) == ("symlog", "symlog")
    assert [label.get_text() for label in axes.get_xticklabels()] == ["0%", "0.01%", "0.1%", "1%", "10%"]
    assert report_on(GRADES).figure("reliability").axes[0].get_xscale() == "linear"


def test_small_groups_are_pooled_last_and_a_flagged_one_is_kept():
    groups = [("a", 2, 0.5, 1), ("b", 6, 0.25, 1), ("c", 20, 0.05, 18), ("z", 400, 0.3, 120)]
    report = report_on(groups, segments="g", baselines=[{"constant": 0.5}])
    rows = table_in(report, "segments")["rows"]
    assert [row[0] for row in rows] == ["z", "c\nforecasts too low", "Other (2 small groups)"]
    # The squared errors add up to 2/4 + 9/16 + 5/16 = 11/8, and the baseline's to 2.
    assert rows[-1][1:7] == ["8", "25.0%", "31.2%", "0.80", "0.1719", "31.2%"]
    assert [each.value for each in report.model.segments] == ["a", "b", "c", "z"]


def test_many_tiny_groups_get_a_sentence_and_no_table():
    report = report_on([(f"g{n}", 4, 0.5, 2) for n in range(20)], segments="g")
    assert "Each of the 20 groups of “g” has under 30 records" in text_of(report, "segments")
    assert "table" not in [block["kind"] for block in blocks_of(report, "segments")]


def test_a_clear_gap_that_is_too_small_is_not_stated_as_a_finding():
    y = np.arange(100_000) % 100 < 51
    report = evaluate(probability=np.full(len(y), 0.5), outcome=y)
    assert "too_low" not in [each.code for each in report.results.findings]
    assert "too low on the whole. It is not a finding, because the gap is too small" in text_of(report, "calibration")
    assert "Here the forecasts were too low" in text_of(report_on([("a", 1000, 0.3, 500)]), "calibration")
