"""What a run needs first. Nothing heavy is imported here, so that a kernel and its parent start up together."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from brier_report.base import scratch
from brier_report.execution.pool import KernelPool

PRELOAD = ("brier_report.api.preload",)
DEFAULT_FORMATS = ("html", "pdf")
DEFAULT_TIMEOUT = 1800

# Told of each step: how many cohorts are done, of how many, and anything to say at once.
Progress = Callable[[int, int, str], None]


@dataclass(frozen=True)
class Options:
    out: Path
    cohorts: Sequence[str]
    formats: Sequence[str]
    jobs: int | None
    template: Path | None
    scheduler: str | None
    timeout: int
    progress: Progress


@contextmanager
def kernels(ahead: bool) -> Iterator[KernelPool]:
    folder = scratch.new_folder(for_sockets=True)
    pool = KernelPool(folder, PRELOAD)
    try:
        pool.start_ahead(int(ahead))
        with scratch.held(folder):
            try:
                yield pool
            finally:
                pool.close()
    finally:
        pool.stop()
