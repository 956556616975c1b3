"""Dates and times in their usual spellings. ISO 8601 is read in place; each other spelling once, in a table."""

from dataclasses import dataclass

from brier_report.base.database import Connection, Query, first_of, from_zone, literal, rows, to_zone, value
from brier_report.base.errors import InputError
from brier_report.base.text import quoted
from brier_report.params.schema import Params
from brier_report.records.labels import MISSING
from brier_report.records.moments import Moment

PERIOD_FORMATS = {
    "year": "strftime({0}, '%Y')",
    "quarter": "strftime({0}, '%Y-Q') || quarter({0})",
    "month": "strftime({0}, '%Y-%m')",
    "week": "strftime({0}, '%G-W%V')",
    "day": "strftime({0}, '%Y-%m-%d')",
}

_ISO = r"(1[6-9]|2\d)\d\d-\d\d-\d\d([T ]([01]\d|2[0-3]):\d\d(:\d\d(\.\d+)?(Z|[-+]\d\d(:\d\d)?)?)?)?"
_CLOCKED = r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4} ([01]?\d|2[0-3]):[0-5]\d(:[0-5]\d)?"
_MONTHS = (
    *("jan|ene|gen|jän", "feb|f[eé]v", "mar|mär|mrz|mrt|maa", "apr|avr|abr", "may|mai|mag|mei", "jun|juin|giu"),
    *("jul|juil|lug", "aug|ao[uû]|ago", "sep|set", "oct|okt|ott|out", "nov", "dec|d[eé][cz]|dic"),
)
_WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? "
_CLOCK = (
    r"^(.*?)(?:,? at |,? |t|_|:)(\d{1,2}):(\d\d?)(?::(\d\d?)([.,]\d+)?)? ?(?:([ap])\.?m\.?)?"
    r" ?(z|utc|gmt)? ?(?:([-+])(\d{1,2}):?(\d\d)?)?(?: utc)?$"
)
_DAY = r"(\d{4})(0[1-9]|1[0-2])([0-3]\d)"
# Rarer forms, each with its usual one.
_FORMS = (
    (rf"^{_DAY}t?([0-2]\d)([0-5]\d)([0-5]\d)(z|[-+]\d{{4}})?$", r"\1-\2-\3 \4:\5:\6\7"),
    (r"^(19[5-9]\d|20\d\d)(0[1-9]|1[0-2])([0-3]\d)t?([0-2]\d)([0-5]\d)(z?)$", r"\1-\2-\3 \4:\5\6"),
    (r"^(19[5-9]\d|20\d\d)(0[1-9]|1[0-2])([0-3]\d)t?([0-2]\d)$", r"\1-\2-\3 \4:00"),
    (rf"^{_WEEKDAY}([a-z]+ \d+) (\d+:[\d:]+(?: \S+)?) (\d{{4}})$", r"\1 \3 \2"),  # the date command
    (r"([-+]\d\d:?\d\d) ?[(\[].*$", r"\1"),  # a zone's name after its offset
    (r" (\d\d?) ?([ap]m)$", r" \1:00 \2"),
    (r" (\d\d?)\.(\d\d)\.(\d\d)([.,]\d+)?( [ap]m)?$", r" \1:\2:\3\4\5"),
)


@dataclass
class _Shape:
    """What a date column holds anywhere."""

    untidy: bool  # spellings other than ISO 8601
    offsets: bool
    timed: bool


