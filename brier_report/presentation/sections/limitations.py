"""What was found wrong, and then what this cohort's own facts say against trusting its figures."""

from collections.abc import Iterator

from brier_report.base.text import are, counted, joined, named
from brier_report.presentation import found
from brier_report.presentation.blocks import Block, Bullets, Heading, Paragraph
from brier_report.presentation.evaluated import EvaluatedCohort
from brier_report.presentation.words import amount, percent
from brier_report.results import Counts

ALWAYS = (
    "A low Brier score does not prove that the probabilities are calibrated (that 30% means 30%), nor that acting on "
    "them brings any benefit."
)

_MUCH_LEFT_OUT = 0.05  # of the records
_FEW_EVENTS = 50
_FEW_DEGREES_OF_FREEDOM = 20


def blocks(cohort: EvaluatedCohort) -> list[Block]:
    listed: list[Block] = [Heading("Limitations")]
    leading = found.leading(cohort.results.findings)
    if findings := [each for each in cohort.results.findings if each.severity != "good" or each not in leading]:
        listed.append(found.block(findings))
    listed.append(Bullets([*warnings(cohort), *_cautions(cohort), *_unstated(cohort), ALWAYS], numbered=True))
    if cohort.params.limitations:
        listed += [Paragraph("The author adds:"), Bullets(cohort.params.limitations)]
    return listed


def warnings(cohort: EvaluatedCohort) -> Iterator[str]:
    """Those serious enough for the first page."""
    params = cohort.params
    if not cohort.has_score:
        yield "There is no score. That is not a score of 0."
    if params.forecasts.held_out is False:
        yield "The author states that these records were used to fit the model, so the score is likely to flatter it."
    if params.forecasts.method == "verbal_confidence":
        yield (
            "The probabilities are stated confidence. Nothing here validates such statements as probabilities on "
            "other questions or prompts."
        )
    if cohort.is_provisional and cohort.has_score:
        yield (
            f"This is provisional, and not the final score: {cohort.why_provisional}. If events resolve sooner than "
            "non-events, the scored records overstate their rate."
        )
    if _is_much_left_out(cohort.results.counts):
        yield from _left_out(cohort.results.counts)


def _is_much_left_out(counts: Counts) -> bool:
    return counts.void + counts.no_forecast + counts.invalid >= _MUCH_LEFT_OUT * counts.records


def _left_out(counts: Counts) -> Iterator[str]:
    left_out = {"void": counts.void, "without a forecast": counts.no_forecast, "invalid": counts.invalid}
    if parts := [f"{are(n, 'record')} {status} ({percent(n / counts.records)})" for status, n in left_out.items() if n]:
        yield f"{joined(parts)}. The score leaves out such records, and does not speak for them."


def _cautions(cohort: EvaluatedCohort) -> Iterator[str]:
    params, counts, uncertainty = cohort.params, cohort.results.counts, cohort.results.uncertainty
    unit = "cluster" if uncertainty.kind == "clustered" else "record"
    if cohort.has_score:
        yield from _about_numbers(cohort, unit)
    freedom = uncertainty.degrees_of_freedom
    if freedom and freedom < _FEW_DEGREES_OF_FREEDOM and (uncertainty.weighted or uncertainty.kind != "independent"):
        few = f"The {unit}s are few, or a few of them carry the weight"
        cause = "The series is short for its dependence" if uncertainty.kind == "serial" else few
        yield f"{cause}: the intervals rest on {counted(freedom, 'degree')} of freedom, and may be too narrow."
    if params.forecasts.held_out is None:
        yield (
            "It is not stated that these records were held out from fitting. If they were not, the score is likely "
            "to flatter the model."
        )
    if params.forecasts.method == "transformed_score":
        yield (
            "The probabilities are a transformed score, so the Brier score judges the transformation as well as the "
            "score."
        )
    if counts.pending and params.has_window:
        yield (
            f"{are(counts.pending, 'record')} pending ({percent(counts.pending / counts.records)}), so the score can "
            "still move."
        )
    if counts.unmatched_outcomes:
        yield (
            f"{are(counts.unmatched_outcomes, 'outcome row')} without a forecast in the input files. The forecasts "
            "may not cover the whole population."
        )
    if cohort.has_score:
        yield from _about_baselines(cohort)
    if cohort.has_intervals and uncertainty.kind == "independent":
        yield (
            "The intervals treat records as independent. If records share a customer, a day or an event, the "
            "intervals may be far too narrow."
        )
    if not _is_much_left_out(counts):
        yield from _left_out(counts)
    if not cohort.manifest.has_ids:
        yield "Records have no id. They are known by their row, so repeats cannot be found."


def _about_numbers(cohort: EvaluatedCohort, unit: str) -> Iterator[str]:
    uncertainty = cohort.results.uncertainty
    classes = f"{counted(uncertainty.event_units, unit)} with the event and {uncertainty.non_event_units:,} without"
    fewest: float = min(uncertainty.event_units, uncertainty.non_event_units)
    events, non_events = uncertainty.effective_events, uncertainty.effective_non_events
    if fewest and events is not None and non_events is not None:
        classes += f" (worth {amount(events)} and {amount(non_events)} of equal weight)"
        fewest = round(min(events, non_events), 1)  # as it is shown
    if not cohort.has_intervals:
        numbers = f": {classes}" if cohort.has_event_rate else ""
        text = f"There are {uncertainty.why_none}, so there is no interval, and no verdict against a baseline{numbers}."
        if cohort.is_only_total_tested:
            text += " The number of events is still tested against the number that the forecasts expect."
        yield text
    elif 0 < fewest < _FEW_EVENTS:
        yield f"With only {classes}, the intervals are approximate and may be too narrow."


def _about_baselines(cohort: EvaluatedCohort) -> Iterator[str]:
    history = cohort.manifest.history
    if cohort.headline.kind == "default":
        yield (
            "No baseline was declared. The constant 0.5 that stands in is easy to beat when the event is rare or "
            "common."
        )
    elif cohort.headline.kind == "own_rate":
        yield (
            f"No baseline was declared. These records’ own {cohort.base_rate} stands in, fitted after the fact. "
            "Beating it does not show that the forecasts beat a rule that could be used in their place."
        )
    elif cohort.headline.kind != "history" and not cohort.headline.basis:
        yield (
            f"How {cohort.baseline_name} was chosen is not stated. One chosen after seeing the outcomes is no fair "
            "test."
        )
    if history and history.pooled:
        yield "This cohort has no history of its own, so the pooled history stands in."
    if history and history.event.casefold() != cohort.params.event.statement.casefold():
        yield f"The history words its event differently: {named(history.event)}. It may not be the same event."
    if history and not history.timing_checked and not history.ids_checked:
        yield "Without ids on both sides, nothing shows that the history leaves out the records under evaluation."
    if history and not history.timing_checked:
        yield "The dates do not show that every outcome in the history was knowable before the first forecast here."


def _unstated(cohort: EvaluatedCohort) -> Iterator[str]:
    params, event = cohort.params, cohort.params.event
    stated = {
        "what one record is": event.unit,
        "the population": event.population,
        "the prediction moment": event.prediction_moment,
        "the horizon": params.has_window or event.closed,
        "how the probabilities were made": params.forecasts.method,
        "the rubric": event.rubric,
        "where the outcomes come from": params.outcomes.provenance,
        "the proposed use": params.proposed_use,
    }
    if missing := [name for name, given in stated.items() if not given]:
        yield f"The author has not stated {joined(missing, 'or')}."
