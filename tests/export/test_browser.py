"""The examples and the extremes, in real Chromium and Firefox."""

import csv
import random
import re

import pypdf
import pytest
from sklearn.isotonic import IsotonicRegression
from support.browsers import BROWSERS
from support.studies import ROOT, command, write_study

from brier_report.export import html
from brier_report.export.document import assemble
from brier_report.presentation.blocks import (
    Chart,
    Column,
    Figures,
    FindingItem,
    Findings,
    Heading,
    Title,
    as_data,
    table_of,
)
from brier_report.presentation.figures import curves
from brier_report.presentation.words import percent
from brier_report.results import Curve

EXAMPLES = ("returns", "weather", "credit", "clinical", "confidence")
PAGES = [
    *(f"{name}/all/report.html" for name in (*EXAMPLES, "b", "extreme")),
    *(f"{name}/index.html" for name in ("returns", "weather", "extreme")),
]
SCALE = "image => image.width / image.naturalWidth"
NAMES = [
    "Zürich São Paulo",
    "Санкт-Петербург",
    "القاهرة الكبرى",
    "上海市浦东新区",
    "Parcels 📦🎉",
    "Unbroken" * 15,
    "A name of many words " * 8,
]


def write_extreme(folder):
    """Nine models, 200 segments, very long names and several scripts."""
    chance = random.Random(8)
    models = [f"{NAMES[number % len(NAMES)].strip()} {number}" for number in (5, 0, 1, 2, 3, 4, 6, 7, 8)]
    lines = [",".join(["id", *models, "y", "kind", NAMES[5], "at"])]
    for number in range(12_000):
        p = chance.uniform(0.05, 0.9)
        forecasts = [f"{p ** (1 + step / 8) * chance.uniform(1 - step / 12, 1):.4f}" for step in range(9)]
        outcome = "" if number % 30 == 0 else int(chance.random() < p)
        kind, city = f"{NAMES[number % 200 % len(NAMES)].strip()} {number % 200}", NAMES[2 + 3 * (number // 200 % 2)]
        lines.append(
            ",".join(
                map(
                    str,
                    [
                        f"{NAMES[number % len(NAMES)]}{number}",
                        *forecasts,
                        outcome,
                        kind,
                        city,
                        f"2026-{1 + number % 12:02}-01",
                    ],
                )
            )
        )
    return write_study(
        folder,
        "\n".join(lines),
        name="extreme",
        title=" ".join(NAMES),
        about={NAMES[5]: NAMES[6], NAMES[3]: NAMES[2]},
        forecasts={"probability": models, "issued_at": "at"},
        baselines=[{"name": NAMES[5], "constant": 0.4, "basis": NAMES[2]}],
        segments=["kind"],
        cohorts={"by": NAMES[5]},
        thresholds=[{"at": 0.3, "purpose": NAMES[5]}],
        recalibrate=["platt"],
    )


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    files = [
        *(ROOT / "params" / f"{name}.yaml" for name in EXAMPLES),
        ROOT / "params" / "teaching" / "b.yaml",
        write_extreme(folder),
    ]
    done = command("run", *files, "--out", folder / "out")
    assert (done.returncode, done.stderr) == (0, "")
    return folder / "out"


@pytest.fixture(scope="module", params=BROWSERS)
def tab(request):
    with request.param() as opened:
        yield opened


@pytest.fixture
def report(out):
    return out / "returns" / "all" / "report.html"


@pytest.fixture
def scored(report):
    """The forecast and outcome of each of its scored records."""
    with report.with_name("worksheet.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["status"] == "scored"]
    return [(float(row["probability"]), int(row["outcome"])) for row in rows]


def written(folder, *blocks, beside=()):
    (folder / "page.html").write_text(html.page(assemble([("", list(map(as_data, blocks)))]), beside), "utf-8")
    return folder / "page.html"


def cohorts_page(folder, count):
    """Skills fall from row to row, by less than rounding shows. The second row has none."""
    names = [f"{('North', 'South')[n % 2]}, {2026 + n // 24}-{1 + n // 2 % 12:02}" for n in range(count)]
    skills = [None if n == 1 else 0.15 - n / 1e7 for n in range(count)]
    columns = [
        Column("Cohort", names, "l", footer="Grand total"),
        Column("Skill", [percent(skill) for skill in skills], values=skills, attention=[n == 2 for n in range(count)]),
    ]
    (folder / "other.html").write_text("<title>Other</title>")
    return written(folder, Heading("Reports"), table_of("All", *columns, links=["other.html"] * count)), names


def test_every_page_is_under_a_megabyte(out):
    assert max((out / name).stat().st_size for name in PAGES) < 1_000_000


def test_no_text_runs_off_the_paper(out):
    for name in ("extreme", "credit"):
        for page in pypdf.PdfReader(out / name / "all" / "report.pdf").pages:
            starts = []

            def visit(text, outer, inner, *_, starts=starts):
                starts += [outer[0] * inner[4] + outer[2] * inner[5] + outer[4]] if text.strip() else []

            page.extract_text(visitor_text=visit)
            assert max(starts) < page.mediabox.width - 50


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_offline_quiet_and_fits_a_phone(tab, out, name):
    tab.open(out / name, width=390)
    tab.run("document.querySelectorAll('details').forEach(folded => folded.open = true)")
    assert [url for url in tab.requests if not url.startswith("data:")] == [(out / name).as_uri()]
    assert tab.complaints == []
    assert tab.run("document.documentElement.scrollWidth") <= 390
    assert tab.run("[...document.images].every(image => image.naturalWidth > 0 && image.alt)")


@pytest.mark.parametrize(
    ("name", "width"), [("returns/all/report.html", 390), ("credit/all/report.html", 1280), ("weather/index.html", 390)]
)
def test_axe_finds_nothing_serious(tab, out, name, width):
    tab.open(out / name, width)
    assert tab.serious_faults() == []


def test_it_reads_without_javascript_and_the_first_screen_answers(tab, report, tmp_path):
    (tmp_path / "plain.html").write_text(re.sub(r"(?s)<script>.*?</script>", "", report.read_text("utf-8")), "utf-8")
    tab.open(tmp_path / "plain.html")
    assert tab.box("#summary .keys")["bottom"] < 800
    assert tab.texts("input, button") == []
    assert all(tab.texts(".slider dd"))
    tab.click("#_contents [href='#contributions']")
    assert tab.run("location.hash") == "#contributions"
    assert tab.texts("#contributions details pre") == []
    tab.click("#contributions summary")
    assert "scored.probability - scored.outcome" in tab.texts("#contributions details pre")[0]


def test_a_threshold_moves_by_key_and_by_mouse_and_counts_as_the_worksheet_does(tab, report, scored):
    def counts(at):
        cells = [(True, 1), (True, 0), (False, 1), (False, 0)]
        return [f"{sum((p >= at, y) == cell for p, y in scored):,}" for cell in cells]

    tab.open(report)
    assert "Exploration" in tab.texts(".slider")[0]
    tab.focus(".slider input")
    tab.press("Home", *["ArrowRight"] * 30)
    assert tab.texts(".slider output") == ["0.3"]
    assert tab.texts(".slider dd") == counts(0.3)
    tab.click(".slider input")
    assert tab.texts(".slider output") == ["0.5"]
    assert tab.texts(".slider dd") == counts(0.5)


def test_the_calibration_curve_gives_its_values_on_pointing_and_by_key(tab, report, scored):
    fit = IsotonicRegression(out_of_bounds="clip").fit(*zip(*scored, strict=True))

    def forecast_shown():
        forecast, rate = map(float, re.findall(r": ([\d.]+)", tab.texts("#calibration .readout")[0]))
        assert rate == pytest.approx(fit.predict([forecast])[0], abs=1e-4)
        return forecast

    tab.open(report)
    tab.point("#calibration img", 0.3, 0.65)
    lower = forecast_shown()
    tab.point("#calibration img", 0.7, 0.3)
    assert forecast_shown() > lower
    tab.point("#calibration h2")
    assert not any(tab.texts("#calibration .readout"))
    tab.focus("#calibration .figures .scroll")
    tab.press("End")
    assert forecast_shown() == max(scored)[0]
    tab.press("Home")
    assert forecast_shown() == min(scored)[0]
    tab.press("ArrowRight")
    assert forecast_shown() > min(scored)[0]


def test_the_keys_change_the_curve_and_its_name_stays_text(tab, tmp_path):
    names = ["</metadata><img src=x>", "Zürich & 上海"]
    lines = [(name, Curve([0, 0.5, 1], [0, y, 1])) for name, y in zip(names, (0.75, 0.25), strict=True)]
    chart = Chart("two", lambda: curves.against_diagonal(lines, "Across", "Up"), "Two curves", "Two curves")
    tab.open(written(tmp_path, Figures([chart])))
    tab.press("Tab", "ArrowRight")
    assert tab.texts(".readout > *") == [names[0], "Across: 0.5", "Up: 0.75"]
    tab.press("ArrowDown")
    assert tab.texts(".readout > *") == [names[1], "Across: 0.5", "Up: 0.25"]
    assert tab.run("[...document.images].map(image => image.naturalWidth > 0)") == [True]
    assert tab.complaints == []


def test_an_id_that_is_not_listed_leads_to_the_records(tab, tmp_path):
    table = table_of("Largest", Column("Id", ["W-1", "W-2"], "l", footer="Total"), lists_records=True)
    tab.open(written(tmp_path, table, beside=["records.html"]))
    tab.type(".filter", "<b>&W-5")
    assert tab.texts("td") == []
    assert tab.texts(".status") == ["No match in the 2 rows listed here. Look for <b>&W-5 among all the records"]
    assert tab.run("document.querySelector('.status a').getAttribute('href')") == "records.html#id=%3Cb%3E%26W-5"
    tab.open(written(tmp_path, table))
    tab.type(".filter", "w-2")
    assert tab.texts("td") == ["W-2"]
    assert tab.texts(".status") == ["1 of the 2 rows listed here. worksheet.csv has every record."]


def test_a_reviewer_walks_from_the_index_to_any_record_and_back(tab, report):
    tab.open(report.parents[1] / "index.html")
    tab.click("tbody a[href='all/report.html']")
    files = tab.run("[...document.querySelectorAll('.files a')].map(link => link.getAttribute('href'))")
    assert {"../index.html", "records.html", "report.pdf", "worksheet.csv"} <= {*files}
    assert all((report.parent / name).is_file() for name in files)
    assert tab.texts("#worked-row th button") == []
    tab.type("#contributions .filter", "W-513000")
    tab.click("#contributions .status a")
    tab.wait_until("document.querySelector('tbody')?.innerText.includes('W-513000')")
    tab.back()
    tab.click("#records [href='records.html#status=void']")
    tab.wait_until("document.querySelector('tbody')?.innerText.includes('disputed')")
    assert len(tab.texts("tbody tr")) == 21
    tab.back()
    tab.click(".files .back")
    assert tab.run("location.href") == (report.parents[1] / "index.html").as_uri()


def test_a_column_sorts_by_value_up_down_and_back(tab, tmp_path):
    page, names = cohorts_page(tmp_path, 6)
    tab.open(page)
    assert set(tab.texts("tbody td:last-child")) == {"15.0%", "–"}
    tab.click("th:last-child button")
    assert tab.texts("tbody a") == [names[n] for n in (5, 4, 3, 2, 0, 1)]
    tab.focus("th:last-child button")
    tab.press("Enter")
    assert tab.texts("tbody a") == [names[n] for n in (0, 2, 3, 4, 5, 1)]
    tab.press("Space")
    assert tab.texts("tbody a") == names


def test_a_users_figures_sort_as_numbers_and_steps_do_not_sort(tab, tmp_path):
    figures = Column("Size", ["1,200", "−3", "NaN", "95"])
    tab.open(written(tmp_path, table_of("Frame", figures), table_of("Steps", figures, sortable=False)))
    assert len(tab.texts("th button")) == 1
    tab.click("th button")
    assert tab.texts(".sortable td") == ["−3", "95", "1,200", "NaN"]


@pytest.mark.parametrize("words", ["South 2026-07", "2026-07  south", "South, 2026-07"])
def test_a_filter_takes_every_word_in_any_order(tab, tmp_path, words):
    tab.open(cohorts_page(tmp_path, 30)[0])
    tab.type(".filter", words)
    assert tab.texts("td:first-child") == ["South, 2026-07"]


def test_back_returns_to_the_same_view_of_2000_cohorts(tab, tmp_path):
    page, names = cohorts_page(tmp_path, 2000)
    tab.open(page)
    assert tab.texts("tbody a") == names[:100]
    tab.click("th:last-child button")
    tab.type(".filter", "north -07")
    view = [name for name in reversed(names) if name.startswith("North") and name.endswith("-07")]
    assert tab.texts("tbody a") == view
    tab.click("h2 a")
    tab.click("tbody tr:not([hidden]) a")
    assert tab.run("document.title") == "Other"
    tab.back()
    assert tab.texts("tbody a") == view
    tab.run("setTimeout(() => location.reload()) && (window.isOld = true)")  # as when the browser has not kept the page
    tab.wait_until("!window.isOld && document.readyState == 'complete'")
    assert tab.texts("tbody a") == view
    assert tab.run("document.querySelector('.filter').value") == "north -07"
    tab.open(page)
    tab.click(".more")
    assert tab.texts("tbody a") == names


def test_print_repeats_the_header_and_keeps_every_row_and_one_total(tab, tmp_path):
    page, names = cohorts_page(tmp_path, 130)
    tab.open(page)
    tab.type(".filter", "north")
    pages = tab.printed()
    assert len(pages) > 2
    assert all("Cohort Skill" in text for text in pages)
    assert ["Grand total" in text for text in pages] == [False] * (len(pages) - 1) + [True]
    assert re.findall(r"\w+, [\d-]{7}", " ".join(pages)) == names


def test_a_phone_has_the_contents_first_columns_and_labels_that_can_be_read(tab, report):
    tab.open(report, width=390, fragment="#limitations")
    assert 0 < tab.box(".to-contents")["top"] < 800
    tab.click(".to-contents")
    assert 0 <= tab.box("#_contents")["top"] < 100
    frames = "[...document.querySelectorAll('.table .scroll')]"
    assert any(tab.run(f"{frames}.map(frame => (frame.scrollLeft = 999) && frame.scrollLeft)"))
    assert min(tab.run(f"{frames}.map(frame => frame.querySelector('td').getBoundingClientRect().left)")) >= 0
    shrinking = tab.run(f"[...document.querySelectorAll('section:not(#summary) .plot img')].map({SCALE})")
    assert min(shrinking) * 8 * 96 / 72 >= 10  # the pixels of an 8 point label


def test_a_phone_shows_the_whole_summary_without_scrolling_sideways(tab, report):
    tab.open(report, width=390)
    assert tab.box("#summary img")["right"] <= 390
    assert tab.texts("#summary td:last-child") == ["✓ Met"]
    assert tab.box("#summary td:last-child")["right"] <= 390


def test_no_figure_is_stretched(tab, report):
    tab.open(report)
    assert max(tab.run(f"[...document.querySelectorAll('.plot img')].map({SCALE})")) < 1.25


def test_each_row_of_the_ledger_opens_its_own_records(tab, report):
    tab.open(report)
    links = tab.run("[...document.querySelectorAll('#records tbody a')].map(link => link.hash)")
    counts = tab.texts("#records tbody:has(a) td:nth-child(3)")
    assert tab.texts("#records tbody a").count("Scored") > 1
    tab.open(report.with_name("records.html"))
    for link, count in zip(links, counts, strict=True):
        tab.run(f"new Promise(done => {{ onhashchange = () => done(); location.hash = {link!r} }})")
        assert re.search(r"([\d,]+) records? ", tab.texts("#count")[0])[1] == count


def test_print_leaves_no_heading_at_the_foot_of_a_page(tab, tmp_path):
    blocks = []
    for n in range(12):
        table = table_of("Caption", Column("Name", ["row"] * (5 + n % 7), "l"))
        blocks += [Heading("Topic"), *([Heading("Topic", 2)] if n % 2 else []), table]
    tab.open(written(tmp_path, *blocks))
    pages = tab.printed()
    assert len(pages) > 2 and all(text.endswith("row") for text in pages)


@pytest.mark.parametrize("colour", ["#ffff66", "#000000"])
def test_findings_lead_to_their_evidence_and_any_brand_keeps_its_contrast(tab, tmp_path, colour):
    items = [
        FindingItem("problem", "Too low.", "By half.", "Calibration"),
        FindingItem("caution", "Few events.", "", "Absent"),
        FindingItem("good", "Lower error."),
    ]
    marked = table_of(
        "Groups", Column("Group", ["a\nb", "c"], "l", attention=[True, False]), links=["#calibration"] * 2
    )
    tab.open(
        written(tmp_path, Title("T", "K", "S", [], colour=colour), Findings(items), Heading("Calibration"), marked)
    )
    assert tab.texts(".severity") == ["◆ Problem", "△ Caution", "✓ Good"]
    assert tab.texts(".findings a") == ["See Calibration"]
    assert tab.serious_faults() == []
    tab.click(".findings a")
    assert tab.texts(":target h2") == ["Calibration"]
