"""Genuine archives of every release verify, and forged figures, summaries and reports do not."""

import csv
import io
import json
import shutil
import tarfile
import zipfile

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient
from support.forgeries import claim_versions, edit_results, faults
from support.reports import SHOPS, orders, reseal, template_with
from support.studies import ROOT, command, write_study

import brier_report
from brier_report.archive.verification import releases

PACKED = sorted((ROOT / "tests" / "archives" / "releases").glob("*.tar.xz"))
FORGERIES = {
    "auc.value is 0.99": lambda results: results["models"][0]["auc"].update(value=0.99),
    "auc.se is 1e-05": lambda results: results["models"][0]["auc"].update(se=1e-5),
    "auc.se is absent": lambda results: results["models"][0]["auc"].pop("se"),
    "brier.low is absent": lambda results: results["models"][0]["brier"].pop("low"),
    "slope is absent": lambda results: results["models"][0].pop("slope"),
    "ledger is absent": lambda results: results.pop("ledger"),
    "bands is [": lambda results: results["models"][0]["bands"].pop(),
    "consistency_low is None": lambda results: results["models"][0]["curves"].update(consistency_low=None),
    "criteria.0.status is 'not_met'": lambda results: results["criteria"][0].update(status="not_met"),
    "approved is True": lambda results: results.update(approved=True),
}


def unpack(packed, folder):
    with tarfile.open(packed) as runs:
        runs.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="module")
def filed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("filed")
    data = orders(120) + "R999,0.5,0.5,1,kiosk,a,2026-01-15\n"
    params = write_study(
        folder, data, cohorts={"by": "shop", "min_records": 2}, criteria=[{"statistic": "brier", "max": 0.9}]
    )
    return brier_report.run(params, folder / "out", formats="html,pdf,xlsx", jobs=1).folder


@pytest.fixture
def run(filed, tmp_path):
    return shutil.copytree(filed, tmp_path / "run")


@pytest.fixture
def archive(run):
    return run / "all"


def test_the_table_of_releases_has_this_one():
    assert list(releases.RELEASES)[-1] == brier_report.__version__


@pytest.mark.parametrize("packed", PACKED, ids=lambda path: path.name)
@pytest.mark.whole_run
def test_runs_of_earlier_releases_verify_and_their_notebooks_run(packed, tmp_path):
    unpack(packed, tmp_path)
    assert [faults(tmp_path / name, rerun=True) for name in ("plain", "weighted", "serial")] == ["", "", ""]
    (serial,) = brier_report.verify(tmp_path / "serial", rerun=True)
    assert "report.html" in " ".join(serial.not_checked)
    archive = tmp_path / "weighted" / "depot=hill"
    notebook = nbformat.read(archive / "report.ipynb", 4)
    NotebookClient(notebook, resources={"metadata": {"path": str(archive)}}).execute()
    carried = json.loads(notebook.cells[-1].outputs[0].data["application/vnd.brier-report.results"])
    filed = json.loads((archive / "results.json").read_bytes())
    assert json.loads(carried["results"])["models"][0]["brier_exact"] == filed["models"][0]["brier_exact"]


def test_a_genuine_run_is_checked_whole(filed):
    found = brier_report.verify(filed, rerun=True)
    assert [(each.faults, each.changed_method, each.not_checked) for each in found] == [([], [], [])] * 3
    for name in ("report.html", "report.pdf", "worksheet.xlsx", "check.py", "summary.csv", "index.html"):
        assert name in " ".join(found[0].checked)


@pytest.mark.parametrize("message", FORGERIES)
@pytest.mark.parametrize("versions", [{"numpy": "1.0"}, {"brier-report": "0.1.0"}, {"brier-report": "9.0"}])
def test_no_claimed_version_excuses_a_forged_figure(archive, message, versions):
    edit_results(archive, FORGERIES[message])
    claim_versions(archive, versions)
    found = faults(archive, rerun=True)
    assert message in found
    assert ("upgrade" in found) == (versions == {"brier-report": "9.0"})


@pytest.mark.parametrize("message", FORGERIES)
def test_an_old_archive_is_held_to_every_figure_whose_method_stands(tmp_path, message):
    archive = unpack(PACKED[0], tmp_path) / "plain" / "all"
    edit_results(archive, FORGERIES[message])
    assert message in faults(archive, rerun=True)


def test_a_changed_method_is_named_and_only_for_an_archive_from_before_it(archive, tmp_path):
    old = unpack(PACKED[0], tmp_path) / "plain" / "all"
    for each in (old, archive):
        edit_results(each, lambda results: results["models"][0]["auc"].update(low=0.001))
        claim_versions(each, {"brier-report": "0.1.0"})
    done = command("verify", old, "--rerun")
    assert done.returncode == 0
    assert "not checked" in done.stdout
    assert "models[].auc.low" in done.stdout
    assert "auc.low is 0.001" in faults(archive, rerun=True)


def narrow_auc(model):
    model["auc"].update(low=model["auc"]["value"] - 1e-4, high=model["auc"]["value"] + 1e-4)


def reverse_verdict(model):
    baseline = model["baselines"][0]
    baseline["verdict"] = "higher" if baseline["difference"]["value"] < 0 else "lower"


@pytest.mark.parametrize("forge", [lambda model: model["auc"].update(low=0.98, high=0.99), narrow_auc, reverse_verdict])
def test_a_changed_method_excuses_nothing_impossible(tmp_path, forge):
    old = unpack(PACKED[0], tmp_path) / "plain" / "all"
    edit_results(old, lambda results: forge(results["models"][0]))
    assert "no release could have written" in faults(old, rerun=True)


