"""records.html. The database writes its rows as JSON, and the page's script draws only those in view."""

import json
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from brier_report import limits
from brier_report.archive import record_queries
from brier_report.base.database import ID_ORDER, Query, literal, rows
from brier_report.base.text import counted, named, printable
from brier_report.evidence.columns import FIRST
from brier_report.evidence.evidence import Evidence, group_order
from brier_report.evidence.statuses import REASONS, STATUSES
from brier_report.export import html
from brier_report.kinds import kind_of
from brier_report.presentation.blocks import Block, Note, Paragraph, Span, Title, as_data
from brier_report.presentation.sections.records import KNOWN, KNOWN_WORDS
from brier_report.presentation.words import cohort_name, score

_ROWS_IN_VIEW = 100
_STATUS_WORDS = {status: status.replace("_", " ") for status in STATUSES}


@dataclass(frozen=True)
class _Column:
    key: str  # its name in the page's address
    header: str
    sql: str
    is_number: bool = False
    is_rounded: bool = False
    choices: dict[str, str] = field(default_factory=dict)  # words by value, in order; a row holds its value's place


@dataclass(frozen=True)
class _Tally:
    """How many records one status and reason have, and how many of the first of them the page holds."""

    status: str
    reason: str | None
    records: int
    held: int


def records_page(evidence: Evidence) -> bytes:
    tallies, contribution = _tallies(evidence), record_queries.contribution(evidence)
    held = _held(evidence, tallies, contribution)
    columns = _columns(evidence, tallies, contribution)
    lines = _lines(evidence, held, columns)
    described = [{name: given for name, given in vars(column).items() if name != "sql"} for column in columns]
    for column in described:  # JavaScript would put an object's numeric keys first
        column["choices"] = [[choice, printable(words)] for choice, words in column["choices"].items()]
        column["header"] = printable(column["header"])
    is_whole = all(tally.held == tally.records for tally in tallies)
    settings = f'"columns": {json.dumps(described)}, "pageSize": {_ROWS_IN_VIEW}, "isWhole": {json.dumps(is_whole)}'
    data = f'{{{settings}, "rows": [\n' + ",\n".join(lines) + "]}"
    page = html.template("records.html").render(
        title=as_data(_title(evidence)),
        opening=[as_data(block) for block in _opening(evidence, tallies, is_whole)],
        columns=described,
        first_rows=[_cells(columns, json.loads(line)) for line in lines[:_ROWS_IN_VIEW]],
        held=len(lines),
        is_whole=is_whole,
        has_range=any(column.key == "forecast" and column.is_number for column in columns),
        data=data.replace("<", "\\u003c"),  # so that no text can close the element that holds it
        reachable=(),
    )
    return page.encode()


