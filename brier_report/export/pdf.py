"""A document to PDF/A and PDF/UA, set by typst. The text goes in as data and is never read as markup."""

import json
import shutil
from contextlib import suppress
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import typst

from brier_report.base import forks, scratch
from brier_report.base.text import counted
from brier_report.export.html import TEMPLATES
from brier_report.export.page_fit import fitted

_STAND_IN = "\ufffd"
_TEXT_PROBE = b'#set document(title: "Probe")\n#sys.inputs.document'
_IMAGE_PROBE = b'#set document(title: "Probe")\n#image(bytes(json(bytes(sys.inputs.document))), alt: "Probe")'
_SANS_FACES = ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf", "DejaVuSans-Oblique.ttf")


def render(document: dict[str, Any]) -> tuple[bytes, list[str]]:
    """The PDF, and a notice if some characters could not be shown.

    Our own fonts come first, so that a report which needs no other has the same bytes on every machine.
    """
    if forks.is_inherited("typst"):  # it would wait for ever on threads that stayed with the parent
        return forks.in_fresh_process(partial(render, document))
    source = (TEMPLATES / "report.typ").read_bytes()
    data = json.dumps(fitted(document), ensure_ascii=False)
    try:
        return _compile(source, data, fonts(with_system=False)), []
    except typst.TypstError:
        every_font = fonts(with_system=True)
    missing = _without_glyphs(_beyond_ascii(data), every_font)
    if not missing:
        return _compile(source, data, every_font), []
    notice = (
        f"No font on this machine has {counted(len(missing), 'character')} of this report, such as "
        f"U+{ord(missing[0]):04X}. The PDF shows {_STAND_IN} instead, and the HTML holds the true text."
    )
    readable = json.loads(data.translate(dict.fromkeys(map(ord, missing), _STAND_IN)))
    return _compile(source, json.dumps({**readable, "notice": notice}), every_font), [notice]


def needs_system_fonts(document: dict[str, Any]) -> bool:
    return bool(_without_glyphs(_beyond_ascii(json.dumps(document, ensure_ascii=False)), fonts(with_system=False)))


def can_draw(image: bytes) -> bool:
    if forks.is_inherited("typst"):
        return forks.in_fresh_process(partial(can_draw, image))
    for with_system in (False, True):
        with suppress(typst.TypstError):
            return bool(_compile(_IMAGE_PROBE, json.dumps(list(image)), fonts(with_system=with_system)))
    return False


def _beyond_ascii(text: str) -> list[str]:
    return sorted(character for character in set(text) if not character.isascii())


def _compile(source: bytes, data: str, faces: typst.Fonts) -> bytes:
    made = typst.compile(  # type: ignore[type-var]
        source,
        root=TEMPLATES,
        font_paths=faces,
        sys_inputs={"document": data},
        pdf_standards=["a-2a", "ua-1"],
        timestamp=946_684_800,  # PDF/A demands a date, and the clock is never used
    )
    assert isinstance(made, bytes)
    return made


@cache
def fonts(*, with_system: bool) -> typst.Fonts:
    """Typst has no sans face, so it borrows matplotlib's. It takes fonts by the folder, and matplotlib's own folder
    also holds a font of placeholders for every character, which would hide a missing glyph."""
    spec = find_spec("matplotlib")
    assert spec and spec.origin
    folder = scratch.UNTIL_EXIT.enter_context(scratch.held(scratch.new_folder()))
    for face in _SANS_FACES:
        shutil.copyfile(Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf" / face, folder / face)
    return typst.Fonts(include_system_fonts=with_system, font_paths=[folder])


def _without_glyphs(characters: list[str], faces: typst.Fonts) -> list[str]:
    try:
        _compile(_TEXT_PROBE, " ".join(characters), faces)
    except typst.TypstError:
        half = len(characters) // 2
        if not half:
            return characters
        return _without_glyphs(characters[:half], faces) + _without_glyphs(characters[half:], faces)
    return []