class Calendar:
    """Reads the date columns of one table. They share one order of day and month."""

    def __init__(
        self, connection: Connection, relation: str, cells: dict[str, str], origin: str, name: str, params: Params
    ) -> None:
        """`cells` maps each date column in `relation` to its name in the file."""
        self.choices: list[str] = []
        self._table = f"{name}_dates"
        self._zone = params.timezone
        self._shapes: dict[str, _Shape] = {}
        for cell in cells:
            clocked = f"regexp_full_match({cell}, '{_CLOCKED}') AND ltrim(split_part({cell}, ' ', 2), '0:') <> ''"
            untidy = f"CASE WHEN {clocked} THEN 'clocked' ELSE 'untidy' END"
            form = first_of(
                [(f"NOT {_is_iso(cell)}", untidy), (f"strlen({cell}) = 10", "'date'"), (_has_offset(cell), "'offset'")],
                f"CASE WHEN ltrim({cell}[12:], '0:.') = '' THEN 'date' ELSE 'time' END",
            )
            forms = {k for (k,) in rows(connection, f"SELECT DISTINCT {form} FROM {relation} WHERE {cell} IS NOT NULL")}
            self._shapes[cell] = _Shape(
                bool(forms & {"untidy", "clocked"}), "offset" in forms, bool(forms - {"untidy", "date"})
            )
        values = [
            f"SELECT DISTINCT {_stem(cell)} AS spelling, '{cell}' AS cell FROM {relation} WHERE NOT {_is_iso(cell)}"
            for cell, shape in self._shapes.items()
            if shape.untidy
        ]
        if values:
            self._read_spellings(connection, " UNION ALL ".join(values), cells, origin, params.dates)

    def read(self, query: Query, cell: str) -> Moment:
        shape = self._shapes[cell]
        start = local = f"try_cast({cell} AS TIMESTAMP)"
        bare, blank, zoned = f"strlen({cell}) = 10", f"{cell} IS NULL", "false"
        if shape.offsets:
            start, local = f"try_cast({cell} AS TIMESTAMPTZ)::TIMESTAMP", f"try_cast({cell}[:19] AS TIMESTAMP)"
            zoned = _has_offset(cell)
        if shape.untidy:
            stem = query.add(_stem(cell))
            other = query.look_up(f"(FROM {self._table} WHERE cell = '{cell}')", stem)
            clock = f"to_microseconds(epoch_us(try_cast(split_part({cell}, ' ', 2) AS TIME)))"
            start, local = (
                first_of([(f"{other} IS NULL", iso), (f"{stem} = {cell}", looked_up)], f"{looked_up} + {clock}")
                for iso, looked_up in ((start, f"{other}.start"), (local, f"{other}.local"))
            )
            bare = f"{stem} = {cell} AND coalesce({other}.bare, {bare})"
            blank = f"({blank} OR coalesce({other}.blank, false))"
            zoned = f"coalesce({other}.zoned, {zoned})"
        start = query.add(start)
        unreadable = f"({start} IS NULL AND NOT {blank})"
        if not shape.timed:
            # A column in which every time is midnight is a column of dates that a program has padded.
            return Moment(query.add(from_zone(start, self._zone)) if self._zone else start, "true", start, unreadable)
        if self._zone:
            local = query.add(f"CASE WHEN {zoned} THEN {to_zone(start, self._zone)} ELSE {start} END")
            start = query.add(f"CASE WHEN {zoned} THEN {start} ELSE {from_zone(start, self._zone)} END")
        else:
            local = query.add(local) if shape.offsets else start
        return Moment(start, query.add(bare), local, unreadable)

    def _read_spellings(
        self, connection: Connection, values: str, cells: dict[str, str], origin: str, stated: str | None
    ) -> None:
        connection.execute(f"CREATE TABLE {self._table}_parts AS {_split(f'({values})')}")
        if stated == "year_first":
            year = "if(short, a + if(a < 69, 2000, 1900), if(a IS NULL, year, NULL))"
            parts = f"{year}, coalesce(month, b), coalesce(day, year % 100)"
        elif self._order(connection, cells, origin, stated) == "month_first":
            parts = "year, coalesce(month, a), coalesce(day, b)"
        else:
            parts = "year, coalesce(month, b), coalesce(day, a)"
        date = f"try(make_date({parts}))::TIMESTAMP"
        start = f"coalesce(counted, CASE WHEN year BETWEEN 1600 AND 2999 THEN {date} + to_microseconds(micros) END)"
        connection.execute(
            f"""CREATE TABLE {self._table} AS SELECT spelling, cell, has_offset,
                {{start: {start}, local: {start} + to_minutes(offset_minutes), bare: bare, blank: blank,
                    zoned: has_offset OR is_unix_time}} AS meaning
            FROM {self._table}_parts; DROP TABLE {self._table}_parts"""
        )
        timed = f"FROM {self._table} WHERE has_offset OR meaning.start <> meaning.start::DATE"
        for cell, offsets in rows(connection, f"SELECT cell, bool_or(has_offset) {timed} GROUP BY cell"):
            self._shapes[cell].timed = True
            self._shapes[cell].offsets |= offsets

    def _order(self, connection: Connection, cells: dict[str, str], origin: str, stated: str | None) -> str | None:
        if not stated:
            self._refuse_if_year_may_lead(connection, origin)
        form = first_of(
            [
                ("a > 12 AND a <= 31 AND b <= 12", "'day_first'"),
                ("b > 12 AND b <= 31 AND a <= 12", "'month_first'"),
                ("a <> b AND a <= 12 AND dotted", "'dotted'"),
                ("a <> b AND a <= 12", "'open'"),
            ]
        )
        census = (
            f"SELECT {form}, count(*), min([spelling, cell]) FROM {self._table}_parts WHERE a IS NOT NULL GROUP BY 1"
        )
        counts, examples = {}, {}
        for found, count, (spelling, cell) in rows(connection, census):
            counts[found], examples[found] = count, f"{quoted(spelling)} in {quoted(cells[cell])}"
        proven = [order for order in ("day_first", "month_first") if order in counts]
        if stated:
            contrary = "day_first" if stated == "month_first" else "month_first"
            if counts.get(contrary, 0) > counts.get(stated, 0):
                raise InputError(f"{origin}: dates is {stated}, but {examples[contrary]} can only be {contrary}.")
            return stated
        if len(proven) == 2:
            raise InputError(
                f"{origin} mixes day_first dates ({examples['day_first']}) with month_first ones "
                f"({examples['month_first']}).",
                "Write them all one way, or state dates: day_first or dates: month_first.",
            )
        if not proven and "open" in counts:
            raise InputError(
                f"{origin}: {examples['open']} could have the day first or the month first.",
                "Add dates: day_first or dates: month_first to the parameters.",
            )
        if proven or "dotted" in counts:
            order = proven[0] if proven else "day_first"
            reason = "the only order that fits them all" if proven else "as is usual with dots"
            self.choices.append(f"{origin}: dates were read {order.replace('_', ' ')}, {reason}.")
            return order
        return None

    def _refuse_if_year_may_lead(self, connection: Connection, origin: str) -> None:
        """26-01-05 passes for a day-first date. A leading year shows itself by varying less than the last part."""
        example = value(
            connection,
            f"""SELECT CASE WHEN bool_and(short AND b <= 12 AND year % 100 BETWEEN 1 AND 31)
                AND count(DISTINCT a) < count(DISTINCT year) THEN min(spelling) END
            FROM {self._table}_parts WHERE a IS NOT NULL""",
        )
        if example:
            raise InputError(
                f"{origin}: {quoted(example)} could have the year first or last.",
                "Add dates: year_first, dates: day_first or dates: month_first to the parameters.",
            )


