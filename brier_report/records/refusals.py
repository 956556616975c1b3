"""Checks on the classified records that stop a run whose score would mislead."""

import math
from collections.abc import Iterator
from fractions import Fraction

from brier_report.base.database import Connection, rows, value
from brier_report.base.errors import InputError
from brier_report.base.text import counted, printable, quoted
from brier_report.evidence import columns
from brier_report.evidence.statuses import REASONS
from brier_report.records.inputs import Inputs

_MENDS = {
    "blank_id": "Fill in the ids, or name another column in forecasts.id.",
    "conflicting_forecasts": "Add a column to forecasts.id, select rows with forecasts.where, "
    "or choose among revisions with forecasts.keep.",
    "bad_probability": "If such a value means no forecast, list it in forecasts.missing.",
    "bad_date": "Write dates as 2026-09-30, with an offset instead of a zone's name.",
    "bad_weight": "Correct the weights.",
    "bad_filter_value": "Correct the values, or the range in where.",
    "conflicting_outcomes": "Correct the rows, or choose among them with outcomes.version and outcomes.keep.",
    "unknown_label": "List each label in event.positive, event.negative, event.pending or event.void.",
    "event_before_forecast": "If an id can have the event more than once, add event.recurring: true. Otherwise check "
    "forecasts.issued_at, forecasts.window_from and outcomes.occurred_at, or remove the forecasts that were made, or "
    "whose window opened, after the event.",
    "forecast_after_outcome": "Check the dates, or remove the forecasts that were made with the outcome known.",
}


def too_many_invalid(inputs: Inputs, strays: int) -> None:
    """The allowance holds for all the records, and for each class: a few records in a hundred can be every event."""
    connection, params = inputs.connection, inputs.params
    tests = ("true", "status = 'invalid'", "outcome = 1", "outcome = 0")
    census = ", ".join(f"count(*) FILTER ({test})" for test in tests)
    total, invalid, events, non_events = rows(connection, f"SELECT {census} FROM records")[0]
    if not invalid:
        return
    allowed = Fraction(params.max_invalid)

    def refusal(cause: str, which: str) -> InputError:
        limit = f"max_invalid allows {params.max_invalid.scaleb(2).normalize():f}%"
        origins = " and ".join(cells.table.origin for cells in inputs.tables)
        return InputError(f"{origins}: {cause}, and {limit}.", *_faults(connection, which))

    if invalid > allowed * total:
        raise refusal(f"{invalid:,} of {total:,} records ({invalid / total:.1%}) are invalid", "status = 'invalid'")
    left_out = dict(rows(connection, "SELECT left_out_as, count(*) FROM records WHERE status = 'invalid' GROUP BY 1"))
    rarer, name = min((events, "event"), (non_events, "non-event"))
    if (doubtful := left_out.get("doubtful", 0)) > allowed * (rarer + doubtful):
        raise refusal(
            f"the outcome is at fault in {counted(doubtful, 'record')}, beside {counted(rarer, name)}. Leaving such "
            f"records out could lose {doubtful / (rarer + doubtful):.1%} of the {name}s",
            "left_out_as = 'doubtful'",
        )
    # In a file of events, rows that match nothing are the events of the forecasts that lack an id, if those are enough.
    nameless = "reason = 'blank_id'"
    blank_ids = value(connection, f"SELECT count(*) FROM records WHERE {nameless}")
    unmatched = strays if params.outcomes.absent == "negative" and strays <= blank_ids else 0
    for name, kept, lost, which in (
        ("event", events, left_out.get("event", 0) + unmatched, f"(left_out_as = 'event' OR {nameless})"),
        ("non-event", non_events, left_out.get("non_event", 0) - unmatched, "left_out_as = 'non_event'"),
    ):
        by_chance = allowed * (kept + lost)  # if these faults had nothing to do with the outcome
        if lost > by_chance + 3 * math.sqrt(by_chance) + 1:
            cause = f"{lost:,} of the {kept + lost:,} {name}s ({lost / (kept + lost):.1%}) are in invalid records"
            raise refusal(cause, which)


def _faults(connection: Connection, which: str) -> Iterator[str]:
    """The commonest faults of some records, with examples and the mend."""
    faults = f"FROM records WHERE {which}"
    for reason, count in rows(connection, f"SELECT reason, count(*) {faults} GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 4"):
        examples = rows(
            connection,
            f"""SELECT detail, min(id) {faults} AND reason = '{reason}'
            GROUP BY detail, CASE WHEN detail IS NULL THEN id END ORDER BY count(*) DESC, 2 LIMIT 4""",
        )
        shown = "; ".join(
            f"{printable(found)} (id {quoted(key)})" if found else f"id {quoted(key)}" for found, key in examples
        )
        yield f"- For {count:,}, {REASONS[reason][1]}: {shown}."
        yield f"  {_MENDS[reason]}"


def no_common_records(connection: Connection, models: list[str], baselines: list[str]) -> None:
    names, slots = [*models, *baselines], [each.value for each in columns.forecasts(len(models), len(baselines))]
    common = " AND ".join(f"{slot} IS NOT NULL" for slot in slots)
    if len(slots) > 1 and not rows(connection, f"SELECT 1 FROM records WHERE {common} LIMIT 1"):
        (coverage,) = rows(connection, f"SELECT {', '.join(f'count({slot})' for slot in slots)} FROM records")
        raise InputError(
            "No record has a forecast from every listed model and baseline, so they cannot be compared.",
            *(f"- {quoted(name)} covers {count:,} records." for name, count in zip(names, coverage, strict=True)),
            "List only those that cover the same records.",
        )
