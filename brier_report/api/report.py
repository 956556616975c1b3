"""One cohort's results, for Python and Jupyter: typed values, pandas frames, matplotlib figures and sections."""

import hashlib
import json
import math
import os
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

from brier_report.base.errors import InputError
from brier_report.base.interrupts import interruptible
from brier_report.base.text import listed, quoted
from brier_report.evaluation.evaluate import evaluate_cohort
from brier_report.evidence.evidence import Evidence
from brier_report.kinds import kind_of
from brier_report.presentation.blocks import BLOCKS_MIME, RESULTS_MIME, Block, Chart, Figures, as_data
from brier_report.results import Estimate, Model, Results

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from brier_report.archive.pinned import PinnedFile
    from brier_report.presentation.sections.evaluated import EvaluatedCohort


@dataclass(frozen=True, repr=False)
class Output:
    """What a notebook cell shows. It carries data for the exporters beside its HTML."""

    bundle: dict[str, str]

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return self.bundle

    def __repr__(self) -> str:
        return self.bundle["text/plain"]


class Report:
    """Made by `evaluate` or `open_report`. In Jupyter it displays as the whole report."""

    def __init__(self, evidence: Evidence, file: "PinnedFile | None" = None) -> None:
        """`file` holds the records, if the evidence's database does not."""
        self._evidence, self._kind = evidence, kind_of(evidence.params)
        self._same_records = file.unchanged if file else nullcontext
        self._process = os.getpid()
        with self._same_records():
            results, self._scored = evaluate_cohort(evidence, self._kind)
        self.results: Results = results

    @property
    def model(self) -> Model:
        """The model under review."""
        return self.results.models[0]

    @property
    def brier(self) -> Estimate:
        return self.model.brier

    @property
    def conclusion(self) -> str:
        from brier_report.presentation.sections.conclusion import conclusion

        return conclusion(self._evaluated)

    @property
    def records(self) -> "pd.DataFrame":
        """Every record with its status, probabilities, dates and groups."""
        if os.getpid() != self._process:
            raise InputError(
                "This report was made before the process forked, and its records stayed with the parent.",
                "Make the report in this process, or take report.records before the fork.",
            )
        evidence = self._evidence
        numbers = [*evidence.model_columns, *evidence.baseline_columns, *filter(None, [evidence.weight])]
        casts = ", ".join(f"try_cast({name} AS DOUBLE) AS {name}" for name in numbers)
        query = f"SELECT * REPLACE ({casts}) FROM {evidence.records}"
        with interruptible(), self._same_records():
            return cast("pd.DataFrame", evidence.connection.sql(query).df())

    @property
    def scored(self) -> "pd.DataFrame":
        """The numbers behind the headline: each scored record's probability, outcome, weight and baseline."""
        return self._scored_frame.copy(deep=False)

    @cached_property
    def _scored_frame(self) -> "pd.DataFrame":
        """It shares the report's arrays. pandas 3 copies a column that a caller edits, and pandas 2 refuses."""
        import pandas as pd

        columns = self._kind.scored_columns(self._scored, self.results)
        return pd.DataFrame({name: _read_only(values) for name, values in columns.items()}, copy=False)

    @property
    def worked_row(self) -> "pd.DataFrame":
        """The record that the report works through, or no row if nothing is scored."""
        import pandas as pd

        row = self.results.worked_row
        values = [(row.id, float(row.probability), row.outcome)] if row else []
        return pd.DataFrame(values, columns=["id", "probability", "outcome"])

    def table(self, name: str) -> "pd.DataFrame":
        """One of: models, baselines, bands, segments, periods, thresholds, recalibrated, ledger, contributions,
        workload and criteria. An estimate becomes four columns, such as brier, brier_se, brier_low and brier_high."""
        import pandas as pd

        if name in _MODEL_TABLES:
            return pd.DataFrame(
                [{"model": model.name, **_flat(row)} for model in self.results.models for row in getattr(model, name)]
            )
        _require(name, [*_MODEL_TABLES, *_COHORT_TABLES], "table")
        return pd.DataFrame([_flat(row) for row in getattr(self.results, name)])

    @property
    def figure_names(self) -> list[str]:
        return list(self._charts)

    def figure(self, name: str) -> "Figure":
        """A fresh matplotlib figure, by one of `figure_names`."""
        _require(name, self._charts, "figure")
        return cast("Figure", self._charts[name].draw())

    def section(self, name: str) -> Output:
        """One section of the report, to display in a notebook."""
        from brier_report.export.html import fragment

        _require(name, self._kind.sections(), "section")
        data = [as_data(block) for block in self._kind.sections()[name](self._evaluated)]
        carried = json.dumps({"results_sha256": self._digest, "blocks": data}, ensure_ascii=False)
        shown = fragment(data, with_style=name == "summary")
        return Output({"text/plain": f"<section {name}>", "text/html": shown, BLOCKS_MIME: carried})

    def agrees(self, **figures: float) -> bool:
        """Whether figures worked out by hand equal the report's: square, brier, largest or baseline."""
        results = self.results
        if results.worked_row is None:
            return True
        own = {
            "square": float(results.worked_row.square),
            "brier": self.brier.value,
            "largest": results.contributions[0].contribution,
            "baseline": self.model.baselines[0].brier.value,
        }
        return all(math.isclose(found, own[name] or 0, rel_tol=1e-9, abs_tol=1e-14) for name, found in figures.items())

    def for_archive(self) -> Output:
        """The output from which a run takes results.json."""
        carried = {"manifest": self._evidence.manifest.model_dump_json(), "results": self._json}
        return Output({"text/plain": f"results.json has the SHA-256 {self._digest}", RESULTS_MIME: json.dumps(carried)})

    def _repr_html_(self) -> str:
        from brier_report.export.html import fragment

        return fragment([as_data(block) for block in self._blocks], with_style=True)

    def __repr__(self) -> str:
        counts = self.results.counts
        return f"<Report: Brier score {self.brier.value} on {counts.scored:,} of {counts.records:,} records>"

    @cached_property
    def _evaluated(self) -> "EvaluatedCohort":
        from brier_report.presentation.sections.evaluated import EvaluatedCohort

        return EvaluatedCohort(self.results, self._evidence.params, self._evidence.manifest, self._kind.convention)

    @cached_property
    def _blocks(self) -> list[Block]:

        return [block for write in self._kind.sections().values() for block in write(self._evaluated)]

    @cached_property
    def _charts(self) -> dict[str, Chart]:
        figures = (each for block in self._blocks if isinstance(block, Figures) for each in block.figures)
        return {chart.name: chart for chart in figures if isinstance(chart, Chart)}

    @cached_property
    def _json(self) -> str:
        return self.results.to_json()

    @cached_property
    def _digest(self) -> str:
        return hashlib.sha256(self._json.encode()).hexdigest()


_MODEL_TABLES = ("baselines", "bands", "segments", "periods", "thresholds", "recalibrated")
_COHORT_TABLES = ("models", "ledger", "contributions", "workload", "criteria")


def _require(name: str, known: Iterable[str], kind: str) -> None:
    if name not in known:
        raise InputError(f"This report has no {kind} {quoted(name)}. It has {listed(known, 40)}.")


def _read_only(values: Any) -> Any:
    view = values.view()
    view.flags.writeable = False
    return view


def _flat(row: Any) -> dict[str, Any]:
    cells: dict[str, Any] = {}
    for name, value in vars(row).items():
        if isinstance(value, Estimate):
            parts = {name: value.value, f"{name}_se": value.se, f"{name}_low": value.low, f"{name}_high": value.high}
            cells |= {key: math.nan if part is None else part for key, part in parts.items()}
        elif not isinstance(row, Model) or isinstance(value, str | int | float):
            cells[name] = value
    return cells