def fixed_moment(connection: Connection, text: str, key: str, params: Params) -> Moment:
    """A date that the parameters give, such as as_of."""
    query = Query(f"(SELECT {literal(text)} AS written)")
    name = f"fixed_{key.encode().hex()}"
    moment = Calendar(connection, query.sql, {"written": key}, "The parameters", name, params).read(query, "written")
    parts = f"{moment.start}::VARCHAR, {moment.local}::VARCHAR, {moment.bare}"
    start, local, bare = rows(connection, f"SELECT {parts} FROM {query.sql}")[0]
    if start is None:
        raise InputError(f"{key} is {quoted(text)}, which is not a date. Write it as 2026-09-30.")
    # Unlike a column, one stated midnight is meant as that instant.
    return Moment(f"TIMESTAMP '{start}'", "true" if bare and ":" not in text else "false", f"TIMESTAMP '{local}'")


def _is_iso(cell: str) -> str:
    return f"regexp_full_match({cell}, '{_ISO}')"


def _stem(cell: str) -> str:
    """A spelling less its plain clock, which a cast can read. A million times then need only their few dates parsed."""
    return f"CASE WHEN regexp_full_match({cell}, '{_CLOCKED}') THEN split_part({cell}, ' ', 1) ELSE {cell} END"


def _has_offset(cell: str) -> str:
    return f"regexp_matches({cell}[20:], '[-+Z]')"


