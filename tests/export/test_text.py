"""Users' text stays text in every output."""

import base64
import csv
import io
import os
import runpy
import xml.etree.ElementTree as ElementTree

import pypdf
import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from support.reports import html_text, pdf_text, table
from support.studies import command, write_study

import brier_report
from brier_report.evidence.cohorts import safe_name
from brier_report.export import pdf
from brier_report.presentation import words

MARKUP = "<b>x</b><img src=y>"
AWKWARD = [
    MARKUP,
    "{{ 7*7 }} {% raw %}",
    '#panic("no") ] *b* @c',
    "$5 to $10 \\alpha",
    "=1+1",
    "'+q",
    "\x1b[31mred",
    "../up",
    "a'; --",
    "-2",
    "a,b\nc",
]


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    folder, out = tmp_path_factory.mktemp("awkward"), io.StringIO()
    rows = [[text, "0.25", "0.5", MARKUP, text, "../../x"] for text in AWKWARD]
    rows += [
        [f"R{n}", f"0.{n % 9 + 1}", "0.4", MARKUP if n % 2 else "=no", "$a$ <i>", "\x1b]0;t\x07"] for n in range(30)
    ]
    csv.writer(out).writerows([["id", "$p$ <u>", "_q", "y", "#kind", "../by"], *rows])
    params = write_study(
        folder,
        out.getvalue(),
        name="../name",
        title=" ".join(AWKWARD),
        about={MARKUP: MARKUP},
        event={"statement": MARKUP, "positive": MARKUP},
        forecasts={"probability": ["$p$ <u>", "_q"]},
        baselines=[{"name": "=cmd\x1b[2J", "constant": 0.3}],
        segments=["#kind"],
        cohorts={"by": "../by"},
        limitations=["[a](b) **c**"],
    )
    done = command("run", params, "--out", folder / "deep" / "out", "--formats", "html,pdf,xlsx")
    assert done.returncode == 0, done.stderr
    (run,) = (folder / "deep" / "out").iterdir()
    return run, done


@pytest.mark.parametrize("read", [html_text, pdf_text])
def test_markup_is_shown_and_not_obeyed(awkward, read):
    text = read(awkward[0] / "all").replace(" ", "")
    for written in [*AWKWARD[:6], "\\x1b[31mred", "[a](b) **c**"]:
        assert written.replace(" ", "") in text


def test_no_element_comes_from_the_data(awkward):
    for page in (awkward[0] / "all" / "report.html", awkward[0] / "index.html"):
        soup = BeautifulSoup(page.read_bytes(), "html.parser")
        assert not soup.select("u, i, img:not([src^='data:'])")
        assert "\x1b" not in soup.text


def test_figures_keep_dollar_signs_and_every_model(awkward):
    soup = BeautifulSoup((awkward[0] / "all" / "report.html").read_bytes(), "html.parser")
    drawings = [
        ElementTree.fromstring(base64.b64decode(image["src"].partition(",")[2])) for image in soup.select("img")
    ]
    labels = {text.strip() for drawing in drawings for text in drawing.itertext()}
    assert {"$p$ <u>", "_q", "$a$ <i>"} <= labels


def test_no_spreadsheet_cell_is_a_formula_and_check_py_recovers_the_ids(awkward):
    archive = awkward[0] / "all"
    cells = [
        cell
        for path in (archive / "worksheet.csv", awkward[0] / "summary.csv")
        for row in table(path)
        for cell in row.values()
    ]
    assert not [cell for cell in cells if cell.startswith(("=", "+", "@")) or cell == "-2"]
    records = runpy.run_path(str(archive / "check.py"))["records"]
    assert set(AWKWARD) < {record["id"] for record in records(archive)}
    assert all(found.ok for found in brier_report.verify(awkward[0], rerun=True))


def test_the_terminal_gets_no_escape(awkward):
    run, done = awkward
    params = run.parents[2] / "study.yaml"
    for printed in (
        done,
        command("check", params),
        command("verify", run),
        command("run", params, "--cohort", "\x1b[1m"),
    ):
        assert "\x1b" not in printed.stdout + printed.stderr


def test_nothing_is_written_outside_the_run(awkward):
    run = awkward[0]
    assert sorted(os.listdir(run.parents[2])) == ["d.csv", "deep", "study.yaml"]
    assert os.listdir(run.parents[1]) == ["out"]
    assert len(list(run.glob("*/results.json"))) == 3


@given(
    st.lists(
        st.text(min_size=1) | st.sampled_from(["..", "CON", "nul.txt", "a.", "é" * 200, "a%2F", "a/"]),
        max_size=6,
        unique=True,
    )
)
def test_any_name_makes_one_folder_on_any_file_system(names):
    for folder in map(safe_name, names):
        assert folder.isprintable()
        assert 0 < len(folder.encode()) <= 120
        assert not set(folder) & set('/\\:*?"<>|')
        assert folder == folder.strip(". ")
        assert folder.partition(".")[0].lower() not in ("con", "nul")


def test_a_character_that_no_font_has_is_reported_and_the_run_succeeds(tmp_path, study, monkeypatch):
    own_fonts = pdf.fonts(with_system=False)
    monkeypatch.setattr(pdf, "fonts", lambda with_system: own_fonts)
    (cohort,) = brier_report.run(study(title="Café Жук 上海📦"), tmp_path).cohorts
    assert "No font on this machine has 3 characters" in cohort.notices[0]
    assert "Café Жук \ufffd\ufffd\ufffd" in pdf_text(cohort.path)
    assert "Missing characters" in pdf_text(cohort.path)
    assert "上海📦" in html_text(cohort.path)


def test_the_systems_fonts_set_scripts_that_ours_lack(tmp_path, study):
    import typst

    if not any("CJK" in family for family in typst.Fonts().families()):
        pytest.skip("needs a system font for Chinese")
    (cohort,) = brier_report.run(study(title="上海"), tmp_path).cohorts
    assert cohort.notices == []
    fonts = pypdf.PdfReader(cohort.path / "report.pdf").pages[0]["/Resources"]["/Font"].values()
    assert any("CJK" in font.get_object()["/BaseFont"] for font in fonts)


@pytest.mark.parametrize(
    ("write", "value", "text"),
    [
        (words.amount, 9_876_543.2, "9,876,543"),
        (words.score, 0.00001234, "0.0000123"),
        (words.signed, -0.175, "−0.1750"),
        (words.percent, 0.00004, "0.0040%"),
        (words.percent, 0.99999, ">99.9%"),
        (words.ratio, -0.001, "0.00"),
    ],
)
def test_rounding_for_display_hides_nothing(write, value, text):
    assert write(value) == text
