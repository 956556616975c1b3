"""A path, a glob or a frame to one table of trimmed text that holds the named columns."""

import glob
import os
import re
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import duckdb

from brier_report import limits
from brier_report.archive.sums import file_digest
from brier_report.database import Connection, rows, value
from brier_report.errors import InputError, printable, quoted
from brier_report.manifest import InputFile, PassedOver
from brier_report.params.files import portable
from brier_report.params.schema import Source
from brier_report.params.values import name_key
from brier_report.records.formats.columns import Reading, Wanted
from brier_report.records.formats.delimited import read_delimited
from brier_report.records.formats.json_rows import looks_like_json, read_json
from brier_report.records.formats.text import survey
from brier_report.records.formats.typed import read_frame, read_parquet
from brier_report.records.other_lines import drop_closing_rows, drop_repeated_headers, may_say_total

# bzip2, xz, zstd and 7-Zip
_OTHER_COMPRESSION = (b"BZh9", b"\xfd7zX", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf")


@dataclass
class Table:
    origin: str  # what messages call it
    relation: str = ""  # row, then c0, c1, ...; an empty cell is NULL
    names: list[str] = field(default_factory=list)
    numbers: dict[str, str] = field(default_factory=dict)  # a cell -> its stored number, which is cheaper to read
    size: int = 0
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
        self._files: list[tuple[str, Path, tuple[int, ...], Future[str]]] = []
        self._frames: list[InputFile] = []

    def load(self, role: str, source: Source, wanted: Wanted, frame: Any = None) -> Table:
        names = None if wanted is None else list({name_key(name): name for name in reversed(wanted)}.values())[::-1]
        if frame is not None:
            table = Table(f"{role} (a data frame)")
            self._append(role, table, read_frame(self.connection, frame, table.origin, names, f"{role}_frame"))
            self._frames.append(InputFile(role=role, name="a data frame", size=None, sha256=None))
            self._count(role, table, "a data frame")
        else:
            assert source.path is not None
            table = Table(printable(portable(source.path)))
            paths = self._expand(source.path)
            for path in paths:
                self._read_file(role, table, path, source, names, only=len(paths) == 1)
                self._count(role, table, path.name)
        self._finish(role, table)
        return table

    def inputs(self) -> list[InputFile]:
        """Digests of the files, once everything has been read from them."""
        digests = [digest.result() for *_, digest in self._files]
        self.refuse_if_changed()
        files = zip(self._files, digests, strict=True)
        return self._frames + [
            InputFile(role=role, name=path.name, size=stamp[0], sha256=digest)
            for (role, path, stamp, _), digest in files
        ]

    def refuse_if_changed(self) -> None:
        for _, path, stamp, _ in self._files:
            if not path.exists() or _stamp(path) != stamp:
                raise InputError(
                    f"{printable(path.name)} changed while it was being read. Run again once it is complete."
                )

    def close(self) -> None:
        self._hasher.shutdown(cancel_futures=True)

    def _expand(self, written: str) -> list[Path]:
        path = self._folder / os.path.expanduser(written)
        if os.path.isfile(path):
            return [path]
        found = glob.iglob(os.path.expanduser(written), root_dir=self._folder, recursive=True)
        # Excel leaves ~$name.xlsx beside an open workbook.
        paths = sorted({self._folder / name for name in found if not Path(name).name.startswith("~$")})
        files = [path for path in paths if path.is_file()]
        if len(files) > limits.INPUT_FILES:
            raise InputError(
                f"{quoted(written)} matches {len(files):,} files, and the limit is {limits.INPUT_FILES:,}."
            )
        if not files:
            cause = "is a folder: name its files, as in folder/*.csv" if os.path.isdir(path) else "matches no file"
            raise InputError(
                f"{quoted(written)} {cause}.", f"Paths start from {printable(str(self._folder.absolute()))}."
            )
        return files

    def _read_file(self, role: str, table: Table, path: Path, source: Source, wanted: Wanted, only: bool) -> None:
        origin = printable(path.name)
        copy = self._scratch / f"{role}.copy"
        try:
            with path.open("rb") as file:
                magic = file.read(4)
            self._files.append((role, path, _stamp(path), self._hasher.submit(file_digest, path)))
            ending = re.sub(r"\.gz$", "", path.name.lower()).rpartition(".")[2]
            is_workbook = ending in ("xlsx", "xlsm") or magic == b"PK\x03\x04"
            if source.sheet and not is_workbook:
                raise InputError(f"{role}.sheet is for workbooks, and {origin} is not one.")
            if ending in ("parquet", "pq") or (magic == b"PAR1" and ending not in ("csv", "txt", "tsv")):
                reading = read_parquet(self.connection, path, origin, wanted)
                with _damage_refused(origin):
                    self._append(role, table, reading, in_place=only and reading.numbered)
            elif is_workbook:
                from brier_report.records.formats.workbook import read_workbook

                self._append(role, table, read_workbook(path, origin, source.sheet, wanted, copy))
            elif magic == b"\xd0\xcf\x11\xe0":
                raise InputError(f"{origin} is an old or password-protected workbook. Save it as plain xlsx or CSV.")
            elif magic in _OTHER_COMPRESSION:
                raise InputError(f"{origin} is compressed, and not with gzip. Unpack it first.")
            else:
                text = survey(path, origin, source.encoding)
                if ending in ("json", "jsonl", "ndjson") or looks_like_json(text):
                    self._append(role, table, read_json(self.connection, text, wanted, copy))
                else:
                    load = partial(self._append, role, table)
                    notes = read_delimited(self.connection, text, wanted, copy, load)
                    table.other_lines += notes
                if text.encoding not in ("ascii", "utf-8") and not source.encoding:
                    table.choices.append(f"{origin} was read as {text.encoding} text.")
        except PermissionError:
            raise InputError(f"{origin} cannot be read: permission denied.") from None
        finally:
            copy.unlink(missing_ok=True)

    def _append(self, role: str, table: Table, reading: Reading, in_place: bool = False) -> None:
        first_file = not table.names
        table.names = table.names or list(reading.columns)
        table.choices += reading.choices
        if not table.names or len(reading.columns) != len(table.names):
            raise InputError(f"{table.origin} has no header row, or its files have different columns.")
        raw = ", ".join(f"{sql} AS r{index}" for index, sql in enumerate(reading.columns.values()))
        stored = {index: reading.stored[name] for index, name in enumerate(reading.columns) if name in reading.stored}
        texts = (f"r{index}" if index in stored else _trimmed(f"r{index}") for index in range(len(table.names)))
        cells = ", ".join(f"{text} AS c{index}" for index, text in enumerate(texts))
        if in_place:
            # A single Parquet file is quick to scan again, and may be far larger than memory.
            table.numbers = {f"c{index}": f"n{index}" for index in stored}
            numbers = "".join(f", {sql} AS n{index}" for index, sql in stored.items())
            numbered = f"SELECT file_row_number + 1 AS row, {raw}{numbers} FROM {reading.relation}"
            table.relation = f"(SELECT {', '.join(['row', cells, *table.numbers.values()])} FROM ({numbered}))"
            return
        source = f"SELECT {raw}, {reading.opening} AS opening FROM {reading.relation} WHERE NOT ({reading.blank})"
        select = f"SELECT {cells}, {may_say_total('opening')} AS opening FROM ({source})"
        start = 0 if first_file else value(self.connection, f"SELECT coalesce(max(rowid) + 1, 0) FROM {role}")
        self.connection.execute(f"CREATE TABLE {role} AS {select}" if first_file else f"INSERT INTO {role} {select}")
        if reading.header:
            table.other_lines += drop_repeated_headers(self.connection, role, start, reading, table.origin)
            table.other_lines += drop_closing_rows(self.connection, role, start)

    def _count(self, role: str, table: Table, name: str) -> None:
        with _damage_refused(table.origin):
            size = value(self.connection, f"SELECT count(*) FROM {table.relation or role}")
        table.files.append((name, size - table.size))
        table.size = size

    def _finish(self, role: str, table: Table) -> None:
        if not table.relation:
            number = "row_number() OVER ()" if table.other_lines else "rowid + 1"
            table.relation = f"(SELECT {number} AS row, * EXCLUDE (opening) FROM {role})"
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


def _trimmed(cell: str) -> str:
    """SQL's trim leaves tabs and unusual spaces. The first branch spares nearly every cell the regular expression."""
    space = r"[\s\pZ\x{FEFF}\x{200B}]+"
    return f"""CASE WHEN {cell} >= '!' AND {cell} < '~' AND ord({cell}[-1]) BETWEEN 33 AND 126 THEN {cell}
        ELSE nullif(regexp_replace({cell}, '^{space}|{space}$', '', 'g'), '') END"""
