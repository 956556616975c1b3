"""A cohort too small for intervals is still tested against its own forecasts."""

import pytest
from scipy.stats import binom
from support.truths import report_of, text_of

from brier_report import evaluate


def constant(p, events, size, **keys):
    return evaluate(probability=[p] * size, outcome=[1] * events + [0] * (size - events), **keys)


@pytest.mark.parametrize(
    ("p", "events", "size", "claim", "opposite", "counts"),
    [
        (0.0027, 9, 300, "too low", "too high", "9 events against 0.81 expected"),
        (0.134, 0, 1000, "too high", "too low", "0 events against 134.0 expected"),
        (0.9, 298, 300, "too low", "too high", "298 events against 270.0 expected"),
        (0.999, 291, 300, "too high", "too low", "291 events against 299.7 expected"),
    ],
)
def test_a_clear_bias_is_named_in_the_summary_and_agrees_with_the_flag(p, events, size, claim, opposite, counts):
    report = constant(p, events, size, segments={"shop": ["only"] * size})
    assert report.brier.low is None
    assert counts in report.conclusion
    assert f"Overall the forecasts are {claim}" in text_of(report, "summary").replace("a little ", "")
    for section in ("baselines", "calibration"):
        assert f"{claim} on the whole" in text_of(report, section)
        assert f"{opposite} on the whole" not in text_of(report, section)
    assert f"(forecasts {claim})" in text_of(report, "segments")
    assert "says nothing about calibration" not in text_of(report, "calibration")
    assert "is still tested" in text_of(report, "limitations")


@pytest.mark.parametrize("events", range(10))
def test_the_verdict_follows_the_binomial_tails(events):
    report, tails = constant(0.01, events, 400), binom(400, 0.01)
    assert ("too low" in report.conclusion) == (tails.sf(events - 1) < 0.025)
    assert ("too high" in report.conclusion) == (tails.cdf(events) < 0.025)
    assert ("no clear bias" in text_of(report, "calibration")) == ("on the whole" not in report.conclusion)


def test_forecasts_that_rule_out_an_event_that_came_are_too_low():
    report = constant(0, 2, 50)
    for text in (report.conclusion, text_of(report, "calibration")):
        assert "too low on the whole" in text
        assert "too high on the whole" not in text


def test_weighted_events_are_set_against_weighted_forecasts():
    assert "18.0 weighted events against 1.62 expected" in constant(0.0027, 9, 300, weight=[2] * 300).conclusion


def test_uneven_weights_count_as_the_events_that_they_are_worth():
    # In each class one record in ten weighs 10: Kish's count is 19² ÷ 109 for every ten records.
    uneven = text_of(constant(0.1, 100, 1000, weight=([10] + [1] * 9) * 100), "limitations")
    assert "With only 100 records with the event and 900 without (worth 33.1 and 298.1 of equal weight)" in uneven
    assert "With only" not in text_of(constant(0.1, 100, 1000, weight=[3] * 1000), "limitations")


def test_a_gap_over_time_only_suggests_drift():
    text = text_of(report_of("true", issued_at="at"), "over_time")
    assert "A gap that opens and lasts suggests drift" in text
    assert "is drift" not in text
