"""A record's status, from its forecast, its outcome and their dates."""

from collections.abc import Collection

from brier_report.base.database import ID_ORDER, Query, first_of, literal
from brier_report.evidence.columns import forecasts, is_grouping
from brier_report.evidence.statuses import REASONS
from brier_report.params.schema import Params
from brier_report.records.decoder import ForecastRows, Says, first_reason
from brier_report.records.inputs import Inputs
from brier_report.records.moments import Moment
from brier_report.records.outcomes import OutcomeRows

Cases = list[tuple[str, str]]  # a condition in SQL, and the reason that it gives

_OUTCOME_FAULTS = {
    Says.CONFLICT: "conflicting_outcomes",
    Says.UNKNOWN: "unknown_label",
    Says.BAD_DATE: "bad_date",
    Says.BAD_FILTER_VALUE: "bad_filter_value",
}


def records_query(
    inputs: Inputs, relation: str, predicted: ForecastRows, observed: OutcomeRows, as_history: bool
) -> str:
    """SQL for the records of a joined `relation`, in their fixed order."""
    params, names = inputs.params, [*predicted.columns, *observed.columns]
    slots = forecasts(len(predicted.models), len(params.baseline_columns))
    issued, end, occurred = (Moment.in_columns(name, names) for name in ("issued", "matures", "occurred"))
    query = Query(relation)
    faults = [(f"says = {says}", reason) for says, reason in _OUTCOME_FAULTS.items()] + hindsight(params, names)
    if occurred and (opens := Moment.in_columns("opens", names)):
        faults.append((f"says = {Says.EVENT} AND {opens.after(occurred)}", "event_before_forecast"))
    query.define(invalid=f"coalesce(fault, {first_reason(faults)})")
    query.define(follow_up=first_reason(_follow_up(params, inputs.as_of, end, occurred)))
    lacking = " OR ".join(f"{slot} IS NULL" for slot, _ in slots)
    scored = ", ".join(f"'{reason}'::reason" for reason, (status, _) in REASONS.items() if status == "scored")
    settled = f"(follow_up IS NULL OR follow_up IN ({scored}))"
    outcome = f"(follow_up IS NULL AND says = {Says.EVENT})"
    stored = f"CASE WHEN {outcome} THEN answer ELSE 0 END" if "answer" in names else f"{outcome}::TINYINT"
    columns = {
        "id": "coalesce(id, '(row ' || row || ')')",
        "reason": f"coalesce(invalid, CASE WHEN {lacking} THEN 'missing_forecast'::reason ELSE follow_up END)",
        "detail": "CASE WHEN fault IS NOT NULL THEN fault_detail WHEN invalid IS NOT NULL THEN outcome_detail END",
        "outcome": f"CASE WHEN invalid IS NULL AND {settled} THEN {stored} END",
        "label": "label" if "label" in names else "NULL::VARCHAR",
        "rounded": "rounded",
    }
    kept = [name for pair in slots for name in pair]
    kept += [name for name in ("weight", "issued_at", "matures_at", "occurred_at", "cluster") if name in names]
    kept += [name for name in names if is_grouping(name) or name == "outcome_id"]
    columns |= {name: name for name in kept}
    in_doubt = f"fault IS NULL AND says <> {Says.NON_EVENT}"
    columns["left_out_as"] = first_of(
        [(f"invalid IS NULL OR NOT {settled}", "NULL"), (in_doubt, "'doubtful'"), (outcome, "'event'")],
        f"CASE WHEN says IS NULL OR says IN ({Says.EVENT}, {Says.NON_EVENT}) THEN 'non_event' END",
    )
    if as_history:
        settling = end or occurred
        revised = "version_end" if "version_end" in names else "NULL::TIMESTAMP"
        columns["known_at"] = f"greatest({settling.end}, {revised})" if settling else revised
        columns["issued_by"] = issued.end if issued else "NULL::TIMESTAMP"
    listed = ", ".join(f"{sql} AS {name}" for name, sql in columns.items())
    order = ID_ORDER if params.forecasts.id else "row"
    ordered = f"SELECT * EXCLUDE (row) FROM (SELECT row, {listed} FROM {query.sql}) ORDER BY {order}"
    statuses = [(f"reason = '{reason}'::reason", f"'{status}'") for reason, (status, _) in REASONS.items()]
    status = first_of([("reason IS NULL", "'scored'"), *statuses])
    # Codes become names only now, as they are quicker to sort.
    named = [f"{_name_of(slot, known)} AS {slot}" for slot, known in predicted.group_names.items()]
    rest = f"* EXCLUDE (id, reason) REPLACE ({', '.join(named)})" if named else "* EXCLUDE (id, reason)"
    return f"SELECT id, {status} AS status, reason::VARCHAR AS reason, {rest} FROM ({ordered})"


def _name_of(code: str, names: list[str]) -> str:
    """An ENUM is written to Parquet far quicker than text, and is read back as text."""
    listed = ", ".join(map(literal, names))
    return f"([{listed}]::ENUM({listed})[])[{code}]"


def hindsight(params: Params, names: Collection[str]) -> Cases:
    """When a forecast was made with the answer known. `names` are the columns at hand."""
    issued, end, occurred = (Moment.in_columns(name, names) for name in ("issued", "matures", "occurred"))
    cases: Cases = []
    if issued and occurred:
        cases.append((f"says = {Says.EVENT} AND {issued.after(occurred)}", "event_before_forecast"))
        if params.outcomes.absent != "negative":  # in a file of events, another row settles nothing
            cases.append((f"says = {Says.NON_EVENT} AND {issued.after(occurred)}", "forecast_after_outcome"))
    if issued and end and (params.forecasts.window_to or params.forecasts.window_from):
        cases.append((issued.after(end), "forecast_after_outcome"))
    return cases


def _follow_up(params: Params, as_of: Moment | None, end: Moment | None, occurred: Moment | None) -> Cases:
    """Why an outcome is not simply what its row says. An open window is pending even once its event has occurred:
    events resolve first, so scoring only the resolved records would overstate their rate."""
    cases = [(f"says = {Says.VOID}", "void_outcome")]
    if end:
        cases.append((f"{end.start} IS NULL AND fault IS DISTINCT FROM 'bad_date'", "window_not_started"))
        if as_of:
            cases.append((end.after(as_of), "window_open"))
    cases.append(("says IS NULL", "no_event_listed" if params.outcomes.absent == "negative" else "no_outcome"))
    cases.append((f"says = {Says.PENDING}", "no_outcome"))
    cases.append((f"says = {Says.NOT_YET_SAID}", "outcome_after_as_of"))
    if occurred and end:
        cases.append((f"says = {Says.EVENT} AND {occurred.after(end)}", "event_after_window"))
    elif occurred and as_of and params.event.closed:
        cases.append((f"says = {Says.EVENT} AND {occurred.after(as_of)}", "event_after_window"))
    elif occurred and as_of:
        cases.append((occurred.after(as_of), "outcome_after_as_of"))
    return cases
