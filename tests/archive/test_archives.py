"""Archives as evidence: the same bytes, standing alone, verified independently, and never lost."""

import getpass
import json
import os
import random
import shutil
import socket
import subprocess
import sys
import zipfile
from fractions import Fraction

import duckdb
import nbformat
import pytest
from nbclient import NotebookClient
from support.forgeries import edit_results, faults
from support.reports import SHOPS, contents, orders, reseal, table
from support.studies import FOUR_RECORDS, ROOT, command, write_study

import brier_report

KEYS = {
    "forecasts": {"probability": ["p", "q"], "issued_at": "at"},
    "cohorts": {"by": "shop"},
    "recalibrate": ["platt", "isotonic"],
    "thresholds": [0.3],
}
FORMATS = "html,pdf,xlsx"


@pytest.fixture(scope="module")
def filed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("filed")
    return brier_report.run(write_study(folder, orders(), **KEYS), folder / "out", formats=FORMATS, jobs=1).folder


@pytest.fixture
def archive(filed, tmp_path):
    return shutil.copytree(filed / "shop=east", tmp_path / "moved {here} [1]" / "p=0.9")


def test_the_same_inputs_give_the_same_bytes_anywhere(filed, tmp_path):
    params = write_study(tmp_path / "élsewhere", orders(), **KEYS)
    (tmp_path / "matplotlibrc").write_text("lines.linewidth: 9\nfigure.facecolor: red\n")
    elsewhere = {"TZ": "Asia/Kathmandu", "LC_ALL": "C", "PYTHONHASHSEED": "7", "MATPLOTLIBRC": str(tmp_path)}
    one_core = (
        {"preexec_fn": lambda: os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])}
        if sys.platform == "linux"
        else {}
    )
    done = command(
        "run", params, "--formats", FORMATS, "--jobs", 3, cwd=tmp_path, env=os.environ | elsewhere, **one_core
    )
    assert done.returncode == 0
    assert contents(tmp_path / "outputs" / "study") == contents(filed)


def test_no_file_knows_the_day_or_the_machine(filed):
    import datetime

    today = datetime.date.today()
    for name, content in contents(filed / "all").items():
        if name.endswith(".xlsx"):
            with zipfile.ZipFile(filed / "all" / name) as book:
                assert {part.date_time[0] for part in book.infolist()} == {1980}
                content = book.read("docProps/core.xml")
        for trace in (
            str(filed.parents[1]),
            sys.prefix,
            f"/{getpass.getuser()}/",
            today.isoformat(),
            f"D:{today:%Y%m%d}",
        ):
            assert trace.encode() not in content, name
        assert len(socket.gethostname()) < 6 or socket.gethostname().encode() not in content


def test_a_run_that_changes_nothing_leaves_the_archive_alone(tmp_path, study):
    archive = brier_report.run(study(), tmp_path).cohorts[0].path
    stamps = {path: path.stat().st_mtime_ns for path in [*archive.iterdir(), archive.parent / "index.html"]}
    assert brier_report.run(tmp_path / "study.yaml", tmp_path).cohorts[0].state == "unchanged"
    assert {path: path.stat().st_mtime_ns for path in stamps} == stamps
    assert not (archive.parent / "superseded").exists()


def test_an_archive_holds_only_its_own_records_and_the_named_columns(filed):
    east = {line.split(",")[0] for line in orders().splitlines() if ",east," in line}
    frozen = duckdb.read_parquet(str(filed / "shop=east" / "records.parquet"), hive_partitioning=False).df()
    assert set(frozen["id"]) == {row["id"] for row in table(filed / "shop=east" / "worksheet.csv")} == east
    assert not frozen.isin(["a", "b", "c", "west"]).any(axis=None)


def test_a_moved_archive_verifies_and_its_notebook_runs(archive, filed):
    done = command("verify", archive, "--rerun")
    digest = next(row["digest"] for row in table(filed / "summary.csv") if row["folder"] == "shop=east")
    assert done.returncode == 0
    assert digest in done.stdout
    assert "Taken as given" in done.stdout
    before = nbformat.read(archive / "report.ipynb", 4)
    after = NotebookClient(
        nbformat.read(archive / "report.ipynb", 4), resources={"metadata": {"path": str(archive)}}
    ).execute()
    assert after.cells[-1].outputs[0].data == before.cells[-1].outputs[0].data


