"""Events that can happen again: each forecast looks at the outcome rows inside its own window."""

from brier_report.base.database import Connection, value
from brier_report.records.moments import Moment

_DAYS_OF_SLACK = 2  # a day in UTC is never further than this from the day as written


def in_own_window(connection: Connection, forecasts: str, outcomes: str, shared: str, taken: list[str]) -> str:
    """The forecasts, each with the `taken` columns of the row that counts for it. `shared` holds its outcome's id.

    A row with no readable date could belong to any window of its id, so it counts for them all.
    """
    connection.execute(f"CREATE TABLE windows AS FROM {forecasts}; CREATE TABLE occurrences AS FROM {outcomes}")
    names = connection.sql("FROM windows").columns
    opens = Moment.in_columns("opens", names) or Moment.in_columns("issued", names)
    end, occurred = Moment.in_columns("matures", names), Moment.in_columns("occurred", taken)
    assert opens and end and occurred
    # Time is cut into stretches as long as the longest window, so that a window meets the rows of two and not of all.
    longest = value(connection, f"SELECT max({end.start}::DATE - {opens.start}::DATE) FROM windows")
    days = max(longest or 0, 0) + 2 * _DAYS_OF_SLACK

    def stretch(moment: Moment, shift: int) -> str:
        return f"({moment.start}::DATE - DATE '0001-01-01' + {shift}) // {days}"

    first = stretch(opens, -_DAYS_OF_SLACK)
    columns = ", ".join(f"o.{name}" for name in taken)
    connection.execute(
        f"""CREATE TABLE counting_rows AS FROM (
            SELECT f.row, {columns} FROM (SELECT *, unnest([{first}, {first} + 1]) AS stretch FROM windows) f
            JOIN occurrences o ON f.{shared} = o.outcome_id AND f.stretch = {stretch(occurred, 0)}
            WHERE NOT {opens.after(occurred)} AND NOT {occurred.after(end)}
            UNION ALL
            SELECT f.row, {columns} FROM windows f JOIN occurrences o ON f.{shared} = o.outcome_id
            WHERE o.occurred_at IS NULL)
        QUALIFY row_number() OVER (PARTITION BY row ORDER BY says, occurred_at, {", ".join(taken)}) = 1"""
    )
    return f"(SELECT f.*, {columns} FROM windows f LEFT JOIN counting_rows o USING (row))"
