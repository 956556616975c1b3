"""Results to blocks, one file for each section. A section with nothing to say gives no blocks."""

from collections.abc import Callable

from brier_report.blocks import Block
from brier_report.sections import (
    appendix,
    baselines,
    calibration,
    change,
    contributions,
    discrimination,
    limitations,
    method,
    models,
    over_time,
    recalibration,
    records,
    reproduce,
    segments,
    summary,
    thresholds,
    worked_row,
    workload,
)
from brier_report.sections.subject import Subject

SECTIONS: dict[str, Callable[[Subject], list[Block]]] = {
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
