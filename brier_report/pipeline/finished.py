"""What a run did."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from brier_report.archive import layout
from brier_report.archive.sums import digest_of
from brier_report.base.errors import InputError
from brier_report.base.text import printable
from brier_report.evaluation import criteria
from brier_report.evidence.cohorts import ALL
from brier_report.presentation.headline import CohortSummary


@dataclass(frozen=True)
class CohortRun(CohortSummary):
    """What a run did with one cohort.

    Attributes:
        name: Its folder's name, such as "all" or "region=EU".
        key: Its columns and their values; empty for the whole population.
        records: How many it has, of any status.
        state: written, unchanged, failed, too_small or not_run.
        path: Its archive, if it has one from these inputs.
        digest: That archive's digest, to be filed somewhere else.
        notices: Why it has no archive, or what its archive replaced.
    """

    notices: list[str] = field(default_factory=list)

    @property
    def results(self) -> dict[str, Any] | None:
        """The archive's results.json as a dictionary. It raises `InputError` once a later run has replaced that."""
        if not self.path:
            return None
        content = (self.path / layout.RESULTS).read_bytes()
        if digest_of(self.path) != self.digest:
            raise InputError(f"{printable(str(self.path))} has been replaced since this run. Look in superseded/.")
        return dict(json.loads(content))


@dataclass(frozen=True)
class Run:
    """What `run` did.

    Attributes:
        folder: The run's own, with index.html in it.
        cohorts: A `CohortRun` for each, the whole population first.
        notices: The archives that were moved aside, because their cohorts have vanished.
        notes: What reading the inputs brought to light, as `check` prints it.

    Example:
        >>> from brier_report import run
        >>> done = run("june.yaml", "gated", settings={"criteria": [{"statistic": "brier", "max": 0.1}]}, formats=())
        >>> done.exit_status, done.cohorts[0].state, done.cohorts[0].results["criteria"][0]["status"]
        (3, 'written', 'not_met')
    """

    folder: Path
    cohorts: list[CohortRun]
    notices: list[str]
    notes: list[str]

    @property
    def exit_status(self) -> int:
        """As the command's: 1 if a cohort failed, else 3 if the criteria are not passed, else 0."""
        ran = [cohort for cohort in self.cohorts if cohort.state != "not_run"]
        if any(cohort.state == "failed" for cohort in ran):
            return 1
        judged = {cohort.name: cohort.headline.criteria for cohort in ran if cohort.headline}
        whole = judged.pop(ALL, None)
        return 0 if criteria.passes(whole, list(judged.values())) else criteria.NOT_PASSED
