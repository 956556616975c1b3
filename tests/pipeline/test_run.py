"""A run from end to end, on a real kernel."""

import os
import pty
import re
import subprocess
import sys
from fractions import Fraction

import nbformat
import pypdf
import pytest
from bs4 import BeautifulSoup
from support.reports import SHOPS, contents, html_text, orders, pdf_text, table
from support.studies import FOUR_RECORDS, ROOT, command, write_study

import brier_report

TEACHING = {"a": "3/40", "b": "1/25", "c": "23/40", "d": "3/40", "e": "1/25", "f": "1/100"}


@pytest.fixture(scope="module")
def teaching(tmp_path_factory):
    out = tmp_path_factory.mktemp("teaching")
    done = command("run", *(ROOT / "params" / "teaching" / f"{case}.yaml" for case in TEACHING), "--out", out)
    assert (done.returncode, done.stderr) == (0, "")
    return out


@pytest.mark.parametrize("case", TEACHING)
def test_teaching_case_scores_its_fraction(teaching, case):
    assert f'"brier_exact": "{TEACHING[case]}"' in (teaching / case / "all" / "results.json").read_text()


def test_an_archive_holds_every_file(teaching):
    assert set(os.listdir(teaching / "a" / "all")) == {
        *("report.html", "records.html", "report.pdf", "report.ipynb", "results.json", "worksheet.csv"),
        *("records.parquet", "params.yaml", "manifest.json", "check.py", "SHA256SUMS"),
    }


@pytest.mark.parametrize("read", [html_text, pdf_text])
def test_four_records_support_the_arithmetic_and_no_more(teaching, read):
    text = read(teaching / "d" / "all")
    assert (
        "On four scored records, under the binary convention, the Brier score is 3/40 (0.0750), lower by 7/40 (0.1750) "
        "than the 1/4 (0.2500) of the baseline “Even odds”. With fewer than 10 events, this is arithmetic on these "
        "records and supports no wider claim."
    ) in text
    assert "95%" not in text
    assert "significant" not in text


def test_the_first_page_says_how_many_are_scored(teaching):
    first_page = " ".join(pypdf.PdfReader(teaching / "e" / "all" / "report.pdf").pages[0].extract_text().split())
    assert "2 of 3" in first_page
    assert "provisional" in first_page
    assert "between 0.0800 and 0.1467" in html_text(teaching / "e" / "all")


def test_the_notebook_is_one_that_papermill_ran(teaching):
    notebook = nbformat.read(teaching / "a" / "all" / "report.ipynb", 4)
    nbformat.validate(notebook)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert code[1].metadata.tags == ["injected-parameters"]


def test_the_pdf_is_archival_and_navigable(tmp_path, study):
    header, *lines = orders(5600).splitlines()
    data = "\n".join([f"{header},route", *(f"{line},r{place // 35}" for place, line in enumerate(lines))])
    params = study(data, segments="route", forecasts={"probability": ["p", "q"]})
    archive = brier_report.run(params, tmp_path).cohorts[0].path
    pdf = pypdf.PdfReader(archive / "report.pdf")
    assert re.search(rb"pdfaid:part>2<.*pdfaid:conformance>A<", pdf.xmp_metadata.stream.get_data(), re.DOTALL)
    bookmarks = [entry.title for entry in pdf.outline if not isinstance(entry, list)]
    assert bookmarks[:7] == [
        "Summary",
        "Method note",
        "Records",
        "Worked row",
        "Contributions",
        "Baselines",
        "Calibration",
    ]
    pages = [" ".join(page.extract_text().split()) for page in pdf.pages]
    assert all(f"{number} / {len(pages)}" in text for number, text in enumerate(pages, start=1))
    assert sum("route Records" in text for text in pages) > 2  # the header of the long table, on each of its pages
    fonts = {font.get_object()["/BaseFont"] for font in pdf.pages[0]["/Resources"]["/Font"].values()}
    assert any("DejaVuSans" in font for font in fonts)


def test_cohorts_stand_side_by_side(tmp_path, study):
    params = study(SHOPS + "R5,0.5,,north\n", cohorts={"by": "shop", "min_records": 2})
    done = command("run", params, "--out", tmp_path / "out")
    run = tmp_path / "out" / "study"
    rows = {row["folder"]: row for row in table(run / "summary.csv")}
    scores = {name: row["brier"] and Fraction(row["brier"]) for name, row in rows.items()}
    assert scores == {
        "all": Fraction(3, 40),
        "shop=east": Fraction(1, 40),
        "shop=north": "",
        "shop=west": Fraction(1, 8),
    }
    assert rows["shop=north"]["state"] == "too_small"
    assert not (run / "shop=north").exists()
    assert rows["shop=east"]["digest"] in done.stdout
    index = BeautifulSoup((run / "index.html").read_bytes(), "html.parser")
    assert [link["href"] for link in index.select("td a")] == [
        "all/report.html",
        "shop%3Deast/report.html",
        "shop%3Dwest/report.html",
    ]
    assert "Do not rank cohorts by their raw score" in index.text


