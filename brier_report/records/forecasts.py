"""The forecasts' table to one row for each record, with its probabilities, dates, weight and groups."""

from copy import copy
from dataclasses import dataclass, field

from brier_report import limits
from brier_report.database import Connection, Query, among, first_of, literal, rows
from brier_report.errors import InputError, listed, quoted
from brier_report.params.schema import Grouping, Params
from brier_report.params.values import horizon_in_words, name_key
from brier_report.records import numbers
from brier_report.records.cells import Cells, ranges
from brier_report.records.labels import BLANK, canonical, group_key
from brier_report.records.repeats import has_repeats, settle
from brier_report.records.times import PERIOD_FORMATS, Moment


def named_columns(params: Params) -> list[str]:
    given = params.forecasts
    names = [*given.id, *given.probability, *params.baseline_columns, given.model, given.weight, given.cluster]
    names += [*date_columns(params), *given.where, params.band_column, *(group.column for group in _groupings(params))]
    return [name for name in names if name]


def date_columns(params: Params) -> list[str]:
    given = params.forecasts
    periods = [group.column for group in _groupings(params) if group.period]
    names = [given.issued_at, given.window_from, given.window_to, *periods, *ranges(given.where, dated=True)]
    return [name for name in names if name]


def amount_columns(params: Params) -> list[str]:
    edged = [group.column for group in _groupings(params) if group.edges]
    return [name for name in [params.forecasts.weight, *edged, *ranges(params.forecasts.where, dated=False)] if name]


def _groupings(params: Params) -> list[Grouping]:
    return [*params.cohorts.by, *params.segments]


@dataclass
class ForecastRows:
    """Rows of the forecasts' table that are in use. `columns` maps each name in the records to its SQL."""

    query: Query
    selected: str = "true"
    everything: str = ""  # the relation before `where` and `as_of` set rows aside
    columns: dict[str, str] = field(default_factory=dict)
    models: list[str] = field(default_factory=list)
    issued: Moment | None = None
    counts: dict[str, int] = field(default_factory=dict)


def read_forecasts(cells: Cells, params: Params, as_of: Moment | None) -> ForecastRows:
    given, table = params.forecasts, cells.table
    query = Query(table.relation)
    found = ForecastRows(query, models=list(given.probability))
    found.selected, unjudged = cells.selection(query, given.where, "forecasts.where")
    model = None
    if given.model:
        found.models, model = _long_models(cells, params, query, found.selected)
        # A row with no model's name cannot be placed, so it stays, to be counted as invalid.
        found.selected = query.add(f"{found.selected} AND ({model} IS NOT NULL OR {table[given.model]} IS NULL)")
        unjudged.append((f"{model} IS NULL", given.model))
        found.columns["model"] = model
    found.issued = cells.moment(query, given.issued_at) if given.issued_at else None
    found.everything = query.sql
    late = f"coalesce({found.issued.after(as_of)}, false)" if found.issued and as_of else "false"
    if (found.selected, late) != ("true", "false"):
        _set_aside(cells, params, found, late)

    found.columns["id"] = cells.key(given.id) if given.id else "row::VARCHAR"
    # (condition, reason, column): the first that holds makes the record invalid
    faults: list[tuple[str, str, str | None]] = (
        [(f"{found.columns['id']} IS NULL", "blank_id", None)] if given.id else []
    )
    faults += _probabilities(cells, params, found, model)
    faults += _window(cells, params, found)
    if given.weight:
        weight = found.columns["weight"] = cells.amount(query, given.weight)
        usable = f"{weight}::DOUBLE = 0 OR {weight}::DOUBLE BETWEEN 1e-50 AND 1e50"
        faults.append((f"NOT coalesce({usable}, false)", "bad_weight", given.weight))
    faults += [(condition, "bad_filter_value", name) for condition, name in unjudged]
    faults += _groups(cells, params, found)
    if given.cluster:
        found.columns["cluster"] = group_key(table[given.cluster])
    found.columns["fault"] = first_of(
        [(condition, f"'{reason}'::reason") for condition, reason, _ in faults], "NULL::reason"
    )
    found.columns["fault_detail"] = first_of(
        [(condition, detail(name, table[name]) if name else "NULL") for condition, _, name in faults], "NULL::VARCHAR"
    )
    return found


def detail(name: str, cell: str) -> str:
    """SQL for the offending value, with its column."""
    return f"{literal(name + ': ')} || coalesce(left({cell}, 100), '{BLANK}')"


