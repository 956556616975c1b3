"""The columns that are searched for weak groups. Each becomes a few groups, by rules that never look at outcomes.

Patterns are matched against a column's distinct spellings, and each row gets only a small code.
"""

from dataclasses import dataclass, field, replace
from decimal import Decimal

import numpy as np

from brier_report import limits
from brier_report.base.database import Query, among, first_of, literal, rows, value
from brier_report.base.errors import InputError
from brier_report.base.spelling import group_key
from brier_report.base.text import quoted
from brier_report.params.schema import Params, interval_names
from brier_report.records import numbers
from brier_report.records.cells import Cells
from brier_report.records.labels import BLANK, NOT_A_NUMBER, OTHER, is_blank
from brier_report.records.number_groups import FEW_VALUES, FEWEST_ROWS, number_groups
from brier_report.records.times import PERIOD_FORMATS, Calendar
from brier_report.sources.columns import trimmed

_MOST_PERIODS = 24
_SPELLINGS_JUDGED = 500
_NEARLY_ALL = 0.9
_IS_BLANK = is_blank("spelling")
_ISO_DATE = r"^\d{4}-\d\d-\d\d"
_OTHER_DATE = (
    r"^(\d{4}|[0-3]?\d)[-/.年][0-3]?\d[-/.月]\d"  # 31/12/2025
    r"|\d[-/., ]*\pL{3,}[-/., ]*\d"  # 31 Dec 2025
    r"|\pL{3,}[-/., ]*\d\d?\pL*[-/., ]+\d"  # Dec 31, 2025
)
_UNIT = r"^[^\pL]*\d[\s\pZ]*(\pL[\pL/²³]*?)s?\.?$"  # less any plural
_CURRENCY = r"^(eur|usd|gbp|chf|jpy|cny|inr|cad|aud)[\s\pZ]*-?\d"  # other words before a number make it a code


@dataclass(frozen=True)
class Coded:
    code: str  # SQL for each row's place in `names`, from 1
    names: list[str]
    edges: list[str] = field(default_factory=list)
    is_testable: bool = True


def coded(cells: Cells, params: Params, query: Query, name: str) -> Coded:
    groups = _grouped(cells, params, query, name)
    if not groups.is_testable:
        _tell(cells, name, "has almost nothing to test: nearly all its values are blank, or too rare to be groups.")
    return groups


def _tell(cells: Cells, name: str, fact: str) -> None:
    text = f"{cells.table.origin}: the searched column {quoted(name)} {fact}"
    cells.table.choices.append(text)
    cells.table.notes.append(text)


def _grouped(cells: Cells, params: Params, query: Query, name: str) -> Coded:
    cell = cells.table[name]
    _count_spellings(cells, query, cell)
    if value(
        cells.connection, f"SELECT bool_or(spelling IS DISTINCT FROM {trimmed('spelling')}) FROM search_spellings"
    ):
        cell = query.add(trimmed(cell))
        _count_spellings(cells, query, cell)
    _choose_judged(cells)
    if value(cells.connection, f"SELECT count(DISTINCT {group_key('spelling')}) FROM search_judged") <= FEW_VALUES:
        return _by_value(cells, cell)
    if cell in (cells.table[each] for each in cells.dates):
        return _by_period(cells, query, _day(cells.calendar, params, query, cell))
    if _nearly_all(cells, f"regexp_matches(spelling, '{_ISO_DATE}')"):
        return _by_period(cells, query, query.add(f"if({is_blank(cell)}, NULL, left({cell}, 10))"))
    if _are_numbers(cells, "spelling"):
        return _by_number(cells, params, query, name, cell)
    unit = _unit_pattern(cells)
    if unit and _are_numbers(cells, f"regexp_replace(spelling, {unit}, '')"):
        bare = query.add(f"regexp_replace({cell}, {unit}, '')")
        _count_spellings(cells, query, bare)
        _choose_judged(cells)
        return _by_number(cells, params, query, name, bare)
    if calendar := _own_calendar(cells, params, name, cell):
        return _by_period(cells, query, _day(calendar, params, query, cell))
    return _by_value(cells, cell)


