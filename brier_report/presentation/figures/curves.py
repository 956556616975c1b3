"""Figures that draw each model as a curve."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from brier_report.presentation.figures import style
from brier_report.presentation.figures.style import BLUE, GREY, GUIDE, INK, ORANGE, WASH, Plot, house_style
from brier_report.results import Curve, Curves

Named = Sequence[tuple[str, Curve]]
Entries = list[tuple[Any, str]]  # of a legend

RELIABILITY_AXES = ("Forecast probability", "Observed event rate")
ROC_AXES = ("Share of non-events alerted", "Share of events caught")
LOG_STEPS = "Each step of the axes is tenfold, except the first."

_LEAST_LOG_SPAN, _MOST_LOG_SPAN = 30, 2000


def log_floor(curves: Curves) -> float | None:
    """Where log axes start, if the forecasts span decades and most of them would crowd into a corner of plain ones."""
    reach, shares = curves.spread.x[-1], curves.spread.y
    lowest = min((forecast for forecast in curves.reliability.x if forecast > 0), default=reach)
    if sum(shares[: len(shares) // 10]) < 0.5 or curves.reliability.x[-1] < _LEAST_LOG_SPAN * lowest:
        return None
    return 10.0 ** math.floor(math.log10(max(lowest, reach / _MOST_LOG_SPAN)))


def _logarithmic(axes: Axes, floor: float, right: float, top: float) -> None:
    """Below `floor` each axis runs straight to 0, because a rate of 0 has no logarithm."""
    decades = [10.0**power for power in range(round(math.log10(floor)), 1)]
    axes.set_xscale("symlog", linthresh=floor, linscale=0.4)
    axes.set_yscale("symlog", linthresh=floor, linscale=0.4)
    for axis, end in ((axes.xaxis, right), (axes.yaxis, top)):
        marks = [0, *(decade for decade in decades if decade <= end)]
        axis.set_ticks(marks, [f"{100 * mark:f}".rstrip("0").rstrip(".") + "%" for mark in marks])
        axis.set_ticks([], minor=True)
    axes.set_xlim(-0.05 * floor, 1.1 * right)
    axes.set_ylim(-0.1 * floor, 1.1 * top)


@house_style()
def reliability(curves: Curves, warning: str = "") -> Plot:
    plot, axes = style.panel(*RELIABILITY_AXES, keys=8 if warning else 4, width=5.6, height=2.9)
    reach, fitted, low, high = curves.spread.x[-1], curves.reliability, curves.consistency_low, curves.consistency_high
    top = min(1, max(reach, min(2 * reach, max(fitted.y))))
    (observed,) = axes.plot(fitted.x, fitted.y, color=BLUE, marker="o" if len(fitted.x) < 8 else "", ms=3, zorder=3)
    (diagonal,) = axes.plot([0, reach], [0, reach], **GUIDE)
    entries: Entries = [(observed, "Observed"), (diagonal, "Perfect calibration")]
    if low and high:
        (band,) = axes.fill([*low.x, *high.x[::-1]], [*low.y, *high.y[::-1]], facecolor=WASH, edgecolor=WASH)
        entries.append((band, "Consistency band"))
    if warning:
        axes.set_title(warning, loc="left", color=ORANGE, fontsize=8, fontweight="bold", pad=4)
    if floor := log_floor(curves):
        _logarithmic(axes, floor, reach, top)
    else:
        style.scale(axes.xaxis, 0, reach, pad=0.01)
        style.scale(axes.yaxis, 0, top)
        entries.append((_spread_below(axes, curves.spread, top), "Spread of forecasts"))
    style.legend(plot, entries)
    return plot


def _spread_below(axes: Axes, spread: Curve, top: float) -> Any:
    foot = -0.16 * top
    heights = [foot + 0.13 * top * share / max(spread.y) for share in spread.y]
    axes.set_ylim(foot, 1.02 * top)
    return axes.fill(np.repeat(spread.x, 2), [foot, *np.repeat(heights, 2), foot], facecolor="#aab3bd")[0]


def _overlay(named: Named, x_label: str, y_label: str, drawstyle: str = "default") -> tuple[Plot, Axes, Entries]:
    plot, axes = style.panel(x_label, y_label, keys=len(named) if len(named) > 1 else 0)
    return plot, axes, _lines(axes, named, linewidth=1.5 if len(named) < 4 else 1.1, drawstyle=drawstyle)


def _lines(axes: Axes, named: Named, **look: Any) -> Entries:
    return [
        (axes.plot(curve.x, curve.y, zorder=3 - index / 100, **style.series(index), **look)[0], name)
        for index, (name, curve) in enumerate(named)
    ]


def _finished(plot: Plot, entries: Entries, right: float, top: float, bottom: float = 0) -> Plot:
    style.scale(plot.axes[0].xaxis, 0, right)
    style.scale(plot.axes[0].yaxis, bottom, top)
    if len(entries) > 1:
        style.legend(plot, entries)
    return plot


@house_style()
def against_diagonal(named: Named, x_label: str, y_label: str, reach: float = 1, floor: float | None = None) -> Plot:
    """With a `floor`, the axes are logarithmic above it."""
    plot, axes, entries = _overlay(named, x_label, y_label)
    axes.plot([0, reach], [0, reach], **GUIDE)
    top = min(1, max(reach, min(2 * reach, max(max(curve.y) for _, curve in named))))
    _finished(plot, entries, reach, top)
    if floor:
        _logarithmic(axes, floor, reach, top)
    return plot


@house_style()
def precision_recall(named: Named, prevalence: float) -> Plot:
    from_zero = [(name, Curve([0, *curve.x], [curve.y[0], *curve.y])) for name, curve in named]
    plot, axes, entries = _overlay(
        from_zero, "Share of events caught (recall)", "Share of alerts that are events", drawstyle="steps-pre"
    )
    axes.plot([0, 1], [prevalence, prevalence], **GUIDE)
    return _finished(plot, entries, 1, min(1, 1.1 * max(max(curve.y) for _, curve in named)))


@house_style()
def murphy(named: Named, reach: float) -> Plot:
    plot, _, entries = _overlay(named, "Threshold probability", "Mean cost of errors")
    return _finished(plot, entries, reach, 1.05 * max(max(curve.y) for _, curve in named))


@house_style()
def decision_curve(named: Named, everyone: Curve, thresholds: list[float], reach: float) -> Plot:
    plot, axes = style.panel("Threshold probability", "Net benefit", keys=len(named) + 2, width=5.6)
    entries = _lines(axes, named)
    entries.append((axes.plot(everyone.x, everyone.y, **GUIDE)[0], "Act on all"))
    entries.append((axes.plot([0, reach], [0, 0], color=INK, linewidth=0.8)[0], "Act on none"))
    top = 1.05 * (everyone.y[0] or 0.1)
    style.strokes(axes, [((at, -top), (at, 2 * top)) for at in thresholds], color=GREY, linewidth=0.8, linestyle=":")
    return _finished(plot, entries, reach, top, bottom=-0.25 * top)
