"""The whole cohort's dependence, carried over to segments with few events and to pending records."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from support.samples import evaluated, scored

from brier_report.stats.calibration import observed_to_expected
from brier_report.stats.correlation import Correlation

pytestmark = pytest.mark.quick


def copying(units, share, rng, p=0.2):
    """Each record takes its unit's draw with this chance, so two of one unit have a correlation of share²."""
    draws = np.where(rng.random(len(units)) < share, rng.random(units.max() + 1)[units], rng.random(len(units)))
    return draws < p


@pytest.mark.parametrize("share", [0, 0.5, 1])
def test_the_factor_is_the_design_effect_of_the_other_rows(share):
    units, p = np.arange(100_000) // 5, np.full(100_000, 0.2)
    whole = scored(p, copying(units, share, np.random.default_rng(0)), units=units, kind="clustered")
    larger = scored(p[:60], np.zeros(60), units=np.arange(60) // 20, kind="clustered")
    assert Correlation.of(whole.design, p).factor(larger.design, p[:60]) == approx(1 + 19 * share**2, abs=0.3)


@pytest.mark.parametrize("keys", [{"serial": True}, {"cluster": "week"}], ids=["serial", "clustered"])
@pytest.mark.parametrize(("events", "flag"), [(0, "too_high"), (5, "too_high"), (248, "too_low")])
def test_a_month_far_from_its_forecasts_is_flagged_however_few_its_events_or_non_events(keys, events, flag):
    days = pd.date_range("2026-01-01", "2026-08-31").repeat(8)
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({"day": days, "week": days.day_of_year // 7, "p": 0.2, "y": rng.random(len(days)) < 0.2})
    frame.loc[days.month == 8, "y"] = rng.permutation(248) < events
    *others, august = evaluated(frame, issued_at="day", **keys).models[0].periods
    assert august.flags == [f"forecasts_{flag}"]
    assert not any(each.flags for each in others)


@pytest.mark.parametrize("kind", ["serial", "clustered"])
def test_units_that_move_as_one_are_seldom_called_biased(kind):
    rng, units, p_values = np.random.default_rng(2), np.arange(4000) // 40, []
    for _ in range(60):
        whole = scored(np.full(4000, 0.2), copying(units, 0.7, rng), units=units, kind=kind)
        parts = (whole.subset(units // 2 == part).sample(0) for part in range(0, 50, 5))
        p_values += [observed_to_expected(part).p_value for part in parts]
    for level in (0.05, 0.005):
        assert np.sum(np.array(p_values) < level) <= stats.binom.ppf(0.99, 600, level)


@pytest.mark.parametrize("scored_size", [1, 5])
def test_the_range_of_events_allows_for_the_pending_records_own_clusters(scored_size):
    group = np.append(np.arange(1000) // scored_size, 1000 + np.arange(1000) // 100)
    y = np.where(group < 1000, copying(group, 1, np.random.default_rng(3)), np.nan)
    model = evaluated(pd.DataFrame({"p": 0.2, "y": y, "group": group}), cluster="group").models[0]
    clusters = stats.binom(10, 0.2)
    for found in (model.expected_pending_events, model.adjusted_pending_events):
        assert clusters.cdf(found.high / 100) - clusters.cdf(np.ceil(found.low / 100) - 1) > 0.95
        assert found.high < 100 * clusters.ppf(0.9999)
