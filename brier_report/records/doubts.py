"""Signs that valid records were judged by a rule that falls on one class alone."""

from fractions import Fraction

from brier_report.base.database import rows
from brier_report.base.errors import InputError
from brier_report.base.text import counted, quoted
from brier_report.records.inputs import Inputs

_FEWEST = 10  # records. Fewer show no habit of the file's


def refuse_one_sided(inputs: Inputs, hindsight_rows: int) -> None:
    """`hindsight_rows` counts the revisions that were set aside because they followed their outcome."""
    params = inputs.params
    if not params.outcomes.outcome:
        return
    if "" not in params.event.pending and (params.outcomes.absent == "negative" or not inputs.two_tables):
        _blanks_beside_events(inputs, params.outcomes.outcome)
    if params.outcomes.occurred_at and params.has_window:
        _undated_events(inputs)
    if params.outcomes.occurred_at and params.forecasts.keep == "last" and hindsight_rows >= _FEWEST:
        _hindsight_in_non_events(inputs)


def _count(inputs: Inputs, *tests: str) -> tuple[int, ...]:
    return rows(inputs.connection, f"SELECT {', '.join(f'count(*) FILTER ({test})' for test in tests)} FROM records")[0]


def _blanks_beside_events(inputs: Inputs, column: str) -> None:
    if rows(inputs.connection, "SELECT 1 FROM records WHERE outcome = 0 AND reason IS NULL LIMIT 1"):
        return
    events, blank = _count(inputs, "outcome > 0", "reason = 'no_outcome' AND label IS NULL")
    if min(events, blank) >= _FEWEST and blank > Fraction(inputs.params.max_invalid) * (events + blank):
        raise InputError(
            f"{inputs.outcomes.where(column)} is empty for {counted(blank, 'record')}, and no label says that the "
            "event did not happen. Leaving them out would change the rate of events.",
            f'Fill in {quoted(column)}. If an empty cell means not known yet, add event.pending: "".',
        )


def _undated_events(inputs: Inputs) -> None:
    """Where some dated events came too late, so did some of those with no date."""
    undated, in_time, late = _count(
        inputs,
        "outcome > 0 AND occurred_at IS NULL",
        "outcome > 0 AND occurred_at IS NOT NULL",
        "reason = 'event_after_window'",
    )
    allowed = max(Fraction(1), Fraction(inputs.params.max_invalid) * (undated + in_time))
    if late and Fraction(undated * late, in_time + late) > allowed:
        raise InputError(
            f"{inputs.outcomes.table.origin} gives no date for {counted(undated, 'event')}, and {late:,} of the "
            f"{in_time + late:,} dated ones came after their window. Each undated one would be scored as in time.",
            "Fill in the column that outcomes.occurred_at names.",
        )


def _hindsight_in_non_events(inputs: Inputs) -> None:
    # With labels of its own, a file of events may be a log, whose other rows settle nothing.
    earlier = "false" if inputs.params.event.positive else "occurred_at::DATE < issued_at::DATE"
    undated = "false" if inputs.params.has_window else "occurred_at IS NULL"
    said_no = "outcome = 0 AND reason IS NULL"
    non_events, unguarded = _count(inputs, said_no, f"{said_no} AND ({earlier} OR {undated})")
    if unguarded >= _FEWEST and unguarded > Fraction(inputs.params.max_invalid) * non_events:
        raise InputError(
            f"{inputs.forecasts.table.origin} has forecasts made after their event, which are set aside. For "
            f"{counted(unguarded, 'non-event')}, forecasts.keep: last could still choose one made with hindsight.",
            "Date every outcome and leave out outcomes.absent, or remove the late forecasts, or use keep: first.",
        )
