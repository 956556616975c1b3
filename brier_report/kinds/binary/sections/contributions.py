"""Which records the error comes from."""

from decimal import Decimal

from brier_report.base.text import counted, joined
from brier_report.presentation.blocks import Block, Column, Heading, Paragraph, table_of
from brier_report.presentation.evaluated import EvaluatedCohort
from brier_report.presentation.words import percent, score

_LONGEST_DECIMAL = 12
_LARGEST_SHOWN = 10


def blocks(cohort: EvaluatedCohort) -> list[Block]:
    results, brier = cohort.results, cohort.model.brier.value
    if brier is None:
        return []
    shown, weighted = results.contributions, results.uncertainty.weighted
    records = results.counts.scored - results.counts.zero_weight
    whole = len(shown) == records
    if not whole:
        shown = shown[:_LARGEST_SHOWN]
    parts = [row.contribution for row in shown]
    *shares, total_share = (percent(part / brier if brier else None) for part in [*parts, sum(parts)])
    key, summed = "Id" if cohort.manifest.has_ids else "Row", "Total" if whole else f"These {len(shown)}"
    columns = [
        Column(key, [row.id for row in shown], "l", footer=summed),
        Column("Forecast", _lined_up([row.probability for row in shown])),
        Column("Outcome", [str(row.outcome) for row in shown]),
        Column("Weight", _lined_up([row.weight for row in shown])) if weighted else None,
        Column("Squared error", _lined_up([row.square for row in shown])),
        Column("Contribution", [score(part) for part in parts], footer=score(sum(parts)), values=parts),
        Column("Share of error", shares, footer=total_share, values=parts),
    ]
    text = "A record’s contribution is its part in the average, and confident forecasts that were wrong add the most."
    if not whole and results.concentration:
        sources = [
            f"{percent(each.error_share)} comes from the worst {counted(each.records, 'record')} "
            f"({each.records / records:.0%})"
            for each in results.concentration
        ]
        text += f" Of all the error, {joined(sources)}."
    caption = "Every scored record" if whole else f"The {len(shown)} largest contributions of {records:,}"
    is_tied = not whole and shown[-1].contribution == results.contributions[len(shown)].contribution
    note = "A record that is not listed contributes just as much as the last row." if is_tied else ""
    return [Heading("Contributions"), Paragraph(text), table_of(caption, *columns, note=note, lists_records=True)]


def _lined_up(decimals: list[str]) -> list[str]:
    """Exact decimals to the same number of places, or marked as rounded where that would be too long."""
    numbers = [Decimal(text) for text in decimals]
    places = max(len(f"{number:f}".partition(".")[2]) for number in numbers)
    if max(len(f"{number:.{places}f}") for number in numbers) > _LONGEST_DECIMAL:
        rounded = [f"{float(number):#.6g}" for number in numbers]
        return [text if Decimal(text) == number else f"≈{text}" for text, number in zip(rounded, numbers, strict=True)]
    return [f"{number:.{places}f}" for number in numbers]
