"""Release 0.1.1 filed grades in order of name. Its run here is of 160 invented loans."""

import json
import tarfile

import pytest
from support.forgeries import edit_results, faults
from support.studies import ROOT


@pytest.fixture
def run(tmp_path):
    with tarfile.open(ROOT / "tests" / "archives" / "grades-0.1.1.tar.xz") as packed:
        packed.extractall(tmp_path, filter="data")
    return tmp_path / "grades"


def test_grades_in_order_of_name_verify(run):
    grades = json.loads((run / "all" / "results.json").read_bytes())["models"][0]["bands"]
    assert [each["name"] for each in grades] == ["A", "AAA", "B", "BB"]  # by risk they are AAA, A, BB, B
    assert faults(run, rerun=True) == ""


def test_grades_that_swapped_names_do_not(run):
    def swap(results):
        first, second, *_ = results["models"][0]["bands"]
        first["name"], second["name"] = second["name"], first["name"]

    edit_results(run / "all", swap)
    assert "bands.0.events" in faults(run / "all", rerun=True)
