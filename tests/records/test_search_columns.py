"""Searched columns and quantiles: the groups that each becomes, and what the records keep of it."""

from collections import Counter

import duckdb
import numpy as np
import pandas as pd
import pytest

from brier_report import InputError, evaluate, run
from brier_report.evaluation import arrays
from brier_report.kinds.binary import BINARY
from brier_report.results import Bounds
from brier_report.study.study import prepare, request


@pytest.fixture
def study(tmp_path):
    def of(columns, **keys):
        size = len(next(iter(columns.values())))
        frame = pd.DataFrame({"p": 0.3, "y": np.arange(size) % 2} | columns)
        given = {"event": {"statement": "E"}, "forecasts": {"probability": "p"}, "outcomes": {"outcome": "y"}}
        return prepare(request(given | keys, forecasts=frame), tmp_path)

    return of


def searched(study):
    evidence = study.evidence(study.cohorts[0])
    return arrays.load(evidence, BINARY, "scored", study.cohorts[0].records).search


def sizes(groups):
    return {groups.where(code): count for code, count in Counter(groups.codes.tolist()).items()}


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["Web"] * 12 + ["WEB"] * 3 + ["it's"] * 10 + [None] * 2, {"Web": 15, "it's": 10, "(blank)": 2}),
        (["1"] * 10 + ["1.0"] * 4 + ["24"] * 10, {"1": 14, "24": 10}),
        ([f"{code:03}" for code in range(15)] * 10, {f"{code:03}": 10 for code in range(15)}),
        (["a"] * 10 + [f"person {n}" for n in range(3000)], {"a": 10, "(other)": 3000}),
        ([None] * 20, {"(blank)": 20}),
        (list(pd.date_range("2025-01-01", "2026-12-31").astype(str)), None),
    ],
)
def test_values_keep_their_commonest_spelling_and_rare_ones_are_pooled(study, values, expected):
    (groups,) = searched(study({"c": values}, search="c"))
    assert sizes(groups) == (expected or Counter(day[:7] for day in values))


@pytest.mark.parametrize("written", ["{}", "{}.0", "{},0", "${}", "{} €"])
def test_numbers_are_cut_into_fifths(study, written):
    values = [written.format(number) for number in range(100)] + ["NA", None, "unknown"]
    (groups,) = searched(study({"c": values}, search="c"))
    fifths = [Bounds(None, 20), Bounds(20, 40), Bounds(40, 60), Bounds(60, 80), Bounds(80, None)]
    assert sizes(groups) == dict.fromkeys(fifths, 20) | {"(blank)": 2, "(not a number)": 1}
    assert groups.names[:2] == ["under 20", "20 to under 40"]


def test_the_probabilities_settle_a_thousands_separator(study):
    (groups,) = searched(study({"c": [f"{number:,}" for number in range(0, 10_000, 100)]}, search="c"))
    assert sizes(groups)[Bounds(2000, 4000)] == 20


def test_only_the_fifty_commonest_values_stay(study):
    values = [f"shop {shop}" for shop in range(60) for _ in range(10 + shop)]
    (groups,) = searched(study({"c": values}, search="c"))
    assert sizes(groups) == {f"shop {shop}": 10 + shop for shop in range(10, 60)} | {"(other)": sum(range(10, 20))}


@pytest.mark.parametrize("seed", range(4))
def test_each_number_lies_in_its_group_whatever_the_order_and_the_outcomes(study, seed):
    random = np.random.default_rng(seed)
    numbers = random.normal(size=500) * 10.0 ** random.integers(-6, 9) * (random.random(500) < 0.7)
    (groups,) = searched(study({"c": numbers}, search="c"))
    for number, code in zip(numbers, groups.codes, strict=True):
        bounds = groups.where(code)
        assert bounds.low is None or bounds.low <= number
        assert bounds.high is None or number < bounds.high
    (again,) = searched(study({"c": random.permutation(numbers), "y": random.integers(0, 2, 500)}, search="c"))
    assert sizes(again) == sizes(groups)


def test_a_segment_s_own_edges_serve_the_search(study):
    (groups,) = searched(study({"c": range(100)}, search="c", segments=[{"column": "c", "edges": [7]}]))
    assert sizes(groups) == {Bounds(None, 7): 7, Bounds(7, None): 93}


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (range(100), [("under 25", 25), ("25 to under 50", 25), ("50 to under 75", 25), ("75 and over", 25)]),
        ([0] * 90 + [3] * 10, [("under 3", 90), ("3 and over", 10)]),
        ([5] * 100, [("5 and over", 100)]),
        ([None] * 100, [("(blank)", 100)]),
    ],
)
def test_segments_at_quantiles(values, expected):
    frame = pd.DataFrame({"p": 0.3, "y": np.arange(100) % 2, "age": values})
    report = evaluate(frame, probability="p", outcome="y", segments=[{"column": "age", "quantiles": 4}])
    assert [(each.value, each.n) for each in report.model.segments] == expected


def test_cohorts_at_quantiles_come_in_order(study):
    cohorts = study({"c": range(100)}, cohorts={"by": [{"column": "c", "quantiles": 2}]}).cohorts
    assert [(each.key, each.records) for each in cohorts[1:]] == [({"c": "under 50"}, 50), ({"c": "50 and over"}, 50)]


def test_a_search_moves_no_other_figure():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"p": random.integers(1, 10, 400) / 10, "y": random.integers(0, 2, 400), "c": range(400)})
    keys = {"probability": "p", "outcome": "y", "recalibrate": "isotonic"}
    assert evaluate(frame, search="c", **keys).model == evaluate(frame, **keys).model


def test_the_outcome_cannot_be_searched(study):
    with pytest.raises(InputError, match="gives the outcome away"):
        study({"c": range(4)}, search="Y")


def test_a_cohort_s_records_hold_only_its_own_common_values(tmp_path):
    rows = [f"0.3,{n % 2},{shop},{town}" for shop, town in (("a", "Aden"), ("b", "Zwolle")) for n in range(20)]
    (tmp_path / "d.csv").write_text("\n".join(["p,y,shop,town", *rows, "0.3,0,a,Quito"]), encoding="utf-8")
    keys = "event: {statement: E}\nforecasts: {path: d.csv, probability: p}\noutcomes: {outcome: y}\n"
    (tmp_path / "s.yaml").write_text(f"{keys}cohorts: shop\nsearch: town", encoding="utf-8")
    run(tmp_path / "s.yaml", out=tmp_path / "out", cohorts=["a"])
    records = str(tmp_path / "out" / "s" / "shop=a" / "records.parquet")
    assert set(duckdb.read_parquet(records)["search_1"].fetchall()) == {("Aden",), ("(other)",)}
    stored = f"SELECT stats_max_value FROM parquet_metadata('{records}') WHERE path_in_schema = 'search_1'"
    assert duckdb.sql(stored).fetchall() == [("Aden",)]
