"""Standard errors, intervals and p-values, against SciPy and statsmodels."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import special, stats
from sklearn.metrics import roc_auc_score
from statsmodels.stats.multitest import multipletests
from support.samples import (
    SERIAL,
    assert_t_or_more_cautious,
    designs,
    error_of_mean,
    evaluated,
    forecasts,
    stated_freedom,
    weights,
)
from support.studies import ROOT

from brier_report.stats.student import critical_value, two_sided_p
from brier_report.stats.uncertainty import holm


def influence_of(statistic, frame, keys):
    """Each record's influence, from the statistic's numerical derivative in that record's weight."""
    w = weights(frame, keys)
    steps = 1e-4 * np.eye(len(w))
    return np.array([statistic(w + step) - statistic(w - step) for step in steps]) / 2e-4 * w.sum()


@pytest.mark.parametrize("df", [1, 2, 3, 9, 30, 999, 100_000, 100_001, 10**8])
def test_students_t(df):
    for t in (0, 1e-9, 0.3, 1, -1.96, 4, 12):
        assert two_sided_p(t, df) == approx(2 * stats.t.sf(abs(t), df), rel=1e-4 if t == 12 else 1e-7, abs=0)
    for level in (0.5, 0.8, 0.95, 0.9999):
        assert critical_value(level, df) == approx(stats.t.ppf((1 + level) / 2, df), rel=1e-7)
    assert two_sided_p(1e200, df) < 1e-149
    assert two_sided_p(1e-161, df) == 1


@designs
def test_means_and_paired_differences(keys):
    frame = forecasts()
    results = evaluated(frame, ["p", "q"], level=0.9, **keys)
    first, second = results.models
    loss, rival = ((frame[name] - frame.y) ** 2 for name in "pq")
    se, df = error_of_mean(loss, frame, keys)
    t, score = stats.t.ppf(0.95, df), first.brier.value
    assert (first.brier.se, results.uncertainty.degrees_of_freedom) == (approx(se), df)
    ends = special.expit(special.logit(score) + np.array([-t, t]) * se / score / (1 - score))
    assert [first.brier.low, first.brier.high] == approx(ends)

    half = next(each for each in first.baselines if each.constant == 0.5)
    for gap, values in ((second.versus_first, rival - loss), (half.difference, loss - 0.25)):
        se = error_of_mean(values, frame, keys)[0]
        assert gap.se == approx(se)
        assert_t_or_more_cautious(gap, 0, df, level=0.9)
    surprise = -np.log(np.where(frame.y, frame.p, 1 - frame.p))
    assert first.log_loss.se == approx(error_of_mean(surprise, frame, keys)[0])


def test_independent_records_get_the_paired_t_test():
    frame = forecasts()
    test = stats.ttest_rel((frame.q - frame.y) ** 2, (frame.p - frame.y) ** 2)
    gap = evaluated(frame, ["p", "q"]).models[1].versus_first
    assert [gap.low, gap.high] == approx(test.confidence_interval())
    assert test.pvalue * (1 - 1e-9) <= gap.p_value < 1.2 * test.pvalue


@designs
def test_ratios_have_the_errors_of_their_derivatives(keys):
    frame = forecasts(150)
    p, y = frame.p.to_numpy(), frame.y.to_numpy()
    model = evaluated(frame, thresholds=[0.4], **keys).models[0]
    own_rate = next(each for each in model.baselines if each.kind == "own_rate")
    statistics = [
        (own_rate.skill, lambda w: 1 - w @ (p - y) ** 2 / (w @ (y - w @ y / w.sum()) ** 2)),
        (model.observed_to_expected, lambda w: w @ y / (w @ p)),
    ]
    if keys:
        statistics.append((model.thresholds[0].recall, lambda w: w @ (y * (p >= 0.4)) / (w @ y)))
    if keys.keys() - {"weight"}:
        wins = (np.sign(p[:, None] - p) + 1) / 2
        statistics.append((model.auc, lambda w: (w * y) @ wins @ (w * (1 - y)) / (w @ y) / (w @ (1 - y))))
    for found, statistic in statistics:
        assert found.value == approx(statistic(weights(frame, keys)))
        assert found.se == approx(error_of_mean(influence_of(statistic, frame, keys), frame, keys)[0], rel=1e-5)


