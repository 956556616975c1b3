"""The lines of a text table that DuckDB did not take for rows, and the true line number of any row."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path

from brier_report import limits
from brier_report.base.database import Connection, rows
from brier_report.base.errors import InputError
from brier_report.base.text import quoted
from brier_report.sources.layout import LINES_NAMED, Line
from brier_report.sources.sample import Sample, are_codes, is_note, says_total, shape

SEPARATORS = (",", ";", "\t", "|", " ")
MOST_REJECTS = 100_000


def holds_text(line: str) -> bool:
    """False for an empty row, a ruled line and the fence around a Markdown table."""
    return not re.fullmatch(r"[-=+|:_,;\"\s\x1a]*|```\w*\s*", line)


def split(line: str, separator: str) -> list[str]:
    return next(csv.reader(line.splitlines()[:1], delimiter=separator, skipinitialspace=True), None) or [""]


@dataclass
class TextLines:
    """DuckDB counts a row as one line, however many its quoted fields span. Such a count is a `turn` here."""

    path: Path  # plain UTF-8
    origin: str
    separator: str
    sample: Sample
    offset: int  # lines of the user's file that `path` lacks
    skipped: int  # lines of `path` above the rows
    has_quotes: bool
    _rejected: set[int] = field(default_factory=set)

    def could_be_record(self, text: str) -> bool:
        """With the table's separator or any other, and with any # taken off."""
        text = text.strip("\r\n").removeprefix("#").lstrip(" ")
        if self.sample.could_be_record(split(text, self.separator)):
            return True
        for separator in SEPARATORS:
            cells = split(text, separator)
            # Any title has spaces, so one that merely ends in a number, as Table 1 does, is not enough.
            if separator == " " and (len(cells) != self.sample.width or self.sample.evidence(cells)[0] < 2):
                continue
            if len(cells) >= max(2, self.sample.width) and self.sample.could_be_record(cells):
                return True
        return False

    def notes(self, connection: Connection) -> tuple[list[Line], int]:
        """The first few comments and closing notes, and the count of all. Any other misfit stops the run."""
        rejects = rows(
            connection, "SELECT line, min(error_type), any_value(csv_line), count(*) FROM reject_errors GROUP BY 1"
        )
        self._rejected = {turn for turn, *_ in rejects}
        footer = self._footer() if rejects else set()
        notes = {}
        for turn, kind, written, _ in sorted(rejects):
            text = (written or "").strip("\r\n")
            if '"' not in text and not holds_text(text):
                continue
            if "\n" in text and text.splitlines()[0].count('"') % 2:
                kind = "UNQUOTED VALUE"
            is_misfit = kind in ("MISSING COLUMNS", "TOO MANY COLUMNS")
            if not is_misfit or not (text.strip() in footer or self._is_comment(text.strip())):
                raise self._refusal(turn, kind, text)
            notes[turn] = text.strip()
        if sum(count for *_, count in rejects) >= MOST_REJECTS:
            raise InputError(f"{self.origin} has too many lines that are not rows of its table. Remove them.")
        numbers = self._numbers(list(notes)[:LINES_NAMED])
        return [Line(number, [], notes[turn]) for turn, number in numbers.items()], len(notes)

    def find(self, places: Sequence[int]) -> dict[int, Line]:
        is_list = self.sample.width == 1  # then an empty line is a row
        loaded = ((at, cells) for turn, at, cells in self._walk() if turn not in self._rejected and (cells or is_list))
        first, wanted = enumerate(islice(loaded, max(places) + 1)), set(places)
        return {place: Line(at, cells, self.separator.join(cells)) for place, (at, cells) in first if place in wanted}

    def refuse_swallowed_rows(self) -> None:
        """Two stray quotes make one field of the rows between them."""
        for _, number, cells in self._walk():
            for position, cell in enumerate(cells):
                if "\n" in cell and self._holds_rows(cells, position):
                    raise InputError(
                        f"{self.origin}, line {number:,}: two stray quotes join several rows into one field, "
                        f"from {quoted(cell.splitlines()[0])}. Remove or double those quotes."
                    )

    def _holds_rows(self, cells: list[str], position: int) -> bool:
        first, *between, last = (part.split(self.separator) for part in cells[position].split("\n"))
        ends = (cells[:position] + first, last + cells[position + 1 :])
        if self._holds_only_words and all(len(line) == self.sample.width for line in (*ends, *between)):
            return True
        return any(map(self._is_row, between)) or all(map(self._is_row, ends))

    @cached_property
    def _holds_only_words(self) -> bool:
        """Then nothing but its count of fields tells a row."""
        return not self.sample.has_digits(range(self.sample.width))

    def _is_row(self, cells: list[str]) -> bool:
        if len(cells) < self.sample.width or any(cells[self.sample.width :]):
            return False
        like, unlike = self.sample.evidence(cells)
        return like > unlike

    def _is_comment(self, text: str) -> bool:
        if not text.startswith("#"):
            return False
        first, *rest = split(text, self.separator)
        if rest and not text.startswith("# "):
            return False
        starts_like_an_id = any(each.startswith(shape(first)) for each in self.sample.shapes(0))
        return not (starts_like_an_id or re.fullmatch(r"# ?\d+", first) or self.could_be_record(text))

    def _footer(self) -> set[str]:
        """The closing lines that are a total, a comment or prose, such as "Exported on 3 May"."""
        with self.path.open("rb") as file:
            file.seek(max(0, self.path.stat().st_size - 20_000))
            lines = file.read().decode("utf-8", "replace").splitlines()
        footer = set()
        for line in reversed([line.strip() for line in lines if holds_text(line)]):
            if not self._is_closing_line(line) and not self._is_comment(line):
                break
            footer.add(line)
        return footer

    def _is_closing_line(self, line: str) -> bool:
        cells, openings = split(line, self.separator), self.sample.values(0)
        if says_total(cells):
            return are_codes(openings) or any(self.sample.fits(*cell) is False for cell in enumerate(cells))
        return len(cells) == 1 and is_note(cells[0], openings) and not self._is_another_export(line)

    def _is_another_export(self, line: str) -> bool:
        most_fields = max(len(split(line, separator)) for separator in ";\t|,")
        return most_fields >= max(3, self.sample.width) or self.could_be_record(line)

    def _refusal(self, turn: int, kind: str, text: str) -> InputError:
        width = self.sample.width
        cause = {
            "UNQUOTED VALUE": "has a stray quote. Remove it, or double it inside a quoted field",
            "LINE SIZE OVER MAXIMUM": f"is longer than the limit of {limits.ROW_BYTES:,} bytes",
            "MISSING COLUMNS": f"has {len(split(text, self.separator))} of the header's {width} fields. "
            f"Give it the separator {quoted(self.separator)} between all its fields, empty ones too, or delete it",
            "TOO MANY COLUMNS": f"has more fields than the header's {width}. "
            "Put quotes around a value that holds the separator, such as a decimal comma",
        }.get(kind, "cannot be read. Save the file again as UTF-8")
        number = self._numbers([turn]).get(turn, turn + self.offset)
        return InputError(f"{self.origin}, line {number:,}, {cause}:", quoted(text.strip()))

    def _numbers(self, turns: list[int]) -> dict[int, int]:
        if not turns or not self.has_quotes:
            return {turn: turn + self.offset for turn in turns}
        walked = islice(self._walk(), turns[-1] - self.skipped)
        return {turn: number for turn, number, _ in walked if turn in turns}

    def _walk(self) -> Iterator[tuple[int, int, list[str]]]:
        """Each row's turn, line number and cells. This is slow, and only files with doubtful lines need it."""
        with self.path.open(encoding="utf-8") as file:
            for _ in range(self.skipped):
                file.readline()
            reader = csv.reader(file, delimiter=self.separator, skipinitialspace=self.separator != " ")
            turn = self.skipped + 1
            first = number = turn + self.offset
            try:
                for cells in reader:
                    yield turn, number, cells
                    turn, number = turn + 1, first + reader.line_num
            except csv.Error:  # a field past the limit, which DuckDB has rejected too
                yield turn, number, []
