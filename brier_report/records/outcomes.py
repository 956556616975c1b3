"""Outcome rows to one verdict for each outcome id."""

from dataclasses import dataclass, field

from brier_report.base.database import Query, first_of, rows
from brier_report.evidence.manifest import Labels
from brier_report.records.decoder import Decoder, ForecastRows, Says
from brier_report.records.inputs import Inputs
from brier_report.records.moments import Moment
from brier_report.records.repeats import has_repeats, settle

# What spreadsheets and databases write for no date.
_NO_DATES = "'1899-12-30', '1899-12-31', '1900-01-01', '1753-01-01'"


@dataclass
class OutcomeRows:
    """`columns` maps names to SQL. A row that is no outcome yet has a NULL `says`."""

    query: Query
    columns: dict[str, str]
    labels: Labels
    counts: dict[str, int] = field(default_factory=dict)


def read_outcomes(inputs: Inputs, decoder: Decoder, predicted: ForecastRows) -> OutcomeRows:
    cells, params, as_of, own_file = inputs.outcomes, inputs.params, inputs.as_of, inputs.two_tables
    query = Query(cells.table.relation) if own_file else predicted.query
    given, table = params.outcomes, cells.table
    selected, unjudged = cells.selection(query, given.where, "outcomes.where")
    columns: dict[str, str] = {}
    faults = [(condition, Says.BAD_FILTER_VALUE, name) for condition, name in unjudged]
    late = "false"
    if given.version and given.version not in cells.dates:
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
            # With dated forecasts, 1970 may be a real day, and is otherwise caught as an event before its forecast.
            no_dates = _NO_DATES if params.forecasts.issued_at else f"{_NO_DATES}, '1970-01-01'"
            undated += f" OR {occurred.local}::DATE IN ({no_dates})"
        elif params.event.recurring:
            undated += f" OR {occurred.start} IS NULL AND {said} = {Says.EVENT}"
        faults.append((undated, Says.BAD_DATE, str(given.occurred_at)))
    if given.version:
        faults.append((f"{columns['version']} IS NULL AND {said} <> {Says.PENDING}", Says.BAD_DATE, given.version))
    if given.outcome:
        faults.insert(0, (f"{said} = {Says.UNKNOWN}", Says.UNKNOWN, given.outcome))
        columns["label"] = table[given.outcome]

    cases = [(f"NOT {selected} OR {late}", "NULL")]
    unsaid = "false"
    if occurred and as_of and given.outcome:
        # An answer that is dated later still says how an ended window went. Any other row says nothing yet.
        unsaid = query.add(f"coalesce({occurred.after(as_of)} AND {said} IN ({Says.VOID}, {Says.UNKNOWN}), false)")
        cases.append((unsaid, "NULL" if given.absent == "negative" else str(Says.NOT_YET_SAID)))
    cases += [(condition, str(says)) for condition, says, _ in faults]
    columns["says"] = f"({first_of(cases, said)})::TINYINT"
    columns["outcome_detail"] = cells.first_offender([(condition, name) for condition, _, name in faults])
    found = OutcomeRows(query, columns, answers.labels)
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


def one_verdict_each(inputs: Inputs, found: OutcomeRows, relation: str) -> str:
    """Settle the rows of each `outcome_id`."""
    connection, params, cells, as_of = inputs.connection, inputs.params, inputs.outcomes, inputs.as_of
    given, forecasts = params.outcomes, params.forecasts
    if inputs.two_tables and not has_repeats(connection, cells.table.relation, cells.key(params.outcome_id)):
        return relation
    ranking = []
    if given.keep:
        ranking.append(f"says = {Says.BAD_DATE} DESC, version {'DESC' if given.keep == 'last' else 'ASC'} NULLS LAST")
    if as_of and (occurred := Moment.in_columns("occurred", found.columns)):
        ranking.append(f"coalesce({occurred.after(as_of)}, false)")
    if not given.keep and not inputs.two_tables and (forecasts.keep or forecasts.model or given.id):
        # One table with several rows for each outcome by design: a row that is still blank contradicts nothing.
        ranking.append(f"says = {Says.PENDING}")
        if forecasts.keep and not given.id:
            # Or the date that a later row gives the outcome would not show which forecasts came after it.
            ranking += ["occurred_at IS NULL"] if given.occurred_at else []
            ranking.append(f"issued_at {'DESC' if forecasts.keep == 'last' else 'ASC'}")
    dated = ["occurred_at"] if given.occurred_at else []
    if given.absent == "negative":
        ranking += ["says", *(f"{name} NULLS FIRST" for name in dated)]
    meaning: list[str] = [name for name in ("says", "answer", "occurred_at") if name in found.columns]
    in_conflict = {"says": str(Says.CONFLICT), "outcome_detail": "NULL"}
    settled, counts = settle(connection, "outcomes", relation, "outcome_id", ranking, meaning, in_conflict)
    if inputs.two_tables or given.keep:  # otherwise they are the forecasts' rows again
        found.counts |= counts
    return settled
