"""Private temporary folders. One that a killed run left behind is removed by the next run."""

import atexit
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_PREFIX = "brier-report-"
_LONGEST_SOCKET_FOLDER = 50

# What lasts as long as the process.
UNTIL_EXIT = ExitStack()
atexit.register(UNTIL_EXIT.close)


def new_folder(for_sockets: bool = False) -> Path:
    too_long = for_sockets and os.name == "posix" and len(os.fsencode(tempfile.gettempdir())) > _LONGEST_SOCKET_FOLDER
    return Path(tempfile.mkdtemp(prefix=_PREFIX, dir="/tmp" if too_long else None))


@contextmanager
def held(folder: Path) -> Iterator[Path]:
    """Keep a folder from `new_folder` safe from other runs' sweeping, and remove it afterwards."""
    from filelock import FileLock

    try:
        with FileLock(folder / "lock"):
            (folder / "held").touch()
            for marker in folder.parent.glob(f"{_PREFIX}*/held"):
                with suppress(OSError), FileLock(marker.with_name("lock"), timeout=0):
                    shutil.rmtree(marker.parent)
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