def _split(values: str) -> str:
    """SQL for each spelling's parts. Where day and month could be either way round, they are `a` and `b`."""
    query = Query(values)
    query.define(text=r"regexp_replace(lower(spelling), '[\s\pZ]+', ' ', 'g')")
    respelt = [
        (f"regexp_matches(text, '{form}')", f"regexp_replace(text, '{form}', '{usual}')") for form, usual in _FORMS
    ]
    query.define(spaced=first_of(respelt, "text"))
    clock = "['date', 'hour', 'minute', 'second', 'fraction', 'half', 'zone', 'sign', 'zone_hour', 'zone_minute']"
    query.define(clock=f"regexp_extract(spaced, '{_CLOCK}', {clock})")
    query.define(date="coalesce(nullif(clock.date, ''), spaced)")
    numeric = r"^(\d{4}|\d{1,2}) ?([-/.年 ]) ?(\d{1,2}) ?[-/.月 ] ?(\d{4}|\d{1,2})[.日]?$"
    eight = r"'^(\d{4})(\d\d)(\d\d)(\.0)?$', '\1-\2-\3'"
    query.define(n=f"regexp_extract(regexp_replace(date, {eight}), '{numeric}', ['first', 'mark', 'middle', 'last'])")
    filler = rf"^{_WEEKDAY}|(\d)(?:st|nd|rd|th|er)\b| (?:of|de)\b"
    query.define(worded=rf"CASE WHEN n.first = '' THEN regexp_replace(date, '{filler}', '\1', 'g') END")
    month_name = first_of([(f"regexp_matches(word, '^({names})')", str(i + 1)) for i, names in enumerate(_MONTHS)])
    shape = r"(\d{1,4}[-/., ]*\pL{3,10}|\pL{3,10}[-/., ]*\d{1,2}[-/., ])[-/., ]*\d{1,4}"
    query.define(
        word=rf"CASE WHEN regexp_full_match(worded, '{shape}') THEN regexp_extract(worded, '\pL+') END",
        digits=r"regexp_extract_all(worded, '\d+')",
    )
    query.define(
        named_month=f"CASE WHEN word IS NOT NULL THEN {month_name} END",
        year_first="strlen(coalesce(nullif(n.first, ''), digits[1])) = 4",
        ends="CASE WHEN n.first <> '' THEN [n.first, n.last] ELSE digits END",
        count=r"try_cast(replace(regexp_extract(spaced, '^\d+([.,]\d+)?$'), ',', '.') AS DOUBLE)",
    )

    def whole(text: str) -> str:
        return f"try_cast({text} AS INTEGER)"

    def part(name: str) -> str:
        return f"coalesce({whole(f'clock.{name}')}, 0)::BIGINT"

    year_text = "CASE WHEN year_first THEN ends[1] ELSE ends[2] END"
    year = f"""CASE WHEN strlen({year_text}) = 2 THEN {whole(year_text)} + if({whole(year_text)} < 69, 2000, 1900)
        ELSE {whole(year_text)} END"""
    hour = f"if(clock.half = '', {part('hour')}, {part('hour')} % 12 + if(clock.half = 'p', 12, 0))"
    offset = f"if(clock.sign = '-', -1, 1) * ({part('zone_hour')} * 60 + {part('zone_minute')})"
    fraction = "coalesce(floor(try_cast(replace(clock.fraction, ',', '.') AS DOUBLE) * 1e6 + 0.01), 0)::BIGINT"
    real_clock = f"{part('hour')} <= if(clock.half = '', 24, 12) AND {part('minute')} < 60 AND {part('second')} <= 60"
    counted = first_of(
        [
            ("count BETWEEN 10000 AND 80000", "TIMESTAMP '1899-12-30' + to_seconds(round(count * 86400))"),
            ("count BETWEEN 1e8 AND 5e9", "make_timestamp((count * 1e6)::BIGINT)"),
            ("count BETWEEN 1e11 AND 5e12", "make_timestamp((count * 1e3)::BIGINT)"),
            ("count BETWEEN 1e14 AND 5e15", "make_timestamp(count::BIGINT)"),
            ("count BETWEEN 1e17 AND 5e18", "make_timestamp(try_cast(text AS BIGINT) // 1000)"),
        ]
    )
    either = "n.first <> '' AND NOT year_first"
    seconds = f"(({hour}) * 60 + {part('minute')} - {offset}) * 60 + {part('second')}"
    return f"""SELECT spelling, cell, {year} AS year, n.mark = '.' AS dotted, {counted} AS counted,
        {either} AND strlen(n.last) <= 2 AS short,
        CASE WHEN n.first = '' THEN named_month WHEN year_first THEN {whole("n.middle")} END AS month,
        CASE WHEN year_first THEN {whole("ends[2]")} WHEN n.first = '' THEN {whole("ends[1]")} END AS day,
        CASE WHEN {either} THEN {whole("n.first")} END AS a, CASE WHEN {either} THEN {whole("n.middle")} END AS b,
        CASE WHEN {real_clock} THEN ({seconds}) * 1000000 + {fraction} END AS micros,
        clock.hour = '' AND (count IS NULL OR n.first <> '' OR (count < 1e5 AND count = floor(count))) AS bare,
        clock.zone <> '' OR clock.sign <> '' AS has_offset, {offset} AS offset_minutes,
        coalesce(count >= 1e8 AND counted IS NOT NULL, false) AS is_unix_time,
        text IN ({", ".join(map(literal, [*MISSING, "nat", "none"]))}) AS blank
        FROM {query.sql}"""
