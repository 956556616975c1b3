"""What a table's records look like, so that a doubtful line can be held against them."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

TOTAL_WORDS = (
    r"\s*((grand|sub) ?)?(totals?|totale|totaal|total g[eé]n[eé]ral|sum|summe|gesamt\w*|average|mean)( ?\(.*\))?\W*"
)
# Labels, each with the SQL aggregates that it may stand for.
STATISTICS = {
    r"min(imum)?\W*": ("min",),
    r"max(imum)?\W*": ("max",),
    r"median\W*": ("median",),
    r"count\W*": ("count",),
    r"(sd|std|st(d|andard)?\.? ?dev(iation)?)\W*": ("stddev_samp", "stddev_pop"),
}
# These are names too, more often than TOTAL_WORDS are, so only its figures make such a row a summary.
SUMMARY_WORDS = rf"\s*({'|'.join(STATISTICS)}|all\W*|avg\W*|overall\W*|(sub-?)?total\b.*|.*[ -](sub)?total)"

_BIT, _SHARE, _NUMBER = "0 or 1", "0 to 1", "any number"
_FITS_UNDER = {_BIT: {_BIT, _SHARE, _NUMBER}, _SHARE: {_SHARE, _NUMBER}, _NUMBER: {_NUMBER}}
_GAPS = {"", ".", "na", "n/a", "#n/a", "nan", "null"}
_NOTE_MARKS = (r"\w: ", r"^\(.*\)$", r"^[*©]", r"( \S+){3}\.$")


def says_total(cells: Sequence[str], words: str = TOTAL_WORDS) -> bool:
    opening = next((cell for cell in cells if cell.strip()), "")
    return bool(re.fullmatch(words, opening, re.IGNORECASE))


def number_in(cell: str) -> float | None:
    found = re.fullmatch(r"\s*([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?)\s*%?\s*", cell)
    return float(found[1].replace(",", ".")) if found else None


def shape(cell: str) -> str:
    """A number's range, or other text with each run of digits as 9 and of letters as a."""
    number = number_in(cell)
    if number is None:
        return re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "9", cell))
    if number in (0, 1):
        return _BIT
    return _SHARE if 0 < number < 1 else _NUMBER


def are_codes(values: Sequence[str]) -> bool:
    """Whether a column holds numbers, dates or codes such as R1, among which a word or a phrase cannot belong."""
    return bool(values) and all(re.fullmatch(r"\d.*|\S*\d\S*", each) for each in values)


def is_note(text: str, values: Sequence[str]) -> bool:
    """Whether a cell that stands alone in its line is prose, and no more of its column's `values`."""
    if " " not in text or not values:
        return False
    if are_codes(values) and not any(shape(each).startswith(shape(text)) for each in values):
        return not text[0].isdigit() or not any(" " in each for each in values)
    marks = [mark for mark in _NOTE_MARKS if re.search(mark, text)]
    if any(not any(re.search(mark, each) for each in values) for mark in marks):
        return True
    extra_words = len(text.split()) - max(len(each.split()) for each in values)
    has_the_only_digit = re.search(r"\d", text) and not re.search(r"\d", "".join(values))
    return extra_words > (1 if has_the_only_digit else 4)


class Sample:
    """The first rows of a table. `positions` are those of the columns that are read."""

    def __init__(self, header: Sequence[str], positions: Sequence[int], rows: Iterable[Sequence[str]]) -> None:
        self.width = len(header)
        self.positions = positions
        names = [name.strip().lower() for name in header]
        trimmed = ([cell.strip() for cell in row] for row in rows if len(row) >= self.width)
        self._rows = [row for row in trimmed if _is_plain_row(row, names)]
        while self._rows and _is_lone_phrase(self._rows[-1]):
            self._rows.pop()
        self._values = [[row[at] for row in self._rows if _is_value(row[at])] for at in range(self.width)]
        self.shapes = cache(lambda position: set(map(shape, self.values(position))))
        # Other columns count as evidence only where those that are read hold nothing but names.
        self._telling = positions if self.has_digits(positions) or not self._rows else range(self.width)

    def has_digits(self, positions: Iterable[int]) -> bool:
        return any(re.search(r"\d", each) for at in positions for each in self.values(at))

    def values(self, position: int) -> list[str]:
        return self._values[position] if position < self.width else []

    def evidence(self, cells: Sequence[str]) -> tuple[int, int]:
        """How many cells are like their column's values, and how many cannot be among them."""
        verdicts = [self.fits(at, cells[at]) for at in self._telling if at < len(cells)]
        return verdicts.count(True), verdicts.count(False)

    def fits(self, position: int, cell: str) -> bool | None:
        """None where the cell tells nothing, as a gap or a new name does."""
        cell, values = cell.strip(), self.values(position)
        if cell.lower() in _GAPS:
            return None
        own, shapes = shape(cell), self.shapes(position)
        if own in _FITS_UNDER:
            return not shapes or bool(shapes & _FITS_UNDER[own])
        if cell in values or ("9" in own and own in shapes):
            return True
        return False if shapes and shapes <= _FITS_UNDER.keys() else None

    def is_complete(self, cells: Sequence[str]) -> bool:
        """Whether the line fills each column that most records fill."""
        usual = (at for at in self.positions if 2 * len(self.values(at)) > len(self._rows))
        return all(at < len(cells) and cells[at].strip() for at in usual)

    def could_be_record(self, cells: Sequence[str]) -> bool:
        like, unlike = self.evidence(cells)
        return like > unlike and (like > 1 or self.is_complete(cells))


def _is_value(cell: str) -> bool:
    return cell.lower() not in _GAPS and "\n" not in cell


def _is_plain_row(row: list[str], names: list[str]) -> bool:
    is_comment = row[0].startswith("# ") and _is_lone_phrase(row)
    is_header = [cell.lower() for cell in row[: len(names)]] == names
    is_summary = says_total(row) or says_total(row, SUMMARY_WORDS)
    return bool(re.search(r"\w", "".join(row))) and not (is_comment or is_header or is_summary)


def _is_lone_phrase(row: list[str]) -> bool:
    filled = [cell for cell in row if cell]
    return len(filled) == 1 and " " in filled[0]
