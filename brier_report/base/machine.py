"""What this process may use of the machine. A container's limits are those of its control group, and of any above."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

_MEMBERSHIP = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")
_NO_LIMIT = 2**62  # version 1 writes nearly 2**63 where version 2 writes "max"


@dataclass(frozen=True)
class _MemoryFiles:
    limit: str
    used: str
    cache_keys: tuple[str, str]  # in memory.stat: pages of files, which the system gives up on demand


_MEMORY_FILES = (
    _MemoryFiles("memory.max", "memory.current", ("active_file", "inactive_file")),
    _MemoryFiles("memory.limit_in_bytes", "memory.usage_in_bytes", ("total_active_file", "total_inactive_file")),
)


def cores() -> int:
    own = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([own, *_core_limits()])


def memory_limit() -> int | None:
    """The bytes that the container allows, if it sets a limit."""
    return min((limit for _, _, limit in _memory_limits()), default=None)


def free_memory() -> int:
    import psutil

    free = psutil.virtual_memory().available
    for group, files, limit in _memory_limits():
        free = min(free, limit - _memory_in_use(group, files))
    return max(0, free)


def _core_limits() -> Iterator[int]:
    for group in _groups("cpu"):
        quota, _, period = _read(group / "cpu.max").partition(" ")
        if not quota:
            quota, period = _read(group / "cpu.cfs_quota_us"), _read(group / "cpu.cfs_period_us")
        if quota.isdigit() and period.isdigit():
            yield math.ceil(int(quota) / int(period))


def _memory_limits() -> Iterator[tuple[Path, _MemoryFiles, int]]:
    for group in _groups("memory"):
        for files in _MEMORY_FILES:
            limit = _read(group / files.limit)
            if limit.isdigit() and int(limit) < _NO_LIMIT:
                yield group, files, int(limit)


def _memory_in_use(group: Path, files: _MemoryFiles) -> int:
    counts = dict(line.split() for line in _read(group / "memory.stat").splitlines())
    cache = sum(int(counts.get(key, 0)) for key in files.cache_keys)
    return int(_read(group / files.used) or 0) - cache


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
