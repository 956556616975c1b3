"""The method note: exactly what was scored, and how."""

from brier_report.base.text import joined, named
from brier_report.params.schema import Above
from brier_report.params.values import horizon_in_words
from brier_report.presentation.blocks import Block, Facts, Heading, Paragraph
from brier_report.presentation.evaluated import EvaluatedCohort, filters
from brier_report.presentation.words import NOT_STATED, any_of, score

_FORMULA = "The mean of (p − y)² over the scored records: p is the probability, and y is 1 or 0."
_TWO_COLUMNS = "Adding the error of the opposite label gives twice this score"
_METHODS = {
    "classifier": "A classifier’s probability",
    "transformed_score": "A score transformed to a probability",
    "verbal_confidence": "A confidence stated in words or numbers",
    "judgement": "Human judgement",
    "market": "A market price",
}


def blocks(cohort: EvaluatedCohort) -> list[Block]:
    params, event = cohort.params, cohort.params.event
    brier = cohort.model.brier.value
    doubled = f": {score(2 * brier)} here" if brier is not None else ""
    pairs = [
        ("Event", event.statement),
        ("Outcome labels", _labels(cohort)),
        ("One record is", event.unit or NOT_STATED),
        ("Population", event.population or NOT_STATED),
        ("Rows used", filters(cohort)),
        ("Prediction moment", event.prediction_moment or NOT_STATED),
        ("Horizon", _horizon(cohort)),
        ("Probability", _probability(cohort)),
        ("Rubric", event.rubric or NOT_STATED),
        ("Outcome provenance", params.outcomes.provenance or NOT_STATED),
        ("Proposed use", params.proposed_use or NOT_STATED),
        ("Formula", _FORMULA),
        ("Weighting", _weighting(cohort)),
        ("Two-column form", f"{_TWO_COLUMNS}{doubled}."),
        ("Rounding", "The score is exact from the decimals as written, and rounded only for display."),
    ]
    return [
        Heading("Method note"),
        Paragraph(
            "The Brier score is the average squared gap between each probability and what happened. Forecasts that "
            "are always certain and right score 0. Saying 0.5 every time scores 0.25."
        ),
        Facts([(label, text) for label, text in pairs if text]),
    ]


def _labels(cohort: EvaluatedCohort) -> str:
    event, outcomes, labels = cohort.params.event, cohort.params.outcomes, cohort.manifest.labels
    where = f"In {named(outcomes.outcome or '')}"
    if not outcomes.outcome:
        text = "Each event that is listed counts as 1."
    elif isinstance(event.positive, Above):
        text = f"{where}, an amount above {event.positive.above:f} counts as 1, and any other as 0."
        text += f" {any_of(event.negative)} counts as 0." if event.negative else ""
    else:
        text = f"{where}, {any_of(labels.positive)} means the event and counts as 1"
        text += f"; {any_of(labels.negative)} counts as 0" if labels.negative else ""
        text += ", being the only other label in the file." if labels.negative_inferred else "."
    if event.void:
        text += f" {any_of(event.void)} is void."
    if outcomes.absent == "negative":
        text += " A record whose window ended with no event listed counts as 0."
    if outcomes.absent == "negative" and outcomes.complete:
        text += " The author states that no event is missing, so that was not checked."
    if outcomes.exact_ids:
        text += " The author states that ids which merely look alike are different records."
    if (row := cohort.results.worked_row) and row.label:
        text += f" For example, {cohort.record(row.id)} has {named(row.label)} and counts as {row.outcome}."
    return text


def _horizon(cohort: EvaluatedCohort) -> str:
    event, forecasts, as_of = cohort.params.event, cohort.params.forecasts, cohort.manifest.as_of
    if event.horizon:
        text = f"{horizon_in_words(event.horizon)} from {named(forecasts.window_from or forecasts.issued_at or '')}."
    elif forecasts.window_to:
        text = f"Until each record’s {named(forecasts.window_to)}."
    else:
        return "The author states that every window has ended." if event.closed else NOT_STATED
    if as_of:
        text += f" A window that is still open at {as_of} is pending, even if its event has already occurred."
    if event.recurring:
        text += " The event can recur, so each forecast looks only at the events inside its own window."
    calendar = "A time with no offset is in UTC, and meets a date on the day written in it"
    if zone := cohort.params.timezone:
        calendar = f"Days and times with no offset are those of {zone}"
    return f"{text} {calendar}. A date with no time stands for its whole day, and both ends are included."


def _probability(cohort: EvaluatedCohort) -> str:
    forecasts = cohort.params.forecasts
    source = f"rows of {named(forecasts.model)}" if forecasts.model else "column"
    text = f"{named(cohort.model.name)} ({source}){', written in percent' if forecasts.scale == 'percent' else ''}. "
    text += f"{_METHODS[forecasts.method]}." if forecasts.method else f"How it was made is {NOT_STATED}."
    if forecasts.scale == "percent" and forecasts.scale_confirmed:
        text += " The author states that values up to 1 are percentages too."
    if forecasts.complement:
        text += (
            f" {joined([*map(named, forecasts.complement)])} gave the opposite label’s probability, so 1 − p is used."
        )
    return text + (" The author states that these records were not used to fit it." if forecasts.held_out else "")


def _weighting(cohort: EvaluatedCohort) -> str:
    column, size = cohort.params.forecasts.weight, cohort.results.uncertainty.effective_size
    if not column:
        return "Every scored record counts equally."
    text = f"Means and rates use the sampling weights in {named(column)}; counts of records do not."
    return text + (f" The effective number of records is {size:,.0f}." if size else "")
