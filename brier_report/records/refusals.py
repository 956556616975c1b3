"""Checks on the classified records that stop a run whose score would mislead."""

from fractions import Fraction

from brier_report.database import Connection, rows, value
from brier_report.errors import InputError, listed, printable, quoted
from brier_report.params.schema import Params
from brier_report.records.cells import Cells
from brier_report.records.tables import Table
from brier_report.statuses import REASONS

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
    "event_before_forecast": "Check forecasts.issued_at and outcomes.occurred_at.",
}


def too_many_invalid(connection: Connection, params: Params, forecasts: Table, outcomes: Table) -> None:
    total, invalid = rows(connection, "SELECT count(*), count(*) FILTER (status = 'invalid') FROM records")[0]
    if Fraction(invalid, total) <= Fraction(params.max_invalid):
        return
    origin = forecasts.origin if forecasts is outcomes else f"{forecasts.origin} and {outcomes.origin}"
    lines = [
        f"{origin}: {invalid:,} of {total:,} records ({invalid / total:.1%}) are invalid, "
        f"and max_invalid allows {params.max_invalid.scaleb(2).normalize():f}%."
    ]
    faults = "FROM records WHERE status = 'invalid'"
    for reason, count in rows(connection, f"SELECT reason, count(*) {faults} GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 4"):
        examples = rows(
            connection,
            f"""SELECT detail, min(id) {faults} AND reason = '{reason}'
            GROUP BY detail, CASE WHEN detail IS NULL THEN id END ORDER BY count(*) DESC, 2 LIMIT 4""",
        )
        shown = "; ".join(
            f"{printable(found)} (id {quoted(key)})" if found else f"id {quoted(key)}" for found, key in examples
        )
        lines += [f"- For {count:,}, {REASONS[reason][1]}: {shown}.", f"  {_MENDS[reason]}"]
    raise InputError(*lines)


def no_common_records(connection: Connection, names: list[str], models: int) -> None:
    if len(names) == 1:
        return
    slots = [f"probability_{i + 1}" if i < models else f"baseline_{i - models + 1}" for i in range(len(names))]
    common = " AND ".join(f"{slot} IS NOT NULL" for slot in slots)
    if not rows(connection, f"SELECT 1 FROM records WHERE {common} LIMIT 1"):
        (coverage,) = rows(connection, f"SELECT {', '.join(f'count({slot})' for slot in slots)} FROM records")
        raise InputError(
            "No record has a forecast from every listed model and baseline, so they cannot be compared.",
            *(f"- {quoted(name)} covers {count:,} records." for name, count in zip(names, coverage, strict=True)),
            "List only those that cover the same records.",
        )


def unmatched_outcomes(
    connection: Connection,
    params: Params,
    forecasts: tuple[Cells, list[str]],
    outcomes: tuple[Cells, list[str]],
    counts: dict[str, int],
) -> int:
    """Count outcome rows with no forecast. Refuse ids that never match, or match only once they are mangled."""
    ours, theirs = (
        f"(SELECT {cells.key(parts)} AS key FROM {cells.table.relation})" for cells, parts in (forecasts, outcomes)
    )
    first, second = forecasts[0].table, outcomes[0].table
    one_to_one = len(forecasts[1]) == len(params.forecasts.id) and not any(counts.values())
    if one_to_one and second.size and value(connection, "SELECT count(label) FROM records") == second.size:
        return 0
    connection.execute(f"CREATE TABLE strays AS FROM {theirs} ANTI JOIN {ours} USING (key)")
    strays = int(value(connection, "SELECT count(*) FROM strays"))
    if strays:
        near = rows(
            connection,
            f"""SELECT f.key, o.key
            FROM (SELECT key, {_loose("key")} AS loose FROM {ours} ANTI JOIN {theirs} USING (key)) f
            JOIN (SELECT key, {_loose("key")} AS loose FROM strays) o USING (loose)
            GROUP BY ALL ORDER BY 1, 2 LIMIT 3""",
        )
        if near:
            pairs = ", ".join(f"{quoted(left)} and {quoted(right)}" for left, right in near)
            raise InputError(
                f"Some ids in {first.origin} and {second.origin} match only once leading zeros, letter case "
                f"or a trailing .0 are dropped: {pairs}.",
                "Ids are compared as written. Export both id columns as text, spelt the same way.",
            )
    if strays == second.size:
        examples = [value(connection, f"SELECT min(key, 3) FROM {side}") or [] for side in (ours, theirs)]
        raise InputError(
            f"No id in {second.origin} matches one in {first.origin}.",
            f"{first.origin} has ids such as {listed(examples[0])}; "
            + (f"{second.origin} has {listed(examples[1])}." if examples[1] else f"{second.origin} has none."),
            "Name columns that hold the same ids in forecasts.id and outcomes.id.",
        )
    return strays


def _loose(key: str) -> str:
    """An id as a spreadsheet or a careless export might leave it."""
    unpadded = rf"regexp_replace(lower(nfc_normalize({key})), '(^|\|)0+([^|])', '\1\2', 'g')"
    return rf"regexp_replace({unpadded}, '[.,]0+($|\|)', '\1', 'g')"
