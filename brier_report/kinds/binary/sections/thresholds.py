"""What acting at each declared threshold would have done."""

from brier_report.base.text import named, sentence
from brier_report.presentation.blocks import Block, Chart, Figures, Heading, Paragraph, Table
from brier_report.presentation.figures import curves
from brier_report.presentation.sections.evaluated import EvaluatedCohort
from brier_report.presentation.sections.models import MOST_DRAWN
from brier_report.presentation.words import NOT_STATED, percent, plain, stacked
from brier_report.results import Decision


def blocks(cohort: EvaluatedCohort) -> list[Block]:
    decisions, own = cohort.model.thresholds, cohort.model.curves
    if not decisions or own is None:
        return []
    counts = [
        [
            plain(each.at),
            each.purpose or NOT_STATED,
            *(
                f"{count:,}"
                for count in (each.true_positives, each.false_positives, each.false_negatives, each.true_negatives)
            ),
        ]
        for each in decisions
    ]
    rates = [
        [
            plain(each.at),
            *(stacked(rate, percent) for rate in (each.precision, each.recall, each.specificity, each.npv)),
            stacked(each.net_benefit),
        ]
        for each in decisions
    ]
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
        Table(
            f"Records at each threshold of {named(cohort.model.name)}",
            ["Threshold", "Purpose", "Events caught", "False alarms", "Events missed", "Rightly left alone"],
            "llrrrr",
            counts,
        ),
        Table(
            "Rates at each threshold",
            ["Threshold", "Precision", "Recall", "Specificity", "NPV", "Net benefit"],
            "lrrrrr",
            rates,
            " ".join([cohort.interval_note + meanings, *_undefined(decisions)]),
        ),
    ]
    if cohort.has_intervals:
        drawn = [(model.name, model.curves.net_benefit) for model in cohort.results.models[:MOST_DRAWN] if model.curves]
        chart = Chart(
            "decision_curve",
            lambda: curves.decision_curve(
                drawn, own.net_benefit_of_all, [each.at for each in decisions], own.spread.x[-1]
            ),
            "Decision curve. Forecasts are worth following at a threshold where their curve is above both acting on "
            "all and acting on none, if that threshold reflects the real costs. Dotted uprights mark the declared "
            "thresholds.",
            "Net benefit at each threshold, beside acting on all records and on none.",
        )
        found.append(Figures([chart]))
    return found


def _undefined(decisions: list[Decision]) -> list[str]:
    reasons = (
        rate.why
        for each in decisions
        for rate in (each.precision, each.recall, each.specificity, each.npv, each.net_benefit)
    )
    return [sentence(f"a dash means that {why}") for why in dict.fromkeys(reasons) if why]
