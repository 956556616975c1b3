"""One real record, from subtraction to its part in the average."""

from brier_report.base.text import named
from brier_report.presentation.blocks import Block, Heading, Paragraph, Table
from brier_report.presentation.evaluated import EvaluatedCohort
from brier_report.presentation.words import plain, score

_LONGEST_DECIMAL = 20


def blocks(cohort: EvaluatedCohort) -> list[Block]:
    results, row = cohort.results, cohort.results.worked_row
    if row is None:
        return []
    probability, difference, square = map(_readable, (row.probability, row.difference, row.square))
    window = " in its window" if cohort.params.has_window else ""
    happened = "The event happened" if row.outcome else f"The event did not happen{window}"
    dividing, working = "Divide by the number scored", f"{square} ÷ {results.counts.scored:,}"
    if results.uncertainty.weighted:
        dividing = "Weight, and divide by the total weight"
        working = f"{square} × {row.weight} ÷ {plain(results.total_weight)}"
    steps = [
        ["The forecast, p", f"Written as {named(row.written)}" if row.written else "As written", probability],
        ["The outcome, y", happened, str(row.outcome)],
        ["Subtract", f"{probability} − {row.outcome}", difference],
        ["Square", f"({difference})²", square],
        [dividing, working, score(row.contribution)],
    ]
    return [
        Heading("Worked row"),
        Paragraph(
            f"Every scored record takes these steps, and the results add up to {score(cohort.model.brier.value)}."
        ),
        Table(
            f"The arithmetic of {cohort.record(row.id)}", ["Step", "Working", "Result"], "llr", steps, sortable=False
        ),
    ]


def _readable(decimal: str) -> str:
    return (decimal if len(decimal) <= _LONGEST_DECIMAL else f"≈{float(decimal):.10g}").replace("-", "−")
