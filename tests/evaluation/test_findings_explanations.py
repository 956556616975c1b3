"""Of several accounts of a fault, the findings give the one that fits, with figures that bear it out."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from support.samples import evaluated

pytestmark = pytest.mark.quick

GRADES = {"bands": {"column": "g"}}
SCALE = [("A", 0.002, 4000), ("B", 0.01, 3000), ("C", 0.03, 1500), ("D", 0.1, 1000)]
RED_B = [("A", 0.001, 2000, 2), ("B", 0.004, 3000, 36), ("C", 0.02, 1500, 30), ("D", 0.08, 600, 48)]


def exactly(cells):
    """Each cell is a name, a forecast, its records and its events."""
    parts = [pd.DataFrame({"g": g, "p": p, "y": (np.arange(n) < round(hits)) * 1}) for g, p, n, hits in cells]
    return pd.concat(parts, ignore_index=True)


def problems(frame, **keys):
    return [each for each in evaluated(frame, **keys).findings if each.severity == "problem"]


def beyond_bias(frame, **keys):
    found = [each for each in problems(frame, **keys) if each.code not in ("too_low", "too_high")]
    return [(each.code, each.where) for each in found]


@pytest.mark.parametrize("weight", [{}, {"weight": "w"}])
@pytest.mark.parametrize(("bad", "times"), [("A", 4), ("B", 3), ("D", 2), ("D", 0.4)])
def test_one_bad_grade_is_named_and_is_no_tilt(bad, times, weight):
    frame = exactly((g, p, n, n * p * (times if g == bad else 1)) for g, p, n in SCALE)
    frame["w"] = 100 + frame.index % 2
    assert beyond_bias(frame, **GRADES, **weight) == [("weak_group", {"g": bad})]


def test_a_bad_grade_between_exact_ones_is_named():
    assert beyond_bias(exactly(RED_B), **GRADES) == [("weak_group", {"g": "B"})]


def test_the_bad_one_of_two_grades_is_named():
    frame = exactly([("A", 0.02, 4000, 80), ("B", 0.1, 2000, 400)])
    assert beyond_bias(frame, **GRADES) == [("weak_group", {"g": "B"})]


@pytest.mark.parametrize("pivot", [-6, -4, -2])
@pytest.mark.parametrize(("slope", "code"), [(0.6, "too_extreme"), (1.5, "too_cautious")])
def test_a_real_tilt_names_no_grade(slope, code, pivot):
    frame = exactly((g, p, 2 * n, 2 * n * expit(pivot + slope * (logit(p) - pivot))) for g, p, n in SCALE)
    found = [each for each in beyond_bias(frame, **GRADES) if each[0] != "worse_than_baseline"]
    assert found == [(code, None)]


def test_a_tilt_quotes_only_figures_that_differ():
    (found,) = [each for each in problems(exactly(RED_B)) if each.code == "too_extreme"]
    # A and B have 38 events against 14 expected. C and D are exact.
    assert found.text.endswith("records. Of the 5,000 rated least likely, 0.8% had the event, against 0.28% forecast.")


def test_both_of_two_opposite_halves_are_reported():
    found = problems(exactly([("app", 0.3, 3000, 600), ("web", 0.3, 3000, 1200)]), search=["g"])
    faults = {each.where["g"]: each.cause for each in found}
    assert faults == {"app": "too_high", "web": "too_low"}
    assert any("of these 3,000 records, 40.0% had the event, against 30.0% forecast" in each.text for each in found)


@pytest.mark.parametrize(("events", "rest"), [(400, ["too_low"]), (300, []), (200, [])])
def test_the_rest_is_reported_if_it_is_off_and_repeats_no_bias(events, rest):
    frame = exactly([("a", 0.3, 2000, 100), *((g, 0.3, 1000, events) for g in "bcd")])
    found = [each for each in problems(frame, segments=["g"]) if each.code == "weak_rest"]
    assert [(each.cause, each.where, each.records.n) for each in found] == [(cause, None, 3000) for cause in rest]


def test_a_reversed_rival_is_blamed_after_the_first_model_s_problems():
    frame = exactly([("a", 0.2, 1000, 300), ("b", 0.6, 1000, 700)]).assign(q=lambda frame: 1 - frame.p)
    assert [each.lead for each in problems(frame, probability=["p", "q"])] == [
        "Overall the forecasts of “p” are too low:",
        "The column of the rival “q” may be reversed:",
    ]


def test_the_headline_writes_its_interval_as_the_key_figures_do():
    results = evaluated(exactly([("a", 0.2, 2000, 400), ("b", 0.5, 2000, 1000)]))
    skill = results.models[0].baselines[0].skill
    assert f"{skill.value:.1%} less error ({skill.low:.1%} to {skill.high:.1%})" in results.findings[0].text


def test_close_scores_are_told_apart():
    cells = [("A", 0.0005, 2000, 0), ("B", 0.001, 500, 7), ("C", 0.01, 700, 2)]
    (found,) = [each for each in evaluated(exactly(cells)).findings if each.code == "too_few_events"]
    assert "is 0.00282, higher by 0.0000132 than the baseline’s 0.00280." in found.text


def test_a_long_fraction_is_written_as_a_decimal():
    (found,) = evaluated(exactly([("a", 0.5, 11, 2)])).findings  # 1/4 against 18/121
    assert "is 0.2500, higher by 0.1012 than the baseline’s 0.1488." in found.text
