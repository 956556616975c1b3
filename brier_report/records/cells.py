"""One table's columns, read as ids, dates, amounts and filters."""

import re

from brier_report.base.database import Connection, Query, first_of, literal, value
from brier_report.base.errors import InputError
from brier_report.base.spelling import group_key
from brier_report.base.text import listed, quoted
from brier_report.params.schema import Params, Range
from brier_report.params.values import number
from brier_report.records import numbers
from brier_report.records.labels import BLANK, is_blank
from brier_report.records.moments import Moment
from brier_report.records.times import Calendar, fixed_moment
from brier_report.sources.tables import Table

Where = dict[str, Range | list[str]]


def ranges(where: Where, dated: bool) -> list[str]:
    """The columns that `where` bounds by dates, or by numbers."""
    return [name for name, test in where.items() if isinstance(test, Range) and _is_dated(test) == dated]


def _is_dated(bounds: Range) -> bool:
    ends = [end for end in (bounds.start, bounds.to) if end]
    return not all(re.fullmatch(r"[-+]?\d*[.,]?\d+([eE][-+]?\d+)?%?", end) for end in ends)


def _without_midnight(cell: str) -> str:
    """A date in an id is the same whether or not its format pads it with a midnight."""
    date = rf"regexp_replace({cell}, '^(\d{{4}}-\d\d-\d\d)[ T]00:00:00(\.0+)?$', '\1')"
    return f"CASE WHEN contains({cell}, '00:00:00') THEN {date} ELSE {cell} END"


class Cells:
    def __init__(
        self, connection: Connection, table: Table, role: str, params: Params, dates: list[str], amounts: list[str]
    ) -> None:
        self.connection = connection
        self.table = table
        self.dates = dates
        self._params = params
        self.calendar = Calendar(
            connection, table.relation, {table[name]: name for name in dates}, table.origin, role, params
        )
        probabilities = params.forecasts.probability if role == "forecasts" else []
        self._decimal_comma = numbers.uses_decimal_comma(connection, table, amounts, probabilities, params.decimal)

    def where(self, name: str) -> str:
        return f"{self.table.origin}, column {quoted(name)},"

    def key(self, names: list[str]) -> str:
        """An id as one text. Parts are joined by |, and escaped so that no two ids can meet.

        It is NULL if the first part is blank.
        """
        parts = [_without_midnight(self.table[name]) for name in names]
        if len(parts) == 1:
            return parts[0]
        first, *later = (rf"replace(replace({part}, '\', '\\'), '|', '\|')" for part in parts)
        return " || '|' || ".join([first, *(f"coalesce({part}, '')" for part in later)])

    def first_offender(self, faults: list[tuple[str, str | None]]) -> str:
        """SQL for the column and the value of the first condition that holds."""
        shown = {name: f"coalesce(left({self.table[name]}, 100), '{BLANK}')" for _, name in faults if name}
        cases = [(test, f"{literal(name + ': ')} || {shown[name]}" if name else "NULL") for test, name in faults]
        return first_of(cases, "NULL::VARCHAR")

    def moment(self, query: Query, name: str) -> Moment:
        return self.calendar.read(query, self.table[name])

    def amount(self, query: Query, name: str) -> str:
        return numbers.amount(query, self.table[name], self._decimal_comma)

    def selection(self, query: Query, where: Where, key: str) -> tuple[str, list[tuple[str, str]]]:
        """SQL for the rows that `where` keeps, and for each range the rows that it cannot judge, with the column.

        Such a row is kept, to be counted as invalid, and never dropped in silence.
        """
        tests, unreadable = [], []
        for name, test in where.items():
            cell = self.table[name]
            if not isinstance(test, Range):
                spellings = f"SELECT DISTINCT {cell} AS spelling FROM {self.table.relation}"
                wanted = ", ".join(group_key(literal(item)) for item in test) or "NULL"
                matching = f"SELECT spelling FROM ({spellings}) WHERE {group_key('spelling')} IN ({wanted})"
                blank = f" OR {cell} IS NULL" if "" in test else ""
                tests.append(f"({cell} IN ({matching}){blank})")
                continue
            inside, bad = self._range(query, name, test, f"{key}.{name}")
            tests.append(f"({inside} OR {bad})")
            unreadable.append((bad, name))
        return (query.add(f"coalesce({' AND '.join(tests)}, false)") if tests else "true"), unreadable

    def nothing_selected(self, where: Where, key: str) -> InputError:
        lines = [f"{key} selects no row of {self.table.origin}."]
        for name in where:
            values = f"SELECT DISTINCT {self.table[name]} AS v FROM {self.table.relation} WHERE v IS NOT NULL"
            found = value(self.connection, f"SELECT min(v, 12) FROM ({values})")
            holds = f"holds values such as {listed(found)}" if found else "is empty"
            lines.append(f"The column {quoted(name)} {holds}.")
        return InputError(*lines)

    def _range(self, query: Query, name: str, bounds: Range, key: str) -> tuple[str, str]:
        tests = []
        if _is_dated(bounds):
            moment = self.moment(query, name)
            if bounds.start:
                first = fixed_moment(self.connection, bounds.start, f"{key}.from", self._params)
                tests.append(f"NOT {first.after(moment)}")
            if bounds.to:
                tests.append(f"NOT {moment.after(fixed_moment(self.connection, bounds.to, f'{key}.to', self._params))}")
            return " AND ".join(tests), moment.unreadable
        text = self.amount(query, name)
        for end, sign in ((bounds.start, ">="), (bounds.to, "<=")):
            try:
                tests += [f"{text}::DOUBLE {sign} '{number(end)}'::DOUBLE"] if end else []
            except ValueError as error:
                raise InputError(f"{key}: {quoted(end)} {error}.") from None
        return " AND ".join(tests), f"({text} IS NULL AND NOT {self.is_blank(name)})"

    def is_blank(self, name: str) -> str:
        return is_blank(self.table[name])
