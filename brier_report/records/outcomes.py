"""Outcome rows to one verdict for each outcome id."""

from dataclasses import dataclass, field
from enum import IntEnum

from brier_report.base.database import Connection, Query, among, first_of, rows, value
from brier_report.base.errors import InputError
from brier_report.base.text import counted
from brier_report.evidence.manifest import Labels
from brier_report.params.schema import Above, Params
from brier_report.records.cells import Cells, ranges
from brier_report.records.forecasts import detail
from brier_report.records.labels import PENDING, is_one_of, read_labels
from brier_report.records.moments import Moment
from brier_report.records.repeats import has_repeats, settle


class Kind(IntEnum):
    """What an outcome row says. In a file of events, the lowest of an id's rows counts."""

    CONFLICT = 0
    UNKNOWN = 1
    BAD_DATE = 2
    BAD_FILTER_VALUE = 3
    VOID = 4
    EVENT = 5
    PENDING = 6
    NON_EVENT = 7
    NOT_YET_SAID = 8  # it is dated after as_of, and says neither yes nor no


# What spreadsheets and databases write for no date.
_NO_DATES = "'1899-12-30', '1899-12-31', '1900-01-01', '1753-01-01'"


def named_columns(params: Params) -> list[str]:
    given = params.outcomes
    names = [*(given.id or params.forecasts.id), given.outcome, given.occurred_at, given.version, *given.where]
    return [name for name in names if name]


def date_columns(params: Params, numbered_versions: bool) -> list[str]:
    given = params.outcomes
    names = [given.occurred_at, None if numbered_versions else given.version, *ranges(given.where, dated=True)]
    return [name for name in names if name]


def amount_columns(params: Params) -> list[str]:
    measured = params.outcomes.outcome if isinstance(params.event.positive, Above) else None
    return [name for name in [measured, *ranges(params.outcomes.where, dated=False)] if name]


def versions_are_numbers(connection: Connection, relation: str, cell: str) -> bool:
    """Revisions 1, 2, 3, as against dates or spreadsheet serials."""
    numbered = rf"regexp_full_match({cell}, '\d{{1,4}}(\.0)?')"
    return bool(value(connection, f"SELECT count(*) FILTER ({numbered}) * 2 > count({cell}) FROM {relation}"))


@dataclass
class OutcomeRows:
    """`columns` maps names to SQL. A row that is no outcome yet has a NULL `kind`."""

    columns: dict[str, str]
    labels: Labels
    counts: dict[str, int] = field(default_factory=dict)


def read_outcomes(
    cells: Cells, query: Query, params: Params, as_of: Moment | None, numbered_versions: bool, own_file: bool
) -> OutcomeRows:
    given, table = params.outcomes, cells.table
    selected, unjudged = cells.selection(query, given.where, "outcomes.where")
    columns: dict[str, str] = {}
    faults = [(condition, Kind.BAD_FILTER_VALUE, name) for condition, name in unjudged]
    late = "false"
    if given.version and numbered_versions:
        columns["version"] = query.add(f"try_cast({table[given.version]} AS DOUBLE)")
    elif given.version:
        version = cells.moment(query, given.version)
        columns["version"] = version.start
        columns["version_end"] = version.end
        late = f"coalesce({version.after(as_of)}, false)" if as_of else "false"
    occurred = cells.moment(query, given.occurred_at) if given.occurred_at else None

    said, labels = _meaning(cells, query, params, f"{selected} AND NOT {late}")
    if occurred:
        columns |= occurred.as_columns("occurred")
        if not given.outcome and not own_file:
            # In a single table, the date alone says that the event happened.
            said = query.add(f"CASE WHEN {occurred.start} IS NOT NULL OR {occurred.unreadable} THEN {said} END")
        undated = f"{occurred.start} IS NULL" if own_file and not given.outcome else occurred.unreadable
        if not given.outcome:
            undated += f" OR {occurred.local}::DATE IN ({_NO_DATES})"
        elif params.event.recurring:
            undated += f" OR {occurred.start} IS NULL AND {said} = {Kind.EVENT}"
        faults.append((undated, Kind.BAD_DATE, str(given.occurred_at)))
    if given.version:
        faults.append((f"{columns['version']} IS NULL AND {said} <> {Kind.PENDING}", Kind.BAD_DATE, given.version))
    if given.outcome:
        faults.insert(0, (f"{said} = {Kind.UNKNOWN}", Kind.UNKNOWN, given.outcome))
        columns["label"] = table[given.outcome]

    kinds = [(f"NOT {selected} OR {late}", "NULL")]
    unsaid = "false"
    if occurred and as_of and given.outcome:
        # An answer that is dated later still says how an ended window went. Any other row says nothing yet.
        unsaid = query.add(f"coalesce({occurred.after(as_of)} AND {said} IN ({Kind.VOID}, {Kind.UNKNOWN}), false)")
        kinds.append((unsaid, "NULL" if given.absent == "negative" else str(Kind.NOT_YET_SAID)))
    kinds += [(condition, str(kind)) for condition, kind, _ in faults]
    columns["kind"] = f"({first_of(kinds, said)})::TINYINT"
    details = [(condition, detail(name, table[name])) for condition, _, name in faults]
    columns["outcome_detail"] = first_of(details, "NULL::VARCHAR")
    found = OutcomeRows(columns, labels)
    set_aside = {
        "outcomes_outside_where": f"NOT {selected}",
        "versions_after_as_of": f"{selected} AND {late}",
        "outcomes_after_as_of": f"{selected} AND NOT {late} AND {unsaid}" if given.absent == "negative" else "false",
    }
    if (selected, late, unsaid) != ("true", "false", "false"):
        counting = ", ".join(f"count(*) FILTER ({test})" for test in set_aside.values())
        total, *counts = rows(cells.connection, f"SELECT count(*), {counting} FROM {query.sql}")[0]
        found.counts = dict(zip(set_aside, counts, strict=True))
        if found.counts["outcomes_outside_where"] == total and given.absent == "negative":
            raise cells.nothing_selected(given.where, "outcomes.where")
    return found


