"""The model against each baseline, and how each baseline was chosen."""

from brier_report.base.text import counted, joined, sentence
from brier_report.presentation import words
from brier_report.presentation.blocks import Block, Column, Facts, Heading, Paragraph, table_of
from brier_report.presentation.columns import estimates
from brier_report.presentation.evaluated import EvaluatedCohort
from brier_report.presentation.sections.conclusion import conclusion
from brier_report.presentation.words import NOT_STATED, READINGS, percent, plain, score, signed
from brier_report.results import Comparison


def blocks(cohort: EvaluatedCohort) -> list[Block]:
    if not cohort.has_score:
        return []
    baselines = cohort.model.baselines
    readings = Column("The forecasts have", [READINGS[each.verdict] for each in baselines], "l")
    note = cohort.interval_note + (
        "The first row is the headline comparison. Each baseline is scored on the same records, and a difference below "
        "zero favours the forecasts. Skill is the share of the baseline’s error that they remove."
    )
    if cohort.has_intervals:
        note += words.missing_intervals(part for b in baselines for part in (b.brier, b.difference, b.skill))
    if any(each.skill.value is None for each in baselines):
        note += " Skill is undefined where the baseline makes no error."
    return [
        Heading("Baselines"),
        Paragraph(conclusion(cohort)),
        table_of(
            f"The score of {score(cohort.model.brier.value)} against each baseline",
            Column("Baseline", [words.baseline_label(each.name, each.kind) for each in baselines], "l"),
            estimates("Its score", [each.brier for each in baselines]),
            estimates("Difference", [each.difference for each in baselines], signed, 0),
            estimates("Skill", [each.skill for each in baselines], percent, 0),
            readings if cohort.has_intervals else None,
            note=note,
        ),
        Facts([(each.name, _chosen(cohort, each)) for each in baselines]),
    ]


def _chosen(cohort: EvaluatedCohort, baseline: Comparison) -> str:
    basis = sentence(f"Basis: {baseline.basis or NOT_STATED}")
    history = cohort.manifest.history
    same = "One forecast for every record"
    if (constant := baseline.constant) is not None:
        same = f"{plain(constant) if baseline.kind == 'constant' else percent(constant)} for every record"
    if baseline.kind == "default":
        return "A default, because no baseline was declared: 0.5 for every record."
    if baseline.kind == "own_rate":
        default = "A default, because no baseline was declared: " if baseline is cohort.headline else ""
        fitted = "It is fitted after the fact, to these records’ outcomes, so no constant scores better on them."
        return f"{default}{same}. {fitted}"
    if baseline.kind == "column":
        return f"A probability for each record, from a column of the input. {basis}"
    if baseline.kind == "history" and history:
        whose = "the pooled history, because this cohort has none of its own" if history.pooled else "history"
        text = f"{same}: the {cohort.base_rate} of {counted(history.records, 'record')} of {whose}."
        causes = {
            "whose outcome was not knowable before the first forecast": history.not_knowable,
            "under evaluation here": history.under_evaluation,
        }
        if left_out := [f"{count:,} {cause}" for cause, count in causes.items() if count]:
            text += f" Left out of the history: {joined(left_out)}."
        return text + (f" {basis}" if baseline.basis else "")
    return f"{same}. {basis}"
