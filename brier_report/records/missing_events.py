"""Where an absent outcome counts as 0, every event that the file lacks becomes a wrong 0. These are the signs of it."""

from fractions import Fraction

from brier_report.base.database import Connection, rows, to_zone, value
from brier_report.base.errors import InputError
from brier_report.base.text import counted, listed
from brier_report.evidence.columns import FIRST
from brier_report.params.schema import Params
from brier_report.records.inputs import Inputs
from brier_report.records.moments import interval
from brier_report.sources.tables import Table

_FEWEST_MISSED = 20  # if so many are due, the chance of none is 2 in a billion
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
    if events and params.forecasts.issued_at:
        _refuse_gaps(inputs, scored, events)


def _refuse_blank_ids(connection: Connection, params: Params, table: Table) -> None:
    lacks_a_part = "suffix(key, '|') OR contains(key, '||')" if len(params.forecasts.id) > 1 else "false"
    blank = value(connection, f"SELECT count(*) FROM strays WHERE key IS NULL OR {lacks_a_part}")
    if blank > Fraction(params.max_invalid) * table.size:
        raise InputError(
            f"{blank:,} of the {table.size:,} rows of {table.origin} lack their id or a part of it, so their records "
            "would be scored as 0.",
            f"Fill in the ids. {_VOUCH}",
        )


def _refuse_gaps(inputs: Inputs, scored: int, events: int) -> None:
    """Look for a time with no event at all, in which whole windows should have brought many."""
    connection, params, table, as_of = inputs.connection, inputs.params, inputs.outcomes.table, inputs.as_of

    def day(utc: str) -> str:
        return f"({to_zone(utc, params.timezone)})::DATE"

    opens = "issued_at"
    if params.forecasts.window_from and params.event.horizon:
        opens = f"matures_at - {interval(params.event.horizon)}"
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
        spans AS (SELECT {day(opens)} AS first, {day(ends)} AS last, count(*) AS n, sum(outcome) AS events,
            sum({FIRST.value}::DOUBLE) AS expected FROM records WHERE status = 'scored' GROUP BY ALL)
        SELECT nullif(since, DATE '0001-01-01'), until, sum(n), sum(expected), max(last) - min(first)
        FROM spans ASOF JOIN gaps ON first > since WHERE until IS NULL OR last < until
        GROUP BY since, until HAVING sum(events) = 0 ORDER BY since DESC""",
    )
    for since, until, windows, expected, days in gaps:
        due = windows * events / (scored - windows)
        if due < _FEWEST_MISSED or (until and (expected < _FEWEST_MISSED or days < _SHORTEST_GAP)):
            continue
        when = " and ".join(f"{word} {date}" for word, date in (("after", since), ("before", until)) if date)
        raise InputError(
            f"{table.origin} lists {what} {when}. At the rate of the others, the "
            f"{counted(windows, 'closed window')} in that time should have brought about {due:,.0f}, and each would be "
            "scored as 0.",
            "Export the events for the whole period, or narrow it with as_of or forecasts.where.",
            _VOUCH,
        )
