"""Evaluation reports for binary probability forecasts. Names load on first use, so importing is instant."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from brier_report.api import check, evaluate, open_report
    from brier_report.archive.difference import diff
    from brier_report.archive.load import recalibrate
    from brier_report.archive.verify import verify
    from brier_report.errors import InputError
    from brier_report.pipeline.outcome import CohortRun, Run
    from brier_report.pipeline.start import run
    from brier_report.report import Report

__version__ = "0.2.0"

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
    "CohortRun": "pipeline.outcome",
    "InputError": "errors",
    "Report": "report",
    "Run": "pipeline.outcome",
    "check": "api",
    "diff": "archive.difference",
    "evaluate": "api",
    "open_report": "api",
    "recalibrate": "archive.load",
    "run": "pipeline.start",
    "verify": "archive.verify",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
