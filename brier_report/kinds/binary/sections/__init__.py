"""The sections of a binary report, in order."""

from brier_report.kinds.binary.sections import (
    appendix,
    calibration,
    contributions,
    discrimination,
    method,
    recalibration,
    thresholds,
    weak_groups,
    worked_row,
    workload,
)
from brier_report.kinds.kind import Sections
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

SECTIONS: Sections = {
    "summary": summary.blocks,
    "method_note": method.blocks,
    "records": records.blocks,
    "worked_row": worked_row.blocks,
    "contributions": contributions.blocks,
    "baselines": baselines.blocks,
    "calibration": calibration.blocks,
    "discrimination": discrimination.blocks,
    "models": models.blocks,
    "weak_groups": weak_groups.blocks,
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
