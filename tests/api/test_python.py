"""The Python interface."""

import io
import subprocess
import sys
from importlib.resources import files

import nbformat
import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.figure import Figure
from nbclient import NotebookClient
from support.reports import orders

import brier_report

pytestmark = pytest.mark.quick

P, Y = [0.1, 0.8, 0.6, 0.3], [0, 1, 1, 0]


def test_importing_loads_no_library():
    probe = "import sys, brier_report; print(sorted({'numpy', 'pandas', 'duckdb', 'pydantic'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True).stdout == "[]\n"
    assert files("brier_report").joinpath("py.typed").is_file()
    assert all(getattr(brier_report, name) for name in brier_report.__all__)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, dict])
def test_evaluate_takes_frames(frame):
    assert brier_report.evaluate(frame({"p": P, "y": Y}), probability="p", outcome="y").model.brier_exact == "3/40"


@pytest.mark.parametrize("array", [list, np.array, pd.Series, pl.Series, lambda values: np.array(values, np.float32)])
def test_evaluate_takes_arrays(array):
    assert brier_report.evaluate(probability=array(P), outcome=array(Y)).model.brier_exact == "3/40"


def test_an_unknown_outcome_in_an_array_is_pending():
    report = brier_report.evaluate(probability=[0.2, 0.8, 0.6], outcome=np.array([0, 1, np.nan]))
    assert (report.results.counts.pending, report.model.brier_exact) == (1, "1/25")


def test_two_frames_are_joined_by_id():
    forecasts, outcomes = (
        pd.DataFrame({"id": ["R1", "R2"], "p": [0.1, 0.9]}),
        pl.DataFrame({"id": ["R2", "R1"], "y": ["back", "kept"]}),
    )
    report = brier_report.evaluate(forecasts, outcomes, probability="p", outcome="y", id="id", positive="back")
    assert report.model.brier_exact == "1/100"


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"probability": P, "outcome": Y[:3]}, "different lengths"),
        ({"probability": np.column_stack([P, P]), "outcome": Y}, "one dimension"),
        ({"probability": pd.Series(P), "outcome": pd.Series(Y)[::-1]}, "different indexes"),
        ({"probability": "p", "outcome": "y"}, "Give a data frame"),
        ({"probability": P, "outcome": Y, "threshold": 0.5}, '"thresholds"'),
    ],
)
def test_what_cannot_line_up_is_refused(given, cause):
    with pytest.raises(brier_report.InputError, match=cause):
        brier_report.evaluate(**given)


def test_tables_are_frames_and_figures_are_matplotlibs():
    data = pd.read_csv(io.StringIO(orders()))
    report = brier_report.evaluate(
        data, probability=["p", "q"], outcome="y", id="id", segments="kind", issued_at="at", thresholds=0.3
    )
    known = data.dropna()
    by_kind = ((known.p - known.y) ** 2).groupby(known.kind).mean()
    segments = report.table("segments").query("model == 'p'").set_index("value")
    assert segments.brier.to_dict() == pytest.approx(by_kind.to_dict())
    assert list(report.table("models").name) == ["p", "q"]
    assert report.records.status.value_counts().to_dict() == {"scored": len(known), "pending": len(data) - len(known)}
    assert {"reliability", "roc", "murphy", "segments:kind", "decision_curve"} <= set(report.figure_names)
    for name in report.figure_names:
        assert isinstance(report.figure(name), Figure)
    with pytest.raises(brier_report.InputError, match='"reliability"'):
        report.figure("unheard of")


def test_a_reversed_label_and_a_wrong_scale_are_flagged_on_the_first_screen():
    data = pd.read_csv(io.StringIO(orders()))

    def summary(**keys):
        return brier_report.evaluate(data, probability="p", outcome="y", **keys).section("summary").bundle["text/html"]

    assert "labels may be reversed" in summary(complement="p")
    assert "scale may be wrong" in summary(scale="percent", scale_confirmed=True)
    assert "may be" not in summary()


def test_the_report_says_when_auc_and_the_score_disagree():
    chance = np.random.default_rng(2)
    truth = chance.uniform(0.05, 0.6, 3000)
    models = {"noisy": np.clip(truth + chance.normal(0, 0.12, 3000), 0, 1), "inflated": truth + 0.35}
    report = brier_report.evaluate(probability=models, outcome=chance.random(3000) < truth)
    text = report.section("models").bundle["text/html"]
    assert "“inflated” has a higher AUC than “noisy”" in text
    assert "its miscalibration is larger" in text


