"""Outcome rows to one verdict for each outcome id."""

from dataclasses import dataclass, field
from enum import IntEnum

from brier_report.database import Connection, Query, among, first_of, rows, value
from brier_report.manifest import Labels
from brier_report.params.schema import Above, Params
from brier_report.records.cells import Cells, ranges
from brier_report.records.forecasts import detail
from brier_report.records.labels import PENDING, is_one_of, read_labels
from brier_report.records.repeats import has_repeats, settle
from brier_report.records.times import Moment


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
        columns |= {"occurred_at": occurred.start, "occurred_bare": occurred.bare}
        if not given.outcome and not own_file:
            # In a single table, the date alone says that the event happened.
            said = query.add(f"CASE WHEN {occurred.start} IS NOT NULL OR {occurred.unreadable} THEN {said} END")
        undated = f"{occurred.start} IS NULL" if own_file and not given.outcome else occurred.unreadable
        faults.append((undated, Kind.BAD_DATE, str(given.occurred_at)))
    if given.version:
        faults.append((f"{columns['version']} IS NULL AND {said} <> {Kind.PENDING}", Kind.BAD_DATE, given.version))
    if given.outcome:
        faults.insert(0, (f"{said} = {Kind.UNKNOWN}", Kind.UNKNOWN, given.outcome))
        columns["label"] = table[given.outcome]

    kinds = [(condition, str(kind)) for condition, kind, _ in faults]
    columns["kind"] = f"({first_of([(f'NOT {selected} OR {late}', 'NULL'), *kinds], said)})::TINYINT"
    details = [(condition, detail(name, table[name])) for condition, _, name in faults]
    columns["outcome_detail"] = first_of(details, "NULL::VARCHAR")
    found = OutcomeRows(columns, labels)
    if (selected, late) != ("true", "false"):
        counting = f"count(*), count(*) FILTER (NOT {selected}), count(*) FILTER ({selected} AND {late})"
        total, outside, after = rows(cells.connection, f"SELECT {counting} FROM {query.sql}")[0]
        if outside == total and given.absent == "negative":
            raise cells.nothing_selected(given.where, "outcomes.where")
        found.counts = {"outcomes_outside_where": outside, "versions_after_as_of": after}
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
            (f"{cell} IS NULL OR {is_one_of(cell, amount, [*PENDING, *event.pending])}", Kind.PENDING),
            (f"{amount}::DOUBLE > '{event.positive.above}'::DOUBLE", Kind.EVENT),
            (f"{amount} IS NOT NULL", Kind.NON_EVENT),
        ]
        labels = Labels()
    else:
        spelt = read_labels(cells.connection, cells.table.relation, query.sql, cell, selected, event, cells.where(name))
        cases = [
            (among(cell, spelt.negative), Kind.NON_EVENT),
            (among(cell, spelt.positive), Kind.EVENT),
            (f"{cell} IS NULL OR {among(cell, spelt.pending)}", Kind.PENDING),
            (among(cell, spelt.void), Kind.VOID),
        ]
        labels = spelt.described
    return query.add(first_of([(condition, str(kind)) for condition, kind in cases], str(Kind.UNKNOWN))), labels


def one_verdict_each(
    connection: Connection, params: Params, found: OutcomeRows, relation: str, keys: tuple[str, str] | None
) -> str:
    """Settle the rows of each `outcome_id`. `keys` is a cheap relation and expression that give the same ids."""
    given, forecasts = params.outcomes, params.forecasts
    relation = f"(SELECT * FROM {relation} WHERE kind IS NOT NULL AND outcome_id IS NOT NULL)"
    if keys and not has_repeats(connection, *keys):
        return relation
    ranking = []
    if given.keep:
        ranking.append(f"kind = {Kind.BAD_DATE} DESC, version {'DESC' if given.keep == 'last' else 'ASC'} NULLS LAST")
    elif keys is None and (forecasts.keep or forecasts.model or given.id):
        # One table with several rows for each outcome by design: a row that is still blank contradicts nothing.
        ranking.append(f"kind = {Kind.PENDING}")
        if forecasts.keep and not given.id:
            ranking.append(f"issued_at {'DESC' if forecasts.keep == 'last' else 'ASC'}")
    dated = ["occurred_at"] if given.occurred_at else []
    if given.absent == "negative":
        ranking += ["kind", *(f"{name} NULLS FIRST" for name in dated)]
    settled = settle(connection, "outcomes", relation, "outcome_id", ranking, ["kind", *dated])
    found.counts |= {"repeated_outcomes": settled.repeated, "replaced_outcomes": settled.replaced}
    return f"""(SELECT * EXCLUDE (conflict) REPLACE (CASE WHEN conflict THEN {Kind.CONFLICT} ELSE kind END AS kind,
        CASE WHEN NOT conflict THEN outcome_detail END AS outcome_detail) FROM {settled.relation})"""
