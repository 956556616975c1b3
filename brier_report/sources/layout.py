"""What text tables and sheets have beside their rows: line numbers, titles and notes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum

from brier_report.base.errors import InputError
from brier_report.base.text import quoted
from brier_report.sources.sample import SUMMARY_WORDS, TOTAL_WORDS, Sample

LINES_NAMED = 10  # of those passed over in one file


class Mark(IntEnum):
    """Why a row needs a second look. Nearly every row has no mark."""

    BLANK = 1
    COMMENT = 2
    SAYS_TOTAL = 3
    SPANS_LINES = 4
    SAYS_SUMMARY = 5


@dataclass(frozen=True)
class Line:
    number: int  # in the file or the sheet, counted from 1
    cells: Sequence[str]
    text: str


@dataclass
class Layout:
    origin: str
    unit: str  # what messages call a line
    header: Sequence[str]
    sample: Sample
    find: Callable[[Sequence[int]], dict[int, Line]]  # the lines of some rows, by their places among those loaded
    passed_over: list[tuple[Line, str]] = field(default_factory=list)  # the first few, and what each was taken for
    titles: int = 0
    other_lines: int = 0  # all that were passed over below the header

    def place(self, line: Line) -> str:
        return f"{self.origin}, {self.unit} {line.number:,}"

    def pass_over_titles(self, titles: list[Line], could_be_record: Callable[[Line], bool]) -> None:
        for line in titles:
            filled = [cell.strip() for cell in line.cells if cell.strip()]
            counts = ([str(start + step) for step in range(len(filled))] for start in (0, 1))
            numbers_the_columns = len(filled) > 1 and filled in counts
            if not numbers_the_columns and could_be_record(line):
                raise InputError(
                    f"{self.place(line)}, could be a record, but stands above the header:",
                    quoted(line.text),
                    "Put the header above every record, or delete this if it is none.",
                )
            self.passed_over.append((line, "a title"))
        self.titles = len(titles)


def total_mark(opening: str) -> str:
    """SQL: the mark of a row whose first filled cell is `opening`. Its ends spare most rows the patterns."""
    initials = " OR ".join(f"ord({opening}) | 32 = {ord(letter)}" for letter in "tsgamco ")
    says_total = f"regexp_full_match({opening}, '{TOTAL_WORDS}', 'i')"
    says_either = f"regexp_full_match({opening}, '{TOTAL_WORDS}|{SUMMARY_WORDS}', 'i')"
    mark = f"CASE WHEN {says_total} THEN {Mark.SAYS_TOTAL} ELSE {Mark.SAYS_SUMMARY} END"
    return f"""CASE WHEN {initials} OR suffix({opening}, 'otal') OR suffix({opening}, 'OTAL')
        THEN CASE WHEN {says_either} THEN {mark} END END"""
