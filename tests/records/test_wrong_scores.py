"""Ordinary files that once reached the arithmetic wrongly. Each gives the right score, or a refusal that names why."""

from datetime import date, datetime, timedelta
from random import Random
from zoneinfo import ZoneInfo

import pandas as pd
import polars as pl
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from support.studies import ANY_INVALID, fates

from brier_report import InputError, check, evaluate

DATED = {"issued_at": "at"}
EVENTS_ONLY = {"path": "o.csv", "outcome": None, "occurred_at": "on", "absent": "negative"}
MONTH = {"event": {"horizon": "30d"}, "as_of": "2026-12-31", "forecasts": DATED}


def csv(header, rows):
    return "".join(",".join(map(str, row)) + "\n" for row in [[header], *rows])


def day(number):
    return date(2026, 1, 1) + timedelta(number)


@pytest.mark.parametrize(("labels", "refused"), [(["1"] * 19 + ["Y"], False), (["1"] * 18 + ["Y"], True)])
def test_faults_in_outcomes_count_against_the_rarer_class(study, labels, refused):
    for flip in ({}, {"0": "1", "1": "0"}):
        params = study(csv("id,p,y", [(i, 0.1, flip.get(y, y)) for i, y in enumerate(labels + ["0"] * 500)]))
        if refused:
            with pytest.raises(InputError, match=r"could lose 5\.3% of the (non-)?events[\s\S]*y: Y"):
                check(params)
        else:
            assert check(params).counts.invalid == 1


@pytest.mark.parametrize("rows", ["0,soon", "0,2025-01-01", "0,1900-01-01"])
def test_each_fault_of_an_event_counts(study, rows):
    data = csv("id,p,at", [(i, 0.1, day(0)) for i in range(100)])
    with pytest.raises(InputError, match="beside 1 event"):
        check(study(data, {"o.csv": f"id,on\n1,2026-01-05\n{rows}\n"}, outcomes=EVENTS_ONLY, **MONTH))


def test_a_fault_in_an_open_window_costs_no_event(study):
    data = csv("id,p,y,at", [(i, 0.1, int(i == 0), day(0)) for i in range(40)] + [("new", 0.1, "odd", day(360))])
    assert check(study(data, **MONTH)).counts.invalid == 1


def test_faults_in_forecasts_must_not_fall_on_one_class(study):
    def rows(broken):
        return csv("id,p,y", [(i, "high" if i in broken else 0.1, int(i < 20)) for i in range(1000)])

    assert check(study(rows(range(0, 1000, 25)))).counts.invalid == 40
    with pytest.raises(InputError, match="10 of the 20 events"):
        check(study(rows(range(10))))


@pytest.mark.parametrize("two_files", [False, True])
@pytest.mark.parametrize("y", [0, 1])
def test_hindsight_is_set_aside_before_keep_chooses(study, two_files, y):
    rows = [("a", 0.3, day(1)), ("a", 0.5, day(2)), ("a", y, day(9)), ("b", y, day(9))]
    data = csv("id,p,at,y,on", [(*row, y, day(5)) for row in rows])
    files = {"o.csv": csv("id,y,on", [(key, y, day(5)) for key in "ab"])}
    outcomes = {"occurred_at": "on", "path": "o.csv" if two_files else None}
    params = study(data, files, forecasts=DATED | {"keep": "last"}, outcomes=outcomes, **ANY_INVALID)
    assert fates(params) == {"a": y, "b": "event_before_forecast" if y else "forecast_after_outcome"}
    assert check(params).models[0].brier_exact == "1/4"


def test_hindsight_in_a_long_table_and_past_a_deadline(study):
    rows = [("a", m, p, day(at), 0, day(5)) for m in "xz" for p, at in ((0.5, 1), (0, 9))]
    keys = DATED | {"keep": "last", "model": "m"}
    for ending in ({"outcomes": {"occurred_at": "on"}, "forecasts": keys}, {"forecasts": keys | {"window_to": "on"}}):
        found = check(study(csv("id,m,p,at,y,on", rows), as_of="2026-06-30", **ending))
        assert [model.brier_exact for model in found.models] == ["1/4", "1/4"]


def test_a_forecast_made_after_its_window_is_invalid(study):
    data = csv("id,p,y,at,from", [("a", 0.5, 0, day(30), day(0)), ("b", 0, 0, day(31), day(0))])
    params = study(data, **MONTH | {"forecasts": DATED | {"window_from": "from"}}, **ANY_INVALID)
    assert fates(params) == {"a": 0, "b": "forecast_after_outcome"}


