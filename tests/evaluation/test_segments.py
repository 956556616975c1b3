"""Segments and periods: each against the libraries on its own rows, and all adding up to the whole."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from sklearn import metrics
from statsmodels.stats.multitest import multipletests
from support.samples import designs, error_of_mean, evaluated, forecasts, scored, text_of, weights

import brier_report
from brier_report.presentation.sections import over_time
from brier_report.presentation.sections import segments as segments_section
from brier_report.stats.calibration import observed_to_expected

pytestmark = pytest.mark.quick


@designs
def test_segments_match_their_own_rows_and_add_up(keys):
    frame = forecasts()
    results = evaluated(frame, segments=["kind"], baselines=[{"column": "q"}], **keys)
    model = results.models[0]
    for found, (name, rows) in zip(model.segments, frame.groupby("kind"), strict=True):
        w = weights(rows, keys)
        ours, theirs = (metrics.brier_score_loss(rows.y, rows[each], sample_weight=w) for each in "pq")
        assert (found.value, found.n, found.events) == (name, len(rows), rows.y.sum())
        assert [found.brier.value, found.difference.value, found.skill.value] == approx(
            [ours, ours - theirs, 1 - ours / theirs]
        )
        assert found.brier.se == approx(error_of_mean((rows.p - rows.y) ** 2, rows, keys)[0])
        assert found.own_rate_skill.value == approx(metrics.r2_score(rows.y, rows.p, sample_weight=w))
        assert found.auc.value == approx(metrics.roc_auc_score(rows.y, rows.p, sample_weight=w))
        assert found.observed_to_expected.value == approx(w @ rows.y / (w @ rows.p))
    assert sum(each.weight_share * each.brier.value for each in model.segments) == approx(model.brier.value)
    assert sum(each.error_share for each in model.segments) == approx(1)


def test_edges_are_closed_on_the_left_and_blanks_are_a_segment():
    frame = pd.DataFrame({"p": 0.4, "y": [0, 1] * 3, "age": [29.9, 30, 49, 50, 120, None]})
    segments = evaluated(frame, segments=[{"column": "age", "edges": [30, 50]}]).models[0].segments
    assert [(each.value, each.n) for each in segments] == [
        ("under 30", 1),
        ("30 to under 50", 2),
        ("50 and over", 2),
        ("(blank)", 1),
    ]


def test_flags_are_adjusted_over_every_test_of_every_segment():
    rng = np.random.default_rng(3)
    p, kind = rng.uniform(0.1, 0.6, 6000).round(2), np.arange(6000) % 30
    true = np.select([kind == 0, kind == 1], [1 - p, p / 3], p)
    frame = pd.DataFrame({"p": p, "y": rng.random(6000) < true, "kind": kind})
    segments = evaluated(frame, segments=["kind"]).models[0].segments
    p_values = np.array([[each.difference.p_value, each.observed_to_expected.p_value] for each in segments])
    rejected = multipletests(p_values.ravel(), method="holm")[0].reshape(-1, 2)
    assert (p_values[:, 1] < 0.05).sum() > rejected[:, 1].sum()
    assert rejected[:, 1].tolist() == [any("forecasts" in flag for flag in each.flags) for each in segments]
    assert [each.flags for each in segments[:2]] == [
        ["worse_than_baseline", "forecasts_too_low"],
        ["forecasts_too_high"],
    ]


@pytest.mark.parametrize(("expected", "observed"), [(4, 13), (10, 24), (30, 12)])
def test_the_test_of_observed_to_expected_is_exact_far_into_its_tail(expected, observed):
    sample = scored(np.full(2000, expected / 2000), np.arange(2000) < observed).sample(0)
    count = stats.binom(2000, expected / 2000)
    exact = 2 * min(count.cdf(observed), count.sf(observed - 1))
    assert observed_to_expected(sample).p_value == approx(exact)


def with_a_group(size, forecast, events):
    """Calibrated records from January, and a group from February with this many events."""
    sound = pd.DataFrame({"p": 0.25, "y": np.arange(400) % 4 == 0, "kind": "sound", "day": "2026-01-05"})
    odd = pd.DataFrame({"p": forecast, "y": np.arange(size) < events, "kind": "odd", "day": "2026-02-05"})
    return pd.concat([sound, odd], ignore_index=True)


@pytest.mark.parametrize(
    ("size", "forecast", "events", "said", "unsaid"),
    [
        (1000, 0.0008, 9, "too low", "too high"),
        (1000, 0.3, 9, "too high", "too low"),
        (1000, 0.3, 10, "too high", "too low"),
        (60, 0.3, 0, "too high", "too low"),
        (60, 0.7, 60, "too low", "too high"),
    ],
)
def test_a_group_is_flagged_however_few_its_events(size, forecast, events, said, unsaid):
    keys = {"segments": ["kind"], "issued_at": "day", "baselines": [{"column": "p"}]}
    report = brier_report.evaluate(with_a_group(size, forecast, events), probability="p", outcome="y", **keys)
    assert (report.model.segments[0].observed_to_expected.low is not None) == (events == 10)
    for section, group in ((segments_section, "kind “odd”"), (over_time, "“2026-02-05”")):
        text = text_of(section, report)
        assert f"the flags are: {group} (forecasts {said})." in text
        assert f"(forecasts {unsaid})" not in text


def test_a_group_that_loses_to_the_baseline_is_called_worse_and_one_that_wins_is_not():
    y = np.arange(400) % 2
    frame = pd.DataFrame({"y": y, "kind": np.repeat(["good", "bad"], 200), "p": np.where(y, 0.7, 0.3)})
    frame.loc[::5, "p"] = 0.5
    frame.loc[200:, "p"] = 1 - frame.p
    report = brier_report.evaluate(frame, probability="p", outcome="y", segments=["kind"])
    assert "the flags are: kind “bad” (worse than the baseline)." in text_of(segments_section, report)


def test_events_in_one_cluster_or_one_spell_count_once():
    frame = with_a_group(1000, 0.002, 9)
    frame["day"] = pd.date_range("2020-01-01", periods=len(frame))

    def flags(**keys):
        return evaluated(frame, segments=["kind"], **keys).models[0].segments[0].flags

    assert flags() == ["forecasts_too_low"]
    assert flags(issued_at="day", serial=True) == []
    frame["group"] = frame.index // 10
    assert flags(cluster="group") == []
    frame["group"] = frame.index
    assert flags(cluster="group") == ["forecasts_too_low"]


@pytest.mark.parametrize("sigma", [0.75, 1.5])
def test_calibrated_forecasts_with_uneven_weights_are_seldom_rejected(sigma):
    rng = np.random.default_rng(5)
    p_values = []
    for _ in range(600):
        p = rng.uniform(0.01, 0.09, 1000)
        sample = scored(p, rng.random(1000) < p, rng.lognormal(0, sigma, 1000)).sample(0)
        p_values.append(observed_to_expected(sample).p_value)
    for level in (0.05, 0.0025):
        assert np.sum(np.array(p_values) < level) <= stats.binom.ppf(0.99, 600, level)


@pytest.mark.parametrize("events", [0, 3, 9])
@pytest.mark.parametrize("ratio", [50, 1 / 5])
def test_weights_set_by_the_outcome_get_the_test_of_the_records_that_were_kept(events, ratio):
    frame = with_a_group(200, 0.03, events)
    frame["w"] = np.where(frame.y, 1, ratio)
    frame["p"] = frame.p / (frame.p + ratio * (1 - frame.p))
    found = evaluated(frame, weight="w", segments=["kind"]).models[0].segments[0].observed_to_expected
    kept = stats.binom(200, 0.03)
    assert found.p_value == approx(2 * min(kept.cdf(events), kept.sf(events - 1)))


@pytest.mark.parametrize(
    ("days", "period", "label"),
    [
        (20, "day", "%Y-%m-%d"),
        (100, "week", "%G-W%V"),
        (600, "month", "%Y-%m"),
        (2000, "quarter", "%Y-Q%q"),
        (9000, "year", "%Y"),
    ],
)
def test_periods(days, period, label):
    frame = forecasts()
    frame["day"] = pd.Timestamp("2020-12-25") + pd.to_timedelta(np.arange(300) * days // 300, unit="D")
    results = evaluated(frame, issued_at="day")
    labels = (frame.day.dt.to_period("D") if period == "quarter" else frame.day).dt.strftime(label)
    assert results.timing.period == period
    found = {each.value: each.brier.value for each in results.models[0].periods}
    assert found == approx(((frame.p - frame.y) ** 2).groupby(labels).mean().to_dict())
    assert list(found) == sorted(found)


@pytest.mark.parametrize("keys", [{}, {"cluster": "group"}, {"issued_at": "day", "serial": True}])
@pytest.mark.parametrize(("events", "flags"), [(9, ["forecasts_too_low"]), (0, [])])
def test_a_group_forecast_at_0_is_too_low_if_it_has_events(keys, events, flags):
    frame = with_a_group(50, 0, events).assign(group=np.arange(450) // 3, day=pd.date_range("2020-01-01", periods=450))
    odd = evaluated(frame, segments=["kind"], **keys).models[0].segments[0]
    assert odd.flags == flags
    assert (odd.observed_to_expected.value, odd.observed_to_expected.p_value) == (None, 0 if events else 1)
