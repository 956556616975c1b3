"""Which data each figure draws, on which axis and under which label."""

import numpy as np
import pytest
from pytest import approx
from support.truths import report_of, world

from brier_report import evaluate
from brier_report.pipeline.finished import CohortRun
from brier_report.presentation.headline import Headline
from brier_report.presentation.index_figures import figure_sections

pytestmark = pytest.mark.quick

# 100 records at 0.1, of which 30 are events, and 100 at 0.6, of which 90 are. The rival says 0.3 and 0.9.
STEPS = {"p": [0.1] * 100 + [0.6] * 100, "q": [0.3] * 100 + [0.9] * 100, "y": [1] * 30 + [0] * 70 + [1] * 90 + [0] * 10}


@pytest.fixture(scope="module")
def steps():
    return evaluate(STEPS, probability=["p", "q"], outcome="y", thresholds=[0.5])


def labels(figure):
    return figure.axes[0].get_xlabel(), figure.axes[0].get_ylabel()


def keyed(figure, name):
    """The points of the line that looks like the legend's key of this name."""

    def look(line):
        return line.get_color(), line.get_linestyle(), line.get_marker() or "None"

    (legend,) = figure.legends
    key = legend.legend_handles[[text.get_text() for text in legend.texts].index(name)]
    (line,) = (line for line in figure.axes[0].lines if look(line) == look(key))
    return line.get_xydata()


def at(points, x):
    return np.interp(x, *points.T)


def test_reliability_has_forecasts_across_and_event_rates_up(steps):
    one, both = steps.figure("reliability"), steps.figure("reliability_of_models")
    assert labels(one) == labels(both) == ("Forecast probability", "Observed event rate")
    for points in (keyed(one, "Observed"), keyed(both, "p")):
        assert {*map(tuple, points)} == {(0.1, 0.3), (0.6, 0.9)}
    assert {*map(tuple, keyed(both, "q"))} == {(0.3, 0.3), (0.9, 0.9)}
    assert at(keyed(one, "Perfect calibration"), 0.4) == approx(0.4)


def test_roc_has_false_alarms_across_and_events_caught_up(steps):
    one, both = steps.figure("roc"), steps.figure("roc_of_models")
    assert labels(one) == labels(both) == ("Share of non-events alerted", "Share of events caught")
    for points in (one.axes[0].lines[0].get_xydata(), keyed(both, "q")):
        assert points.tolist() == [[0, 0], [10 / 80, 90 / 120], [1, 1]]


def test_precision_is_drawn_against_recall_above_the_event_rate(steps):
    figure = steps.figure("precision_recall")
    assert labels(figure) == ("Share of events caught (recall)", "Share of alerts that are events")
    curve, guide = figure.axes[0].lines
    assert curve.get_xydata().tolist() == [[0, 0.9], [0.75, 0.9], [1, 0.6]]
    assert list(guide.get_ydata()) == [0.6, 0.6]


def test_the_decision_curve_gives_each_policy_its_own_net_benefit(steps):
    figure = steps.figure("decision_curve")
    assert labels(figure) == ("Threshold probability", "Net benefit")
    # At 0.2 a false alarm costs a quarter of an event. Only the rival acts on every record there.
    expected = {"p": (90 - 10 / 4) / 200, "q": (120 - 80 / 4) / 200, "Act on all": 0.5, "Act on none": 0}
    assert {name: at(keyed(figure, name), 0.2) for name in expected} == approx(expected, abs=1e-3)
    assert at(keyed(figure, "Act on all"), 0.5) == approx(0.2, abs=1e-3)


def test_the_murphy_diagram_puts_the_costlier_model_higher(steps):
    figure = steps.figure("murphy")
    assert labels(figure) == ("Threshold probability", "Mean cost of errors")
    ratio = at(keyed(figure, "p"), 0.2) / at(keyed(figure, "q"), 0.2)
    assert ratio == approx((30 * 0.8 + 10 * 0.2) / (80 * 0.2), rel=1e-2)


