"""A user's Markdown and HTML outputs as blocks. Only their text and structure pass: no markup reaches the report."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from urllib.parse import unquote

import mistune
from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString, PageElement

from brier_report.presentation.blocks import Block, Bullets, Code, Figures, Heading, Paragraph, Picture, Span, Table

_STYLES = {"strong": "strong", "b": "strong", "em": "emph", "i": "emph", "code": "code"}
_CONTAINERS = ("div", "section", "blockquote", "p", "details", "figure", "body", "html")
_CUT = ("...", "…")
_CUT_NOTE = "This table is cut short where it shows dots. The notebook’s display settings limit its size."
_LONGEST_ADDRESS = 100
_MOST_COLUMNS = 8  # of one table, so that it fits on paper


def from_markdown(text: str, attached: Mapping[str, Picture] | None = None) -> list[Block]:
    """`attached` has a cell's pictures by name. Each goes where the text puts it, or else at the end."""
    # Every address may pass here, since `_spans` keeps only those of the web.
    renderer = mistune.HTMLRenderer(escape=True, allow_harmful_protocols=True)
    soup = _parsed(str(mistune.create_markdown(renderer=renderer, plugins=["table"])(text)))
    pictures = {f"attachment:{name}": picture for name, picture in (attached or {}).items()}
    left_over = dict(pictures)
    for image in soup.select("img"):
        image["src"] = source = unquote(str(image.get("src")))
        if source not in pictures:
            continue
        if all(parent is soup or parent.name in _CONTAINERS for parent in image.parents):
            left_over.pop(source, None)
        else:  # a list, a table or a link has no room for a figure
            image.decompose()
    return [*_blocks(soup, "", pictures), *(Figures([picture]) for picture in left_over.values())]


def from_html(html: str, caption: str = "") -> list[Block]:
    return list(_blocks(_parsed(html), caption, {})) if html.strip() else []


def _parsed(html: str) -> BeautifulSoup:
    soup = BeautifulSoup(f"<div>{html}</div>", "html.parser")
    for hidden in soup.select("script, style"):
        hidden.decompose()
    return soup


def _blocks(parent: Tag, caption: str, pictures: Mapping[str, Picture]) -> Iterator[Block]:
    line: list[Span] = []
    for node in [*parent.children, None]:
        name = node.name if isinstance(node, Tag) else ""
        picture = pictures.get(str(node.get("src"))) if isinstance(node, Tag) else None
        is_block = picture or name in _CONTAINERS or re.fullmatch(r"h\d|[uo]l|pre|table", name)
        if node is not None and not is_block:
            line += _spans(node)
            continue
        if any(span.text.strip() for span in line):
            yield Paragraph(line)
        line = []
        if not isinstance(node, Tag):
            return
        if picture:
            yield Figures([replace(picture, alt=str(node.get("alt") or picture.alt))])
        elif name in _CONTAINERS:
            yield from _blocks(node, caption, pictures)
        elif name == "table":
            yield from _tables(node, caption)
        elif name == "pre":
            yield Code(node.get_text().rstrip())
        elif name in ("ul", "ol"):
            items = [_spans(item) for item in node.select(":scope > li")]
            yield Bullets(items, numbered=name == "ol", start=_whole(node.get("start")))
        else:
            yield Heading(node.get_text(), level=1 if name in ("h1", "h2") else 2)


def _spans(node: PageElement, style: str = "", link: str = "") -> list[Span]:
    if not isinstance(node, Tag):
        return [Span(re.sub(r"\s+", " ", str(node)), style, link)] if type(node) is NavigableString else []
    if node.name == "br":
        return [Span(" ")]
    if node.name == "img":
        return [Span(f"[image not included: {node.get('alt') or str(node.get('src'))[:_LONGEST_ADDRESS]}]")]
    if node.name in ("ul", "ol"):  # a list within a list runs on in brackets
        items = [_spans(item, style, link) for item in node.select(":scope > li")]
        return [*(span for at, item in enumerate(items) for span in (Span("; " if at else " ("), *item)), Span(")")]
    target = str(node.get("href", ""))
    link = target if re.match(r"https?://|mailto:", target) else link
    return [span for child in node.children for span in _spans(child, _STYLES.get(node.name, style), link)]


def _whole(attribute: object) -> int:
    return int(text) if (text := str(attribute)).isdecimal() else 1


def _tables(table: Tag, caption: str) -> Iterator[Table]:
    """A wide table goes on in further parts, each of which repeats the first column."""
    grid = _grid(table)
    if not any(grid):
        return
    heads = max(1, len(table.select("thead tr")))
    header = [" ".join(dict.fromkeys(filter(None, column))) or "Row" for column in zip(*grid[:heads], strict=True)]
    rows = grid[heads:]
    is_cut = any(name in _CUT for name in header) or any(row[-1] in _CUT for row in rows)
    caption = table.caption.get_text() if table.caption else caption
    for start in range(1, max(2, len(header)), _MOST_COLUMNS - 1):
        chosen = [0, *range(start, min(len(header), start + _MOST_COLUMNS - 1))]
        numeric = (all(re.fullmatch(r"[-+−\d.,e% ]*|NaN|…", row[place]) for row in rows) for place in chosen[1:])
        yield Table(
            caption if start == 1 else f"{caption} (further columns)".strip(),
            [header[place] for place in chosen],
            "l" + "".join("r" if is_number else "l" for is_number in numeric),
            [[row[place] for place in chosen] for row in rows],
            _CUT_NOTE if is_cut else "",
        )


def _grid(table: Tag) -> list[list[str]]:
    """The table's text, with a cell that spans several repeated in each."""
    cells: dict[tuple[int, int], str] = {}
    rows = table.select("tr")
    for down, row in enumerate(rows):
        across = 0
        for cell in row.select(":scope > th, :scope > td"):
            while (down, across) in cells:
                across += 1
            height, width = _whole(cell.get("rowspan")), _whole(cell.get("colspan"))
            cells |= {
                (down + i, across + j): cell.get_text().strip()
                for i in range(min(height, len(rows)))
                for j in range(min(width, 1000))
            }
    columns = max((across + 1 for _, across in cells), default=0)
    return [[cells.get((down, across), "") for across in range(columns)] for down in range(len(rows))]
