"""The public names are documented, their examples run, and what they return can be pickled."""

import doctest
import pickle
import subprocess
import sys
from importlib import import_module

import pytest

import brier_report

pytestmark = pytest.mark.whole_run

PARAMS = """
event: {statement: It rains}
forecasts: {path: NAME.csv, id: day, probability: p}
outcomes: {outcome: rained}
recalibrate: platt
"""
JUNE = [(0.3, 1)] * 5 + [(0.3, 0)] * 15 + [(0.7, 1)] * 15 + [(0.7, 0)] * 5
JULY = [*JUNE[:5], (0.3, 1), *JUNE[6:]]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """The files that the examples name: june.yaml, and the runs outputs/june and outputs/july."""
    folder, done = tmp_path_factory.mktemp("examples"), []
    for name, records in (("june", JUNE), ("july", JULY)):
        lines = [f"{day},{p},{rained}\n" for day, (p, rained) in enumerate(records)]
        (folder / f"{name}.csv").write_text("".join(["day,p,rained\n", *lines]))
        (folder / f"{name}.yaml").write_text(PARAMS.replace("NAME", name))
        done.append(brier_report.run(folder / f"{name}.yaml", folder / "outputs", formats=()))
    return done


@pytest.mark.parametrize(
    "name", ["evaluate", "run", "check", "open_report", "verify", "diff", "recalibrate", "Report", "Run"]
)
def test_the_example_runs(name, runs, monkeypatch):
    monkeypatch.chdir(runs[0].folder.parents[1])
    public = getattr(brier_report, name)
    runner = doctest.DocTestRunner()
    for example in doctest.DocTestFinder().find(public, module=import_module(public.__module__)):
        runner.run(example)
    assert runner.tries
    assert not runner.failures


def test_what_is_returned_or_raised_is_exported_and_can_be_pickled(runs):
    june, july = (run.folder for run in runs)
    results = brier_report.open_report(june).results
    returned = [results, results.models[0], results.prevalence, runs[0], runs[0].cohorts[0]]
    for each in [*returned, *brier_report.verify(june), brier_report.diff(june, july)]:
        assert type(each) is getattr(brier_report, type(each).__name__)
        assert pickle.loads(pickle.dumps(each)) == each
    assert str(pickle.loads(pickle.dumps(brier_report.InputError("Cause.", "Mend.")))) == "Cause.\nMend."


def test_importing_the_package_and_run_loads_no_heavy_library():
    code = "import sys; from brier_report import run; print({'numpy', 'duckdb', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
