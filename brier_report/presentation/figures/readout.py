"""The points of a figure's curves, which the page shows when a reader points at them."""

import json
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.category import StrCategoryFormatter
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from brier_report.base.text import printable

_DIGITS = 4
_THINNEST_CURVE = 1.0  # in points: a thinner line of two ends is a guide

Names = dict[Any, str]  # of the lines that a legend lists


def metadata(figure: Figure, names: Names) -> str:
    """An element for the figure's SVG, which curves.js reads. It is empty if there is no curve."""
    curves = [curve for axes in figure.axes for curve in _curves(axes, names)]
    if not curves:
        return ""
    text = json.dumps(curves, separators=(",", ":"))
    for character in "<>&":
        text = text.replace(character, f"\\u{ord(character):04x}")
    return f'<metadata id="curves">{text}</metadata>'


def _curves(axes: Axes, names: Names) -> list[dict[str, Any]]:
    """Panels in a grid may share their labels. A figure that names only one axis is a table of dots or bars."""
    panels = [axes, *axes.figure.axes]
    across = next(filter(None, (panel.get_xlabel() for panel in panels)), "")
    up = next(filter(None, (panel.get_ylabel() for panel in panels)), "")
    if not (across and up):
        return []
    return [
        {"name": printable(names.get(line, "")), "across": across, "up": up, "points": points}
        for line in axes.lines
        if _is_curve(line) and (points := _points(axes, line))
    ]


def _is_curve(line: Line2D) -> bool:
    if line.get_marker() not in ("", "None"):
        return True
    xy = np.asarray(line.get_xydata())
    is_guide = line.get_linewidth() < _THINNEST_CURVE and len(xy) <= 2
    are_strokes = len(xy) > 0 and np.isnan(xy[-1]).all()
    return not (is_guide or are_strokes)


def _points(axes: Axes, line: Line2D) -> list[tuple[int, int, float | str, float | str]]:
    """Each point in view: its place, in thousandths from the figure's left and top, and then its two values."""
    xy = np.asarray(line.get_xydata())
    on_canvas = line.get_transform().transform(xy)
    left, bottom, right, top = axes.bbox.padded(0.01).extents
    in_view = ((on_canvas >= (left, bottom)) & (on_canvas <= (right, top))).all(axis=1)
    places = np.rint(1000 * on_canvas[in_view] / axes.figure.bbox.size).astype(int).tolist()
    across, up = _reader(axes.xaxis), _reader(axes.yaxis)
    values = xy[in_view].tolist()
    points = ((x, 1000 - y, across(one), up(other)) for (x, y), (one, other) in zip(places, values, strict=True))
    return list(dict.fromkeys(points))


def _reader(axis: Axis) -> Callable[[float], float | str]:
    formatter = axis.get_major_formatter()
    return formatter if isinstance(formatter, StrCategoryFormatter) else _rounded


def _rounded(value: float) -> float:
    """A probability near 1 keeps the digits that tell it from 1."""
    nines = max(0, math.floor(-math.log10(1 - value)) - 2) if 0 < value < 1 else 0
    return float(f"{value:.{_DIGITS + nines}g}")