def test_check_py_needs_only_the_standard_library(archive):
    scored = [line.split(",") for line in orders().splitlines() if ",east," in line and ",,east" not in line]
    score = sum((Fraction(p) - int(y)) ** 2 for _, p, _, y, *_ in scored) / len(scored)
    done = subprocess.run(
        [sys.executable, "-I", "-S", archive / "check.py"], capture_output=True, text=True, check=True
    )
    assert f"= {score}\n" in done.stdout


def test_one_changed_byte_in_any_file_is_found_and_named(archive):
    chance = random.Random(4)
    for path in sorted(archive.iterdir()):
        original = path.read_bytes()
        places = range(len(original)) if path.name == "SHA256SUMS" else [0, chance.randrange(len(original)), -1]
        for place in places:
            changed = bytearray(original)
            changed[place] ^= 1 << chance.randrange(8)
            path.write_bytes(changed)
            assert path.name in faults(archive), (path.name, place)
        path.write_bytes(original)
    assert faults(archive) == ""


def test_missing_and_extra_files_exit_1(archive):
    (archive / "report.pdf").rename(archive / "notes.pdf")
    done = command("verify", archive)
    assert done.returncode == 1
    assert "report.pdf is missing" in done.stdout
    assert "notes.pdf is not listed" in done.stdout


def test_an_edited_score_is_found_behind_fresh_checksums(archive):
    edit_results(archive, lambda results: results["models"][1]["brier"].update(value=0.1))
    assert "results.json scores 'q' at 0.1" in faults(archive)


def test_an_edited_worksheet_is_held_against_the_frozen_records(archive):
    sheet = archive / "worksheet.csv"
    sheet.write_text(sheet.read_text().replace("\nR1", "\nX1", 1))
    reseal(archive)
    assert "worksheet.csv does not hold the records" in faults(archive)


def test_rerun_checks_every_figure(archive):
    edit_results(archive, lambda results: results["models"][0]["auc"].update(low=0.99))
    assert faults(archive) == ""
    assert "models.0.auc.low is 0.99" in faults(archive, rerun=True)


