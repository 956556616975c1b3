"""Calibration and recalibration, against scikit-learn, statsmodels and SciPy."""

from decimal import Context, Decimal

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import optimize, special, stats
from sklearn.isotonic import IsotonicRegression
from sklearn.metrics import brier_score_loss, log_loss
from support.samples import (
    METHODS,
    assert_t_or_more_cautious,
    designs,
    error_of_mean,
    evaluated,
    forecasts,
    logistic,
    mapped_by_libraries,
    scored,
    stated_freedom,
    weightings,
    weights,
)

import brier_report
from brier_report.kinds.binary import recalibration
from brier_report.stats import calibration, isotonic
from brier_report.stats.logistic import Regression, fit_line
from brier_report.stats.sample import Sample, tied
from brier_report.stats.stretches import Stretches

pytestmark = pytest.mark.quick


@weightings
@pytest.mark.parametrize("places", [1, 12])
def test_the_decomposition(weight, places):
    frame = forecasts(places=places)
    model, w = evaluated(frame, weight=weight).models[0], frame.w if weight else None
    fitted = IsotonicRegression().fit(frame.p, frame.y, w)
    flat = np.full(len(frame), np.average(frame.y, weights=w))
    issued, best, unc = (
        brier_score_loss(frame.y, p, sample_weight=w) for p in (frame.p, fitted.predict(frame.p), flat)
    )
    assert [model.mcb.value, model.dsc.value, model.unc.value] == approx([issued - best, unc - best, unc])
    drawn = model.curves.reliability
    assert np.interp(frame.p.round(7), drawn.x, drawn.y) == approx(fitted.predict(frame.p), abs=1e-6)


@given(st.lists(st.tuples(st.integers(0, 10), st.booleans(), st.integers(1, 50)), min_size=1, max_size=40))
def test_the_isotonic_fit_pools_ties(rows):
    tenths, y, w = np.transpose(rows)
    fitted = isotonic.fit(scored(tenths / 10, y, w).sample(0).levels)
    assert np.interp(tenths / 10, *fitted.knots()) == approx(
        IsotonicRegression().fit_transform(tenths, y, sample_weight=w)
    )


def test_a_block_that_swallows_its_neighbours_one_by_one():
    rates, w = np.append(np.linspace(0.1, 0.9, 5000), 0), np.append(np.ones(5000), 3000)
    starts, events, weight = isotonic._pool(rates * w, w)
    assert 1 < len(starts) < 4000
    fitted = np.repeat(events / weight, np.diff(starts, append=len(w)))
    assert fitted == approx(optimize.isotonic_regression(rates, weights=w).x)


def test_the_consistency_band_of_well_spaced_forecasts_is_binomial():
    p = np.repeat([0.1, 0.5, 0.9], 200)
    sample = scored(p, np.arange(600) % 2).sample(0)
    band = isotonic.consistency_band(sample)
    for edge, share in zip(band, (0.025, 0.975), strict=True):
        assert edge.y == approx(stats.binom.ppf(share, 200, edge.x) / 200, abs=0.011)
    assert band == isotonic.consistency_band(sample)


@designs
def test_slope_intercept_and_spiegelhalter(keys):
    frame = forecasts()
    model, w = evaluated(frame, **keys).models[0], weights(frame, keys)
    p, y, x = frame.p.to_numpy(), frame.y.to_numpy(), special.logit(frame.p.to_numpy())
    shifted = sm.GLM(y, np.ones(len(y)), sm.families.Binomial(), offset=x, var_weights=w).fit(tol=1e-12)
    for found, fitted, null in ((model.slope, logistic(p, y, w), 1), (model.intercept, shifted, 0)):
        influence = fitted.model.score_obs(fitted.params, scale=1) @ fitted.cov_params()[:, -1] / w * w.sum()
        se, df = error_of_mean(influence, frame, keys)
        assert [found.value, found.se] == approx([fitted.params[-1], se])
        assert stated_freedom(found) <= df if keys and null else stated_freedom(found) == df
        assert_t_or_more_cautious(found, null, stated_freedom(found))
    assert (model.curves.consistency_low is None) == bool(keys)

    terms = (y - p) * (1 - 2 * p)
    se, df = error_of_mean(terms, frame, keys)
    if not keys:
        se, df = np.sqrt(((1 - 2 * p) ** 2 * p * (1 - p)).sum()) / len(p), np.inf
    z = np.average(terms, weights=w) / se
    assert [model.spiegelhalter_z.value, model.spiegelhalter_z.p_value] == approx([z, 2 * stats.t.sf(abs(z), df)])


@weightings
def test_the_slope_of_many_forecasts_does_not_show_its_grouped_start(weight):
    frame = forecasts(30_000, places=12)
    w = frame.w.to_numpy() if weight else None
    line = fit_line(scored(frame.p, frame.y, w).sample(0).tally, free_slope=True)
    assert [line.intercept, line.slope] == approx(logistic(frame.p, frame.y, w).params, rel=1e-9)


