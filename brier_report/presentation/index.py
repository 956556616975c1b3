"""The index's blocks: what needs attention, and then every cohort side by side."""

from collections.abc import Callable, Sequence

from brier_report.base.text import counted, joined, named
from brier_report.evidence.manifest import Brand
from brier_report.params.schema import Params
from brier_report.presentation import index_attention
from brier_report.presentation.blocks import Block, Column, Facts, Heading, Note, Paragraph, Table, Title, table_of
from brier_report.presentation.columns import estimates, figures
from brier_report.presentation.criterion_words import IN_TABLES
from brier_report.presentation.found import problems
from brier_report.presentation.headline import CohortSummary, Headline
from brier_report.presentation.index_attention import needs_attention
from brier_report.presentation.index_figures import figure_sections
from brier_report.presentation.words import (
    ABSENT,
    AFTER_THE_FACT,
    READINGS,
    Convention,
    baseline_label,
    level_name,
    percent,
    ratio,
)
from brier_report.results import Estimate, Verdict
from brier_report.stats.uncertainty import holm, verdict

_MOST_LISTED = 2_000  # beside the whole population
_MOST_NAMED = 5


def adjusted_verdicts(params: Params, cohorts: Sequence[CohortSummary]) -> list[Verdict | None]:
    """Each against its baseline, allowing for their number. The whole population, first, is left as it is."""
    whole, *parts = [cohort.headline.baseline.difference if cohort.headline else Estimate(None) for cohort in cohorts]
    adjusted = [whole.p_value, *holm([each.p_value for each in parts])]
    return [verdict(each.value, p, float(params.level)) for each, p in zip([whole, *parts], adjusted, strict=True)]


def blocks(
    params: Params, convention: Convention, cohorts: Sequence[CohortSummary], report: str, brand: Brand
) -> list[Block]:
    """`report` is the file of each archive that the index links to."""
    columns = ", ".join(f"{by.period} of {by.column}" if by.period else by.column for by in params.cohorts.by)
    first = next((cohort.headline.baseline for cohort in cohorts if cohort.headline), None)
    baseline = baseline_label(first.name, first.kind) if first else ""
    is_own_rate = first is not None and first.kind == "own_rate"
    title, kicker = params.title or params.event.statement, f"Brier score reports · {convention}"
    subtitle = f"{counted(len(cohorts) - 1, 'cohort')} by {columns}" if columns else ""
    default = "" if params.baselines else " (a default: none was declared)"
    reference = f"each one’s own event rate, {AFTER_THE_FACT}" if is_own_rate else named(baseline)
    caption = f"Each links to its report. Skill is against {reference}."
    return [
        Title(title, kicker, subtitle, list(params.about.items()), brand.logo, brand.colour),
        Facts([("Event", params.event.statement), ("Baseline", baseline + default)]),
        *index_attention.blocks(cohorts, report, float(params.level)),
        Heading("Reports"),
        *([_against_ranking(is_own_rate)] if columns else []),
        *map(Paragraph, _changed_by_adjusting(params, cohorts)),
        _table(params, cohorts, caption, columns or "Cohort", report),
        *figure_sections(params, cohorts, level_name(float(params.level))),
    ]


def _against_ranking(is_own_rate: bool) -> Note:
    caveat = "" if is_own_rate else ", though skill against one constant also credits knowing the cohort’s rate"
    warning = (
        "A raw score follows the event rate: a cohort with rare events scores lower even when its forecasts are no "
        f"better. Skill and observed to expected events compare more fairly{caveat}. No cohort is tested against "
        "another."
    )
    return Note("Do not rank cohorts by their raw score", [warning])


def _changed_by_adjusting(params: Params, cohorts: Sequence[CohortSummary]) -> list[str]:
    changed = [
        named(cohort.label)
        for cohort, adjusted in zip(cohorts, adjusted_verdicts(params, cohorts), strict=True)
        if cohort.headline and cohort.headline.verdict in ("lower", "higher") and adjusted == "unclear"
    ]
    if not changed:
        return []
    return [
        "Each verdict is that of the cohort’s own report. Among many cohorts some lead or trail by chance, and once "
        f"their number is allowed for, there is no clear difference for {joined(changed, most=_MOST_NAMED)}."
    ]


def _listed(cohorts: Sequence[CohortSummary]) -> list[CohortSummary]:
    """In their order. Where there are too many, those that need attention keep their place."""
    whole, *parts = cohorts
    places = sorted(range(len(parts)), key=lambda place: not needs_attention(parts[place]))
    return [whole, *(parts[place] for place in sorted(places[:_MOST_LISTED]))]


def _table(params: Params, cohorts: Sequence[CohortSummary], caption: str, header: str, report: str) -> Table:
    listed = _listed(cohorts)
    headlines = [cohort.headline for cohort in listed]

    def of_each(figure: Callable[[Headline], Estimate]) -> list[Estimate]:
        return [figure(each) if each else Estimate(None) for each in headlines]

    level = level_name(float(params.level))
    note = f"Second lines are {level} intervals. A cohort with too few events or non-events has none, and no verdict."
    if not params.has_window and any(each and each.counts.pending for each in headlines):
        note += " Where records are pending the verdict is provisional: events may resolve first."
    if len(listed) < len(cohorts):
        note += f" These are {len(listed):,} rows, chosen for problems first: summary.csv has all {len(cohorts):,}."
    scored = [each.counts.scored if each else None for each in headlines]
    counts = [
        f"{ABSENT if n is None else f'{n:,}'}\nof {cohort.records:,}" for n, cohort in zip(scored, listed, strict=True)
    ]
    troubles = [len(problems(each.findings)) if each and each.findings else None for each in headlines]
    statuses = [each.criteria_status if each else "" for each in headlines]
    criteria = [IN_TABLES.get(status, "") for status in statuses]
    readings = [_reading(cohort, params) for cohort in listed]
    failing = [each.state == "failed" or bool(each.headline and each.headline.verdict == "higher") for each in listed]
    return table_of(
        caption,
        Column(header, [cohort.label for cohort in listed], "l"),
        Column(
            "Problems",
            [ABSENT if n is None else str(n) for n in troubles],
            values=troubles,
            attention=[*map(bool, troubles)],
        ),
        Column("Against the baseline", readings, "l", attention=failing),
        Column("Criteria", criteria, "l", attention=[each == "not_met" for each in statuses])
        if any(criteria)
        else None,
        Column("Scored", counts, values=scored),
        figures("Event rate", [rate.value for rate in of_each(lambda each: each.prevalence)], percent),
        figures("Brier score", [brier.value for brier in of_each(lambda each: each.brier)]),
        estimates("Skill", of_each(lambda each: each.baseline.skill), percent, 0),
        estimates("Observed to expected", of_each(lambda each: each.observed_to_expected), ratio, 1),
        note=note,
        links=[cohort.link(report) for cohort in listed],
    )


def _reading(cohort: CohortSummary, params: Params) -> str:
    if cohort.headline is None:
        why = {"failed": "Failed", "too_small": f"No report\nunder {params.cohorts.min_records:,} records"}
        return why.get(cohort.state, "Not run")
    if cohort.headline.brier.value is None:
        return "Nothing scored"
    return READINGS[cohort.headline.verdict] if cohort.headline.verdict else "No verdict"
