"""Files in which a fault falls on one class, beside the ordinary files that they resemble."""

from datetime import date, timedelta
from random import Random

import pytest
import yaml

from brier_report import InputError, check, evaluate

pytestmark = pytest.mark.quick

EVENTS = {"path": "o.csv", "outcome": None, "occurred_at": "on", "absent": "negative"}
YEAR = {"event": {"horizon": "365d"}, "as_of": "2027-12-31", "forecasts": {"issued_at": "at"}}


def csv(header, rows):
    return "".join(",".join(map(str, row)) + "\n" for row in [[header], *rows])


def day(number):
    return date(2026, 1, 1) + timedelta(number)


def sample(seed, count=400):
    random = Random(seed)
    return [(p, int(random.random() < p)) for p in (random.random() for _ in range(count))]


@pytest.mark.parametrize("spoil", [lambda key: ("", day(0)), lambda key: (key, "")])
def test_events_lost_with_their_forecasts_id_or_date(study, spoil):
    rows = [(*(spoil(f"A{i}") if i < 20 else (f"A{i}", day(0))), 0.03) for i in range(1000)]
    files = {"o.csv": csv("id,on", [(f"A{i}", day(5)) for i in range(30)])}
    with pytest.raises(InputError, match="20 of the 30 events"):
        check(study(csv("id,at,p", rows), files, outcomes=EVENTS, **YEAR))


def loans(study, longest=365, until=999, spell="A{}".format):
    random = Random(1)
    events = [(spell(i), i // 10 + random.randrange(longest)) for i in range(0, 1200, 3)]
    files = {"o.csv": csv("id,on", [(key, day(on)) for key, on in events if on < until])}
    return study(csv("id,at,p", [(f"A{i}", day(i // 10), 0.5) for i in range(1200)]), files, outcomes=EVENTS, **YEAR)


def test_events_that_stop_inside_long_windows(study):
    with pytest.raises(InputError, match="no event after 2026-06"):
        check(loans(study, until=180))
    assert [check(loans(study, longest)).counts.events for longest in (10, 365)] == [400, 400]


@pytest.mark.parametrize(("spelling", "cause"), [("#REF!", "lack their"), ("NULL", "lack their"), ("x-A{}", "prefix")])
def test_some_events_lose_their_ids(study, spelling, cause):
    with pytest.raises(InputError, match=cause):
        check(loans(study, spell=lambda i: ("A{}" if i % 4 else spelling).format(i)))


def test_a_season_with_no_events_and_ids_with_hyphens(study):
    rows = [(f"{i // 20}-{i % 20}", day(i), 0.5 if i < 100 else 0.001) for i in range(400)]
    files = {"o.csv": csv("id", [(key,) for key, *_ in rows[1:100:2]] + [("1-110",)])}
    keys = {"event": {"closed": True}, "forecasts": {"issued_at": "at"}, "outcomes": EVENTS | {"occurred_at": None}}
    assert check(study(csv("id,at,p", rows), files, **keys)).counts.events == 50


def test_an_event_before_its_window_opens(study):
    keys = YEAR | {"forecasts": {"window_from": "at"}}
    with pytest.raises(InputError, match=r"event\.recurring"):
        check(study(f"id,at,p\na,{day(9)},0.5\n", {"o.csv": f"id,on\na,{day(8)}\n"}, outcomes=EVENTS, **keys))


@pytest.mark.parametrize(("absent", "no_date"), [("negative", day(5)), ("pending", "")])
def test_hindsight_that_only_events_would_lose(study, absent, no_date):
    data = csv("id,at,p", [(i, day(at), 0.5) for i in range(40) for at in (0, 9)])
    files = {"o.csv": csv("id,y,on", [(i, i % 2, day(5) if i % 2 else no_date) for i in range(40)])}
    keys = {"event": {"closed": True}, "forecasts": {"issued_at": "at", "keep": "last"}}
    with pytest.raises(InputError, match="For 20 non-events"):
        check(study(data, files, outcomes=EVENTS | {"outcome": "y", "absent": absent}, **keys))


def test_undated_events_beside_late_ones(study):
    rows = [(i, day(0), 0.5, 1, ["", day(5), day(400)][i % 3]) for i in range(60)]
    with pytest.raises(InputError, match="no date for 20 events"):
        check(study(csv("id,at,p,y,on", rows), outcomes={"occurred_at": "on"}, **YEAR))


def test_blanks_beside_nothing_but_events(study):
    data = csv("id,p,y", [(i, 0.5, i % 2 or "") for i in range(40)])
    with pytest.raises(InputError, match="is empty for 20 records"):
        check(study(data))
    assert check(study(data, event={"pending": ""})).counts.pending == 20


def test_labels_near_the_positive():
    assert evaluate(probability=[1, 0], outcome=["observed", "not observed"], positive="observed").brier.value == 0
    for label in ("defaulted", "unreviewed", "not found"):
        with pytest.raises(InputError, match="may not mean no event"):
            evaluate(probability=[1, 0], outcome=["default", label], positive="default")


def test_fractions_among_percentages(study):
    rows = [(i, round(p * (100 if i < 200 else 1), 2), y) for i, (p, y) in enumerate(sample(1))]
    with pytest.raises(InputError, match="values up to 1"):
        check(study(csv("id,p,y", rows), forecasts={"scale": "percent"}))


@pytest.mark.parametrize(("ours", "theirs", "count"), [(2, 2, 400), (6, 4, 400), (6, 6, 240)])
def test_a_rounded_or_partial_copy_is_no_history(study, ours, theirs, count):
    def with_history(seed):
        past = {"event": {"statement": "It"}, "forecasts": {"path": "h.csv", "probability": "p"}}
        files = {
            "h.csv": csv("p,y", [(round(p, theirs), y) for p, y in sample(seed, count)]),
            "h.yaml": yaml.safe_dump(past | {"outcomes": {"outcome": "y"}}),
        }
        data = csv("id,p,y", [(i, round(p, ours), y) for i, (p, y) in enumerate(sample(1))])
        return study(data, files, history="h.yaml")

    with pytest.raises(InputError, match="holds the forecasts"):
        check(with_history(1))
    assert check(with_history(2)).counts.scored == 400


def test_a_date_in_an_id_may_be_padded_with_midnight(study):
    files = {"o.csv": f"id,y\n{day(0)},1\n{day(1)} 00:00:00,0\n"}
    assert check(study(f"id,p\n{day(0)},1\n{day(1)},0\n", files, outcomes={"path": "o.csv"})).counts.scored == 2
