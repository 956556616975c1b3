"""The evidence for each weak group: its figures, and its calibration beside the rest."""

from brier_report.base.text import joined, named
from brier_report.presentation.blocks import Block, Chart, Column, Figures, Heading, Paragraph, Table, table_of
from brier_report.presentation.evaluated import EvaluatedCohort
from brier_report.presentation.figures.beside_rest import beside_rest
from brier_report.presentation.words import FAULTS, percent
from brier_report.results import Finding, Portion
from brier_report.stats.slices import MOST_FOUND


def blocks(cohort: EvaluatedCohort) -> list[Block]:
    weak = [each for each in cohort.results.findings if each.code == "weak_group"]
    if not weak:
        return []
    text = (
        "Here the forecasts are further from the outcomes than elsewhere, by more than chance explains among all the "
        "groups that were tried."
    )
    if searched := cohort.params.search:
        text += f" The search tried the values and pairs of {joined([named(column) for column in searched])}."
    if len(weak) == MOST_FOUND:
        text += f" It stops at {MOST_FOUND}, so there may be more."
    text += " A group shows where the forecasts fail, and not why."
    charts = [_chart(cohort, place, each) for place, each in enumerate(weak, start=1)]
    figures = [Figures(charts[start : start + 2]) for start in range(0, len(charts), 2)]
    return [Heading("Weak groups"), Paragraph(text), _table(cohort, weak), *figures]


def _portions(finding: Finding) -> tuple[Portion, Portion]:
    assert finding.records and finding.rest
    return finding.records, finding.rest


def _table(cohort: EvaluatedCohort, weak: list[Finding]) -> Table:
    _, rest = _portions(weak[0])
    rows = [*(_portions(each)[0] for each in weak), rest]
    of_rest = (FAULTS[each.cause or ""] for each in cohort.results.findings if each.code == "weak_rest")
    fault_of_rest = next(of_rest, "")
    note = "The rest are the records in no weak group."
    if sum(each.n for each in rows) > cohort.results.counts.scored:
        note += " Some records are in several."
    if cohort.results.uncertainty.weighted:
        note += " Rates and means are weighted."
    return table_of(
        "Each weak group, and the rest",
        Column("Group", [*map(cohort.group, weak), "The rest"], "l"),
        Column("Records", [f"{each.n:,}" for each in rows]),
        Column("Events", [f"{each.events:,}" for each in rows]),
        Column("Mean forecast", [percent(each.mean_forecast) for each in rows]),
        Column("Event rate", [percent(each.rate) for each in rows]),
        Column("Forecasts are", [*(FAULTS[each.cause or ""] for each in weak), fault_of_rest], "l"),
        note=note,
        sortable=False,
    )


def _chart(cohort: EvaluatedCohort, place: int, finding: Finding) -> Chart:
    group, rest = _portions(finding)
    name = cohort.group(finding)
    caption = f"Calibration for {name}. Forecasts are too low above the diagonal, and too high below."
    if any(band.rate.low is not None for band in (*group.bands, *rest.bands)):
        caption += f" Upright lines are {cohort.level} intervals."
    alt = f"Event rate against forecast for {name}, and for the rest. The table above has the totals."
    return Chart(f"weak_group:{place}", lambda: beside_rest(group, rest), caption, alt)