def _tallies(evidence: Evidence) -> list[_Tally]:
    """Where the unscored are too many, their reasons share the room, so that a rare one is whole."""
    counts = rows(evidence.connection, f"SELECT status, reason, count(*) FROM {evidence.records} GROUP BY ALL")
    if sum(records for *_, records in counts) <= limits.PAGE_RECORDS:
        return [_Tally(status, reason, records, records) for status, reason, records in counts]
    tallies = [_Tally(status, reason, records, 0) for status, reason, records in counts if status == "scored"]
    unscored = sorted((records, reason, status) for status, reason, records in counts if status != "scored")
    room = limits.PAGE_UNSCORED
    for place, (records, reason, status) in enumerate(unscored):
        held = min(records, room // (len(unscored) - place))
        tallies.append(_Tally(status, reason, records, held))
        room -= held
    return tallies


def _held(evidence: Evidence, tallies: list[_Tally], contribution: str) -> str:
    """The records that the page holds."""
    if all(tally.held == tally.records for tally in tallies):
        return evidence.records
    largest = f"ORDER BY {contribution} DESC, {ID_ORDER} LIMIT {limits.PAGE_LARGEST}"
    parts = [f"(FROM {evidence.records} WHERE status = 'scored' {largest})"]
    parts += [
        f"(FROM {evidence.records} WHERE reason = {literal(tally.reason)} LIMIT {tally.held})"
        for tally in tallies
        if tally.held
    ]
    return f"({' UNION ALL '.join(parts)})"


def _columns(evidence: Evidence, tallies: list[_Tally], contribution: str) -> list[_Column]:
    params, has_ids = evidence.params, evidence.manifest.has_ids
    is_one_number = len(kind_of(params).numbers(params, FIRST.value)) == 1
    statuses, reasons = {tally.status for tally in tallies}, {tally.reason for tally in tallies}
    outcomes = [str(outcome) for outcome in sorted(_distinct(evidence, "outcome"))]
    columns = [
        _Column("id", "Id" if has_ids else "Row", "id"),
        _Column("forecast", "Forecast", FIRST.value, is_number=is_one_number),
        _Column("outcome", "Outcome", "outcome::VARCHAR", is_number=True, choices={each: each for each in outcomes}),
        _Column("label", "Outcome as written", "label"),
    ]
    if evidence.weight:
        columns.append(_Column("weight", "Weight", "weight", is_number=True))
    columns += [
        _Column("contribution", "Contribution", f"printf('%.10g', {contribution})", is_number=True, is_rounded=True),
        _Column("status", "Status", "status", choices={key: _STATUS_WORDS[key] for key in STATUSES if key in statuses}),
    ]
    if explained := {reason: words for reason, (_, words) in REASONS.items() if reason in reasons}:
        known = {KNOWN: KNOWN_WORDS} if None in reasons else {}
        columns.append(_Column("reason", "Reason", f"coalesce(reason, {literal(KNOWN)})", choices=known | explained))
    if "invalid" in statuses:
        columns.append(_Column("detail", "Value at fault", "detail"))
    for stored, grouping in record_queries.groups(evidence):
        names = sorted(_distinct(evidence, stored), key=lambda name: group_order(grouping, name))
        columns.append(_Column(stored, grouping.column, stored, choices={name: name for name in names}))
    return columns


def _distinct(evidence: Evidence, column: str) -> list[Any]:
    query = f"SELECT DISTINCT {column} FROM {evidence.records} WHERE {column} IS NOT NULL ORDER BY 1"
    return [found for (found,) in rows(evidence.connection, query)]


def _lines(evidence: Evidence, held: str, columns: list[_Column]) -> list[str]:
    """Each record as a JSON array."""
    query, cells = Query(held), []
    for column in columns:
        if column.choices:
            spellings = f"unnest([{', '.join(map(literal, column.choices))}]) AS spelling"
            places = f"(SELECT {spellings}, unnest(range({len(column.choices)})) AS meaning)"
            cells.append(query.look_up(places, query.add(column.sql)))
        else:
            cells.append(column.sql)
    arrays = f"SELECT json_array({', '.join(cells)})::VARCHAR AS line FROM {query.sql} ORDER BY {ID_ORDER}, line"
    return [line for (line,) in rows(evidence.connection, arrays)]


def _cells(columns: list[_Column], row: list[Any]) -> list[str]:
    def text(column: _Column, cell: Any) -> str:
        if column.choices:
            return list(column.choices.values())[int(cell)]
        return score(float(cell)) if column.is_rounded else str(cell)

    return ["" if cell is None else printable(text(column, cell)) for column, cell in zip(columns, row, strict=True)]


def _title(evidence: Evidence) -> Title:
    params, manifest = evidence.params, evidence.manifest
    subtitle = cohort_name(manifest.cohort) if manifest.cohort else ""
    name = params.title or params.event.statement
    return Title(name, "Records", subtitle, [], manifest.brand.logo, manifest.brand.colour)


def _opening(evidence: Evidence, tallies: list[_Tally], is_whole: bool) -> list[Block]:
    by_status = Counter[str]()
    for tally in tallies:
        by_status[tally.status] += tally.records
    words = _STATUS_WORDS | {"no_forecast": "with no forecast"}
    census = ", ".join(f"{by_status[status]:,} {words[status]}" for status in STATUSES if by_status[status])
    text = f"{counted(by_status.total(), 'record')}: {census}. A record’s contribution is its part in the Brier score"
    models = evidence.manifest.models
    text += f" of {named(models[0])}, whose forecasts these are." if len(models) > 1 else "."
    if is_whole:
        return [Paragraph(text)]
    unscored, held = by_status.total() - by_status["scored"], sum(tally.held for tally in tallies)
    which = f"the {counted(min(by_status['scored'], limits.PAGE_LARGEST), 'largest contribution')}"
    if held < unscored:
        which += f", and {held:,} of the {unscored:,} unscored records: the first of each reason"
    elif unscored:
        which += " and every unscored record"
    limit = f"Above {limits.PAGE_RECORDS:,} records it holds only {which}. For any other, run "
    command = Span("brier-report show ARCHIVE ID", "code")
    return [Paragraph(text), Note("This page holds some of the records", [[limit, command, "."]])]
