"""Whether a recalibration would have helped on records that it had not seen."""

from brier_report.presentation.blocks import Block, Heading, Paragraph, Table
from brier_report.presentation.sections.evaluated import EvaluatedCohort
from brier_report.presentation.words import ABSENT, score, signed, stacked
from brier_report.results import Recalibrated

_READINGS = {"lower": "A gain", "higher": "A loss", "unclear": "No clear gain"}


def blocks(cohort: EvaluatedCohort) -> list[Block]:
    if not cohort.model.recalibrated:
        return []
    several = len(cohort.results.models) > 1
    rows = [
        [
            *[model.name] * several,
            each.method.capitalize(),
            _source(cohort, each),
            stacked(each.brier),
            stacked(each.difference, signed, 0),
            _reading(each),
        ]
        for model in cohort.results.models
        for each in model.recalibrated
    ]
    header = [*["Model"] * several, "Method", "Fitted on", "Score", "Change", "Reading"]
    note = cohort.interval_note + "The change is the recalibrated score minus the score as issued."
    if any(each.fitted_on == "cross_fit" for model in cohort.results.models for each in model.recalibrated):
        together = {"independent": "", "clustered": ", with each cluster kept whole", "serial": " of consecutive dates"}
        note += (
            f" Other folds: the records are split into five folds{together[cohort.results.uncertainty.kind]}, and "
            "each is scored by a map fitted to the rest."
        )
        note += " Dates whose windows overlap the fold are left out of that fit." if cohort.params.serial else ""
    history = cohort.manifest.history
    is_from_history = any(each.fitted_on == "history" for model in cohort.results.models for each in model.recalibrated)
    is_unchecked = is_from_history and history and not (history.ids_checked or history.timing_checked)
    proviso = ", provided that the history holds none of these" if is_unchecked else ""
    return [
        Heading("Recalibration"),
        Paragraph(
            "Recalibration maps each probability to a new one. Platt’s map is a smooth curve; the isotonic map "
            "follows the outcomes more closely, and needs more of them. Each is judged only on records that it was "
            f"not fitted to{proviso}. The score of {score(cohort.model.brier.value)} elsewhere in this report is that "
            "of the forecasts as issued."
        ),
        Table("Scores after recalibration, out of sample", header, "l" * several + "llrrl", rows, note),
        Paragraph(
            "The fitted maps are in results.json, and brier_report.recalibrate applies one to new probabilities."
        ),
    ]


def _source(cohort: EvaluatedCohort, tried: Recalibrated) -> str:
    history = cohort.manifest.history
    if tried.fitted_on == "cross_fit":
        return "Other folds" + ("\nthe history cannot fit it" if history else "")
    return "Pooled history\ntoo little of its own" if history and history.maps_pooled else "History"


def _reading(tried: Recalibrated) -> str:
    if tried.brier.value is None:
        return f"Not tried\n{tried.brier.why}"
    return _READINGS[tried.verdict] if tried.verdict else ABSENT
