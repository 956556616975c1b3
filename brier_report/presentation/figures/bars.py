"""What was forecast beside what happened, as pairs of bars."""

import math
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.ticker import FuncFormatter

from brier_report.presentation.figures import style
from brier_report.presentation.figures.style import BLUE, FULL, INK, ORANGE, Plot, house_style
from brier_report.results import Estimate

_BAR = 0.36
_PALE = "#c3cbd4"
_LETTERS_ACROSS = 88
_LEAST_LOG_SPAN, _MOST_LOG_SPAN = 30, 10_000


class Pair(NamedTuple):
    name: str
    records: int
    forecast: float
    rate: Estimate
    is_marked: bool = False


def log_floor(pairs: Sequence[Pair]) -> float | None:
    """Where a log axis starts, if the pairs span decades and a plain one would flatten half of them or a marked one."""
    heights = [max(each.forecast, each.rate.value or 0) for each in pairs]
    top = max(heights)
    flattened = [each for each, height in zip(pairs, heights, strict=True) if 0 < height < top / 10]
    if 2 * len(flattened) < np.count_nonzero(heights) and not any(each.is_marked for each in flattened):
        return None
    if not flattened or top < _LEAST_LOG_SPAN * min(filter(None, heights)):
        return None
    lowest = min(value for each in flattened for value in (each.forecast, each.rate.value) if value)
    return 10.0 ** math.floor(math.log10(max(lowest, top / _MOST_LOG_SPAN)))


@house_style()
def forecast_and_outcome(pairs: Sequence[Pair], x_label: str) -> Plot:
    plot, axes = style.panel(x_label, "Event rate", keys=2, width=FULL, height=0.95)
    places = np.arange(len(pairs))
    forecasts, rates = [each.forecast for each in pairs], [each.rate.value or 0 for each in pairs]
    expected = axes.bar(places - _BAR / 2, forecasts, _BAR, color=_PALE)
    observed = axes.bar(places + _BAR / 2, rates, _BAR, color=[ORANGE if each.is_marked else BLUE for each in pairs])
    spans = [
        ((at + _BAR / 2, each.rate.low), (at + _BAR / 2, each.rate.high))
        for at, each in enumerate(pairs)
        if each.rate.low is not None and each.rate.high is not None
    ]
    style.strokes(axes, spans, color=INK, linewidth=0.9)
    axes.grid(False, axis="x")
    margin = max(0.6, (5 - len(pairs)) / 2)  # so that a few bars are not slabs
    axes.set_xlim(-margin, len(pairs) - 1 + margin)
    letters = int(_LETTERS_ACROSS / (len(pairs) - 1 + 2 * margin))
    axes.set_xticks(places, [_label(each, letters, lines=1 if x_label else 2) for each in pairs])
    top = max(*forecasts, *rates, *(high for _, (_, high) in spans))
    if floor := log_floor(pairs):
        # Below the floor the axis runs straight to 0, because a rate of 0 has no logarithm.
        axes.set_yscale("symlog", linthresh=floor, linscale=0.7)
        decades = [10.0**power for power in range(round(math.log10(floor)), 1)]
        axes.set_yticks([0, *(mark for mark in decades if mark <= 1.2 * top)])
        axes.set_ylim(0, 1.2 * top)
        axes.minorticks_off()
    else:
        style.scale(axes.yaxis, 0, 1.05 * top, pad=0)
        axes.locator_params(axis="y", nbins=5)
    axes.yaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:.6g}%"))
    usual = next((bar for bar, each in zip(observed, pairs, strict=True) if not each.is_marked), observed[0])
    style.legend(plot, [(expected[0], "Forecast"), (usual, "What happened")])
    return plot


def _label(pair: Pair, letters: int, lines: int) -> str:
    name = f"◆ {pair.name}" if pair.is_marked else pair.name
    wrapped = textwrap.wrap(name, letters)
    kept = [*wrapped[: lines - 1], " ".join(wrapped[lines - 1 :])] if lines > 1 else [name]
    return "\n".join(style.short(line, letters + 2) for line in kept if line)
