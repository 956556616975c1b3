"""A blank Word document in the house style, and the few things that python-docx can only say in XML."""

from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor

INK, GREY, RULE, WASH, BLUE = "1c2530", "55606d", "d9dee4", "f3f6f9", "0b5d9b"
SEVERITY_COLOURS = {"problem": "9c2a10", "caution": "7a5200", "good": "00664b"}
LINE = Mm(168)

_SERIF, _SANS, _MONO = "Cambria", "Arial", "Courier New"


def element(tag: str, parent: Any = None, **attributes: object) -> Any:
    made = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})
    if parent is not None:
        parent.append(made)
    return made


def add_field(paragraph: Any, instruction: str, shown: str) -> None:
    """A value that Word keeps up to date, such as a page's or a table's number."""
    element("fldSimple", paragraph._p, instr=instruction).append(paragraph.add_run(shown)._r)


def match_complex_scripts(part: Any) -> None:
    """Word sets Hebrew, Arabic and the like by a twin of each of these properties, which python-docx leaves out."""
    for name in ("sz", "b", "i"):
        for twin in part.xpath(f".//w:rPr[w:{name}]/w:{name}Cs"):
            twin.getparent().remove(twin)
        for latin in part.xpath(f".//w:rPr/w:{name}"):
            latin.addnext(OxmlElement(f"w:{name}Cs", dict(latin.attrib)))


def blank(brand: str) -> Any:
    """A brand's colour only draws rules, so that no choice of it can make text hard to read."""
    document = docx.Document()
    page = document.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = Mm(21)
    page.top_margin, page.bottom_margin = Mm(19), Mm(22)
    for mode in document.settings.element.xpath("w:compat/w:compatSetting[@w:name='compatibilityMode']"):
        mode.set(qn("w:val"), "15")  # or Word opens it in compatibility mode
    _paragraph_styles(document.styles, brand)
    link = document.styles.add_style("Hyperlink", WD_STYLE_TYPE.CHARACTER, builtin=True)
    link.font.color.rgb, link.font.underline = RGBColor.from_string(BLUE), True
    document.styles.add_style("Inline Code", WD_STYLE_TYPE.CHARACTER).font.name = _MONO
    _table_style(document.styles.add_style("Report Table", WD_STYLE_TYPE.TABLE))
    return document


def _paragraph_styles(styles: Any, brand: str) -> None:
    def define(
        name: str, font: str, size: float, colour: str, space: tuple[int, int], bold: bool = False, leads: bool = False
    ) -> Any:
        """`space` is above and below, in points. A style that `leads` stays on the page of what follows it."""
        if name not in styles:
            styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
        style = styles[name]
        for inherited in style.element.xpath("w:rPr | w:pPr"):  # the stock ones name a theme's fonts and colours
            style.element.remove(inherited)
        style.font.name, style.font.size, style.font.bold = font, Pt(size), bold
        style.font.color.rgb = RGBColor.from_string(colour)
        layout = style.paragraph_format
        layout.space_before, layout.space_after = map(Pt, space)
        layout.line_spacing, layout.keep_with_next = 1.05, leads
        return style

    define("Normal", _SERIF, 10.5, INK, (0, 6))
    define("Lead", _SERIF, 11.5, INK, (0, 6))
    define("Title", _SERIF, 22, INK, (2, 4), bold=True, leads=True)
    define("Subtitle", _SANS, 11, GREY, (0, 4))
    define("Label", _SANS, 8, BLUE, (2, 2), bold=True, leads=True)
    define("Key Figure", _SANS, 14, INK, (0, 2), bold=True)
    define("Long Key Figure", _SANS, 10, INK, (2, 3), bold=True)
    define("Small", _SANS, 8, GREY, (3, 8))
    define("Caption", _SANS, 8.5, INK, (8, 4))
    define("Table Text", _SANS, 7.5, INK, (2, 2))
    define("Table Figure", _SANS, 7.5, INK, (2, 2)).paragraph_format.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    define("Picture", _SERIF, 10.5, INK, (6, 0), leads=True).paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER
    define("Code", _MONO, 8.5, INK, (4, 8))
    define("Note", _SERIF, 10, INK, (0, 4)).paragraph_format.left_indent = Mm(4)
    define("Footer", _SANS, 7.5, GREY, (0, 0)).paragraph_format.tab_stops.add_tab_stop(LINE, WD_TAB_ALIGNMENT.RIGHT)
    for name, indent, space in (("Finding", Mm(22), (7, 7)), ("Fact", Mm(38), (0, 4))):
        layout = define(name, _SERIF, 10.5, INK, space).paragraph_format
        layout.left_indent, layout.first_line_indent = indent, -indent
        layout.tab_stops.add_tab_stop(indent)
    for level, (size, above) in enumerate([(14, 16), (11.5, 12)]):
        heading = define(f"Heading {level + 1}", _SERIF, size, INK, (above, 5), bold=True, leads=True)
        element("outlineLvl", heading.element.pPr, val=level)
    _underline(styles["Heading 1"], brand or RULE, eighths=8)
    if brand:
        _underline(styles["Title"], brand, eighths=24)
    second = styles.add_style("Second Line", WD_STYLE_TYPE.CHARACTER).font
    second.size, second.color.rgb = Pt(6.5), RGBColor.from_string(GREY)
    tag = styles.add_style("Tag", WD_STYLE_TYPE.CHARACTER).font
    tag.name, tag.size, tag.bold, tag.color.rgb = _SANS, Pt(8), True, RGBColor.from_string(GREY)


def _underline(style: Any, colour: str, eighths: int) -> None:
    borders = element("pBdr")
    element("bottom", borders, val="single", sz=eighths, space=3, color=colour)
    style.element.pPr.spacing.addprevious(borders)


def _table_style(style: Any) -> None:
    properties = element("tblPr", style.element)
    borders = element("tblBorders", properties)
    for side, colour in (("top", INK), ("bottom", GREY), ("insideH", RULE)):
        element(side, borders, val="single", sz=4, space=0, color=colour)
    margins = element("tblCellMar", properties)
    for side in ("left", "right"):
        element(side, margins, w=50, type="dxa")
