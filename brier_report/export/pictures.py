"""Figures and logos as PNG, for a format that cannot be trusted with SVG. Typst draws them, as it does in the PDF."""

import json
from collections.abc import Sequence
from functools import partial

import typst

from brier_report.base import forks
from brier_report.export.html import TEMPLATES
from brier_report.export.pdf import fonts

_PIXELS_AN_INCH = 200
_PAGES = b"""
#set page(width: auto, height: auto, margin: 0pt, fill: none)
#for (content, inches) in json(bytes(sys.inputs.pictures)) {
  page(image(bytes(content), width: inches * 1in))
}
"""


def as_png(pictures: Sequence[tuple[str | bytes, float]], with_system_fonts: bool = False) -> list[bytes]:
    """Each picture is an SVG's text or an image file's bytes, with its width in inches."""
    if not pictures:
        return []
    if forks.is_inherited("typst"):
        return forks.in_fresh_process(partial(as_png, pictures, with_system_fonts))
    data = json.dumps([(each if isinstance(each, str) else list(each), inches) for each, inches in pictures])
    made = typst.compile(  # type: ignore[type-var]
        _PAGES,
        root=TEMPLATES,
        font_paths=fonts(with_system=with_system_fonts),
        sys_inputs={"pictures": data},
        format="png",
        ppi=_PIXELS_AN_INCH,
    )
    return [made] if isinstance(made, bytes) else list(made or [])