def test_run_takes_frames_and_works_inside_a_running_notebook(tmp_path):
    cells = [
        f"import brier_report, pandas as pd\nframe = pd.DataFrame({{'p': {P}, 'y': {Y}}})",
        "params = {'event': {'statement': 'E'}, 'forecasts': {'probability': 'p'}, 'outcomes': {'outcome': 'y'}}",
        "print(brier_report.run(params, forecasts=frame).cohorts[0].results['models'][0]['brier_exact'])",
        "brier_report.evaluate(frame, probability='p', outcome='y')",
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    NotebookClient(notebook, resources={"metadata": {"path": str(tmp_path)}}).execute()
    assert [output.text for output in notebook.cells[2].outputs] == ["3/40\n"]
    assert "Reliability diagram" in notebook.cells[3].outputs[0].data["text/html"]
    assert (tmp_path / "outputs" / "report" / "all" / "report.pdf").exists()


def test_an_archived_map_applies_to_new_probabilities(tmp_path, study):
    from sklearn.isotonic import IsotonicRegression
    from sklearn.linear_model import LogisticRegression

    archive = brier_report.run(study(orders(), recalibrate=["platt", "isotonic"]), tmp_path, formats=[]).cohorts[0].path
    known, fresh = pd.read_csv(io.StringIO(orders())).dropna(), np.array([0.001, 0.2345, 0.6, 0.99])
    isotonic = IsotonicRegression(out_of_bounds="clip").fit(known.p, known.y).predict(fresh)
    log_odds = [np.log(p / (1 - p)).reshape(-1, 1) for p in (known.p.to_numpy(), fresh)]
    platt = LogisticRegression(C=1e12, tol=1e-10).fit(log_odds[0], known.y).predict_proba(log_odds[1])[:, 1]
    assert brier_report.recalibrate(archive, fresh, "isotonic") == pytest.approx(isotonic)
    assert brier_report.recalibrate(archive, fresh, "platt") == pytest.approx(platt, rel=1e-4)
    with pytest.raises(brier_report.InputError, match="Name one of"):
        brier_report.recalibrate(archive, fresh)


@pytest.mark.parametrize("name", ["weight", "Outcome", "probability"])
def test_a_segment_cannot_take_the_place_of_another_array(name):
    with pytest.raises(brier_report.InputError, match="Two of the arrays"):
        brier_report.evaluate(probability=P, outcome=Y, weight=[1] * 4, segments={name: [1, 1, 0, 1]})


def test_a_cohort_too_small_for_a_report_is_refused_by_name(tmp_path, study):
    with pytest.raises(brier_report.InputError, match=r"id=R1.*min_records"):
        brier_report.run(study(cohorts={"by": "id", "min_records": 2}), tmp_path, cohorts="R1", settings="name=x")


def test_the_largest_contributions_are_those_that_pandas_finds(monkeypatch):
    monkeypatch.setattr("brier_report.kinds.binary.contributions._PROBED", 60)
    data = pd.read_csv(io.StringIO(orders()))
    listed = brier_report.evaluate(data, probability="p", outcome="y", id="id").table("contributions")
    assert list(listed.square.astype(float)) == pytest.approx(list(((data.p - data.y) ** 2).nlargest(20)))


@pytest.mark.parametrize("probed", [25, 60, 1000])
@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_a_heavy_record_with_a_small_gap_is_among_the_largest_contributions(monkeypatch, probed, scale):
    monkeypatch.setattr("brier_report.kinds.binary.contributions._PROBED", probed)
    data = pd.read_csv(io.StringIO(orders())).dropna()
    data["w"] = scale * np.random.default_rng(3).lognormal(0, 3, len(data))
    listed = brier_report.evaluate(data, probability="p", outcome="y", id="id", weight="w").table("contributions")
    assert list(listed.id) == list(data.id[(data.w * (data.p - data.y) ** 2).nlargest(20).index])


def test_a_pending_record_of_no_weight_is_in_no_figure():
    data = {"p": [0.2, 0.7, 0.5, 0.9], "y": [0, 1, None, None], "w": [1, 1, 2, 0], "kind": ["a", "a", "a", "b"]}
    results = brier_report.evaluate(data, probability="p", outcome="y", weight="w", segments="kind").results
    assert [(row.value, row.pending, row.expected.value) for row in results.workload] == [("a", 1, 1.0)]
    assert results.counts.zero_weight == 0
