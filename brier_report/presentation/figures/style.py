"""The house style. Axes are placed by hand, because a layout engine doubles the time that a figure takes."""

import io
import os
import re
import threading
import unicodedata
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.ticker import Formatter, MaxNLocator

from brier_report.base.text import printable
from brier_report.presentation.figures import readout

INK, GREY, RULE, WASH = "#1c2530", "#5b6673", "#e3e7eb", "#d5e3ef"
BLUE, ORANGE = "#0b5d9b", "#c4500a"
FULL, HALF = 6.6, 3.3  # widths, in inches
GUIDE: dict[str, Any] = {"color": GREY, "linewidth": 0.8, "linestyle": (0, (3, 2))}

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
    "axes.axisbelow": True,
    "lines.linewidth": 1.5,
    "legend.frameon": False,
    "legend.fontsize": 7.5,
    "svg.fonttype": "none",
    "svg.hashsalt": "brier-report",
}
_DRAWING = threading.RLock()  # matplotlib's settings are global
if hasattr(os, "register_at_fork"):
    # A fork waits for the figure in hand. The child would inherit this lock, matplotlib's own, and our settings.
    os.register_at_fork(before=_DRAWING.acquire, after_in_parent=_DRAWING.release, after_in_child=_DRAWING.release)


class Plot(Figure):
    """A matplotlib figure that displays in Jupyter without pyplot."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.names: readout.Names = {}

    def svg(self) -> str:
        out = io.StringIO()
        with house_style():
            FigureCanvasSVG(self).print_svg(out, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
            points = readout.metadata(self, self.names)
        drawn = out.getvalue()
        drawn = drawn[drawn.index("<svg") :].replace("'DejaVu Sans'", "'DejaVu Sans', Verdana, sans-serif")
        # Hundredths of a point are as fine as any screen or printer, and halve the size of a curve.
        drawn = re.sub(r'<path d="[^"]*', lambda path: re.sub(r"(?<=\.\d\d)\d+", "", path[0]), drawn)
        return re.sub(r"\n +| \n", " ", drawn).replace("</svg>", f"{points}</svg>")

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


def series(index: int) -> dict[str, Any]:
    """Colour and dashes together, so that lines differ on a grey printer too."""
    return {"color": _COLOURS[index % len(_COLOURS)], "linestyle": _DASHES[index % len(_DASHES)]}


def place(plot: Plot, left: float, bottom: float, width: float, height: float, x_label: str, y_label: str = "") -> Axes:
    """Add axes at a position in inches."""
    across, up = plot.get_size_inches()
    axes = plot.add_axes((left / across, bottom / up, width / across, height / up))
    axes.patch.set_visible(False)
    axes.tick_params(bottom=False, left=False, length=0, pad=4, labelsize=8, labelcolor=GREY)
    axes.grid(color=RULE, linewidth=0.6)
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
    plot.names |= dict(entries)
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


class _RoundTicks(MaxNLocator):
    def tick_values(self, vmin: float, vmax: float) -> list[float]:
        """Only those in view: matplotlib would build the ticks beyond each end too, and they are slow to make."""
        return [mark for mark in super().tick_values(vmin, vmax) if min(vmin, vmax) <= mark <= max(vmin, vmax)]


class _WholeLabels(Formatter):
    """Each label is the whole number. The margins have no room for a shared offset or power of ten."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self.format_ticks([x])[0]

    def format_ticks(self, values: list[float]) -> list[str]:
        places = max((len(f"{value:.12f}".rstrip("0").partition(".")[2]) for value in values), default=0)
        form = ".12g" if places > 5 or any(abs(value) > 1e5 for value in values) else f".{places}f"
        return [self.fix_minus(format(round(value, 12) + 0, form)) for value in values]


def scale(axis: Axis, low: float, high: float, pad: float = 0.02) -> None:
    """Set an axis to span two values, with a few round ticks."""
    if high - low < 1e-9:
        low, high = low - 0.05, high + 0.05
    is_across, margin = axis is axis.axes.xaxis, (high - low) * pad
    (axis.axes.set_xlim if is_across else axis.axes.set_ylim)(low - margin, high + margin)
    axis.set_major_locator(_RoundTicks(nbins=4 if is_across and high - low < 0.03 else 6, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(_WholeLabels())


def strokes(axes: Axes, ends: Sequence[tuple[tuple[float, float], tuple[float, float]]], **style: Any) -> Any:
    """Many straight lines as one artist."""
    gap = float("nan")
    across, up = ([value for start, end in ends for value in (start[k], end[k], gap)] for k in (0, 1))
    return axes.plot(across, up, **style)[0]


def short(name: str, most: int) -> str:
    """A user's name for something, cut to a width. The tables give it whole."""
    text = printable(name)
    widths = [_width(character) for character in text]
    if sum(widths) <= most:
        return text
    keep = max(2, int(len(text) * most / sum(widths)) - 1)
    return f"{text[: keep - keep // 3]}…{text[len(text) - keep // 3 :]}"


def _width(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF":
        return 2
    return 1.35 if character.isupper() or character in "mwжмшщю" else 1
