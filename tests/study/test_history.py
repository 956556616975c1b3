"""History feeds baselines and recalibration, and nothing reaches it that was unknown when forecasting began."""

import pytest
import yaml
from pytest import approx
from sklearn.metrics import brier_score_loss
from support.samples import METHODS, forecasts, mapped_by_libraries
from support.studies import write_study

import brier_report

pytestmark = pytest.mark.quick

HEADER = "id,p,y,issued,occurred,region\n"
EVALUATED = "n1,0.2,0,2025-06-01,,EU\nn2,0.7,1,2025-06-02,2025-06-03,US\nn3,0.5,0,2025-06-03,,Asia\n"
WINDOW = {"event": {"horizon": "10d"}, "as_of": "2025-12-31"}


def past_file(forecasts=None, outcomes=None, event=None, **keys):
    return yaml.safe_dump(
        {
            "event": {"statement": "The item needs follow-up", **(event or {})},
            "forecasts": {"path": "past.csv", "id": "id", "probability": "p", **(forecasts or {})},
            "outcomes": {"outcome": "y", **(outcomes or {})},
            **keys,
        }
    )


@pytest.fixture
def dated(study):
    def write(past, theirs=WINDOW, ours=WINDOW, **keys):
        columns = {"forecasts": {"issued_at": "issued"}, "outcomes": {"occurred_at": "occurred"}}
        files = {"past.csv": HEADER + past, "past.yaml": past_file(**columns, **theirs)}
        return study(
            HEADER + EVALUATED, files, history="past.yaml", baselines=[{"history": True}], **columns, **ours, **keys
        )

    return write


def history_of(params, cohort="all"):
    report = brier_report.open_report(params, cohort)
    return report.model.baselines[0].constant, report._evidence.manifest.history


@pytest.mark.parametrize("theirs", [WINDOW, {}], ids=["its own window", "the evaluated window"])
def test_a_window_must_have_closed_before_the_first_forecast_even_if_the_event_came_early(dated, theirs):
    past = (
        "a,0.5,1,2025-01-01,2025-01-02,EU\nb,0.5,0,2025-01-01,,EU\nc,0.5,0,2025-02-01,,EU\n"
        "closes-the-day-before,0.5,0,2025-05-21,,EU\n"
        "closes-that-day,0.5,0,2025-05-22,,EU\n"
        "early-event,0.5,1,2025-05-25,2025-05-26,EU\n"
        "later,0.5,1,2025-07-01,2025-07-02,EU\n"
        "n1,0.5,1,2025-01-01,2025-01-02,EU\n"
    )
    rate, history = history_of(dated(past, theirs))
    assert (rate, history.records, history.not_knowable, history.under_evaluation) == (1 / 4, 4, 3, 1)
    assert history.timing_checked


def test_without_windows_the_timing_is_said_to_be_unchecked(dated):
    past = "a,0.5,1,2025-01-01,2025-01-02,EU\nb,0.5,0,2025-01-01,,EU\nc,0.5,1,2025-01-01,2025-06-01,EU\n"
    rate, history = history_of(dated(past, {}, {}))
    assert (rate, history.not_knowable, history.timing_checked) == (1 / 2, 1, False)


def test_each_cohort_uses_its_own_history_or_else_the_pooled_one(dated):
    past = "a,0.5,1,2025-01-01,,eu\nb,0.5,0,2025-01-01,,EU\nc,0.5,0,2025-01-01,,US\nn1,0.5,1,2025-01-01,,US\n"
    params = dated(past + "late,0.5,1,2025-05-30,,Asia\n", cohorts="region")
    found = [history_of(params, f"region={name}") for name in ("EU", "US", "Asia")]
    assert [(rate, history.pooled) for rate, history in found] == [(1 / 2, False), (0, False), (1 / 3, True)]


@pytest.mark.parametrize("key", ["id", None])
def test_the_evaluated_file_cannot_be_its_own_history(study, key):
    files = {"past.yaml": past_file({"path": "d.csv", "id": key})}
    with pytest.raises(brier_report.InputError, match="4 are under evaluation"):
        brier_report.check(study(files=files, history="past.yaml", forecasts={"id": key}))


def test_a_second_forecast_of_an_evaluated_outcome_is_left_out(study):
    files = {
        "o.csv": "id,y\nA,1\nB,0\n",
        "past.csv": "id,round,p\nA,1,0.5\nB,1,0.5\n",
        "past.yaml": past_file({"id": ["id", "round"]}, {"path": "o.csv", "id": "id"}),
    }
    keys = {"forecasts": {"id": ["id", "round"]}, "outcomes": {"path": "o.csv", "id": "id"}}
    rate, history = history_of(
        study("id,round,p\nA,2,0.9\n", files, history="past.yaml", baselines=[{"history": True}], **keys)
    )
    assert (rate, history.under_evaluation) == (0, 1)


@pytest.mark.parametrize("weight", [None, "w"])
def test_the_rate_and_the_maps_come_from_history_alone(study, weight):
    past, now = forecasts(seed=1), forecasts(seed=2).set_axis(range(290, 590))
    files = {"past.csv": past.to_csv(index_label="id"), "past.yaml": past_file({"weight": weight})}
    keys = {"history": "past.yaml", "recalibrate": METHODS, "baselines": [{"history": True}]}
    model = brier_report.check(study(now.to_csv(index_label="id"), files, **keys)).models[0]
    past = past[:290] if weight else past[:290].assign(w=1)
    assert model.baselines[0].constant == approx(past.w @ past.y / past.w.sum())
    for found in model.recalibrated:
        mapped = mapped_by_libraries(found.method, past.p, past.y, past.w, now.p)
        assert (found.fitted_on, found.brier.value) == ("history", approx(brier_score_loss(now.y, mapped)))


def test_too_little_history_to_fit_a_map_falls_back_on_folds(study):
    files = {"past.csv": "id,p,y\nx,0.2,1\ny,0.6,0\n", "past.yaml": past_file()}
    params = study(forecasts().to_csv(index_label="id"), files, history="past.yaml", recalibrate="platt")
    assert brier_report.check(params).models[0].recalibrated[0].fitted_on == "cross_fit"


@pytest.mark.parametrize(("ours", "theirs"), [("id", None), (None, "id"), ("id", "p")])
def test_history_from_the_evaluated_file_must_use_the_same_id(tmp_path, ours, theirs):
    write_study(tmp_path, forecasts={"id": theirs}).rename(tmp_path / "past.yaml")
    with pytest.raises(brier_report.InputError, match="not by the same id"):
        brier_report.check(write_study(tmp_path, forecasts={"id": ours}, history="past.yaml"))
