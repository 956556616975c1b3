"""The pending events, corrected for the forecasts' recent bias."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import special
from support.samples import blocks_of, text_of

import brier_report
from brier_report.kinds.binary.sections import workload
from brier_report.presentation.blocks import Table

pytestmark = pytest.mark.quick


def year(bias, size=600, seed=0):
    """Eleven scored months and a pending one. `bias` gives each month's true log odds less the forecasts'."""
    rng = np.random.default_rng(seed)
    month = np.repeat(np.arange(12), size)
    p = special.expit(rng.normal(-0.8, 1, len(month))).round(4)
    truth = special.expit(special.logit(p) + np.broadcast_to(bias, 12)[month])
    days = pd.to_datetime({"year": 2026, "month": month + 1, "day": rng.integers(1, 29, len(month))})
    frame = pd.DataFrame(
        {"p": p, "truth": truth, "day": days, "month": month, "w": rng.uniform(0.5, 2, len(p)).round(2)}
    )
    return frame.assign(y=np.where(month < 11, rng.random(len(p)) < truth, np.nan), kind=rng.choice(["a", "b"], len(p)))


def reported(frame, **keys):
    return brier_report.evaluate(frame, probability="p", outcome="y", **keys)


@pytest.mark.parametrize("weight", [None, "w"])
@pytest.mark.parametrize(("issued_at", "first_month", "since"), [(None, 0, None), ("day", 10, "2026-11")])
def test_the_shift_is_the_recent_intercept_and_its_error_is_in_the_range(weight, issued_at, first_month, since):
    frame = year(0.5)
    model = reported(frame, weight=weight, issued_at=issued_at).model
    frame["w"] = frame.w if weight else 1.0
    recent, pending = frame[frame.month.between(first_month, 10)], frame[frame.month == 11]
    offset, family = special.logit(recent.p), sm.families.Binomial()
    fit = sm.GLM(recent.y, np.ones(len(recent)), family, offset=offset, var_weights=recent.w).fit(cov_type="HC0")
    q, w = special.expit(special.logit(pending.p) + fit.params.iloc[0]), pending.w
    se = np.hypot(np.sqrt(w**2 @ (q * (1 - q))), fit.bse.iloc[0] * (w @ (q * (1 - q))))
    found = model.adjusted_pending_events
    assert (model.pending_adjustment.since, model.pending_adjustment.records) == (since, len(recent))
    assert [found.value, model.expected_pending_events.value] == approx([w @ q, w @ pending.p])
    assert [found.se, found.value - found.low, found.high - found.value] == approx([se, 1.96 * se, 1.96 * se], rel=0.03)


def test_a_bias_that_began_lately_is_followed():
    frame = year([0] * 8 + [0.9] * 4)
    found, truth = reported(frame, issued_at="day").model, frame.truth[frame.month == 11].sum()
    assert found.expected_pending_events.high < found.adjusted_pending_events.low < truth
    assert truth < found.adjusted_pending_events.high


@pytest.mark.parametrize(
    ("bias", "said"),
    [(0.7, "too low, so expect more than"), (-0.7, "too high, so expect fewer than"), (0, "no clear bias either way")],
)
def test_the_section_leads_with_the_adjusted_count_and_says_which_way_it_moved(bias, said):
    report = reported(year(bias), issued_at="day")
    text = text_of(workload, report)
    assert text.startswith(f"The 600 pending records should bring {report.model.adjusted_pending_events.value:.1f} ")
    assert said in text


def test_the_tables_add_up_to_the_adjusted_count():
    report = reported(year(0.7), issued_at="day", horizon="35d", as_of="2026-12-31", segments=["kind"], weight="w")
    tables = [block for block in blocks_of(workload, report) if isinstance(block, Table)]
    assert len(tables) == 2
    for table in tables:
        shown = [float(row[table.header.index("Expected events")]) for row in table.rows]
        assert sum(shown) == approx(report.model.adjusted_pending_events.value, abs=0.05 * len(shown))


def test_too_few_events_correct_nothing():
    report = reported(year(0, size=1))
    assert report.model.adjusted_pending_events.value is None
    assert "not corrected for any bias, because there are fewer than 10" in text_of(workload, report)


def test_nothing_pending_brings_nothing():
    model = reported(year(0.5, size=20).dropna()).model
    assert (model.adjusted_pending_events.value, model.pending_adjustment) == (0, None)
