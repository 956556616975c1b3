"""What a page holds before any script runs: its links, its code, its figures' points and attached pictures."""

import json
import re

import nbformat
import pytest
from bs4 import BeautifulSoup
from pytest import approx

from brier_report import evaluate
from brier_report.export import html
from brier_report.export.document import assemble
from brier_report.export.exporters import HTMLExporter
from brier_report.export.notebook import document_of
from brier_report.presentation.blocks import Heading, Paragraph, Slider, Span, Title, as_data, to_section
from brier_report.presentation.figures import groups, style
from brier_report.results import Estimate

pytestmark = pytest.mark.quick

PICTURE = {"image/svg+xml": '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'}


def page_of(*blocks, beside=(), code=""):
    return BeautifulSoup(html.page(assemble([(code, list(map(as_data, blocks)))]), beside), "html.parser")


def curves_of(plot):
    found = re.search('<metadata id="curves">(.*?)</metadata>', plot.svg())
    return json.loads(found[1]) if found else []


@pytest.mark.parametrize(
    ("beside", "links"),
    [
        ([], []),
        (["report.pdf", "check.py", "worksheet.csv"], ["../index.html", "report.pdf", "worksheet.csv"]),
        (["summary.csv"], ["summary.csv"]),
    ],
)
def test_a_page_links_to_the_files_beside_it(beside, links):
    page, _ = HTMLExporter().from_notebook_node(nbformat.v4.new_notebook(), {"beside": beside})
    assert [link["href"] for link in BeautifulSoup(page, "html.parser").select("a")] == links


def test_a_link_to_what_is_absent_stays_plain_text():
    links = ["records.html#status=void", to_section("Over time"), to_section("Segments"), "all/report.html#models"]
    blocks = [Heading("Over time"), Paragraph([Span(str(place), link=link) for place, link in enumerate(links)])]
    assert [link.text for link in page_of(*blocks).select("p a")] == ["1", "3"]
    assert [link.text for link in page_of(*blocks, beside=["records.html"]).select("p a")] == ["0", "1", "3"]
    assert page_of(*blocks).select_one("section p").text == "0123"


def test_only_a_colour_reaches_the_style():
    assert page_of(Title("T", "", "", [], colour="#00AA11")).body["style"] == "--brand: #00AA11"
    assert not page_of(Title("T", "", "", [], colour="red; display: none")).body.has_attr("style")


def test_code_is_offered_only_if_there_is_something_in_it_to_check():
    assert not page_of(Heading("A"), code='report.section("records")').select("details")
    assert page_of(Heading("A"), code='assert x\nreport.section("records")').select("details")


def test_a_slider_is_on_the_page_and_not_among_the_blocks_that_paper_sets():
    slider = Slider("Try it", "", "At", ["0", "'<b>"], [("Count", ["7", "3"])], start=1)
    page = page_of(Heading("A"), slider)
    assert json.loads(page.select_one("#try-it output")["data-steps"]) == ["0", "'<b>"]
    assert page.select_one("#try-it dd").text == "3"
    (section,) = assemble([("", [as_data(Heading("A")), as_data(slider)])])["sections"]
    assert section["blocks"] == []


def test_a_report_with_no_declared_threshold_has_one_to_move():
    shown = evaluate(probability=[0.1, 0.8, 0.6, 0.3], outcome=[0, 1, 0, 1]).section("thresholds")
    (slider,) = json.loads(shown.bundle["application/vnd.brier-report.blocks"])["blocks"]
    assert {label: texts[slider["steps"].index("0.3")] for label, texts in slider["readings"]} == {
        "Events caught": "2",
        "False alarms": "1",
        "Events missed": "0",
        "Rightly left alone": "1",
    }


def test_a_figure_lists_the_points_in_view_where_they_are_drawn_and_no_guide():
    plot = style.Plot(figsize=(4, 2))
    axes = style.place(plot, 1, 0.5, 2, 1, "Across", "Up")
    axes.set(xscale="log", xlim=(0.01, 1), ylim=(0, 1))
    axes.plot([0.01, 0.1, 1, 1], [0, 0.123456, 0.999987, 2])
    axes.plot([0.01, 1], [0, 1], **style.GUIDE)
    style.strokes(axes, [((0.1, 0), (0.1, 1)), ((0.2, 0), (0.2, 1))])
    (curve,) = curves_of(plot)
    assert curve["points"] == [[250, 750, 0.01, 0], [500, 688, 0.1, 0.1235], [750, 250, 1, approx(0.999987, abs=1e-9)]]


def test_a_trend_names_its_periods():
    rates = [Estimate(0.2), Estimate(None), Estimate(0.3)]
    plot = groups.trend(["May", "June", "July"], "Rate", ("Seen", rates), ("Forecast", [0.1, 0.2, 0.25]))
    assert {curve["name"]: [point[2:] for point in curve["points"]] for curve in curves_of(plot)} == {
        "Seen": [["May", 0.2], ["July", 0.3]],
        "Forecast": [["May", 0.1], ["June", 0.2], ["July", 0.25]],
    }


def cell_blocks(text, **attachments):
    cell = nbformat.v4.new_markdown_cell(text, attachments=attachments)
    return document_of(nbformat.v4.new_notebook(cells=[cell]))["sections"][0]["blocks"]


def test_an_attached_image_stands_where_the_text_puts_it():
    blocks = cell_blocks("Before\n\n![Our map](attachment:a%20map.svg)\n\nAfter", **{"a map.svg": PICTURE})
    assert [block["kind"] for block in blocks] == ["paragraph", "figures", "paragraph"]
    assert blocks[1]["figures"][0]["alt"] == "Our map"


def test_an_image_in_a_list_follows_it_and_only_a_missing_one_is_not_included():
    bullets, figures = cell_blocks("- ![here](attachment:a)\n- ![gone](attachment:b)", a=PICTURE)
    assert [span["text"] for line in bullets["lines"] for span in line] == ["[image not included: gone]"]
    assert figures["kind"] == "figures"


def test_markdown_links_only_to_the_web():
    (paragraph,) = cell_blocks("[a](javascript:void) [b](file:notes.txt) [c](https://example.org)")
    assert [span["link"] for span in paragraph["line"] if span["link"]] == ["https://example.org"]
