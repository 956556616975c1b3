"""Joins, labels, repeats and groups: each record gets one status."""

import json
from collections import Counter
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.studies import ANY_INVALID, FOUR_RECORDS, fates

import brier_report
from brier_report import InputError, evaluate, open_report
from brier_report.evidence.statuses import REASONS, STATUSES

pytestmark = pytest.mark.quick


def test_the_first_status_that_applies(study):
    data = "id,p,y,w\n,.5,1,1\n,.5,1,1\na,x,tie,1\nb,,tie,1\nc,.5,tie,1\nd,.5,NA,1\ne,.5,1,1\nf,,odd,1\ng,.5,1,-1\n"
    assert fates(study(data, event={"void": "tie"}, forecasts={"weight": "w"}, **ANY_INVALID)) == {
        "(row 1)": "blank_id",
        "(row 2)": "blank_id",
        "a": "bad_probability",
        "b": "missing_forecast",
        "c": "void_outcome",
        "d": "no_outcome",
        "e": 1,
        "f": "unknown_label",
        "g": "bad_weight",
    }


def test_probabilities_at_and_beyond_the_range(study):
    data = "id,p,y\na,1.0000000005,1\nb,-1e-10,0\nc,-0.01,0\nd,-0.2,0\ne,inf,0\nf,0_1,0\ng,101,1\nh,n/a,1\n"
    params = study(data, forecasts={"missing": "-0.010"}, **ANY_INVALID)
    assert fates(params) == {"a": 1, "b": 0, "c": "missing_forecast", "h": "missing_forecast"} | dict.fromkeys(
        "defg", "bad_probability"
    )
    assert open_report(params).model.brier_exact == "0"


def test_percentages_are_noticed_in_any_model_but_only_among_the_selected_rows(study):
    data = "id,p,q,y,shop\nR1,0.1,0.2,0,east\nR2,0.8,80,1,west\n"
    with pytest.raises(InputError, match=r'"q".*"80" \(id "R2"\)'):
        open_report(study(data, forecasts={"probability": ["p", "q"]}))
    east = open_report(study(data, forecasts={"probability": ["p", "q"], "where": {"shop": "east"}}))
    assert [model.brier_exact for model in east.results.models] == ["1/100", "1/25"]


def test_percentages_need_a_scale(study):
    data = "id,p,y\nR1,10,0\nR2,80,1\nR3,60%,1\nR4,30.0,0\n"
    with pytest.raises(InputError, match=r'"10" \(id "R1"\)[\s\S]*scale: percent'):
        open_report(study(data))
    assert open_report(study(data, forecasts={"scale": "percent"})).model.brier_exact == "3/40"


def test_max_invalid_is_included(study):
    data = FOUR_RECORDS + "R5,high,1\n"
    assert fates(study(data, max_invalid="20%"))["R5"] == "bad_probability"
    with pytest.raises(InputError, match=r'1 of 5 records[\s\S]*p: high \(id "R5"\)'):
        open_report(study(data, max_invalid="19%"))


@pytest.mark.parametrize(
    ("labels", "event", "meant"),
    [
        (["Returned ", "KEPT", "none"], {"positive": "returned"}, [1, 0, "no_outcome"]),
        (["0", "1.0", "Pending"], {"positive": "0"}, [1, 0, "no_outcome"]),
        (["hit", "none", "yes"], {"positive": "hit", "negative": "none"}, [1, 0, "unknown_label"]),
        (["kept", "open"], {"positive": "back", "negative": "kept", "pending": "open"}, [0, "no_outcome"]),
        (["1", "0.50", "0"], {"void": "0.5"}, [1, "void_outcome", 0]),
        (["0.2", "0.21", "", "much"], {"positive": {"above": 0.2}}, [0, 1, "no_outcome", "unknown_label"]),
        (["-9", "-1"], {"positive": {"above": -2}, "void": "-9"}, ["void_outcome", 1]),
    ],
)
def test_labels(study, labels, event, meant):
    data = "id,p,y\n" + "".join(f"{i},0.5,{label}\n" for i, label in enumerate(labels))
    assert list(fates(study(data, event=event, **ANY_INVALID)).values()) == meant


@pytest.mark.parametrize(
    ("event", "cause"),
    [
        ({"positive": "won"}, "several labels besides"),
        ({"positive": "win", "negative": "lost"}, "never holds the positive label"),
        ({"positive": "won", "void": "WON"}, "in both"),
        ({}, "no list names the outcome"),
    ],
)
def test_labels_are_never_guessed(study, event, cause):
    with pytest.raises(InputError, match=cause):
        open_report(study("id,p,y\na,.5,won\nb,.5,lost\nc,.5,tied\n", event=event))


