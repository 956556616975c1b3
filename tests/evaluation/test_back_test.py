"""The tests of a grade, its light, and the comparison of two AUCs."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from brier_report import evaluate
from brier_report.results import NOT_GIVEN, Band
from brier_report.stats import grades
from brier_report.stats.events import Events
from brier_report.stats.sample import Sample
from brier_report.stats.uncertainty import Plan

pytestmark = pytest.mark.quick


def grade(n, events, p):
    return grades.tested(Band(p, p, "A", n, events, 1.0, p, NOT_GIVEN))


def test_both_p_values_agree_with_scipy():
    random = np.random.default_rng(1)
    cases = [(1, 0, 0.5), (1, 1, 0.5), (9, 1, 0.0), (9, 0, 0.0), (9, 9, 1.0), (9, 3, 1.0), (10**8, 5 * 10**7, 0.5)]
    for _ in range(300):
        n, p = int(10 ** random.uniform(0, 7)), 10 ** random.uniform(-6, 0)
        cases.append((n, int(random.binomial(n, min(1, p * random.choice([0.9, 1, 1.1])))), p))
    for n, events, p in cases:
        found = grade(n, events, p)
        assert found.binomial_p == pytest.approx(stats.binom.sf(events - 1, n, p), rel=1e-6, abs=1e-290)
        assert found.jeffreys_p == pytest.approx(
            stats.beta.cdf(p, events + 0.5, n - events + 0.5), rel=1e-6, abs=1e-290
        )


def test_sound_grades_seldom_show_a_light():
    random, forecasts = np.random.default_rng(2), [0.0005, 0.002, 0.005, 0.01, 0.03, 0.08, 0.2]
    lights = np.array(
        [
            [grades.light(grade(2000, int(random.binomial(2000, p)), p).binomial_p, 7, 0.95) for p in forecasts]
            for _ in range(2000)
        ]
    )
    assert 0.01 < (lights == "red").any(axis=1).mean() <= 0.05
    assert 0.02 < (lights != "green").mean() <= 0.05


def test_grades_come_in_order_of_risk_and_weights_withhold_their_tests():
    frame = pd.DataFrame({"g": ["B", "AAA", "A"] * 20, "p": [0.4, 0.01, 0.1] * 20, "y": [1, 0] * 30, "w": 2})
    keys = {"probability": "p", "outcome": "y", "bands": {"column": "g"}}
    bands = evaluate(frame, **keys).model.bands
    assert [band.name for band in bands] == ["AAA", "A", "B"]
    assert bands[2].binomial_p == pytest.approx(stats.binom.sf(9, 20, 0.4))
    assert {(band.binomial_p, band.jeffreys_p) for band in evaluate(frame, weight="w", **keys).model.bands} == {
        (None, None)
    }


@pytest.fixture(scope="module")
def rivals():
    random = np.random.default_rng(3)
    p = random.uniform(0.05, 0.9, 300).round(2)
    blurred = np.clip(p + random.normal(0, 0.2, 300), 0, 1).round(1)
    return pd.DataFrame({"a": blurred, "b": p, "y": (random.random(300) < p).astype(int), "unit": range(300)})


def gap(frame, **keys):
    return evaluate(frame, probability=["a", "b"], outcome="y", **keys).results.models[1].auc_versus_first


def test_the_difference_of_aucs_is_delong_s(rivals):
    events, others = rivals[rivals.y == 1], rivals[rivals.y == 0]
    a, b = (np.sign(np.subtract.outer(events[name].to_numpy(), others[name].to_numpy())) / 2 for name in "ab")
    pairs = b - a
    variance = pairs.mean(axis=1).var(ddof=1) / len(events) + pairs.mean(axis=0).var(ddof=1) / len(others)
    found = gap(rivals)
    assert (found.value, found.se) == pytest.approx((pairs.mean(), variance**0.5))
    assert found.p_value == pytest.approx(2 * stats.t.sf(abs(pairs.mean()) / variance**0.5, 299))


def test_copies_within_a_cluster_add_no_certainty(rivals):
    once, copied = gap(rivals), gap(pd.concat([rivals] * 4), cluster="unit")
    assert (copied.value, copied.se) == pytest.approx((once.value, once.se), rel=0.01)


def test_a_weight_counts_as_copies_do(rivals):
    weighted = rivals.assign(w=rivals.unit % 3 + 1)
    copied = gap(weighted.loc[weighted.index.repeat(weighted.w)], cluster="unit")
    found = gap(weighted, weight="w")
    assert (found.value, found.se) == pytest.approx((copied.value, copied.se), rel=0.01)


def test_a_light_allows_for_clusters():
    """Each borrower's four loans default together, so the plain binomial test raises too many alarms."""
    random, plain, allowing = np.random.default_rng(4), [], []
    borrowers = np.repeat(np.arange(300), 4)
    for _ in range(1000):
        design = Events(Plan("clustered"), np.ones(1200), borrowers, y=(random.random(300) < 0.1)[borrowers])
        found = grades.back_tested(Sample(design, np.full(1200, 0.1)), design, "A")
        plain.append(grades.light(found.binomial_p, 1, 0.95))
        allowing.append(grades.light(found.light_p, 1, 0.95))
    assert plain.count("red") > 150
    assert 10 < allowing.count("red") <= 60


@pytest.mark.parametrize("keys", [{"weight": "w"}, {"cluster": "unit"}])
def test_a_grade_with_few_events_is_tested_under_any_design(keys):
    """Weights of 1 and clusters of one record change nothing, so the binomial test is the oracle."""
    frame = pd.DataFrame({"g": ["A", "B"] * 500, "p": [0.002, 0.2] * 500, "w": 1, "unit": range(1000)})
    frame["y"] = (frame.unit < np.where(frame.g == "A", 8, 200)).astype(int)
    rare, _ = evaluate(frame, probability="p", outcome="y", bands={"column": "g"}, **keys).model.bands
    assert rare.light_p == pytest.approx(stats.binom.sf(3, 500, 0.002), rel=0.5)
    assert grades.light(rare.light_p, 1, 0.95) == "red"
