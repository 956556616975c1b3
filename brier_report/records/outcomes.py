"""Outcome rows to one verdict for each outcome id."""

from dataclasses import dataclass, field

from brier_report.base.database import Connection, Query, first_of, rows, value
from brier_report.evidence.manifest import Labels
from brier_report.params.schema import Above, Params
from brier_report.records.cells import Cells, ranges
from brier_report.records.decoder import Decoder, Says
from brier_report.records.forecasts import detail
from brier_report.records.moments import Moment
from brier_report.records.repeats import has_repeats, settle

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
    cells: Cells,
    query: Query,
    params: Params,
    decoder: Decoder,
    as_of: Moment | None,
    numbered_versions: bool,
    own_file: bool,
) -> OutcomeRows:
    given, table = params.outcomes, cells.table
    selected, unjudged = cells.selection(query, given.where, "outcomes.where")
    columns: dict[str, str] = {}
    faults = [(condition, Says.BAD_FILTER_VALUE, name) for condition, name in unjudged]
    late = "false"
    if given.version and numbered_versions:
        columns["version"] = query.add(f"try_cast({table[given.version]} AS DOUBLE)")
    elif given.version:
        version = cells.moment(query, given.version)
        columns["version"] = version.start
        columns["version_end"] = version.end
        late = f"coalesce({version.after(as_of)}, false)" if as_of else "false"
    occurred = cells.moment(query, given.occurred_at) if given.occurred_at else None

    answers = decoder.read_answers(cells, query, params, f"{selected} AND NOT {late}")
    said = answers.says
    if answers.outcome:
        columns["answer"] = answers.outcome
    if occurred:
        columns |= occurred.as_columns("occurred")
        if not given.outcome and not own_file:
            # In a single table, the date alone says that the event happened.
            said = query.add(f"CASE WHEN {occurred.start} IS NOT NULL OR {occurred.unreadable} THEN {said} END")
        undated = f"{occurred.start} IS NULL" if own_file and not given.outcome else occurred.unreadable
        if not given.outcome:
            undated += f" OR {occurred.local}::DATE IN ({_NO_DATES})"
        elif params.event.recurring:
            undated += f" OR {occurred.start} IS NULL AND {said} = {Says.EVENT}"
        faults.append((undated, Says.BAD_DATE, str(given.occurred_at)))
    if given.version:
        faults.append((f"{columns['version']} IS NULL AND {said} <> {Says.PENDING}", Says.BAD_DATE, given.version))
    if given.outcome:
        faults.insert(0, (f"{said} = {Says.UNKNOWN}", Says.UNKNOWN, given.outcome))
        columns["label"] = table[given.outcome]

    kinds = [(f"NOT {selected} OR {late}", "NULL")]
    unsaid = "false"
    if occurred and as_of and given.outcome:
        # An answer that is dated later still says how an ended window went. Any other row says nothing yet.
        unsaid = query.add(f"coalesce({occurred.after(as_of)} AND {said} IN ({Says.VOID}, {Says.UNKNOWN}), false)")
        kinds.append((unsaid, "NULL" if given.absent == "negative" else str(Says.NOT_YET_SAID)))
    kinds += [(condition, str(kind)) for condition, kind, _ in faults]
    columns["kind"] = f"({first_of(kinds, said)})::TINYINT"
    details = [(condition, detail(name, table[name])) for condition, _, name in faults]
    columns["outcome_detail"] = first_of(details, "NULL::VARCHAR")
    found = OutcomeRows(columns, answers.labels)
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
        ranking.append(f"kind = {Says.BAD_DATE} DESC, version {'DESC' if given.keep == 'last' else 'ASC'} NULLS LAST")
    if as_of and (occurred := Moment.in_columns("occurred", found.columns)):
        ranking.append(f"coalesce({occurred.after(as_of)}, false)")
    if not given.keep and keys is None and (forecasts.keep or forecasts.model or given.id):
        # One table with several rows for each outcome by design: a row that is still blank contradicts nothing.
        ranking.append(f"kind = {Says.PENDING}")
        if forecasts.keep and not given.id:
            # Or the date that a later row gives the outcome would not show which forecasts came after it.
            ranking += ["occurred_at IS NULL"] if given.occurred_at else []
            ranking.append(f"issued_at {'DESC' if forecasts.keep == 'last' else 'ASC'}")
    dated = ["occurred_at"] if given.occurred_at else []
    if given.absent == "negative":
        ranking += ["kind", *(f"{name} NULLS FIRST" for name in dated)]
    meaning: list[str] = [name for name in ("kind", "answer", "occurred_at") if name in found.columns]
    settled = settle(connection, "outcomes", relation, "outcome_id", ranking, meaning)
    found.counts |= {"repeated_outcomes": settled.repeated, "replaced_outcomes": settled.replaced}
    return f"""(SELECT * EXCLUDE (conflict) REPLACE (CASE WHEN conflict THEN {Says.CONFLICT} ELSE kind END AS kind,
        CASE WHEN NOT conflict THEN outcome_detail END AS outcome_detail) FROM {settled.relation})"""
