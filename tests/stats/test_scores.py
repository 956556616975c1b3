"""The score and what is built on it, against exact arithmetic and scikit-learn."""

import random
from decimal import Decimal
from fractions import Fraction
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn import metrics
from support.samples import evaluated, forecasts, weightings

import brier_report
from brier_report.base.database import connect, literal
from brier_report.evidence.exact import moments, readable

pytestmark = pytest.mark.quick

DATABASE = connect()


def exact_score(rows):
    return sum(Fraction(w) * (Fraction(p) - y) ** 2 for p, y, w in rows) / sum(Fraction(w) for *_, w in rows)


def table(rows):
    return "id,p,y,w\n" + "".join(f"r{place},{p},{y},{w}\n" for place, (p, y, w) in enumerate(rows))


def digits(most):
    return st.text("0123456789", min_size=1, max_size=most)


def decimal_texts(most):
    return st.one_of(
        st.sampled_from(["0", "1", "1.0", "1.", ".5", "0e5", "1e0", "5e-1", "0.05e+1"]),
        digits(most).map("0.{}".format),
        st.builds("{}.{}e-{}".format, st.integers(1, 9), digits(most), st.integers(1, 320)),
    )


def weight_texts(most):
    return st.one_of(
        digits(most),
        st.builds("{}.{}".format, digits(4), digits(most)),
        st.builds("{}e{}".format, digits(most), st.integers(-20, 9)),
    )


@pytest.mark.parametrize("most", [4, 8, 9, 17, 18, 19, 40])
@given(data=st.data())
def test_sums_of_decimals_are_exact(most, data):
    rows = data.draw(st.lists(st.tuples(decimal_texts(most), weight_texts(most)), min_size=1, max_size=3))
    relation = f"(VALUES {', '.join(f'({literal(p)}, {literal(w)})' for p, w in rows)}) t(p, w)"
    weighted = data.draw(st.booleans())
    found = moments(DATABASE, f"(FROM {relation})", "p", "w" if weighted else None, [])[()]
    sums = [sum(Fraction(w if weighted else 1) * Fraction(p) ** power for p, w in rows) for power in range(3)]
    assert [found.n, found.weight, found.first, found.second] == [len(rows), *sums]


@pytest.mark.parametrize("places", range(1, 24))
def test_the_largest_digits_of_every_length_do_not_overflow(places):
    p, w = "0." + "9" * places, "9" * places
    found = moments(DATABASE, f"(SELECT '{p}' AS p, '{w}' AS w FROM range(1000))", "p", "w", [])[()]
    assert found.second == 1000 * Fraction(w) * Fraction(p) ** 2


@pytest.mark.parametrize(
    "rows",
    [
        [("0.1", 0, "1"), ("0.8", 1, "2.5"), ("0.6", 1, "0.125")],
        [("0.123456789012345678901234567", 1, "3"), ("1e-30", 0, "1e3"), ("2.5E-1", 1, "7e-2")],
        [("0.3", 1, "1e-50"), ("0.7", 0, "1e50"), ("1", 0, "0")],
        [("0.3", 1, "12345678901234567890.5"), ("0.7", 0, "-0"), ("0.2", 0, "-0.0")],
    ],
)
def test_the_weighted_score_is_exact(study, rows):
    model = brier_report.check(study(table(rows), forecasts={"weight": "w"})).models[0]
    assert model.brier.value == float(exact_score(rows))
    assert model.brier_exact == readable(exact_score(rows))


def test_a_weight_too_small_for_a_float_is_zero_in_every_figure(study):
    results = brier_report.check(study(table([("0.3", 1, "1e-400")]), forecasts={"weight": "w"}))
    assert results.counts.zero_weight == 1
    assert results.models[0].brier.value is None


def test_a_float_counts_as_its_shortest_text():
    rng = random.Random(0)
    rows = [(repr(rng.random() ** 6), rng.randrange(2), 1) for _ in range(200)]
    frame = pd.DataFrame([(float(p), y) for p, y, _ in rows], columns=["p", "y"])
    assert evaluated(frame).models[0].brier.value == float(exact_score(rows))


@weightings
def test_bounds_are_the_extremes_over_every_way_that_open_records_could_end(study, weight):
    rows = [("0.2", 0, 2), ("0.8", 1, 1), ("0.6", "", 3), ("0.15", "", 1), ("0.5", "", 5), ("0.9", "void", 2)]
    results = brier_report.check(study(table(rows), event={"void": "void"}, forecasts={"weight": weight}))
    rows = [(p, y, w if weight else 1) for p, y, w in rows]
    model = results.models[0]
    for bounds, still_open in ((model.pending_bounds, rows[2:5]), (model.pending_and_void_bounds, rows[2:])):
        scores = [
            exact_score(rows[:2] + [(p, y, w) for (p, _, w), y in zip(still_open, outcomes, strict=True)])
            for outcomes in product((0, 1), repeat=len(still_open))
        ]
        assert (bounds.low, bounds.high) == (float(min(scores)), float(max(scores)))


