"""Figures that set estimates side by side: segments, cohorts, periods and models."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from brier_report.presentation.figures import style
from brier_report.presentation.figures.style import (
    BLUE,
    FULL,
    GREY,
    INK,
    ORANGE,
    Plot,
    legend,
    panel,
    place,
    scale,
    strokes,
    styled,
)
from brier_report.results import Estimate

# A column of a dot plot: its axis label, the value to mark, each row's estimate, and whether the row is flagged.
DotColumn = tuple[str, float | None, Sequence[Estimate], Sequence[bool]]


def _range(estimates: Sequence[Estimate], *marks: float | None) -> tuple[float, float]:
    values = [value for each in estimates for value in (each.value, each.low, each.high) if value is not None]
    values += [mark for mark in marks if mark is not None]
    return min(values, default=0), max(values, default=0)


@styled
def dots(names: Sequence[str], columns: Sequence[DotColumn]) -> Plot:
    """Each name on a row, with an interval in each column. Flagged rows are diamonds; those with no interval, rings."""
    labels = [style.short(name, 26) for name in names]
    height = 0.185 * len(names) + 0.15
    left = min(1.9, 0.3 + 0.085 * max(len(label.encode("gb18030", "replace")) for label in labels))
    width = (FULL - left) / len(columns) - 0.25
    plot = Plot(figsize=(FULL, height + 0.52))
    for index, (label, mark, estimates, flags) in enumerate(columns):
        axes = place(plot, left + index * (width + 0.25), 0.44, width, height, label)
        spans = [
            ((e.low, row), (e.high, row)) for row, e in enumerate(estimates) if e.low is not None and e.high is not None
        ]
        strokes(axes, spans, color=GREY, linewidth=1)
        kinds = [
            "D" if flag else "o" if each.low is not None else "ring"
            for each, flag in zip(estimates, flags, strict=True)
        ]
        for kind, colour, fill in (("o", BLUE, BLUE), ("ring", BLUE, "white"), ("D", ORANGE, ORANGE)):
            points = [(e.value, row) for row, e in enumerate(estimates) if kinds[row] == kind and e.value is not None]
            if points:
                marker = "D" if kind == "D" else "o"
                axes.plot(*zip(*points, strict=True), linestyle="", marker=marker, ms=4.5, color=colour, mfc=fill)
        if mark is not None:
            axes.plot([mark, mark], [-1, len(names)], color=INK, linewidth=0.8, zorder=1.8)
        scale(axes, "x", *_range(estimates, mark), pad=0.06)
        axes.set_ylim(len(names) - 0.3, -0.7)
        axes.spines["left"].set_visible(False)
        style.ticks(axes, "y", range(len(names)), [""] * len(names) if index else labels)
    return plot


def _periods(axes: Axes, names: Sequence[str]) -> None:
    most = 4 if max(map(len, names)) < 9 else 3
    shown = range(0, len(names), -(-len(names) // most))
    axes.set_xlim(-0.02 * len(names) - 0.5, 1.06 * len(names) - 0.6)
    style.ticks(axes, "x", shown, [names[index] for index in shown])


def _trace(axes: Axes, estimates: Sequence[Estimate]) -> object:
    spans = [((at, e.low), (at, e.high)) for at, e in enumerate(estimates) if e.low is not None and e.high is not None]
    strokes(axes, spans, color=BLUE, linewidth=0.7, alpha=0.6)
    values = [float("nan") if each.value is None else each.value for each in estimates]
    return axes.plot(values, color=BLUE, marker="o", ms=3 if len(values) < 40 else 1.5, linewidth=1.2)[0]


@styled
def trend(
    names: Sequence[str],
    y_label: str,
    first: tuple[str, Sequence[Estimate]],
    second: tuple[str, Sequence[float | None]],
) -> Plot:
    """An estimate by period with its intervals, beside a second series."""
    plot, axes = panel("Period", y_label, keys=2, height=1.9)
    other = axes.plot(
        [float("nan") if value is None else value for value in second[1]], linewidth=1.2, **style.series(1)
    )[0]
    legend(plot, [(_trace(axes, first[1]), first[0]), (other, second[0])])
    _periods(axes, names)
    scale(axes, "y", *_range(first[1], *second[1]), pad=0.08)
    return plot


@styled
def mcb_dsc(points: Sequence[tuple[str, float, float]]) -> Plot:
    """Each model at its miscalibration and discrimination, over lines of equal score."""
    plot, axes = panel("Miscalibration (MCB)", "Discrimination (DSC)", keys=len(points))
    right, top = (1.15 * max(values) or 0.01 for values in ([p[1] for p in points], [p[2] for p in points]))
    offsets = [-right + (top + right) * step / 10 for step in range(11)]
    strokes(axes, [((0, offset), (right, right + offset)) for offset in offsets], color=style.RULE, linewidth=0.8)
    axes.plot([0, right], [0, right], color=GREY, linewidth=0.8, linestyle=(0, (3, 2)))
    entries = [
        (
            axes.plot(
                mcb, dsc, linestyle="", marker="osD^vPX*hp"[index % 10], ms=5.5, color=style.series(index)["color"]
            )[0],
            name,
        )
        for index, (name, mcb, dsc) in enumerate(points)
    ]
    scale(axes, "x", 0, right, grid=False)
    scale(axes, "y", 0, top, grid=False)
    legend(plot, entries)
    return plot


@styled
def waterfall(start: float, steps: Sequence[tuple[str, float, str]], ends: tuple[str, str]) -> Plot:
    """From the earlier score to this one. A step is its name, its size and its size in words."""
    plot, axes = panel("", "Brier score", width=FULL, height=2.1)
    levels = [start]
    for _, size, _ in steps:
        levels.append(levels[-1] + size)
    strokes(axes, [((at, level), (at + 1, level)) for at, level in enumerate(levels)], color=GREY, linewidth=0.7)
    for at, (_, size, text) in enumerate(steps, start=1):
        axes.bar(at, size, 0.6, bottom=levels[at - 1], color=ORANGE if size > 0 else BLUE, zorder=3)
        axes.annotate(text, (at, max(levels[at - 1 : at + 1])), (0, 3), textcoords="offset points", ha="center")
    for at, level, text in ((0, start, ends[0]), (len(levels), levels[-1], ends[1])):
        axes.plot(at, level, marker="o", color=INK)
        axes.annotate(text, (at, level), (0, 6), textcoords="offset points", ha="center")
    axes.set_xlim(-0.5, len(levels) + 0.5)
    style.ticks(
        axes, "x", range(len(levels) + 1), ["Earlier", *(name.replace(" ", "\n") for name, _, _ in steps), "Now"]
    )
    scale(axes, "y", min(levels), max(levels), pad=0.15)
    return plot