def test_files_join_by_id_as_text(study):
    files = {"o.csv": "key,y\n7,0\n 007 ,1\nNA,1\nstray,1\n07,0\n"}
    params = study("id,p\n007,.5\n07,.5\n7,.5\nNA,.5\n8,.5\n", files, outcomes={"path": "o.csv", "id": "key"})
    assert fates(params) == {"007": 1, "07": 0, "7": 0, "NA": 1, "8": "no_outcome"}
    assert open_report(params).results.counts.unmatched_outcomes == 1


@pytest.mark.parametrize(
    ("key", "cause"),
    [("7", "match only once"), ("a", "match only once"), ("5.0", "match only once"), ("x", "No id in o.csv matches")],
)
def test_ids_that_fail_to_join_are_refused(study, key, cause):
    with pytest.raises(InputError, match=cause):
        open_report(study("id,p\n007,.5\nA,.5\n5,.5\n", {"o.csv": f"id,y\n{key},1\n"}, outcomes={"path": "o.csv"}))


def test_parts_of_an_id_cannot_run_together(study):
    data = "a,b,p,y\nx|y,z,.5,1\nx,y|z,.5,0\nx,,.5,0\n"
    found = fates(study(data, forecasts={"id": ["a", "b"]}, **ANY_INVALID))
    assert Counter(found.values()) == {1: 1, 0: 1, "blank_id": 1}


def test_repeats_count_once_unless_they_disagree(study):
    data = "id,p,y\na,.5,1\na,0.50,yes\nb,.5,1\nb,.6,1\nc,.5,1\nc,.5,0\n"
    assert fates(study(data, **ANY_INVALID)) == {"a": 1, "b": "conflicting_forecasts", "c": "conflicting_outcomes"}


def test_forecasts_of_one_outcome_are_one_cluster(study):
    data, files = "q,who,p\n1,a,.1\n1,b,.3\n2,a,.8\n2,b,.6\n", {"o.csv": "q,y\n1,0\n2,1\n"}
    report = open_report(study(data, files, forecasts={"id": ["q", "who"]}, outcomes={"path": "o.csv", "id": "q"}))
    assert report.model.brier_exact == "3/40"
    assert list(report.records["cluster"]) == [1, 1, 2, 2]


def test_one_report_has_one_population(study):
    data = "id,p,q,rule,y\na,.1,.2,.5,0\nb,.1,,.5,1\nc,.1,.2,,1\n"
    report = open_report(study(data, forecasts={"probability": ["p", "q"]}, baselines=[{"column": "rule"}]))
    assert [model.brier_exact for model in report.results.models] == ["1/100", "1/25"]
    with pytest.raises(InputError, match='"q" covers 1 records'):
        open_report(study("id,p,q,y\na,.1,,0\nb,,.2,1\n", forecasts={"probability": ["p", "q"]}))


def test_the_long_layout_with_revisions(study):
    data = (
        "id,m,at,p,y\n"
        "a,new,2026-01-01,.9,\na,New,2026-01-02,.1,0\na,old,2026-01-01,.8,0\na,other,2026-01-01,x,0\n"
        "b,new,2026-01-01,.7,1\nb,old,2026-01-01,.4,1\nb,old,2026-03-01,0,1\nc,new,2026-01-01,.5,1\n"
    )
    long = {"model": "m", "models": ["old", "new"], "complement": "old", "issued_at": "at", "keep": "last"}
    report = open_report(study(data, forecasts=long, as_of="2026-02-01"))
    # old: 0.2² and 0.4². new: 0.1² and 0.3²
    assert [(model.name, model.brier_exact) for model in report.results.models] == [("old", "1/10"), ("new", "1/20")]
    assert report.results.counts.no_forecast == 1


def test_where_takes_values_and_ranges_with_their_ends(study):
    data = (
        "id,p,y,channel,at,age\n"
        "a,.5,1,WEB,2026-01-01 00:00,18\nb,.5,1,app,2026-06-30 23:59,65.0\nc,.5,1,shop,2026-02-01 10:00,30\n"
        "d,.5,1,web,2026-07-01 00:00,30\ne,.5,1,web,2026-02-01 10:00,66\nf,.5,1,web,soon,30\ng,.5,1,web,,30\n"
    )
    where = {"channel": ["web", "app"], "at": {"from": "2026-01-01", "to": "2026-06-30"}, "age": {"from": 18, "to": 65}}
    assert fates(study(data, forecasts={"where": where}, **ANY_INVALID)) == {"a": 1, "b": 1, "f": "bad_filter_value"}
    with pytest.raises(InputError, match=r'selects no row[\s\S]*"shop"'):
        open_report(study(data, forecasts={"where": {"channel": "post"}}))


def test_rows_outside_the_outcomes_where_are_not_outcomes_yet(study):
    data = "id,p,y,resolved\na,.5,1,TRUE\nb,.5,0.37,false\n"
    assert fates(study(data, outcomes={"where": {"resolved": True}})) == {"a": 1, "b": "no_outcome"}


