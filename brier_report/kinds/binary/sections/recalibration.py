"""Whether a recalibration would have helped on records that it had not seen."""

from brier_report.presentation.blocks import Block, Column, Heading, Paragraph, table_of
from brier_report.presentation.sections.evaluated import EvaluatedCohort
from brier_report.presentation.words import ABSENT, score, signed, stacked
from brier_report.results import Recalibrated

_READINGS = {"lower": "A gain", "higher": "A loss", "unclear": "No clear gain"}


def blocks(cohort: EvaluatedCohort) -> list[Block]:
    if not cohort.model.recalibrated:
        return []
    names = [model.name for model in cohort.results.models for _ in model.recalibrated]
    tried = [each for model in cohort.results.models for each in model.recalibrated]
    sources = {each.fitted_on for each in tried}
    note = cohort.interval_note + "The change is the recalibrated score minus the score as issued."
    if "cross_fit" in sources:
        together = {"independent": "", "clustered": ", with each cluster kept whole", "serial": " of consecutive dates"}
        note += (
            f" Other folds: the records are split into five folds{together[cohort.results.uncertainty.kind]}, and "
            "each is scored by a map fitted to the rest."
        )
        note += " Dates whose windows overlap the fold are left out of that fit." if cohort.params.serial else ""
    history = cohort.manifest.history
    is_unchecked = "history" in sources and history and not (history.ids_checked or history.timing_checked)
    proviso = ", provided that the history holds none of these" if is_unchecked else ""
    return [
        Heading("Recalibration"),
        Paragraph(
            "Recalibration maps each probability to a new one. Platt’s map is a smooth curve; the isotonic map "
            "follows the outcomes more closely, and needs more of them. Each is judged only on records that it was "
            f"not fitted to{proviso}. The score of {score(cohort.model.brier.value)} elsewhere in this report is that "
            "of the forecasts as issued."
        ),
        table_of(
            "Scores after recalibration, out of sample",
            Column("Model", names, "l") if len(cohort.results.models) > 1 else None,
            Column("Method", [each.method.capitalize() for each in tried], "l"),
            Column("Fitted on", [_source(cohort, each) for each in tried], "l"),
            Column("Score", [stacked(each.brier) for each in tried]),
            Column("Change", [stacked(each.difference, signed, 0) for each in tried]),
            Column("Reading", [_reading(each) for each in tried], "l"),
            note=note,
        ),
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
