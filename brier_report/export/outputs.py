"""What a notebook's cells show of a report, and the data that they carry for the exporters and the archive."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from brier_report.export.html import fragment
from brier_report.presentation.blocks import BLOCKS_MIME, RESULTS_MIME, Block, to_show
from brier_report.presentation.evaluated import EvaluatedCohort


@dataclass(frozen=True, repr=False)
class Output:
    """What a notebook cell shows. It carries data for the exporters beside its HTML."""

    bundle: dict[str, str]

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return self.bundle

    def __repr__(self) -> str:
        return self.bundle["text/plain"]


@dataclass(frozen=True)
class Outputs:
    cohort: EvaluatedCohort

    @cached_property
    def results_json(self) -> str:
        return self.cohort.results.to_json()

    @cached_property
    def _digest(self) -> str:
        return hashlib.sha256(self.results_json.encode()).hexdigest()

    def section(self, name: str, write: Callable[[EvaluatedCohort], list[Block]]) -> Output:
        data = to_show(write(self.cohort))
        blocks = json.dumps({"results_sha256": self._digest, "blocks": data}, ensure_ascii=False)
        shown = fragment(data, with_style=name == "summary")
        return Output({"text/plain": f"<section {name}>", "text/html": shown, BLOCKS_MIME: blocks})

    def for_archive(self) -> Output:
        filed = json.dumps({"manifest": self.cohort.manifest.model_dump_json(), "results": self.results_json})
        return Output({"text/plain": f"results.json has the SHA-256 {self._digest}", RESULTS_MIME: filed})


def carried(notebook: Any, mime: str) -> list[Any]:
    """The data of one type in a notebook's outputs, in order. A notebook's file may split a text into lines."""
    bundles = [output.get("data", {}) for cell in notebook["cells"] for output in cell.get("outputs", [])]
    return [json.loads("".join(bundle[mime])) for bundle in bundles if mime in bundle]
