"""The index opens with what needs attention, and agrees with each cohort's report."""

import csv
import io
from dataclasses import replace

import pytest
from support.truths import report_of

from brier_report.archive.run_index import summary_csv
from brier_report.evidence.manifest import Brand
from brier_report.kinds.binary import BINARY
from brier_report.presentation import index
from brier_report.presentation.blocks import Heading, Paragraph, Table
from brier_report.presentation.headline import CohortSummary, Headline

pytestmark = pytest.mark.quick


def headline(forecasts, **keys):
    return Headline.of(report_of(forecasts, **keys).results)


def page(**parts):
    """The index's blocks, and summary.csv's rows by cohort."""
    params = report_of("true")._evidence.params
    cohorts = [CohortSummary("all", {}, 1, "written", headline=headline("true"))]
    cohorts += [
        CohortSummary(name, {"shop": name}, 1, "written" if found else "failed", headline=found)
        for name, found in parts.items()
    ]
    rows = csv.DictReader(io.StringIO(summary_csv(params, cohorts).decode()))
    return index.blocks(params, BINARY.convention, cohorts, "report.html", Brand()), {r["folder"]: r for r in rows}


def tables(blocks):
    return [block for block in blocks if isinstance(block, Table)]


def prose(blocks):
    return " ".join(block.line for block in blocks if isinstance(block, Paragraph))


def test_failures_and_unmet_criteria_come_first_and_sound_cohorts_are_not_listed():
    unmet = headline("true", criteria=[{"statistic": "scored", "max": 1}])
    blocks, rows = page(sound=headline("true"), low=headline("low"), unmet=unmet, broken=None)
    attention, reports = tables(blocks)
    assert next(block for block in blocks if isinstance(block, Heading)).text == "What needs attention"
    assert [row[0] for row in attention.rows] == ["broken", "unmet", "low"]
    assert attention.caption == "3 of 4 cohorts need attention"
    assert attention.rows[2][1].startswith(rows["low"]["first_finding"])
    assert {reports.rows[row][0] for row, _ in reports.attention} == {"broken", "unmet", "low"}
    assert (rows["sound"]["problems"], rows["sound"]["findings"]) == ("0", "beats_baseline")
    assert (rows["unmet"]["problems"], rows["unmet"]["findings"]) == ("1", "criterion_not_met beats_baseline")
    assert "No cohort’s own report finds a problem" not in prose(blocks)


def test_sound_cohorts_are_said_to_show_no_problem():
    blocks, _ = page(a=headline("true"), b=headline("true"))
    assert "No cohort’s own report finds a problem" in prose(blocks)
    assert "their number is allowed for" not in prose(blocks)


def test_a_verdict_is_the_reports_own_and_a_sentence_says_where_adjusting_changes_it():
    clear = headline("true")
    # Three p-values of 0.03 are each under 0.05, and over 0.05 / 3.
    slight = replace(clear.baseline, difference=replace(clear.baseline.difference, p_value=0.03))
    blocks, rows = page(clear=clear, **dict.fromkeys("abc", replace(clear, baseline=slight)))
    (reports,) = tables(blocks)
    assert {row[reports.header.index("Against the baseline")] for row in reports.rows} == {"Lower error"}
    assert "no clear difference for “a”, “b” and “c”." in prose(blocks)
    assert (rows["a"]["verdict"], rows["a"]["against_baseline"]) == ("lower", "unclear")


def test_an_archive_with_no_findings_is_not_said_to_have_no_problems():
    blocks, rows = page(old=replace(headline("low"), findings=[]))
    assert (rows["old"]["problems"], rows["old"]["findings"]) == ("", "")
    assert "finds a problem" not in prose(blocks)


def test_among_too_many_cohorts_those_with_problems_keep_their_rows():
    sound = headline("true")
    blocks, _ = page(**{f"c{number}": sound for number in range(2_005)}, last=headline("low"))
    attention, reports = tables(blocks)
    assert [row[0] for row in attention.rows] == ["last"]
    assert (len(reports.rows), reports.rows[-1][0]) == (2_001, "last")


def test_the_error_rate_is_claimed_only_for_the_tests():
    unmet, low = headline("true", criteria=[{"statistic": "scored", "max": 1}]), headline("low")
    by_criterion, by_test = (tables(page(shop=each)[0])[0].note for each in (unmet, low))
    assert "5%" not in by_criterion
    assert "no limit to how many sound cohorts can miss a criterion" in by_criterion
    assert "the tests list up to 5% of sound cohorts" in by_test
    assert "criterion" not in by_test