@settings(max_examples=10)
@given(st.randoms(use_true_random=True), st.integers(1, 20))
def test_recurring_events_against_day_by_day_counting(random, horizon):
    forecasts = sorted({(who, random.randrange(60)) for who in "abc" for _ in range(8)})
    events = [(who, random.randrange(-5, 90)) for who in "abc" for _ in range(4)]
    records = evaluate(
        {"who": [who for who, _ in forecasts], "at": [day(at) for _, at in forecasts], "p": [0.5] * len(forecasts)},
        {"who": [who for who, _ in events], "on": [f"{day(on)}T23:30-08:00" for _, on in events]},
        probability="p",
        id=["who", "at"],
        issued_at="at",
        occurred_at="on",
        absent="negative",
        recurring=True,
        horizon=f"{horizon}d",
        as_of="2026-12-31",
        **{"outcomes.id": "who"},
    ).records
    assert dict(zip(records["id"], records["outcome"], strict=True)) == {
        f"{who}|{day(at)}": any(other == who and at <= on <= at + horizon for other, on in events)
        for who, at in forecasts
    }


def test_a_recurring_event_with_no_date_spoils_every_window_of_its_id(study):
    data = csv("who,p,at", [(who, 0.5, day(at)) for who in "ab" for at in (0, 40)])
    keys = {"event": {"horizon": "30d", "recurring": True}, "forecasts": DATED | {"id": ["who", "at"]}}
    files = {"o.csv": "who,on\na,soon\nb,2026-02-20\n"}
    params = study(data, files, outcomes=EVENTS_ONLY | {"id": "who"}, as_of="2026-12-31", **keys, **ANY_INVALID)
    assert list(fates(params).values()) == ["bad_date", "bad_date", 0, 1]


@settings(max_examples=10)
@given(st.randoms(use_true_random=True), st.sampled_from(["Europe/Berlin", "America/Los_Angeles", "Asia/Kolkata"]))
def test_a_time_zone_against_pythons_own(random, name):
    zone, rows, expected = ZoneInfo(name), [], []
    for _ in range(30):
        issued = datetime(2026, random.choice([3, 10]), random.randint(1, 28), random.randint(4, 23), tzinfo=zone)
        event = issued + timedelta(days=30, hours=random.choice([-1, 0, 0.5]))  # on the zone's own clock
        is_bare = random.random() < 0.3
        spellings = [
            lambda time: time.isoformat(),
            lambda time: time.astimezone(ZoneInfo("UTC")).strftime("%Y-%m-%dT%H:%MZ"),
            lambda time: time.strftime("%d.%m.%Y %H:%M"),
            lambda time: str(int(time.timestamp())),
        ]
        rows.append((random.choice(spellings)(issued), event.date() if is_bare else random.choice(spellings)(event)))
        end = issued + timedelta(days=30)
        expected.append((event.date() <= end.date() if is_bare else event <= end, issued.date().isoformat()))
    records = evaluate(
        {"p": [0.5] * 30, "at": [at for at, _ in rows], "on": [str(on) for _, on in rows]},
        probability="p",
        issued_at="at",
        occurred_at="on",
        absent="negative",
        horizon="30d",
        as_of="2027-01-01",
        timezone=name,
        segments=[{"column": "at", "period": "day"}],
    ).records
    assert list(zip(records["outcome"], records["segment_1"], strict=True)) == expected


@pytest.mark.parametrize("name", ["Europe/Berln", "EST", "+01:00"])
def test_a_time_zone_is_named_by_its_place(study, name):
    with pytest.raises(InputError, match="Name it by its place"):
        check(study(timezone=name))


@pytest.mark.parametrize("absent", ["negative", "pending"])
def test_a_row_dated_after_the_cut_off_changes_nothing(study, absent):
    files = {"o.csv": "id,y,on\na,1,2026-01-05\na,tie,2027-02-01\nb,tie,2027-02-01\nc,odd,2027-02-01\n"}
    outcomes = EVENTS_ONLY | {"outcome": "y", "absent": absent}
    keys = MONTH | {"event": {"horizon": "30d", "void": "tie"}}
    unsaid = 0 if absent == "negative" else "outcome_after_as_of"
    params = study(csv("id,p,at", [(key, 0.5, day(0)) for key in "abc"]), files, outcomes=outcomes, **keys)
    assert fates(params) == {"a": 1, "b": unsaid, "c": unsaid}


