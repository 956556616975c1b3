"""All that a kind of forecast must give. The rest of the package is written once, for any kind."""

import json
from abc import abstractmethod
from collections.abc import Callable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from brier_report.base.errors import InputError
from brier_report.evaluation.arrays import S
from brier_report.evaluation.scorer import L, Scorer, T
from brier_report.evidence.evidence import Evidence
from brier_report.params.schema import Params
from brier_report.presentation.blocks import Block
from brier_report.presentation.evaluated import EvaluatedCohort
from brier_report.presentation.finding_words import worded
from brier_report.presentation.words import Convention
from brier_report.records.decoder import Decoder
from brier_report.results import Finding, Results

Sections = Mapping[str, Callable[[EvaluatedCohort], list[Block]]]


class Kind(Decoder, Scorer[S, T, L]):
    """A decoder of its columns, a scorer of its loss, and its own report."""

    convention: Convention
    notebook: Path
    check: ModuleType  # its check.py, with `recompute` and `disagreements`

    @abstractmethod
    def sections(self) -> Sections:
        """By name, in the report's order. Import them here: they load matplotlib, which scoring does not need."""

    @abstractmethod
    def loss_in_sql(self, params: Params, column: str) -> str:
        """A scored record's loss, for the worksheet."""

    @abstractmethod
    def scored_columns(self, scored: S, results: Results) -> dict[str, Any]:
        """The arrays of `Report.scored`, from which the notebook works out the headline again."""

    def worded(self, results: Results, evidence: Evidence) -> list[Finding]:
        cohort = EvaluatedCohort(results, evidence.params, evidence.manifest, self.convention)
        return [worded(finding, cohort) for finding in results.findings]

    def write_xlsx(self, evidence: Evidence, path: Path) -> None:
        raise InputError(f"There is no worksheet.xlsx for {self.name} forecasts. Leave xlsx out of --formats.")

    def template(self) -> str:
        """The notebook as JSON, with each cell's source in one text."""
        notebook = json.loads(self.notebook.read_bytes())
        cells = [{**cell, "source": "".join(cell["source"])} for cell in notebook["cells"]]
        return json.dumps({**notebook, "cells": cells})
