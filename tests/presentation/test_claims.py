"""From records with a known truth to the claim that must appear, and its opposite that must not."""

import csv
import io
import re
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from support.truths import blocks_of, report_of, text_of, world

from brier_report import evaluate, open_report
from brier_report.api.report import Report
from brier_report.archive.run_index import index_html, summary_csv
from brier_report.kinds.binary.sections import SECTIONS
from brier_report.pipeline.finished import CohortRun
from brier_report.presentation import words
from brier_report.presentation.headline import Headline
from brier_report.results import Estimate

pytestmark = pytest.mark.quick

PLAN = {"baselines": [{"name": "Plan", "constant": 0.3}]}
HALF = {"baselines": [{"name": "Coin", "constant": 0.5}]}
PLATT, SHOPS, DATED = {"recalibrate": "platt"}, {"segments": "shop"}, {"issued_at": "at"}
OPEN = {"outcome": "open"}
OURS, THEIRS = "reason for the forecasts’ lead", "reason for the baseline’s lead"
LOWER, HIGHER = "Lower error", "Higher error"

# The forecasts, other parameters, the section, what it must say, and what it must not.
CLAIMS = [
    ("true", PLAN, "baselines", OURS, THEIRS),
    ("noise", PLAN, "baselines", THEIRS, OURS),
    ("true", PLAN, "baselines", "lower by", "higher by"),
    ("noise", PLAN, "baselines", "higher by", "lower by"),
    ("true", PLAN, "baselines", "lies below zero", "lies above zero"),
    ("noise", PLAN, "baselines", "lies above zero", "lies below zero"),
    ("noise", HALF, "baselines", "do not beat a constant set after the fact", "no baseline"),
    ("true", HALF, "baselines", "the baseline “Coin”", "do not beat"),
    ("noise", {}, "baselines", THEIRS, OURS),
    ("noise", {}, "baselines", "own event rate, fitted after the fact", "0.5,"),
    ("backwards", {}, "summary", "The labels may be reversed", "scale may be wrong"),
    ("tiny", {}, "summary", "The scale may be wrong", "may be reversed"),
    ("true", OPEN, "baselines", "it is provisional", "may be reversed"),
    ("true", {}, "summary", "records are independent", "not the final score"),
    ("true", OPEN, "summary", "provisional, and not the final score", "may be reversed"),
    ("true", PLAN, "summary", "less error than the baseline", "more error"),
    ("noise", PLAN, "summary", "more error than the baseline", "less error"),
    ("true", PLAN, "summary", "No problem was found", "Problem"),
    ("low", PLAN, "summary", "Problem", "No problem was found"),
    ("true", PLAN, "baselines", f"Plan / The forecasts have: {LOWER}", HIGHER),
    ("noise", PLAN, "baselines", f"Plan / The forecasts have: {HIGHER}", LOWER),
    ("true", PLAN, "baselines", "Plan / Difference: −", "Plan / Skill: −"),
    ("noise", PLAN, "baselines", "Plan / Skill: −", "Plan / Difference: −"),
    ("low", {}, "calibration", "forecasts were too low on the whole", "too high on the whole"),
    ("high", {}, "calibration", "forecasts were too high on the whole", "too low on the whole"),
    ("low", {}, "calibration", "the odds were too low", "the odds were too high"),
    ("high", {}, "calibration", "the odds were too high", "the odds were too low"),
    ("extreme", {}, "calibration", "too extreme", "too cautious"),
    ("cautious", {}, "calibration", "too cautious", "too extreme"),
    ("backwards", {}, "calibration", "higher forecasts went with fewer events", "too extreme"),
    ("true", {}, "calibration", "The interval includes 1", " Here "),
    (
        "low",
        {},
        "calibration",
        "Above the diagonal, the forecasts were too low",
        "diagonal, the forecasts were too high",
    ),
    (["noise", "true"], {}, "models", "The error is lower for “true”", "The error is higher"),
    (["true", "noise"], {}, "models", "The error is higher for “noise”", "The error is lower"),
    (["noise", "true"], {}, "models", f"true / Against the first: {LOWER}", HIGHER),
    (["blurred", "high"], {}, "models", "“high” has a higher AUC than “blurred”", "“blurred” has a higher AUC"),
    (["blurred", "high"], {}, "models", "its miscalibration is larger", "AUC counts pairs"),
    ("high", PLATT, "recalibration", "Reading: A gain", "A loss"),
    ("true", PLATT, "recalibration", "Platt / Fitted on: Other folds", "A gain"),
    ("low", OPEN, "expected_workload", "too low", "too high"),
    ("high", OPEN, "expected_workload", "too high", "too low"),
    ("low", OPEN, "expected_workload", "expect more", "expect fewer"),
    ("high", OPEN, "expected_workload", "expect fewer", "expect more"),
    ("low_in_west", SHOPS, "segments", "“west” (forecasts too low)", "(forecasts too high)"),
    ("high_in_west", SHOPS, "segments", "“west” (forecasts too high)", "(forecasts too low)"),
    ("noise_in_west", SHOPS, "segments", "“west” (worse than the baseline", "“east” ("),
    ("true", SHOPS, "segments", "no segment is flagged", "the flags are"),
    ("low_in_april", DATED, "over_time", "(forecasts too low)", "(forecasts too high)"),
    ("true", {"held_out": False}, "limitations", "were used to fit the model", "It is not stated that these"),
    ("true", {"held_out": True}, "limitations", "No baseline was declared", "flatter"),
    ("true", {}, "limitations", "own event rate stands in", "was chosen is not stated"),
    ("true", PLAN, "limitations", "“Plan” was chosen is not stated", "No baseline was declared"),
]