def one_row_each(connection: Connection, params: Params, found: ForecastRows, relation: str) -> str:
    """Settle an id's repeated and revised rows, and set a long table's models side by side."""
    given = params.forecasts
    key = "id || '|' || model" if given.model else "id"
    numeric = ("probability_", "baseline_", "weight")
    values = [
        f"{name}::DOUBLE" if name.startswith(numeric) else name
        for name in found.columns
        if not name.startswith(("written_", "fault_detail", "rounded", "label", "outcome_detail"))
    ]
    ranking = [f"issued_at {'DESC' if given.keep == 'last' else 'ASC'} NULLS FIRST"] if given.keep else []
    if given.model and not has_repeats(connection, relation, key):
        return _side_by_side(connection, params, found, relation)
    settled = settle(connection, "forecasts", relation, key, ranking, values)
    found.counts |= {"repeated_forecasts": settled.repeated, "replaced_forecasts": settled.replaced}
    relation = f"""(SELECT * EXCLUDE (conflict) REPLACE (
        CASE WHEN conflict THEN 'conflicting_forecasts'::reason ELSE fault END AS fault,
        CASE WHEN NOT conflict THEN fault_detail END AS fault_detail) FROM {settled.relation})"""
    return _side_by_side(connection, params, found, relation) if given.model else relation


def _side_by_side(connection: Connection, params: Params, found: ForecastRows, relation: str) -> str:
    """A record takes its dates and groups from the first listed model that has a row for it."""
    own = ("id", "model", "probability_1", "written_1", "fault", "fault_detail", "rounded", "issued_at", "issued_bare")
    columns = ["id", "min(row) AS row", "bool_or(rounded) AS rounded"]
    columns += [f"arg_min_null({name}, coalesce(model, 0)) AS {name}" for name in found.columns if name not in own]
    if found.issued:
        # An event must follow every model's forecast.
        columns += ["max(issued_at) AS issued_at", "arg_max(issued_bare, issued_at) AS issued_bare"]
    for position in range(1, len(found.models) + 1):
        for name in ("probability", "written"):
            columns.append(f"any_value(CASE WHEN model = {position} THEN {name}_1 END) AS {name}_{position}")
    shared = ["min(weight::DOUBLE) <> max(weight::DOUBLE)"] if params.forecasts.weight else []
    shared += ["min(cluster) <> max(cluster)"] if params.forecasts.cluster else []
    if found.issued and params.has_window:
        # A forecast made after another model's window has ended is about a different event.
        shared.append("min(matures_at) <> max(matures_at) AND max(issued_at)::DATE > min(matures_at)::DATE")
    conflict = f"CASE WHEN {' OR '.join(shared) or 'false'} THEN 'conflicting_forecasts'::reason END"
    columns += [f"coalesce(min(fault), {conflict}) AS fault", "arg_min(fault_detail, (fault, model)) AS fault_detail"]
    connection.execute(
        f"""CREATE TABLE side_by_side AS SELECT {", ".join(columns)} FROM {relation}
        GROUP BY id, CASE WHEN id IS NULL THEN row END"""
    )
    return "side_by_side"


def _set_aside(cells: Cells, params: Params, found: ForecastRows, late: str) -> None:
    outside, after = rows(
        cells.connection,
        f"SELECT count(*) FILTER (NOT {found.selected}), count(*) FILTER ({found.selected} AND {late}) "
        f"FROM {found.query.sql}",
    )[0]
    if outside == cells.table.size:
        raise cells.nothing_selected(params.forecasts.where, "forecasts.where")
    if outside + after == cells.table.size:
        raise InputError(f"Every forecast in {cells.table.origin} was issued after as_of, {quoted(params.as_of)}.")
    found.counts |= {"outside_where": outside, "issued_after_as_of": after}
    if outside or after:
        found.query.keep(f"{found.selected} AND NOT {late}")


def _long_models(cells: Cells, params: Params, query: Query, selected: str) -> tuple[list[str], str]:
    """The models' names, and a column that holds each row's position among them."""
    given = params.forecasts
    assert given.model
    cell = cells.table[given.model]
    census = rows(
        cells.connection,
        f"""SELECT {cell}, count(*) FROM {query.sql} WHERE {selected} AND {cell} IS NOT NULL
        GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {limits.LABELS}""",
    )
    if not census:
        raise cells.nothing_selected({**given.where, given.model: []}, "forecasts.where, with forecasts.model,")
    spellings: dict[str, list[str]] = {}
    for spelling, _ in census:
        spellings.setdefault(name_key(spelling), []).append(spelling)
    names = given.models or [spellings[key][0] for key in sorted(spellings)]
    if len(names) > limits.MODELS:
        raise InputError(
            f"{cells.where(given.model)} names more than the limit of {limits.MODELS} models.",
            "Choose some with forecasts.models.",
        )
    if absent := [name for name in names if name_key(name) not in spellings]:
        raise InputError(
            f"{cells.where(given.model)} never holds {listed(absent)}.",
            f"It holds {listed(found[0] for found in spellings.values())}. Correct forecasts.models.",
        )
    positions = [(among(cell, spellings[name_key(name)]), str(i + 1)) for i, name in enumerate(names)]
    return names, query.add(first_of(positions))


