"""Several forecast rows of one id to one record: repeats, revisions, hindsight, and a long table's models."""

from brier_report.base.database import Connection, value
from brier_report.evidence.columns import FIRST, model
from brier_report.params.schema import Params
from brier_report.records.decoder import ForecastRows
from brier_report.records.follow_up import hindsight
from brier_report.records.repeats import has_repeats, settle


def one_row_each(connection: Connection, params: Params, found: ForecastRows, relation: str, dated: str | None) -> str:
    """Settle an id's repeated and revised rows, and set a long table's models side by side.

    `dated` is the same rows, as `f`, joined to their outcomes, where those have dates.
    """
    given = params.forecasts
    key = "id || '|' || model" if given.model else "id"
    if given.model and not has_repeats(connection, relation, key):
        return _side_by_side(connection, params, found, relation)
    if found.issued and (dated or given.window_to or given.window_from):
        relation = _without_hindsight(connection, params, found, dated or f"{relation} f", key)
    numbers = found.numbers | {"weight": ["weight::DOUBLE"]}
    spellings = ("written_", "fault_detail", "rounded")
    meant = [name for name in found.columns if not name.startswith(spellings) and not name.endswith("_local")]
    values = [sql for name in meant for sql in numbers.get(name, [name])]
    ranking = [f"issued_at {'DESC' if given.keep == 'last' else 'ASC'} NULLS FIRST"] if given.keep else []
    in_conflict = {"fault": "'conflicting_forecasts'::reason", "fault_detail": "NULL"}
    relation, counts = settle(connection, "forecasts", relation, key, ranking, values, in_conflict)
    found.counts |= counts
    return _side_by_side(connection, params, found, relation) if given.model else relation


def _without_hindsight(connection: Connection, params: Params, found: ForecastRows, source: str, key: str) -> str:
    """Set aside what was forecast once the answer was known. If that is all that an id has, it stays, to be invalid."""
    tests = hindsight(params, connection.sql(f"FROM {source}").columns)
    late = f"coalesce({' OR '.join(test for test, _ in tests)}, false)"
    connection.execute(
        f"""CREATE TABLE timed_forecasts AS SELECT f.*,
            {late} AND {key} IS NOT NULL AND NOT bool_and({late}) OVER (PARTITION BY {key}) AS set_aside
        FROM {source}"""
    )
    found.counts["issued_after_outcome"] = value(connection, "SELECT count(*) FROM timed_forecasts WHERE set_aside")
    return "(SELECT * EXCLUDE (set_aside) FROM timed_forecasts WHERE NOT set_aside)"


def _side_by_side(connection: Connection, params: Params, found: ForecastRows, relation: str) -> str:
    """A record takes its dates and groups from the first listed model that has a row for it."""
    issued = [name for name in found.columns if name.startswith("issued_")]
    own = ("id", "model", *FIRST, "fault", "fault_detail", "rounded", *issued)
    columns = ["id", "min(row) AS row", "bool_or(rounded) AS rounded"]
    columns += [f"arg_min_null({name}, coalesce(model, 0)) AS {name}" for name in found.columns if name not in own]
    # An outcome must follow every model's forecast.
    columns += [f"arg_max({name}, (issued_at, model)) AS {name}" for name in issued]
    for place in range(len(found.models)):
        for read, name in zip(FIRST, model(place), strict=True):
            columns.append(f"any_value(CASE WHEN model = {place + 1} THEN {read} END) AS {name}")
    shared = ["min(weight::DOUBLE) <> max(weight::DOUBLE)"] if params.forecasts.weight else []
    shared += ["min(cluster) <> max(cluster)"] if params.forecasts.cluster else []
    if found.issued and params.has_window:
        # A forecast made after another model's window has ended is about a different event.
        made, ends = (
            f"{name}_local" if f"{name}_local" in found.columns else f"{name}_at" for name in ("issued", "matures")
        )
        shared.append(f"min(matures_at) <> max(matures_at) AND max({made})::DATE > min({ends})::DATE")
    conflict = f"CASE WHEN {' OR '.join(shared) or 'false'} THEN 'conflicting_forecasts'::reason END"
    columns += [f"coalesce(min(fault), {conflict}) AS fault", "arg_min(fault_detail, (fault, model)) AS fault_detail"]
    connection.execute(
        f"""CREATE TABLE side_by_side AS SELECT {", ".join(columns)} FROM {relation}
        GROUP BY id, CASE WHEN id IS NULL THEN row END"""
    )
    return "side_by_side"
