"""An executed notebook's cells as blocks: the report's own, and any Markdown, frames and plots that a user added."""

import json
import re
import struct
from base64 import b64decode
from collections.abc import Iterator
from typing import Any

from brier_report.export.document import Data, assemble
from brier_report.presentation.blocks import BLOCKS_MIME, RESULTS_MIME, Block, Code, Figures, Picture, as_data

NOTEBOOK_ONLY = "notebook-only"
_CODE_HIDDEN = {"code-hidden", "parameters", "injected-parameters"}  # the last two only say which archive to open

_PLOT_OBJECT = re.compile(r"(array\()?[\[(]*(<Axes|<Figure|<[\w.]+ (object )?at 0x|Text\()")


def document_of(notebook: Any) -> Data:
    return assemble(_cells(notebook))


def is_plot_object(output: Any) -> bool:
    """The bare name of what a plotting call returned. It may hold an address, which differs from run to run."""
    data = output.get("data", {})
    return list(data) == ["text/plain"] and bool(_PLOT_OBJECT.match(data["text/plain"]))


def _cells(notebook: Any) -> Iterator[tuple[str, list[Data]]]:
    for cell in notebook.cells:
        tags = cell.metadata.get("tags", [])
        if NOTEBOOK_ONLY in tags:
            continue
        if cell.cell_type == "markdown":
            from brier_report.export.markup import from_markdown

            bundles = cell.get("attachments", {})
            attached = {name: picture for name, bundle in bundles.items() if (picture := _picture(bundle, cell))}
            yield "", [as_data(block) for block in from_markdown(cell.source, attached)]
        elif cell.cell_type == "code":
            shown = [block for output in cell.outputs for block in _output(output, cell)]
            is_empty_section = not shown and any(BLOCKS_MIME in output.get("data", {}) for output in cell.outputs)
            yield "" if is_empty_section or _CODE_HIDDEN.intersection(tags) else cell.source, shown


def _output(output: Any, cell: Any) -> list[Data]:
    data = output.get("data", {})
    if BLOCKS_MIME in data:
        return list(json.loads(data[BLOCKS_MIME])["blocks"])
    if RESULTS_MIME in data or is_plot_object(output) or output.get("name") == "stderr":
        return []
    from brier_report.export.markup import from_html, from_markdown

    blocks: list[Block]
    if picture := _picture(data, cell):
        blocks = [Figures([picture])]
    elif "text/markdown" in data:
        blocks = from_markdown(data["text/markdown"])
    else:
        blocks = from_html(data.get("text/html", ""), cell.metadata.get("caption", ""))
    text = output.get("text") or data.get("text/plain") or f"{output.get('ename')}: {output.get('evalue')}"
    return [as_data(block) for block in blocks or [Code(re.sub(r"\x1b\[[\d;]*m", "", text).rstrip())]]


def _picture(bundle: dict[str, str], cell: Any) -> Picture | None:
    caption = str(cell.metadata.get("caption", ""))
    alt = str(cell.metadata.get("alt", caption or "A figure that the author added"))
    if "image/svg+xml" in bundle:
        return Picture(bundle["image/svg+xml"], caption, alt)
    for kind in ("image/png", "image/jpeg"):
        if kind in bundle:
            encoded = "".join(bundle[kind].split())
            width, height = struct.unpack(">II", b64decode(encoded[:32])[16:24]) if kind == "image/png" else (640, 480)
            size = f'width="{width}" height="{height}"'
            image = f'<image {size} href="data:{kind};base64,{encoded}"/>'
            svg = f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width} {height}">{image}</svg>'
            return Picture(svg, caption, alt)
    return None
