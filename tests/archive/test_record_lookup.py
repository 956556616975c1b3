"""records.html as a file, and `show`."""

import json
import random
import shutil
from fractions import Fraction

import pytest
from bs4 import BeautifulSoup
from support.forgeries import faults
from support.reports import reseal
from support.studies import ANY_INVALID, ROOT, write_study

from brier_report import limits, run
from brier_report.archive.records_page import records_page
from brier_report.cli import execute
from brier_report.study.study import prepare, request

HOSTILE = "</script><!--<img src=x onerror=alert(1)>'\"\\"


def page_of(folder, data, **keys):
    study = prepare(request(write_study(folder, data, **keys)), folder)
    with study.connection:
        return BeautifulSoup(records_page(study.evidence(study.cohorts[0])), "html.parser")


def held(page):
    """The page's records by id, with each code as its value."""
    data = json.loads(page.select_one("#data").string)

    def decoded(column, cell):
        return column["choices"][cell][0] if column["choices"] and cell is not None else cell

    records = [
        {column["key"]: decoded(column, cell) for column, cell in zip(data["columns"], row, strict=True)}
        for row in data["rows"]
    ]
    return {record["id"]: record for record in records}


@pytest.mark.parametrize("seed", range(3))
def test_each_contribution_is_the_weighted_square_over_the_scored_weight(tmp_path, seed):
    chance = random.Random(seed)
    rows = [
        (f"R{n}", f"{chance.random():.3f}", chance.choice(["0", "1", "1", ""]), f"{chance.randrange(40) / 8}")
        for n in range(150)
    ]
    found = held(page_of(tmp_path, "id,p,y,w\n" + "\n".join(map(",".join, rows)), forecasts={"weight": "w"}))
    total = sum(Fraction(w) for _, _, y, w in rows if y)
    assert list(found) == [key for key, *_ in rows]
    for key, p, y, w in rows:
        if y:
            exact = Fraction(w) * (Fraction(p) - int(y)) ** 2 / total
            assert float(found[key]["contribution"]) == pytest.approx(float(exact), rel=1e-9)
        else:
            assert (found[key]["contribution"], found[key]["status"]) == (None, "pending")


def test_every_kind_of_group_is_a_filter_in_its_own_order(tmp_path):
    lines = [f"R{n},0.{n % 9 + 1},{n % 2},{n},{'AB'[n % 2]},{['web', 'shop'][n // 20]}" for n in range(40)]
    keys = {"segments": [{"column": "age", "edges": [5, 20]}], "bands": {"column": "grade"}, "search": ["channel"]}
    page = page_of(tmp_path, "id,p,y,age,grade,channel\n" + "\n".join(lines), cohorts={"by": "grade"}, **keys)
    choices = {each["header"]: each["choices"] for each in json.loads(page.select_one("#data").string)["columns"]}
    assert [name for name, _ in choices["age"]] == ["under 5", "5 to under 20", "20 and over"]
    assert [label.text for label in page.select("label span")].count("grade") == 1
    assert held(page)["R21"].items() >= {"cohort_1": "B", "segment_1": "20 and over", "search_1": "shop"}.items()


def test_with_nothing_scored_there_is_still_a_page(tmp_path):
    found = held(page_of(tmp_path, "id,p,y,w\nA,0.2,,1\nB,0.4,,2\n", forecasts={"weight": "w"}))
    assert [(each["status"], each["contribution"]) for each in found.values()] == [("pending", None)] * 2


def test_users_text_stays_text(tmp_path):
    cell = '"' + HOSTILE.replace('"', '""') + '"'
    page = page_of(tmp_path, f"id,p,y,g\n{cell},0.2,1,{cell}\nB,0.4,0,b\n", segments="g", title=HOSTILE)
    assert len(page.select("script")) == 2 and not page.select("img")
    assert held(page)[HOSTILE]["segment_1"] == page.h1.text == HOSTILE
    assert HOSTILE in [cell.text for cell in page.select("td")]


def test_above_its_size_it_holds_the_largest_and_every_rare_reason(tmp_path, monkeypatch):
    for name, size in (("PAGE_RECORDS", 50), ("PAGE_LARGEST", 3), ("PAGE_UNSCORED", 8)):
        monkeypatch.setattr(limits, name, size)
    lines = [f"S{n},0.{n:02},{int(n == 4)}" for n in range(1, 41)] + [f"P{n},0.5," for n in range(1, 21)]
    page = page_of(tmp_path, "\n".join(["id,p,y", *lines, "V1,0.5,off", "V2,0.5,off"]), event={"void": "off"})
    assert set(held(page)) == {"S4", "S40", "S39", "V1", "V2", *(f"P{n}" for n in range(1, 7))}
    note = page.select_one(".note").text
    assert "8 of the 22 unscored" in note and "brier-report show ARCHIVE ID" in note
    assert not page_of(tmp_path, "\n".join(["id,p,y", *lines[:50]])).select(".note")


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lookup")
    data = "id,p,y\nR1,0.1,0\nR2,0.8,1\nR3,0.6,1\nR4,0.3,0\nR5,0.5,disputed\nR6,high,1\n"
    params = write_study(folder, data, event={"void": "disputed"}, **ANY_INVALID)
    return run(params, folder / "out", formats="html").cohorts[0].path


def shown(capsys, archive, key):
    assert execute(["show", str(archive), key]) == 0
    pairs = (line.strip().partition("  ") for line in capsys.readouterr().out.splitlines())
    return {label: text.strip() for label, _, text in pairs}


def test_show_gives_a_record_with_its_arithmetic_or_its_reason(archive, capsys):
    expected = {"Forecast of p": "0.6", "Outcome": "1", "Squared error": "0.16", "Contribution": "0.04"}
    assert shown(capsys, archive.parent, "R3").items() >= expected.items()
    void = shown(capsys, archive, "R5")
    assert (void["Status"], void["Outcome as written"]) == ("void", "disputed") and "Contribution" not in void
    assert shown(capsys, archive, "R6")["Value at fault"] == "p: high"


@pytest.mark.parametrize(("key", "hint"), [("r3", 'include "R3"'), ("x'; --", 'look like "R1"')])
def test_show_says_that_an_id_is_unknown(archive, capsys, key, hint):
    assert execute(["show", str(archive), key]) == 2
    message = capsys.readouterr().err
    assert f'no record with the id "{key}"' in message and hint in message


def test_show_agrees_with_the_results_of_an_old_archive(capsys):
    old = ROOT / "tests" / "archives" / "format-1"
    largest = json.loads((old / "results.json").read_bytes())["contributions"][0]
    assert float(shown(capsys, old, largest["id"])["Contribution"]) == pytest.approx(largest["contribution"])


def test_show_refuses_records_that_have_been_changed(archive, tmp_path, capsys):
    copy = shutil.copytree(archive, tmp_path / "copy")
    (copy / "records.parquet").write_bytes((copy / "records.parquet").read_bytes() + b" ")
    assert execute(["show", str(copy), "R1"]) == 2
    assert "records.parquet does not match" in capsys.readouterr().err


def test_verify_finds_an_edited_or_missing_page(archive, tmp_path):
    copy = shutil.copytree(archive, tmp_path / "copy")
    assert not faults(copy, rerun=True)
    page = copy / "records.html"
    page.write_bytes(page.read_bytes().replace(b'"R3","0.6"', b'"R3","0.9"'))
    assert "records.html does not match" in faults(copy)
    reseal(copy)
    assert "records.html is not what" in faults(copy, rerun=True)
    page.unlink()
    reseal(copy)
    assert "records.html is missing" in faults(copy, rerun=True)