def _count_spellings(cells: Cells, query: Query, cell: str) -> None:
    counting = f"SELECT {cell} AS spelling, count(*) AS n FROM {query.sql} GROUP BY 1"
    cells.connection.execute(f"CREATE OR REPLACE TABLE search_spellings AS {counting}")


def _choose_judged(cells: Cells) -> None:
    """The commonest spellings tell what kind of column it is."""
    commonest = f"FROM search_spellings WHERE NOT {_IS_BLANK} ORDER BY n DESC, hash(spelling)"
    cells.connection.execute(f"CREATE OR REPLACE TABLE search_judged AS {commonest} LIMIT {_SPELLINGS_JUDGED}")


def _nearly_all(cells: Cells, test: str, relation: str = "search_judged") -> bool:
    return bool(value(cells.connection, f"SELECT avg(({test})::INT) >= {_NEARLY_ALL} FROM {relation}"))


def _are_numbers(cells: Cells, text: str) -> bool:
    """Numbers with leading zeros are codes."""
    judged = Query(f"(SELECT {text} AS written FROM search_judged)")
    if value(cells.connection, rf"SELECT bool_or(regexp_full_match(written, '0\d+')) FROM {judged.sql}"):
        return False
    as_point, as_comma = (numbers.amount(judged, "written", decimal_comma) for decimal_comma in (False, True))
    return _nearly_all(cells, f"coalesce({as_point}, {as_comma}) IS NOT NULL", judged.sql)


def _unit_pattern(cells: Cells) -> str | None:
    """SQL for a pattern that matches the commonest unit. Only one is read, for 3 days is not more than 2 weeks."""
    after, before = (f"regexp_extract(lower(spelling), '{pattern}', 1)" for pattern in (_UNIT, _CURRENCY))
    units = f"SELECT {after} || {before} AS unit FROM search_judged WHERE unit <> ''"
    for (unit,) in rows(cells.connection, f"SELECT unit FROM ({units}) GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 1"):
        return literal(rf"(?i)^{unit}[\s\pZ]*|[\s\pZ]*{unit}s?\.?$")
    return None


def _own_calendar(cells: Cells, params: Params, name: str, cell: str) -> Calendar | None:
    """A reader of the column's dates, if it holds any. It is apart from the table's, which a search must not sway."""
    if not _nearly_all(cells, f"regexp_matches(spelling, '{_OTHER_DATE}')"):
        return None
    origin = cells.table.origin
    spellings = f"(SELECT spelling AS {cell} FROM search_spellings)"
    try:
        calendar = Calendar(cells.connection, spellings, {cell: name}, origin, f"search_{cell}", params)
    except InputError:
        _tell(cells, name, "was not read as dates: the order of day and month is in doubt. The key dates states it.")
        return None
    judged = Query(f"(SELECT spelling AS {cell} FROM search_judged)")
    start = calendar.read(judged, cell).start
    if not _nearly_all(cells, f"{start} IS NOT NULL", judged.sql):
        return None
    cells.calendar.choices += [choice for choice in calendar.choices if choice not in cells.calendar.choices]
    return calendar


def _day(calendar: Calendar, params: Params, query: Query, cell: str) -> str:
    moment = calendar.read(query, cell)
    clock = moment.local if params.timezone else moment.start
    return query.add(f"if({moment.unreadable}, '{OTHER}', ({clock})::DATE::VARCHAR)")


def _by_value(cells: Cells, cell: str, label: str = "spelling") -> Coded:
    """The commonest groups of `search_spellings`, each by its commonest label. The rest are pooled."""
    blanks = [each for (each,) in rows(cells.connection, f"SELECT spelling FROM search_spellings WHERE {_IS_BLANK}")]
    if blanks == ["NA"]:  # in a column with no other blank, it may be North America
        blanks = []
    is_filled = f"spelling IS NOT NULL AND NOT {among('spelling', [each for each in blanks if each])}"
    labelled = f"(SELECT *, {label} AS label, {group_key(label)} AS key FROM search_spellings WHERE {is_filled})"
    common = f"""SELECT key FROM {labelled} GROUP BY 1 HAVING sum(n) >= {FEWEST_ROWS}
        ORDER BY sum(n) DESC, key LIMIT {limits.SEARCH_VALUES}"""
    groups = rows(
        cells.connection,
        f"""SELECT nfc_normalize(first(label ORDER BY n DESC, label)) AS name, list(spelling), sum(n)
        FROM {labelled} WHERE key IN ({common}) GROUP BY key ORDER BY name""",
    )
    names = list(dict.fromkeys([BLANK, OTHER, *(name for name, _, _ in groups)]))
    codes = {spelling: "1" for spelling in blanks if spelling}
    codes |= {spelling: str(names.index(name) + 1) for name, spellings, _ in groups for spelling in spellings}
    filled = value(cells.connection, f"SELECT coalesce(sum(n), 0) FROM {labelled}")
    is_testable = sum(count for _, _, count in groups) > (1 - _NEARLY_ALL) * filled
    place = f"enum_code(try_cast({cell} AS ENUM({', '.join(map(literal, codes))})))::INTEGER + 1"
    known = f"[{', '.join(codes.values())}][{place}]" if codes else "NULL"
    return Coded(f"coalesce({known}, if({cell} IS NULL, 1, 2))", names, is_testable=is_testable)