def test_verify_and_diff_run_no_code_from_an_archive(archive, tmp_path):
    (archive / "check.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    reseal(archive)
    assert "check.py is not what" in command("verify", ".", "--rerun", cwd=archive).stdout
    assert command("diff", ".", ".", cwd=archive).returncode == 0
    assert not (tmp_path / "ran").exists()


def test_a_whole_run_verifies_and_misses_a_lost_archive(filed, tmp_path):
    run = shutil.copytree(filed, tmp_path / "run")
    assert [found.ok for found in brier_report.verify(run)] == [True] * 3
    shutil.rmtree(run / "shop=west")
    assert "summary.csv lists this archive, but it is missing" in faults(run)


def test_format_1_opens_whole():
    stored = ROOT / "tests" / "archives" / "format-1"
    (verified,) = brier_report.verify(stored, rerun=True)
    assert verified.faults == []
    report = brier_report.open_report(stored)
    filed = json.loads((stored / "results.json").read_bytes())
    assert report.model.brier_exact == filed["models"][0]["brier_exact"]
    assert len(report.records) == filed["counts"]["records"]
    assert "What changed" in report._repr_html_()
    assert set(brier_report.diff(stored, stored).parts.values()) == {0}
    assert 0 < brier_report.recalibrate(stored, [0.5], "platt")[0] < 1


def test_a_later_format_is_refused_by_name(archive):
    manifest = archive / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"format": 1', '"format": 2'))
    with pytest.raises(brier_report.InputError, match="Upgrade brier-report"):
        brier_report.open_report(archive)


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_a_spreadsheet_program_recalculates_the_score(tmp_path, study):
    import re

    data = "id,p,y,w\n007,0.1,0,1\n=1+1,0.8,1,3\nR3,0.6,,1\nR4,0.3,1,0.5\n"
    archive = brier_report.run(study(data, forecasts={"weight": "w"}), tmp_path, formats="xlsx").cohorts[0].path
    with zipfile.ZipFile(archive / "worksheet.xlsx") as source, zipfile.ZipFile(tmp_path / "bare.xlsx", "w") as bare:
        for name in source.namelist():  # without the stored values, the program has to work them out
            bare.writestr(name, re.sub(rb"</f><v>[^<]*</v>", b"</f>", source.read(name)))
    each_sheet = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,false,false,false,-1"
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(
        ["soffice", profile, "--headless", "--convert-to", each_sheet, "bare.xlsx"], cwd=tmp_path, check=True
    )
    assert float(table(tmp_path / "bare-Score.csv")[0]["Brier score"]) == pytest.approx(
        (0.01 + 3 * 0.04 + 0.5 * 0.49) / 4.5
    )
    assert [row["Id"] for row in table(tmp_path / "bare-Records.csv")] == ["R3", "R4", "007", "=1+1"]


def test_replaced_and_vanished_archives_move_to_superseded(tmp_path, study):
    first = brier_report.run(study(SHOPS, cohorts={"by": "shop"}), tmp_path / "out").folder
    (first / "all" / "my notes.txt").write_text("Seen by validation")
    (first / "ours").mkdir()
    (first / "ours" / "plan.txt").write_text("Not the product's")
    before = contents(first)
    done = command(
        "run",
        study(SHOPS.replace("west", "east").replace("0.8", "0.9"), cohorts={"by": "shop"}),
        "--out",
        tmp_path / "out",
    )
    assert "the score went from 0.0750 to 0.0675" in done.stdout
    assert "shop=west is no longer a cohort" in done.stdout
    for name in ("all", "shop=east", "shop=west"):
        kept = {f"{name}/{file}": content for file, content in contents(first / "superseded" / f"{name}.1").items()}
        assert kept == {file: content for file, content in before.items() if file.startswith(f"{name}/")}
    assert set(before.values()) <= set(contents(first).values())
    assert (first / "ours" / "plan.txt").exists()


def test_a_damaged_archive_is_set_aside_and_written_again(tmp_path, study):
    archive = brier_report.run(study(), tmp_path).cohorts[0].path
    (archive / "report.html").write_text("edited")
    (again,) = brier_report.run(tmp_path / "study.yaml", tmp_path).cohorts
    assert "damaged" in again.notices[0]
    assert faults(archive) == ""
    assert (archive.parent / "superseded" / "all.1" / "report.html").read_text() == "edited"


@pytest.mark.parametrize("name", ["index.html", "summary.csv", "all/thesis.txt", "all", "superseded"])
def test_a_file_that_no_run_wrote_is_never_touched(tmp_path, study, name):
    theirs = tmp_path / "out" / "study" / name
    theirs.parent.mkdir(parents=True)
    theirs.write_text("mine")
    with pytest.raises(brier_report.InputError, match="in the way"):
        brier_report.run(study(FOUR_RECORDS), tmp_path / "out")
    assert contents(tmp_path / "out") == {f"study/{name}": b"mine"}


def test_an_archive_that_the_latest_run_left_behind_does_not_pass_as_current(tmp_path, study):
    brier_report.run(study(SHOPS, cohorts={"by": "shop"}), tmp_path, formats=[])
    params = study(SHOPS.replace("0.8", "0.9"), cohorts={"by": "shop"})
    run = brier_report.run(params, tmp_path, cohorts="east", formats=[]).folder
    assert [found.path.name for found in brier_report.verify(run) if found.ok] == ["shop=east"]
    assert faults(run / "all") == ""
    assert brier_report.open_report(run, "east").model.brier_exact == "1/100"
    with pytest.raises(brier_report.InputError, match='no cohort "all"'):
        brier_report.diff(run, run)
    (run / "summary.csv").write_text((run / "summary.csv").read_text().replace(",0.01,", ",0.001,"))
    assert "summary.csv gives brier of shop=east" in faults(run)
