"""The model against each baseline, and how each baseline was chosen."""

from brier_report.base.text import counted, joined, sentence
from brier_report.presentation.blocks import Block, Facts, Heading, Paragraph, Table
from brier_report.presentation.sections.evaluated import EvaluatedCohort
from brier_report.presentation.words import (
    ABSENT,
    NOT_STATED,
    baseline_label,
    missing_intervals,
    percent,
    plain,
    score,
    signed,
    stacked,
)
from brier_report.results import Comparison, Verdict

READINGS: dict[Verdict | None, str] = {
    "lower": "Lower error",
    "higher": "Higher error",
    "unclear": "No clear difference",
    None: ABSENT,
}


def blocks(cohort: EvaluatedCohort) -> list[Block]:
    if not cohort.has_score:
        return []
    baselines = cohort.model.baselines
    header = ["Baseline", "Its score", "Difference", "Skill"]
    rows = [
        [
            baseline_label(each.name, each.kind),
            stacked(each.brier),
            stacked(each.difference, signed, 0),
            stacked(each.skill, percent, 0),
        ]
        for each in baselines
    ]
    if cohort.has_intervals:
        header.append("The forecasts have")
        rows = [[*row, READINGS[each.verdict]] for row, each in zip(rows, baselines, strict=True)]
    note = cohort.interval_note + "Only the first row is the headline comparison."
    if cohort.has_intervals:
        note += missing_intervals(part for each in baselines for part in (each.brier, each.difference, each.skill))
    if any(each.skill.value is None for each in baselines):
        note += " Skill is undefined where the baseline makes no error."
    return [
        Heading("Baselines"),
        Paragraph(
            "A score means little alone: a rare event is easy to score well on. Each baseline is scored on the same "
            "records. The difference is the forecasts’ score minus the baseline’s, so below zero favours the "
            "forecasts. Skill is the share of the baseline’s error that they remove."
        ),
        Table(
            f"The score of {score(cohort.model.brier.value)} against each baseline",
            header,
            "lrrrl"[: len(header)],
            rows,
            note,
        ),
        Facts([(each.name, _chosen(cohort, each)) for each in baselines]),
    ]


def _chosen(cohort: EvaluatedCohort, baseline: Comparison) -> str:
    basis = sentence(f"Basis: {baseline.basis or NOT_STATED}")
    history = cohort.manifest.history
    if baseline.kind == "default":
        return "A default, because no baseline was declared: 0.5 for every record."
    if baseline.kind == "own_rate":
        default = "A default, because no baseline was declared: " if baseline is cohort.headline else ""
        return (
            f"{default}{percent(baseline.constant)} for every record. It is fitted after the fact, to these records’ "
            "outcomes, so no constant scores better on them."
        )
    if baseline.kind == "column":
        return f"A probability for each record, from a column of the input. {basis}"
    if baseline.kind == "history" and history:
        whose = "the pooled history, because this cohort has none of its own" if history.pooled else "history"
        text = (
            f"{percent(baseline.constant)} for every record: the event rate of {counted(history.records, 'record')} "
            f"of {whose}."
        )
        causes = {
            "whose outcome was not knowable before the first forecast": history.not_knowable,
            "under evaluation here": history.under_evaluation,
        }
        if left_out := [f"{count:,} {cause}" for cause, count in causes.items() if count]:
            text += f" Left out of the history: {joined(left_out)}."
        return text + (f" {basis}" if baseline.basis else "")
    return f"{plain(baseline.constant or 0)} for every record. {basis}"
