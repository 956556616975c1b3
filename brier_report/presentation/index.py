"""index.html and summary.csv: every cohort side by side."""

import csv
import io
from collections.abc import Sequence
from urllib.parse import quote

from brier_report.archive.worksheet import inert_text
from brier_report.base.text import counted, named
from brier_report.export import html
from brier_report.export.document import assemble
from brier_report.params.schema import Params
from brier_report.pipeline.finished import CohortRun, Headline
from brier_report.presentation.blocks import Block, Facts, Heading, Note, Table, Title, as_data
from brier_report.presentation.criterion_words import RESULTS
from brier_report.presentation.index_figures import figure_sections
from brier_report.presentation.words import (
    AFTER_THE_FACT,
    Convention,
    baseline_label,
    cohort_name,
    level_name,
    percent,
    ratio,
    stacked,
)
from brier_report.results import Estimate, Verdict
from brier_report.stats.uncertainty import holm, verdict

_MOST_LISTED = 2_000
_READINGS = {"lower": "Lower error", "higher": "◆ Higher error", "unclear": "No clear difference"}
_COLUMNS = (
    *("folder", "cohort", "state", "records", "scored", "pending", "events", "prevalence", "brier", "brier_low"),
    *("brier_high", "baseline", "baseline_brier", "skill", "skill_low", "skill_high", "against_baseline"),
    *("observed_to_expected", "auc", "criteria", "digest"),
)


def index_files(
    params: Params, convention: Convention, cohorts: Sequence[CohortRun], formats: Sequence[str]
) -> dict[str, bytes]:
    differences = [cohort.headline.difference if cohort.headline else Estimate(None) for cohort in cohorts]
    adjusted = [differences[0].p_value, *holm([each.p_value for each in differences[1:]])]
    verdicts = [verdict(each.value, p, float(params.level)) for each, p in zip(differences, adjusted, strict=True)]
    report = next((f"report.{kind}" for kind in ("html", "pdf") if kind in formats), "report.ipynb")
    page = html.page(
        assemble([("", [as_data(block) for block in _blocks(params, convention, cohorts, verdicts, report)])])
    )
    return {"summary.csv": _summary(cohorts, verdicts).encode(), "index.html": page.encode()}


def _state(cohort: CohortRun) -> str:
    """It must not tell a first run from a repeat, or the index would differ between them."""
    return "reported" if cohort.headline else cohort.state


def _criteria(figures: Headline) -> str:
    statuses = {each.status for each in figures.criteria}
    return next((status for status in ("not_met", "undetermined", "met") if status in statuses), "")


def _summary(cohorts: Sequence[CohortRun], verdicts: Sequence[Verdict | None]) -> str:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(_COLUMNS)
    for cohort, reading in zip(cohorts, verdicts, strict=True):
        row: list[object] = [cohort.name, cohort_name(cohort.key), _state(cohort), cohort.records]
        if found := cohort.headline:
            row += [
                found.scored,
                found.pending,
                found.events,
                found.prevalence.value,
                found.brier.value,
                found.brier.low,
                found.brier.high,
            ]
            row += [baseline_label(found.baseline_name, found.baseline_kind), found.baseline]
            row += [found.skill.value, found.skill.low, found.skill.high, reading]
            row += [found.observed_to_expected.value, found.auc, _criteria(found), cohort.digest]
        cells = [inert_text(cell) if isinstance(cell, str) else cell for cell in row]
        writer.writerow(cells + [None] * (len(_COLUMNS) - len(row)))
    return out.getvalue()


def _blocks(
    params: Params,
    convention: Convention,
    cohorts: Sequence[CohortRun],
    verdicts: Sequence[Verdict | None],
    report: str,
) -> list[Block]:
    columns = ", ".join(f"{by.period} of {by.column}" if by.period else by.column for by in params.cohorts.by)
    first = next((cohort.headline for cohort in cohorts if cohort.headline), None)
    baseline = baseline_label(first.baseline_name, first.baseline_kind) if first else ""
    is_own_rate = first is not None and first.baseline_kind == "own_rate"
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
    if not params.has_window and any(cohort.headline and cohort.headline.pending for cohort in cohorts):
        note += " Where records are pending the verdict is provisional: events may resolve first."
    listed = cohorts[:_MOST_LISTED]
    if len(listed) < len(cohorts):
        note += f" These are the first {len(listed):,}: summary.csv has all {len(cohorts):,}."
    header = [
        columns or "Cohort",
        "Scored",
        "Event rate",
        "Brier score",
        "Skill",
        "Observed to expected",
        "Against the baseline",
    ]
    rows = [_row(cohort, reading, params) for cohort, reading in zip(listed, verdicts, strict=False)]
    links = [f"{quote(cohort.name)}/{report}" if cohort.path else "" for cohort in listed]
    reference = f"each one’s own event rate, {AFTER_THE_FACT}" if is_own_rate else named(baseline)
    found += [
        Heading("Reports"),
        Table(f"Each links to its report. Skill is against {reference}.", header, "lrrrrrl", rows, note, links=links),
    ]
    return found + figure_sections(params, cohorts, verdicts, level)


def _row(cohort: CohortRun, reading: Verdict | None, params: Params) -> list[str]:
    found = cohort.headline
    if found is None:
        why = {"failed": "Failed", "too_small": f"No report\nunder {params.cohorts.min_records:,} records"}.get(
            cohort.state, "Not run"
        )
        return [cohort.label, f"–\nof {cohort.records:,}", "", "", "", "", why]
    criteria = f"\ncriteria {RESULTS[status]}" if (status := _criteria(found)) else ""
    return [
        *(
            cohort.label,
            f"{found.scored:,}\nof {cohort.records:,}",
            percent(found.prevalence.value),
            stacked(found.brier),
        ),
        *(stacked(found.skill, percent, 0), stacked(found.observed_to_expected, ratio, 1)),
        _READINGS.get(reading or "", "No verdict" if found.brier.value is not None else "Nothing scored") + criteria,
    ]
