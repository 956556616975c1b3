"""The index's blocks: every cohort side by side."""

from collections.abc import Sequence
from urllib.parse import quote

from brier_report.base.text import counted, named
from brier_report.params.schema import Params
from brier_report.presentation.blocks import Block, Facts, Heading, Note, Table, Title
from brier_report.presentation.criterion_words import RESULTS
from brier_report.presentation.headline import CohortSummary
from brier_report.presentation.index_figures import figure_sections
from brier_report.presentation.words import (
    AFTER_THE_FACT,
    Convention,
    baseline_label,
    level_name,
    percent,
    ratio,
    stacked,
)
from brier_report.results import Estimate, Verdict
from brier_report.stats.uncertainty import holm, verdict

_MOST_LISTED = 2_000
_READINGS = {"lower": "Lower error", "higher": "◆ Higher error", "unclear": "No clear difference"}


def verdicts_of(params: Params, cohorts: Sequence[CohortSummary]) -> list[Verdict | None]:
    """Each against its baseline. The whole population, which comes first, is not adjusted for the others' number."""
    whole, *parts = [cohort.headline.baseline.difference if cohort.headline else Estimate(None) for cohort in cohorts]
    adjusted = [whole.p_value, *holm([each.p_value for each in parts])]
    return [verdict(each.value, p, float(params.level)) for each, p in zip([whole, *parts], adjusted, strict=True)]


def blocks(params: Params, convention: Convention, cohorts: Sequence[CohortSummary], report: str) -> list[Block]:
    """`report` is the file of each archive that the index links to."""
    verdicts = verdicts_of(params, cohorts)
    columns = ", ".join(f"{by.period} of {by.column}" if by.period else by.column for by in params.cohorts.by)
    first = next((cohort.headline.baseline for cohort in cohorts if cohort.headline), None)
    baseline = baseline_label(first.name, first.kind) if first else ""
    is_own_rate = first is not None and first.kind == "own_rate"
    level = level_name(float(params.level))
    subtitle = f"{counted(len(cohorts) - 1, 'cohort')} by {columns}" if columns else ""
    default = "" if params.baselines else " (a default: none was declared)"
    found: list[Block] = [
        Title(
            params.title or params.event.statement,
            f"Brier score reports · {convention}",
            subtitle,
            list(params.about.items()),
        ),
        Facts([("Event", params.event.statement), ("Baseline", baseline + default)]),
    ]
    note = f"Second lines are {level} intervals. A cohort with too few events or non-events has none, and no verdict."
    if columns:
        caveat = "" if is_own_rate else ", though skill against one constant also credits knowing the cohort’s rate"
        warning = (
            "A raw score follows the event rate: a cohort with rare events scores lower even when its forecasts are no "
            f"better. Skill and observed to expected events compare more fairly{caveat}. No cohort is tested against "
            "another."
        )
        found.append(Note("Do not rank cohorts by their raw score", [warning]))
        note += " Verdicts on the cohorts are Holm-adjusted for their number, and the intervals are not."
    if not params.has_window and any(cohort.headline and cohort.headline.counts.pending for cohort in cohorts):
        note += " Where records are pending the verdict is provisional: events may resolve first."
    listed = cohorts[:_MOST_LISTED]
    if len(listed) < len(cohorts):
        note += f" These are the first {len(listed):,}: summary.csv has all {len(cohorts):,}."
    figures = ["Scored", "Event rate", "Brier score", "Skill", "Observed to expected"]
    header = [columns or "Cohort", *figures, "Against the baseline"]
    rows = [_row(cohort, reading, params) for cohort, reading in zip(listed, verdicts, strict=False)]
    links = [f"{quote(cohort.name)}/{report}" if cohort.path else "" for cohort in listed]
    reference = f"each one’s own event rate, {AFTER_THE_FACT}" if is_own_rate else named(baseline)
    found += [
        Heading("Reports"),
        Table(f"Each links to its report. Skill is against {reference}.", header, "lrrrrrl", rows, note, links=links),
    ]
    return found + figure_sections(params, cohorts, verdicts, level)


def _row(cohort: CohortSummary, reading: Verdict | None, params: Params) -> list[str]:
    found = cohort.headline
    if found is None:
        why = {"failed": "Failed", "too_small": f"No report\nunder {params.cohorts.min_records:,} records"}
        return [cohort.label, f"–\nof {cohort.records:,}", "", "", "", "", why.get(cohort.state, "Not run")]
    criteria = f"\ncriteria {RESULTS[found.criteria_status]}" if found.criteria else ""
    return [
        cohort.label,
        f"{found.counts.scored:,}\nof {cohort.records:,}",
        percent(found.prevalence.value),
        stacked(found.brier),
        stacked(found.baseline.skill, percent, 0),
        stacked(found.observed_to_expected, ratio, 1),
        _READINGS.get(reading or "", "No verdict" if found.brier.value is not None else "Nothing scored") + criteria,
    ]
