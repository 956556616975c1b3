"""Where an absent outcome counts as 0, every event that the file lacks becomes a wrong 0. These are the signs of it."""

import math
from fractions import Fraction
from functools import partial

from brier_report.base.database import Connection, among, rows, to_zone, value
from brier_report.base.errors import InputError
from brier_report.base.text import counted, listed
from brier_report.evidence.columns import FIRST
from brier_report.params.schema import Params
from brier_report.records.inputs import Inputs
from brier_report.records.labels import MISSING
from brier_report.records.moments import interval
from brier_report.sources.tables import Table

_FEWEST_MISSED = 20  # if so many are due, the chance of none is 2 in a billion
_FEWEST_EXPECTED = 3  # events. Where the forecasts themselves expect fewer, a gap is a season
_LONGEST_PREFIX = 12  # characters
_TOO_SURPRISING = math.log(100_000)  # to one against
_FAR_FEWER = 5  # times
_SHORTEST_GAP = 28  # days. A shorter lull among the events is weather or holidays
_VOUCH = "If no event is missing, add outcomes.complete: true."


def refuse_if_incomplete(inputs: Inputs, strays: int) -> None:
    """`strays` counts the rows of the table of that name: outcome rows with no forecast."""
    connection, params, table = inputs.connection, inputs.params, inputs.outcomes.table
    if params.outcomes.absent != "negative" or params.outcomes.complete:
        return
    census = f"SELECT count(*), sum(outcome), sum({FIRST.value}::DOUBLE) FROM records WHERE status = 'scored'"
    scored, events, expected = rows(connection, census)[0]
    if strays and scored:
        _refuse_blank_ids(connection, params, table)
        if strays * 2 > table.size and expected >= max(_FEWEST_MISSED, _FAR_FEWER * events):
            theirs = value(connection, "SELECT min(key, 3) FROM strays") or []
            ours = value(connection, "SELECT min(id, 3) FROM records")
            raise InputError(
                f"{strays:,} of the {table.size:,} rows of {table.origin} match no forecast, which leaves "
                f"{counted(events, 'event')} where the forecasts expect {expected:,.0f}.",
                f"They have ids such as {listed(theirs)}; the forecasts have {listed(ours)}.",
                f"Export both id columns spelt the same way. {_VOUCH}",
            )
        if not params.outcomes.exact_ids:
            _refuse_prefixed_ids(connection, params, table)
    if events and params.forecasts.issued_at:
        _refuse_gaps(inputs, scored, events)
        if params.has_window and params.outcomes.occurred_at and expected - events >= _FEWEST_MISSED:
            _refuse_early_end(inputs)


def _refuse_blank_ids(connection: Connection, params: Params, table: Table) -> None:
    lacks_a_part = "suffix(key, '|') OR contains(key, '||')" if len(params.forecasts.id) > 1 else "false"
    placeholder = f"{among('lower(key)', [*MISSING, 'none'])} OR regexp_full_match(key, '#[A-Z/0]+[!?]')"
    blank = value(connection, f"SELECT count(*) FROM strays WHERE key IS NULL OR {placeholder} OR {lacks_a_part}")
    if blank > Fraction(params.max_invalid) * table.size:
        raise InputError(
            f"{blank:,} of the {table.size:,} rows of {table.origin} lack their id or a part of it, so their records "
            "would be scored as 0.",
            f"Fill in the ids. {_VOUCH}",
        )


def _refuse_prefixed_ids(connection: Connection, params: Params, table: Table) -> None:
    shared = "outcome_id" if params.shares_outcomes else "id"
    count, example = rows(
        connection,
        rf"""SELECT count(DISTINCT key), min([key, key[cut + 1:]])
        FROM strays, range(1, {_LONGEST_PREFIX + 1}) cuts(cut)
        WHERE regexp_matches(key[:cut], '\D$')
            AND key[cut + 1:] IN (SELECT {shared} FROM records WHERE reason = 'no_event_listed')""",
    )[0]
    if count > max(1, Fraction(params.max_invalid) * table.size):
        raise InputError(
            f"{count:,} ids in {table.origin} match only once a prefix is dropped, such as {listed(example)}.",
            "Export both id columns spelt the same way. If these are different records, add outcomes.exact_ids: true.",
        )


def _day(utc: str, params: Params) -> str:
    return f"({to_zone(utc, params.timezone)})::DATE"


