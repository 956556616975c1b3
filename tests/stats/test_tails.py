"""Tail probabilities against SciPy and every outcome listed, and the paired rule that rests on them."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import special, stats
from support.samples import evaluated, scored

from brier_report.stats.calibration import observed_to_expected
from brier_report.stats.logistic import Regression
from brier_report.stats.losses import Pair
from brier_report.stats.tails import gap_p_value

pytestmark = pytest.mark.quick


def two_sided(masses, count):
    return min(1, 2 * min(masses[: count + 1].sum(), masses[count:].sum()))


@pytest.mark.parametrize(("trials", "chance"), [(1, 0.01), (7, 0.5), (1000, 0.0008), (400, 0.97), (10**6, 0.3)])
def test_equal_events_get_the_binomial_tail(trials, chance):
    count = stats.binom(trials, chance)
    for seen in {0, trials, *count.ppf([1e-30, 1e-6, 0.02, 0.98, 1 - 1e-12]).astype(int)}:
        exact = min(1, 2 * (count.sf(seen - 1) if seen > count.mean() else count.cdf(seen)))
        for size in (1, -0.3):
            assert gap_p_value(size * (seen - count.mean()), size, chance, trials) == approx(
                exact, rel=1e-6, abs=1e-300
            )


@pytest.mark.parametrize(("size", "centre"), [(30, -5), (300, -5), (300, 3), (3000, -3), (3000, 0)])
def test_a_count_of_unequal_events_is_near_exact_far_into_the_tail(size, centre):
    chances, masses = special.expit(np.random.default_rng(size).normal(centre, 1, size)), np.ones(1)
    for chance in chances:
        masses = np.convolve(masses, [1 - chance, chance])
    for seen in np.flatnonzero((masses > 1e-40) & (abs(np.arange(size + 1) - chances.sum()) > 0.5)):
        found, exact = gap_p_value(seen - chances.sum(), 1.0, chances), two_sided(masses, seen)
        assert found == approx(exact, rel=0.1) if exact > 1e-15 else exact * 0.9 <= found < 1e-14


def test_a_large_sum_of_two_sizes_is_near_exact():
    ones, sevens = stats.binom.pmf(np.arange(2001), 2000, 0.05), np.zeros(7 * 300 + 1)
    sevens[::7] = stats.binom.pmf(np.arange(301), 300, 0.02)
    masses = np.convolve(ones, sevens)
    for seen in (60, 90, 110, 175, 200, 260):
        found = gap_p_value(seen - 142, np.array([1.0, 7]), np.array([0.05, 0.02]), np.array([2000.0, 300]))
        assert found == approx(two_sided(masses, seen) - masses[seen], rel=0.05)


@pytest.mark.parametrize("centre", [-6, -3, 0, 4])
@pytest.mark.parametrize("signed", [False, True])
def test_a_few_uneven_events_get_the_exact_tail(centre, signed):
    rng = np.random.default_rng(centre + 10)
    chances = special.expit(rng.normal(centre, 1, 9))
    sizes = rng.normal(size=9) if signed else rng.lognormal(0, 1.5, 9)
    outcomes = np.array(list(product([0, 1], repeat=9)))
    masses, gaps = np.where(outcomes, chances, 1 - chances).prod(axis=1), (outcomes - chances) @ sizes
    for gap in gaps[::7]:
        exact = min(1, 2 * masses[np.sign(gap) * (gaps - gap) > -1e-12].sum())
        assert gap_p_value(gap, sizes, chances) == approx(exact, abs=1e-14)


def test_a_lumpy_sum_is_no_less_likely_than_one_surprise_or_none():
    sizes, chances = np.linspace(1, 2, 40), np.full(40, 1e-5)
    assert gap_p_value(sizes[-3] - sizes @ chances, sizes, chances) >= 2 * (1 - (1 - 1e-5) ** 3) * (1 - 1e-9)
    assert gap_p_value(-sizes @ chances, sizes, chances) == 1
    assert gap_p_value(-sizes.sum() / 10, sizes, 0.1) == approx(2 * 0.9**40)


def test_what_certain_forecasts_rule_out_has_no_chance():
    assert gap_p_value(1, 1.0, np.array([0.0, 0, 1])) < 1e-15
    assert gap_p_value(0, 1.0, np.array([0.0, 0, 1])) == 1


def lucky_certainty(copies=1):
    """The truth is 1.5% from each end, and by luck no outcome went the unlikely way."""
    y = np.arange(100) % 2
    doubt = np.linspace(0.01, 0.02, 100)
    frame = pd.DataFrame({"y": y, "sure": np.where(y, 0.999, 0.001), "true": np.abs(y - doubt), "group": range(100)})
    return pd.concat([frame] * copies), 2 * np.prod(1 - (doubt + 0.001) / 2)


def test_luck_is_no_lead_over_a_baseline_a_rival_or_in_a_segment():
    frame, exact = lucky_certainty()
    results = evaluated(frame.assign(kind="a"), ["sure", "true"], baselines=[{"column": "true"}], segments=["kind"])
    first, rival = results.models
    assert (first.baselines[0].verdict, rival.versus_first_verdict) == ("unclear", "unclear")
    plain = stats.ttest_rel((frame.sure - frame.y) ** 2, (frame.true - frame.y) ** 2)
    assert plain.pvalue < 1e-30
    for gap in (first.baselines[0].difference, first.segments[0].difference, rival.versus_first):
        assert [gap.p_value, abs(gap.value / gap.se)] == approx([exact, abs(plain.statistic)])
        assert gap.low < 0 < gap.high
    for skill in (first.baselines[0].skill, first.segments[0].skill):
        assert skill.low < 0 < skill.high


def test_copies_within_clusters_do_not_turn_luck_into_a_lead():
    frame, keys = lucky_certainty(copies=10)[0], {"baselines": [{"column": "true"}]}
    assert evaluated(frame, "sure", **keys).models[0].baselines[0].verdict == "lower"
    assert evaluated(frame, "sure", cluster="group", **keys).models[0].baselines[0].verdict == "unclear"


def test_a_recalibration_gains_nothing_from_luck():
    (found,) = evaluated(lucky_certainty()[0], "true", recalibrate=["isotonic"]).models[0].recalibrated
    assert found.difference.value < -5 * found.difference.se
    assert found.verdict == "unclear"


def test_every_interval_agrees_with_its_verdict():
    rng, moved = np.random.default_rng(2), 0
    for _ in range(300):
        truth = rng.uniform(0.01, 0.12, 400)
        w = rng.lognormal(0, 0.5, 400) if rng.random() < 0.5 else None
        units, kind = (np.arange(400) // 2, "clustered") if rng.random() < 0.3 else (None, "independent")
        sample = scored(truth * rng.uniform(0.5, 1.6), rng.random(400) < truth, w, units, kind).sample(0)
        difference, skill = Pair(sample, 0.03).compare()
        ratio, intercept = observed_to_expected(sample), Regression(sample).estimate(free_slope=False)
        for found, null, test in (
            (difference, 0, difference),
            (skill, 0, difference),
            (ratio, 1, ratio),
            (intercept, 0, intercept),
        ):
            if found.low is not None:
                assert (found.low <= null <= found.high) == (test.p_value >= 0.05)
                moved += "tail test" in found.method
    assert moved > 10
