"""Whatever the records, every figure is a finite number or a reason, and nothing warns."""

import json
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import brier_report
from brier_report.results import plain
from brier_report.stats import calibration, decisions, losses, pending, ranking
from brier_report.stats.events import Events, with_event_weight
from brier_report.stats.logistic import Regression
from brier_report.stats.sample import Sample, ScoredEvents
from brier_report.stats.uncertainty import Plan, ones

pytestmark = pytest.mark.quick

EDGES = [0, 1, 0.5, 0.3, 0.30000000000000004, 5e-324, 1e-300, 1e-160, 1e-99, 1e-17, 1 - 1e-16, 1 - 1e-15]
WEIGHTS = [0, 1e-50, 1e-9, 1, 3, 1e9, 1e50]
EVERYTHING = {"segments": ["kind"], "thresholds": [0, 0.3, 1], "recalibrate": ["platt", "isotonic"]}


def few_of(values, size, rng):
    return rng.choices(rng.sample(values, min(len(values), rng.choice([1, 2, 2, 3, 5, 99]))), k=size)


def probabilities(y, rng):
    ordinary = [rng.random() for _ in y]
    if rng.random() < 0.7:
        return few_of(rng.choice([EDGES, EDGES, ordinary, EDGES + ordinary]), len(y), rng)
    sides = rng.sample(EDGES, 2)
    separated = [(p + bool(each)) / 2 for p, each in zip(ordinary, y, strict=True)]
    separated = rng.choice([separated, [sides[bool(each)] for each in y]])
    return [rng.choice([separated[0], *EDGES]), *separated[1:]]


def weights(y, rng):
    by_outcome = rng.sample(WEIGHTS, 2)
    return few_of(WEIGHTS, len(y), rng) if rng.random() < 0.7 else [by_outcome[bool(each)] for each in y]


def random_study(rng):
    size = rng.choice([1, 2, 5, 24, 40, 80, 80])
    y = rng.choices(rng.choice([[0], [1], [None], *[[0, 1]] * 6, *[[0, 0, 1, 1, None]] * 3]), k=size)
    days = pd.date_range("2025-01-01", periods=90, freq=rng.choice(["h", "D", "MS"]))
    columns = {
        "y": pd.array(y, "Int8"),
        "w": weights(y, rng),
        "kind": few_of(["a", "b", None], size, rng),
        "group": few_of([None, *map(str, range(90))], size, rng),
        "day": few_of(list(days), size, rng),
    }
    keys = {"probability": rng.choice(["p", ["p", "q"]]), "weight": rng.choice([None, "w"])}
    serial, window = {"issued_at": "day", "serial": True}, {"horizon": rng.choice(["1d", "1y"]), "as_of": "2035-01-01"}
    keys |= rng.choice([{}, {}, {"cluster": "group"}, serial, serial | window])
    keys["baselines"] = rng.choice([[], [{"column": "r"}], [{"constant": rng.choice([0, 1, 1e-60])}]])
    keys["bands"] = rng.choice([10, 1, [0, 0.3, 1], {"quantiles": 4}, {"column": "kind"}])
    keys["level"] = rng.choice([0.5, 0.95, 0.9999])
    return pd.DataFrame(columns | {name: probabilities(y, rng) for name in "pqr"}), keys | EVERYTHING


def assert_sound(node, path=""):
    if isinstance(node, dict):
        if "value" in node and "statistic" not in node and "pending_share" not in node:
            assert node["value"] is not None or node.get("why"), path
            if node.get("low") is not None:
                slack = 1e-9 * max(1, abs(node["value"]))
                assert node["low"] - slack <= node["value"] <= node["high"] + slack, path
            assert 0 <= node.get("p_value", 0) <= 1, path
        for key, child in node.items():
            assert_sound(child, f"{path}.{key}")
    elif isinstance(node, list):
        for child in node:
            assert_sound(child, path)


def soundly(frame, keys, shown=False):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        report = brier_report.evaluate(frame, outcome="y", **keys)
        assert_sound(json.loads(report.results.to_json()))
        if shown:
            assert report._repr_html_()
    model = report.model
    if model.brier.value is not None:
        assert model.mcb.value - model.dsc.value + model.unc.value == pytest.approx(model.brier.value, abs=1e-9)
    return model


@given(st.randoms(use_true_random=True))
def test_degenerate_records_give_numbers_or_reasons(rng):
    soundly(*random_study(rng))


@settings(max_examples=300)
@given(st.randoms(use_true_random=True))
def test_each_statistic_survives_degenerate_arrays(rng):
    """Without the reading of records, many more cases fit in the same time."""
    y = np.array(rng.choices([True, False], k=rng.choice([2, 5, 60, 60])))
    kind, weighted = rng.choice(["independent", "clustered", "serial"]), rng.random() < 0.5
    w = np.maximum(weights(y, rng), 1e-50) if weighted else ones(len(y))
    units = None if kind == "independent" else np.array(few_of(range(70), len(y), rng))
    p, q = (np.array(probabilities(y, rng), float) for _ in range(2))
    design = Events(Plan(kind, rng.choice([0.5, 0.9999]), weighted, rng.choice([1, 30])), w, units, y=y)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        design = with_event_weight(design, p)
        sample = ScoredEvents(design, [p]).sample(0)
        found = [
            *map(Regression(sample).estimate, (True, False)),
            *losses.Pair(Sample(design, p), q).compare(),
            *(each(sample) for each in (calibration.log_loss, ranking.auc, ranking.average_precision, calibration.ici)),
            calibration.observed_to_expected(sample),
            calibration.spiegelhalter_z(sample),
            decisions.decide(sample, 0.3, None),
            pending.expected_events(q, design, luck := pending.Luck.of(sample)),
            *pending.certain_forecasts(sample, q, luck),
            calibration.observed_to_expected(ScoredEvents(design, [p]).subset(slice(7)).sample(0)),
        ]
    assert_sound(json.loads(json.dumps(plain(found), allow_nan=False)))


@pytest.mark.parametrize(
    ("p", "y", "missing", "why"),
    [
        ([0.2, 0.7], [1, 1], "auc", "every outcome is the same"),
        ([0.3, 0.30000000000000004], [0, 1], "slope", "every forecast is the same"),
        ([0.2, 0.5, 0.5, 0.7], [0, 0, 1, 1], "slope", "separate"),
        ([0, 1, 1], [0, 1, 0], "intercept", "every forecast is 0 or 1"),
        ([0, 0], [0, 1], "observed_to_expected", "expect no event"),
        ([0.2, 0.7], [None, None], "brier", "no record is scored"),
    ],
)
def test_an_undefined_statistic_says_why_and_the_report_still_shows(p, y, missing, why):
    frame = pd.DataFrame({"p": p * 12, "y": pd.array(y * 12, "Int8"), "kind": "a"})
    shown = missing in ("auc", "intercept", "brier")
    estimate = getattr(soundly(frame, EVERYTHING | {"probability": "p"}, shown), missing)
    assert estimate.value is None
    assert why in estimate.why