def _opens(params: Params) -> str:
    if params.forecasts.window_from and params.event.horizon:
        return f"matures_at - {interval(params.event.horizon)}"
    return "issued_at"


def _refuse_early_end(inputs: Inputs) -> None:
    """Look for windows that go on long after the last event, at delays at which the earlier windows had events.

    An event could have come, at its own delay, in any window that long. `seen` is the share of those in which it would
    then be no later than the last event, so the product of the shares is the chance that all of them are.
    """
    params = inputs.params
    opens, ends, occurred = (_day(utc, params) for utc in (_opens(params), "matures_at", "occurred_at"))
    bounds = f"SELECT max({occurred}), max({ends}) FILTER (reason = 'no_event_listed') FROM records"
    latest, closes = rows(inputs.connection, bounds)[0]
    if not latest or not closes or (closes - latest).days < _SHORTEST_GAP:
        return
    surprise = value(
        inputs.connection,
        f"""WITH spans AS (SELECT {opens} AS first, {ends} AS last, count(*) AS n FROM records
            WHERE status = 'scored' GROUP BY ALL),
        delays AS (SELECT ({occurred} - {opens})::INTEGER AS delay, count(*) AS events FROM records
            WHERE status = 'scored' AND outcome > 0 GROUP BY ALL)
        SELECT coalesce(-sum(events * ln(seen)), 0) FROM (
            SELECT events, sum(n) FILTER (first + delay <= DATE '{latest}') / sum(n) AS seen
            FROM delays JOIN spans ON first + delay <= last GROUP BY delay, events)""",
    )
    if surprise >= _TOO_SURPRISING:
        raise InputError(
            f"{inputs.outcomes.table.origin} lists no event after {latest}, but scored windows run until {closes}. At "
            f"the delays of the other events, they should have brought {surprise:,.0f} or more, each now scored as 0.",
            "Export the events for the whole period, or set as_of to the day on which they end.",
            _VOUCH,
        )


def _refuse_gaps(inputs: Inputs, scored: int, events: int) -> None:
    """Look for a time with no event at all, in which whole windows should have brought many."""
    connection, params, table, as_of = inputs.connection, inputs.params, inputs.outcomes.table, inputs.as_of
    opens, day = _opens(params), partial(_day, params=params)
    if params.outcomes.occurred_at:
        ends = "matures_at" if params.has_window else "TIMESTAMP '2999-12-31'"
        marks = f"{day('occurred_at')} FROM records WHERE occurred_at <= {as_of.end if as_of else 'occurred_at'}"
        what = "no event"
    else:
        ends, marks = opens, f"{day(opens)} FROM records WHERE outcome = 1"
        what = "no event for any window that starts"
    gaps = rows(
        connection,
        f"""WITH marks(day) AS (SELECT DISTINCT {marks} UNION ALL SELECT DATE '0001-01-01'),
        gaps AS (SELECT day AS since, lead(day) OVER (ORDER BY day) AS until FROM marks),
        spans AS (SELECT {day(opens)} AS first, {day(ends)} AS last, sum(outcome) AS events,
            count(reason) AS n,  -- a row that says no is not an absence, and has no reason
            sum({FIRST.value}::DOUBLE) AS expected FROM records WHERE status = 'scored' GROUP BY ALL)
        SELECT nullif(since, DATE '0001-01-01'), until, sum(n), sum(expected), max(last) - min(first)
        FROM spans ASOF JOIN gaps ON first > since WHERE until IS NULL OR last < until
        GROUP BY since, until HAVING sum(events) = 0 ORDER BY since DESC""",
    )
    for since, until, windows, expected, days in gaps:
        due = windows * events / (scored - windows)
        is_lull = until and (expected < _FEWEST_MISSED or days < _SHORTEST_GAP)
        if due < _FEWEST_MISSED or expected < _FEWEST_EXPECTED or is_lull:
            continue
        when = " and ".join(f"{word} {date}" for word, date in (("after", since), ("before", until)) if date)
        raise InputError(
            f"{table.origin} lists {what} {when}. At the rate of the others, the "
            f"{counted(windows, 'closed window')} in that time should have brought about {due:,.0f}, and each would be "
            "scored as 0.",
            "Export the events for the whole period, or narrow it with as_of or forecasts.where.",
            _VOUCH,
        )
