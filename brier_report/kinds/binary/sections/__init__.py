"""The sections of a binary report, in order."""

from collections.abc import Callable

from brier_report.kinds.binary.sections import (
    appendix,
    calibration,
    contributions,
    discrimination,
    method,
    recalibration,
    thresholds,
    worked_row,
    workload,
)
from brier_report.presentation.blocks import Block
from brier_report.presentation.sections import (
    baselines,
    change,
    limitations,
    models,
    over_time,
    records,
    reproduce,
    segments,
    summary,
)
from brier_report.presentation.sections.evaluated import EvaluatedCohort

SECTIONS: dict[str, Callable[[EvaluatedCohort], list[Block]]] = {
    "summary": summary.blocks,
    "method_note": method.blocks,
    "records": records.blocks,
    "worked_row": worked_row.blocks,
    "contributions": contributions.blocks,
    "baselines": baselines.blocks,
    "calibration": calibration.blocks,
    "discrimination": discrimination.blocks,
    "models": models.blocks,
    "segments": segments.blocks,
    "over_time": over_time.blocks,
    "recalibration": recalibration.blocks,
    "thresholds": thresholds.blocks,
    "expected_workload": workload.blocks,
    "what_changed": change.blocks,
    "limitations": limitations.blocks,
    "reproduce": reproduce.blocks,
    "appendix": appendix.blocks,
}
