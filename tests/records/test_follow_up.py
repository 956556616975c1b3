"""Windows, cut-offs and revisions: what was known, and when."""

from datetime import date, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.studies import ANY_INVALID, fates

from brier_report import InputError, evaluate, open_report

pytestmark = pytest.mark.quick

DATED = {"issued_at": "at"}
EVENTS_ONLY = {"path": "o.csv", "outcome": None, "occurred_at": "on", "absent": "negative"}


def test_an_open_window_is_pending_even_after_its_event(study):
    data = "id,p,y,at\na,.5,1,2026-01-01\nb,.5,1,2026-01-02\nc,.5,,2026-01-01\nd,.5,1,2026-02-01\ne,.5,1,\n"
    params = study(data, event={"horizon": "30d"}, as_of="2026-01-31", forecasts=DATED, **ANY_INVALID)
    assert fates(params) == {"a": 1, "b": "window_open", "c": "no_outcome", "e": "bad_date"}


@pytest.mark.parametrize(
    ("horizon", "end"),
    [("36h", (2024, 2, 1, 22)), ("2w", (2024, 2, 14, 10)), ("1mo", (2024, 2, 29, 10)), ("1 year", (2025, 1, 31, 10))],
)
def test_units_of_a_horizon(study, horizon, end):
    params = study(
        "id,p,y,at\na,.5,1,2024-01-31 10:00\n", event={"horizon": horizon}, as_of="2026-01-01", forecasts=DATED
    )
    assert open_report(params).records["matures_at"][0] == datetime(*end)


def test_a_window_may_start_later(study):
    data = "id,p,y,at,from\na,.5,0,2026-01-01,2026-01-05\nb,.5,0,2026-01-01,2026-01-06\nc,.5,0,2026-01-01,\n"
    params = study(data, event={"horizon": "5d"}, as_of="2026-01-10", forecasts=DATED | {"window_from": "from"})
    assert fates(params) == {"a": 0, "b": "window_open", "c": "window_not_started"}


def test_a_deadline_for_each_record(study):
    data = "id,p,to\na,.5,2026-01-10\nb,.5,2026-01-10\nc,.5,2026-01-21\nd,.5,2026-01-20\n"
    files = {"o.csv": "id,on\na,2026-01-10 23:59\nb,2026-01-11 00:00\nc,2026-01-02 08:00\n"}
    params = study(data, files, as_of="2026-01-20", forecasts={"window_to": "to"}, outcomes=EVENTS_ONLY)
    assert fates(params) == {"a": 1, "b": 0, "c": "window_open", "d": 0}


def test_a_time_meets_a_date_on_its_written_day_and_an_instant_as_an_instant(study):
    data = "id,p,y,at\na,.5,1,2026-01-02T01:00:00+02:00\nb,.5,1,2026-01-01T20:00:00-05:00\nc,.5,1,2026-01-01 23:30\n"
    keys = {"event": {"horizon": "1d"}, "forecasts": DATED}
    assert fates(study(data, as_of="2026-01-02", **keys)) == {"a": "window_open", "b": 1, "c": 1}
    assert fates(study(data, as_of="2026-01-02T23:00Z", **keys)) == {"a": 1, "b": "window_open", "c": "window_open"}


def test_an_outcome_dated_after_the_cut_off(study):
    data = "id,p,y,on\na,.5,1,2026-01-31 18:00\nb,.5,1,2026-02-01 09:00\n"
    params = study(data, as_of="2026-01-31", outcomes={"occurred_at": "on"})
    assert fates(params) == {"a": 1, "b": "outcome_after_as_of"}


def test_in_one_table_a_date_alone_marks_the_event(study):
    outcomes = EVENTS_ONLY | {"path": None}
    params = study("id,p,on\na,.5,2026-01-05\nb,.5,\nc,.5,NA\n", event={"closed": True}, outcomes=outcomes)
    assert fates(params) == {"a": 1, "b": 0, "c": 0}


def test_a_file_of_events_needs_a_window(study):
    with pytest.raises(InputError, match="still open as 0"):
        open_report(study(outcomes=EVENTS_ONLY))