@designs
def test_the_skill_interval_holds_every_skill_that_a_paired_test_would_accept(keys):
    frame = forecasts()
    skill = evaluated(frame, baselines=[{"column": "q"}], **keys).models[0].baselines[0].skill

    def t_of(claimed):
        gaps = (frame.p - frame.y) ** 2 - (1 - claimed) * (frame.q - frame.y) ** 2
        return np.average(gaps, weights=weights(frame, keys)) / error_of_mean(gaps, frame, keys)[0]

    most = error_of_mean(frame.p, frame, keys)[1]
    critical_values = stats.t.ppf(0.975, np.arange(3, most + 1) if keys else most)
    assert t_of(skill.low) == approx(-t_of(skill.high))
    assert np.isclose(t_of(skill.high), critical_values).any()


def test_a_baseline_whose_score_rests_on_one_record_gives_skill_no_interval():
    frame = forecasts()
    frame["q"] = [0.5, *frame.y[1:]]
    baseline = evaluated(frame, baselines=[{"column": "q"}]).models[0].baselines[0]
    assert (baseline.skill.low, baseline.verdict) == (None, "higher")
    assert "too uncertain" in baseline.skill.why_no_interval


@pytest.mark.parametrize("places", [1, 12])
def test_delong(places):
    frame = forecasts(places=places)
    wins = (np.sign(frame.p[frame.y == 1].to_numpy()[:, None] - frame.p[frame.y == 0].to_numpy()) + 1) / 2
    auc = evaluated(frame).models[0].auc
    assert auc.value == approx(roc_auc_score(frame.y, frame.p))
    assert auc.se == approx(np.hypot(stats.sem(wins.mean(axis=0)), stats.sem(wins.mean(axis=1))))
    assert evaluated(frame.assign(w=7), weight="w").models[0].auc.se == approx(auc.se)


def test_records_without_a_cluster_each_stand_alone():
    frame = forecasts()
    named = frame.assign(group=[None if place % 4 == 0 else f"g{each}" for place, each in enumerate(frame.group)])
    frame.loc[::4, "group"] = 1000 + frame.index[::4]
    se = error_of_mean((frame.p - frame.y) ** 2, frame, {"cluster": "group"})[0]
    assert evaluated(named, cluster="group").models[0].brier.se == approx(se)


def test_copies_within_a_cluster_add_no_precision():
    frame = forecasts().assign(group=range(300))
    once, copied = evaluated(frame).models[0], evaluated(pd.concat([frame] * 4), cluster="group").models[0]
    assert copied.slope.se == approx(once.slope.se)
    for name in ("brier", "intercept", "observed_to_expected", "log_loss"):
        assert getattr(copied, name).high == approx(getattr(once, name).high)


def test_overlapping_windows_cost_degrees_of_freedom():
    frame = forecasts(360).assign(day=pd.date_range("2024-01-01", periods=360))
    for horizon, freedom in (("1d", 20), ("30d", 6), ("1y", 1)):
        results = evaluated(frame, horizon=horizon, as_of="2026-06-01", **SERIAL)
        assert results.uncertainty.degrees_of_freedom == freedom


