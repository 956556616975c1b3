"""The first page, the limitations, the terminal and `Report` show the same findings."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from support.truths import blocks_of, report_of, text_of, world

from brier_report import evaluate
from brier_report.cli import print_run
from brier_report.export.notebook import document_of
from brier_report.kinds.binary import BINARY
from brier_report.params.schema import COMPARISON_STATISTICS, COUNTS, MODEL_STATISTICS
from brier_report.presentation.criterion_words import in_words
from brier_report.results import Judgement
from brier_report.study.dry_run import DryRun

pytestmark = pytest.mark.quick

UNMET = {"criteria": [{"statistic": "skill.low", "min": 0.9}]}


def findings_in(report, section):
    blocks = [block for block in blocks_of(report, section) if block["kind"] == "findings"]
    return [f"{item['lead']} {item['text']}" for block in blocks for item in block["items"]]


def test_every_place_gives_the_same_findings_in_the_same_order(capsys):
    report = report_of("low_in_west", segments="shop", **UNMET)
    texts = [each.text for each in report.findings]
    assert [each.code for each in report.findings][:2] == ["criterion_not_met", "weak_group"]
    assert findings_in(report, "summary") == texts == report.table("findings")["text"].tolist()
    assert findings_in(report, "limitations") == [each.text for each in report.findings if each.severity != "good"]
    assert blocks_of(report, "limitations")[1]["kind"] == "findings"
    print_run.check(DryRun(report.results, [], []))
    printed = capsys.readouterr().out
    places = [printed.index(text.replace("“", '"').replace("”", '"')) for text in texts]
    assert places == sorted(places)
    assert printed.count("Criterion not met") == 1


def test_a_crowded_page_keeps_the_comparison_and_says_where_the_rest_are():
    report = report_of("true", criteria=[{"statistic": "scored", "max": limit} for limit in range(7)])
    texts = [each.text for each in report.findings]
    assert findings_in(report, "summary") == [*texts[:4], texts[-1]]
    assert report.findings[-1].code == "beats_baseline"
    assert "has 3 more findings" in text_of(report, "summary")
    assert findings_in(report, "limitations") == texts[:7]


def test_a_criterion_is_in_words_with_its_model():
    report = report_of(["true", "noise"], criteria=[{"statistic": "skill.low", "min": 0, "model": "noise"}])
    text = text_of(report, "summary")
    assert "The low end of the interval for the skill / Model: noise" in text
    assert not re.search(r"skill\.low|Holm|MCB", text)
    (table,) = (block for block in blocks_of(report, "summary") if block["kind"] == "table")
    assert [table["rows"][row][column] for row, column in table["attention"]] == ["Not met"]


def test_each_statistic_that_can_be_judged_has_words_of_its_own():
    estimates = (*MODEL_STATISTICS, *COMPARISON_STATISTICS, "prevalence")
    names = [*COUNTS, *(name + part for name in estimates for part in ("", ".low", ".high", ".se", ".p_value"))]
    judged = Judgement("", 0, None, 1, "met", None)
    phrases = {in_words(replace(judged, statistic=name)) for name in names}
    assert len(phrases) == len(names)
    assert not [each for each in phrases if re.search(r"[_.]", each)]


def bars(report):
    """Each label's forecast and outcome."""
    axes = report.figure("summary").axes[0]
    forecasts, rates = ([bar.get_height() for bar in container] for container in axes.containers)
    labels = [label.get_text() for label in axes.get_xticklabels()]
    assert [text.get_text() for text in axes.figure.legends[0].get_texts()] == ["Forecast", "What happened"]
    return dict(zip(labels, zip(forecasts, rates, strict=True), strict=True))


def test_the_picture_shows_the_weak_segment_among_the_others():
    p, y, shop = (world()[name] for name in ("low_in_west", "y", "shop"))
    labels = {"east": "east", "north": "north", "◆ west": "west"}
    expected = {label: approx((p[shop == name].mean(), y[shop == name].mean())) for label, name in labels.items()}
    assert bars(report_of("low_in_west", segments="shop")) == expected


