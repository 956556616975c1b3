"""What this process may use of the machine. A container's limits are those of its control group, and of any above."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_MEMBERSHIP = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")
_NO_LIMIT = 2**62  # version 1 writes nearly 2**63 where version 2 writes "max"
_USE_FILE_BY_LIMIT_FILE = {"memory.max": "memory.current", "memory.limit_in_bytes": "memory.usage_in_bytes"}


def cores() -> int:
    own = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([own, *_core_limits()])


def memory_limit() -> int | None:
    """The bytes that the container allows, if it sets a limit."""
    return min((limit for limit, _ in _memory_limits()), default=None)


def free_memory() -> int:
    import psutil

    left_in_groups = (limit - _memory_in_use(use_file) for limit, use_file in _memory_limits())
    return max(0, min([psutil.virtual_memory().available, *left_in_groups]))


def _core_limits() -> Iterator[int]:
    for group in _groups("cpu"):
        quota, _, period = _read(group / "cpu.max").partition(" ")
        if not quota:
            quota, period = _read(group / "cpu.cfs_quota_us"), _read(group / "cpu.cfs_period_us")
        if quota.isdigit() and period.isdigit():
            yield math.ceil(int(quota) / int(period))


def _memory_limits() -> Iterator[tuple[int, Path]]:
    """Each limit, with the file that says how much of it is used."""
    for group in _groups("memory"):
        for limit_file, use_file in _USE_FILE_BY_LIMIT_FILE.items():
            limit = _read(group / limit_file)
            if limit.isdigit() and int(limit) < _NO_LIMIT:
                yield int(limit), group / use_file


def _memory_in_use(use_file: Path) -> int:
    """Less the pages of files, which the system gives up on demand. Version 1 gives them with subgroups as total_."""
    counts = dict(line.split() for line in _read(use_file.with_name("memory.stat")).splitlines())
    cache = sum(int(counts.get(f"total_{key}", counts.get(key, 0))) for key in ("active_file", "inactive_file"))
    return int(_read(use_file) or 0) - cache


def _groups(controller: str) -> Iterator[Path]:
    """The folders of this process's group and those above it. A container may see its own group as the top one."""
    for line in _read(_MEMBERSHIP).splitlines():
        _, controllers, name = line.split(":", 2)
        if controllers and controller not in controllers.split(","):
            continue
        top = _GROUPS / controller if controllers else _GROUPS  # version 2 names no controllers
        own = Path(name.lstrip("/"))
        yield from (top / group for group in (own, *own.parents))


def _read(path: Path) -> str:
    with suppress(OSError):
        return os.fsdecode(path.read_bytes()).strip()
    return ""
