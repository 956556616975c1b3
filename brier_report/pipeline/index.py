"""index.html and summary.csv: every cohort side by side."""

import csv
import io
from collections.abc import Sequence
from functools import partial
from urllib.parse import quote

from brier_report.archive.worksheet import inert_text
from brier_report.blocks import Block, Chart, Facts, Figures, Heading, Note, Paragraph, Table, Title, as_data
from brier_report.export import html
from brier_report.export.document import assemble
from brier_report.params.schema import Params
from brier_report.pipeline.outcome import CohortRun, Headline
from brier_report.results import Estimate, Verdict
from brier_report.scoring.uncertainty import holm, verdict
from brier_report.words import cohort_name, counted, named, percent, plain, ratio, score, stacked

_MOST_DRAWN = 40
_MOST_TRENDS = 6
_MOST_LISTED = 2_000
_READINGS = {"lower": "Lower error", "higher": "◆ Higher error", "unclear": "No clear difference"}
_COLUMNS = (
    *("folder", "cohort", "state", "records", "scored", "pending", "events", "prevalence", "brier", "brier_low"),
    *("brier_high", "baseline", "baseline_brier", "skill", "skill_low", "skill_high", "against_baseline"),
    *("observed_to_expected", "auc", "criteria", "digest"),
)


def index_files(params: Params, cohorts: Sequence[CohortRun], formats: Sequence[str]) -> dict[str, bytes]:
    differences = [cohort.headline.difference if cohort.headline else Estimate(None) for cohort in cohorts]
    adjusted = [differences[0].p_value, *holm([each.p_value for each in differences[1:]])]
    verdicts = [verdict(each.value, p, float(params.level)) for each, p in zip(differences, adjusted, strict=True)]
    report = next((f"report.{kind}" for kind in ("html", "pdf") if kind in formats), "report.ipynb")
    page = html.page(assemble([("", [as_data(block) for block in _blocks(params, cohorts, verdicts, report)])]))
    return {"summary.csv": _summary(cohorts, verdicts).encode(), "index.html": page.encode()}


def _state(cohort: CohortRun) -> str:
    """It must not tell a first run from a repeat, or the index would differ between them."""
    return "reported" if cohort.headline else cohort.state


def _criteria(figures: Headline) -> str:
    statuses = {status for _, status in figures.criteria}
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
                found.prevalence,
                found.brier.value,
                found.brier.low,
                found.brier.high,
            ]
            row += [found.baseline_name, found.baseline, found.skill.value, found.skill.low, found.skill.high, reading]
            row += [found.observed_to_expected.value, found.auc, _criteria(found), cohort.digest]
        cells = [inert_text(cell) if isinstance(cell, str) else cell for cell in row]
        writer.writerow(cells + [None] * (len(_COLUMNS) - len(row)))
    return out.getvalue()


def _label(cohort: CohortRun) -> str:
    return ", ".join(cohort.key.values()) or "All records"


def _blocks(
    params: Params, cohorts: Sequence[CohortRun], verdicts: Sequence[Verdict | None], report: str
) -> list[Block]:
    columns = ", ".join(grouping.column for grouping in params.cohorts.by)
    baseline = next((cohort.headline.baseline_name for cohort in cohorts if cohort.headline), "")
    level = f"{plain(100 * float(params.level))}%"
    subtitle = f"{counted(len(cohorts) - 1, 'cohort')} by {columns}" if columns else ""
    found: list[Block] = [
        Title(
            params.title or params.event.statement,
            "Brier score reports · binary convention: 0 is perfect, 1 is the worst",
            subtitle,
            list(params.about.items()),
        ),
        Facts(
            [("Event", params.event.statement), ("Baseline", baseline + ("" if params.baselines else ", a default"))]
        ),
    ]
    note = (
        f"Second lines are {level} intervals. A cohort with under 10 events or 10 non-events has none, and no verdict."
    )
    if columns:
        warning = (
            "A raw score follows the event rate: a cohort with rare events scores lower even when its forecasts are no "
            "better. Skill and observed to expected events compare more fairly, though skill against one constant also "
            "credits knowing the cohort’s rate. No cohort is tested against another."
        )
        found.append(Note("Do not rank cohorts by their raw score", [warning]))
        note += " Verdicts on the cohorts are Holm-adjusted for their number."
    if not params.has_window and any(cohort.headline and cohort.headline.pending for cohort in cohorts):
        note += " Where records are pending the verdict is provisional, because no horizon is stated."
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
    found += [
        Heading("Reports"),
        Table(
            f"Each links to its report. Skill is against {named(baseline)}.", header, "lrrrrrl", rows, note, links=links
        ),
    ]
    return found + _figures(params, cohorts, verdicts, level)


