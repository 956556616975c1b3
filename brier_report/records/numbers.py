"""Numbers as people write them, to plain decimal text. No digit is lost on the way."""

from dataclasses import dataclass

from brier_report import limits
from brier_report.base.database import Connection, Query, first_of, rows
from brier_report.base.errors import InputError
from brier_report.base.text import quoted
from brier_report.records.labels import MISSING, is_one_of
from brier_report.sources.tables import Table

ROUNDING = 1e-9

_DECIMAL = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?"
_TOO_LONG = f"strlen({{}}) > {limits.NUMBER_CHARACTERS}"
_GAP = r"[\s\pZ]"


@dataclass(frozen=True)
class Probability:
    """Names of a probability's columns in a query."""

    text: str  # the number to score; NULL unless it is valid
    invalid: str
    rounded: str
    above_one: str  # could be a percentage that lacks its sign


def probability(query: Query, cell: str, scale: str | None, missing: list[str], complement: str) -> Probability:
    """`complement` is SQL: whether this row gives the probability of the opposite label."""
    plain = rf"regexp_full_match({cell}, '\d+(\.\d+)?')"
    untidy = rf"regexp_extract(translate({cell}, ',−', '.-'), '^\+?(-?{_DECIMAL}){_GAP}*%?$', 1)"
    written = query.add(first_of([(_TOO_LONG.format(cell), "NULL"), (plain, cell)], f"nullif(lower({untidy}), '')"))
    absent = query.add(f"{cell} IS NULL OR {is_one_of(cell, written, [*MISSING, *missing])}")
    signed = f"suffix({cell}, '%')"
    is_percent = "true" if scale == "percent" else signed
    text = query.add(first_of([(absent, "NULL"), (is_percent, _hundredth(written))], written))
    number = query.add(f"try_cast({text} AS DOUBLE)")
    valid = query.add(f"coalesce({number} BETWEEN {-ROUNDING} AND {1 + ROUNDING}, false)")
    kept = query.add(
        first_of([(f"NOT {valid}", "NULL"), (f"{number} > 1", "'1'"), (f"prefix({text}, '-')", "'0'")], text)
    )
    if complement != "false":
        opposite = f"rtrim(rtrim((1 - {kept}::DECIMAL(38, 36))::VARCHAR, '0'), '.')"
        kept = query.add(f"CASE WHEN {complement} THEN {opposite} ELSE {kept} END")
    return Probability(
        text=kept,
        invalid=f"(NOT {valid} AND NOT {absent})",
        rounded=f"({valid} AND {number} NOT BETWEEN 0 AND 1)",
        above_one=f"(NOT {valid} AND {number} > 1 AND {number} <= 100 AND NOT {signed})",
    )


def _hundredth(text: str) -> str:
    """Move the decimal point two places to the left."""
    whole = f"lpad(split_part({text}, '.', 1), 3, '0')"
    shifted = f"{whole}[1] || '.' || {whole}[2:] || split_part({text}, '.', 2)"
    exponent = f"coalesce(try_cast(split_part({text}, 'e', 2) AS INTEGER), 0) - 2"
    return rf"""CASE WHEN regexp_full_match({text}, '\d{{0,3}}(\.\d*)?') THEN {shifted}
        ELSE split_part({text}, 'e', 1) || 'e' || ({exponent}) END"""


def amount(query: Query, cell: str, decimal_comma: bool) -> str:
    """A weight or another quantity, which may carry thousands separators, and a currency or percent sign."""
    point, group = (",", r"[.\s\pZ''’]") if decimal_comma else (r"\.", r"[,\s\pZ''’]")
    plain = r"-?\d+" if decimal_comma else r"-?\d+(\.\d+)?"
    bare = rf"regexp_replace(translate({cell}, '−', '-'), '{_GAP}*(\p{{Sc}}{_GAP}*|%$)', '', 'g')"
    signed = query.add(
        f"CASE WHEN regexp_full_match({cell}, '{plain}') THEN NULL "
        rf"ELSE regexp_replace({bare}, '^\((.*)\)$|^(.*\d)-$', '-\1\2') END"
    )
    grouped = rf"[-+]?[1-9]\d{{0,2}}({group}\d{{2,3}})*{group}\d{{3}}({point}\d*)?"
    is_grouped = f"regexp_full_match({signed}, '{grouped}')"
    ungrouped = first_of([(is_grouped, f"regexp_replace({signed}, '{group}', '', 'g')")], signed)
    untidy = rf"nullif(lower(regexp_extract(replace({ungrouped}, ',', '.'), '^\+?(-?{_DECIMAL})$', 1)), '')"
    written = query.add(first_of([(_TOO_LONG.format(cell), "NULL"), (f"{signed} IS NULL", cell)], untidy))
    return query.add(f"CASE WHEN suffix({cell}, '%') THEN {_hundredth(written)} ELSE {written} END")


def uses_decimal_comma(
    connection: Connection, table: Table, amounts: list[str], probabilities: list[str], stated: str | None
) -> bool:
    """Settle whether 1,234 and 1.234 are about one or about a thousand, from the table's other numbers."""
    if stated or not amounts:
        return stated == "comma"
    either = r"'[^\d]*[1-9]\d{0,2}[.,]\d{3}[^\d]*'"
    tests = {
        "comma": r"'[^,]*\d,\d+[^.,\d]*|[^,]*\d\.\d{3}\.\d{3}[^,]*'",
        "point": r"'[^.]*\d\.\d+[^.,\d]*|[^.]*\d,\d{3},\d{3}[^.]*'",
    }

    def examples(names: list[str]) -> dict[str, tuple[str, str]]:
        found: dict[str, tuple[str, str]] = {}
        for name in names:
            cell = table[name]
            shapes = [(f"regexp_full_match({cell}, {either})", "'either'")] if name in amounts else []
            shapes += [(f"regexp_full_match({cell}, {test})", f"'{shape}'") for shape, test in tests.items()]
            marked = f"FROM {table.relation} WHERE contains({cell}, ',') OR contains({cell}, '.')"
            for shape, example in rows(connection, f"SELECT {first_of(shapes)}, min({cell}) {marked} GROUP BY 1"):
                found.setdefault(shape, (name, example))
        return found

    found = examples(amounts)
    if "either" in found and not found.keys() & tests.keys():
        found |= examples(probabilities)
    if "either" in found and ("comma" in found) == ("point" in found):
        name, example = found["either"]
        if "," in example or "comma" in found:
            raise InputError(
                f"{table.origin}, column {quoted(name)}: {quoted(example)} could hold a decimal mark or a "
                "thousands separator.",
                "Add decimal: comma or decimal: point to the parameters.",
            )
    return "comma" in found and "point" not in found
