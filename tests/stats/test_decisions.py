"""Thresholds, decision curves, the expected workload and criteria."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from sklearn import metrics
from support.samples import designs, error_of_mean, evaluated, forecasts, scored, weightings, weights

from brier_report.stats.pending import Luck, expected_events

pytestmark = pytest.mark.quick


@designs
def test_rates_and_net_benefit(keys):
    frame = forecasts(places=1)
    w, y = weights(frame, keys), frame.y
    for found in evaluated(frame, thresholds=[0.3, 0.7], **keys).models[0].thresholds:
        acted, odds = (frame.p >= found.at).astype(int), found.at / (1 - found.at)
        counts = [found.true_negatives, found.false_positives, found.false_negatives, found.true_positives]
        assert counts == metrics.confusion_matrix(y, acted).ravel().tolist()
        (npv, precision), (specificity, recall), *_ = metrics.precision_recall_fscore_support(y, acted, sample_weight=w)
        rates = [found.precision, found.recall, found.specificity, found.npv]
        assert [rate.value for rate in rates] == approx([precision, recall, specificity, npv])
        for benefit, chosen in ((found.net_benefit, acted), (found.net_benefit_of_all, 1)):
            gains = chosen * (y - (1 - y) * odds)
            assert [benefit.value, benefit.se] == approx(
                [np.average(gains, weights=w), error_of_mean(gains, frame, keys)[0]]
            )
        assert (found.recall.method == "Wilson") == (not keys)
        if not keys:
            wilson = stats.binomtest(found.true_positives, y.sum()).proportion_ci(method="wilson")
            assert [found.recall.low, found.recall.high] == approx(wilson)


def test_a_threshold_acts_at_or_above_it_to_fifteen_digits():
    frame = pd.DataFrame({"p": [0, 0.299999999999999, 0.29999999999999993, 0.3, 1], "y": 1})
    found = evaluated(frame, thresholds=[0, 0.3, 1]).models[0].thresholds
    assert [each.true_positives for each in found] == [5, 3, 1]
    assert (found[0].npv.value, found[1].specificity.value, found[2].net_benefit.value) == (None, None, None)


@weightings
@pytest.mark.parametrize("scale", [1, 0.01])
def test_murphy_and_decision_curves(weight, scale):
    frame = forecasts()
    frame["p"] = (frame.p * scale).round(4)
    model = evaluated(frame, weight=weight).models[0]
    p, y, w = frame.p.to_numpy(), frame.y.to_numpy(), frame.w if weight else None
    at = np.array(model.curves.murphy.x)[:, None]
    for curve, by_record in (
        (model.curves.murphy, np.where(p >= at, at * (1 - y), (1 - at) * y)),
        (model.curves.net_benefit, (p >= at) * (y - (1 - y) * at / (1 - at))),
        (model.curves.net_benefit_of_all, y - (1 - y) * at / (1 - at)),
    ):
        assert curve.y == approx(np.average(by_record, axis=1, weights=w), abs=1e-7)
    shares = np.histogram(p, model.curves.spread.x, weights=w)[0]
    assert model.curves.spread.y == approx(shares / shares.sum(), abs=1e-7)
    if scale == 1:
        assert 2 * np.mean(model.curves.murphy.y) == approx(model.brier.value, abs=0.005)


@weightings
def test_the_workload_adds_up_by_segment_and_by_period(weight):
    frame = forecasts()
    results = evaluated(frame, weight=weight, segments=["kind"], issued_at="day", horizon="30d", as_of="2025-04-30")
    frame = frame.assign(ends=frame.day + pd.Timedelta("30D"), w=frame.w if weight else 1)
    pending = frame[frame.ends > "2025-04-30"].eval("expected = w * p")
    total = results.models[0].expected_pending_events
    assert total.value == approx(pending.expected.sum())
    assert total.se == approx(np.sqrt((pending.w**2 * pending.p * (1 - pending.p)).sum()))
    assert results.pending.mean_forecast == approx(np.average(pending.p, weights=pending.w))
    for column, labels in (("kind", pending.kind), (None, pending.ends.dt.strftime("%G-W%V"))):
        found = {line.value: line.expected.value for line in results.workload if line.column == column}
        assert found == approx(pending.expected.groupby(labels).sum().to_dict())


@pytest.mark.parametrize("size", [1, 10, 50, 400])
def test_the_range_of_events_holds_small_counts_too(size):
    design = scored(np.zeros(40), np.arange(40) % 2).design
    for p in (0.002, 0.01, 0.02, 0.06, 0.1, 0.3, 0.9, 0.99):
        found = expected_events(np.full(size, p), scored([p] * size, [0] * size).design, Luck(design))
        count = stats.binom(size, p)
        assert count.cdf(found.high) - count.cdf(np.ceil(found.low) - 1) > 0.93
        assert found.high - found.low < count.ppf(0.975) - count.ppf(0.025) + 2.5


def test_clusters_widen_the_range_of_events():
    frame = forecasts().assign(group=range(300)).astype({"y": float})
    frame.loc[200:, "y"] = None
    once = evaluated(frame).models[0].expected_pending_events
    copied = evaluated(pd.concat([frame] * 4), cluster="group").models[0].expected_pending_events
    assert copied.se == approx(4 * once.se, rel=0.01)


def test_criteria_include_their_limits_and_are_undetermined_without_a_figure():
    frame = pd.DataFrame({"p": [0.1, 0.8, 0.6, 0.3], "y": [0, 1, 1, 0]})
    criteria = [
        ({"statistic": "brier", "max": 0.075}, "met"),
        ({"statistic": "brier", "max": 0.0749}, "not_met"),
        ({"statistic": "skill", "min": 0.7, "max": 0.7}, "met"),
        ({"statistic": "counts.scored", "min": 5}, "not_met"),
        ({"statistic": "prevalence", "min": 0.5}, "met"),
        ({"statistic": "skill.low", "min": 0}, "undetermined"),
        ({"statistic": "slope", "min": 0}, "undetermined"),
    ]
    judged = evaluated(frame, criteria=[criterion for criterion, _ in criteria]).criteria
    assert [each.status for each in judged] == [status for _, status in criteria]
    assert all(each.why for each in judged[-2:])
