"""The model under review within each group of records."""

from collections.abc import Sequence

from brier_report.base.spelling import name_key
from brier_report.base.text import joined, named
from brier_report.presentation.blocks import Block, Chart, Column, Figures, Heading, Paragraph, Table, table_of
from brier_report.presentation.columns import figures
from brier_report.presentation.evaluated import EvaluatedCohort
from brier_report.presentation.figures import groups
from brier_report.presentation.sections.summary_picture import drawn_column
from brier_report.presentation.small_segments import FEWEST_RECORDS, pooled
from brier_report.presentation.words import Format, area, percent, ratio, score
from brier_report.results import Bounds, Segment

_MOST_DRAWN = 20
_DASH = "A dash marks a figure that these records cannot give."
_FLAGS = {
    "worse_than_baseline": "worse than the baseline",
    "forecasts_too_low": "forecasts too low",
    "forecasts_too_high": "forecasts too high",
}


def blocks(cohort: EvaluatedCohort) -> list[Block]:
    segments = cohort.model.segments
    if not segments:
        return []
    text = (
        f"A group’s score follows its {cohort.base_rate}, so compare groups by their skill. "
        f"{findings(cohort, segments)}{_against_findings(cohort)}"
    )
    found: list[Block] = [Heading("Segments"), Paragraph(text)]
    for column in dict.fromkeys(each.column for each in segments):
        found += _of_column(cohort, column, [each for each in segments if each.column == column])
    return found


def _of_column(cohort: EvaluatedCohort, column: str, members: list[Segment]) -> list[Block]:
    if len(members) == 1:
        return [Paragraph(f"Every scored record has {column} {named(members[0].value)}.")]
    # A finding gives an interval by its ends, and not by its name, so it keeps every interval of its column.
    weak = [each.where[column] for each in cohort.results.findings if each.where and list(each.where) == [column]]
    keeps_all = any(isinstance(value, Bounds) for value in weak)
    rows = pooled(members, lambda each: bool(each.flags) or keeps_all or each.value in weak)
    if len(rows) == 1:
        text = f"Each of the {len(members):,} groups of {named(column)} has under {FEWEST_RECORDS} records"
        return [Paragraph(f"{text}, too few to compare. results.json has their figures.")]
    found: list[Block] = [Heading(f"By {column}", level=2)]
    if any(each.brier.low is not None for each in rows):
        found.append(Figures([_chart(cohort, column, rows)], is_spare=column == drawn_column(cohort)))
    return [*found, table(cohort, f"Segments of {named(column)}", column, rows)]


def _against_findings(cohort: EvaluatedCohort) -> str:
    """A flag sets a group against its own forecasts, and a finding sets it against the other records."""
    found = cohort.results.findings
    weak = [each.where for each in found if each.code == "weak_group"]
    is_biased = any(
        {*each.flags} - {"worse_than_baseline"} and {each.column: each.value} not in weak
        for each in cohort.model.segments
    )
    if is_biased and cohort.is_misread:
        return " The records may be misread, which would show in their groups too."
    text = ""
    if is_biased and any(each.code in ("too_low", "too_high", "too_extreme", "too_cautious") for each in found):
        text = " A fault of the forecasts as a whole can show in their groups too."
    if weak:
        return f"{text} “Weak groups” has those that stand out from the rest."
    if is_biased:
        return f"{text} None stands out from the rest clearly enough, and by enough, to be a finding."
    return text


def findings(cohort: EvaluatedCohort, segments: Sequence[Segment], period: str | None = None) -> str:
    """What was flagged, among segments or among periods of this length."""
    noun, total = period or "segment", len(segments)
    tested = [each for each in segments if (each.difference.p_value, each.observed_to_expected.p_value) != (None, None)]
    cause = "differences from the baseline have no interval"  # a kind with one event can always test its bias
    if not tested:
        return f"No {noun} could be tested: the {cause}."
    flagged = [
        f"{'' if period else each.column + ' '}{named(each.value)} ({joined([_FLAGS[flag] for flag in each.flags])})"
        for each in segments
        if each.flags
    ]
    biased = " or as forecast too high or too low" if cohort.has_event_rate else ""
    clean = f"no {noun} is flagged as worse than the baseline{biased}"
    text = "Allowing for the number of tests, "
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
        return figures(header, values, write) if cohort.has_event_rate else None

    areas, ratios = [each.auc.value for each in segments], [each.observed_to_expected.value for each in segments]
    # Within a grade, or wherever a group's forecasts are all alike, there is no order to judge.
    is_ordered = name_key(column) != name_key(cohort.params.band_column or "") and bool({*areas} - {None, 0.5})
    note = f"Skill is the share of error saved against {cohort.baseline_name}."
    if cohort.has_event_rate and None in [*ratios, *(s.skill.value for s in segments), *(areas if is_ordered else [])]:
        note += f" {_DASH}"
    names = ["\n".join([each.value, *(_FLAGS[flag] for flag in each.flags)]) for each in segments]
    return table_of(
        caption,
        Column(column, names, "l", values=range(len(names)), attention=[bool(each.flags) for each in segments]),
        Column("Records", [f"{each.n:,}" for each in segments]),
        of_one_event("Event rate", percent, [each.prevalence.value for each in segments]),
        of_one_event("Mean forecast", percent, [each.mean_forecast for each in segments]),
        of_one_event("Observed to expected", ratio, ratios),
        figures("Brier score", [each.brier.value for each in segments], score),
        figures("Skill", [each.skill.value for each in segments], percent),
        of_one_event("AUC", area, areas) if is_ordered else None,
        figures("Share of error", [each.error_share for each in segments], percent),
        note=note,
    )


def _chart(cohort: EvaluatedCohort, column: str, segments: list[Segment]) -> Chart:
    weakest = sorted(segments, key=lambda each: (not each.flags, each.brier.low is None, each.skill.value or 0))
    shown = sorted(weakest[:_MOST_DRAWN], key=lambda each: (each.brier.low is None, each.skill.value or 0))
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
    caption += " A diamond is a flag." if any(each.flags for each in shown) else ""
    caption += " A ring has too little data for an interval." if has_ring else ""
    what = "Skill and observed to expected events" if cohort.has_event_rate else "Skill"
    alt = f"{what} by {column}. The table below has the values."
    return Chart(f"segments:{column}", lambda: groups.dots([each.value for each in shown], columns), caption, alt)