@pytest.mark.parametrize("outlier", [1e-300, 1e-30, 1 - 1e-16])
def test_one_wild_forecast_does_not_stop_the_fit(outlier):
    frame = forecasts()
    frame.loc[0, ["p", "y"]] = outlier, int(outlier < 0.5)
    line, x = fit_line(scored(frame.p, frame.y).sample(0).tally, free_slope=True), special.logit(frame.p)
    residual = frame.y - special.expit(line.intercept + line.slope * x)
    assert [residual.sum(), residual @ x] == approx([0, 0], abs=1e-5)


@pytest.mark.parametrize("p", [[1e-300, 1e-200], [1e-300, 1 - 1e-16], [1e-40, 0.5], [1e-17, 1 - 1e-15]])
def test_the_intercept_of_wild_forecasts(p):
    p, y = np.repeat(p, 20), np.arange(40) % 3 == 0
    root = optimize.brentq(lambda shift: (y - special.expit(special.logit(p) + shift)).sum(), -800, 800)
    assert Regression(scored(p, y).sample(0)).estimate(free_slope=False).value == approx(root)


def test_certain_forecasts_are_left_out_of_the_slope_and_counted():
    frame = forecasts()
    frame.loc[:4, "p"] = [0, 0, 1, 1, 1]
    model = evaluated(frame).models[0]
    assert model.certain_forecasts == 5
    assert model.slope.value == approx(logistic(frame.p[5:], frame.y[5:]).params[1])


@pytest.mark.parametrize(
    ("size", "places", "power", "tolerance"),
    [(40, 12, 1, 1e-9), (300, 2, 1, 1e-9), (300, 12, 1, 1e-9), (3000, 12, 1, 2e-4), (3000, 12, 6, 2e-4)],
)
def test_ici_is_lowess_and_near_it_where_forecasts_are_grouped(size, places, power, tolerance):
    frame = forecasts(size, places=places)
    p = frame.p.to_numpy() ** power
    smooth = sm.nonparametric.lowess(frame.y, p, frac=2 / 3, it=0, return_sorted=False)
    assert calibration.ici(scored(p, frame.y).sample(0)).value == approx(np.abs(smooth - p).mean(), abs=tolerance)


def test_a_weight_counts_in_ici_as_copies_do():
    frame = forecasts()
    copies = np.tile([1, 2, 3], 100)
    p = np.repeat(frame.p.to_numpy(), copies)
    smooth = sm.nonparametric.lowess(np.repeat(frame.y, copies), p, frac=2 / 3, it=0, return_sorted=False)
    assert calibration.ici(scored(frame.p, frame.y, copies).sample(0)).value == approx(np.abs(smooth - p).mean())


@weightings
@pytest.mark.parametrize("bands", [10, [0.05, 0.3, 0.31], {"quantiles": 4}, {"column": "kind"}])
def test_bands_and_ece(weight, bands):
    frame = forecasts()
    frame.loc[:1, "p"] = [0, 1]
    frame = frame if weight else frame.assign(w=1)
    model = evaluated(frame, weight=weight, bands=bands).models[0]
    if bands == {"column": "kind"}:
        by_risk = sorted("abc", key=lambda kind: np.average(frame.p, weights=frame.w * (frame.kind == kind)))
        labels = frame.kind.map(by_risk.index)
        assert [band.name for band in model.bands] == by_risk
    else:
        edges = np.arange(1, 10) / 10 if bands == 10 else bands
        if isinstance(bands, dict):
            edges = np.quantile(frame.p, np.arange(1, 4) / 4 + 1e-9, weights=frame.w, method="inverted_cdf")
        labels = np.digitize(frame.p, edges)
        assert [band.low for band in model.bands] == [0, *edges]
    ece = 0
    for band, (_, rows) in zip([band for band in model.bands if band.n], frame.groupby(labels), strict=True):
        mean, rate = np.average(rows[["p", "y"]], axis=0, weights=rows.w)
        assert [band.n, band.events, band.mean_forecast, band.rate.value] == approx(
            [len(rows), rows.y.sum(), mean, rate]
        )
        ece += rows.w.sum() / frame.w.sum() * abs(mean - rate)
        if not weight:
            assert [band.rate.low, band.rate.high] == approx(
                stats.binomtest(band.events, band.n).proportion_ci(method="wilson")
            )
    assert model.ece.value == approx(ece)


def test_band_edges_are_judged_at_fifteen_digits():
    p = [0.299999999999999, 0.29999999999999993, 0.3, 0.30000000000000004, 0.7 - 1e-16, 1]
    bands = evaluated(pd.DataFrame({"p": p, "y": [0, 1] * 3})).models[0].bands
    assert [band.n for band in bands] == [0, 0, 1, 3, 0, 0, 0, 1, 0, 1]


