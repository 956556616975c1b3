"""The logo and the primary colour of a brand.yml file. Where it has two of either, paper takes the light one."""

import os
import re
from base64 import b64encode
from pathlib import Path
from typing import Any

import yaml
from PIL import ImageColor

from brier_report import limits
from brier_report.base.errors import InputError
from brier_report.base.text import printable, quoted
from brier_report.evidence.manifest import Brand
from brier_report.export.pdf import can_draw

_SIZES = ("medium", "small", "large")  # the format means medium for a page's header
_MEDIA = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".webp": "webp", ".svg": "svg+xml"}


def load_brand(written: str, folder: Path) -> Brand:
    path = _local(written, folder, "brand")
    name = printable(path.name)
    try:
        given = yaml.load(_content(path, limits.PARAMETER_FILE_BYTES, "brand"), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{name} is not valid YAML: {printable(' '.join(str(error).split())[:300])}") from None
    keys = _mapping(given)
    brand = Brand(logo=_logo(keys.get("logo"), path.parent, name), colour=_colour(_mapping(keys.get("color")), name))
    if brand == Brand():
        raise InputError(
            f"{name} gives neither a logo nor color.primary, so the reports would not change.",
            "Add logo.medium or color.primary to it, or leave brand out of the parameters.",
        )
    return brand


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _light(value: Any) -> Any:
    modes = _mapping(value)
    return modes.get("light", modes.get("dark", value))


def _colour(colours: dict[str, Any], name: str) -> str:
    """A colour may be a name in the palette, or that of another colour such as secondary, and so on."""
    if "primary" not in colours:
        return ""
    palette, colour = _mapping(colours.get("palette")), _light(colours["primary"])
    others = {key: value for key, value in colours.items() if key not in ("palette", "primary")} | palette
    while isinstance(colour, str) and colour in others:
        colour = _light(others.pop(colour))  # used once, so that `blue: blue` ends as the CSS colour
    try:
        red, green, blue, *_ = ImageColor.getrgb(colour if isinstance(colour, str) else "")
        return f"#{bytes([red, green, blue]).hex()}"
    except ValueError:
        shown = f" comes to {quoted(colour)}, which" if colour and isinstance(colour, str) else ""
        raise InputError(
            f"{name}: color.primary{shown} is not a colour.",
            'Give a name from color.palette, a CSS name, or a code in quotes, such as "#447099".',
        ) from None


def _logo(given: Any, folder: Path, name: str) -> str:
    logos = _mapping(given)
    chosen = _light(next((logos[size] for size in _SIZES if logos.get(size)), given))
    if isinstance(chosen, str):
        chosen = _mapping(logos.get("images")).get(chosen, chosen)
    written = chosen.get("path") if isinstance(chosen, dict) else chosen
    if not written:
        return ""
    role = f"{name}: the logo"
    if not isinstance(written, str):
        raise InputError(f"{role} must be one file's path, or a name from logo.images.")
    path = _local(written, folder, role)
    if path.suffix.lower() not in _MEDIA:
        raise InputError(f"{role} {quoted(written)} is neither a name from logo.images nor a {', '.join(_MEDIA)} file.")
    content = _content(path, limits.LOGO_BYTES, role)
    if not can_draw(content):
        raise InputError(
            f"{role} {quoted(written)} cannot be drawn: it is damaged, or needs another file or a font.",
            "Export it again, as a PNG.",
        )
    return f"data:image/{_MEDIA[path.suffix.lower()]};base64,{b64encode(content).decode()}"


def _local(written: str, folder: Path, role: str) -> Path:
    if re.match(r"\w{2,}://|data:", written):
        raise InputError(f"{role} {quoted(written)} is not a local file. Save a copy, and give its path.")
    return folder / os.path.expanduser(written)


def _content(path: Path, most: int, role: str) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(most + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise InputError(f"{role} {printable(str(path))} cannot be read: {cause}.") from None
    if len(content) > most:
        raise InputError(f"{role} {quoted(path.name)} is over the limit of {most:,} bytes. Use a smaller file.")
    return content
