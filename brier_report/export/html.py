"""Blocks to HTML: a whole page, or a fragment for a notebook."""

from base64 import b64encode
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

TEMPLATES = Path(__file__).with_name("templates")

_WEB = ("http://", "https://", "mailto:")
_FILES = {
    "records.html": "Records",
    "report.pdf": "PDF",
    "report.docx": "Word",
    "worksheet.xlsx": "Worksheet (Excel)",
    "worksheet.csv": "Worksheet (CSV)",
    "report.ipynb": "Notebook",
    "results.json": "Results (JSON)",
}


def fragment(blocks: list[dict[str, Any]], with_style: bool) -> str:
    return template("fragment.html").render(blocks=blocks, with_style=with_style, reachable=()) if blocks else ""


def page(document: dict[str, Any], beside: Collection[str] = ()) -> str:
    """`beside` names the files in the page's archive. The page links to those, and to no file without them."""
    files = [(name, label) for name, label in _FILES.items() if name in beside]
    anchors = [f"#{section['anchor']}" for section in document["sections"]]
    return template("page.html").render(**document, files=files, reachable={*anchors, *beside})


def _leads_somewhere(link: str, reachable: Collection[str]) -> bool:
    return link.startswith(_WEB) or link in reachable or link.partition("#")[0] in reachable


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
    return environment
