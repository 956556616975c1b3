"""Private temporary folders. One that a killed run left behind is removed by the next run."""

import atexit
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from brier_report.base import forks

_PREFIX = "brier-report-"
_LOCK, _MARKER = "lock", "held"
_LONGEST_SOCKET_FOLDER = 50

# What lasts as long as the process.
UNTIL_EXIT = ExitStack()
atexit.register(UNTIL_EXIT.close)
forks.in_each_child(lambda: forks.abandon(UNTIL_EXIT.pop_all()))


def new_folder(for_sockets: bool = False) -> Path:
    too_long = for_sockets and os.name == "posix" and len(os.fsencode(tempfile.gettempdir())) > _LONGEST_SOCKET_FOLDER
    return Path(tempfile.mkdtemp(prefix=_PREFIX, dir="/tmp" if too_long else None))


@contextmanager
def held(folder: Path) -> Iterator[Path]:
    """Keep a folder from `new_folder` safe from other runs' sweeping, and remove it afterwards."""
    from filelock import FileLock

    owner, lock = os.getpid(), FileLock(folder / _LOCK)
    try:
        lock.acquire()
        (folder / _MARKER).touch()
        _sweep(folder)
        yield folder
    finally:
        if os.getpid() == owner:
            lock.release()
            with suppress(OSError):
                _remove(folder)


def _sweep(own: Path) -> None:
    """Remove this user's folders whose runs have ended."""
    from filelock import FileLock

    for marker in own.parent.glob(f"{_PREFIX}*/{_MARKER}"):
        folder = marker.parent
        with suppress(OSError):
            if folder == own or folder.is_symlink() or folder.lstat().st_uid != own.stat().st_uid:
                continue
            # A folder is held only once, so one that is free stays free. Windows cannot delete a lock that is held.
            with FileLock(folder / _LOCK, timeout=0):
                pass
            _remove(folder)


def _remove(folder: Path) -> None:
    """The marker goes last, so that a later sweep tries again if a file is still open, or this process is killed."""
    for entry in list(folder.iterdir()):
        if entry.is_dir() and not entry.is_symlink():
            shutil.rmtree(entry, ignore_errors=True)
        elif entry.name != _MARKER:
            with suppress(OSError):
                entry.unlink()
    if set(os.listdir(folder)) <= {_MARKER}:
        shutil.rmtree(folder)