def _row(cohort: CohortRun, reading: Verdict | None, params: Params) -> list[str]:
    found = cohort.headline
    if found is None:
        why = {"failed": "Failed", "too_small": f"No report\nunder {params.cohorts.min_records:,} records"}.get(
            cohort.state, "Not run"
        )
        return [_label(cohort), f"–\nof {cohort.records:,}", "", "", "", "", why]
    criteria = f"\ncriteria {status.replace('_', ' ')}" if (status := _criteria(found)) else ""
    return [
        *(_label(cohort), f"{found.scored:,}\nof {cohort.records:,}", percent(found.prevalence), stacked(found.brier)),
        *(stacked(found.skill, percent), stacked(found.observed_to_expected, ratio)),
        _READINGS.get(reading or "", "No verdict" if found.brier.value is not None else "Nothing scored") + criteria,
    ]


def _figures(
    params: Params, cohorts: Sequence[CohortRun], verdicts: Sequence[Verdict | None], level: str
) -> list[Block]:
    scored = [
        (cohort, cohort.headline, reading == "higher")
        for cohort, reading in zip(cohorts[1:], verdicts[1:], strict=True)
        if cohort.headline and cohort.headline.brier.value is not None
    ]
    if len(scored) < 2:
        return []
    from brier_report.figures import groups

    crowded = len(scored) > _MOST_DRAWN
    weakest = sorted(scored, key=lambda entry: (not entry[2], entry[1].brier.low is None, entry[1].skill.value or 0))
    shown = weakest[:_MOST_DRAWN] if crowded else scored
    columns: list[groups.DotColumn] = [
        ("Brier score", None, [found.brier for _, found, _ in shown], [False] * len(shown)),
        ("Skill against the baseline", 0, [found.skill for _, found, _ in shown], [flag for *_, flag in shown]),
    ]
    caption = (
        f"{f'The {_MOST_DRAWN} cohorts of lowest skill' if crowded else 'Each cohort'}, with {level} intervals. Skill "
        "left of the line is worse than the baseline, and a diamond is clearly so. A ring has too few events for an "
        "interval."
    )
    chart = Chart(
        "cohorts",
        partial(groups.dots, [_label(cohort) for cohort, *_ in shown], columns),
        caption,
        "Score and skill of the cohorts. The table above has the values.",
    )
    blocks: list[Block] = [Heading("Side by side"), Figures([chart])]

    period = next((grouping.column for grouping in params.cohorts.by if grouping.period), None)
    series: dict[str, list[tuple[str, Headline]]] = {}
    for cohort, found, _ in scored if period else []:
        others = {column: value for column, value in cohort.key.items() if column != period}
        if cohort.key[period or ""][0].isdecimal():
            series.setdefault(cohort_name(others), []).append((cohort.key[period or ""], found))
    trends = sorted(
        (item for item in series.items() if len(item[1]) > 1),
        key=lambda item: -sum(found.scored for _, found in item[1]),
    )
    blocks += [Heading("Trend")] if trends else []
    if len(trends) > _MOST_TRENDS:
        blocks.append(Paragraph(f"These are the {_MOST_TRENDS} largest of {len(trends):,} series."))
    for name, points in trends[:_MOST_TRENDS]:
        names, figures = [label for label, _ in points], [found for _, found in points]
        scores = ("Forecasts", [found.brier for found in figures]), ("Baseline", [found.baseline for found in figures])
        rates = (
            ("Event rate", [Estimate(found.prevalence) for found in figures]),
            ("Mean forecast", [found.mean_forecast for found in figures]),
        )
        pair = [
            Chart(
                "",
                partial(groups.trend, names, "Brier score", *scores),
                f"{name}: the score by period, with {level} intervals, beside the baseline’s.",
                f"Score by period for {name}, from {score(figures[0].brier.value)} to "
                f"{score(figures[-1].brier.value)}.",
            ),
            Chart(
                "",
                partial(groups.trend, names, "Probability", *rates),
                f"{name}: the event rate and the mean forecast. A lasting gap is drift.",
                f"Event rate and mean forecast by period for {name}.",
            ),
        ]
        blocks.append(Figures(pair))
    return blocks
