"""What the file system must be told or asked when one file takes another's place."""

import errno
import os
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from brier_report.archive.sums import own_names
from brier_report.base.errors import InputError
from brier_report.base.text import printable

_ACCESS_LIST = "system.posix_acl_access"


def force(path: Path) -> None:
    """Have a file's bytes, or a folder's names, outlast a power cut."""
    if os.name == "nt" and path.is_dir():
        return  # Windows cannot open a folder
    descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # some network file systems cannot
            raise
    finally:
        os.close(descriptor)


def keep_private(new: Path, old: Path) -> None:
    """Give nobody a right to `new` that they lack to `old`. A folder's added files follow its most private one."""
    if new.is_dir():
        earlier = [old / name for name in own_names(old) if (old / name).is_file()]
        for file in new.iterdir():
            for model in [old / file.name] if old / file.name in earlier else earlier:
                narrow(file, model)
    narrow(new, old, spared=stat.S_IRWXU if new.is_dir() else 0)  # or it could be neither moved nor removed


def narrow(new: Path, old: Path, spared: int = 0) -> None:
    if os.name == "nt":
        return
    was, now = old.stat(), new.stat()
    mode = stat.S_IMODE(now.st_mode) & (was.st_mode | stat.S_ISGID | spared)
    if was.st_gid != now.st_gid:
        try:
            os.chown(new, -1, was.st_gid)
        except OSError:
            mode &= ~stat.S_IRWXG
    if sys.platform == "linux":
        with suppress(OSError):  # there is seldom a list
            os.removexattr(new, _ACCESS_LIST)
        with suppress(OSError):
            os.setxattr(new, _ACCESS_LIST, os.getxattr(old, _ACCESS_LIST))
    if mode != stat.S_IMODE(new.stat().st_mode):
        new.chmod(mode)


def refuse_open(places: Iterable[Path]) -> None:
    """Windows renames neither an open file nor its folder. Renaming a file to its own name asks, and does no more."""
    for place in places:
        for file in filter(Path.is_file, sorted(place.iterdir()) if place.is_dir() else [place]):
            try:
                file.rename(file)
            except PermissionError:
                raise InputError(
                    f"{printable(str(file))} is open in another program, so it cannot be replaced.",
                    "Close it, and run again.",
                ) from None
