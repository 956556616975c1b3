"""Why a fault of calibration that one test shows is not among the findings."""

from brier_report.presentation.evaluated import EvaluatedCohort
from brier_report.stats.least_gaps import bias_matters, tilt_matters


def why_no_finding(cohort: EvaluatedCohort, code: str) -> str | None:
    """A clause, or None if there is a finding with this code."""
    codes, is_bias = [each.code for each in cohort.results.findings], code in ("too_low", "too_high")
    if code in codes:
        return None
    if cohort.is_misread:
        return "the records may be misread, which would explain it"
    matters = bias_matters(cohort.model, cohort.results.prevalence) if is_bias else tilt_matters(cohort.model.slope)
    if not matters:
        return "the gap is too small to matter"
    groups = " and the weak groups" if "weak_group" in codes and not is_bias else ""
    return f"the gap is not clear once all of the report’s tests{groups} are allowed for"