@pytest.mark.parametrize(("keep", "score"), [("first", "1/100"), ("last", "1/25")])
def test_keep_chooses_among_forecasts_issued_in_time(study, keep, score):
    data = "id,p,y,at\na,.2,0,2026-01-02\na,.1,0,2026-01-01\na,.9,0,2026-03-01\nb,.1,0,2026-01-01\nb,.2,0,2026-01-01\n"
    params = study(data, as_of="2026-02-01", forecasts=DATED | {"keep": keep}, **ANY_INVALID)
    assert fates(params) == {"a": 0, "b": "conflicting_forecasts"}
    assert open_report(params).model.brier_exact == score


@pytest.mark.parametrize(
    ("versions", "keep", "meant"),
    [
        (("2026-01-01", "2026-01-09", "2026-03-01"), "last", 1),
        (("2026-01-01", "2026-01-09", "2026-03-01"), "first", 0),
        (("2026-03-01", "2026-03-02", "2026-03-03"), "last", "no_outcome"),
        (("1", "10", "9"), "last", 1),
        (("1", "2", "2"), "last", "conflicting_outcomes"),
        (("1", "2", "3"), None, "conflicting_outcomes"),
    ],
)
def test_versions_of_an_outcome(study, versions, keep, meant):
    files = {"o.csv": "id,y,v\n" + "".join(f"a,{y},{v}\n" for y, v in zip("010", versions, strict=True))}
    outcomes = {"path": "o.csv", "version": "v", "keep": keep}
    assert fates(study("id,p\na,.5\n", files, as_of="2026-02-01", outcomes=outcomes, **ANY_INVALID)) == {"a": meant}


def test_models_in_a_long_table_must_share_a_window(study):
    data = "id,m,at,p,y\na,x,2026-01-01,.1,1\na,z,2026-01-09,.9,1\nb,x,2026-01-01,.1,1\nb,z,2026-01-02,.2,1\n"
    params = study(data, event={"horizon": "7d"}, as_of="2026-02-01", forecasts=DATED | {"model": "m"}, **ANY_INVALID)
    assert fates(params) == {"a": "conflicting_forecasts", "b": 1}


def test_weekly_forecasts_share_a_customers_event(study):
    data = "who,at,p\nx,2026-01-01,.5\nx,2026-01-08,.5\nx,2026-01-15,.5\nz,2026-01-01,.5\n"
    files = {"o.csv": "who,on,kind\nx,2026-01-10,churn\nz,2026-01-02,call\n"}
    params = study(
        data,
        files,
        event={"horizon": "1w"},
        as_of="2026-02-01",
        forecasts=DATED | {"id": ["who", "at"]},
        outcomes=EVENTS_ONLY | {"id": "who", "where": {"kind": "churn"}},
        **ANY_INVALID,
    )
    assert fates(params) == {
        "x|2026-01-01": 0,
        "x|2026-01-08": 1,
        "x|2026-01-15": "event_before_forecast",
        "z|2026-01-01": 0,
    }


@settings(max_examples=12)
@given(st.lists(st.tuples(st.integers(0, 14), st.lists(st.integers(-1, 8), max_size=3)), max_size=15))
def test_a_file_of_events_against_day_by_day_counting(orders):
    orders = [(0, [0]), *orders]
    day = {number: date(2026, 1, 20) + timedelta(number) for number in range(-1, 25)}
    horizon, cut_off = 5, 12
    expected = {}
    for key, (issued, delays) in enumerate(orders):
        if issued > cut_off:
            continue
        if min(delays, default=0) < 0:
            expected[str(key)] = ("invalid", None)
        elif issued + horizon > cut_off:
            expected[str(key)] = ("pending", None)
        else:
            expected[str(key)] = ("scored", int(any(delay <= horizon for delay in delays)))
    events = [(key, day[issued + delay]) for key, (issued, delays) in enumerate(orders) for delay in delays]
    records = evaluate(
        {"id": range(len(orders)), "p": [0.5] * len(orders), "at": [f"{day[issued]} 15:00" for issued, _ in orders]},
        {"id": [key for key, _ in events], "on": [f"{on:%d/%m/%Y}" for _, on in events]},
        probability="p",
        id="id",
        issued_at="at",
        occurred_at="on",
        absent="negative",
        horizon=f"{horizon}d",
        as_of=day[cut_off],
        **ANY_INVALID,
    ).records
    found = {row.id: (row.status, row.outcome if row.status == "scored" else None) for row in records.itertuples()}
    assert found == expected
