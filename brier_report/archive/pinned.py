"""A file that is read many times, and must be the same file each time."""

import os
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from brier_report.base.errors import InputError
from brier_report.base.text import printable

# A path in this folder leads to an open file, even once that is moved or deleted. Windows has no such folder, and
# there an open file would also keep the next run from replacing its archive.
_OPEN_FILES = Path("/dev/fd")


class PinnedFile:
    """Read it through `path`, which is good until `close`, or until this object is dropped."""

    def __init__(self, named: Path) -> None:
        self._named = self.path = named.absolute()
        descriptor = os.open(named, os.O_RDONLY)
        self._close = weakref.finalize(self, os.close, descriptor)
        if os.path.isfile(_OPEN_FILES / str(descriptor)):
            self.path = _OPEN_FILES / str(descriptor)
        else:
            self.close()
        self._stamp = _stamp(self.path)

    def close(self) -> None:
        self._close()

    @property
    def is_in_place(self) -> bool:
        """Whether its name still leads to it."""
        return _stamp(self._named) == self._stamp

    @contextmanager
    def unchanged(self) -> Iterator[None]:
        """Refuse what was read, or failed to be read, from a file that has since been written over or lost."""
        try:
            yield
        finally:
            if _stamp(self.path) != self._stamp:
                raise self.refusal() from None

    def refusal(self) -> InputError:
        return InputError(f"{printable(str(self._named))} has changed since it was opened.", "Open the archive again.")


def _stamp(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns
