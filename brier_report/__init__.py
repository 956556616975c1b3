"""Evaluation reports for binary probability forecasts. Names load on first use, so importing is instant."""

from importlib import import_module
from typing import TYPE_CHECKING

from brier_report.base.version import __version__ as __version__

if TYPE_CHECKING:
    from brier_report.api.in_process import check, evaluate, open_report
    from brier_report.api.report import Report
    from brier_report.archive.difference import diff
    from brier_report.archive.load import recalibrate
    from brier_report.archive.verification.archives import verify
    from brier_report.base.errors import InputError
    from brier_report.pipeline.finished import CohortRun, Run
    from brier_report.pipeline.start import run


__all__ = [
    "CohortRun",
    "InputError",
    "Report",
    "Run",
    "check",
    "diff",
    "evaluate",
    "open_report",
    "recalibrate",
    "run",
    "verify",
]

_HOMES = {
    "CohortRun": "pipeline.finished",
    "InputError": "base.errors",
    "Report": "api.report",
    "Run": "pipeline.finished",
    "check": "api.in_process",
    "diff": "archive.difference",
    "evaluate": "api.in_process",
    "open_report": "api.in_process",
    "recalibrate": "archive.load",
    "run": "pipeline.start",
    "verify": "archive.verification.archives",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
