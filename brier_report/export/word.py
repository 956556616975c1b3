"""A document to Word, in real styles, so that a committee can edit it. Text goes in as runs, never as markup."""

import io
import zipfile
from collections.abc import Collection
from datetime import datetime
from importlib.metadata import version
from itertools import count
from typing import Any

from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from docx.shared import Emu, Inches, Mm, Pt, RGBColor
from PIL import Image

from brier_report.export import pdf
from brier_report.export.document import Data
from brier_report.export.page_fit import on_paper
from brier_report.export.pictures import PIXELS_AN_INCH, Original, as_png
from brier_report.export.word_styles import (
    LINE,
    SEVERITY_COLOURS,
    WASH,
    add_field,
    blank,
    element,
    match_complex_scripts,
)

WRITER = f"python-docx {version('python-docx')}"

_DATE = datetime(2000, 1, 1)  # the clock is never used
_SPAN_STYLES = {"strong": "Strong", "emph": "Emphasis", "code": "Inline Code"}
_LOGO_ROOM, _FIGURE_ROOM = (Mm(42), Mm(12)), (LINE, Mm(215))
_LOGO_INCHES = 3  # as drawn, so that it stays sharp if someone enlarges it
_CELL_MARGINS = Mm(4)
_LONG_FIGURE, _LONG_TITLE = 10, 90  # characters
_UNBROKEN_ROWS = 12
_WEB = ("http://", "https://", "mailto:")


def render(document: Data) -> bytes:
    writer = _Writer(on_paper(document))
    saved, steady = io.BytesIO(), io.BytesIO()
    writer.write().save(saved)
    with zipfile.ZipFile(saved) as parts, zipfile.ZipFile(steady, "w") as package:
        for name in parts.namelist():
            entry = zipfile.ZipInfo(name, _DATE.timetuple()[:6])
            entry.create_system = 0  # it would follow the machine
            package.writestr(entry, parts.read(name), zipfile.ZIP_DEFLATED)
    return steady.getvalue()


