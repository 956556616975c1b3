"""Pending forecasts of 0 and 1, which no shift of log odds can move."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from support.samples import text_of

import brier_report
from brier_report.kinds.binary.sections import workload

pytestmark = pytest.mark.quick


def reported(*groups):
    """Each group is a forecast, and its numbers of events, non-events and pending records."""
    p = [forecast for forecast, *counts in groups for _ in range(sum(counts))]
    y = np.concatenate([np.repeat([1, 0, np.nan], counts) for _, *counts in groups])
    return brier_report.evaluate(probability=p, outcome=y)


def test_each_gets_the_rate_of_the_scored_records_with_the_same_forecast():
    report = reported((0, 40, 960, 500), (0.3, 60, 140, 100), (1, 90, 10, 50))
    found, adjustment = report.model.adjusted_pending_events, report.model.pending_adjustment
    assert found.value == approx(500 * 0.04 + 100 * 0.3 + 50 * 0.9)
    groups = [(0.04, 1000, 500), (0.3, 200, 100), (0.9, 100, 50)]
    variance = sum(rate * (1 - rate) * (pending + pending**2 / scored) for rate, scored, pending in groups)
    assert found.se == approx(variance**0.5, rel=0.01)
    zeros, ones = adjustment.certain
    assert (zeros.rate.low, zeros.rate.high) == approx(stats.binomtest(40, 1000).proportion_ci(method="wilson"))
    assert (adjustment.records, zeros.records, ones.records) == (200, 1000, 100)
    text = text_of(workload, report)
    assert "On the 200 scored records with a forecast other than 0 or 1, the forecasts showed no clear bias" in text
    assert "On the 1,000 scored records with a forecast of 0, the event rate was 4" in text
    assert "stands in for the 50 pending forecasts of 1." in text
    assert "either side of" not in text


def test_forecasts_that_are_all_certain_need_no_intercept():
    found = reported((0, 30, 270, 100), (1, 80, 20, 10)).model.adjusted_pending_events
    assert found.value == approx(100 * 0.1 + 10 * 0.8)
    assert found.low < found.value < found.high


def test_a_forecast_of_0_that_has_never_failed_may_yet():
    found = reported((0, 0, 100, 1000), (0.5, 50, 50, 0)).model.adjusted_pending_events
    assert (found.value, found.low) == (0, 0)
    assert found.high == approx(1000 * stats.binomtest(0, 100).proportion_ci(method="wilson").high)


@pytest.mark.parametrize("forecast", [0, 1])
def test_with_no_like_scored_record_the_forecast_stands_and_the_report_says_so(forecast):
    report = reported((forecast, 0, 0, 20), (0.5, 50, 50, 10))
    assert report.model.adjusted_pending_events.value == approx(5 + 20 * forecast)
    assert f"so nothing corrects the 20 pending forecasts of {forecast}." in text_of(workload, report)
