"""How many events the forecasts expected, and how many the pending records should bring."""

from brier_report.base.text import counted, joined, named
from brier_report.presentation.blocks import Block, Column, Heading, Paragraph, Table, table_of
from brier_report.presentation.columns import figures
from brier_report.presentation.evaluated import EvaluatedCohort
from brier_report.presentation.words import ABSENT, amount, in_prose, interval, percent, ratio
from brier_report.results import Adjustment, CertainForecasts, Estimate


def blocks(cohort: EvaluatedCohort) -> list[Block]:
    results = cohort.results
    if not results.pending:
        return []
    paragraphs = [_coming(cohort), *([_so_far(cohort)] if cohort.has_score else [])]
    weak = {column for each in results.findings if each.code == "weak_group" for column in each.where or ()}
    columns = dict.fromkeys(line.column for line in results.workload)
    if biased := [named(column) for column in columns if column and column in weak]:
        paragraphs[0] += f" The count is not split by {joined(biased, 'or')}: a weak group has a bias of its own."
    tables = [_table(cohort, column) for column in columns if column not in weak]
    return [Heading("Expected workload"), *map(Paragraph, paragraphs), *tables]


def _adjustment(cohort: EvaluatedCohort) -> Adjustment | None:
    """None where the scored records cannot correct the forecasts."""
    return None if cohort.model.adjusted_pending_events.value is None else cohort.model.pending_adjustment


def _coming(cohort: EvaluatedCohort) -> str:
    model, adjustment = cohort.model, _adjustment(cohort)
    opening = f"The {counted(cohort.results.counts.pending, 'pending record')} should bring"
    if adjustment:
        sentences = [
            f"{opening} {_events(cohort, model.adjusted_pending_events)}.",
            *_correction(cohort, adjustment),
        ]
    else:
        sentences = [
            f"{opening} {_events(cohort, model.expected_pending_events)}, if the forecasts are calibrated.",
            f"That is not corrected for any bias, because {model.adjusted_pending_events.why}.",
        ]
    if cohort.params.has_window:
        sentences.append("The count includes events that have already occurred in open windows.")
    return " ".join(sentences)


def _events(cohort: EvaluatedCohort, coming: Estimate) -> str:
    text = f"{amount(coming.value)} {'weighted events' if cohort.results.uncertainty.weighted else 'events'}"
    return text if coming.low is None else f"{text}, with a {cohort.level} range of {interval(coming, amount)}"


def _correction(cohort: EvaluatedCohort, adjustment: Adjustment) -> list[str]:
    shift, plain_sum = adjustment.intercept, amount(cohort.model.expected_pending_events.value)
    issued = f" issued from {adjustment.since} on" if adjustment.since else ""
    sentences = []
    if shift.low is not None and shift.high is not None:
        basis = f"{counted(adjustment.records, 'scored record')}{issued}"
        if cohort.model.certain_forecasts:
            basis += " with a forecast other than 0 or 1"
        reading, outlook = _reading(shift.low, shift.high)
        # With a second correction, the shift alone does not say which way the count moves.
        ending = "" if adjustment.certain else f", so {outlook} their plain sum of {plain_sum}"
        sentences += [
            f"On the {basis}, the forecasts {reading}{ending}.",
            f"The count is corrected by those records’ bias, a shift of {in_prose(shift, ratio)} in log odds.",
        ]
    if adjustment.certain:
        sentences += [_certain(each, issued) for each in adjustment.certain]
        sentences.append(f"The plain sum of the forecasts is {plain_sum}.")
    correction = "those corrections" if adjustment.certain else "that shift"
    sentences.append(f"The range allows for the error of {correction}, but not for a bias that changes.")
    if cohort.is_provisional:
        sentences.append("If events resolve sooner than non-events, the scored records overstate what is to come.")
    return sentences


def _reading(low: float, high: float) -> tuple[str, str]:
    """What the intercept's interval says of the forecasts, and of the count to come."""
    if low > 0:
        return "were too low", "expect more than"
    if high < 0:
        return "were too high", "expect fewer than"
    return "showed no clear bias either way", "the count may fall on either side of"


def _certain(certain: CertainForecasts, issued: str) -> str:
    pending = f"the {counted(certain.pending, 'pending forecast')} of {certain.forecast}"
    if not certain.records:
        return f"No scored record{issued} had a forecast of {certain.forecast}, so nothing corrects {pending}."
    return (
        f"On the {counted(certain.records, 'scored record')}{issued} with a forecast of {certain.forecast}, the event "
        f"rate was {percent(certain.rate.value)}, and that rate stands in for {pending}."
    )


def _so_far(cohort: EvaluatedCohort) -> str:
    results = cohort.results
    observed = f"{results.counts.events:,} observed"
    if results.uncertainty.weighted:
        observed = f"{amount(results.observed_events)} observed, both weighted"
    return (
        f"On the scored records, the forecasts add up to {amount(cohort.model.expected_events.value)} expected events, "
        f"against {observed}."
    )


def _table(cohort: EvaluatedCohort, column: str | None) -> Table:
    lines = [line for line in cohort.results.workload if line.column == column]
    is_adjusted = _adjustment(cohort) is not None
    leading = [line.adjusted if is_adjusted else line.expected for line in lines]
    ranges = Column(
        f"{cohort.level} range",
        [interval(each, amount) or ABSENT for each in leading],
        values=[each.low for each in leading],
    )
    note = "Every row has the whole cohort’s correction, so the rows add up to its total." if is_adjusted else ""
    if is_adjusted and column:
        note += " A segment with a bias of its own can fall outside its range."
    return table_of(
        f"Expected events by {named(column) if column else 'when the window ends'}",
        Column(column or "Window ends", [line.value for line in lines], "l"),
        Column("Pending", [f"{line.pending:,}" for line in lines], values=[line.pending for line in lines]),
        figures("Expected events", [each.value for each in leading], amount),
        ranges if any(each.low is not None for each in leading) else None,
        figures("Plain sum", [line.expected.value for line in lines], amount) if is_adjusted else None,
        note=note,
    )
