"""A report's frames are of the records that gave its results, whatever happens to their source."""

import gc
import os
import shutil

import pandas as pd
import psutil
import pytest
from support.studies import write_study

import brier_report
from brier_report.archive import load
from brier_report.base.threads import FEWEST_RECORDS

SIZES = [4, FEWEST_RECORDS]


@pytest.fixture(scope="module")
def archives(tmp_path_factory):
    """For each size, an archive whose forecasts are all 0.25, and a later one of 0.75."""

    def archive(size, p):
        folder = tmp_path_factory.mktemp("run")
        params = write_study(folder, "id,p,y\n" + "".join(f"R{n},{p},{n % 2}\n" for n in range(size)))
        return brier_report.run(params, folder, formats=()).cohorts[0].path

    return {size: (archive(size, 0.25), archive(size, 0.75)) for size in SIZES}


def replace(place, later):
    place.rename(place.with_name("superseded"))
    shutil.copytree(later, place)


def move(place, later):
    place.rename(place.with_name("elsewhere"))


def delete(place, later):
    shutil.rmtree(place)


def write_over(place, later):
    shutil.copytree(later, place, dirs_exist_ok=True)


@pytest.fixture
def opened_then(archives, tmp_path):
    def open_and_change(size, change):
        first, later = archives[size]
        place = shutil.copytree(first, tmp_path / "all")
        report = brier_report.open_report(place)
        change(place, later)
        assert set(report.scored.probability) == {0.25}
        return report

    return open_and_change


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("change", [replace, move, delete])
def test_records_outlast_their_archive(opened_then, size, change):
    assert list(opened_then(size, change).records.probability_1) == [0.25] * size


def test_a_large_file_that_is_written_over_is_refused(opened_then):
    report = opened_then(FEWEST_RECORDS, write_over)
    with pytest.raises(brier_report.InputError, match="has changed since it was opened"):
        len(report.records)


@pytest.mark.parametrize("change", [replace, move, delete, write_over])
def test_with_no_path_to_an_open_file_a_change_is_refused(opened_then, monkeypatch, tmp_path, change):
    monkeypatch.setattr("brier_report.archive.pinned._OPEN_FILES", tmp_path / "absent")
    report = opened_then(FEWEST_RECORDS, change)
    assert not [file for file in psutil.Process().open_files() if str(tmp_path) in file.path]
    with pytest.raises(brier_report.InputError, match="has changed since it was opened"):
        len(report.records)


def test_an_archive_that_is_replaced_while_it_opens_is_refused(archives, tmp_path, monkeypatch):
    first, later = archives[4]
    place, read_manifest = shutil.copytree(first, tmp_path / "all"), load.read_manifest
    monkeypatch.setattr(load, "read_manifest", lambda folder: replace(place, later) or read_manifest(folder))
    with pytest.raises(brier_report.InputError, match="has changed since it was opened"):
        brier_report.open_report(place)


@pytest.mark.parametrize("opener", [brier_report.open_report, load.open_evidence])
def test_the_file_is_closed_with_what_reads_it(archives, opener):
    def is_open():
        gc.collect()
        return any(os.path.samefile(file.path, archive / "records.parquet") for file in psutil.Process().open_files())

    archive = archives[FEWEST_RECORDS][0]
    opened = opener(archive)
    assert is_open()
    del opened
    assert not is_open()


def test_editing_a_frame_changes_no_later_one():
    given = pd.DataFrame({"p": [0.1, 0.8], "y": [0, 1]})
    report = brier_report.evaluate(given, probability="p", outcome="y")
    given.loc[0, "p"] = 0.5
    records, scored = report.records, report.scored
    records.loc[0, "probability_1"] = 0.5
    scored["outcome"] = 0
    try:
        scored.loc[0, "probability"] = 0.5
    except ValueError:
        assert pd.__version__.startswith("2.")
    assert list(report.records.probability_1) == list(report.scored.probability) == [0.1, 0.8]
    assert list(report.scored.outcome) == [0, 1]
