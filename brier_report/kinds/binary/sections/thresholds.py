"""What acting at each declared threshold would have done."""

from brier_report.base.text import named, sentence
from brier_report.presentation.blocks import Block, Chart, Column, Figures, Heading, Paragraph, table_of
from brier_report.presentation.figures import curves
from brier_report.presentation.sections.evaluated import EvaluatedCohort
from brier_report.presentation.sections.models import MOST_DRAWN
from brier_report.presentation.words import NOT_STATED, percent, plain, stacked
from brier_report.results import Decision


def blocks(cohort: EvaluatedCohort) -> list[Block]:
    decisions, own = cohort.model.thresholds, cohort.model.curves
    if not decisions or own is None:
        return []
    threshold = Column("Threshold", [plain(each.at) for each in decisions], "l")
    meanings = (
        "Precision: the share of records acted on that had the event. Recall: the share of events acted on. "
        "Specificity: the share of non-events left alone. NPV: the share of records left alone that had no event. "
        "Net benefit: events caught per record, less false alarms weighed at the threshold’s odds."
    )
    found: list[Block] = [
        Heading("Thresholds"),
        Paragraph(
            "A threshold turns a probability into an action, taken when the forecast is at or above it. These "
            "thresholds are the author’s. They play no part in the score, and this report does not recommend one."
        ),
        table_of(
            f"Records at each threshold of {named(cohort.model.name)}",
            threshold,
            Column("Purpose", [each.purpose or NOT_STATED for each in decisions], "l"),
            Column("Events caught", [f"{each.true_positives:,}" for each in decisions]),
            Column("False alarms", [f"{each.false_positives:,}" for each in decisions]),
            Column("Events missed", [f"{each.false_negatives:,}" for each in decisions]),
            Column("Rightly left alone", [f"{each.true_negatives:,}" for each in decisions]),
        ),
        table_of(
            "Rates at each threshold",
            threshold,
            Column("Precision", [stacked(each.precision, percent) for each in decisions]),
            Column("Recall", [stacked(each.recall, percent) for each in decisions]),
            Column("Specificity", [stacked(each.specificity, percent) for each in decisions]),
            Column("NPV", [stacked(each.npv, percent) for each in decisions]),
            Column("Net benefit", [stacked(each.net_benefit) for each in decisions]),
            note=" ".join([cohort.interval_note + meanings, *_undefined(decisions)]),
        ),
    ]
    if cohort.has_intervals:
        models, marks = cohort.results.models[:MOST_DRAWN], [each.at for each in decisions]
        drawn = [(model.name, model.curves.net_benefit) for model in models if model.curves]
        chart = Chart(
            "decision_curve",
            lambda: curves.decision_curve(drawn, own.net_benefit_of_all, marks, own.spread.x[-1]),
            "Decision curve. Forecasts are worth following at a threshold where their curve is above both acting on "
            "all and acting on none, if that threshold reflects the real costs. Dotted uprights mark the declared "
            "thresholds.",
            "Net benefit at each threshold, beside acting on all records and on none.",
        )
        found.append(Figures([chart]))
    return found


def _undefined(decisions: list[Decision]) -> list[str]:
    rates = (rate for e in decisions for rate in (e.precision, e.recall, e.specificity, e.npv, e.net_benefit))
    return [sentence(f"a dash means that {why}") for why in dict.fromkeys(rate.why for rate in rates) if why]
