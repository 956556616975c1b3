"""A document to PDF/A, set by typst. The text goes in as data and is never read as markup."""

import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import typst

from brier_report.export.html import TEMPLATES
from brier_report.export.paper import fitted
from brier_report.words import counted

_STAND_IN = "\ufffd"
_PROBE = b'#set text(font: ("Libertinus Serif", "DejaVu Sans")); #sys.inputs.document'


def render(document: dict[str, Any]) -> tuple[bytes, list[str]]:
    """The PDF, and a notice if some characters could not be shown.

    Our own fonts come first, so that a report which needs no other has the same bytes on every machine.
    """
    source = (TEMPLATES / "report.typ").read_bytes()
    data = json.dumps(fitted(document), ensure_ascii=False)
    for system_fonts in (False, True):
        try:
            return _compile(source, data, system_fonts), []
        except typst.TypstError:
            if system_fonts and not (missing := _without_glyphs(sorted(c for c in set(data) if not c.isascii()))):
                raise
    notice = (
        f"No font on this machine has {counted(len(missing), 'character')} of this report, such as "
        f"U+{ord(missing[0]):04X}. The PDF shows {_STAND_IN} instead, and the HTML holds the true text."
    )
    readable = json.loads(data.translate(dict.fromkeys(map(ord, missing), _STAND_IN)))
    return _compile(source, json.dumps({**readable, "notice": notice}), system_fonts=True), [notice]


def _compile(source: bytes, data: str, system_fonts: bool) -> bytes:
    made = typst.compile(  # type: ignore[type-var]
        source,
        root=TEMPLATES,
        font_paths=fonts(system_fonts),
        sys_inputs={"document": data},
        pdf_standards=["a-2b"],
        timestamp=946_684_800,  # PDF/A demands a date, and the clock is never used
    )
    assert isinstance(made, bytes)
    return made


@cache
def fonts(system_fonts: bool) -> typst.Fonts:
    """Typst has no sans face of its own, and the figures use matplotlib's."""
    spec = find_spec("matplotlib")
    assert spec and spec.origin
    folder = Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf"
    return typst.Fonts(include_system_fonts=system_fonts, font_paths=[folder])


def _without_glyphs(characters: list[str]) -> list[str]:
    try:
        _compile(_PROBE, " ".join(characters), system_fonts=True)
    except typst.TypstError:
        half = len(characters) // 2
        return _without_glyphs(characters[:half]) + _without_glyphs(characters[half:]) if half else characters
    return []
