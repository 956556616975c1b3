"""The model under review within each group of records."""

from collections.abc import Sequence

from brier_report.base.text import joined, named
from brier_report.presentation.blocks import Block, Chart, Column, Figures, Heading, Paragraph, Table, table_of
from brier_report.presentation.figures import groups
from brier_report.presentation.sections.evaluated import EvaluatedCohort
from brier_report.presentation.words import Format, area, percent, ratio, score
from brier_report.results import Segment

_MOST_DRAWN = 20
_DASH = "A dash is undefined: every outcome is the same, the baseline makes no error, or no event is expected."
_FLAGS = {
    "worse_than_baseline": "worse than the baseline",
    "forecasts_too_low": "forecasts too low",
    "forecasts_too_high": "forecasts too high",
}


def blocks(cohort: EvaluatedCohort) -> list[Block]:
    segments = cohort.model.segments
    if not segments:
        return []
    advice = "skill and calibration" if cohort.has_event_rate else "skill"
    text = (
        f"A good score overall can hide a weak group. A raw score follows the group’s {cohort.base_rate}, so compare "
        f"{advice} instead. {findings(cohort, segments)}"
    )
    found: list[Block] = [Heading("Segments"), Paragraph(text)]
    for column in dict.fromkeys(each.column for each in segments):
        members = [each for each in segments if each.column == column]
        found.append(Heading(f"By {column}", level=2))
        if any(each.brier.low is not None for each in members):
            found.append(Figures([_chart(cohort, column, members)]))
        found.append(table(cohort, f"Segments of {named(column)}", column, members))
    return found


def findings(cohort: EvaluatedCohort, segments: Sequence[Segment], period: str | None = None) -> str:
    """What was flagged, among segments or among periods of this length."""
    noun, total = period or "segment", len(segments)
    tested = [each for each in segments if (each.difference.p_value, each.observed_to_expected.p_value) != (None, None)]
    cause = "forecasts expect no event" if cohort.has_event_rate else "differences from the baseline have no interval"
    if not tested:
        return f"No {noun} could be tested: the {cause}."
    flagged = [
        f"{'' if period else each.column + ' '}{named(each.value)} ({joined([_FLAGS[flag] for flag in each.flags])})"
        for each in segments
        if each.flags
    ]
    biased = " or as forecast too high or too low" if cohort.has_event_rate else ""
    clean = f"no {noun} is flagged as worse than the baseline{biased}"
    text = "After Holm’s adjustment for the number of tests, "
    text += f"the flags are: {joined(flagged, most=6)}." if flagged else f"{clean}."
    if untested := total - len(tested):
        text += f" {untested:,} of the {total:,} could not be tested: their {cause}."
    if few := sum(each.difference.p_value is None for each in tested):
        text += (
            f" {few:,} of the {total:,} had too little data to compare with the baseline, and "
            f"{'was' if few == 1 else 'were'} tested only for forecasts that are too high or too low."
        )
    return text


def table(cohort: EvaluatedCohort, caption: str, column: str, segments: Sequence[Segment]) -> Table:
    def of_one_event(header: str, write: Format, values: list[float | None]) -> Column | None:
        return Column(header, [write(value) for value in values]) if cohort.has_event_rate else None

    note = f"Skill is against {cohort.baseline_name}."
    if cohort.has_event_rate:
        note += " O/E is observed to expected events."
        if any(None in (each.auc.value, each.skill.value, each.observed_to_expected.value) for each in segments):
            note += f" {_DASH}"
    return table_of(
        caption,
        Column(column, ["\n".join([s.value, *(f"◆ {_FLAGS[flag]}" for flag in s.flags)]) for s in segments], "l"),
        Column("Records", [f"{each.n:,}" for each in segments]),
        of_one_event("Event rate", percent, [each.prevalence.value for each in segments]),
        of_one_event("Mean forecast", percent, [each.mean_forecast for each in segments]),
        Column("Brier score", [score(each.brier.value) for each in segments]),
        Column("Skill", [percent(each.skill.value) for each in segments]),
        of_one_event("O/E", ratio, [each.observed_to_expected.value for each in segments]),
        of_one_event("AUC", area, [each.auc.value for each in segments]),
        Column("Share of error", [percent(each.error_share) for each in segments]),
        note=note,
    )


def _chart(cohort: EvaluatedCohort, column: str, segments: list[Segment]) -> Chart:
    weakest = sorted(segments, key=lambda each: (not each.flags, each.brier.low is None, each.skill.value or 0))
    shown = sorted(weakest[:_MOST_DRAWN], key=lambda each: each.skill.value or 0)
    which = f"The {_MOST_DRAWN} flagged or weakest segments" if len(segments) > _MOST_DRAWN else "Segments"
    caption = f"{which}, lowest skill first, with {cohort.level} intervals."
    caption += " Skill left of the line is worse than the baseline."
    worse = ["worse_than_baseline" in each.flags for each in shown]
    columns: list[groups.DotColumn] = [("Skill against the baseline", 0, [each.skill for each in shown], worse)]
    if cohort.has_event_rate:
        biased = [bool({*each.flags} - {"worse_than_baseline"}) for each in shown]
        columns.append(("Observed to expected events", 1, [each.observed_to_expected for each in shown], biased))
        caption += " A ratio right of the line means more events than were forecast."
    has_ring = any(each.low is None for _, _, estimates, _ in columns for each in estimates)
    caption += f" A diamond is a flag{'; a ring has too little data for an interval' if has_ring else ''}."
    what = "Skill and observed to expected events" if cohort.has_event_rate else "Skill"
    alt = f"{what} by {column}. The table below has the values."
    return Chart(f"segments:{column}", lambda: groups.dots([each.value for each in shown], columns), caption, alt)
