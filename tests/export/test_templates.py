"""Users' own templates, stock papermill and nbconvert."""

import subprocess
import sys

import nbformat
import pypdf
import pytest
from support.reports import SHOPS, contents, html_text, pdf_text, template_with
from support.studies import ROOT, command

import brier_report

OWN_CELLS = [
    nbformat.v4.new_markdown_cell(
        "## Our review\n\nSome **firm** words, <script>alert(1)</script>.\n\n- one\n- two\n\n"
        "| a | b |\n|---|---|\n| left | 7 |"
    ),
    "pd.DataFrame({f'column {c}': [f'cell-{r}-{c}' for r in range(90)] for c in range(11)})",
    "pd.DataFrame({'long': range(2000)})",
    "report.records.groupby(['status', 'outcome']).size().to_frame('tally')",
    "import matplotlib.pyplot as plt\nplt.plot([1, 2, 4])",
    "report.figure('reliability')",
    "import warnings; warnings.warn('a path'); print('printed words')",
]


@pytest.fixture(scope="module")
def customised(tmp_path_factory):
    folder = tmp_path_factory.mktemp("customised")
    template = template_with(folder, *OWN_CELLS)
    return brier_report.run(ROOT / "params" / "teaching" / "a.yaml", folder, template=template).cohorts[0].path


@pytest.mark.parametrize("read", [html_text, pdf_text])
def test_a_users_cells_reach_both_formats_whole(customised, read):
    text = read(customised)
    for shown in (
        "Our review",
        "firm",
        "<script>alert(1)</script>",
        "left 7",
        "printed words",
        "tally",
        "cell-45-5",
        "cell-89-10",
    ):
        assert shown in text
    assert text.count("This table is cut short") == 1
    assert text.count("Figure ") == 3
    assert "Line2D" not in text
    assert "notebook-only" not in text


def test_a_users_plot_is_in_the_pdf(customised):
    assert sum(len(page.images) for page in pypdf.PdfReader(customised / "report.pdf").pages) == 1


def test_a_users_template_gives_the_same_bytes_again(customised, tmp_path):
    again = brier_report.run(
        ROOT / "params" / "teaching" / "a.yaml", tmp_path, template=customised.parents[1] / "ours.ipynb"
    )
    assert contents(again.cohorts[0].path) == contents(customised)


def test_a_users_template_gets_a_fresh_kernel_for_each_cohort(tmp_path, study):
    template = template_with(tmp_path, "assert not hasattr(pd, 'left_over'); pd.left_over = 1")
    run = brier_report.run(study(SHOPS, cohorts={"by": "shop"}), tmp_path, template=template, jobs=1, formats="html")
    assert run.exit_status == 0


@pytest.mark.parametrize("keeps_last_cell", [True, False])
def test_a_template_cannot_show_one_score_and_archive_another(tmp_path, study, keeps_last_cell):
    flattering = "brier_report.evaluate(probability=[0.01, 0.99], outcome=[0, 1]).section('summary')"
    template = template_with(
        tmp_path, flattering, edit=None if keeps_last_cell else lambda notebook: notebook.cells.pop()
    )
    (cohort,) = brier_report.run(study(), tmp_path, template=template).cohorts
    assert ("shows results other than" if keeps_last_cell else "no cell shows report.for_archive()") in cohort.notices[
        0
    ]


def test_the_visible_pandas_cells_can_fail(tmp_path, study):
    def cube_the_errors(notebook):
        for cell in notebook.cells:
            cell.source = cell.source.replace(
                "scored.probability - scored.outcome) ** 2", "scored.probability - scored.outcome) ** 3"
            )

    (cohort,) = brier_report.run(study(), tmp_path, template=template_with(tmp_path, edit=cube_the_errors)).cohorts
    assert "AssertionError" in cohort.notices[0]


def test_stock_papermill_runs_the_template_and_nbconvert_finds_the_exporters(tmp_path, study):
    study(SHOPS, cohorts={"by": "shop"})
    assert command("template", "copy.ipynb", cwd=tmp_path).returncode == 0
    for arguments in (
        ["papermill", "copy.ipynb", "report.ipynb", "-r", "params", "study.yaml", "-r", "cohort", "shop=west"],
        ["nbconvert", "report.ipynb", "--to", "brier-html"],
        ["nbconvert", "report.ipynb", "--to", "brier-pdf"],
    ):
        subprocess.run([sys.executable, "-m", *arguments], cwd=tmp_path, check=True, capture_output=True)
    assert "1/8 (0.1250)" in html_text(tmp_path)
    assert "1/8 (0.1250)" in pdf_text(tmp_path)


def test_what_a_cell_writes_is_not_kept_in_the_archive(tmp_path, study):
    template = template_with(tmp_path, "import os; os.makedirs('plots/old'); open('notes.txt', 'w').close()")
    (cohort,) = brier_report.run(study(), tmp_path, template=template, formats=[]).cohorts
    assert [notice.split("'")[1] for notice in cohort.notices] == ["notes.txt", "plots"]
    assert brier_report.verify(cohort.path)[0].faults == []
