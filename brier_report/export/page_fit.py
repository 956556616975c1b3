"""Fit a document to paper: the widths of table columns, and where a word too long for its line may break."""

import re
import unicodedata
from base64 import b64decode
from collections.abc import Iterator
from functools import cache
from typing import Any

from brier_report.export.document import Data

BREAK = "\x1f"  # no user's text holds it: control characters have been spelt out

# Widths are in digits of the tables' font.
_LINE = 99.0
_GUTTER = 2.2
_NARROWEST_TEXT = 13.0
_BOLD, _SMALL = 1.08, 0.87
_LONGEST_WORD = 24
_NOT_TEXT = ("svg", "alt", "link", "links", "kind", "align", "anchor", "severity", "colour")
_MARK = "◆\xa0"


def fitted(document: Data) -> Data:
    """For typst, which takes a logo's bytes as numbers."""
    paper = on_paper(document)
    sections = [
        {**section, "heading": _breakable(section["heading"]), "blocks": [_block(block) for block in section["blocks"]]}
        for section in paper["sections"]
    ]
    return {**paper, "logo": list(paper["logo"]), "title": _breakable(paper["title"]), "sections": sections}


def on_paper(document: Data) -> Data:
    """What the PDF and Word share."""
    title = dict(document["title"])
    logo = b64decode(title.pop("logo").partition(",")[2])
    name = " · ".join(filter(None, [title["text"], title["subtitle"]]))
    footer = " · ".join(_cut(text, most) for text, most in ((title["text"], 52), (title["subtitle"], 36)) if text)
    sections = list(_outlined(document["sections"]))
    return {"name": name, "footer": footer, "title": title, "logo": logo, "sections": sections, "notice": ""}


def _outlined(sections: list[Data]) -> Iterator[Data]:
    """A screen reader needs headings that have text and skip no level, and words for every figure."""
    top_level = 1
    for section in sections:
        heading, blocks = section["heading"].strip(), []
        top_level = 2 if heading else top_level
        for block in section["blocks"]:
            if block["kind"] == "table":
                blocks.append(_measured(block))
            elif block["kind"] == "figures":
                blocks.append({**block, "figures": [_described(figure) for figure in block["figures"]]})
            elif block["kind"] != "heading":
                blocks.append(block)
            elif block["text"].strip():
                blocks.append({**block, "level": top_level})
        yield {"heading": heading, "anchor": section["anchor"], "blocks": blocks}


def _described(figure: Data) -> Data:
    alt = figure["alt"].strip() or figure["caption"].strip() or f"Figure {figure['number']}"
    return {"svg": figure["svg"], "caption": figure["caption"], "number": figure["number"], "alt": alt}


def _measured(table: Data) -> Data:
    """With a mark before each cell that needs attention, and the widths of its columns."""
    rows, attention = [list(cells) for cells in table["rows"]], table.get("attention", [])
    for row, column in attention:
        rows[row][column] = _MARK + rows[row][column]
    marked = {**table, "rows": rows, "attention": attention}
    return {**marked, "widths": _column_widths(marked)}


def _block(block: Data) -> Data:
    if block["kind"] != "table":
        return dict(_breakable(block, 70 if block["kind"] == "code" else _LONGEST_WORD))
    widths = block["widths"]
    scale = min(1.0, _LINE / sum(widths))

    def row(cells: list[str], weight: float = 1.0) -> list[str]:
        return [_breakable(cell, 6, (width - _GUTTER) / weight) for cell, width in zip(cells, widths, strict=False)]

    texts = {"caption": _breakable(block["caption"]), "note": _breakable(block["note"])}
    cells = {"header": row(block["header"], _BOLD), "rows": [row(cells) for cells in block["rows"]]}
    return {**block, **texts, **cells, "scale": scale}


def _column_widths(table: Data) -> list[float]:
    """Figures never wrap. When room is short headers wrap first, and then the widest text."""
    least, most = [], []
    for place, (name, side) in enumerate(zip(table["header"], table["align"], strict=True)):
        lines = (enumerate(row[place].split("\n")) for row in table["rows"])
        body = max((_width(line) * (_SMALL if later else 1) for cell in lines for later, line in cell), default=0)
        body = max(body, _BOLD * _width(table["footer"][place]) if table["footer"] else 0)
        word = min(_NARROWEST_TEXT, _BOLD * max(map(_width, name.split()), default=0))
        least.append(_GUTTER + max(word, body if side == "r" else min(body, _NARROWEST_TEXT)))
        most.append((_GUTTER + max(word, body), _GUTTER + max(_BOLD * _width(name), word, body)))
    widths = least
    for stage in (0, 1):
        wants = [limits[stage] - width for limits, width in zip(most, widths, strict=True)]
        spare = max(0.0, _LINE - sum(widths))
        for rank, place in enumerate(sorted(range(len(wants)), key=wants.__getitem__)):
            given = min(wants[place], spare / (len(wants) - rank))
            widths[place], spare = widths[place] + given, spare - given
    return [round(width + max(0.0, _LINE - sum(widths)) / len(widths), 2) for width in widths]


_WIDTHS = dict.fromkeys(" .,:;'’|iljI", 0.5) | dict.fromkeys("ftr()/-!", 0.63) | dict.fromkeys("mwMW%@+−×÷≈<>=…", 1.5)


def _width(text: str) -> float:
    return sum(map(_character_width, text))


@cache
def _character_width(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF":
        return 1.9
    return _WIDTHS.get(character, 1.0 if character.isascii() and not character.isupper() else 1.15)


def _breakable(value: Any, longest: int = _LONGEST_WORD, room: float = 0) -> Any:
    """Let a word of `longest` letters or more break anywhere, unless it fits in `room`. Joined scripts stay whole."""
    if isinstance(value, dict):
        return {key: item if key in _NOT_TEXT else _breakable(item, longest) for key, item in value.items()}
    if isinstance(value, list):
        return [_breakable(item, longest) for item in value]
    if not isinstance(value, str) or len(value) < longest or len(value) * 1.9 < room:
        return value

    def split(word: re.Match[str]) -> str:
        return word[0] if _width(word[0]) <= room + 0.01 else BREAK.join(re.findall(".{1,3}", word[0]))

    return re.sub(rf"[!-~\u00c0-\u024f\u0370-\u052f]{{{longest},}}", split, value)


def _cut(text: str, most: float) -> str:
    return text if (width := _width(text)) <= most else text[: int(len(text) * most / width)] + "…"
