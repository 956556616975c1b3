"""One fault gives one finding, in plain words, and a gap that is no finding says why."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from support.truths import blocks_of, text_of

from brier_report import evaluate
from brier_report.kinds.binary.sections import calibration
from brier_report.presentation.blocks import Figures, Table
from brier_report.presentation.sections import models

ORDERS = {"statement": "It comes back", "unit": "An order"}


def records(truth=lambda frame: frame.x, size=8000, centre=0):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"kind": rng.choice(list("abcd"), size), "x": rng.normal(centre, 1.2, size)})
    return frame.assign(p=expit(frame.x), y=(rng.random(size) < expit(truth(frame))) * 1)


def flat(p, size, events):
    return pd.DataFrame({"p": p, "y": (np.arange(size) < events) * 1})


def report_on(frame, probability="p", **keys):
    return evaluate(frame, probability=probability, outcome="y", event=ORDERS, **keys)


def faults(report):
    return [(each.code, each.cause) for each in report.findings if each.severity == "problem"]


@pytest.mark.parametrize(
    ("period", "when"),
    [("D", "on 2026-01-06"), ("W", "in week 2026-W03"), ("M", "in 2026-02"), ("Y", "in 2027")],
)
def test_a_weak_period_is_named_by_when_it_was_issued(period, when):
    periods = pd.period_range("2026-01-05", periods=8, freq=period)
    days = pd.date_range(periods[0].start_time, periods[-1].end_time)
    issued = days[np.arange(8000) % len(days)]
    frame = records(lambda frame: frame.x + 1.5 * (issued.to_period(period) == periods[1])).assign(at=issued)
    report = report_on(frame, issued_at="at")
    assert [each.lead for each in report.findings if each.where] == [f"The forecasts issued {when} are too low:"]
    assert f"forecasts issued {when}" in str(blocks_of(report, "weak_groups"))


@pytest.mark.parametrize(("slope", "gloss"), [(0.5, "extreme: they overstate"), (1.8, "cautious: they understate")])
def test_a_wrong_slope_is_explained(slope, gloss):
    assert f"too {gloss} the differences between orders." in report_on(records(lambda f: slope * f.x)).findings[0].text


@pytest.mark.parametrize("cause", ["scale", "reversed"])
def test_misread_records_give_no_other_fault_of_calibration(cause):
    frame = records(centre=-1).assign(grade=lambda frame: pd.qcut(frame.x, 4, labels=list("ABCD")))
    frame["q"] = frame.p / 100 if cause == "scale" else 1 - frame.p
    report = report_on(frame, "q", segments=["kind"], bands={"column": "grade"})
    assert faults(report) == [("records_suspect", cause), ("worse_than_baseline", None)]
    assert "not a finding, because the records may be misread" in text_of(report, "calibration")


def test_a_misread_rival_hides_no_fault_of_the_first_model():
    frame = records(lambda frame: frame.x + 0.5).assign(q=lambda frame: 1 - frame.p)
    assert faults(report_on(frame, ["p", "q"])) == [("too_low", None), ("records_suspect", "reversed")]


def test_a_tilt_that_one_group_causes_is_that_group_s_finding():
    frame = records(lambda frame: frame.x * (frame.kind != "c"))
    assert faults(report_on(frame)) == [("too_extreme", None)]
    report = report_on(frame, segments=["kind"])
    assert faults(report) == [("weak_group", "too_extreme")]
    assert "tests and the weak groups are allowed for" in text_of(report, "calibration")


def test_a_tilt_that_the_rest_share_stays():
    report = report_on(records(lambda frame: 0.6 * frame.x + (frame.kind == "c")), segments=["kind"])
    assert {("too_extreme", None), ("weak_group", "too_low")} <= set(faults(report))


@pytest.mark.parametrize(
    ("frame", "section", "why"),
    [
        (flat(0.5, 100_000, 51_000), "calibration", "too small to matter"),
        (flat(0.2, 1000, 228), "calibration", "not clear once all of the report’s tests are allowed for"),
        (flat(0.0027, 1000, 7), "calibration", "not clear once"),
        (flat(0.0027, 1000, 7), "baselines", "not clear once"),
    ],
)
def test_a_gap_that_is_no_finding_says_why(frame, section, why):
    report = report_on(frame)
    assert not faults(report)
    assert f"It is not a finding, because the gap is {why}" in text_of(report, section)


def test_a_gap_that_is_a_finding_is_not_denied():
    report = report_on(flat(0.001, 1000, 8))
    assert "not a finding" not in text_of(report, "baselines") + text_of(report, "calibration")


def test_bands_sort_by_their_figures_and_the_parts_do_not_sort():
    report = report_on(records())
    bands, parts = (each for each in calibration.blocks(report._evaluated) if isinstance(each, Table))
    assert bands.values[bands.header.index("Event rate")] == [each.rate.value for each in report.model.bands]
    assert not parts.sortable


@pytest.mark.parametrize(("centre", "scale"), [(-5, "symlog"), (0, "linear")])
def test_rivals_for_a_rare_event_are_drawn_on_log_axes(centre, scale):
    report = report_on(records(centre=centre).assign(q=lambda frame: 0.8 * frame.p), ["p", "q"])
    drawn = [each for block in models.blocks(report._evaluated) if isinstance(block, Figures) for each in block.figures]
    (chart,) = [each for each in drawn if each.name == "reliability_of_models"]
    assert chart.draw().axes[0].get_xscale() == scale