def _by_period(cells: Cells, query: Query, day: str) -> Coded:
    """By the finest period that gives few groups. `day` is a column of ISO dates."""
    _count_spellings(cells, query, day)
    labels = {period: form.format("try_cast(spelling AS DATE)") for period, form in PERIOD_FORMATS.items()}
    finer = [labels[period] for period in ("day", "week", "month", "quarter")]
    counting = ", ".join(f"count(DISTINCT {label})" for label in finer)
    counts = zip(finer, rows(cells.connection, f"SELECT {counting} FROM search_spellings")[0], strict=True)
    return _by_value(cells, day, next((label for label, count in counts if count <= _MOST_PERIODS), labels["year"]))


def _by_number(cells: Cells, params: Params, query: Query, name: str, cell: str) -> Coded:
    """`cell` holds the column's text, less any unit."""
    decimal_comma, spellings = _uses_decimal_comma(cells, params, name), Query("search_spellings")
    is_plain = value(
        cells.connection, "SELECT count(try_cast(spelling AS DOUBLE)) = count(spelling) FROM search_spellings"
    )
    spelt = _number(spellings, "spelling", decimal_comma, is_plain)
    census = cells.connection.sql(
        f"SELECT {spelt} AS number, n FROM {spellings.sql} WHERE isfinite({spelt})"
    ).fetchnumpy()
    order = np.argsort(census["number"])
    groups = number_groups(np.repeat(census["number"][order], census["n"][order]))
    number = _number(query, cell, decimal_comma, is_plain)
    names = [BLANK, NOT_A_NUMBER, *groups.alone, *interval_names([Decimal(edge) for edge in groups.edges])]
    tests = [f"{number} = '{each}'::DOUBLE" for each in groups.alone]
    tests += [f"{number} < '{edge}'::DOUBLE" for edge in groups.edges]
    cases = [(f"NOT coalesce(isfinite({number}), false)", f"if({is_blank(cell)}, 1, 2)")]
    cases += [(test, str(code)) for code, test in enumerate(tests, 3)]
    return Coded(first_of(cases, str(len(names))), names, groups.edges)


def _uses_decimal_comma(cells: Cells, params: Params, name: str) -> bool:
    """The column settles its own decimal mark, so that searching it cannot change how a weight is read."""
    table, probabilities = cells.table, params.forecasts.probability
    greatest = ", ".join(f"max({table[each]}) FILTER ({table[each]} < '1') AS {table[each]}" for each in probabilities)
    judged = f"SELECT spelling AS {table[name]} FROM search_judged"
    examples = f"({judged} UNION ALL BY NAME SELECT {greatest} FROM {table.relation})"
    return numbers.uses_decimal_comma(
        cells.connection, replace(table, relation=examples), [name], probabilities, params.decimal
    )


def _number(query: Query, cell: str, decimal_comma: bool, is_plain: bool) -> str:
    if decimal_comma:
        return query.add(f"try_cast({numbers.amount(query, cell, True)} AS DOUBLE)")
    plain = query.add(f"try_cast({cell} AS DOUBLE)")
    if is_plain:
        return plain
    untidy = numbers.amount(query, query.add(f"CASE WHEN {plain} IS NULL THEN {cell} END"), False)
    return query.add(f"coalesce({plain}, try_cast({untidy} AS DOUBLE))")
