"""A cohort's archive names no other cohort, and a rerun opens nothing that was private."""

import os
import stat

import pytest
from support.forgeries import faults
from support.reports import contents, pdf_text, table, template_with
from support.studies import write_study

import brier_report

REGIONS = ("Northmark", "Southvale", "Eastholm")


def rows(region, year=""):
    lines = [f"{region[0]}{year}{n},0.{n + 1},{n % 2},{region},café\n" for n in range(4)]
    return ("id,p,y,region,note\n" + "".join(lines)).encode("cp1252")


def naming(folder, word):
    return [name for name, content in contents(folder).items() if word.encode() in content.lower()]


@pytest.fixture
def regional(tmp_path):
    files = {f"now_{region.lower()}.csv": rows(region) for region in REGIONS}
    files |= {f"past_{region.lower()}.csv": rows(region, "old") for region in REGIONS}
    answers = [f"{region[0]}{n},{n % 2},{region}\n" for region in REGIONS for n in range(4)]
    files["northmark-southvale.csv"] = "id,y,area\n" + "".join(answers)
    write_study(tmp_path, forecasts={"path": "past_*.csv"}).rename(tmp_path / "past.yaml")
    return write_study(
        tmp_path,
        files=files,
        forecasts={"path": "now_[nse]*.csv", "where": {"Region": ["northmark", "SOUTHVALE"]}},
        outcomes={"path": "northmark-southvale.csv", "where": {"area": ["Northmark", "Southvale"]}},
        cohorts={"by": "region"},
        history="past.yaml",
    )


def test_a_cohort_names_no_other_and_can_still_be_rebuilt(regional, tmp_path):
    run = brier_report.run(regional, tmp_path / "out", jobs=1).folder
    north = run / "region=Northmark"
    for other in ("southvale", "eastholm", "[nse]"):
        assert naming(north, other) == []
        assert other not in pdf_text(north).lower()
        assert naming(run / "all", other)
    assert naming(run / "region=Southvale", "northmark") == []
    assert faults(run, rerun=True) == ""

    (tmp_path / "copy.yaml").write_bytes((north / "params.yaml").read_bytes())
    rebuilt = brier_report.run(tmp_path / "copy.yaml", tmp_path / "again", cohorts="Northmark", formats=[]).folder
    assert (rebuilt / north.name / "worksheet.csv").read_bytes() == (north / "worksheet.csv").read_bytes()

    brier_report.run(regional, tmp_path / "out", cohorts="Southvale")
    assert [row["state"] for row in table(run / "summary.csv")] == ["reported"] * 3
    later = brier_report.run(
        regional, tmp_path / "later", cohorts="Northmark", settings={"previous": str(run)}, formats=[]
    )
    assert {part["value"] for part in later.cohorts[1].results["change"]["parts"]} == {0}
    assert naming(later.cohorts[1].path, "southvale") == []


def test_a_failed_cohort_names_no_other(regional, tmp_path):
    run = brier_report.run(regional, tmp_path, cohorts="Northmark", template=template_with(tmp_path, "1 / 0"))
    assert naming(run.folder / "failed", "northmark")
    assert naming(run.folder / "failed", "southvale") == []


def test_a_range_and_a_filter_on_outcomes_keep_only_the_cohorts_value(tmp_path, study):
    data = "id,p,y,shop\n" + "".join(f"R{n},0.5,{n % 2},{70101 + n % 3}\n" for n in range(9))
    params = study(
        data,
        forecasts={"where": {"shop": {"from": 70101, "to": 70103}}},
        outcomes={"where": {"shop": [70101, 70102, 70103]}},
        cohorts={"by": "shop"},
    )
    archive = brier_report.run(params, tmp_path, cohorts="70102", formats=[]).folder / "shop=70102"
    text = (archive / "params.yaml").read_text()
    assert [shop in text for shop in ("70101", "70102", "70103")] == [False, True, False]


def test_a_pattern_keeps_the_list_that_chooses_months(tmp_path, study):
    files = {
        f"shop{shop}/2026-0{month}.csv": f"id,p,y,shop\n{shop}{month},0.5,{month % 2},{shop}\n"
        for shop in (1, 2)
        for month in (1, 2, 3)
    }
    for shop in ("shop1", "shop2"):
        (tmp_path / shop).mkdir()
    params = study(files=files, forecasts={"path": "shop[12]/2026-0[12].csv"}, cohorts={"by": "shop"})
    archive = brier_report.run(params, tmp_path / "out", cohorts="1", formats=[]).folder / "shop=1"
    assert "path: shop?/2026-0[12].csv" in (archive / "params.yaml").read_text()


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.skipif(os.name == "nt", reason="modes are POSIX's")
def test_a_rerun_keeps_what_was_made_private(tmp_path, study):
    run = brier_report.run(study(), tmp_path / "out", formats=[]).folder
    narrowed = {"all": 0o750, "all/worksheet.csv": 0o600, "index.html": 0o640, "summary.csv": 0o400}
    group = max([4242] if os.geteuid() == 0 else os.getgroups() or [os.getegid()])
    for name, bits in narrowed.items():
        os.chown(run / name, -1, group)
        (run / name).chmod(bits)
    staging = []
    brier_report.run(
        study("id,p,y\nR1,0.5,1\nR2,0.1,0\n"),
        tmp_path / "out",
        formats="html",
        progress=lambda *_: staging.append(mode(run / ".brier-staging")),
    )
    assert {name: mode(run / name) for name in narrowed} == narrowed
    assert {(run / name).stat().st_gid for name in narrowed} == {group}
    assert (mode(run / "all" / "report.html"), mode(run / "superseded" / "all.1")) == (0o600, 0o750)
    assert set(staging) == {0o700}

    (run / "all").rename(run / "superseded" / "all.2")  # as a kill between the two renames leaves it
    brier_report.run(study(), tmp_path / "out", formats=[])
    brier_report.run(study(), tmp_path / "out", template=template_with(tmp_path, "1 / 0"))
    assert (mode(run / "all"), mode(run / "failed" / "all.1")) == (0o750, 0o750)
