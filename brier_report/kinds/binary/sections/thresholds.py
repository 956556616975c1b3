"""What acting at each declared threshold would have done, and a threshold for the reader to move."""

from brier_report.base.text import named, sentence
from brier_report.presentation.blocks import Block, Chart, Column, Figures, Heading, Paragraph, Slider, table_of
from brier_report.presentation.evaluated import EvaluatedCohort
from brier_report.presentation.figures import curves
from brier_report.presentation.sections.models import MOST_DRAWN
from brier_report.presentation.words import NOT_STATED, Format, percent, plain, score, stacked
from brier_report.results import Decision, Estimate


def blocks(cohort: EvaluatedCohort) -> list[Block]:
    return [*_declared(cohort), *_to_explore(cohort)]


def _to_explore(cohort: EvaluatedCohort) -> list[Block]:
    own = cohort.model.curves
    if own is None or own.events_caught is None or own.false_alarms is None:
        return []
    steps = own.events_caught.x
    caught, alarms = ([round(count) for count in curve.y] for curve in (own.events_caught, own.false_alarms))
    events, non_events = caught[0], alarms[0]  # a threshold of 0 acts on every record
    readings = {
        "Events caught": caught,
        "False alarms": alarms,
        "Events missed": [events - count for count in caught],
        "Rightly left alone": [non_events - count for count in alarms],
    }
    note = (
        f"What acting on each forecast of {named(cohort.model.name)} at or above a threshold would have done. "
        "A threshold picked by looking at these records may do less well on new ones."
    )
    if cohort.results.uncertainty.weighted:
        note += " These are counts of records, without their weights."
    declared = [each.at for each in cohort.model.thresholds]
    first = declared[0] if declared else steps[-1] / 2
    slider = Slider(
        "Try a threshold",
        note,
        "Threshold",
        [plain(at) for at in steps],
        [(label, [f"{count:,}" for count in counts]) for label, counts in readings.items()],
        start=min(range(len(steps)), key=lambda place: abs(steps[place] - first)),
    )
    return [slider]


def _declared(cohort: EvaluatedCohort) -> list[Block]:
    decisions, own = cohort.model.thresholds, cohort.model.curves
    if not decisions or own is None:
        return []
    threshold = Column("Threshold", [plain(each.at) for each in decisions], "l", values=[e.at for e in decisions])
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
            _rates("Precision", [each.precision for each in decisions]),
            _rates("Recall", [each.recall for each in decisions]),
            _rates("Specificity", [each.specificity for each in decisions]),
            _rates("NPV", [each.npv for each in decisions]),
            _rates("Net benefit", [each.net_benefit for each in decisions], score),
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


def _rates(header: str, rates: list[Estimate], write: Format = percent) -> Column:
    return Column(header, [stacked(rate, write) for rate in rates], values=[rate.value for rate in rates])


def _undefined(decisions: list[Decision]) -> list[str]:
    rates = (rate for e in decisions for rate in (e.precision, e.recall, e.specificity, e.npv, e.net_benefit))
    return [sentence(f"a dash means that {why}") for why in dict.fromkeys(rate.why for rate in rates) if why]
