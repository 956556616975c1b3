"""Blocks to HTML: a whole page, or a fragment for a notebook."""

from base64 import b64encode
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

TEMPLATES = Path(__file__).with_name("templates")


def fragment(blocks: list[dict[str, Any]], with_style: bool) -> str:
    return template("fragment.html").render(blocks=blocks, with_style=with_style) if blocks else ""


def page(document: dict[str, Any]) -> str:
    return template("page.html").render(**document)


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
    return environment
