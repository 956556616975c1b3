"""What a report is made of. Text is always plain: each format escapes it, and none reads it as markup."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from brier_report.base.text import printable

# The keys under which a notebook's outputs carry blocks and results, each as a JSON string.
BLOCKS_MIME = "application/vnd.brier-report.blocks"
RESULTS_MIME = "application/vnd.brier-report.results"

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]+(?:[ \u200c\u200d]+[\u0590-\u08ff]+)*")


@dataclass(frozen=True)
class Span:
    text: str
    style: str = ""  # strong, emph or code
    link: str = ""


Line = str | Sequence[str | Span]


@dataclass(frozen=True)
class Title:
    text: str
    kicker: str
    subtitle: str
    about: list[tuple[str, str]]


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 1


@dataclass(frozen=True)
class Paragraph:
    line: Line
    lead: bool = False


@dataclass(frozen=True)
class Bullets:
    lines: Sequence[Line]
    numbered: bool = False
    start: int = 1


@dataclass(frozen=True)
class Note:
    title: str
    lines: Sequence[Line]


@dataclass(frozen=True)
class Facts:
    pairs: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class KeyFigures:
    figures: Sequence[tuple[str, str, str]]  # label, value, detail


@dataclass(frozen=True)
class Table:
    """`align` has a letter for each column: l for text, r for figures. A cell's second line is set smaller."""

    caption: str
    header: Sequence[str]
    align: str
    rows: Sequence[Sequence[str]]
    note: str = ""
    footer: Sequence[str] = ()
    links: Sequence[str] = ()  # where each row's first cell leads


class Column(NamedTuple):
    header: str
    cells: Sequence[str]
    align: str = "r"
    footer: str = ""


def table_of(caption: str, *columns: Column | None, note: str = "") -> Table:
    """A table, column by column. One that is None is left out."""
    header, cells, align, footer = zip(*filter(None, columns), strict=True)
    rows = [list(row) for row in zip(*cells, strict=True)]
    return Table(caption, list(header), "".join(align), rows, note, list(footer) if any(footer) else ())


@dataclass(frozen=True)
class Code:
    text: str


class Drawing(Protocol):
    def svg(self) -> str: ...


@dataclass(frozen=True)
class Chart:
    """A figure that is drawn only when it is shown."""

    name: str
    draw: Callable[[], Drawing] = field(repr=False)
    caption: str
    alt: str


@dataclass(frozen=True)
class Picture:
    svg: str
    caption: str
    alt: str


@dataclass(frozen=True)
class Figures:
    """One figure, or two side by side."""

    figures: Sequence[Chart | Picture]


Block = Title | Heading | Paragraph | Bullets | Note | Facts | KeyFigures | Table | Code | Figures


def as_data(block: Block) -> dict[str, Any]:
    """A block as JSON values, with its charts drawn."""
    data = {"kind": type(block).__name__.lower(), **vars(block)}
    if isinstance(block, Figures):
        return {**data, "figures": [_drawn(each) for each in block.figures]}
    if isinstance(block, Paragraph):
        data["line"] = _spans(block.line)
    elif isinstance(block, Bullets | Note):
        data["lines"] = [_spans(line) for line in block.lines]
    return {key: _shown(value) for key, value in data.items()}


def _drawn(figure: Chart | Picture) -> dict[str, str]:
    svg = figure.svg if isinstance(figure, Picture) else figure.draw().svg()
    return {"svg": svg, "caption": _shown(figure.caption), "alt": _shown(figure.alt)}


def _spans(line: Line) -> list[dict[str, str]]:
    return [vars(Span(part) if isinstance(part, str) else part) for part in ([line] if isinstance(line, str) else line)]


def _shown(value: Any) -> Any:
    """Spell out control characters, and stop right-to-left names from reordering the figures beside them."""
    if isinstance(value, str):
        if value.isascii() and value.isprintable():
            return value
        return _RIGHT_TO_LEFT.sub("\\g<0>\u200e", "\n".join(map(printable, value.expandtabs(4).split("\n"))))
    if isinstance(value, dict):
        return {key: _shown(item) for key, item in value.items()}
    return [_shown(item) for item in value] if isinstance(value, list | tuple) else value
