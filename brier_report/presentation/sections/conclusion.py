"""The conclusion: the one comparison that was made, and its scope."""

from brier_report.base.text import counted, named
from brier_report.presentation.evaluated import EvaluatedCohort
from brier_report.presentation.sections.no_finding import why_no_finding
from brier_report.presentation.words import FAULTS, amount, compared, interval, plain, score, signed

_ASSUMING = {
    "independent": "if the records are independent",
    "clustered": "if the clusters are independent",
    "serial": "allowing for dependence over time",
}


def conclusion(cohort: EvaluatedCohort) -> str:
    counts = cohort.results.counts
    if not cohort.has_score:
        cause = "carries any weight" if counts.scored else "can be scored"
        return f"No record of the {counts.records:,} here {cause}, so there is no Brier score and no comparison."
    return " ".join(filter(None, [_comparison(cohort), _strength(cohort), _own_rate(cohort), _bias(cohort)]))


def _comparison(cohort: EvaluatedCohort) -> str:
    counts, model, baseline = cohort.results.counts, cohort.model, cohort.headline
    scope = counted(counts.scored, "scored record", spelt=counts.scored == counts.records)
    if counts.scored < counts.records:
        verb = "is" if counts.scored == 1 else "are"
        scope = f"the {counts.scored:,} of {counts.records:,} records that {verb} scored"
    whose = f" of {named(model.name)}" if len(cohort.results.models) > 1 else ""
    kind = "weighted Brier score" if cohort.results.uncertainty.weighted else "Brier score"
    ours, theirs, size = compared(model, baseline, as_fractions=not cohort.has_intervals)
    opening = f"On {scope}, under the {cohort.convention.name} convention, the {kind}{whose} is {ours}"
    gap = baseline.difference.value or 0
    if not gap:
        return f"{opening}, the same as that of {cohort.baseline_name}."
    return f"{opening}, {'lower' if gap < 0 else 'higher'} by {size} than the {theirs} of {cohort.baseline_name}."


def _strength(cohort: EvaluatedCohort) -> str:
    baseline, results = cohort.headline, cohort.results
    if not cohort.has_intervals:
        claim = f"With {results.uncertainty.why_none}, this is arithmetic on these records and supports no wider claim"
    elif baseline.verdict is None and baseline.difference.se != 0:
        claim = f"The difference has no interval ({baseline.difference.why_no_interval}), so it supports no wider claim"
    elif baseline.verdict is None:
        unit = {"independent": "record", "clustered": "cluster", "serial": "date"}[results.uncertainty.kind]
        claim = f"The difference does not vary from {unit} to {unit}, so it has no interval"
    else:
        claim = f"The {cohort.level} interval of the difference, {interval(baseline.difference, signed, 0)}, "
        assuming = _ASSUMING[results.uncertainty.kind]
        claim += {
            "lower": f"lies below zero: {assuming}, chance is an unlikely reason for the forecasts’ lead",
            "higher": f"lies above zero: {assuming}, chance is an unlikely reason for the baseline’s lead",
            "unclear": "includes zero, so these records do not show that either is more accurate",
        }[baseline.verdict]
    if cohort.is_provisional:
        claim += f"; it is provisional, because {cohort.why_provisional}"
    return f"{claim}."


def _own_rate(cohort: EvaluatedCohort) -> str:
    own = cohort.own_rate
    if own is cohort.headline or (own.difference.value or 0) < 0:
        return ""
    return (
        f"The forecasts do not beat a constant set after the fact to these records’ own {cohort.base_rate}, "
        f"which scores {score(own.brier.value)}."
    )


def _bias(cohort: EvaluatedCohort) -> str:
    """The one verdict that records too few for an interval can bear."""
    if not (cohort.is_only_total_tested and cohort.bias):
        return ""
    results, observed = cohort.results, counted(cohort.results.counts.events, "event")
    if results.uncertainty.weighted:
        observed = f"{_events(results.observed_events)} weighted events"
    text = (
        f"A separate test needs no minimum of events, and finds the forecasts {FAULTS[cohort.bias]} on the whole: "
        f"{observed} against {_events(cohort.model.expected_events.value or 0)} expected, a gap that chance is "
        f"unlikely to explain, {_ASSUMING[results.uncertainty.kind]}."
    )
    why = why_no_finding(cohort, cohort.bias)
    return f"{text} That is the test taken alone. It is not a finding, because {why}." if why else text


def _events(number: float) -> str:
    return plain(number, digits=3) if number < 10 else amount(number)
