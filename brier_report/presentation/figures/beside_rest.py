"""A group's calibration, beside that of the other records."""

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from brier_report.presentation.figures import style
from brier_report.presentation.figures.curves import RELIABILITY_AXES
from brier_report.presentation.figures.style import BLUE, GUIDE, ORANGE, Plot, house_style
from brier_report.results import Band, Portion

_ROOM_AROUND = 3  # the axes end within this many times the group's own figures, so that a rare group can be seen


@house_style()
def beside_rest(group: Portion, rest: Portion) -> Plot:
    plot, axes = style.panel(*RELIABILITY_AXES, keys=3, height=2.0)
    reach = min(1, 1.05 * min(_highest([*group.bands, *rest.bands]), _ROOM_AROUND * _highest(group.bands)))
    entries = [
        (_points(axes, group.bands, ORANGE, "D", "-"), "This group"),
        (_points(axes, rest.bands, BLUE, "o", ":"), "The rest"),
        (axes.plot([0, reach], [0, reach], **GUIDE)[0], "Perfect calibration"),
    ]
    style.scale(axes.xaxis, 0, reach)
    style.scale(axes.yaxis, 0, reach)
    style.legend(plot, entries)
    return plot


def _highest(bands: list[Band]) -> float:
    return max(max(band.mean_forecast or 0, band.rate.high or band.rate.value or 0) for band in bands)


def _points(axes: Axes, bands: list[Band], colour: str, marker: str, dashes: str) -> Line2D:
    points = [(band.mean_forecast or 0, band.rate) for band in bands]
    spans = [((x, rate.low), (x, rate.high)) for x, rate in points if rate.low is not None and rate.high is not None]
    style.strokes(axes, spans, color=colour, linewidth=0.8)
    across, up = [x for x, _ in points], [rate.value or 0 for _, rate in points]
    return axes.plot(across, up, color=colour, marker=marker, ms=4, linestyle=dashes, linewidth=1.2, zorder=3)[0]
