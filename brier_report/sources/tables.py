"""A path, a glob or a frame to one table of trimmed text that holds the named columns."""

import csv
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import duckdb

from brier_report import limits
from brier_report.base.database import Connection, rows, value
from brier_report.base.errors import InputError
from brier_report.base.provenance import InputFile, PassedOver
from brier_report.base.spelling import name_key
from brier_report.base.text import printable, quoted
from brier_report.params.files import portable
from brier_report.params.schema import Source
from brier_report.sources.columns import Reading, Wanted, trimmed
from brier_report.sources.copies import Copies, FileRows
from brier_report.sources.delimited import read_delimited
from brier_report.sources.json_rows import looks_like_json, read_json
from brier_report.sources.layout import LINES_NAMED, Layout
from brier_report.sources.other_lines import remove_other_lines
from brier_report.sources.pattern import files_named
from brier_report.sources.text import survey
from brier_report.sources.typed import read_frame, read_parquet

# bzip2, xz, zstd and 7-Zip
_OTHER_COMPRESSION = (b"BZh9", b"\xfd7zX", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf")
_MOST_NOTES = 20


@dataclass
class Table:
    role: str  # forecasts or outcomes, which is also its name in the database
    origin: str  # what messages call it
    relation: str = ""  # row, then c0, c1, ...; an empty cell is NULL
    names: list[str] = field(default_factory=list)
    numbers: dict[str, str] = field(default_factory=dict)  # a cell -> its stored number, which is cheaper to read
    untrimmed: Sequence[str] = ()  # columns whose reader trims them, which it can do by their distinct spellings
    size: int = 0
    next_rowid: int = 0  # deleted rows count too
    other_lines: int = 0  # notes, repeated headers and totals
    choices: list[str] = field(default_factory=list)
    files: list[tuple[str, int]] = field(default_factory=list)  # each file's name and rows, in the order of `row`
    passed_over: list[PassedOver] = field(default_factory=list)  # for archives: no text
    notes: list[str] = field(default_factory=list)  # for the terminal: they quote what was passed over

    def __getitem__(self, name: str) -> str:
        return f"c{[name_key(known) for known in self.names].index(name_key(name))}"


class Reader:
    """Loads tables into one connection, and remembers the files so that a change to one is noticed."""

    def __init__(self, connection: Connection, folder: Path, scratch: Path) -> None:
        self.connection = connection
        self._folder = folder
        self._scratch = scratch
        self._hasher = ThreadPoolExecutor(1)
        self._stamps: dict[Path, tuple[int, ...]] = {}
        self._files: list[Future[InputFile]] = []
        self._frames: list[InputFile] = []

    def load(
        self, role: str, source: Source, wanted: Wanted, frame: Any = None, untrimmed: Sequence[str] = ()
    ) -> Table:
        names = None if wanted is None else list({name_key(name): name for name in reversed(wanted)}.values())[::-1]
        if frame is not None:
            table = Table(role, f"{role} (a data frame)", untrimmed=untrimmed)
            with _damage_refused(table.origin):
                self._append(table, read_frame(self.connection, frame, table.origin, names, f"{role}_frame"))
            self._frames.append(InputFile(role=role, name="a data frame", size=None, sha256=None))
            self._count(table, "a data frame")
        else:
            assert source.path is not None
            table = Table(role, printable(portable(source.path)), untrimmed=untrimmed)
            paths, table.notes = files_named(source.path, self._folder)
            # Outcomes always have an id, and `init` has yet to choose one.
            copies_count_twice = role == "forecasts" and not source.id and names is not None and len(paths) > 1
            copies = Copies(self.connection)
            for path in paths:
                start = table.next_rowid
                with self._reading(role, path) as copy:
                    if layout := self._read_file(table, path, source, names, len(paths) == 1, copy):
                        remove_other_lines(self.connection, role, start, layout)
                        _note_other_lines(table, path, layout)
                if (count := self._count(table, path.name)) and copies_count_twice:
                    own = f"FROM {role} WHERE rowid >= {start} AND rowid < {table.next_rowid}"
                    copies.refuse_copy(FileRows(path, own, count), self._files[-1].result().sha256)
            if (more := len(table.notes) - _MOST_NOTES) > 0:
                table.notes[_MOST_NOTES:] = [f"{table.origin} has {more:,} more notes on lines that were passed over."]
        self._finish(table)
        return table

    def inputs(self) -> list[InputFile]:
        """Digests of the files, once everything has been read from them."""
        files = [file.result() for file in self._files]
        self.refuse_if_changed()
        return self._frames + files

    def refuse_if_changed(self) -> None:
        for path, stamp in self._stamps.items():
            if not path.exists() or _stamp(path) != stamp:
                name = printable(path.name)
                raise InputError(f"{name} changed while it was being read. Run again once it is complete.")

    def close(self) -> None:
        self._hasher.shutdown(cancel_futures=True)

    @contextmanager
    def _reading(self, role: str, path: Path) -> Iterator[Path]:
        """Gives a place for the file's plain copy. The csv module's limit is the caller's too, so it is put back."""
        copy = self._scratch / f"{role}.copy"
        field_limit = csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.ROW_BYTES))
        try:
            yield copy
        except PermissionError:
            raise InputError(f"{printable(path.name)} cannot be read: permission denied.") from None
        finally:
            csv.field_size_limit(field_limit)
            copy.unlink(missing_ok=True)

    def _read_file(
        self, table: Table, path: Path, source: Source, wanted: Wanted, only: bool, copy: Path
    ) -> Layout | None:
        """Only sheets and text tables have a layout. Other formats hold nothing but records."""
        origin = printable(path.name)
        with path.open("rb") as file:
            magic = file.read(4)
        if not magic:
            raise InputError(f"{origin} is empty: it holds no column names.", "Export it again, or remove it.")
        self._stamps.setdefault(path, _stamp(path))
        self._files.append(self._hasher.submit(InputFile.of, table.role, path))
        ending = re.sub(r"\.gz$", "", path.name.lower()).rpartition(".")[2]
        is_workbook = ending in ("xlsx", "xlsm") or magic == b"PK\x03\x04"
        if source.sheet and not is_workbook:
            raise InputError(f"{table.role}.sheet is for workbooks, and {origin} is not one.")
        if ending in ("parquet", "pq") or (magic == b"PAR1" and ending not in ("csv", "txt", "tsv")):
            with _damage_refused(origin):
                reading = read_parquet(self.connection, path, origin, wanted)
                self._append(table, reading, in_place=only and reading.numbered)
            return None
        if is_workbook:
            from brier_report.sources.workbook import read_workbook  # calamine is slow to import

            reading, layout = read_workbook(path, origin, source.sheet, wanted, copy)
            self._append(table, reading)
            return layout
        if magic == b"\xd0\xcf\x11\xe0":
            raise InputError(f"{origin} is an old or password-protected workbook. Save it as plain xlsx or CSV.")
        if magic in _OTHER_COMPRESSION:
            raise InputError(f"{origin} is compressed, and not with gzip. Unpack it first.")
        text = survey(path, origin, source.encoding)
        if text.encoding != "utf-8" and not source.encoding:
            table.choices.append(f"{origin} was read as {text.encoding} text.")
        if ending in ("json", "jsonl", "ndjson") or looks_like_json(text):
            self._append(table, read_json(self.connection, text, wanted, copy))
            return None
        return read_delimited(self.connection, text, wanted, copy, partial(self._append, table))

    def _append(self, table: Table, reading: Reading, in_place: bool = False) -> str:
        """Returns SQL for the rows that were added."""
        first_file = not table.names
        table.names = table.names or list(reading.columns)
        table.choices += reading.choices
        if not table.names or len(reading.columns) != len(table.names):
            raise InputError(f"{table.origin} has no header row, or its files have different columns.")
        raw = ", ".join(f"{sql} AS r{index}" for index, sql in enumerate(reading.columns.values()))
        stored = {index: reading.stored[name] for index, name in enumerate(reading.columns) if name in reading.stored}
        untrimmed = set(map(name_key, table.untrimmed))
        as_given = {*stored, *(index for index, name in enumerate(table.names) if name_key(name) in untrimmed)}
        texts = (f"r{index}" if index in as_given else trimmed(f"r{index}") for index in range(len(table.names)))
        cells = ", ".join(f"{text} AS c{index}" for index, text in enumerate(texts))
        if in_place:
            # A single Parquet file is quick to scan again, and may be far larger than memory.
            table.numbers = {f"c{index}": f"n{index}" for index in stored}
            numbers = "".join(f", {sql} AS n{index}" for index, sql in stored.items())
            numbered = f"SELECT file_row_number + 1 AS row, {raw}{numbers} FROM {reading.relation}"
            table.relation = f"(SELECT {', '.join(['row', cells, *table.numbers.values()])} FROM ({numbered}))"
            return table.relation
        source = f"SELECT {raw}, ({reading.mark})::UTINYINT AS mark FROM {reading.relation}"
        select = f"SELECT {cells}, mark FROM ({source})"
        start = table.next_rowid
        insert = f"CREATE TABLE {table.role} AS {select}" if first_file else f"INSERT INTO {table.role} {select}"
        table.next_rowid += value(self.connection, insert)
        return f"(FROM {table.role} WHERE rowid >= {start})"

    def _count(self, table: Table, name: str) -> int:
        """Note how many rows the file just read has added."""
        with _damage_refused(table.origin):
            added: int = value(self.connection, f"SELECT count(*) FROM {table.relation or table.role}") - table.size
        table.files.append((name, added))
        table.size += added
        return added

    def _finish(self, table: Table) -> None:
        if not table.relation:
            number = "rowid + 1" if table.size == table.next_rowid else "row_number() OVER ()"
            table.relation = f"(SELECT {number} AS row, * EXCLUDE (mark) FROM {table.role})"
        cells = (f"c{index}" for index in range(len(table.names)))
        # A stored number is short, but it is read all the same, for that is what shows any damage.
        lengths = ", ".join(
            f"strlen(sum({table.numbers[cell]}::DOUBLE)::VARCHAR)" if cell in table.numbers else f"max(strlen({cell}))"
            for cell in cells
        )
        with _damage_refused(table.origin):
            table.size, *longest = rows(self.connection, f"SELECT count(*), {lengths} FROM {table.relation}")[0]
        for name, length in zip(table.names, longest, strict=True):
            if (length or 0) > limits.FIELD_BYTES:
                raise InputError(
                    f"{table.origin}, column {quoted(name)}, holds a value of {length:,} bytes, "
                    f"and the limit is {limits.FIELD_BYTES:,}."
                )


def _note_other_lines(table: Table, path: Path, layout: Layout) -> None:
    table.other_lines += layout.other_lines
    first = sorted(layout.passed_over, key=lambda pair: pair[0].number)[:LINES_NAMED]
    if count := layout.titles + layout.other_lines:
        numbers = [line.number for line, _ in first]
        table.passed_over.append(PassedOver(role=table.role, file=path.name, count=count, lines=numbers))
    for line, kind in first:
        table.notes.append(f"{layout.place(line)}, was passed over as {kind}: {quoted(line.text.strip())}")
    if count > len(first):
        table.notes.append(f"{layout.origin}: {count:,} {layout.unit}s in all were passed over.")


@contextmanager
def _damage_refused(origin: str) -> Iterator[None]:
    """A bad Parquet page shows only when it is scanned, and often as DuckDB's plainest error."""
    try:
        yield
    except duckdb.Error as error:
        if type(error) not in (duckdb.Error, duckdb.InvalidInputException, duckdb.SerializationException):
            raise
        cause = printable(str(error).splitlines()[0][:200])
        raise InputError(f"{origin} is damaged ({cause}). Fetch or export it again.") from None


def _stamp(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
