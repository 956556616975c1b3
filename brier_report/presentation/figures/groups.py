"""Figures that set estimates side by side: segments, cohorts, periods and models."""

import math
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from matplotlib.category import StrCategoryFormatter

from brier_report.presentation.figures import style
from brier_report.presentation.figures.style import BLUE, FULL, GREY, INK, ORANGE, Plot, house_style
from brier_report.results import Estimate

# A column of a dot plot: its axis label, the value to mark, each row's estimate, and whether the row is flagged.
DotColumn = tuple[str, float | None, Sequence[Estimate], Sequence[bool]]

_DOT: dict[str, Any] = {"marker": "o", "color": BLUE}
_RING = {"marker": "o", "color": BLUE, "markerfacecolor": "white"}
_DIAMOND = {"marker": "D", "color": ORANGE}


def _intervals(estimates: Sequence[Estimate]) -> list[tuple[int, float, float]]:
    return [(at, e.low, e.high) for at, e in enumerate(estimates) if e.low is not None and e.high is not None]


def _range(estimates: Sequence[Estimate], *marks: float | None) -> tuple[float, float]:
    values = [value for each in estimates for value in (each.value, each.low, each.high) if value is not None]
    values += [mark for mark in marks if mark is not None]
    return min(values, default=0), max(values, default=0)


@house_style()
def dots(names: Sequence[str], columns: Sequence[DotColumn]) -> Plot:
    """Each name on a row, with an interval in each column. Flagged rows are diamonds; those with no interval, rings."""
    labels = [style.short(name, 26) for name in names]
    height = 0.185 * len(names) + 0.15
    left = min(1.9, 0.3 + 0.085 * max(len(label.encode("gb18030", "replace")) for label in labels))
    width = (FULL - left) / len(columns) - 0.25
    plot = Plot(figsize=(FULL, height + 0.52))
    for index, (label, mark, estimates, flags) in enumerate(columns):
        axes = style.place(plot, left + index * (width + 0.25), 0.44, width, height, label)
        spans = [((low, row), (high, row)) for row, low, high in _intervals(estimates)]
        style.strokes(axes, spans, color=GREY, linewidth=1)
        values, flagged = np.array([each.value for each in estimates], float), np.array(flags)
        bare = np.array([each.low is None for each in estimates])
        for look, chosen in ((_DOT, ~flagged & ~bare), (_RING, ~flagged & bare), (_DIAMOND, flagged)):
            if len(rows := np.flatnonzero(chosen & ~np.isnan(values))):
                axes.plot(values[rows], rows, linestyle="", ms=4.5, **look)
        if mark is not None:
            axes.plot([mark, mark], [-1, len(names)], color=INK, linewidth=0.8, zorder=1.8)
        style.scale(axes.xaxis, *_range(estimates, mark), pad=0.06)
        axes.set_ylim(len(names) - 0.3, -0.7)
        axes.spines["left"].set_visible(False)
        axes.set_yticks(range(len(names)), [""] * len(names) if index else labels)
    return plot


@house_style()
def trend(
    names: Sequence[str],
    y_label: str,
    first: tuple[str, Sequence[Estimate]],
    second: tuple[str, Sequence[float | None]],
) -> Plot:
    """An estimate by period with its intervals, beside a second series."""
    plot, axes = style.panel("Period", y_label, keys=2, height=1.9)
    (label, estimates), (other_label, other_values) = first, second
    (other,) = axes.plot(np.array(other_values, float), linewidth=1.2, **style.series(1))
    spans = [((at, low), (at, high)) for at, low, high in _intervals(estimates)]
    style.strokes(axes, spans, color=BLUE, linewidth=0.7, alpha=0.6)
    values = np.array([each.value for each in estimates], float)
    (line,) = axes.plot(values, ms=3 if len(names) < 40 else 1.5, linewidth=1.2, **_DOT)
    style.legend(plot, [(line, label), (other, other_label)])
    most_labels = 4 if max(map(len, names)) < 9 else 3
    axes.set_xticks(range(0, len(names), math.ceil(len(names) / most_labels)))
    axes.xaxis.set_major_formatter(StrCategoryFormatter({name: at for at, name in enumerate(names)}))
    axes.set_xlim(-0.02 * len(names) - 0.5, 1.06 * len(names) - 0.6)
    style.scale(axes.yaxis, *_range(estimates, *other_values), pad=0.08)
    return plot


@house_style()
def mcb_dsc(points: Sequence[tuple[str, float, float]]) -> Plot:
    """Each model at its miscalibration and discrimination, over lines of equal score."""
    plot, axes = style.panel("Miscalibration (MCB)", "Discrimination (DSC)", keys=len(points))
    right, top = (1.15 * max(values) or 0.01 for values in ([p[1] for p in points], [p[2] for p in points]))
    offsets = [-right + (top + right) * step / 10 for step in range(11)]
    style.strokes(axes, [((0, offset), (right, right + offset)) for offset in offsets], color=style.RULE, linewidth=0.8)
    axes.plot([0, right], [0, right], **style.GUIDE)
    entries = []
    for index, (name, mcb, dsc) in enumerate(points):
        look = {**style.series(index), "linestyle": "", "marker": "osD^vPX*hp"[index % 10]}
        entries.append((axes.plot(mcb, dsc, ms=5.5, **look)[0], name))
    axes.grid(False)
    style.scale(axes.xaxis, 0, right)
    style.scale(axes.yaxis, 0, top)
    style.legend(plot, entries)
    return plot


@house_style()
def waterfall(start: float, steps: Sequence[tuple[str, float, str]], ends: tuple[str, str]) -> Plot:
    """From the earlier score to this one. A step is its name, its size and its size in words."""
    plot, axes = style.panel("", "Brier score", width=FULL, height=2.1)
    levels = list(accumulate((size for _, size, _ in steps), initial=start))
    style.strokes(axes, [((at, level), (at + 1, level)) for at, level in enumerate(levels)], color=GREY, linewidth=0.7)
    for at, (_, size, text) in enumerate(steps, start=1):
        axes.bar(at, size, 0.6, bottom=levels[at - 1], color=ORANGE if size > 0 else BLUE, zorder=3)
        axes.annotate(text, (at, max(levels[at - 1 : at + 1])), (0, 3), textcoords="offset points", ha="center")
    for at, level, text in ((0, start, ends[0]), (len(levels), levels[-1], ends[1])):
        axes.plot(at, level, marker="o", color=INK)
        axes.annotate(text, (at, level), (0, 6), textcoords="offset points", ha="center")
    axes.set_xticks(range(len(levels) + 1), ["Earlier", *(name.replace(" ", "\n") for name, _, _ in steps), "Now"])
    axes.set_xlim(-0.5, len(levels) + 0.5)
    style.scale(axes.yaxis, min(levels), max(levels), pad=0.15)
    return plot
