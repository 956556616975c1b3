"""Columns of figures, which sort by their values and not by their rounded text."""

from collections.abc import Sequence

from brier_report.presentation.blocks import Column
from brier_report.presentation.words import Format, score, stacked
from brier_report.results import Estimate


def figures(header: str, values: Sequence[float | None], write: Format = score) -> Column:
    return Column(header, [write(value) for value in values], values=values)


def estimates(header: str, found: Sequence[Estimate], write: Format = score, mark: float | None = None) -> Column:
    """Each with its interval on a second line."""
    return Column(header, [stacked(each, write, mark) for each in found], values=[each.value for each in found])