def _probabilities(
    cells: Cells, params: Params, found: ForecastRows, model: str | None
) -> list[tuple[str, str, str | None]]:
    given = params.forecasts
    opposite = set(map(name_key, given.complement))
    slots = [(f"probability_{i + 1}", f"written_{i + 1}", name) for i, name in enumerate(given.probability)]
    slots += [
        (f"baseline_{i + 1}", f"written_baseline_{i + 1}", name) for i, name in enumerate(params.baseline_columns)
    ]
    faults: list[tuple[str, str, str | None]] = []
    for _, _, name in slots if given.scale is None else ():
        _refuse_unstated_scale(cells, found, name, given.missing)
    rounded = []
    for slot, written, name in slots:
        complement = "true" if name_key(name) in opposite else "false"
        flipped = [str(i + 1) for i, each in enumerate(found.models) if name_key(each) in opposite]
        if model and slot == "probability_1" and flipped and complement == "false":
            complement = f"{model} IN ({', '.join(flipped)})"
        cell = cells.table[name]
        read = numbers.probability(found.query, cell, given.scale, given.missing, complement)
        found.columns[slot] = read.text
        found.columns[written] = f"CASE WHEN {cell} IS DISTINCT FROM {read.text} THEN {cell} END"
        faults.append((read.invalid, "bad_probability", name))
        rounded.append(read.rounded)
    found.columns["rounded"] = " OR ".join(rounded)
    return faults


def _refuse_unstated_scale(cells: Cells, found: ForecastRows, name: str, missing: list[str]) -> None:
    """Parses this column alone: planning a query takes time that grows with the square of its steps."""
    cell, query = cells.table[name], copy(found.query)
    condition = numbers.probability(query, cell, None, missing, "false").above_one
    # Only text that does not start with "0." can be above 1, and that test is nearly free.
    # The suspects get a table, or DuckDB would fold every step of the parsing into one filter on all the rows.
    suspect = f"NOT prefix({cell}, '0.') OR contains(lower({cell}), 'e')"
    if cell in cells.table.numbers:
        suspect = f"{cells.table.numbers[cell]} > 1"
    cells.connection.execute(f"CREATE TABLE suspects AS FROM {cells.table.relation} WHERE {suspect}")
    relation = query.sql.replace(cells.table.relation, "suspects")
    examples = rows(
        cells.connection, f"SELECT {cell}, {found.columns['id']} FROM {relation} WHERE {condition} ORDER BY row LIMIT 4"
    )
    cells.connection.execute("DROP TABLE suspects")
    if examples:
        shown = ", ".join(f"{quoted(written)} (id {quoted(key or BLANK)})" for written, key in examples)
        raise InputError(
            f"{cells.where(name)} holds values above 1: {shown}.",
            "If they are percentages, add forecasts.scale: percent. If they are mistakes, add "
            "forecasts.scale: fraction, and they count as invalid.",
        )


def _window(cells: Cells, params: Params, found: ForecastRows) -> list[tuple[str, str, str | None]]:
    given, issued = params.forecasts, found.issued
    faults: list[tuple[str, str, str | None]] = []
    if issued:
        found.columns |= {"issued_at": issued.start, "issued_bare": issued.bare}
        faults.append((f"{issued.start} IS NULL", "bad_date", given.issued_at))
    if given.window_to:
        end = cells.moment(found.query, given.window_to)
        backwards = f" OR coalesce({issued.after(end)}, false)" if issued else ""
        faults.append((f"{end.start} IS NULL{backwards}", "bad_date", given.window_to))
    elif horizon := params.event.horizon:
        start = cells.moment(found.query, given.window_from) if given.window_from else issued
        assert start is not None
        if given.window_from:
            faults.append((start.unreadable, "bad_date", given.window_from))
        end = Moment(f"({start.start} + INTERVAL {horizon_in_words(horizon)})", start.bare)
    else:
        return faults
    found.columns |= {"matures_at": end.start, "matures_bare": end.bare}
    return faults


def _groups(cells: Cells, params: Params, found: ForecastRows) -> list[tuple[str, str, str | None]]:
    slots = [(f"cohort_{i + 1}", group, limits.COHORTS) for i, group in enumerate(params.cohorts.by)]
    slots += [(f"segment_{i + 1}", group, limits.SEGMENTS) for i, group in enumerate(params.segments)]
    if params.band_column:
        slots.append(("band", Grouping.model_validate(params.band_column), limits.BANDS))
    faults: list[tuple[str, str, str | None]] = []
    for slot, group, most in slots:
        if group.period:
            moment = cells.moment(found.query, group.column)
            faults.append((moment.unreadable, "bad_date", group.column))
            name = found.query.add(PERIOD_FORMATS[group.period].format(moment.start))
        elif group.edges:
            number = found.query.add(f"{cells.amount(found.query, group.column)}::DOUBLE")
            *below, top = map(literal, group.intervals())
            cases = [(cells.is_blank(group.column), "NULL"), (f"{number} IS NULL", "'(not a number)'")]
            cases += [(f"{number} < '{edge}'::DOUBLE", label) for edge, label in zip(group.edges, below, strict=True)]
            found.columns[slot] = f"coalesce({first_of(cases, top)}, '{BLANK}')"
            continue
        else:
            name = cells.table[group.column]
        where = cells.where(group.column)
        found.columns[slot] = canonical(cells.connection, found.query, name, f"{slot}_names", most, where)
    return faults