def test_cohorts_that_are_periods_get_a_trend(tmp_path, study):
    params = study(orders(), cohorts={"by": {"column": "at", "period": "month"}})
    index = (brier_report.run(params, tmp_path, formats="html").folder / "index.html").read_text()
    assert "Score by period for All records" in index


def test_one_cohort_can_be_run_alone(tmp_path, study):
    params = study(SHOPS, cohorts={"by": "shop"})
    brier_report.run(params, tmp_path / "out", cohorts="West")
    run = brier_report.run(params, tmp_path / "out", cohorts="shop=east")
    assert {row["folder"]: row["state"] for row in table(run.folder / "summary.csv")} == {
        "all": "not_run",
        "shop=east": "reported",
        "shop=west": "reported",
    }
    with pytest.raises(brier_report.InputError, match='Did you mean "shop=east"'):
        brier_report.run(params, tmp_path / "out", cohorts="shop=easst")


def test_one_table_needs_no_parameter_file_and_its_params_are_the_ones_to_grow_from(tmp_path):
    (tmp_path / "my data.csv").write_text(FOUR_RECORDS.replace(",1\n", ",back\n").replace(",0\n", ",kept\n"))
    options = ["--probability", "p", "--outcome", "y", "--event", "It comes back: soon", "--positive", "back"]
    first = command("run", "my data.csv", *options, cwd=tmp_path)
    assert "Brier score 0.0750 on 4 of 4 records" in first.stdout
    (tmp_path / "grown.yaml").write_bytes((tmp_path / "outputs" / "my data" / "all" / "params.yaml").read_bytes())
    assert "(unchanged)" in command("run", "grown.yaml", cwd=tmp_path).stdout


def test_an_unmet_criterion_exits_3_with_the_report_written(tmp_path, study):
    params = study(criteria=[{"statistic": "brier", "max": 0.05}, {"statistic": "skill.low", "min": 0}])
    done = command("run", params, "--out", tmp_path)
    assert done.returncode == 3
    assert "Criterion not met: the Brier score" in done.stdout
    assert "Criterion undetermined: the low end of the interval for the skill" in done.stdout
    assert "Not met" in html_text(tmp_path / "study" / "all")


def test_bad_input_is_refused_plainly_and_writes_nothing(tmp_path, study):
    done = command("run", study(FOUR_RECORDS.replace("0.8", "high")), "--out", tmp_path / "out")
    assert (done.returncode, done.stdout) == (2, "")
    assert all(word in done.stderr for word in ("d.csv", "p: high", '"R2"', "forecasts.missing"))
    assert "Traceback" not in done.stderr
    assert not (tmp_path / "out").exists()


def test_one_bad_file_does_not_stop_the_others(tmp_path):
    bad = write_study(tmp_path / "bad", "id,y\nR1,0\n", name="bad")
    done = command("run", bad, write_study(tmp_path / "good"), "--out", tmp_path / "out")
    assert done.returncode == 2
    assert os.listdir(tmp_path / "out") == ["study"]


@pytest.mark.parametrize(
    ("arguments", "mend"),
    [
        (["run", "d.csv"], "--probability, --outcome, --event"),
        (["run", "study.yaml", "--event", "x"], "use --set"),
        (["run", "study.yaml", "--formats", "odt"], "html, pdf, docx, xlsx"),
        (["run", "study.yaml", "--jobs", "0"], "1 or more"),
        (["run", "study.yaml", "study.yaml"], "a name of its own"),
        (["run", "study.yaml", "--template", "d.csv"], "not a notebook"),
        (["run", "absent.yaml"], "No such file"),
        (["verify", "."], "neither an archive"),
        (["diff", ".", "."], "not an archive"),
        (["template", "d.csv"], "never overwritten"),
    ],
)
def test_a_mistaken_command_names_its_mend(tmp_path, study, arguments, mend):
    study()
    before = contents(tmp_path)
    done = command(*arguments, cwd=tmp_path)
    assert done.returncode == 2
    assert mend in done.stderr
    assert contents(tmp_path) == before


def test_a_terminal_gets_a_progress_bar(tmp_path, study):
    import termios

    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 100))
    line = [sys.executable, "-m", "brier_report", "run", study(), "--out", tmp_path]
    subprocess.run(line, stderr=theirs, stdout=subprocess.DEVNULL, check=True)
    assert "0/1 reports" in os.read(ours, 10_000).decode()


def test_help_version_and_completion():
    assert "examples:" in command("run", "--help").stdout
    assert command("--version").stdout == f"brier-report {brier_report.__version__}\n"
    script = command("completion", "bash").stdout
    probe = 'COMP_WORDS=(brier-report run --sch); COMP_CWORD=2; _shtab_brier_report; echo "${COMPREPLY[@]}"'
    assert (
        subprocess.run(["bash", "-c", f"{script}\n{probe}"], capture_output=True, text=True).stdout == "--scheduler\n"
    )
