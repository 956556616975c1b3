"""Whether events got higher forecasts than non-events."""

from brier_report.presentation.blocks import Block, Chart, Figures, Heading, Paragraph
from brier_report.presentation.evaluated import EvaluatedCohort
from brier_report.presentation.figures import curves
from brier_report.presentation.words import area, in_prose, percent


def blocks(cohort: EvaluatedCohort) -> list[Block]:
    model, prevalence = cohort.model, cohort.results.prevalence.value or 0
    if not (model.curves and (roc := model.curves.roc) and (precision := model.curves.precision_recall)):
        return []
    text = (
        f"The AUC is {in_prose(model.auc, area, 0.5)}: how often an event got a higher forecast than a non-event. 0.5 "
        "is chance, and 1 is perfect. It judges only the forecasts’ order, and not their values."
    )
    if len(roc.x) <= 2:  # the diagonal
        return [Heading("Discrimination"), Paragraph(text)]
    if why_none := cohort.results.uncertainty.why_none:
        text += f" With {why_none}, it describes these records only, and no curve is drawn."
        return [Heading("Discrimination"), Paragraph(text)]
    charts = [
        Chart(
            "roc",
            lambda: curves.against_diagonal([(model.name, roc)], *curves.ROC_AXES),
            "ROC curve. Each point is one threshold. The further above the diagonal, the better the order.",
            f"ROC curve, with an area of {area(model.auc.value)} under it.",
        ),
        Chart(
            "precision_recall",
            lambda: curves.precision_recall([(model.name, precision)], prevalence),
            f"Precision and recall. The dashed line is the event rate, {percent(prevalence)}, which random alerts "
            "would reach.",
            f"Precision-recall curve, with an average precision of {area(model.average_precision.value)}.",
        ),
    ]
    return [Heading("Discrimination"), Paragraph(text), Figures(charts)]
