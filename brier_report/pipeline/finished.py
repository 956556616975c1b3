"""What a run did."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from brier_report.archive.sums import digest_of
from brier_report.base.errors import InputError
from brier_report.base.text import printable
from brier_report.evaluation import criteria
from brier_report.results import BaselineKind, Estimate, Judgement

State = Literal["written", "unchanged", "failed", "too_small", "not_run"]


@dataclass(frozen=True)
class Headline:
    """The few figures of a cohort that the index and the terminal show."""

    scored: int
    pending: int
    events: int
    prevalence: Estimate
    mean_forecast: float | None
    brier: Estimate
    baseline_name: str
    baseline_kind: BaselineKind
    baseline: float | None
    difference: Estimate
    skill: Estimate
    observed_to_expected: Estimate
    auc: float | None
    criteria: list[Judgement]

    @classmethod
    def of(cls, results: dict[str, Any]) -> "Headline":
        """From the contents of a results.json."""
        model = results["models"][0]
        baseline = model["baselines"][0]
        return cls(
            **{name: results["counts"][name] for name in ("scored", "pending", "events")},
            prevalence=Estimate(**results["prevalence"]),
            mean_forecast=model["mean_forecast"]["value"],
            brier=Estimate(**model["brier"]),
            baseline_name=baseline["name"],
            baseline_kind=baseline["kind"],
            baseline=baseline["brier"]["value"],
            difference=Estimate(**baseline["difference"]),
            skill=Estimate(**baseline["skill"]),
            observed_to_expected=Estimate(**model["observed_to_expected"]),
            auc=model["auc"]["value"],
            criteria=[Judgement(**each) for each in results["criteria"]],
        )


@dataclass(frozen=True)
class CohortRun:
    """`path` is the cohort's archive, if it has one from these inputs. `notices` say why not, or what it replaced."""

    name: str
    key: dict[str, str]
    records: int
    state: State
    path: Path | None = None
    digest: str | None = None
    headline: Headline | None = None
    notices: list[str] = field(default_factory=list)

    @property
    def label(self) -> str:
        return ", ".join(self.key.values()) or "All records"

    @property
    def results(self) -> dict[str, Any] | None:
        """The archive's results.json."""
        if not self.path:
            return None
        content = (self.path / "results.json").read_bytes()
        if digest_of(self.path) != self.digest:
            raise InputError(f"{printable(str(self.path))} has been replaced since this run. Look in superseded/.")
        return dict(json.loads(content))


@dataclass(frozen=True)
class Run:
    folder: Path
    cohorts: list[CohortRun]  # the whole population first
    notices: list[str]
    notes: list[str]  # what reading the inputs brought to light, as `check` prints it

    @property
    def exit_status(self) -> int:
        """As the command's: 1 if a cohort failed, else 3 if the criteria are not passed, else 0."""
        ran = [cohort for cohort in self.cohorts if cohort.state != "not_run"]
        if any(cohort.state == "failed" for cohort in ran):
            return 1
        judged = [(cohort.key, cohort.headline.criteria) for cohort in ran if cohort.headline]
        whole = next((criteria for key, criteria in judged if not key), None)
        return 0 if criteria.passes(whole, [criteria for key, criteria in judged if key]) else criteria.NOT_PASSED
