"""records.html from disk, in Chromium and in Firefox."""

import random
from urllib.parse import quote

import pytest
from bs4 import BeautifulSoup
from support.browsers import BROWSERS
from support.studies import write_study

from brier_report import limits, run
from brier_report.archive.records_page import records_page
from brier_report.presentation.words import score
from brier_report.study.study import prepare, request

HOSTILE = "</script><img src=x onerror=console.log(1)> a+b&c=d#e"
KNOWN = "the outcome is known"
IDS = "#records tbody td:first-child"


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    """R1 to R250 have forecasts of n / 1000. Each 50th is disputed, and of the others the odd ones are events."""
    folder = tmp_path_factory.mktemp("records")
    outcomes = {n: n % 2 if n % 50 else "disputed" for n in range(1, 251)}
    lines = [f"R{n},{n / 1000},{outcome},{'east' if n <= 200 else 'west'}" for n, outcome in outcomes.items()]
    data = "\n".join(["id,p,y,shop", *lines, f"{HOSTILE},1e-5,,east"])
    params = write_study(folder, data, event={"void": "disputed"}, segments="shop")
    return run(params, folder / "out", formats="html").cohorts[0].path


def written(folder, lines):
    study = prepare(request(write_study(folder, "\n".join(["id,p,y", *lines]))), folder)
    with study.connection:
        (folder / "records.html").write_bytes(records_page(study.evidence(study.cohorts[0])))
    return folder / "records.html"


@pytest.fixture(scope="module", params=BROWSERS)
def tab(request):
    with request.param() as opened:
        yield opened


def test_a_reviewer_goes_from_the_report_to_a_record_and_back(tab, archive):
    tab.open(archive / "report.html")
    tab.click("a[href='records.html']")
    tab.wait_until("document.querySelector('#filters:not([hidden])')")
    tab.type("[name=id]", "r201")
    assert tab.texts("#records tbody td") == [
        "R201",
        "0.201",
        "1",
        "1",
        "0.0026",
        "scored",
        KNOWN,
        "west",
    ]  # 0.799²/245
    tab.click("a[href='report.html']")
    tab.wait_until("location.pathname.endsWith('report.html')")
    tab.back()
    tab.wait_until("document.querySelector('[name=id]')?.value === 'r201'")
    assert tab.texts(IDS) == ["R201"]


def test_the_address_chooses_the_view(tab, archive):
    tab.open(archive / "records.html", fragment="#status=void")
    assert tab.texts(IDS) == ["R50", "R100", "R150", "R200", "R250"]
    assert tab.texts("#records tbody td:nth-child(4)") == ["disputed"] * 5
    tab.open(archive / "records.html", fragment="#segment_1=west&outcome=0&from=0.21&under=0.216")
    assert tab.texts(IDS) == ["R210", "R212", "R214"]
    tab.open(archive / "records.html", fragment=f"#id={quote(HOSTILE, safe='')}")
    assert tab.texts(IDS) == [HOSTILE] and not tab.complaints


@pytest.mark.parametrize("fragment", ["#id=nobody", "#status=invalid"])
def test_it_says_when_nothing_matches(tab, archive, fragment):
    tab.open(archive / "records.html", fragment=fragment)
    assert tab.texts("#count")[0].startswith("No record matches") and tab.texts("#nothing") and not tab.texts(IDS)
    tab.click("#clear")
    assert tab.texts("#count") == ["1 to 100 of 251 records."] and not tab.texts("#nothing")


def test_the_keyboard_sorts_all_the_records_by_value_and_back_undoes_each_step(tab, archive):
    tab.open(archive / "records.html")
    tab.focus("th:nth-child(2) button")
    tab.press("Enter")
    assert tab.texts(IDS)[:2] == [HOSTILE, "R1"]
    tab.focus("th:nth-child(5) button")
    tab.press("Enter", "Enter")
    assert tab.texts(IDS)[:3] == ["R1", "R3", "R5"]
    tab.focus("#next")
    tab.press("Enter", "Enter")
    assert tab.texts(IDS)[-7:] == ["R2", "R50", "R100", "R150", "R200", "R250", HOSTILE]
    tab.focus("[name=status]")
    tab.press("ArrowDown", "ArrowDown")
    assert tab.texts(IDS) == [HOSTILE]
    tab.back()
    tab.wait_until("document.querySelector('[name=status]').value === 'scored'")
    assert tab.texts("#count") == ["1 to 100 of 245 records (Status: scored)."]


def test_it_suits_a_phone_and_a_screen_reader_and_asks_for_nothing(tab, archive):
    tab.open(archive / "records.html", width=390)
    assert tab.run("document.documentElement.scrollWidth") <= 390
    assert tab.requests == [(archive / "records.html").as_uri()]
    assert not tab.serious_faults() and not tab.complaints


def test_paper_has_every_match_under_a_repeated_header(tab, archive):
    tab.open(archive / "records.html", fragment="#segment_1=east")
    pages = tab.printed()
    assert len(pages) > 1 and all("Forecast" in page and "Contribution" in page for page in pages)
    assert "shop: east" in pages[0] and "R199" in " ".join(pages) and "R201" not in " ".join(pages)


def test_without_javascript_it_shows_what_the_script_first_draws(tab, archive):
    page = BeautifulSoup((archive / "records.html").read_bytes(), "html.parser")
    tab.open(archive / "records.html")
    assert [cell.text for cell in page.select("#records td")] == tab.texts("#records td")
    assert "251 records: 245 scored, 1 pending, 5 void" in page.text and "needs JavaScript" in page.text


def test_the_script_writes_a_score_as_the_report_does(tab, archive):
    chance = random.Random(5)
    values = [0, 1, 1 / 32, 3 / 32, 0.00625, 0.001, 1e-12, *(10 ** chance.uniform(-16, 0) for _ in range(300))]
    tab.open(archive / "records.html")
    assert tab.run(f"{values}.map(score)") == [score(value) for value in values]


def test_an_id_is_found_in_any_case_or_width(tab, tmp_path):
    ids = ["注文-１２z", "注文-12Z", "注文-13z"]
    page = written(tmp_path, [f"{key},0.5,1" for key in ids])
    for typed in ("注文-12z", "注文－１２Ｚ"):
        tab.open(page, fragment=f"#id={quote(typed)}")
        assert set(tab.texts(IDS)) == set(ids[:2])


def test_above_its_size_no_count_passes_for_that_of_all_the_records(tab, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "PAGE_RECORDS", 5)
    monkeypatch.setattr(limits, "PAGE_LARGEST", 2)
    tab.open(written(tmp_path, [f"S{n},0.{n},0" for n in range(1, 10)]), fragment="#status=scored")
    assert tab.texts(IDS) == ["S8", "S9"]
    assert tab.texts("#count") == ["2 records among those that this page holds (Status: scored)."]
    tab.type("[name=id]", "S1")
    assert "brier-report show ARCHIVE ID" in tab.texts("#nothing")[0]