@pytest.mark.parametrize(("events", "clusters", "inferred"), [(9, 0, False), (10, 0, True), (18, 9, False)])
def test_no_interval_under_ten_events(events, clusters, inferred):
    frame = forecasts(60).assign(y=np.arange(60) < events, group=np.arange(60) // 2)
    results = evaluated(frame, cluster="group" if clusters else None, thresholds=[0.3], segments=["kind"])
    text = results.to_json()
    assert [
        '"se"' in text,
        results.models[0].brier.low is not None,
        results.models[0].baselines[0].verdict is not None,
    ] == [inferred] * 3


def test_no_inference_where_one_record_outweighs_the_rest():
    frame = forecasts()
    frame.loc[0, "w"] = 1e6
    results = evaluated(frame, weight="w")
    assert results.uncertainty.why_none == "fewer than 3 effective records"
    assert results.uncertainty.effective_size == approx(frame.w.sum() ** 2 / (frame.w**2).sum())
    assert results.models[0].baselines[0].verdict is None


def test_a_rate_has_the_degrees_of_freedom_of_the_clusters_that_it_is_taken_over():
    frame = forecasts().assign(group=np.arange(300) // 10, p=np.repeat([0.9, 0.6, 0.1], [20, 30, 250]))
    five, two = (
        each.precision for each in evaluated(frame, cluster="group", thresholds=[0.5, 0.8]).models[0].thresholds
    )
    assert stated_freedom(five) in (3, 4)
    reach = stats.t.ppf(0.975, stated_freedom(five)) * five.se / five.value / (1 - five.value)
    assert five.high == approx(special.expit(special.logit(five.value) + reach))
    assert (two.high, two.why_no_interval) == (None, "fewer than 3 effective clusters")


@pytest.mark.parametrize("p_values", [[], [None], [0.04, None, 0.01, 0.04, 0.03], [0.6, 0.0, 1.0, 0.4]])
def test_holm(p_values):
    made, adjusted = [p for p in p_values if p is not None], holm(p_values)
    assert [p is None for p in adjusted] == [p is None for p in p_values]
    assert [p for p in adjusted if p is not None] == approx(list(multipletests(made, method="holm")[1]) if made else [])


def test_rivals_are_adjusted_together():
    frame = forecasts()
    rivals = evaluated(frame.assign(r=frame.q / 2, s=frame.p), ["p", "q", "r", "s"]).models[1:]
    adjusted = multipletests([each.versus_first.p_value for each in rivals[:2]], method="holm")[1]
    assert [each.versus_first_holm_p for each in rivals[:2]] == approx(adjusted)
    assert (rivals[2].versus_first.p_value, rivals[2].versus_first_verdict) == (None, None)


def test_a_variance_that_few_records_dominate_has_few_degrees_of_freedom():
    frame = forecasts()
    results = evaluated(frame, weight="w", thresholds=[0.7])
    gains = (frame.p >= 0.7) * (frame.y - (1 - frame.y) * 7 / 3)
    squares = (frame.w * (gains - np.average(gains, weights=frame.w))) ** 2
    freedom = int(2 * squares.sum() ** 2 / (squares**2).sum() - 2)
    found = results.models[0].thresholds[0].net_benefit
    assert freedom < results.uncertainty.degrees_of_freedom / 5
    assert [found.low, found.high] == approx(stats.t.interval(0.95, freedom, found.value, found.se))


@pytest.mark.parametrize(("outcome", "which"), [(1, "events"), (0, "non-events")])
def test_uneven_weights_make_events_worth_fewer(outcome, which):
    frame = forecasts()
    frame.loc[frame.index[frame.y == outcome][:4], "w"] = 300
    results, w = evaluated(frame, weight="w", recalibrate=["platt"]), frame.w[frame.y == outcome]
    uncertainty, model = results.uncertainty, results.models[0]
    assert uncertainty.why_none == f"fewer than 10 effective {which}"
    worth = uncertainty.effective_events if outcome else uncertainty.effective_non_events
    assert worth == approx(w.sum() ** 2 / (w * w).sum())
    assert (model.brier.low, model.auc.low, model.baselines[0].skill.low, model.baselines[0].verdict) == (None,) * 4
    assert model.brier.se == approx(error_of_mean((frame.p - frame.y) ** 2, frame, {"weight": "w"})[0])
    assert None not in (model.auc.se, model.baselines[0].skill.se, model.recalibrated[0].brier.value)


def test_a_few_events_that_missed_the_heavy_weights_are_not_trusted_for_it():
    frame = forecasts(1000).assign(y=np.arange(1000) < 20, w=np.where(np.arange(1000) < 980, 1, 100))
    assert evaluated(frame, weight="w").uncertainty.why_none == "fewer than 10 effective events"
    case_control = frame.assign(w=np.where(frame.y, 1, 100))
    assert evaluated(case_control, weight="w").uncertainty.effective_events == approx(20)


@pytest.mark.parametrize(
    ("script", "column"),
    [("interval_coverage", "Score"), ("false_verdicts", "False"), ("workload_coverage", "Adjusted covers")],
)
def test_the_simulations_run(script, column):
    line = [sys.executable, ROOT / "benchmarks" / f"{script}.py", "--runs", "2"]
    assert f"| {column} |" in subprocess.run(line, capture_output=True, text=True, check=True).stdout
