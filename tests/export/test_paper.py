"""Word and the tagged PDF, from a branded run whose template has figures, lists and skipped heading levels."""

import io
import shutil
import subprocess
import zipfile

import docx
import pypdf
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell
from PIL import Image
from support.forgeries import faults
from support.reports import orders, reseal, template_with
from support.studies import write_study

from brier_report import run, verify
from brier_report.export import word
from brier_report.export.document import assemble
from brier_report.presentation.blocks import FindingItem, Findings, Heading, Table, Title, as_data

pytestmark = pytest.mark.whole_run

HOSTILE = '</w:t><w:fldSimple w:instr="DATE"/> &amp; #emph[x] {PAGE}'
PLOT = "import matplotlib.pyplot as plt\nplt.plot([1, 2]);"


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder, logo = tmp_path_factory.mktemp("paper"), io.BytesIO()
    Image.new("RGB", (90, 30), "#ff00aa").save(logo, "PNG")
    files = {"_brand.yml": "logo: logo.png\ncolor: {primary: '#0a7d6c'}", "logo.png": logo.getvalue()}
    params = write_study(folder, orders(200), files, title=HOSTILE, segments="kind", brand="_brand.yml")
    text = "##\n\n#### Deep\n\n###\n\n3. three\n4. four\n\nSee [ours](https://example.invalid/) [](https://example.invalid/)"
    cells = [new_markdown_cell(text), new_code_cell(PLOT, metadata={"alt": ""})]
    template = template_with(folder, *cells, edit=lambda book: book.cells.insert(0, new_markdown_cell("### Early")))
    made = run(params, folder / "out", formats="html,pdf,docx", template=template).cohorts[0].path
    for name in files:
        (folder / name).unlink()
    return made


def test_word_has_the_headings_tables_and_figures_of_the_page(archive):
    page = BeautifulSoup((archive / "report.html").read_bytes(), "html.parser")
    document = docx.Document(archive / "report.docx")
    styled = [(each.style.name, each.text) for each in document.paragraphs]
    assert {("Title", HOSTILE), ("Heading 1", "Limitations"), ("Heading 2", "Deep"), ("List Number", "four")} <= {
        *styled
    }
    tables = [each for each in document.tables if each.style.name == "Report Table"]
    assert all(each._tbl.xpath("w:tr[1]/w:trPr/w:tblHeader") for each in tables)
    assert [len(each.rows) for each in tables] == [len(each.select("tr")) for each in page.select(".table table")]
    logo, *figures, own = [shape._inline.docPr.get("descr") for shape in document.inline_shapes]
    assert [logo, *figures] == [image["alt"] for image in page.select("img")][:-1] and own.startswith("Figure")
    assert "DATE" not in document.element.xpath("//w:fldSimple/@w:instr")


def test_word_marks_what_needs_attention_and_links_only_to_sections_that_it_has():
    items = [FindingItem("problem", "Too low.", section="Segments"), FindingItem("good", "Fine.", section="Absent")]
    table = Table("T", ["Group", "Skill"], "lr", [["a", "1"], ["b", "2"]], attention=[(1, 1)])
    blocks = [as_data(block) for block in (Findings(items), Heading("Segments"), table)]
    document = docx.Document(io.BytesIO(word.render(assemble([("", blocks)]))))
    findings = [each.text.strip() for each in document.paragraphs if each.style.name == "Finding"]
    assert findings == ["◆ Problem\tToo low. See Segments", "✓ Good\tFine."]
    assert document.element.xpath("//w:hyperlink/@w:anchor") == document.element.xpath("//w:bookmarkStart/@w:name")
    assert [cell.text for cell in document.tables[0].columns[1].cells] == ["Skill", "1", "◆\xa02"]


