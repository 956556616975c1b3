"""A probability that one event happens."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from brier_report.kinds.binary import answers, check, findings, probabilities, spreadsheet, totals
from brier_report.kinds.binary.figures import BinaryFigures, LoadedEvents
from brier_report.kinds.kind import Kind, Sections
from brier_report.params.schema import Params
from brier_report.presentation.words import Convention
from brier_report.results import Results, Segment
from brier_report.stats.calibration import observed_to_expected
from brier_report.stats.events import Events, with_event_weight
from brier_report.stats.ranking import auc
from brier_report.stats.sample import Sample, ScoredEvents
from brier_report.stats.uncertainty import Codes, Design, Floats

# A wheel holds the notebook inside the package, and a checkout beside it.
_PACKAGED = Path(__file__).parents[2] / "report.ipynb"


class Binary(Kind[ScoredEvents, totals.EventTotals, Sample]):
    name = "binary"
    convention = Convention("binary", worst=1)
    notebook = _PACKAGED if _PACKAGED.exists() else _PACKAGED.parents[1] / "notebooks" / "report.ipynb"
    check = check

    read_forecasts = staticmethod(probabilities.read_probabilities)
    read_answers = staticmethod(answers.read_answers)
    refuse_doubtful = staticmethod(probabilities.refuse_unlikely_percentages)
    totals = staticmethod(totals.totals)
    own_findings = staticmethod(findings.findings)
    write_xlsx = staticmethod(spreadsheet.write_xlsx)

    def forecast_columns(self, params: Params) -> list[str]:
        return [*params.forecasts.probability, *params.baseline_columns]

    def numbers(self, params: Params, column: str) -> list[str]:
        return [f"{column}::DOUBLE"]

    def loss_in_sql(self, params: Params, column: str) -> str:
        return f"({column}::DOUBLE - outcome) * ({column}::DOUBLE - outcome)"

    def scored(self, design: Design, outcomes: Codes, forecasts: list[list[Floats]]) -> ScoredEvents:
        events, columns = Events(design.plan, design.w, design.units, y=outcomes == 1), [p for (p,) in forecasts]
        return ScoredEvents(with_event_weight(events, columns[0]), columns)

    def own_figures(self, loaded: LoadedEvents) -> BinaryFigures:
        return BinaryFigures(loaded)

    def of_segment(self, common: Segment, sample: Sample) -> Segment:
        design = sample.design
        return replace(
            common,
            events=design.events,
            prevalence=design.proportion(design.y, None, ""),
            mean_forecast=design.mean(sample.p),
            auc=auc(sample),
            observed_to_expected=observed_to_expected(sample),
        )

    def sections(self) -> Sections:
        from brier_report.kinds.binary.sections import SECTIONS

        return SECTIONS

    def scored_columns(self, scored: ScoredEvents, results: Results) -> dict[str, Any]:
        headline = results.models[0].baselines[0]
        constant = np.broadcast_to(headline.constant or 0.0, scored.design.n)
        return {
            "probability": scored.forecasts[0],
            "outcome": scored.design.y.view(np.int8),
            "weight": scored.design.w,
            "baseline": scored.forecasts[len(results.models)] if headline.kind == "column" else constant,
        }


BINARY = Binary()
