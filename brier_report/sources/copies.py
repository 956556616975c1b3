"""With no id, the rows that two files of a pattern share would count twice."""

import os
from dataclasses import dataclass
from pathlib import Path

from brier_report.base.database import Connection, rows, value
from brier_report.base.errors import InputError
from brier_report.base.text import printable

_TELLING_ROWS = 20  # different rows, which two files will not share by chance


@dataclass(frozen=True)
class FileRows:
    path: Path
    sql: str
    count: int

    @property
    def hashes(self) -> str:
        return f"(SELECT rowid AS place, hash(*COLUMNS('^c')) AS cells {self.sql})"


class Copies:
    """Refuses a file that has an earlier one's bytes or its many rows, and one that is another with rows added."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._seen: dict[object, FileRows] = {}

    def refuse_copy(self, file: FileRows, digest: str | None) -> None:
        content = value(self._connection, f"SELECT sum(cells) FROM {file.hashes}") if self._is_varied(file) else digest
        earlier = self._seen.setdefault(content, file)
        if earlier != file:
            raise _refusal("{} and {} hold the same rows. With no id, the copy would count twice.", earlier, file)
        # Rows of coarse forecasts turn up anywhere by chance, so only a run at the same end of both is telling.
        for order in ("ASC", "DESC"):
            earlier = self._seen.setdefault((order, self._end(file, order, _TELLING_ROWS)), file)
            part, whole = sorted([earlier, file], key=lambda each: each.count)
            if earlier == file or not self._is_varied(part):
                continue
            if self._end(part, order, part.count) == self._end(whole, order, part.count):
                raise _refusal("Every row of {} is also in {}. With no id, those rows would count twice.", part, whole)

    def _is_varied(self, file: FileRows) -> bool:
        different = rows(self._connection, f"SELECT DISTINCT cells FROM {file.hashes} LIMIT {_TELLING_ROWS}")
        return len(different) == _TELLING_ROWS

    def _end(self, file: FileRows, order: str, count: int) -> int:
        """One hash of the rows at the file's start (ASC) or its end (DESC), in their order."""
        end = f"(FROM {file.hashes} ORDER BY place {order} LIMIT {count})"
        numbered = f"(SELECT hash(cells, row_number() OVER (ORDER BY place)) AS cells FROM {end})"
        return int(value(self._connection, f"SELECT sum(cells) FROM {numbered}"))


def _refusal(cause: str, *files: FileRows) -> InputError:
    folder = os.path.commonpath([file.path for file in files])
    return InputError(
        cause.format(*(printable(os.path.relpath(file.path, folder)) for file in files)),
        "Remove one, narrow the pattern, or name the id column with forecasts.id.",
    )
