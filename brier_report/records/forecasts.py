"""The forecasts' table to one row for each record, with its probabilities, dates, weight and groups."""

from brier_report import limits
from brier_report.base.database import Connection, Query, among, first_of, literal, rows
from brier_report.base.errors import InputError
from brier_report.base.spelling import group_key, name_key
from brier_report.base.text import listed, quoted
from brier_report.params.schema import Grouping, Params
from brier_report.records.cells import Cells, ranges
from brier_report.records.decoder import Decoder, Fault, ForecastRows
from brier_report.records.labels import BLANK, canonical
from brier_report.records.moments import Moment
from brier_report.records.times import PERIOD_FORMATS


def named_columns(params: Params, decoder: Decoder) -> list[str]:
    given = params.forecasts
    names = [*given.id, *decoder.forecast_columns(params), given.model, given.weight, given.cluster]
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


def read_forecasts(cells: Cells, params: Params, decoder: Decoder, as_of: Moment | None) -> ForecastRows:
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

    found.columns["id"] = _record_id(cells, query, given.id, model) if given.id else "row::VARCHAR"
    # The first that holds makes the record invalid.
    faults: list[Fault] = [(f"{found.columns['id']} IS NULL", "blank_id", None)] if given.id else []
    faults += decoder.read_forecasts(cells, params, found)
    found.numbers = {
        name: decoder.numbers(params, name) for name in found.columns if name.startswith(("probability_", "baseline_"))
    }
    faults += _window(cells, params, found)
    if given.weight:
        weight = found.columns["weight"] = cells.amount(query, given.weight)
        usable = f"{weight}::DOUBLE = 0 OR {weight}::DOUBLE BETWEEN 1e-50 AND 1e50"
        faults.append((f"NOT coalesce({usable}, false)", "bad_weight", given.weight))
    faults += [(condition, "bad_filter_value", name) for condition, name in unjudged]
    faults += _groups(cells, params, found)
    if given.cluster:
        found.columns["cluster"] = numbered(cells.connection, query, table[given.cluster], group_key("spelling"))
    found.columns["fault"] = first_of(
        [(condition, f"'{reason}'::reason") for condition, reason, _ in faults], "NULL::reason"
    )
    found.columns["fault_detail"] = first_of(
        [(condition, detail(name, table[name]) if name else "NULL") for condition, _, name in faults], "NULL::VARCHAR"
    )
    return found


def numbered(connection: Connection, query: Query, cell: str, same: str = "spelling") -> str:
    """Each cluster's number, for its name may be a customer's. Spellings that agree in `same` are one cluster."""
    connection.execute(
        f"""CREATE TABLE cluster_numbers AS SELECT spelling, dense_rank() OVER (ORDER BY {same}) AS meaning
        FROM (SELECT DISTINCT {cell} AS spelling FROM {query.sql} WHERE {cell} IS NOT NULL)"""
    )
    return query.look_up("cluster_numbers", cell)


def _record_id(cells: Cells, query: Query, names: list[str], model: str | None) -> str:
    """A later part may be blank, unless the id then repeats or other rows with the same earlier parts fill it."""
    key, parts = cells.key(names), [cells.table[name] for name in names]
    gap = " OR ".join(f"{part} IS NULL" for part in parts[1:])
    if not gap or not rows(cells.connection, f"SELECT 1 FROM {cells.table.relation} WHERE {gap} LIMIT 1"):
        return key
    doubts = [f"({gap}) AND count(*) OVER (PARTITION BY {', '.join([*parts, *filter(None, [model])])}) > 1"]
    doubts += [
        f"{part} IS NULL AND count({part}) OVER (PARTITION BY {', '.join(parts[:place])}) > 0"
        for place, part in enumerate(parts[1:], 1)
    ]
    return query.add(f"CASE WHEN NOT ({' OR '.join(doubts)}) THEN {key} END")


def detail(name: str, cell: str) -> str:
    """SQL for the offending value, with its column."""
    return f"{literal(name + ': ')} || coalesce(left({cell}, 100), '{BLANK}')"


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


def _window(cells: Cells, params: Params, found: ForecastRows) -> list[Fault]:
    given, issued = params.forecasts, found.issued
    faults: list[Fault] = []
    if issued:
        found.columns |= issued.as_columns("issued")
        faults.append((f"{issued.start} IS NULL", "bad_date", given.issued_at))
    if given.window_to:
        end = cells.moment(found.query, given.window_to)
        backwards = f" OR coalesce({issued.after(end)}, false)" if issued else ""
        faults.append((f"{end.start} IS NULL{backwards}", "bad_date", given.window_to))
    elif params.event.horizon and given.window_from:
        start = cells.moment(found.query, given.window_from)
        end = start.plus(params.event.horizon, params.timezone)
        found.columns |= start.as_columns("opens")
        faults.append((start.unreadable, "bad_date", given.window_from))
        if issued:
            faults.append((issued.after(end), "forecast_after_outcome", given.issued_at))
    elif params.event.horizon and issued:
        end = issued.plus(params.event.horizon, params.timezone)
    else:
        return faults
    found.columns |= end.as_columns("matures")
    return faults


def _groups(cells: Cells, params: Params, found: ForecastRows) -> list[Fault]:
    slots = [(f"cohort_{i + 1}", group, limits.COHORTS) for i, group in enumerate(params.cohorts.by)]
    slots += [(f"segment_{i + 1}", group, limits.SEGMENTS) for i, group in enumerate(params.segments)]
    if params.band_column:
        slots.append(("band", Grouping.model_validate(params.band_column), limits.BANDS))
    faults: list[Fault] = []
    for slot, group, most in slots:
        if group.period:
            moment = cells.moment(found.query, group.column)
            faults.append((moment.unreadable, "bad_date", group.column))
            clock = moment.local if params.timezone else moment.start
            name = found.query.add(PERIOD_FORMATS[group.period].format(clock))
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
