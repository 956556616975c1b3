"""What a report is made of. Text is always plain: each format escapes it, and none reads it as markup."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from brier_report.base.text import printable
from brier_report.results import Severity

# The keys under which a notebook's outputs carry blocks and results, each as a JSON string.
BLOCKS_MIME = "application/vnd.brier-report.blocks"
RESULTS_MIME = "application/vnd.brier-report.results"

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]+(?:[ \u200c\u200d]+[\u0590-\u08ff]+)*")


@dataclass(frozen=True)
class Span:
    text: str
    style: str = ""  # strong, emph or code
    link: str = ""  # the web, `to_section(heading)`, or a file beside the page, as in records.html#status=void


def to_section(heading: str) -> str:
    """A link to the section with this heading. In a report that lacks the section, the link's text stays plain."""
    return "#" + (re.sub(r"[^a-z0-9]+", "-", heading.lower()).strip("-") or "section")


Line = str | Sequence[str | Span]


@dataclass(frozen=True)
class Title:
    text: str
    kicker: str
    subtitle: str
    about: list[tuple[str, str]]
    logo: str = ""  # a data URI
    colour: str = ""  # as #rrggbb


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


# A mark and a word, so that the severities differ on a grey printer too.
_SEVERITIES = {"problem": ("◆", "Problem"), "caution": ("△", "Caution"), "good": ("✓", "Good")}


@dataclass(frozen=True)
class FindingItem:
    severity: Severity
    lead: str  # set in bold
    text: str = ""
    section: str = ""  # the heading of the section that holds the evidence


@dataclass(frozen=True)
class Findings:
    items: Sequence[FindingItem]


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
    values: Sequence[Sequence[float | None]] = ()  # what each column sorts by; one with no values sorts by its text
    attention: Sequence[tuple[int, int]] = ()  # the row and column of each cell to mark, which marks its row too
    sortable: bool = True  # false where the rows' order is their meaning
    lists_records: bool = False  # each row is a record, whose id is its first cell


class Column(NamedTuple):
    header: str
    cells: Sequence[str]
    align: str = "r"
    footer: str = ""
    values: Sequence[float | None] = ()  # the figures before rounding, to sort by
    attention: Sequence[bool] = ()


def table_of(
    caption: str,
    *columns: Column | None,
    note: str = "",
    links: Sequence[str] = (),
    sortable: bool = True,
    lists_records: bool = False,
) -> Table:
    """A table, column by column. One that is None is left out."""
    kept = [column for column in columns if column]
    footer = [column.footer for column in kept]
    return Table(
        caption,
        header=[column.header for column in kept],
        align="".join(column.align for column in kept),
        rows=[list(row) for row in zip(*(column.cells for column in kept), strict=True)],
        note=note,
        footer=footer if any(footer) else (),
        links=links,
        values=[column.values for column in kept],
        attention=[
            (row, place) for place, column in enumerate(kept) for row, marked in enumerate(column.attention) if marked
        ],
        sortable=sortable,
        lists_records=lists_records,
    )


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Slider:
    """Figures for the reader to move through. Only the page shows it, under a heading of its own."""

    heading: str
    note: str
    label: str
    steps: Sequence[str]
    readings: Sequence[tuple[str, Sequence[str]]]  # a label, and its figure at each step
    start: int = 0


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
    is_spare: bool = False  # it would repeat another, so only `Report.figure` gives it


Block = Title | Heading | Paragraph | Bullets | Note | Findings | Facts | KeyFigures | Table | Code | Figures | Slider


def to_show(blocks: Sequence[Block]) -> list[dict[str, Any]]:
    return [as_data(block) for block in blocks if not (isinstance(block, Figures) and block.is_spare)]


def as_data(block: Block) -> dict[str, Any]:
    """A block as JSON values, with its charts drawn."""
    data = {"kind": type(block).__name__.lower(), **vars(block)}
    if isinstance(block, Figures):
        return {**data, "figures": [_drawn(each) for each in block.figures]}
    if isinstance(block, Paragraph):
        data["line"] = _spans(block.line)
    elif isinstance(block, Bullets | Note):
        data["lines"] = [_spans(line) for line in block.lines]
    elif isinstance(block, Findings):
        data["items"] = [_finding(item) for item in block.items]
    elif isinstance(block, Table):
        data["ranks"] = [_ranks(column) for column in data.pop("values")]
    return {key: _shown(value) for key, value in data.items()}


def _finding(item: FindingItem) -> dict[str, str]:
    mark, word = _SEVERITIES[item.severity]
    return {**vars(item), "mark": mark, "word": word, "link": to_section(item.section) if item.section else ""}


def _ranks(values: Sequence[float | None]) -> list[int | None]:
    """Sorting needs only the order, which is shorter than the figures. One that is missing has no rank."""
    known = sorted({value for value in values if value is not None and not math.isnan(value)})
    ranks: dict[float | None, int] = {value: rank for rank, value in enumerate(known)}
    return [ranks.get(value) for value in values]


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