def forge_page(archive):
    brier = json.loads((archive / "results.json").read_bytes())["models"][0]["brier"]["value"]
    page = archive / "report.html"
    page.write_bytes(page.read_bytes().replace(f"{brier:.4f}".encode(), b"0.0017", 1))
    reseal(archive)


@pytest.mark.parametrize(("release", "message"), [("0.1.1", "never wrote"), ("banana", "is not what")])
def test_no_claimed_release_excuses_a_forged_page(archive, release, message):
    forge_page(archive)
    claim_versions(archive, {"brier-report": release})
    assert message in faults(archive, rerun=True)


def test_a_later_parameter_belies_an_early_release(tmp_path):
    old = unpack(PACKED[0], tmp_path) / "plain" / "all"
    params = old / "params.yaml"
    params.write_bytes(params.read_bytes().replace(b"\nevent:\n", b"\nevent:\n  recurring: false\n"))
    reseal(old)
    assert "0.1.0, which never wrote params.event.recurring" in faults(old, rerun=True)


def test_an_old_page_is_held_to_its_notebook(tmp_path):
    old = unpack(PACKED[0], tmp_path) / "serial" / "all"
    forge_page(old)
    assert "report.html does not show" in faults(old, rerun=True)


def test_only_another_numpy_excuses_the_consistency_band(tmp_path):
    archive = unpack(PACKED[0], tmp_path) / "plain" / "all"
    edit_results(archive, lambda results: results["models"][0]["curves"]["consistency_low"]["y"].reverse())
    claim_versions(archive, {"numpy": np.__version__})
    assert "consistency_low" in faults(archive, rerun=True)
    claim_versions(archive, {"numpy": "1.0"})
    (found,) = brier_report.verify(archive, rerun=True)
    assert found.ok
    assert "consistency band" in found.not_checked[0]


def write_rows(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


@pytest.mark.parametrize("release", [None, PACKED[0]], ids=["today", "first"])
def test_any_edit_to_the_summary_fails(run, tmp_path, release):
    summary = (unpack(release, tmp_path) / "weighted" if release else run) / "summary.csv"
    rows = list(csv.reader(io.StringIO(summary.read_text())))
    edits = [rows[:2] + rows[3:], [*rows, rows[-1]], [row[:17] + row[18:] for row in rows]]
    edits.append([[*row, "approved"] for row in rows])
    for place, cell in enumerate(rows[2]):  # today's is the cohort that is too small for an archive
        line = 1 + place % 3
        edits.append([[*row] for row in rows])
        edits[-1][line][place] = "1" + rows[line][place] if cell else "lower"
        if edits[-1] == rows:
            edits[-1][line][place] = "higher"
    for edited in edits:
        write_rows(summary, edited)
        assert "summary.csv" in faults(summary.parent), edited
    write_rows(summary, rows)
    assert faults(summary.parent) == ""
    summary.unlink()
    assert faults(summary.parent) == "summary.csv is missing"


@pytest.mark.parametrize("name", ["report.html", "report.pdf", "check.py"])
def test_an_edited_export_fails_behind_fresh_checksums(archive, name):
    (archive / name).write_bytes((archive / name).read_bytes().replace(b"1", b"7", 1))
    reseal(archive)
    assert f"{name} is not what" in faults(archive, rerun=True)


def test_an_edited_workbook_fails(archive, filed):
    with (
        zipfile.ZipFile(filed / "all" / "worksheet.xlsx") as source,
        zipfile.ZipFile(archive / "worksheet.xlsx", "w") as edited,
    ):
        for name in source.namelist():
            edited.writestr(name, source.read(name).replace(b"^2</f>", b"^4</f>"))
    reseal(archive)
    assert "worksheet.xlsx is not what" in faults(archive, rerun=True)


def test_an_edited_index_fails(run):
    (run / "index.html").write_text((run / "index.html").read_text().replace("kiosk", "stall"))
    assert "index.html" in faults(run, rerun=True)


@pytest.mark.parametrize("edit", ["reworded", "dropped", "added"])
def test_a_report_exported_from_an_edited_notebook_fails(archive, edit):
    from brier_report.export.exporters import HTMLExporter

    text = (archive / "report.ipynb").read_text()
    notebook = nbformat.reads(text.replace("is never taken", "is taken") if edit == "reworded" else text, 4)
    if edit == "dropped":
        next(cell for cell in notebook.cells if "limitations" in cell.source).outputs = []
    if edit == "added":
        notebook.cells.insert(4, nbformat.v4.new_markdown_cell("Approved."))
    nbformat.write(notebook, archive / "report.ipynb")
    (archive / "report.html").write_text(HTMLExporter().from_notebook_node(notebook)[0])
    (archive / "report.pdf").unlink()
    reseal(archive)
    assert "report.ipynb is not what" in faults(archive, rerun=True)


def test_an_authors_own_cells_are_named_as_not_checked(tmp_path, study):
    template = template_with(tmp_path, "report.table('bands')", nbformat.v4.new_markdown_cell("## Ours\n*Seen*"))
    run = brier_report.run(study(SHOPS, title="予測"), tmp_path, template=template)
    (found,) = brier_report.verify(run.folder, rerun=True)
    assert found.faults == []
    assert "own template" in found.not_checked[0]


def test_what_a_file_browser_leaves_is_no_fault(run):
    for name in (".DS_Store", "Thumbs.db", "desktop.ini", "._report.pdf"):
        for folder in (run, run / "all"):
            (folder / name).write_bytes(b"\0\1")
    assert faults(run) == ""
    (run / "all" / ".hidden").touch()
    assert ".hidden is not listed" in faults(run)
