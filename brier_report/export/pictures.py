"""Figures and logos as PNG, for a format that cannot be trusted with SVG. Typst draws them, as it does in the PDF."""

import json
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import typst

from brier_report.base import forks
from brier_report.export.html import TEMPLATES
from brier_report.export.pdf import fonts

PIXELS_AN_INCH = 200
_PAGES = b"""
#set page(width: auto, height: auto, margin: 0pt, fill: none)
#for (content, least, most) in json(bytes(sys.inputs.pictures)) {
  let sized = image.with(bytes(content))
  page(context sized(width: calc.clamp(measure(sized()).width.inches(), least, most) * 1in))
}
"""


class Original(NamedTuple):
    """An image file. It keeps its own width if that is within these, which are in inches."""

    content: bytes
    least: float
    most: float


def as_png(pictures: Sequence[Original], with_system_fonts: bool = False) -> list[bytes]:
    if not pictures:
        return []
    if forks.is_inherited("typst"):
        return forks.in_fresh_process(partial(as_png, pictures, with_system_fonts))
    data = json.dumps([(list(content), least, most) for content, least, most in pictures])
    made = typst.compile(  # type: ignore[call-overload]
        _PAGES,
        root=TEMPLATES,
        font_paths=fonts(with_system=with_system_fonts),
        sys_inputs={"pictures": data},
        format="png",
        ppi=PIXELS_AN_INCH,
    )
    return [made] if isinstance(made, bytes) else list(made)
