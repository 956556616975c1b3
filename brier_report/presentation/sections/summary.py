"""The first screen: which event, which records, what score, against what, and what not to conclude."""

from brier_report.base.text import counted, joined, named, sentence
from brier_report.presentation import criterion_words
from brier_report.presentation.blocks import Block, Facts, Heading, KeyFigures, Note, Paragraph, Table, Title
from brier_report.presentation.sections.conclusion import conclusion
from brier_report.presentation.sections.evaluated import EvaluatedCohort, filters
from brier_report.presentation.sections.limitations import ALWAYS, warnings
from brier_report.presentation.words import baseline_label, cohort_name, interval, percent, score
from brier_report.results import Judgement

_NO_BREAK = "\u00a0"


def blocks(cohort: EvaluatedCohort) -> list[Block]:
    params, key = cohort.params, cohort.results.cohort
    kicker, subtitle = f"Brier score report · {cohort.convention}", cohort_name(key) if key or params.cohorts.by else ""
    found: list[Block] = [
        Title(params.title or params.event.statement, kicker, subtitle, list(params.about.items())),
        Heading("Summary"),
        Paragraph(conclusion(cohort), lead=True),
        KeyFigures(_key_figures(cohort)),
        Facts([("Event", params.event.statement), ("Records", _records(cohort)), ("Intervals", assumption(cohort))]),
        Note("What not to conclude", [*warnings(cohort), ALWAYS]),
    ]
    if rows := [_criterion(cohort, each) for each in cohort.results.criteria]:
        note = "A name that ends in .low or .high is that end of the statistic’s interval."
        found.append(Table("The author’s criteria", ["Statistic", "Required", "Found", "Result"], "llrl", rows, note))
    return found


def _key_figures(cohort: EvaluatedCohort) -> list[tuple[str, str, str]]:
    results, model, baseline = cohort.results, cohort.model, cohort.headline
    counts = results.counts
    others = {
        "pending": counts.pending,
        "void": counts.void,
        "with no forecast": counts.no_forecast,
        "invalid": counts.invalid,
    }
    left_out = ", ".join(f"{count:,}{_NO_BREAK}{status}" for status, count in others.items() if count)
    span = interval(model.brier).replace(" ", _NO_BREAK)
    hint = "lower is better" if cohort.has_score else "nothing is scored"
    events = counted(counts.events, "event") + (", weighted" if results.uncertainty.weighted else "")
    default = ", a default" if baseline.kind == "default" else ""
    figures = [
        ("Brier score", score(model.brier.value), f"{cohort.level} interval {span}" if span else hint),
        ("Baseline", score(baseline.brier.value), baseline_label(baseline.name, baseline.kind) + default),
        ("Scored", f"{counts.scored:,} of {counts.records:,}", left_out or "every record"),
    ]
    return [*figures, ("Event rate", percent(results.prevalence.value), events)] if cohort.has_event_rate else figures


def _records(cohort: EvaluatedCohort) -> str:
    timing, manifest = cohort.results.timing, cohort.manifest
    parts = [cohort.params.event.population or "The population is not stated"]
    parts += filter(None, [filters(cohort)])
    if timing.first_issued:
        parts.append(f"scored forecasts were issued from {timing.first_issued} to {timing.last_issued}")
    if manifest.as_of:
        parts.append(f"outcomes are as of {manifest.as_of}")
    return " ".join([parts[0] if parts[0].endswith(".") else f"{parts[0]}.", *map(sentence, parts[1:])])


def assumption(cohort: EvaluatedCohort) -> str:
    uncertainty = cohort.results.uncertainty
    if uncertainty.why_none:
        return f"None is given: there are {uncertainty.why_none}."
    clusters = joined([named(column) for column in cohort.manifest.clustered_by])
    basis = {
        "independent": "assume that the records are independent",
        "clustered": f"allow for dependence within each of {uncertainty.units:,} clusters of {clusters}",
        "serial": f"allow for serial dependence along {uncertainty.units:,} dates of issue",
    }[uncertainty.kind]
    return f"They are at the {cohort.level} level, and {basis}."


def _criterion(cohort: EvaluatedCohort, judged: Judgement) -> list[str]:
    whose = f"\nof {named(judged.model)}" if judged.model and len(cohort.results.models) > 1 else ""
    result = criterion_words.RESULTS[judged.status].capitalize() + (f"\n{judged.why}" if judged.why else "")
    return [judged.statistic + whose, criterion_words.required(judged), criterion_words.found(judged), result]
