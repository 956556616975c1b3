"""The first page: which event and records, what was found, the key figures, and what not to conclude."""

from brier_report.base.text import counted, joined, named, sentence
from brier_report.presentation import criterion_words, found, lights
from brier_report.presentation.blocks import (
    Block,
    Column,
    Facts,
    Heading,
    KeyFigures,
    Note,
    Paragraph,
    Span,
    Table,
    Title,
    table_of,
    to_section,
)
from brier_report.presentation.evaluated import EvaluatedCohort, filters
from brier_report.presentation.sections import summary_picture
from brier_report.presentation.sections.limitations import ALWAYS, warnings
from brier_report.presentation.words import baseline_label, cohort_name, interval, percent, score, told_apart

_NO_BREAK = "\u00a0"
_MOST_NAMED = 3


def blocks(cohort: EvaluatedCohort) -> list[Block]:
    params, key, brand = cohort.params, cohort.results.cohort, cohort.manifest.brand
    kicker, subtitle = f"Brier score report · {cohort.convention}", cohort_name(key) if key or params.cohorts.by else ""
    title = params.title or params.event.statement
    return [
        Title(title, kicker, subtitle, list(params.about.items()), brand.logo, brand.colour),
        Heading("Summary"),
        Facts(
            [
                ("Event", params.event.statement),
                ("Records", _records(cohort)),
                *_event_rate(cohort),
                *_back_test(cohort),
            ]
        ),
        *_findings(cohort),
        KeyFigures(_key_figures(cohort)),
        *summary_picture.blocks(cohort),
        *([_criteria(cohort)] if cohort.results.criteria else []),
        Note("What not to conclude", [*warnings(cohort), _caveats(cohort)]),
    ]


def _caveats(cohort: EvaluatedCohort) -> str:
    if not cohort.has_intervals:
        return ALWAYS
    is_clean = not found.problems(cohort.results.findings)
    absence = ["No problem was found, which does not show that there is none."] if is_clean else []
    return " ".join([*absence, ALWAYS, _assumption(cohort)])


def _findings(cohort: EvaluatedCohort) -> list[Block]:
    findings = cohort.results.findings
    shown = found.leading(findings)
    listed: list[Block] = [found.block(shown, within="Summary")] if shown else []
    if more := len(findings) - len(shown):
        link = Span("Limitations", link=to_section("Limitations"))
        listed.append(Paragraph([link, f" has {counted(more, 'more finding')}."]))
    return listed


def _key_figures(cohort: EvaluatedCohort) -> list[tuple[str, str, str]]:
    model, baseline, counts = cohort.model, cohort.headline, cohort.results.counts
    others = {
        "pending": counts.pending,
        "void": counts.void,
        "with no forecast": counts.no_forecast,
        "invalid": counts.invalid,
    }
    left_out = ", ".join(f"{count:,}{_NO_BREAK}{status}" for status, count in others.items() if count)
    out_of = f"of {counted(counts.records, 'record')}"
    scored = ("Scored", f"{counts.scored:,}", f"{out_of}: {left_out}" if left_out else out_of)
    if not cohort.has_score:
        return [("Brier score", score(None), "nothing is scored"), scored]
    span = interval(model.brier).replace(" ", _NO_BREAK)
    default = ", a default" if baseline.kind == "default" else ""
    ours, theirs = told_apart(model.brier.value, baseline.brier.value)
    return [
        ("Brier score", ours, "average squared error: lower is better" + (f" ({span})" if span else "")),
        ("Baseline", theirs, baseline_label(baseline.name, baseline.kind) + default),
        _skill(cohort),
        scored,
    ]


def _skill(cohort: EvaluatedCohort) -> tuple[str, str, str]:
    skill = cohort.headline.skill
    if skill.value is None:
        return "Skill", percent(None), "the baseline makes no error"
    meaning = "below 0: more error than the baseline" if skill.value < 0 else "less error than the baseline"
    span = interval(skill, percent, 0).replace(" ", _NO_BREAK)
    return "Skill", percent(skill.value), meaning + (f" ({span})" if span else ", on these records alone")


def _event_rate(cohort: EvaluatedCohort) -> list[tuple[str, str]]:
    if not (cohort.has_score and cohort.has_event_rate):
        return []
    results = cohort.results
    rate, forecast = percent(results.prevalence.value), percent(cohort.model.mean_forecast.value)
    basis = " by weight" if results.uncertainty.weighted else ""
    events = counted(results.counts.events, "event")
    return [("Event rate", f"{rate} of the scored records{basis} ({events}), against {forecast} forecast.")]


def _back_test(cohort: EvaluatedCohort) -> list[tuple[str, str]]:
    lit = lights.shown(cohort) if cohort.has_score else []
    if not lit:
        return []
    red = [named(name) for name in lights.showing(cohort, "red")]
    text = f"{len(red):,} of {counted(len(lit), 'light')} {'is' if len(red) == 1 else 'are'} red"
    if red:
        text += f", for more events than forecast: {joined(red, most=_MOST_NAMED)}"
    others = {"amber": lit.count("amber"), "not judged": lit.count(None)}
    rest = [f"{count:,} {'is' if count == 1 else 'are'} {word}" for word, count in others.items() if count]
    return [("Back-test", f"{text}. {joined(rest)}." if rest else f"{text}.")]


def _records(cohort: EvaluatedCohort) -> str:
    timing, manifest = cohort.results.timing, cohort.manifest
    parts = [cohort.params.event.population or "The population is not stated"]
    parts += filter(None, [filters(cohort)])
    if rivals := len(cohort.results.models) - 1:
        parts.append(f"the model under review is {named(cohort.model.name)}, beside {counted(rivals, 'rival')}")
    if timing.first_issued:
        parts.append(f"scored forecasts were issued from {timing.first_issued} to {timing.last_issued}")
    if manifest.as_of:
        parts.append(f"outcomes are as of {manifest.as_of}")
    return " ".join([parts[0] if parts[0].endswith(".") else f"{parts[0]}.", *map(sentence, parts[1:])])


def _assumption(cohort: EvaluatedCohort) -> str:
    uncertainty = cohort.results.uncertainty
    clusters = joined([named(column) for column in cohort.manifest.clustered_by])
    basis = {
        "independent": "assume that the records are independent",
        "clustered": f"allow for dependence within each of {uncertainty.units:,} clusters of {clusters}",
        "serial": f"allow for serial dependence along {uncertainty.units:,} dates of issue",
    }[uncertainty.kind]
    return f"Ranges are {cohort.level} intervals, which {basis}."


def _criteria(cohort: EvaluatedCohort) -> Table:
    criteria = cohort.results.criteria
    results = [criterion_words.IN_TABLES[each.status] + (f"\n{each.why}" if each.why else "") for each in criteria]
    models = [each.model or "" for each in criteria]
    return table_of(
        "The author’s criteria",
        Column(
            "What is judged", [sentence(criterion_words.in_words(each)).removesuffix(".") for each in criteria], "l"
        ),
        Column("Model", models, "l") if any(models) else None,
        Column("Required", [criterion_words.required(each) for each in criteria], "l"),
        Column("Found", [criterion_words.found(each) for each in criteria]),
        Column("Result", results, "l", attention=[each.status != "met" for each in criteria]),
        sortable=False,
    )
