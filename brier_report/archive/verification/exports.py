"""An archive's reports, held against what this package builds from its evidence. None of its code is run."""

import hashlib
import inspect
import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from itertools import zip_longest
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from brier_report.archive import layout
from brier_report.archive.records_page import records_page
from brier_report.archive.sums import listed_digests
from brier_report.archive.verification import releases
from brier_report.archive.verification.verdict import Verification
from brier_report.base import scratch
from brier_report.base.provenance import versions
from brier_report.base.text import printable
from brier_report.evidence.evidence import Evidence
from brier_report.export import html, pdf
from brier_report.export.document import Data
from brier_report.export.notebook import document_of
from brier_report.export.outputs import Outputs
from brier_report.kinds import kind_of
from brier_report.presentation.blocks import BLOCKS_MIME, RESULTS_MIME
from brier_report.presentation.words import score

_CHART = re.compile(r'"svg": "(?:[^"\\]|\\.)*+"|data:image/svg\+xml;base64,[\w+/=]*')
_STYLE_OR_SCRIPT = re.compile(r"<(style|script)\b.*?</\1>", re.DOTALL)
_WORD_BODY, _WORD_PROPERTIES = "word/document.xml", "docProps/core.xml"
_DECIMAL = re.compile(r"\d+\.\d+")
_RESULTS_DIGEST = re.compile(r'"results_sha256": "\w*"')


def check_exports(outputs: Outputs, evidence: Evidence, found: Verification) -> None:
    import nbformat

    folder, made_by = found.path, evidence.manifest.versions
    listed = listed_digests(folder)
    found.faults.extend(f"{name} is no file of an archive" for name in listed if name not in layout.FILES)
    built = (layout.SCRIPT, layout.NOTEBOOK, *layout.BY_FORMAT.values(), layout.RECORDS_PAGE)
    present = [name for name in built if name in listed]
    names = [name for name in present if can_rebuild(name, made_by)]
    if others := [name for name in present if name not in names]:
        found.not_checked.append(f"{', '.join(others)}, which only the archive's own release can rebuild")
    same = {}
    if layout.SCRIPT in names:
        script = inspect.getsource(kind_of(evidence.params).check)
        same[layout.SCRIPT] = (folder / layout.SCRIPT).read_text("utf-8") == script
    if layout.WORKBOOK in names:
        same[layout.WORKBOOK] = _same_workbook(evidence, folder / layout.WORKBOOK)
    if layout.RECORDS_PAGE in names:
        same[layout.RECORDS_PAGE] = (folder / layout.RECORDS_PAGE).read_bytes() == records_page(evidence)
    notebook = nbformat.v4.reads((folder / layout.NOTEBOOK).read_text("utf-8"))
    if layout.HTML in others and not _same_decimals(notebook, folder / layout.HTML, outputs):
        found.faults.append("report.html does not show the figures of report.ipynb and results.json")
    if layout.NOTEBOOK in names:
        same[layout.NOTEBOOK] = _same_sections(notebook, outputs, evidence, found)
        if same[layout.NOTEBOOK]:
            same |= _same_documents(notebook, names, made_by, found)
    found.faults.extend(f"{name} is not what the archive's records give" for name in same if not same[name])
    if same and found.ok:
        found.checked.append(f"rebuilt and found the same: {', '.join(same)}")


def can_rebuild(name: str, made_by: Mapping[str, str]) -> bool:
    """A release that is unknown gets no allowance."""
    return name not in releases.changes_since(made_by.get("brier-report")).files


def other_versions(made_by: Mapping[str, str], *libraries: str) -> str:
    """Those of the libraries that made the archive which are not the ones installed."""
    others = [name for name in libraries if made_by.get(name) != versions()[name]]
    return " and ".join(f"{name} {printable(made_by.get(name, '?'))}" for name in others)


def without_charts(text: str) -> str:
    return _CHART.sub("", text)


def _same_decimals(notebook: Any, page: Path, outputs: Outputs) -> bool:
    """What can be asked of a page that another release set: the notebook's numbers, and the score in its summary."""
    blocks = without_charts(json.dumps(document_of(notebook), ensure_ascii=False))
    text = without_charts(_STYLE_OR_SCRIPT.sub("", page.read_text("utf-8")))
    brier = outputs.cohort.model.brier.value
    has_summary = any('report.section("summary")' in cell.source for cell in notebook.cells)
    if brier is not None and has_summary and score(brier) not in text:
        return False
    return set(_DECIMAL.findall(text)) <= set(_DECIMAL.findall(blocks))


def _same_sections(notebook: Any, outputs: Outputs, evidence: Evidence, found: Verification) -> bool:
    template = kind_of(evidence.params).template()
    if evidence.manifest.template_sha256 != hashlib.sha256(template.encode()).hexdigest():
        found.not_checked.append("what the author's own template adds to the report, or leaves out of it")
    elif not _follows(notebook, json.loads(template)):
        return False
    sections = kind_of(evidence.params).sections()
    names = {f"<section {name}>": name for name in sections}
    charts_differ = False
    for cell in notebook.cells:
        for shown in (output["data"] for output in cell.get("outputs", []) if BLOCKS_MIME in output.get("data", {})):
            if not (name := names.get(shown.get("text/plain"))):
                return False
            filed, fresh = _content(shown), _content(outputs.section(name, sections[name]).bundle)
            if without_charts(filed) != without_charts(fresh):
                return False
            charts_differ |= filed != fresh
    if not charts_differ:
        return True
    if others := other_versions(evidence.manifest.versions, "matplotlib", "numpy"):
        found.not_checked.append(f"the report's charts, which were drawn with {others}")
    elif (found.path / layout.RESULTS).read_bytes() != outputs.results_json.encode():
        found.not_checked.append("the report's charts, since this machine's figures differ in their last digits")
    else:
        return False
    return True


