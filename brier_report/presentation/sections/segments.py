"""The model under review within each group of records."""

from collections.abc import Sequence

from brier_report.base.text import joined, named
from brier_report.presentation.blocks import Block, Chart, Figures, Heading, Paragraph, Table
from brier_report.presentation.figures import groups
from brier_report.presentation.sections.evaluated import EvaluatedCohort
from brier_report.presentation.words import area, percent, ratio, score
from brier_report.results import Segment

_MOST_DRAWN = 20
_FLAGS = {
    "worse_than_baseline": "worse than the baseline",
    "forecasts_too_low": "forecasts too low",
    "forecasts_too_high": "forecasts too high",
}


def blocks(cohort: EvaluatedCohort) -> list[Block]:
    segments = cohort.model.segments
    if not segments:
        return []
    found: list[Block] = [
        Heading("Segments"),
        Paragraph(
            "A good score overall can hide a weak group. A raw score follows the group’s event rate, so compare skill "
            f"and calibration instead. {findings(cohort, segments, 'segment')}"
        ),
    ]
    for column in dict.fromkeys(each.column for each in segments):
        members = [each for each in segments if each.column == column]
        found.append(Heading(f"By {column}", level=2))
        if any(each.brier.low is not None for each in members):
            found.append(Figures([_chart(cohort, column, members)]))
        found.append(table(cohort, f"Segments of {named(column)}", column, members))
    return found


def findings(cohort: EvaluatedCohort, segments: Sequence[Segment], noun: str) -> str:
    tested = sum((each.difference.p_value, each.observed_to_expected.p_value) != (None, None) for each in segments)
    untested = (
        f" {len(segments) - tested:,} of the {len(segments):,} could not be tested: their forecasts expect no event."
        if tested < len(segments)
        else ""
    )
    if not tested:
        return f"No {noun} could be tested: the forecasts expect no event."
    if few := sum(each.difference.p_value is None for each in segments) - (len(segments) - tested):
        untested += (
            f" {few:,} of the {len(segments):,} had too little data to compare with the baseline, and "
            f"{'was' if few == 1 else 'were'} tested only for forecasts that are too high or too low."
        )
    flagged = [
        f"{each.column + ' ' if noun == 'segment' else ''}{named(each.value)} "
        f"({joined([_FLAGS[flag] for flag in each.flags])})"
        for each in segments
        if each.flags
    ]
    adjusted = "After Holm’s adjustment for the number of tests"
    if flagged:
        return f"{adjusted}, the flags are: {joined(flagged, most=6)}.{untested}"
    return f"{adjusted}, no {noun} is flagged as worse than the baseline or as forecast too high or too low.{untested}"


def table(cohort: EvaluatedCohort, caption: str, column: str, segments: Sequence[Segment]) -> Table:
    header = [column, "Records", "Event rate", "Mean forecast", "Brier score", "Skill", "O/E", "AUC", "Share of error"]
    rows = [
        [
            "\n".join([each.value, *(f"◆ {_FLAGS[flag]}" for flag in each.flags)]),
            *(f"{each.n:,}", percent(each.prevalence.value), percent(each.mean_forecast), score(each.brier.value)),
            *(
                percent(each.skill.value),
                ratio(each.observed_to_expected.value),
                area(each.auc.value),
                percent(each.error_share),
            ),
        ]
        for each in segments
    ]
    note = f"Skill is against {cohort.baseline_name}. O/E is observed to expected events."
    if any(None in (each.auc.value, each.skill.value, each.observed_to_expected.value) for each in segments):
        note += " A dash is undefined: every outcome is the same, the baseline makes no error, or no event is expected."
    return Table(caption, header, "l" + "r" * 8, rows, note)


def _chart(cohort: EvaluatedCohort, column: str, segments: list[Segment]) -> Chart:
    crowded = len(segments) > _MOST_DRAWN
    chosen = sorted(segments, key=lambda each: (not each.flags, each.brier.low is None, each.skill.value or 0))[
        :_MOST_DRAWN
    ]
    shown = sorted(chosen, key=lambda each: each.skill.value or 0)
    columns: list[groups.DotColumn] = [
        (
            "Skill against the baseline",
            0,
            [each.skill for each in shown],
            ["worse_than_baseline" in each.flags for each in shown],
        ),
        (
            "Observed to expected events",
            1,
            [each.observed_to_expected for each in shown],
            [bool({*each.flags} - {"worse_than_baseline"}) for each in shown],
        ),
    ]
    caption = (
        f"{f'The {_MOST_DRAWN} flagged or weakest segments' if crowded else 'Segments'}, lowest skill first, with "
        f"{cohort.level} intervals. Skill left of the line is worse than the baseline. A ratio right of the line "
        "means more events than were forecast. A diamond is a flag"
        + (
            "; a ring has too little data for an interval."
            if any(None in (each.skill.low, each.observed_to_expected.low) for each in shown)
            else "."
        )
    )
    alt = f"Skill and observed to expected events by {column}. The table below has the values."
    return Chart(f"segments:{column}", lambda: groups.dots([each.value for each in shown], columns), caption, alt)
