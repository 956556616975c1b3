"""The forecasts' table to one row for each record, with its probabilities, dates, weight and groups."""

from brier_report import limits
from brier_report.base.database import Connection, Query, among, first_of, literal, rows
from brier_report.base.errors import InputError
from brier_report.base.spelling import group_key, name_key
from brier_report.base.text import listed, quoted
from brier_report.evidence import columns
from brier_report.params.schema import Grouping, Params
from brier_report.records.cells import Cells
from brier_report.records.decoder import Decoder, Fault, ForecastRows, first_reason
from brier_report.records.inputs import Inputs
from brier_report.records.labels import BLANK, NOT_A_NUMBER, canonical
from brier_report.records.quantiles import ascending, quantile_edges
from brier_report.records.search import coded
from brier_report.records.times import PERIOD_FORMATS


def read_forecasts(inputs: Inputs, decoder: Decoder) -> ForecastRows:
    cells, params, as_of = inputs.forecasts, inputs.params, inputs.as_of
    given, table = params.forecasts, cells.table
    query = Query(table.relation)
    found = ForecastRows(query, models=list(given.probability))
    selected, unjudged = cells.selection(query, given.where, "forecasts.where")
    model = None
    if given.model:
        found.models, model = _long_models(cells, params, query, selected)
        # A row with no model's name cannot be placed, so it stays, to be counted as invalid.
        selected = query.add(f"{selected} AND ({model} IS NOT NULL OR {table[given.model]} IS NULL)")
        unjudged.append((f"{model} IS NULL", given.model))
        found.columns["model"] = model
    found.issued = cells.moment(query, given.issued_at) if given.issued_at else None
    late = f"coalesce({found.issued.after(as_of)}, false)" if found.issued and as_of else "false"
    if (selected, late) != ("true", "false"):
        _set_aside(cells, params, found, selected, late)

    found.columns["id"] = _record_id(cells, query, given.id, model) if given.id else "row::VARCHAR"
    # The first that holds makes the record invalid.
    faults: list[Fault] = [(f"{found.columns['id']} IS NULL", "blank_id", None)] if given.id else []
    faults += decoder.read_forecasts(cells, params, found)
    read = columns.forecasts(len(given.probability), len(params.baseline_columns))
    found.numbers = {each.value: decoder.numbers(params, each.value) for each in read}
    faults += _window(cells, params, found)
    if given.weight:
        weight = found.columns["weight"] = cells.amount(query, given.weight)
        usable = f"{weight}::DOUBLE = 0 OR {weight}::DOUBLE BETWEEN 1e-50 AND 1e50"
        faults.append((f"NOT coalesce({usable}, false)", "bad_weight", given.weight))
    faults += [(condition, "bad_filter_value", name) for condition, name in unjudged]
    faults += _groups(cells, params, found)
    _searched(cells, params, found)
    if params.shares_outcomes:
        found.columns["outcome_id"] = query.add(cells.key(params.shared_id))
    if given.cluster:
        found.columns["cluster"] = _numbered(cells.connection, query, table[given.cluster], group_key("spelling"))
    elif params.clustered_by:
        found.columns["cluster"] = _numbered(cells.connection, query, found.columns["outcome_id"], "spelling")
    found.columns["fault"] = first_reason([(condition, reason) for condition, reason, _ in faults])
    found.columns["fault_detail"] = cells.first_offender([(condition, name) for condition, _, name in faults])
    return found


def _numbered(connection: Connection, query: Query, cell: str, same: str) -> str:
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


def _set_aside(cells: Cells, params: Params, found: ForecastRows, selected: str, late: str) -> None:
    counting = f"count(*) FILTER (NOT {selected}), count(*) FILTER ({selected} AND {late})"
    outside, after = rows(cells.connection, f"SELECT {counting} FROM {found.query.sql}")[0]
    if outside == cells.table.size:
        raise cells.nothing_selected(params.forecasts.where, "forecasts.where")
    if outside + after == cells.table.size:
        raise InputError(f"Every forecast in {cells.table.origin} was issued after as_of, {quoted(params.as_of)}.")
    found.counts |= {"outside_where": outside, "issued_after_as_of": after}
    if outside or after:
        found.query.keep(f"{selected} AND NOT {late}")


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
    slots = [(columns.cohort(i), group, limits.COHORTS) for i, group in enumerate(params.cohorts.by)]
    slots += [(columns.segment(i), group, limits.SEGMENTS) for i, group in enumerate(params.segments)]
    if params.band_column:
        slots.append((columns.BAND, Grouping.model_validate(params.band_column), limits.BANDS))
    faults: list[Fault] = []
    for slot, group, most in slots:
        if group.period:
            moment = cells.moment(found.query, group.column)
            faults.append((moment.unreadable, "bad_date", group.column))
            clock = moment.local if params.timezone else moment.start
            name = found.query.add(PERIOD_FORMATS[group.period].format(clock))
        elif not group.is_by_value:
            found.columns[slot] = _interval(cells, found, slot, group)
            continue
        else:
            name = cells.table[group.column]
        where = cells.where(group.column)
        found.columns[slot] = canonical(cells.connection, found.query, name, f"{slot}_names", most, where)
    return faults


def _interval(cells: Cells, found: ForecastRows, slot: str, group: Grouping) -> str:
    """SQL for the name of the interval that holds each row's number."""
    number = found.query.add(f"{cells.amount(found.query, group.column)}::DOUBLE")
    if group.quantiles:
        _require_numbers(cells, found.query, group.column, number)
        found.cuts[slot] = quantile_edges(ascending(cells.connection, found.query, number), group.quantiles)
        group = group.cut_at(found.cuts[slot])
    *below, top = map(literal, group.intervals() or [NOT_A_NUMBER])
    cases = [(cells.is_blank(group.column), literal(BLANK)), (f"{number} IS NULL", literal(NOT_A_NUMBER))]
    cases += [(f"{number} < '{edge}'::DOUBLE", name) for edge, name in zip(group.edges or [], below, strict=True)]
    return first_of(cases, top)


def _require_numbers(cells: Cells, query: Query, name: str, number: str) -> None:
    counting = f"count(*), count({number}), min({cells.table[name]}) FILTER ({number} IS NULL)"
    filled, read, example = rows(
        cells.connection, f"SELECT {counting} FROM {query.sql} WHERE NOT {cells.is_blank(name)}"
    )[0]
    if read * 2 < filled:
        raise InputError(
            f"{cells.where(name)} has no quantiles: {filled - read:,} of its {filled:,} values are not numbers, "
            f"such as {quoted(example)}.",
            "Write plain numbers, group dates with period, or remove quantiles to group by value.",
        )


def _searched(cells: Cells, params: Params, found: ForecastRows) -> None:
    for place, name in enumerate(params.search):
        if params.segment_serving(name) is None:
            slot, groups = columns.search(place), coded(cells, params, found.query, name)
            found.columns[slot], found.group_names[slot] = f"({groups.code})::TINYINT", groups.names
            if groups.edges:
                found.cuts[slot] = groups.edges
