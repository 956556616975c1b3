"""The entry to a run. It starts a kernel before importing anything heavy, so that the two start up together."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from brier_report.base import scratch
from brier_report.base.interrupts import interruptible
from brier_report.execution.pool import KernelPool

if TYPE_CHECKING:
    from brier_report.pipeline.finished import Run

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


@interruptible()
def run(
    params: str | os.PathLike[str] | Mapping[str, Any],
    out: str | os.PathLike[str] = "outputs",
    *,
    forecasts: Any = None,
    outcomes: Any = None,
    cohorts: str | Sequence[str] = (),
    settings: Mapping[str, Any] | Sequence[str] = (),
    formats: str | Sequence[str] = DEFAULT_FORMATS,
    jobs: int | None = None,
    template: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
    timeout: int = DEFAULT_TIMEOUT,
    progress: Progress | None = None,
) -> "Run":
    """Write one archive for each cohort, as `brier-report run` does.

    `params` is a parameter file, or a mapping with the same keys. `forecasts` and `outcomes` are data frames
    that stand in for the files. `settings` overrides keys, as in {"event.horizon": "60d"}.

    Bad parameters or input raise `InputError`. A cohort that fails does not: see `Run.exit_status`.
    """
    options = Options(
        Path(out),
        [cohorts] if isinstance(cohorts, str) else cohorts,
        formats.split(",") if isinstance(formats, str) else formats,
        jobs,
        Path(template) if template else None,
        scheduler,
        timeout,
        progress or (lambda *_: None),
    )
    with kernels(ahead=not scheduler) as pool:
        from brier_report.pipeline.batch import run_batch
        from brier_report.study.study import request

        return run_batch(request(params, settings, forecasts, outcomes), options, pool)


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
