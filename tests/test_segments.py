"""Segments and periods: each against the libraries on its own rows, and all adding up to the whole."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from sklearn import metrics
from statsmodels.stats.multitest import multipletests
from test_calibration import scored
from test_intervals import designs, error_of_mean, weights
from test_scores import evaluated, forecasts

from brier_report.scoring.calibration import observed_to_expected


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
def test_the_test_of_observed_to_expected_is_near_the_exact_one_far_into_its_tail(expected, observed):
    sample = scored(np.full(2000, expected / 2000), np.arange(2000) < observed).sample(0)
    count = stats.binom(2000, expected / 2000)
    mid_p = 2 * min(count.cdf(observed), count.sf(observed - 1)) - count.pmf(observed)
    assert observed_to_expected(sample).p_value == approx(mid_p, rel=0.4)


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
