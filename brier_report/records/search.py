"""The columns that are searched for weak groups. Each becomes a few groups, by rules that never look at outcomes.

Patterns are matched against a column's distinct spellings, and each row gets only a small code.
"""

from dataclasses import dataclass, field, replace
from decimal import Decimal

from brier_report import limits
from brier_report.base.database import Query, among, first_of, literal, rows, value
from brier_report.base.spelling import group_key
from brier_report.params.schema import Params, interval_names
from brier_report.records import numbers
from brier_report.records.cells import Cells
from brier_report.records.labels import BLANK, MISSING, NOT_A_NUMBER, OTHER
from brier_report.records.quantiles import quantile_edges
from brier_report.records.times import PERIOD_FORMATS

_QUANTILES = 5
_SLACK = 0.01
_FEW_VALUES = 12  # up to this many numbers or dates stay as they are
_MOST_PERIODS = 24
_FEWEST_ROWS = 10  # a rarer value could name a person, and is too rare to test
_SPELLINGS_JUDGED = 500
_NEARLY_ALL = 0.9


@dataclass(frozen=True)
class Coded:
    code: str  # SQL for each row's place in `names`, from 1
    names: list[str]
    edges: list[str] = field(default_factory=list)


def coded(cells: Cells, params: Params, query: Query, name: str) -> Coded:
    cell = cells.table[name]
    _count_spellings(cells, query, cell)
    commonest = f"FROM search_spellings WHERE NOT {among('lower(spelling)', MISSING)} ORDER BY n DESC, hash(spelling)"
    cells.connection.execute(f"CREATE OR REPLACE TABLE search_judged AS {commonest} LIMIT {_SPELLINGS_JUDGED}")
    judged = Query("search_judged")
    as_point, as_comma = (numbers.amount(judged, "spelling", decimal_comma) for decimal_comma in (False, True))
    distinct, numeric, padded, dated = rows(
        cells.connection,
        rf"""SELECT count(DISTINCT {group_key("spelling")}), avg((coalesce({as_point}, {as_comma}) IS NOT NULL)::INT),
            bool_or(regexp_full_match(spelling, '0\d+')), avg(regexp_matches(spelling, '^\d{{4}}-\d\d-\d\d')::INT)
        FROM {judged.sql}""",
    )[0]
    if distinct > _FEW_VALUES:
        if cell in (cells.table[each] for each in cells.dates):
            moment = cells.moment(query, name)
            clock = moment.local if params.timezone else moment.start
            return _by_period(cells, query, query.add(f"({clock})::DATE::VARCHAR"))
        if dated >= _NEARLY_ALL:
            return _by_period(cells, query, query.add(f"left({cell}, 10)"))
        if numeric >= _NEARLY_ALL and not padded:  # numbers with leading zeros are codes
            return _by_quantile(cells, params, query, name)
    return _by_value(cells, cell)


def _count_spellings(cells: Cells, query: Query, cell: str) -> None:
    cells.connection.execute(
        f"""CREATE OR REPLACE TABLE search_spellings AS
        SELECT {cell} AS spelling, count(*) AS n FROM {query.sql} WHERE {cell} IS NOT NULL GROUP BY 1"""
    )


def _by_value(cells: Cells, cell: str, label: str = "spelling") -> Coded:
    """The commonest groups of `search_spellings`, each by its commonest label. The rest are pooled."""
    labelled = f"(SELECT *, {label} AS label, {group_key(label)} AS key FROM search_spellings)"
    common = f"""SELECT key FROM {labelled} GROUP BY 1 HAVING sum(n) >= {_FEWEST_ROWS}
        ORDER BY sum(n) DESC, key LIMIT {limits.SEARCH_VALUES}"""
    groups = rows(
        cells.connection,
        f"""SELECT nfc_normalize(first(label ORDER BY n DESC, label)) AS name, list(spelling)
        FROM {labelled} WHERE key IN ({common}) GROUP BY key ORDER BY name""",
    )
    names = list(dict.fromkeys([BLANK, OTHER, *(name for name, _ in groups)]))
    codes = {spelling: str(names.index(name) + 1) for name, spellings in groups for spelling in spellings}
    place = f"enum_code(try_cast({cell} AS ENUM({', '.join(map(literal, codes))})))::INTEGER + 1"
    known = f"[{', '.join(codes.values())}][{place}]" if codes else "NULL"
    return Coded(f"coalesce({known}, if({cell} IS NULL, 1, 2))", names)


def _by_period(cells: Cells, query: Query, day: str) -> Coded:
    """By the finest period that gives few groups. `day` is a column of ISO dates."""
    _count_spellings(cells, query, day)
    labels = {period: form.format("try_cast(spelling AS DATE)") for period, form in PERIOD_FORMATS.items()}
    finer = [labels[period] for period in ("day", "week", "month", "quarter")]
    counting = ", ".join(f"count(DISTINCT {label})" for label in finer)
    counts = zip(finer, rows(cells.connection, f"SELECT {counting} FROM search_spellings")[0], strict=True)
    return _by_value(cells, day, next((label for label, count in counts if count <= _MOST_PERIODS), labels["year"]))


def _by_quantile(cells: Cells, params: Params, query: Query, name: str) -> Coded:
    number = _number(cells, params, query, name)
    edges = quantile_edges(cells.connection, query, number, _QUANTILES, _SLACK)
    names = [BLANK, NOT_A_NUMBER, *interval_names([Decimal(edge) for edge in edges])]
    cases = [(f"NOT coalesce(isfinite({number}), false)", f"if({cells.is_blank(name)}, 1, 2)")]
    cases += [(f"{number} < '{edge}'::DOUBLE", str(code)) for code, edge in enumerate(edges, 3)]
    return Coded(first_of(cases, str(len(names))), names, edges)


def _number(cells: Cells, params: Params, query: Query, name: str) -> str:
    """The column settles its own decimal mark, so that searching it cannot change how a weight is read."""
    cell, table, probabilities = cells.table[name], cells.table, params.forecasts.probability
    greatest = ", ".join(f"max({table[each]}) FILTER ({table[each]} < '1') AS {table[each]}" for each in probabilities)
    examples = (
        f"(SELECT spelling AS {cell} FROM search_judged UNION ALL BY NAME SELECT {greatest} FROM {table.relation})"
    )
    decimal_comma = numbers.uses_decimal_comma(
        cells.connection, replace(table, relation=examples), [name], probabilities, params.decimal
    )
    if decimal_comma:
        return query.add(f"try_cast({numbers.amount(query, cell, True)} AS DOUBLE)")
    plain = query.add(f"try_cast({cell} AS DOUBLE)")
    if not value(cells.connection, "SELECT bool_or(try_cast(spelling AS DOUBLE) IS NULL) FROM search_spellings"):
        return plain
    untidy = numbers.amount(query, query.add(f"CASE WHEN {plain} IS NULL THEN {cell} END"), False)
    return query.add(f"coalesce({plain}, try_cast({untidy} AS DOUBLE))")
