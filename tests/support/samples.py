"""Seeded samples of forecasts, and the libraries that check their statistics."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import fft, special, stats
from sklearn.isotonic import IsotonicRegression

import brier_report
from brier_report.presentation.blocks import Paragraph
from brier_report.stats.events import Events
from brier_report.stats.sample import ScoredEvents
from brier_report.stats.uncertainty import Plan, ones


def forecasts(size=300, seed=0, places=2):
    """Miscalibrated forecasts with ties, a rival, weights, clusters, dates and a segment."""
    rng = np.random.default_rng(seed)
    log_odds = rng.normal(-0.7, 1.1, size)
    p, q = (1 / (1 + np.exp(-x)) for x in (1.3 * log_odds + 0.2, log_odds + rng.normal(0, 0.8, size)))
    columns = {
        "p": np.clip(p.round(places), 10.0**-places, 1 - 10.0**-places),
        "q": np.clip(q.round(places), 10.0**-places, 1 - 10.0**-places),
        "y": (rng.random(size) < 1 / (1 + np.exp(-log_odds))).astype(int),
        "w": rng.uniform(0.2, 4, size).round(2),
        "group": rng.integers(0, size // 5, size),
        "day": pd.Timestamp("2025-01-01") + pd.to_timedelta(rng.integers(0, 120, size), unit="D"),
        "kind": rng.choice(["a", "b", "c"], size),
    }
    return pd.DataFrame(columns)


def evaluated(frame, probability="p", **keys):
    return brier_report.evaluate(frame, probability=probability, outcome="y", **keys).results


weightings = pytest.mark.parametrize("weight", [None, "w"])


SERIAL = {"issued_at": "day", "serial": True}

DESIGNS = {
    "independent": {},
    "weighted": {"weight": "w"},
    "clustered": {"cluster": "group"},
    "weighted clusters": {"weight": "w", "cluster": "group"},
    "serial": SERIAL,
    "weighted serial": SERIAL | {"weight": "w"},
}

designs = pytest.mark.parametrize("keys", DESIGNS.values(), ids=DESIGNS)


def weights(frame, keys):
    return frame.w.to_numpy() if "weight" in keys else np.ones(len(frame))


def error_of_mean(values, frame, keys):
    """The standard error of a weighted mean, and its degrees of freedom."""
    values, w = np.asarray(values, float), weights(frame, keys)
    if "serial" in keys:
        sums = pd.Series(w * (values - np.average(values, weights=w)) / w.sum()).groupby(frame.day.to_numpy()).sum()
        freedom = int(0.4 * len(sums) ** (2 / 3))
        return np.sqrt(np.mean(fft.dct(sums.to_numpy())[1 : freedom + 1] ** 2) / 2), freedom
    regression = sm.WLS(values, np.ones(len(values)), weights=w)
    if "cluster" in keys:
        fitted = regression.fit(cov_type="cluster", cov_kwds={"groups": frame.group.to_numpy()})
        w = pd.Series(w).groupby(frame.group.to_numpy()).sum()
    else:
        fitted = regression.fit(cov_type="HC1")
    return fitted.bse[0], int(w.sum() ** 2 / (w * w).sum()) - 1


def assert_t_or_more_cautious(found, null, df, level=0.95):
    """The interval is Student's, unless the tail test overturns that verdict. Then it reaches the null."""
    p_value = 2 * stats.t.sf(abs(found.value - null) / found.se, df)
    low, high = stats.t.interval(level, df, found.value, found.se)
    assert found.p_value >= p_value * (1 - 1e-4)
    if (found.p_value < 1 - level) == (p_value < 1 - level):
        assert [found.low, found.high] == approx([low, high])
    else:
        assert found.low <= min(low, null) + 1e-9
        assert found.high >= max(high, null) - 1e-9


def stated_freedom(found):
    return int(re.search(r"t\((\d+)\)", found.method)[1])


METHODS = ["platt", "isotonic"]


def scored(p, y, w=None, units=None, kind="independent", overlap=1):
    plan = Plan(kind, weighted=w is not None, overlap=overlap)
    w = ones(len(y)) if w is None else np.array(w, float)
    return ScoredEvents(Events(plan, w, units, y=np.array(y, bool)), [np.array(p, float)])


def logistic(p, y, w=None):
    design = sm.add_constant(special.logit(np.asarray(p)))
    return sm.GLM(np.asarray(y), design, sm.families.Binomial(), var_weights=w).fit(tol=1e-12)


def mapped_by_libraries(method, p, y, w, new):
    if method == "platt":
        intercept, slope = logistic(p, y, w).params
        return special.expit(intercept + slope * special.logit(new))
    return IsotonicRegression(out_of_bounds="clip").fit(p, y, w).predict(new)


def blocks_of(section, report):
    return section.blocks(report._evaluated)


def text_of(section, report):
    return " ".join(block.line for block in blocks_of(section, report) if isinstance(block, Paragraph))