@weightings
def test_baselines_skill_and_rivals(weight):
    frame = forecasts()
    w = frame.w if weight else None
    baselines = [{"constant": 0.3}, {"column": "q"}]
    first, second = evaluated(frame.assign(r=frame.q), ["p", "r"], weight=weight, baselines=baselines).models
    ours = metrics.brier_score_loss(frame.y, frame.p, sample_weight=w)
    assert first.brier.value == approx(ours)
    references = [np.full(len(frame), 0.3), frame.q, np.full(len(frame), np.average(frame.y, weights=w))]
    for found, reference in zip(first.baselines, references, strict=True):
        theirs = metrics.brier_score_loss(frame.y, reference, sample_weight=w)
        expected = [theirs, ours - theirs, 1 - ours / theirs]
        assert [found.brier.value, found.difference.value, found.skill.value] == approx(expected)
    assert first.baselines[-1].skill.value == approx(metrics.r2_score(frame.y, frame.p, sample_weight=w))
    assert second.versus_first.value == approx(metrics.brier_score_loss(frame.y, frame.q, sample_weight=w) - ours)


@weightings
@pytest.mark.parametrize("places", [1, 12])
def test_ranking_and_log_loss(weight, places):
    frame = forecasts(places=places)
    model, w = evaluated(frame, weight=weight).models[0], frame.w if weight else None
    assert model.auc.value == approx(metrics.roc_auc_score(frame.y, frame.p, sample_weight=w))
    assert model.average_precision.value == approx(metrics.average_precision_score(frame.y, frame.p, sample_weight=w))
    assert model.log_loss.value == approx(metrics.log_loss(frame.y, frame.p, sample_weight=w))


@weightings
def test_roc_and_precision_recall_curves(weight):
    frame = forecasts()
    curves, w = evaluated(frame, weight=weight).models[0].curves, frame.w if weight else None
    alarms, hits, _ = metrics.roc_curve(frame.y, frame.p, sample_weight=w, drop_intermediate=False)
    assert [*curves.roc.x, *curves.roc.y] == approx([*alarms, *hits], abs=1e-7)
    precision, recall, _ = metrics.precision_recall_curve(frame.y, frame.p, sample_weight=w)
    assert curves.precision_recall.x == approx(recall[-2::-1], abs=1e-7)
    assert curves.precision_recall.y == approx(precision[-2::-1], abs=1e-7)


def test_log_loss_is_never_clipped():
    loss = evaluated(pd.DataFrame({"p": [1, 0.5], "y": [0, 1]})).models[0].log_loss
    assert loss.value is None
    assert "infinite" in loss.why
    loss = evaluated(pd.DataFrame({"p": [1e-300, 0], "y": [1, 0]})).models[0].log_loss
    assert loss.value == approx(150 * np.log(10))


@weightings
@pytest.mark.parametrize("places", [1, 12])
def test_concentration_and_largest_contributions(weight, places):
    frame = forecasts(places=places)
    results, w = evaluated(frame, weight=weight), frame.w if weight else np.ones(len(frame))
    parts = np.sort(w * (frame.p - frame.y) ** 2 / w.sum())[::-1]
    assert [each.records for each in results.concentration] == [3, 30]
    shares = [parts[:count].sum() / parts.sum() for count in (3, 30)]
    assert [each.error_share for each in results.concentration] == approx(shares)
    assert [each.contribution for each in results.contributions] == approx(parts[:20])
    row = results.worked_row
    assert Fraction(Decimal(row.square)) == (Fraction(row.probability) - row.outcome) ** 2


@pytest.mark.parametrize(
    "keys", [{}, {"weight": "w"}, {"cluster": "group", "weight": "w"}, {"issued_at": "day", "serial": True}]
)
@pytest.mark.parametrize("recalibrate", [[], ["platt", "isotonic"]])
def test_the_order_of_rows_changes_no_bit(keys, recalibrate):
    frame = forecasts()
    frame.loc[::9, "group"] = None
    keys = keys | {"segments": ["kind"], "thresholds": [0.3], "recalibrate": recalibrate}
    ours, shuffled = (evaluated(rows, **keys) for rows in (frame, frame.sample(frac=1, random_state=1)))
    assert (ours.models, ours.concentration) == (shuffled.models, shuffled.concentration)