class _Writer:
    def __init__(self, document: Data) -> None:
        self._document = document
        self._word = blank(document["title"]["colour"].removeprefix("#"))
        self._styles = {style.name: style.style_id for style in self._word.styles}
        self._bookmarks = {
            f"#{section['anchor']}": f"section_{place}"
            for place, section in enumerate(document["sections"])
            if section["heading"]
        }
        self._bookmark_ids = count()
        blocks = [block for section in document["sections"] for block in section["blocks"]]
        groups = [block["figures"] for block in blocks if block["kind"] == "figures"]
        wanted = [
            Original(figure["svg"].encode(), 0, LINE.inches / len(group) - _CELL_MARGINS.inches)
            for group in groups
            for figure in group
        ]
        self._pictures = iter(as_png(wanted, pdf.needs_system_fonts({"figures": groups})))

    def write(self) -> Any:
        self._title(self._document["title"])
        for section in self._document["sections"]:
            if section["heading"]:
                self._section_heading(section)
            for place, block in enumerate(section["blocks"]):
                _SETTERS[block["kind"]](self, block)
                if place == 0 and block["kind"] == "paragraph" and len(section["blocks"]) > 1:
                    self._word.paragraphs[-1].paragraph_format.keep_with_next = True  # with what it introduces
        footer = self._word.sections[0].footer.paragraphs[0]
        footer.add_run(self._document["footer"] + "\t")
        add_field(footer, "PAGE", "1")
        for part in (self._word.styles, self._word):
            match_complex_scripts(part.element)
        about = self._word.core_properties
        about.title, about.language, about.version = self._document["name"][:255], "en-GB", WRITER
        about.author = about.last_modified_by = about.comments = ""
        about.created = about.modified = _DATE
        return self._word

    def _add(self, style: str, text: str = "", within: Any = None) -> Any:
        """Styles go by their ids, because python-docx searches every style for each name that it is given."""
        paragraph = (within or self._word).add_paragraph(text)
        paragraph._p.style = self._styles[style]
        return paragraph

    def _fill(self, cell: Any, style: str) -> Any:
        """A cell's own first paragraph."""
        paragraph = cell.paragraphs[0]
        paragraph._p.style = self._styles[style]
        return paragraph

    def _run(self, paragraph: Any, text: str, style: str = "") -> Any:
        run = paragraph.add_run(text)
        run._r.style = self._styles.get(style)
        return run

    def _link(self, paragraph: Any, text: str, target: str) -> None:
        link = element("hyperlink", paragraph._p)
        if target in self._bookmarks:
            link.set(qn("w:anchor"), self._bookmarks[target])
        else:
            link.set(qn("r:id"), paragraph.part.relate_to(target, RELATIONSHIP_TYPE.HYPERLINK, is_external=True))
        link.append(self._run(paragraph, text, "Hyperlink")._r)

    def _line(self, style: str, spans: list[Data]) -> Any:
        paragraph = self._add(style)
        for span in spans:
            if span["link"] in self._bookmarks or span["link"].startswith(_WEB):
                self._link(paragraph, span["text"], span["link"])
            else:
                self._run(paragraph, span["text"], _SPAN_STYLES.get(span["style"], ""))
        return paragraph

    def _picture(self, paragraph: Any, png: bytes, alt: str, room: tuple[int, int]) -> None:
        sides = [Inches(pixels / PIXELS_AN_INCH) for pixels in Image.open(io.BytesIO(png)).size]
        scale = min(1, *(most / side for most, side in zip(room, sides, strict=True)))
        shape = paragraph.add_run().add_picture(io.BytesIO(png), *(Emu(round(side * scale)) for side in sides))
        shape._inline.docPr.set("descr", alt)

    def _title(self, title: Data) -> None:
        if logo := self._document["logo"]:
            (png,) = as_png([Original(logo, _LOGO_INCHES, _LOGO_INCHES)])
            self._picture(self._add("Normal"), png, "Logo", _LOGO_ROOM)
        self._add("Label", title["kicker"])
        name = self._add("Title").add_run(title["text"])
        if len(title["text"]) > _LONG_TITLE:
            name.font.size = Pt(15)
        if title["subtitle"]:
            self._add("Subtitle", title["subtitle"])
        if title["about"]:
            self._add("Small", " · ".join(f"{label}: {text}" for label, text in title["about"]))

    def _section_heading(self, section: Data) -> None:
        heading, number = self._add("Heading 1"), next(self._bookmark_ids)
        element("bookmarkStart", heading._p, id=number, name=self._bookmarks[f"#{section['anchor']}"])
        heading.add_run(section["heading"])
        element("bookmarkEnd", heading._p, id=number)

    def _caption(self, paragraph: Any, kind: str, item: Data) -> None:
        paragraph.add_run(f"{kind} ")
        add_field(paragraph, f"SEQ {kind} \\* ARABIC", str(item["number"]))
        paragraph.add_run(f". {item['caption']}")

    def _grid(self, widths: list[float]) -> Any:
        table = self._word.add_table(0, len(widths))
        table.autofit = False
        for column, width in zip(table.columns, widths, strict=True):
            column.width = Emu(round(LINE * width / sum(widths)))
        return table

    def heading(self, block: Data) -> None:
        self._add(f"Heading {block['level']}", block["text"])

    def paragraph(self, block: Data) -> None:
        self._line("Lead" if block["lead"] else "Normal", block["line"])

    def bullets(self, block: Data) -> None:
        style = "List Number" if block["numbered"] else "List Bullet"
        items = [self._line(style, spans) for spans in block["lines"]]
        if block["numbered"]:  # each list needs a count of its own, or it goes on from the last
            lists = self._word.part.numbering_part.element
            stock = lists.num_having_numId(self._word.styles[style].element.pPr.numPr.numId.val)
            own = lists.add_num(stock.abstractNumId.val)
            own.add_lvlOverride(0).add_startOverride(block["start"])
            for item in items:
                item._p.get_or_add_pPr().get_or_add_numPr().get_or_add_numId().val = own.numId

    def note(self, block: Data) -> None:
        self._add("Label", block["title"]).paragraph_format.left_indent = Mm(4)
        for spans in block["lines"]:
            self._line("Note", spans)

    def findings(self, block: Data) -> None:
        for item in block["items"]:
            paragraph = self._add("Finding")
            severity = self._run(paragraph, f"{item['mark']} {item['word']}\t", "Tag")
            severity.font.color.rgb = RGBColor.from_string(SEVERITY_COLOURS[item["severity"]])
            self._run(paragraph, item["lead"], "Strong")
            paragraph.add_run(f" {item['text']}".rstrip() + " ")
            if item["link"] in self._bookmarks:
                self._link(paragraph, f"See {item['section']}", item["link"])

    def facts(self, block: Data) -> None:
        for label, text in block["pairs"]:
            paragraph = self._add("Fact")
            self._run(paragraph, f"{label}\t", "Tag")
            paragraph.add_run(text)

    def key_figures(self, block: Data) -> None:
        cells = self._grid([1] * len(block["figures"])).add_row().cells
        for cell, (label, value, detail) in zip(cells, block["figures"], strict=True):
            element("shd", cell._tc.get_or_add_tcPr(), val="clear", color="auto", fill=WASH)
            self._fill(cell, "Label").add_run(label)
            self._add("Long Key Figure" if len(value) > _LONG_FIGURE else "Key Figure", value, cell)
            self._add("Small", detail, cell)
        self._add("Table Text")

    def code(self, block: Data) -> None:
        self._add("Code", block["text"])

    def figures(self, block: Data) -> None:
        figures = block["figures"]
        if len(figures) == 1:
            places = [(self._add("Picture"), self._add("Small"))]
        else:
            row = self._grid([1] * len(figures)).add_row()
            element("cantSplit", row._tr.get_or_add_trPr())
            places = [(self._fill(cell, "Picture"), self._add("Small", within=cell)) for cell in row.cells]
        for figure, (place, caption) in zip(figures, places, strict=True):
            self._picture(place, next(self._pictures), figure["alt"], _FIGURE_ROOM)
            caption._p.style = self._styles["Caption"]
            self._caption(caption, "Figure", figure)

    def table(self, block: Data) -> None:
        caption = self._add("Caption")
        caption.paragraph_format.keep_with_next = True
        self._caption(caption, "Table", block)
        table = self._grid(block["widths"])
        table._tbl.tblStyle_val = self._styles["Report Table"]
        header = self._row(table, block["header"], block["align"], bold=True, leads=True)
        element("tblHeader", header._tr.get_or_add_trPr())
        leads = len(block["rows"]) <= _UNBROKEN_ROWS
        for place, cells in enumerate(block["rows"]):
            marked = [column for row, column in block["attention"] if row == place]
            self._row(table, cells, block["align"], leads=leads, marked=marked)
        if block["footer"]:
            self._row(table, block["footer"], block["align"], bold=True)
        self._add("Small", block["note"])  # even if empty: Word would join two tables that touch

    def _row(
        self,
        table: Any,
        texts: list[str],
        sides: str,
        bold: bool = False,
        leads: bool = False,
        marked: Collection[int] = (),
    ) -> Any:
        row = table.add_row()
        element("cantSplit", row._tr.get_or_add_trPr())
        for place, (cell, text, side) in enumerate(zip(row.cells, texts, sides, strict=False)):
            paragraph = self._fill(cell, "Table Figure" if side == "r" else "Table Text")
            paragraph.paragraph_format.keep_with_next = leads or None
            if place and (sides[place - 1], side) == ("r", "l"):  # the two would meet at the same edge
                paragraph.paragraph_format.left_indent = Mm(1.5)
            first, _, second = text.partition("\n")
            self._run(paragraph, first, "Strong" if bold or place in marked else "")
            if second:
                self._run(paragraph, f"\n{second}", "Second Line")
        return row


_SETTERS = {
    "heading": _Writer.heading,
    "paragraph": _Writer.paragraph,
    "bullets": _Writer.bullets,
    "note": _Writer.note,
    "findings": _Writer.findings,
    "facts": _Writer.facts,
    "keyfigures": _Writer.key_figures,
    "code": _Writer.code,
    "figures": _Writer.figures,
    "table": _Writer.table,
}