def test_neighbouring_floats_tie_and_neighbouring_decimals_do_not():
    context = Context(prec=15)
    for text in (f"{digits}e-{power}" for power in range(1, 280) for digits in ("1", "3", "9.87654321012345")):
        number, below = float(text), float(context.next_minus(Decimal(text)))
        found = tied(np.array([below, np.nextafter(number, 0), number, np.nextafter(number, 1)]))
        assert found[0] < found[1] == found[2] == found[3], text


def test_a_crowd_at_the_lowest_forecast_does_not_take_the_rest_into_its_band():
    sample = scored([0.01] * 18 + [0.4, 0.9], [0, 1] * 10).sample(0)
    assert calibration.quantile_edges(sample, 4) == [0, 0.4, 1]


@given(st.lists(st.sampled_from([1, 1, 2, 3, 40]), min_size=1, max_size=30))
def test_runs_of_any_length_are_summed_and_spread(lengths):
    codes = np.repeat(np.arange(len(lengths)), lengths)
    values, runs = pd.Series(np.arange(len(codes)) ** 2.0), Stretches.of(codes)
    assert runs.firsts(values.to_numpy()).tolist() == values.groupby(codes).first().tolist()
    assert runs.by_row(runs.sums(values.to_numpy())).tolist() == values.groupby(codes).transform("sum").tolist()


@weightings
@pytest.mark.parametrize("places", [1, 2, 12])
def test_cross_fitted_scores(weight, places):
    frame = forecasts(places=places).assign(id=range(300), group=np.arange(300) // 5 + 100)
    model = evaluated(frame, id="id", weight=weight, cluster="group", recalibrate=METHODS).models[0]
    p, y, w = frame.p.to_numpy(), frame.y.to_numpy(), weights(frame, {"weight"} if weight else {})
    folds = recalibration.folds(scored(p, y, units=np.arange(300) // 5, kind="clustered").design)
    assert np.bincount(folds).tolist() == [60] * 5
    assert pd.Series(folds).groupby(frame.group).nunique().max() == 1
    for found in model.recalibrated:
        new = np.empty(300)
        for held in (folds == fold for fold in range(5)):
            new[held] = mapped_by_libraries(found.method, p[~held], y[~held], w[~held], p[held])
        score = brier_score_loss(y, new, sample_weight=w)
        assert [found.brier.value, found.difference.value] == approx([score, score - model.brier.value])
    assert [model.recalibrated[0].map[key] for key in ("intercept", "slope")] == approx(logistic(p, y, w).params)


@pytest.mark.parametrize(("kind", "overlap"), [("independent", 1), ("clustered", 1), ("serial", 1), ("serial", 4)])
def test_no_outcome_reaches_its_own_map_or_that_of_a_record_that_shares_it(kind, overlap):
    frame, units = forecasts(), np.arange(300) // (1 if kind == "independent" else 5)
    y, chosen = frame.y.to_numpy(bool), units == 12  # serial: the first date of a fold
    order = np.argsort(frame.p.to_numpy())
    chosen = chosen[order]

    def cross_fitted(outcomes):
        whole = scored(frame.p, outcomes, None, None if kind == "independent" else units, kind, overlap)
        sample = Sample(whole.design.subset(order), whole.forecasts[0][order])
        return recalibration.cross_fit(sample, recalibration.folds(whole.design)[order], METHODS)

    before, after = cross_fitted(y), cross_fitted(y ^ (abs(units - 12) < overlap))
    for method in METHODS:
        assert before[method][chosen].tolist() == after[method][chosen].tolist()
        assert before[method].tolist() != after[method].tolist()


def section_text(frame, name):
    return brier_report.evaluate(frame, probability="p", outcome="y").section(name).bundle["text/html"]


def test_the_body_of_the_report_says_how_many_certain_forecasts_were_wrong():
    frame = pd.DataFrame({"p": [1, 1, 0.9, 0.8] * 30, "y": [0, 1, 0, 1] * 30})
    assert "infinite: 30 certain forecasts were wrong" in section_text(frame, "appendix")
    assert "30 of the 60 records given 0% or 100% went the other way" in section_text(frame, "summary")
    assert "A record that is not listed contributes just as much as the last row" in section_text(
        frame, "contributions"
    )
    assert "Here the odds were too high" in section_text(frame, "calibration")


def test_distinct_forecasts_get_a_log_loss_and_no_note_on_ties():
    frame = forecasts(places=12)
    assert f"{log_loss(frame.y, frame.p):.4f}" in section_text(frame, "appendix")
    assert "not listed" not in section_text(frame, "contributions")
