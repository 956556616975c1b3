"""What every reader shares: finding the wanted columns, and the shape of its answer."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from brier_report import limits
from brier_report.base.errors import InputError, MissingColumnError
from brier_report.base.spelling import name_key
from brier_report.base.text import listed, quoted, suggestion

# The names of the columns to read. None, which `init` uses, asks for all of them.
Wanted = Sequence[str] | None


@dataclass
class Reading:
    relation: str
    columns: dict[str, str]  # the name in the file -> SQL for its text
    mark: str = "NULL"  # SQL: the row's layout.Mark. Only sheets and text tables have any
    numbered: bool = False  # the relation offers DuckDB's own file_row_number
    stored: dict[str, str] = field(default_factory=dict)  # a column of numbers or dates -> SQL for it as a number
    choices: list[str] = field(default_factory=list)


def holds(header: Sequence[str], wanted: Sequence[str]) -> bool:
    return set(map(name_key, wanted)) <= set(map(name_key, header))


def locate(header: Sequence[str], wanted: Wanted, origin: str) -> list[int]:
    """The position of each wanted column, regardless of case and outer spaces."""
    if len(header) > limits.COLUMNS:
        raise InputError(f"{origin} has {len(header):,} columns, and the limit is {limits.COLUMNS:,}.")
    places: dict[str, list[int]] = {}
    for position, name in enumerate(header):
        places.setdefault(name_key(name), []).append(position)
    if wanted is None:
        return [found[0] for key, found in places.items() if key and len(found) == 1]
    positions = []
    for name in wanted:
        found = places.get(name_key(name), [])
        if not found:
            named = [column for column in header if column.strip()]
            raise MissingColumnError(
                f"{origin} has no column {quoted(name)}.{suggestion(name, named)}",
                f"Its columns are {listed(named, 30)}." if named else "It holds no column names.",
            )
        exact = [position for position in found if header[position].strip() == name]
        if len(found) > 1 and len(exact) != 1:
            raise InputError(f"{origin} has {len(found)} columns named {quoted(name)}. Rename all but one.")
        positions.append((exact or found)[0])
    return positions


def header_row(candidates: Sequence[Sequence[str]], wanted: Wanted) -> int:
    """The first row that holds the wanted columns; failing that, the one that looks most like a header."""
    keys = set(map(name_key, wanted or ()))
    if keys:
        for index, row in enumerate(candidates):
            if holds(row, list(keys)):
                return index
        found = [len(keys.intersection(map(name_key, row))) for row in candidates]
        if max(found, default=0):
            return found.index(max(found))
    filled = [sum(1 for cell in row if cell.strip()) for row in candidates]
    most = max(filled, default=0)
    return next((index for index, count in enumerate(filled) if count >= most - 1 and count > most / 2), 0)


def trimmed(cell: str) -> str:
    """SQL's trim leaves tabs and unusual spaces. The first branch spares nearly every cell the regular expression.

    NULs at the end are padding. Any other becomes the replacement character, which every later step can hold.
    """
    space = r"\s\pZ\x{FEFF}\x{200B}"
    inner = rf"regexp_replace({cell}, '^[{space}]+|[{space}\x00]+$', '', 'g')"
    return f"""CASE WHEN {cell} >= '!' AND {cell} < '~' AND ord({cell}[-1]) BETWEEN 33 AND 126
        AND NOT contains({cell}, chr(0)) THEN {cell} ELSE nullif(replace({inner}, chr(0), chr(65533)), '') END"""
