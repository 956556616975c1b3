"""Evaluation reports for binary probability forecasts. Names load on first use, so importing is instant."""

from importlib import import_module
from typing import TYPE_CHECKING

from brier_report.base.version import __version__ as __version__

_HOMES = {
    "api.archives": ("diff", "recalibrate", "verify"),
    "api.in_process": ("check", "evaluate", "open_report"),
    "api.report": ("Report",),
    "api.runs": ("run",),
    "archive.comparison": ("Difference",),
    "archive.verification.verdict": ("Verification",),
    "base.errors": ("InputError",),
    "pipeline.finished": ("CohortRun", "Run"),
    "results": ("Estimate", "Finding", "Model", "Results"),
}

if TYPE_CHECKING:
    # isort: off
    from brier_report.api.archives import diff as diff, recalibrate as recalibrate, verify as verify
    from brier_report.api.in_process import check as check, evaluate as evaluate, open_report as open_report
    from brier_report.api.report import Report as Report
    from brier_report.api.runs import run as run
    from brier_report.archive.comparison import Difference as Difference
    from brier_report.archive.verification.verdict import Verification as Verification
    from brier_report.base.errors import InputError as InputError
    from brier_report.pipeline.finished import CohortRun as CohortRun, Run as Run
    from brier_report.results import Estimate as Estimate, Finding as Finding, Model as Model, Results as Results
else:
    __all__ = sorted(name for names in _HOMES.values() for name in names)

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{home}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
