"""What the statistics need from a cohort's records: arrays of floats, and exact sums of the decimals as written."""

from dataclasses import dataclass

from brier_report.base.threads import Helpers, results_of
from brier_report.evaluation import arrays
from brier_report.evaluation.arrays import Arrays
from brier_report.evidence.evidence import Evidence
from brier_report.kinds.binary.totals import Totals, totals
from brier_report.results import Counts


@dataclass(frozen=True)
class Reading:
    scored: Arrays
    pending: Arrays
    models: list[Totals]
    baseline_columns: list[Totals]


def read(evidence: Evidence, counts: Counts, helpers: Helpers) -> Reading:
    scored = helpers.query(arrays.load, evidence, "scored", counts.scored, helpers)
    pending = helpers.query(arrays.load, evidence, "pending", counts.pending, helpers)
    models = [helpers.query(totals, evidence, column) for column in evidence.model_columns]
    columns = [helpers.query(totals, evidence, column) for column in evidence.baseline_columns]
    return Reading(scored.result(), pending.result(), results_of(models), results_of(columns))
