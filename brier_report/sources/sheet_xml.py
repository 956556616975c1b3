"""What calamine does not tell of a sheet: which cells show a percentage, and which formulas hold no result."""

import posixpath
import re
import zipfile
from dataclasses import dataclass, field
from functools import cache
from xml.etree import ElementTree
from xml.parsers import expat

Cell = tuple[int, int]  # the row and the column, counted from 0

_BUILT_IN_PERCENT_FORMATS = {"9": "0%", "10": "0.00%"}


@dataclass
class SheetFacts:
    percentages: set[Cell] = field(default_factory=set)
    uncalculated: list[Cell] = field(default_factory=list)


@cache
def column_number(letters: str) -> int:
    """A is 1, and AA is 27."""
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters)))


def sheet_facts(archive: zipfile.ZipFile, sheet: str, columns: set[int]) -> SheetFacts:
    book_part = _related(archive, "").get("officeDocument")
    if book_part is None or not book_part.endswith(".xml"):  # ods and xlsb, which calamine also opens
        return SheetFacts()
    book, related = ElementTree.fromstring(archive.read(book_part)), _related(archive, book_part)
    entry = next(entry for entry in book.iterfind("{*}sheets/{*}sheet") if entry.get("name") == sheet)
    sheet_part = related[next(link for name, link in entry.items() if name.endswith("}id"))]
    styles = related.get("styles")
    percent_styles = _percent_styles(ElementTree.fromstring(archive.read(styles))) if styles else set()
    # A program that cannot calculate asks Excel to do so on opening.
    awaits_calculation = any(each.get("fullCalcOnLoad") in ("1", "true") for each in book.iterfind("{*}calcPr"))
    scan = _Scan(columns, percent_styles, awaits_calculation)
    if percent_styles or _has_formulas(archive, sheet_part):
        with archive.open(sheet_part) as stream:
            scan.parser.ParseFile(stream)
    return scan.facts


def _related(archive: zipfile.ZipFile, part: str) -> dict[str, str]:
    """The parts that `part` links to, by each link's id. The first of each kind, such as styles, is under that too."""
    folder, name = posixpath.split(part)
    stored = {each.lower().replace("\\", "/"): each for each in archive.namelist()}
    links = stored.get(posixpath.join(folder, "_rels", f"{name}.rels").lower())
    related: dict[str, str] = {}
    for link in ElementTree.fromstring(archive.read(links)) if links else ():
        target = posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/").lower()
        if target in stored:
            related[link.get("Id", "")] = stored[target]
            related.setdefault(posixpath.basename(link.get("Type", "")), stored[target])
    return related


def _percent_styles(styles: ElementTree.Element) -> set[str]:
    """The styles that multiply by 100. A % that is quoted or escaped is only a letter."""
    own = {each.get("numFmtId", ""): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/{*}numFmt")}
    codes = _BUILT_IN_PERCENT_FORMATS | own
    percent = {number for number, code in codes.items() if "%" in re.sub(r'"[^"]*"|[\\_*].|\[[^\]]*\]', "", code)}
    used = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(index) for index, style in used if style.get("numFmtId") in percent}


def _has_formulas(archive: zipfile.ZipFile, part: str) -> bool:
    with archive.open(part) as stream:
        overlap = b""
        while block := stream.read(1 << 22):
            if re.search(rb"f[\s>/](?<=[<:]f.)", overlap + block, re.DOTALL):
                return True
            overlap = block[-2:]
    return False


def _cell(reference: str) -> Cell:
    letters = reference.rstrip("0123456789")
    return int(reference[len(letters) :]) - 1, column_number(letters.upper()) - 1


class _Scan:
    """One pass over a sheet's XML. Rows and cells may leave out their places, and then follow the one before."""

    def __init__(self, columns: set[int], percent_styles: set[str], awaits_calculation: bool) -> None:
        self.facts = SheetFacts()
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler = self._start
        self._columns = columns
        self._percent_styles = percent_styles
        self._awaits_calculation = awaits_calculation
        self._row = self._column = -1
        self._is_text = False
        self._filled: list[int] = []  # the columns of interest that the current formula fills
        self._result: str | None = None

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        tag = name.rpartition(":")[2]
        if tag == "c":
            self._row, self._column = _cell(attributes["r"]) if "r" in attributes else (self._row, self._column + 1)
            self._is_text = attributes.get("t") in ("str", "inlineStr")
            if self._column in self._columns and attributes.get("s", "0") in self._percent_styles:
                self.facts.percentages.add((self._row, self._column))
        elif tag == "row":
            self._row, self._column = int(attributes.get("r", self._row + 2)) - 1, -1
        elif tag == "f":
            spills = attributes.get("t") == "array" and "ref" in attributes
            last = _cell(attributes["ref"].rpartition(":")[2])[1] if spills else self._column
            self._filled = [column for column in self._columns if self._column <= column <= last]
            if self._filled:
                self._result = None
                self.parser.EndElementHandler = self._end
        elif tag in ("v", "t") and self._filled:
            self._result = ""
            self.parser.CharacterDataHandler = self._add_text

    def _add_text(self, text: str) -> None:
        self._result = (self._result or "") + text.strip()

    def _end(self, name: str) -> None:
        if name.rpartition(":")[2] != "c":
            return
        is_absent = self._result is None or (self._result == "" and not self._is_text)
        if is_absent or (self._awaits_calculation and self._result in ("", "0", "0.0")):
            self.facts.uncalculated += [(self._row, column) for column in self._filled]
        self._filled = []
        self.parser.EndElementHandler = self.parser.CharacterDataHandler = None
