"""The command's options, checked, and what follows from them."""

import json
from dataclasses import dataclass
from pathlib import Path

from brier_report.archive.layout import BY_FORMAT
from brier_report.base.errors import InputError
from brier_report.base.machine import cores, free_memory
from brier_report.base.text import printable, quoted
from brier_report.kinds import kind_of
from brier_report.params.schema import Params
from brier_report.pipeline.start import Options

_KERNEL_BYTES = 400_000_000
_RECORD_BYTES = 150
_MOST_JOBS = 16  # beyond this, the parent's exporting is the limit


@dataclass(frozen=True)
class Job:
    """What all of a run's cohorts share."""

    params: Params
    template: str  # the notebook, as JSON
    is_own_template: bool
    formats: tuple[str, ...]
    timeout: int


def make_job(params: Params, options: Options) -> Job:
    formats = tuple(sorted({name.strip().lower() for name in options.formats} - {""}))
    if unknown := [name for name in formats if name not in BY_FORMAT]:
        raise InputError(f"--formats has no {quoted(unknown[0])}. Choose from {', '.join(BY_FORMAT)}.")
    if (options.jobs is not None and options.jobs < 1) or options.timeout < 1:
        raise InputError("--jobs and --timeout must be 1 or more.")
    template = _read_template(options.template) if options.template else kind_of(params).template()
    return Job(params, template, not options.template, formats, options.timeout)


def _read_template(path: Path) -> str:
    import nbformat

    name = printable(str(path))
    try:
        notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}.") from None
    except (ValueError, AttributeError, TypeError, nbformat.ValidationError):
        raise InputError(f"{name} is not a notebook. Start from `brier-report template FILE`.") from None
    if not any("parameters" in cell.metadata.get("tags", []) for cell in notebook.cells):
        raise InputError(f"{name} has no cell tagged parameters. Start from `brier-report template FILE`.")
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        if cell.cell_type == "code":  # or a cell that is skipped would show what it showed last time
            cell.update(outputs=[], execution_count=None)
    notebook.nbformat_minor = max(notebook.nbformat_minor, 5)
    return json.dumps(notebook, sort_keys=True)


def default_jobs(sizes: list[int]) -> int:
    """As many kernels as the cores and the free memory allow, the largest cohorts being the worst case."""
    free, jobs = 0.8 * free_memory(), 0
    for size in sorted(sizes, reverse=True)[: min(cores(), _MOST_JOBS)]:
        free -= _KERNEL_BYTES + _RECORD_BYTES * size
        jobs += free > 0
    return max(1, jobs)