def _meaning(cells: Cells, query: Query, params: Params, selected: str) -> tuple[str, Labels]:
    name, event = params.outcomes.outcome, params.event
    if not name:
        return str(Kind.EVENT), Labels()
    cell = cells.table[name]
    if isinstance(event.positive, Above):
        amount = cells.amount(query, name)
        cases = [
            (is_one_of(cell, amount, event.void), Kind.VOID),
            (is_one_of(cell, amount, event.negative), Kind.NON_EVENT),
            (f"{cell} IS NULL OR {is_one_of(cell, amount, [*PENDING, *event.pending])}", Kind.PENDING),
            (f"{amount}::DOUBLE > '{event.positive.above}'::DOUBLE", Kind.EVENT),
            (f"{amount} IS NOT NULL", Kind.NON_EVENT),
        ]
        labels, none_is_plain = Labels(), False
    else:
        spelt = read_labels(cells.connection, cells.table.relation, query.sql, cell, selected, event, cells.where(name))
        cases = [
            (among(cell, spelt.negative), Kind.NON_EVENT),
            (among(cell, spelt.positive), Kind.EVENT),
            (f"{cell} IS NULL OR {among(cell, spelt.pending)}", Kind.PENDING),
            (among(cell, spelt.void), Kind.VOID),
        ]
        labels, none_is_plain = spelt.described, spelt.none_is_plain
    said = query.add(first_of([(condition, str(kind)) for condition, kind in cases], str(Kind.UNKNOWN)))
    if not none_is_plain and "none" not in map(str.lower, event.pending):
        _refuse_if_none_may_be_negative(cells, name, f"{query.sql} WHERE {selected}", said)
    return said, labels


def _refuse_if_none_may_be_negative(cells: Cells, name: str, source: str, said: str) -> None:
    """Python writes None for a gap, and people write none for no event. Where it outnumbers the non-events, ask."""
    is_none = f"lower({cells.table[name]}) = 'none'"
    if not rows(cells.connection, f"SELECT 1 FROM {cells.table.relation} WHERE {is_none} LIMIT 1"):
        return
    counting = f"count(*) FILTER ({is_none} AND {said} = {Kind.PENDING}), count(*) FILTER ({said} = {Kind.NON_EVENT})"
    nones, non_events = rows(cells.connection, f"SELECT {counting} FROM {source}")[0]
    if nones > non_events:
        raise InputError(
            f'{cells.where(name)} holds "none" in {counted(nones, "row")}, which could mean no event or not known yet.',
            "List it in event.negative (beside event.positive) or in event.pending.",
        )


def one_verdict_each(
    connection: Connection,
    params: Params,
    found: OutcomeRows,
    relation: str,
    keys: tuple[str, str] | None,
    as_of: Moment | None,
) -> str:
    """Settle the rows of each `outcome_id`. `keys` is a cheap relation and expression that give the same ids."""
    given, forecasts = params.outcomes, params.forecasts
    if keys and not has_repeats(connection, *keys):
        return relation
    ranking = []
    if given.keep:
        ranking.append(f"kind = {Kind.BAD_DATE} DESC, version {'DESC' if given.keep == 'last' else 'ASC'} NULLS LAST")
    if as_of and (occurred := Moment.in_columns("occurred", found.columns)):
        ranking.append(f"coalesce({occurred.after(as_of)}, false)")
    if not given.keep and keys is None and (forecasts.keep or forecasts.model or given.id):
        # One table with several rows for each outcome by design: a row that is still blank contradicts nothing.
        ranking.append(f"kind = {Kind.PENDING}")
        if forecasts.keep and not given.id:
            # Or the date that a later row gives the outcome would not show which forecasts came after it.
            ranking += ["occurred_at IS NULL"] if given.occurred_at else []
            ranking.append(f"issued_at {'DESC' if forecasts.keep == 'last' else 'ASC'}")
    dated = ["occurred_at"] if given.occurred_at else []
    if given.absent == "negative":
        ranking += ["kind", *(f"{name} NULLS FIRST" for name in dated)]
    settled = settle(connection, "outcomes", relation, "outcome_id", ranking, ["kind", *dated])
    found.counts |= {"repeated_outcomes": settled.repeated, "replaced_outcomes": settled.replaced}
    return f"""(SELECT * EXCLUDE (conflict) REPLACE (CASE WHEN conflict THEN {Kind.CONFLICT} ELSE kind END AS kind,
        CASE WHEN NOT conflict THEN outcome_detail END AS outcome_detail) FROM {settled.relation})"""