def test_miscalibration_runs_across_and_discrimination_up(steps):
    figure = steps.figure("mcb_dsc")
    assert labels(figure) == ("Miscalibration (MCB)", "Discrimination (DSC)")
    assert keyed(figure, "p")[0] == approx([(0.2**2 + 0.3**2) / 2, 0.09])
    assert keyed(figure, "q")[0] == approx([0, 0.09])


def test_each_series_over_time_is_under_its_own_name():
    report = report_of("low_in_april", issued_at="at", baselines=[{"constant": 0.3}])
    p, y = (world()[name].reshape(4, -1) for name in ("low_in_april", "y"))
    scores, rates = report.figure("score_over_time"), report.figure("rate_over_time")
    assert (labels(scores), labels(rates)) == (("Period", "Brier score"), ("Period", "Probability"))
    assert keyed(scores, "Forecasts")[:, 1] == approx(((p - y) ** 2).mean(axis=1))
    assert keyed(scores, "Baseline")[:, 1] == approx(((0.3 - y) ** 2).mean(axis=1))
    assert keyed(rates, "Event rate")[:, 1] == approx(y.mean(axis=1))
    assert keyed(rates, "Mean forecast")[:, 1] == approx(p.mean(axis=1))


def dots(figure, label):
    """Of one column of a dot plot: each row's value and marker, by the row's name."""
    names = {text.get_position()[1]: text.get_text() for text in figure.axes[0].get_yticklabels()}
    (axes,) = (axes for axes in figure.axes if axes.get_xlabel() == label)
    marked = [line for line in axes.lines if line.get_marker() in ("o", "D")]
    return {names[row]: (value, line.get_marker()) for line in marked for value, row in line.get_xydata()}


def test_each_segment_is_drawn_on_its_own_row_and_only_a_flag_is_a_diamond():
    figure = report_of("low_in_west", segments="shop", baselines=[{"constant": 0.3}]).figure("segments:shop")
    for shop, marker in (("east", "o"), ("west", "D")):
        p, y = (world()[name][world()["shop"] == shop] for name in ("low_in_west", "y"))
        assert dots(figure, "Observed to expected events")[shop] == (approx(y.sum() / p.sum()), marker)
        skill = 1 - np.sum((p - y) ** 2) / np.sum((0.3 - y) ** 2)
        assert dots(figure, "Skill against the baseline")[shop] == (approx(skill), "o")


def test_the_index_draws_each_cohort_and_each_series_under_its_own_name():
    months = {"2026-01": "true", "2026-02": "noise"}
    cohorts = [
        CohortRun(month, {"at": month}, 1, "written", headline=Headline.of(report_of(name).results))
        for month, name in months.items()
    ]
    params = report_of("true", cohorts={"by": {"column": "at", "period": "month"}})._evidence.params
    blocks = figure_sections(params, cohorts, "95%")
    figures = {chart.name: chart.draw() for block in blocks for chart in getattr(block, "figures", [])}
    y, forecasts = world()["y"], [world()[name] for name in months.values()]
    scores = [np.mean((p - y) ** 2) for p in forecasts]
    assert [dots(figures["cohorts"], "Brier score")[month][0] for month in months] == approx(scores)
    assert dots(figures["cohorts"], "Skill against the baseline") == {
        month: (approx(1 - score / y.var()), marker) for month, score, marker in zip(months, scores, "oD", strict=True)
    }
    assert keyed(figures["score_trend"], "Forecasts")[:, 1] == approx(scores)
    assert keyed(figures["score_trend"], "Baseline")[:, 1] == approx([y.var()] * 2)
    assert keyed(figures["rate_trend"], "Event rate")[:, 1] == approx([y.mean()] * 2)
    assert keyed(figures["rate_trend"], "Mean forecast")[:, 1] == approx([p.mean() for p in forecasts])