def _content(bundle: Mapping[str, str]) -> str:
    """Less the digest of the results, which follows their last digits."""
    return _RESULTS_DIGEST.sub("", "\n".join(f"{kind}\n{bundle[kind]}" for kind in sorted(bundle)))


def _follows(notebook: Any, template: Any) -> bool:
    """Whether a notebook has our template's cells, and each shows just what its code asks for."""
    cells = [cell for cell in notebook.cells if cell.source != '# Parameters\nparams = "."' or cell.get("outputs")]
    if len(cells) != len(template["cells"]):
        return False
    for cell, ours in zip(cells, template["cells"], strict=True):
        if _outline(cell) != _outline(ours) or cell.get("attachments"):
            return False
        shown = [output.get("data", {}) for output in cell.get("outputs", [])]
        if section := re.search(r'^report\.section\("(\w+)"\)\Z', cell.source, re.MULTILINE):
            expected = [(f"<section {section[1]}>", True)]
            if [(data.get("text/plain"), BLOCKS_MIME in data) for data in shown] != expected:
                return False
        elif any(data.keys() != {RESULTS_MIME, "text/plain"} for data in shown):
            return False
    return True


def _outline(cell: Any) -> tuple[str, str, list[str]]:
    return cell["cell_type"], cell["source"], cell["metadata"].get("tags", [])


def _same_documents(
    notebook: Any, names: list[str], made_by: Mapping[str, str], found: Verification
) -> dict[str, bool]:
    document, same = document_of(notebook), {}
    if layout.HTML in names:
        beside = layout.files_of([name for name, file in layout.BY_FORMAT.items() if file in names])
        same[layout.HTML] = (found.path / layout.HTML).read_bytes() == html.page(document, beside).encode()
        if layout.RECORDS_PAGE not in names:
            found.faults.append(f"{layout.RECORDS_PAGE} is missing, though {layout.HTML} links to it")
    if layout.PDF in names:
        if (found.path / layout.PDF).read_bytes() == pdf.render(document)[0]:
            same[layout.PDF] = True
        elif others := other_versions(made_by, "typst", "matplotlib"):
            found.not_checked.append(f"report.pdf, which was set with {others}")
        elif pdf.needs_system_fonts(document):
            found.not_checked.append("report.pdf, which was set in the fonts of the machine that made it")
        else:
            same[layout.PDF] = False
    if layout.WORD in names:
        same |= _same_word(document, made_by, found)
    return same


def _same_word(document: Data, made_by: Mapping[str, str], found: Verification) -> dict[str, bool]:
    """By its parts, because their compression follows the machine's zlib. Its text is never excused."""
    from brier_report.export import word

    try:
        filed, fresh = _parts((found.path / layout.WORD).read_bytes()), _parts(word.render(document))
        if filed == fresh or _text(filed[_WORD_BODY]) != _text(fresh[_WORD_BODY]):
            return {layout.WORD: filed == fresh}
        is_our_writer = word.WRITER in _text(filed[_WORD_PROPERTIES])
    except (zipfile.BadZipFile, zlib.error, ElementTree.ParseError, KeyError):
        return {layout.WORD: False}
    if others := other_versions(made_by, "typst", "matplotlib"):
        cause = f"were made with {others}"
    elif not is_our_writer:
        cause = "another version of python-docx wrote"
    elif pdf.needs_system_fonts(document):
        cause = "follow the fonts of the machine that made it"
    else:
        return {layout.WORD: False}
    found.not_checked.append(f"the pictures and layout of report.docx, which {cause}")
    return {}


def _parts(package: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(package)) as parts:
        return {name: parts.read(name) for name in parts.namelist()}


def _text(xml: bytes) -> list[str]:
    return list(ElementTree.fromstring(xml).itertext())


def _same_workbook(evidence: Evidence, filed: Path) -> bool:
    """By its cells, because the rest of a workbook follows the version of its writer."""
    with scratch.held(scratch.new_folder()) as spool:
        fresh = spool / "archive" / filed.name
        fresh.parent.mkdir()
        kind_of(evidence.params).write_xlsx(evidence, fresh)
        try:
            return all(ours == theirs for ours, theirs in zip_longest(_cells(fresh), _cells(filed)))
        except (zipfile.BadZipFile, ElementTree.ParseError):
            return False


def _cells(workbook: Path) -> Iterator[tuple[str | None, ...]]:
    with zipfile.ZipFile(workbook) as book:
        for name in sorted(name for name in book.namelist() if name.startswith("xl/worksheets/")):
            with book.open(name) as sheet:
                for _, element in ElementTree.iterparse(sheet):
                    if element.tag.endswith("}row"):
                        yield from ((name, cell.get("r"), *cell.itertext()) for cell in element)
                        element.clear()
