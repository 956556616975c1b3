"""Blocks to HTML: a whole page, or a fragment for a notebook."""

import re
from base64 import b64encode
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

TEMPLATES = Path(__file__).with_name("templates")

_ARCHIVE_FILES = {
    "records.html": "Records",
    "report.pdf": "PDF",
    "report.docx": "Word",
    "worksheet.xlsx": "Worksheet (Excel)",
    "worksheet.csv": "Worksheet (CSV)",
    "report.ipynb": "Notebook",
    "results.json": "Results (JSON)",
}
_FILES = _ARCHIVE_FILES | {"summary.csv": "Summary (CSV)"}
_LEGIBLE_PIXELS_PER_POINT = 1.3  # which sets a figure's 8 point labels at over 10 pixels


def fragment(blocks: list[dict[str, Any]], with_style: bool) -> str:
    """A notebook runs none of our scripts, so it gets no slider."""
    still = [block for block in blocks if block["kind"] != "slider"]
    return template("fragment.html").render(blocks=still, with_style=with_style, reachable=()) if still else ""


def page(document: dict[str, Any], beside: Collection[str] = ()) -> str:
    """`beside` names the files in the page's folder. The page links to those, and to no file without them."""
    sections = [part for section in document["sections"] for part in _with_explorations(section)]
    return template("page.html").render(
        title=document["title"],
        sections=sections,
        files=[(name, label) for name, label in _FILES.items() if name in beside],
        is_in_archive=any(name in beside for name in _ARCHIVE_FILES),
        reachable={*beside, *(f"#{section['anchor']}" for section in sections)},
    )


def _with_explorations(section: dict[str, Any]) -> list[dict[str, Any]]:
    """On a screen, each of a section's sliders follows it as a section of its own."""
    explorations = [
        {"heading": each["heading"], "anchor": each["anchor"], "blocks": [each], "code": [], "is_exploration": True}
        for each in section["sliders"]
    ]
    return [{**section, "is_exploration": False}, *explorations]


def _leads_somewhere(link: str, reachable: Collection[str]) -> bool:
    file = link.partition("#")[0]
    if not file:
        return link in reachable
    return file in reachable or file not in _FILES


def _columns_by_row(cells: Iterable[tuple[int, int]]) -> dict[int, list[int]]:
    columns = defaultdict(list)
    for row, column in cells:
        columns[row].append(column)
    return columns


def _passages(blocks: Iterable[dict[str, Any]]) -> list[list[dict[str, Any]]]:
    """Each block with the headings that lead to it. Firefox keeps them on one sheet only if they share an element."""
    passages: list[list[dict[str, Any]]] = [[]]
    for block in blocks:
        if passages[-1] and passages[-1][-1]["kind"] != "heading":
            passages.append([])
        passages[-1].append(block)
    return passages


def _legible_width(svg: str) -> int:
    """In pixels. It is 0 for a picture that is not measured in points, whose labels are of no known size."""
    width = re.search(r'<svg[^>]* width="(\d+)[.\d]*pt"', svg)
    return round(int(width[1]) * _LEGIBLE_PIXELS_PER_POINT) if width else 0


def template(name: str) -> Template:
    return _environment().get_template(name)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters["base64"] = lambda text: b64encode(text.encode()).decode()
    environment.tests["leading_to"] = _leads_somewhere
    environment.tests["colour"] = re.compile(r"#[0-9a-fA-F]{6}").fullmatch
    environment.filters["columns_by_row"] = _columns_by_row
    environment.filters["passages"] = _passages
    environment.filters["legible_width"] = _legible_width
    return environment