@pytest.mark.parametrize(("forecasts", "is_shown"), [("low_in_west", False), ("true", True)])
def test_segments_that_the_picture_shows_are_not_drawn_again_but_can_be_asked_for(forecasts, is_shown):
    report = report_of(forecasts, segments="shop")
    assert any(block["kind"] == "figures" for block in blocks_of(report, "segments")) == is_shown
    assert "segments:shop" in report.figure_names


def test_the_picture_shows_a_weak_period_against_the_rest():
    p, y, april = world()["low_in_april"], world()["y"], np.array(world()["at"]) == "2026-04-15"
    drawn = bars(report_of("low_in_april", issued_at="at"))
    assert list(drawn.values()) == [approx((p[rows].mean(), y[rows].mean())) for rows in (april, ~april)]


def test_the_picture_shows_bands_where_no_group_is_weak():
    p, y = world()["true"], world()["y"]
    band = (p >= 0.2) & (p < 0.3)
    assert bars(report_of("true", segments="shop"))["20–30%"] == approx((p[band].mean(), y[band].mean()))


def test_the_picture_joins_bands_too_small_to_draw():
    p, y = [0.05] * 4 + [0.25] * 8 + [0.55] * 20 + [0.95] * 5, [0] * 9 + [1] * 3 + [0, 1] * 10 + [1] * 5
    assert bars(evaluate(probability=p, outcome=y)) == {
        "0–30%": approx((2.2 / 12, 3 / 12)),
        "50–100%": approx((15.75 / 25, 15 / 25)),
    }


@pytest.mark.parametrize(("void", "is_on_the_page"), [(1, False), (10, True)])
def test_many_records_left_out_are_a_warning_on_the_first_page(void, is_on_the_page):
    report = evaluate(probability=[0.5] * (40 + void), outcome=["0", "1"] * 20 + ["x"] * void, void="x")
    assert ("does not speak for them" in text_of(report, "summary")) == is_on_the_page
    assert text_of(report, "limitations").count("does not speak for them") == 1


@pytest.mark.parametrize(("forecasts", "is_split"), [("low_in_west", False), ("true", True)])
def test_the_workload_is_not_split_by_a_column_with_a_weak_group(forecasts, is_split):
    text = text_of(report_of(forecasts, "open", segments="shop"), "expected_workload")
    assert ("Expected events by “shop”" in text, "not split by “shop”" in text) == (is_split, not is_split)


def test_the_ledger_names_the_void_words_and_links_each_status_that_occurs():
    report = evaluate(probability=[0.2, 0.7, 0.5], outcome=["0", "1", "disputed"], void="disputed")
    assert "Void / Reason: The outcome is “disputed”" in text_of(report, "records")
    (ledger,) = (block for block in blocks_of(report, "records") if block["kind"] == "table")
    assert ledger["links"] == ["records.html#status=scored", "records.html#status=void"]


def test_the_template_shows_every_section_in_order():
    assert re.findall(r'report\.section\(\\"(\w+)', BINARY.template()) == list(BINARY.sections())


def test_the_template_offers_only_code_that_checks_something():
    cells = [cell for cell in json.loads(BINARY.template())["cells"] if cell["cell_type"] == "code"]
    for cell in (each for each in cells if "report.section(" in each["source"]):
        assert ("code-hidden" in cell["metadata"].get("tags", [])) != ("assert " in cell["source"])


@pytest.mark.parametrize(("tags", "code"), [([], ["print(1)"]), (["code-hidden"], []), (["parameters"], [])])
def test_a_cell_can_hide_its_code(tags, code):
    from nbformat import v4

    cell = v4.new_code_cell("print(1)", metadata={"tags": tags}, outputs=[v4.new_output("stream", text="1")])
    (section,) = document_of(v4.new_notebook(cells=[cell]))["sections"]
    assert (section["code"], section["blocks"][0]["text"]) == (code, "1")


def test_agrees_tells_a_wrong_figure_from_a_right_one():
    report = evaluate(probability=[0.1, 0.8], outcome=[0, 1], weight=[1, 3])
    right = {"square": 0.01, "contribution": 0.0025, "event_rate": 0.75, "mean_forecast": 0.625}
    assert report.agrees(**right)
    assert not [name for name, value in right.items() if report.agrees(**{name: value * 1.001})]