@pytest.mark.parametrize(("forecasts", "keys", "section", "claim", "opposite"), CLAIMS)
def test_a_known_truth_gives_its_claim_and_not_the_opposite(forecasts, keys, section, claim, opposite):
    text = text_of(report_of(forecasts, **keys), section)
    assert claim in text
    assert opposite not in text


def test_forecasts_that_differ_from_the_baseline_by_chance_alone_get_no_lead():
    # Every block of ten has three events, and 0.25 and 0.35 err equally around 0.3.
    rival = [{"constant": 0.35}]
    report = evaluate(probability=[0.251] * 200, outcome=([1] * 3 + [0] * 7) * 20, baselines=rival)
    assert "do not show that either is more accurate" in report.conclusion
    assert "0.35 / The forecasts have: No clear difference" in text_of(report, "baselines")


def test_a_map_from_a_misleading_history_is_a_loss(study):
    def rows(prefix, forecasts):
        return "id,p,y\n" + "".join(
            f"{prefix}{n},{p},{y}\n" for n, (p, y) in enumerate(zip(forecasts, world()["y"], strict=True))
        )

    past = "event: {statement: It}\nforecasts: {path: h.csv, id: id, probability: p}\noutcomes: {outcome: y}\n"
    files = {"h.csv": rows("H", world()["high"]), "past.yaml": past}
    text = text_of(open_report(study(rows("R", world()["true"]), files, history="past.yaml", **PLATT)), "recalibration")
    assert "Reading: A loss" in text
    assert "A gain" not in text


def test_each_count_and_rate_of_a_threshold_is_under_its_own_name():
    # At 0.5: 1 event caught, 2 false alarms, 3 events missed, 4 rightly left alone.
    report = evaluate(probability=[0.8] * 3 + [0.2] * 7, outcome=[1, 0, 0, 1, 1, 1, 0, 0, 0, 0], thresholds=[0.5])
    text = text_of(report, "thresholds")
    counts = ["Events caught: 1", "False alarms: 2", "Events missed: 3", "Rightly left alone: 4"]
    for cell in [*counts, "Precision: 33.3%", "Recall: 25.0%", "Specificity: 66.7%", "NPV: 57.1%"]:
        assert f"0.5 / {cell};" in text


def test_the_worked_row_says_what_happened():
    for outcome, claim in ((1, "Working: The event happened"), (0, "Working: The event did not happen")):
        assert claim in text_of(evaluate(probability=[0.3], outcome=[outcome]), "worked_row")


def test_each_part_of_the_score_is_under_its_own_name():
    # Rates of 1/4 and 3/4 under forecasts of 0.2 and 0.8: UNC 1/4, DSC 1/16, MCB 1/400.
    text = text_of(evaluate(probability=[0.2] * 4 + [0.8] * 4, outcome=[1, 0, 0, 0, 1, 1, 1, 0]), "calibration")
    for cell in ("Uncertainty / Value: 0.2500", "Discrimination / Value: 0.0625", "Miscalibration / Value: 0.0025"):
        assert cell in text
    assert "0.2 to under 0.3 / Mean forecast: 20.0%; 0.2 to under 0.3 / Event rate: 25.0%" in text


def test_pending_bounds_run_from_the_best_case_to_the_worst():
    text = text_of(evaluate(probability=[0.5, 0.1], outcome=["1", ""]), "records")
    assert "between 0.1300 and 0.5300" in text


def index_of(reports):
    """The index's rows and summary.csv's, by cohort, and the page's text. The first report is the whole."""
    cohorts = [
        CohortRun(name, {"shop": name} if at else {}, 1, "written", headline=Headline.of(report.results))
        for at, (name, report) in enumerate(reports.items())
    ]
    params = next(iter(reports.values()))._evidence.params
    page = BeautifulSoup(index_html(params, cohorts, ["html"]), "html.parser")
    rows = dict(zip(reports, (row.get_text(" ") for row in page.select("#reports tbody tr")), strict=True))
    summary = {row["folder"]: row for row in csv.DictReader(io.StringIO(summary_csv(params, cohorts).decode()))}
    return rows, summary, " ".join(page.get_text(" ").split())


