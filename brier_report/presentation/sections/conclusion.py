"""The conclusion: the one comparison that was made, and its scope."""

from brier_report.base.text import counted, named
from brier_report.presentation.sections.subject import Subject
from brier_report.presentation.words import exact, interval, score, signed

_ASSUMING = {
    "independent": "if the records are independent",
    "clustered": "if the clusters are independent",
    "serial": "allowing for dependence over time",
}


def conclusion(subject: Subject) -> str:
    counts = subject.results.counts
    if not subject.has_score:
        cause = "carries any weight" if counts.scored else "can be scored"
        return f"No record of the {counts.records:,} here {cause}, so there is no Brier score and no comparison."
    return " ".join(filter(None, [_comparison(subject), _strength(subject), _own_rate(subject)]))


def _comparison(subject: Subject) -> str:
    counts, model, baseline = subject.results.counts, subject.model, subject.headline
    scope = counted(counts.scored, "scored record", spelt=counts.scored == counts.records)
    if counts.scored < counts.records:
        scope = (
            f"the {counts.scored:,} of {counts.records:,} records that {'is' if counts.scored == 1 else 'are'} scored"
        )
    whose = f" of {named(model.name)}" if len(subject.results.models) > 1 else ""
    kind = "weighted Brier score" if subject.results.uncertainty.weighted else "Brier score"
    fractions = not subject.has_intervals
    ours = exact(model.brier.value, model.brier_exact if fractions else None)
    theirs = exact(baseline.brier.value, baseline.brier_exact if fractions else None)
    opening = f"On {scope}, under the {subject.convention.name} convention, the {kind}{whose} is {ours}"
    gap = baseline.difference.value or 0
    if not gap:
        return f"{opening}, the same as that of {subject.baseline_name}."
    size = exact(abs(gap), (baseline.difference_exact or "").lstrip("-") if fractions else None)
    return f"{opening}, {'lower' if gap < 0 else 'higher'} by {size} than the {theirs} of {subject.baseline_name}."


def _strength(subject: Subject) -> str:
    baseline, results = subject.headline, subject.results
    if not subject.has_intervals:
        claim = f"With {results.uncertainty.why_none}, this is arithmetic on these records and supports no wider claim"
    elif baseline.verdict is None and baseline.difference.se != 0:
        claim = f"The difference has no interval ({baseline.difference.why_no_interval}), so it supports no wider claim"
    elif baseline.verdict is None:
        unit = {"independent": "record", "clustered": "cluster", "serial": "date"}[results.uncertainty.kind]
        claim = f"The difference does not vary from {unit} to {unit}, so it has no interval"
    else:
        claim = f"The {subject.level} interval of the difference, {interval(baseline.difference, signed, 0)}, "
        assuming = _ASSUMING[results.uncertainty.kind]
        claim += {
            "lower": f"lies below zero: {assuming}, chance is an unlikely reason for the forecasts’ lead",
            "higher": f"lies above zero: {assuming}, chance is an unlikely reason for the baseline’s lead",
            "unclear": "includes zero, so these records do not show that either is more accurate",
        }[baseline.verdict]
    if subject.is_provisional:
        claim += f"; it is provisional, because {subject.why_provisional}"
    return f"{claim}."


def _own_rate(subject: Subject) -> str:
    own = subject.own_rate
    if own is subject.headline or (own.difference.value or 0) < 0:
        return ""
    return (
        "The forecasts do not beat a constant set after the fact to these records’ own event rate, "
        f"which scores {score(own.brier.value)}."
    )
