"""The examples and the extremes, in real Chromium."""

import random
import shutil

import pypdf
import pytest
from support.studies import ROOT, command, write_study

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
EXAMPLES = ("returns", "weather", "credit", "clinical", "confidence")
PAGES = [
    *(f"{name}/all/report.html" for name in (*EXAMPLES, "b", "extreme")),
    *(f"{name}/index.html" for name in ("returns", "weather", "extreme")),
]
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


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("needs Chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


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
def test_a_page_is_offline_quiet_accessible_and_fits_a_phone(browser, out, name):
    from axe_playwright_python.sync_playwright import Axe

    requests, complaints = [], []
    with browser.new_page(viewport={"width": 375, "height": 700}) as page:
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.message))
        page.goto((out / name).as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(folded => folded.open = true)")
        assert [url for url in requests if not url.startswith("data:")] == [(out / name).as_uri()]
        assert complaints == []
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0 && image.alt)")
        violations = Axe().run(page).response["violations"]
    assert [
        (each["id"], each["nodes"][0]["html"]) for each in violations if each["impact"] in ("serious", "critical")
    ] == []


def test_tables_sort_and_filter_by_id(browser, out):
    with browser.new_page() as page:
        page.goto((out / "returns" / "all" / "report.html").as_uri())
        bands = page.locator("#calibration table").first
        for descending in (False, True):
            bands.get_by_role("button", name="Records").click()
            sizes = [int(text.replace(",", "")) for text in bands.locator("tbody td:nth-child(2)").all_inner_texts()]
            assert max(sizes) > 999
            assert sizes == sorted(sizes, reverse=descending)
        ids = page.locator("#contributions tbody tr:visible td:first-child")
        wanted = ids.all_inner_texts()[7]
        page.get_by_role("searchbox", name="Filter by id").last.fill(wanted.lower())
        assert ids.all_inner_texts() == [wanted]


def test_it_reads_without_javascript_and_the_first_screen_answers(browser, out):
    with browser.new_page(java_script_enabled=False, viewport={"width": 1280, "height": 800}) as page:
        page.goto((out / "returns" / "all" / "report.html").as_uri())
        for answer in ("The order is returned within 30 days", "Web orders", "Brier score is", "What not to conclude"):
            box = page.locator("#summary").get_by_text(answer).first.bounding_box()
            assert box["y"] + box["height"] < 800
        page.locator("nav").get_by_text("Contributions").click()
        assert page.url.endswith("#contributions")
        code = page.locator("#contributions details pre")
        assert not code.is_visible()
        page.locator("#contributions summary").click()
        assert "scored.probability - scored.outcome" in code.inner_text()
