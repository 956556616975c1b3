"""A run from Python. It starts a kernel before importing anything heavy, so that the two start up together."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from brier_report.base.interrupts import interruptible
from brier_report.pipeline.start import DEFAULT_FORMATS, DEFAULT_TIMEOUT, Options, Progress, kernels

if TYPE_CHECKING:
    from brier_report.pipeline.finished import Run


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
    """Write one archive for each cohort, and an index over them, as `brier-report run` does.

    Args:
        params: A parameter file, or a mapping with the same keys.
        out: Where runs go. This one's folder in it is named by the parameter `name`.
        forecasts, outcomes: pandas or polars frames that stand in for the files.
        cohorts: Only these, such as "all" or "region=EU".
        settings: Keys to override, as in {"event.horizon": "60d"} or ["event.horizon=60d"].
        formats: Of html, pdf, docx and xlsx.
        jobs: Cohorts at a time. The default is what the cores and the memory allow.
        template: Your own template notebook.
        scheduler: The address of a Dask scheduler, to which the cohorts are sent.
        timeout: Seconds for each cell.
        progress: Called with how many cohorts are done, of how many, and any notice.

    Returns:
        A `Run`. A cohort that fails raises nothing, so look at its `exit_status`.

    Raises:
        InputError: The parameters or the input are bad, or the folder cannot be written.

    Example:
        >>> params = {
        ...     "name": "rain",
        ...     "event": {"statement": "It rains"},
        ...     "forecasts": {"probability": "p"},
        ...     "outcomes": {"outcome": "rained"},
        ... }
        >>> days = {"p": [0.1, 0.8, 0.4, 0.7], "rained": [0, 1, 0, 1]}
        >>> done = run(params, "reports", forecasts=days, formats="html")
        >>> done.exit_status, done.cohorts[0].path.as_posix()
        (0, 'reports/rain/all')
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
