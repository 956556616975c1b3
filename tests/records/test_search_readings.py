"""Searched dates, units, sentinels, codes and blanks; and what is said of a column that cannot be searched."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

from brier_report import InputError, evaluate
from brier_report.evaluation import arrays
from brier_report.kinds.binary import BINARY
from brier_report.results import Bounds
from brier_report.study.study import prepare, request

DAYS = pd.date_range("2025-01-01", "2025-12-31")
FIFTHS = [Bounds(None, 20), Bounds(20, 40), Bounds(40, 60), Bounds(60, 80), Bounds(80, None)]


@pytest.fixture
def search(tmp_path):
    def of(values, **keys):
        frame = pd.DataFrame({"p": 0.3, "y": np.arange(len(values)) % 2, "c": values})
        given = {"event": {"statement": "E"}, "forecasts": {"probability": "p"}, "outcomes": {"outcome": "y"}}
        study = prepare(request(given | {"search": "c"} | keys, forecasts=frame), tmp_path)
        evidence = study.evidence(study.cohorts[0])
        tried = arrays.load(evidence, BINARY, "scored", len(values)).search
        sizes = [{each.where(code): int(sum(each.codes == code)) for code in range(len(each.names))} for each in tried]
        return sizes, study.notes, evidence.manifest.choices

    return of


@pytest.mark.parametrize("form", ["%d/%m/%Y", "%m/%d/%Y 14:30", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%Y-%m-%d"])
def test_dates_in_any_spelling_become_months(search, form):
    (sizes,), notes, _ = search([*DAYS.strftime(form), "n/a", None, "soon"])
    assert sizes == Counter(DAYS.strftime("%Y-%m")) + Counter({"(blank)": 2, "(other)": 1})
    assert not notes


def test_doubtful_dates_are_told_of_and_read_once_their_order_is_stated(search):
    values = list(DAYS[DAYS.day <= 12].strftime("%d/%m/%Y"))
    (sizes,), notes, choices = search(values)
    assert sizes == {"(other)": 144}
    assert "not read as dates" in notes[0]
    assert notes == choices
    (sizes,), notes, _ = search(values, dates="day_first")
    assert (sizes, notes) == ({f"2025-{month:02}": 12 for month in range(1, 13)}, [])


@pytest.mark.parametrize("form", ["{} EUR", "EUR {}", "{} months", "{}kg", "{},0 m²"])
def test_numbers_in_one_unit_become_fifths(search, form):
    (sizes,), _, _ = search([form.format(number).replace("1 months", "1 month") for number in range(100)])
    assert sizes == dict.fromkeys(FIFTHS, 20)


@pytest.mark.parametrize("forms", [("{} days", "{} weeks"), ("shop {}",), ("{}-77-88",)])
def test_a_column_with_nothing_to_test_is_told_of(search, forms):
    (sizes,), notes, choices = search([form.format(number) for form in forms for number in range(100)])
    assert list(sizes) == ["(other)"]
    assert ["nothing to test" in note for note in notes] == [True]
    assert notes == choices


def test_quantiles_of_words_are_refused(search):
    with pytest.raises(InputError, match="2 of its 3 values are not numbers"):
        search(["1", "3 months", "4 months", None], segments=[{"column": "c", "quantiles": 2}])


@pytest.mark.parametrize("sentinels", [[-999], [9999], [-1], [-999, 999], [-99, -98]])
def test_a_sentinel_is_in_no_range(search, sentinels):
    (sizes, *_), _, _ = search([*range(100), *sentinels * 10])
    inner = [each for each in sizes if isinstance(each, Bounds) and None not in (each.low, each.high)]
    assert not any(each.low <= sentinel < each.high for each in inner for sentinel in sentinels)
    assert sorted(sizes.values())[-5:] == [20] * 5
    if len(sentinels) == 1:
        assert sizes[str(sentinels[0])] == 10


def test_a_rare_outlier_stays_in_its_range(search):
    (sizes,), _, _ = search([*range(99), 9999])
    assert sizes == dict.fromkeys(FIFTHS, 20)


def test_few_whole_numbers_are_tried_as_ranges_and_as_values(search):
    (ranges, values), _, _ = search([*range(100, 120)] * 10 + [120])
    assert list(ranges.values()) == [40, 40, 40, 40, 41]
    assert values == {str(code): 10 for code in range(100, 120)}


def test_whole_numbers_with_one_peak_are_tried_only_as_ranges(search):
    (ranges,), _, _ = search([age for age in range(20, 41) for _ in range(30 - abs(age - 30))])
    assert all(isinstance(each, Bounds) for each in ranges)


@pytest.mark.parametrize(("weak", "expected"), [([117], "117"), (range(125, 131), Bounds(125, None))])
def test_a_fault_is_placed_in_its_code_or_its_range(weak, expected):
    codes = np.repeat(np.arange(101, 131), 100)
    events = np.arange(3000) % 10 < np.where(np.isin(codes, weak), 7, 3)
    frame = pd.DataFrame({"p": 0.3, "y": events.astype(int), "c": codes})
    findings = evaluate(frame, probability="p", outcome="y", search="c").findings
    assert [each.where for each in findings if each.code == "weak_group"] == [{"c": expected}]


@pytest.mark.parametrize(
    ("blanks", "expected"), [(["NA", "n/a", None], {"(blank)": 30}), (["NA"], {"NA": 10}), (["null"], {"(blank)": 10})]
)
def test_blanks_are_one_group_unless_na_may_be_a_value(search, blanks, expected):
    (sizes,), _, _ = search(["EU", *blanks] * 10)
    assert sizes == {"EU": 10} | expected


@pytest.mark.parametrize("values", [["web", "shop"] * 50, range(100), DAYS.strftime("%d/%m/%Y"), DAYS.astype(str)])
def test_padding_changes_no_group(search, values):
    texts = [*map(str, values), "", "NA"]
    padded = [f" {text}\xa0\t" if place % 3 else text for place, text in enumerate(texts)]
    assert search(padded) == search(texts)


def test_a_padded_header_and_note_are_passed_over_in_a_searched_file(tmp_path):
    part = ["c, p, y, d", *["web, 0.3, 1, x ", "web, 0.3, 0,  x"] * 10]
    (tmp_path / "d.csv").write_text("\n".join([*part, *part, "Source: our own books, , , "]), encoding="utf-8")
    keys = "event: {statement: E}\nforecasts: {path: d.csv, probability: p}\noutcomes: {outcome: y}\nsearch: [c, d]"
    (tmp_path / "s.yaml").write_text(keys, encoding="utf-8")
    study = prepare(request(tmp_path / "s.yaml"), tmp_path)
    counts = study.evidence(study.cohorts[0]).manifest.run_counts
    assert (counts.forecast_rows, counts.other_lines) == (40, 2)