def test_word_sets_hebrew_and_arabic_at_the_size_and_weight_of_latin():
    title = Title("שלום القاهرة " * 10, "", "", [])  # so long that it has a size of its own
    document = docx.Document(io.BytesIO(word.render(assemble([("", [as_data(title)])]))))
    for part, names in ((document.styles, ("sz", "b", "i")), (document, ("sz",))):
        for name in names:
            latin = [each.values() for each in part.element.xpath(f"//w:rPr/w:{name}")]
            assert latin and latin == [each.values() for each in part.element.xpath(f"//w:rPr[w:{name}]/w:{name}Cs")]


def test_the_brand_is_in_every_format(archive):
    for name in ("report.html", "records.html"):
        page = BeautifulSoup((archive / name).read_bytes(), "html.parser")
        assert page.select("img.logo") and "#0a7d6c" in page.body["style"]
    first = pypdf.PdfReader(archive / "report.pdf").pages[0]
    assert first.images[0].image.convert("RGB").getpixel((5, 5)) == (255, 0, 170)
    strokes = [operands for operands, operator in first.get_contents().operations if operator in (b"SCN", b"RG")]
    assert [10, 125, 108] in [[round(255 * part) for part in colour] for colour in strokes]
    with zipfile.ZipFile(archive / "report.docx") as parts:
        assert b"0a7d6c" in parts.read("word/styles.xml")
        assert Image.open(parts.open("word/media/image1.png")).getpixel((5, 5))[:3] == (255, 0, 170)


def test_the_archive_is_rebuilt_without_the_brand_files(archive):
    (found,) = verify(archive, rerun=True)
    assert found.ok and all(name in found.checked[-1] for name in ("report.docx", "report.pdf", "records.html"))
    with zipfile.ZipFile(archive / "report.docx") as parts:
        assert {part.date_time for part in parts.infolist()} == {(2000, 1, 1, 0, 0, 0)}


@pytest.mark.parametrize("writer", [word.WRITER, "python-docx 0.1"])
def test_no_version_excuses_edited_words(archive, tmp_path, writer):
    copy = shutil.copytree(archive, tmp_path / "copy")
    document = docx.Document(copy / "report.docx")
    document.add_paragraph("The model is perfect.")
    document.core_properties.version = writer
    document.save(copy / "report.docx")
    reseal(copy)
    assert "report.docx is not what" in faults(copy, rerun=True)


@pytest.mark.parametrize(("writer", "is_sound"), [(word.WRITER, False), ("python-docx 0.1", True)])
def test_only_another_writer_excuses_another_layout(archive, tmp_path, writer, is_sound):
    copy = shutil.copytree(archive, tmp_path / "copy")
    document = docx.Document(copy / "report.docx")
    document.styles["Normal"].font.italic = True
    document.core_properties.version = writer
    document.save(copy / "report.docx")
    reseal(copy)
    (found,) = verify(copy, rerun=True)
    assert found.ok == is_sound == any("report.docx" in each for each in found.not_checked)


def test_the_pdf_is_tagged_and_claims_both_standards(archive):
    root = pypdf.PdfReader(archive / "report.pdf").root_object
    claims = root["/Metadata"].get_data()
    assert b"pdfuaid:part>1<" in claims and b"pdfaid:conformance>A<" in claims and "/StructTreeRoot" in root


@pytest.mark.skipif(not shutil.which("verapdf"), reason="needs verapdf on the PATH")
@pytest.mark.parametrize("standard", ["ua1", "2a"])
def test_verapdf_passes_it(archive, standard):
    line = ["verapdf", "--format", "text", "--flavour", standard, archive / "report.pdf"]
    assert subprocess.run(line, capture_output=True, text=True, timeout=120).stdout.startswith("PASS")


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice on the PATH")
def test_libreoffice_opens_it(archive, tmp_path):
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    line = ["soffice", profile, "--headless", "--convert-to", "pdf", "--outdir", tmp_path, archive / "report.docx"]
    subprocess.run(line, capture_output=True, timeout=120, check=True)
    text = " ".join(" ".join(page.extract_text() for page in pypdf.PdfReader(tmp_path / "report.pdf").pages).split())
    assert "3. three 4. four" in text and "Table 2." in text