def test_the_index_says_which_cohort_has_the_lower_error():
    rows, summary, _ = index_of({"all": report_of("true", **PLAN), "bad": report_of("noise", **PLAN)})
    assert (LOWER in rows["all"], HIGHER in rows["all"]) == (True, False)
    assert (LOWER in rows["bad"], HIGHER in rows["bad"]) == (False, True)
    assert [row["against_baseline"] for row in summary.values()] == ["lower", "higher"]
    assert float(summary["all"]["baseline_brier"]) == pytest.approx(np.mean((0.3 - world()["y"]) ** 2))


def test_the_index_gives_a_cohort_the_worst_result_of_its_criteria():
    criteria = [{"statistic": "auc", "min": 0.6}, {"statistic": "scored", "min": 1}]
    rows, summary, _ = index_of({name: report_of(name, criteria=criteria) for name in ("true", "noise")})
    assert [row["criteria"] for row in summary.values()] == ["met", "not_met"]
    assert ("✓ Met" in rows["true"], "Not met" in rows["true"]) == (True, False)
    assert ("✓ Met" in rows["noise"], "Not met" in rows["noise"]) == (False, True)


def with_half_first(report):
    """As an archive that records no default baseline is read."""
    evidence = report._evidence
    return Report(replace(evidence, manifest=evidence.manifest.model_copy(update={"default_baseline": "half"})))


def test_the_default_baseline_is_labelled_wherever_it_leads():
    report = report_of("true")
    _, summary, page = index_of({"all": report})
    for text in (report.conclusion, text_of(report, "baselines"), page, summary["all"]["baseline"]):
        assert "fitted after the fact" in text
    rate = world()["y"].mean()
    assert f"than the {rate * (1 - rate):.4f} of" in report.conclusion


def test_an_archive_with_one_half_first_is_described_as_such():
    chance = np.random.default_rng(1)
    report = with_half_first(evaluate(probability=chance.uniform(0, 0.3, 2000), outcome=chance.random(2000) < 0.03))
    assert "than the 0.2500 of the default baseline, a constant 0.5" in report.conclusion
    assert "do not beat a constant set after the fact" in report.conclusion
    assert "The constant 0.5 that stands in" in text_of(report, "limitations")
    _, summary, page = index_of({"all": report})
    assert summary["all"]["baseline"] == "Constant 0.5"
    assert "fitted after the fact" not in page


def test_no_section_claims_to_know_when_anything_was_decided():
    report = report_of("true", criteria=[{"statistic": "brier", "max": 0.5}])
    assert not [name for name in SECTIONS if "in advance" in text_of(report, name)]


@pytest.mark.parametrize(
    ("statistic", "estimate", "expected"),
    [
        ("slope", Estimate(0.82, low=0.64, high=0.9996), r"0\.8200 \(0\.6400 to 0\.9996\).*too extreme"),
        ("slope", Estimate(0.82, low=0.64, high=1.003), r"0\.820 \(0\.640 to 1\.003\).*includes 1"),
        ("slope", Estimate(-0.2, low=-0.4, high=-0.002), r"\(−0\.400 to −0\.002\).*below 0"),
        ("intercept", Estimate(0.1, low=0.001, high=0.2), r"\(0\.001 to 0\.200\).*too low"),
        ("observed_to_expected", Estimate(1.1, low=1.004, high=1.2), r"\(1\.004 to 1\.200\).*too low"),
    ],
)
def test_an_interval_is_printed_with_the_digits_that_bear_its_claim_out(statistic, estimate, expected):
    report = Report(report_of("true")._evidence)
    report.results.models[0] = replace(report.model, **{statistic: estimate})
    (bullets,) = (block for block in blocks_of(report, "calibration") if block["kind"] == "bullets")
    assert any(re.search(expected, "".join(span["text"] for span in line)) for line in bullets["lines"])


@given(
    st.sampled_from([words.score, words.signed, words.ratio, words.area, words.percent]),
    st.sampled_from(["0", "0.5", "1", "0.12345", "-2"]),
    st.integers(-99, 99),
    st.integers(1, 13),
)
def test_a_figure_as_printed_lies_on_its_own_side_of_the_mark(write, mark, steps, places):
    figure = Fraction(mark) + Fraction(steps, 10**places)
    text = words.bearing_out(write, [float(figure)], [float(mark)])(float(figure))
    shown = Fraction(text.strip(">%").replace("−", "-").replace(",", "")) / (100 if "%" in text else 1)
    assert (shown < Fraction(mark), shown > Fraction(mark)) == (steps < 0, steps > 0)


def test_two_figures_look_equal_only_if_they_are():
    assert words.against(0.81234, 0.81211, words.area) == "0.8123 against 0.8121"
    assert words.against(0.81234, 0.81234, words.area) == "0.812 against 0.812"
