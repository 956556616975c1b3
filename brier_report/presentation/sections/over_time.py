"""The model under review by the period in which its forecasts were issued."""

from brier_report.presentation.blocks import Block, Chart, Figures, Heading, Paragraph
from brier_report.presentation.evaluated import EvaluatedCohort
from brier_report.presentation.figures import groups
from brier_report.presentation.sections.segments import findings, table


def blocks(cohort: EvaluatedCohort) -> list[Block]:
    periods, period = cohort.model.periods, cohort.results.timing.period
    if not periods or not period or not (cohort.has_intervals or any(each.flags for each in periods)):
        return []
    names = [each.value for each in periods]
    baseline = [(each.brier.value or 0) - (each.difference.value or 0) for each in periods]
    scores = ("Forecasts", [each.brier for each in periods]), ("Baseline", baseline)
    is_flagged = any(each.flags for each in periods)
    values = "The table below has the values." if is_flagged else f"No {period} is flagged."
    rate = "Event rate", [each.prevalence for each in periods]
    forecast = "Mean forecast", [each.mean_forecast for each in periods]
    score_chart = Chart(
        "score_over_time",
        lambda: groups.trend(names, "Brier score", *scores),
        f"The score by {period}, with {cohort.level} intervals where there are enough events. Watch its gap from "
        "the baseline.",
        f"Brier score of the forecasts and of the baseline by {period}. {values}",
    )
    rate_chart = Chart(
        "rate_over_time",
        lambda: groups.trend(names, "Probability", rate, forecast),
        "The event rate and the mean forecast. A gap that opens and lasts suggests drift.",
        f"Event rate and mean forecast by {period}. {values}",
    )
    return [
        Heading("Over time"),
        Paragraph(
            f"By {period} of issue, the score moves with the {cohort.base_rate}, even when the forecasts are as good "
            f"as ever. {findings(cohort, periods, period)}"
        ),
        Figures([score_chart, rate_chart] if cohort.has_event_rate else [score_chart]),
        *([table(cohort, f"By {period} of issue", period.capitalize(), periods)] if is_flagged else []),
    ]
