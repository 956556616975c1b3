"""One cohort's results, for Python and Jupyter: typed values, pandas frames, matplotlib figures and sections."""

import math
import os
from collections.abc import Iterable
from contextlib import nullcontext
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

from brier_report.archive.pinned import PinnedFile
from brier_report.base.errors import InputError
from brier_report.base.interrupts import interruptible
from brier_report.base.text import listed, quoted
from brier_report.evaluation.evaluate import evaluate_cohort
from brier_report.evidence.evidence import Evidence
from brier_report.export.html import fragment
from brier_report.export.outputs import Output, Outputs
from brier_report.kinds import kind_of
from brier_report.presentation.blocks import Block, Chart, Figures, to_show
from brier_report.presentation.evaluated import EvaluatedCohort
from brier_report.results import Estimate, Finding, Model, Results

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


class Report:
    """One cohort's report, made by `evaluate` or `open_report`. In Jupyter it displays whole.

    It holds an open database, so it cannot be pickled. Its `results` can.

    Attributes:
        results: Every figure, as `Results`.

    Example:
        >>> from brier_report import evaluate
        >>> report = evaluate(probability=[0.1, 0.8, 0.4, 0.7], outcome=[0, 1, 0, None])
        >>> report.brier.value
        0.07
        >>> report.records["status"].tolist()
        ['scored', 'scored', 'scored', 'pending']
        >>> report.table("models")["brier_exact"].tolist()
        ['7/100']
    """

    def __init__(self, evidence: Evidence, file: PinnedFile | None = None) -> None:
        """`file` holds the records, if the evidence's database does not."""
        self._evidence, self._kind = evidence, kind_of(evidence.params)
        self._same_records = file.unchanged if file else nullcontext
        self._process = os.getpid()
        with self._same_records():
            results, self._scored = evaluate_cohort(evidence, self._kind)
        self.results: Results = results
        self._evaluated = EvaluatedCohort(results, evidence.params, evidence.manifest, self._kind.convention)
        self._outputs = Outputs(self._evaluated)

    @property
    def model(self) -> Model:
        """The model under review."""
        return self.results.models[0]

    @property
    def brier(self) -> Estimate:
        """Its score: the weighted mean of (probability - outcome)², with an interval."""
        return self.model.brier

    @property
    def findings(self) -> list[Finding]:
        """What the figures show, most serious first. The first page and the terminal give the same ones."""
        return self.results.findings

    @property
    def conclusion(self) -> str:
        """The score against the headline baseline, in words."""
        from brier_report.presentation.sections.conclusion import conclusion

        return conclusion(self._evaluated)

    @property
    def records(self) -> "pd.DataFrame":
        """Every record with its status, probabilities, dates and groups.

        Raises:
            InputError: The archive's file was written over, or the report was made before the process forked.
        """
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
        values = [(row.id, float(row.probability), row.outcome, float(row.weight))] if row else []
        return pd.DataFrame(values, columns=["id", "probability", "outcome", "weight"])

    def table(self, name: str) -> "pd.DataFrame":
        """One of the report's tables. An estimate becomes four columns: brier, brier_se, brier_low and brier_high.

        Args:
            name: findings, models, baselines, bands, segments, periods, thresholds, recalibrated, ledger,
                contributions, workload or criteria.

        Raises:
            InputError: There is no such table.
        """
        import pandas as pd

        if name in _MODEL_TABLES:
            return pd.DataFrame(
                [{"model": model.name, **_flat(row)} for model in self.results.models for row in getattr(model, name)]
            )
        _require(name, [*_MODEL_TABLES, *_COHORT_TABLES], "table")
        return pd.DataFrame([_flat(row) for row in getattr(self.results, name)])

    @property
    def figure_names(self) -> list[str]:
        """The figures that this report has."""
        return list(self._charts)

    def figure(self, name: str) -> "Figure":
        """A fresh matplotlib figure, by one of `figure_names`. Any other name raises `InputError`."""
        _require(name, self._charts, "figure")
        return cast("Figure", self._charts[name].draw())

    def section(self, name: str) -> Output:
        """One section of the report, to display in a notebook. An unknown name raises `InputError`, listing all."""
        _require(name, self._kind.sections(), "section")
        return self._outputs.section(name, self._kind.sections()[name])

    def agrees(self, **figures: float) -> bool:
        """Whether figures worked out by hand equal the report's.

        Args:
            figures: Any of square and contribution, of the worked row; brier; largest, of the contributions;
                baseline; event_rate; and mean_forecast.
        """
        results = self.results
        if results.worked_row is None:
            return True
        own = {
            "square": float(results.worked_row.square),
            "contribution": results.worked_row.contribution,
            "brier": self.brier.value,
            "largest": results.contributions[0].contribution,
            "baseline": self.model.baselines[0].brier.value,
            "event_rate": results.prevalence.value,
            "mean_forecast": self.model.mean_forecast.value,
        }
        return all(math.isclose(found, own[name] or 0, rel_tol=1e-9, abs_tol=1e-14) for name, found in figures.items())

    def for_archive(self) -> Output:
        """The output from which a run takes results.json."""
        return self._outputs.for_archive()

    def _repr_html_(self) -> str:
        return fragment(to_show(self._blocks), with_style=True)

    def __repr__(self) -> str:
        counts = self.results.counts
        return f"<Report: Brier score {self.brier.value} on {counts.scored:,} of {counts.records:,} records>"

    @cached_property
    def _blocks(self) -> list[Block]:
        return [block for write in self._kind.sections().values() for block in write(self._evaluated)]

    @cached_property
    def _charts(self) -> dict[str, Chart]:
        figures = (each for block in self._blocks if isinstance(block, Figures) for each in block.figures)
        return {chart.name: chart for chart in figures if isinstance(chart, Chart)}


_MODEL_TABLES = ("baselines", "bands", "segments", "periods", "thresholds", "recalibrated")
_COHORT_TABLES = ("findings", "models", "ledger", "contributions", "workload", "criteria")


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
