"""The house style. Axes are placed by hand, because a layout engine doubles the time that a figure takes."""

import io
import re
import threading
import unicodedata
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from typing import Any, ParamSpec

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator
from matplotlib.transforms import ScaledTranslation

from brier_report.base.text import printable

P = ParamSpec("P")

INK, GREY, RULE, WASH = "#1c2530", "#5b6673", "#e3e7eb", "#d5e3ef"
BLUE, ORANGE = "#0b5d9b", "#c4500a"
FULL, HALF = 6.6, 3.3  # widths, in inches
_PAD = 0.06

_COLOURS = (BLUE, ORANGE, "#00805e", "#a8467f", "#3d9fd6", "#a87a00", INK, "#7a5cc4", "#8a8a8a")
_DASHES = ("-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.5, 1, 1.5)))
_SETTINGS: Any = {
    "font.family": "DejaVu Sans",
    "font.size": 8,
    "text.color": INK,
    "text.parse_math": False,
    "text.usetex": False,
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titley": 1.0,
    "lines.linewidth": 1.5,
    "legend.frameon": False,
    "legend.fontsize": 7.5,
    "svg.fonttype": "none",
    "svg.hashsalt": "brier-report",
}
_DRAWING = threading.RLock()  # matplotlib's settings are global


class Plot(Figure):
    """A matplotlib figure that displays in Jupyter without pyplot."""

    def svg(self) -> str:
        out = io.StringIO()
        with house_style():
            FigureCanvasSVG(self).print_svg(out, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
        drawn = out.getvalue()
        drawn = drawn[drawn.index("<svg") :].replace("'DejaVu Sans'", "'DejaVu Sans', Verdana, sans-serif")
        # Hundredths of a point are as fine as any screen or printer, and halve the size of a curve.
        drawn = re.sub(r'<path d="[^"]*', lambda path: re.sub(r"(?<=\.\d\d)\d+", "", path[0]), drawn)
        return re.sub(r"\n +| \n", " ", drawn)

    def _repr_svg_(self) -> str:
        return self.svg()


@contextmanager
def house_style() -> Iterator[None]:
    with _DRAWING, matplotlib.rc_context(_without_users_settings() | _SETTINGS), warnings.catch_warnings():
        # Text stays text in the SVG, so the reader's fonts supply what DejaVu Sans lacks.
        warnings.filterwarnings("ignore", "Glyph |Matplotlib currently does not support")
        yield


def _without_users_settings() -> Any:
    """A user's matplotlibrc or theme would change the archive's bytes."""
    defaults = matplotlib.rcParamsDefault
    names = [name for name in dict.keys(defaults) if name not in ("backend", "backend_fallback", "interactive")]
    return {name: defaults[name] for name in names if matplotlib.rcParams[name] != defaults[name]}


def styled(draw: Callable[P, Plot]) -> Callable[P, Plot]:
    @wraps(draw)
    def in_style(*args: P.args, **kwargs: P.kwargs) -> Plot:
        with house_style():
            return draw(*args, **kwargs)

    return in_style


def series(index: int) -> dict[str, Any]:
    """Colour and dashes together, so that lines differ on a grey printer too."""
    return {"color": _COLOURS[index % len(_COLOURS)], "linestyle": _DASHES[index % len(_DASHES)]}


def place(plot: Plot, left: float, bottom: float, width: float, height: float, x_label: str, y_label: str = "") -> Axes:
    """Add axes at a position in inches."""
    across, up = plot.get_size_inches()
    axes = plot.add_axes((left / across, bottom / up, width / across, height / up))
    axes.patch.set_visible(False)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(NullLocator())
    axes.set_xlabel(x_label)
    axes.set_ylabel(y_label)
    axes.xaxis.set_label_coords(0.5, -0.24 / height)
    axes.yaxis.set_label_coords(-(left - 0.16) / width, 0.5)
    return axes


def panel(x_label: str, y_label: str, keys: int = 0, width: float = HALF, height: float = 2.3) -> tuple[Plot, Axes]:
    """A figure with one pair of axes, and room above them for a legend of `keys` entries."""
    lines = -(-keys // _legend_columns(width))
    plot = Plot(figsize=(width, height + 0.54 + 0.17 * lines))
    return plot, place(plot, 0.64, 0.44, width - 0.82, height, x_label, y_label)


def legend(plot: Plot, entries: Sequence[tuple[Any, str]]) -> None:
    width = plot.get_size_inches()[0]
    plot.legend(
        [handle for handle, _ in entries],
        [short(name, 21) for _, name in entries],
        loc="upper left",
        bbox_to_anchor=(0.2 / width, 1),
        ncols=_legend_columns(width),
        borderaxespad=0,
        borderpad=0.2,
        columnspacing=1,
        handletextpad=0.5,
        labelspacing=0.45,
    )


def _legend_columns(width: float) -> int:
    return 2 if width == HALF else 4


def scale(axes: Axes, which: str, low: float, high: float, pad: float = 0.02, grid: bool = True) -> None:
    """Set an axis to span two values, with a few round ticks."""
    if high - low < 1e-9:
        low, high = low - 0.05, high + 0.05
    margin = (high - low) * pad
    low, high = low - margin, high + margin
    (axes.set_xlim if which == "x" else axes.set_ylim)(low, high)
    marks = MaxNLocator(nbins=6 if high - low > 0.03 or which == "y" else 4, steps=[1, 2, 5, 10]).tick_values(low, high)
    marks = [mark for mark in marks if low <= mark <= high]
    places = max((len(f"{mark:.12f}".rstrip("0").partition(".")[2]) for mark in marks), default=0)
    labels = [f"{mark:.3g}" if places > 5 or high > 1e5 else f"{round(mark, 12) + 0:.{places}f}" for mark in marks]
    ticks(axes, which, marks, [label.replace("-", "−") for label in labels], grid)


def ticks(axes: Axes, which: str, places: Sequence[float], labels: Sequence[str], grid: bool = True) -> None:
    """Label places along an axis. Plain texts and one line cost half as much as matplotlib's own ticks."""
    is_across = which == "x"
    along = axes.get_xaxis_transform() if is_across else axes.get_yaxis_transform()
    right, up = (0.0, -_PAD) if is_across else (-_PAD, 0.0)
    outside = along + ScaledTranslation(right, up, axes.figure.dpi_scale_trans)
    anchor: dict[str, Any] = {"ha": "center", "va": "top"} if is_across else {"ha": "right", "va": "center_baseline"}
    for at, label in zip(places, labels, strict=True):
        axes.text(at if is_across else 0, 0 if is_across else at, label, transform=outside, color=GREY, **anchor)
    if grid:
        ends = [((at, 0.0), (at, 1.0)) if is_across else ((0.0, at), (1.0, at)) for at in places]
        strokes(axes, ends, transform=along, color=RULE, linewidth=0.6, zorder=0.5, scalex=False, scaley=False)


def strokes(axes: Axes, ends: Sequence[tuple[tuple[float, float], tuple[float, float]]], **style: Any) -> Any:
    """Many straight lines as one artist."""
    gap = float("nan")
    across, up = ([value for start, end in ends for value in (start[k], end[k], gap)] for k in (0, 1))
    return axes.plot(across, up, **style)[0]


def short(name: str, most: int) -> str:
    """A user's name for something, cut to a width. The tables give it whole."""
    text = printable(name)
    widths = [
        2 if unicodedata.east_asian_width(c) in "WF" else 1.35 if c.isupper() or c in "mwжмшщю" else 1 for c in text
    ]
    if sum(widths) <= most:
        return text
    keep = max(2, int(len(text) * most / sum(widths)) - 1)
    return f"{text[: keep - keep // 3]}…{text[len(text) - keep // 3 :]}"
