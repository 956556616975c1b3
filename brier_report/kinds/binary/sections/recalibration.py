"""Whether a recalibration would have helped on records that it had not seen."""

from brier_report.presentation.blocks import Block, Column, Heading, Paragraph, table_of
from brier_report.presentation.columns import estimates, figures
from brier_report.presentation.evaluated import EvaluatedCohort
from brier_report.presentation.words import ABSENT, signed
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
    note += " brier_report.recalibrate applies a fitted map to new probabilities."
    history = cohort.manifest.history
    is_unchecked = "history" in sources and history and not (history.ids_checked or history.timing_checked)
    proviso = ", provided that the history holds none of these" if is_unchecked else ""
    return [
        Heading("Recalibration"),
        Paragraph(
            "Recalibration corrects each probability, by a smooth curve (Platt) or by steps (isotonic). Each is judged "
            f"only on records that it was not fitted to{proviso}. Other sections score the forecasts as issued."
        ),
        table_of(
            "Scores after recalibration, out of sample",
            Column("Model", names, "l") if len(cohort.results.models) > 1 else None,
            Column("Method", [each.method.capitalize() for each in tried], "l"),
            Column("Fitted on", [_source(cohort, each) for each in tried], "l"),
            figures("Score", [each.brier.value for each in tried]),
            estimates("Change", [each.difference for each in tried], signed, 0),
            Column("Reading", [_reading(each) for each in tried], "l"),
            note=note,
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
