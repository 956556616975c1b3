"""What the index and the terminal show of a cohort."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from brier_report.presentation.found import COMPARISONS
from brier_report.results import Comparison, Counts, Estimate, Finding, Judgement, Results, Verdict

State = Literal["written", "unchanged", "failed", "too_small", "not_run"]


@dataclass(frozen=True)
class Headline:
    """A few of the first model's figures. The whole results of a run's many cohorts would fill the memory."""

    counts: Counts
    prevalence: Estimate
    mean_forecast: Estimate
    brier: Estimate
    baseline: Comparison
    observed_to_expected: Estimate
    auc: Estimate
    criteria: list[Judgement]
    findings: list[Finding]  # none in an archive from before there were any

    @classmethod
    def of(cls, results: Results) -> "Headline":
        model = results.models[0]
        figures = model.mean_forecast, model.brier, model.baselines[0], model.observed_to_expected, model.auc
        return cls(results.counts, results.prevalence, *figures, results.criteria, results.findings)

    @property
    def verdict(self) -> Verdict | None:
        """Against the baseline, as the report's first page has it."""
        stated = (COMPARISONS[each.code] for each in self.findings if each.code in COMPARISONS)
        return next(stated, self.baseline.verdict)

    @property
    def criteria_status(self) -> str:
        """The worst of them, or nothing where there are none."""
        statuses = {each.status for each in self.criteria}
        return next((status for status in ("not_met", "undetermined", "met") if status in statuses), "")


@dataclass(frozen=True)
class CohortSummary:
    name: str
    key: dict[str, str]
    records: int
    state: State
    path: Path | None = None
    digest: str | None = None
    headline: Headline | None = None

    @property
    def label(self) -> str:
        return ", ".join(self.key.values()) or "All records"

    def link(self, report: str) -> str:
        """From the index to the file `report` of its archive, if it has one."""
        return f"{quote(self.name)}/{report}" if self.path else ""