def test_groups(study):
    data = (
        "id,p,y,town,age,at\n"
        "a,.5,1,Zu\u0308rich,30,2027-01-01\nb,.5,1,ZÜRICH ,29.9,2026-03-31T23:30:00-02:00\n"
        "c,.5,1,NA,50,2026-01-31\nd,.5,1,,,\ne,.5,1,Zu\u0308rich,70,2026-01-31\n"
    )
    segments = ["town", {"column": "age", "edges": [30, 50]}, {"column": "at", "period": "week"}]
    params = study(data, segments=segments, cohorts={"by": [{"column": "at", "period": "quarter"}]})
    assert open_report(params).records[["segment_1", "segment_2", "segment_3", "cohort_1"]].values.tolist() == [
        ["Zürich", "30 to under 50", "2026-W53", "2027-Q1"],
        ["Zürich", "under 30", "2026-W14", "2026-Q2"],
        ["NA", "50 and over", "2026-W05", "2026-Q1"],
        ["(blank)", "(blank)", "(blank)", "(blank)"],
        ["Zürich", "50 and over", "2026-W05", "2026-Q1"],
    ]
    assert open_report(params, cohort="2026-Q1").results.counts.records == 2


def test_nothing_to_score_is_not_a_score_of_zero(study):
    assert open_report(study("id,p,y\na,.5,\n")).brier.value is None


def test_every_reason_has_a_status():
    assert {status for status, _ in REASONS.values()} == set(STATUSES)


def sample(random, size=60):
    """Enough of both outcomes for intervals, with ties among the forecasts."""
    return [
        {
            "id": f"R{i}",
            "p": f"{random.randint(0, 20) / 20:.2f}",
            "y": random.choice([0, 1, 0, 1, 0, 1, None]),
            "w": random.choice(["0.5", "1", "3.25"]),
            "c": f"C{random.randrange(40)}",
            "g": random.choice(["north", "North", "south"]),
        }
        for i in range(size)
    ]


def report_of(rows, order=None, **keys):
    return evaluate(
        {name: [row[name] for row in rows] for name in order or rows[0]}, probability="p", outcome="y", **keys
    )


def statistics(report):
    results = json.loads(report.results.to_json())
    return {key: results[key] for key in ("counts", "prevalence", "models")}


@pytest.mark.parametrize(
    "keys",
    [{}, {"id": "id"}, {"weight": "w"}, {"cluster": "c"}, {"weight": "w", "cluster": "c"}, {"id": "id", "weight": "w"}],
    ids=lambda keys: "+".join(keys) or "plain",
)
@settings(max_examples=4)
@given(st.randoms(use_true_random=True))
def test_the_order_of_rows_and_columns_changes_no_statistic(keys, random):
    rows = sample(random)
    shuffled = report_of(random.sample(rows, len(rows)), random.sample(list(rows[0]), 6), segments="g", **keys)
    assert statistics(shuffled) == statistics(report_of(rows, segments="g", **keys))


@settings(max_examples=8)
@given(st.randoms(use_true_random=True))
def test_complementing_both_sides_keeps_the_score(random):
    rows = sample(random, 12)
    known = [row for row in rows if row["y"] is not None]
    errors = sum(Fraction(row["w"]) * (Fraction(row["p"]) - row["y"]) ** 2 for row in known)
    exact = errors / sum(Fraction(row["w"]) for row in known)
    for keys in ({}, {"complement": "p", "positive": 0, "negative": 1}):
        assert Fraction(report_of(rows, weight="w", **keys).model.brier_exact) == exact


ROW = st.fixed_dictionaries(
    {
        "id": st.sampled_from([*"abcdefgh", ""]),
        "p": st.sampled_from(["0.25", "1", "", "x"]),
        "y": st.sampled_from(["0", "1", "", "tie", "odd"]),
    }
)


@given(st.lists(ROW, min_size=1, max_size=12))
def test_the_statuses_add_up_to_the_records(rows):
    counts = report_of(rows, id="id", void="tie", **ANY_INVALID).results.counts
    ids = [row["id"] for row in rows]
    assert counts.records == len(set(ids) - {""}) + ids.count("")
    assert counts.records == sum(getattr(counts, status) for status in STATUSES)


@pytest.mark.parametrize("outcomes", [{}, {"path": "o.csv"}])
def test_a_table_that_is_classified_in_blocks_keeps_every_record(study, monkeypatch, outcomes):
    lines = [f"R{number},0.{number % 10},{number % 2}" for number in range(40)]
    data = "\n".join(["id,p,y", *lines, ",0.5,1", "R40,0.5,"])
    params = study(data, {"o.csv": "\n".join(["id,p,y", *reversed(lines)])}, outcomes=outcomes)
    monkeypatch.setattr("brier_report.records.join.BLOCK_ROWS", 9)
    score = sum((Fraction(number % 10, 10) - number % 2) ** 2 for number in range(40)) / 40
    for results in (brier_report.check(params), brier_report.open_report(params).results):
        assert (results.counts.scored, results.counts.pending, results.counts.invalid) == (40, 1, 1)
        assert results.models[0].brier_exact == str(score)