def year_of_orders(study, is_listed, spell="A{}".format, seed=1, **outcomes):
    random = Random(seed)
    orders = [(number, number // 4) for number in range(1200)]
    events = [(n, at + random.randrange(20)) for n, at in orders if random.random() < 0.3]
    files = {"o.csv": csv("id,on", [(spell(n), day(on)) for n, on in events if is_listed(on)])}
    data = csv("id,p,at", [(f"A{n}", 0.3, day(at)) for n, at in orders])
    return study(data, files, outcomes=EVENTS_ONLY | outcomes, **MONTH), len(events)


@pytest.mark.parametrize(
    ("is_listed", "when"),
    [
        (lambda on: on < 150, r"after 2026-05-\d\d\. "),
        (lambda on: on > 150, r"no event before 2026-06-\d\d\. "),
        (lambda on: not 90 < on < 180, r"after 2026-0[34]-\d\d and before 2026-0[67]"),
    ],
)
def test_a_time_with_no_events(study, is_listed, when):
    for dates in ({}, {"occurred_at": None}):
        with pytest.raises(InputError, match=when if not dates else "no event for any window"):
            check(year_of_orders(study, is_listed, **dates)[0])
    assert check(year_of_orders(study, is_listed, complete=True)[0]).counts.scored == 1200


@pytest.mark.parametrize("seed", range(5))
def test_a_whole_file_of_events_is_not_refused(study, seed):
    params, events = year_of_orders(study, lambda _: True, seed=seed)
    assert check(params).counts.events == events


@pytest.mark.parametrize(
    ("spelling", "cause"),
    [
        ("A-{}", "match only once"),
        ("À {}", "match only once"),
        ("A{:05}", "match only once"),
        ("order A{}", "match no forecast"),
        ("", "lack their id"),
    ],
)
def test_events_whose_ids_are_spelt_otherwise(study, spelling, cause):
    params, _ = year_of_orders(study, lambda _: True, lambda n: (spelling if n % 20 else "A{}").format(n))
    with pytest.raises(InputError, match=cause):
        check(params)


def test_ids_that_differ_only_in_case_can_be_vouched_for(study):
    data, files = "id,p\naB,.5\nCd,.5\n", {"o.csv": "id,y\nAb,1\nCd,0\n"}
    with pytest.raises(InputError, match="exact_ids"):
        check(study(data, files, outcomes={"path": "o.csv"}))
    assert fates(study(data, files, outcomes={"path": "o.csv", "exact_ids": True})) == {"aB": "no_outcome", "Cd": 0}


@pytest.mark.parametrize(
    "label",
    [
        *("unknown", "Undecided", "not_known", "TBD", "TBC", "?", "-", "--", "open", "Pending review", "#REF!"),
        *("missing", "-99", "in progress", "Don't know", "Churned.", "lost to follow-up", "Y", "\\N"),
    ],
)
def test_a_doubtful_label_is_never_inferred_to_be_the_negative(label):
    arrays = {"probability": [0.5, 0.5], "outcome": ["churned", label], "positive": "churned"}
    with pytest.raises(InputError, match="may not mean no event"):
        evaluate(**arrays)
    assert evaluate(**arrays, negative=label).results.counts.scored == 2


@pytest.mark.parametrize("label", ["stayed", "not churned", "no_churn", "-1", "2", "unchanged", "opened", "活跃"])
def test_a_plain_label_is_inferred_to_be_the_negative(label):
    assert evaluate(probability=[1, 0], outcome=["churned", label], positive="churned").brier.value == 0


@pytest.mark.parametrize(
    ("labels", "positive"),
    [(["flu", "none"], "flu"), (["major", "minor", "None", "none"], "major"), (["yes", "none"], None)],
)
def test_none_may_be_the_negative(labels, positive):
    arrays = {"probability": [0.5] * len(labels), "outcome": labels, "positive": positive}
    with pytest.raises(InputError, match="no event or not known yet"):
        evaluate(**arrays)
    assert evaluate(**arrays, pending="none").results.counts.pending == sum(y.lower() == "none" for y in labels)


def test_none_among_amounts_and_beside_zeros():
    arrays = {"probability": [1, 0, 0], "outcome": ["2.5", "none", "none"], "positive": {"above": 0}}
    with pytest.raises(InputError, match="no event or not known yet"):
        evaluate(**arrays)
    assert evaluate(**arrays, negative="none").results.counts.scored == 3
    assert evaluate(probability=[0.5] * 4, outcome=["1", "0", "None", "None"]).results.counts.pending == 2


def test_a_dot_is_missing(study):
    assert fates(study("id,p,y\na,.,1\nb,.5,.\nc,.5,1\n")) == {"a": "missing_forecast", "b": "no_outcome", "c": 1}


def percentages(prefix, top, rate, count=400, seed=1, with_outcomes=True):
    """Values up to `top`, of which `rate` times the value is the true probability."""
    random = Random(seed)
    values = [round(random.uniform(0.01, top), 2) for _ in range(count)]
    rows = [(f"{prefix}{i}", v, int(random.random() < v * rate) if with_outcomes else "") for i, v in enumerate(values)]
    return csv("id,p,y", rows)


@pytest.mark.parametrize(
    ("own", "other", "refused"),
    [
        (percentages("a", 1, 1), None, True),
        (percentages("a", 1, 0.01), None, False),
        (percentages("a", 1, 0.01, with_outcomes=False), None, True),
        (percentages("a", 1, 1), percentages("b", 100, 0.01), True),
        (percentages("a", 1, 1, with_outcomes=False), percentages("b", 100, 0.01), True),
        (percentages("a", 1, 0.01, with_outcomes=False), percentages("b", 1.5, 0.01), False),
        (percentages("a", 1, 1), percentages("b", 1.5, 0.01), True),
    ],
    ids=range(7),
)
def test_percentages_that_never_pass_one(study, own, other, refused):
    keys = {"path": "d*.csv", "scale": "percent"}
    files = {"d2.csv": other} if other else {}
    if refused:
        with pytest.raises(InputError, match=r"d\.csv, column \"p\", has no value above 1"):
            check(study(own, files, forecasts=keys))
    assert check(study(own, files, forecasts=keys | {"scale_confirmed": refused})).counts.invalid == 0


def test_one_model_of_a_long_table_in_fractions(study):
    rows = [(i, m, p, i % 2) for i in range(20) for m, p in (("x", 50), ("z", 0.5))]
    with pytest.raises(InputError, match='no value above 1 for "z"'):
        check(study(csv("id,m,p,y", rows), forecasts={"model": "m", "scale": "percent"}))


def test_a_later_part_of_an_id_may_be_blank(study):
    data = "q,option,p,y\nalone,,.5,1\nmixed,,.5,1\nmixed,red,.5,0\ntwice,,.5,1\ntwice,,.4,1\n,red,.5,1\n"
    found = fates(study(data, forecasts={"id": ["q", "option"]}, **ANY_INVALID))
    assert found == {"alone|": 1, "mixed|red": 0} | {f"(row {row})": "blank_id" for row in (2, 4, 5, 6)}


@pytest.mark.parametrize(
    ("spelling", "cause"), [("{}", "match only once"), ("0-{}", "match only once"), ("old{}", "holds the forecasts")]
)
def test_the_history_cannot_be_the_evaluated_records_under_other_ids(study, spelling, cause):
    random = Random(1)
    rows = [(number, round(random.random(), 4), random.randrange(2)) for number in range(100)]
    past = {"event": {"statement": "It"}, "forecasts": {"path": "past.csv", "id": "id", "probability": "p"}}
    files = {
        "past.csv": csv("id,p,y", [(spelling.format(n), p, y) for n, p, y in rows]),
        "past.yaml": yaml.safe_dump(past | {"outcomes": {"outcome": "y"}}),
    }
    with pytest.raises(InputError, match=cause):
        check(study(csv("id,p,y", [(f"{n:04}", p, y) for n, p, y in rows]), files, history="past.yaml"))


def test_clusters_are_stored_as_numbers():
    report = evaluate(probability=[0.5] * 4, outcome=[0, 1, 0, 1], cluster=["Kim", "ada", "ADA", None])
    assert list(report.records["cluster"].fillna(0)) in ([1, 2, 2, 0], [2, 1, 1, 0])


def test_a_frames_times_keep_the_day_of_their_own_zone():
    evening = pd.to_datetime(["2026-03-01 20:00", None]).tz_localize("America/Los_Angeles")
    columns = {"p": [1.0, 1.0], "y": [1, 1], "on": ["2026-03-01"] * 2}
    in_polars = pl.Series([evening[0].to_pydatetime(), None])
    for frame in (pd.DataFrame(columns | {"at": evening}), pl.DataFrame(columns | {"at": in_polars})):
        report = evaluate(frame, probability="p", outcome="y", issued_at="at", occurred_at="on", **ANY_INVALID)
        assert list(report.records["status"]) == ["scored", "invalid"]
