"""What the tests of whole reports share."""

import csv
import hashlib
import random
from pathlib import Path

import nbformat
import pypdf
from bs4 import BeautifulSoup

from brier_report.kinds.binary import BINARY

SHOPS = "id,p,y,shop\nR1,0.1,0,east\nR2,0.8,1,east\nR3,0.6,1,west\nR4,0.3,0,west\n"


def orders(count=400, seed=1):
    """Enough records for intervals and every figure."""
    chance = random.Random(seed)
    lines = ["id,p,q,y,shop,kind,at"]
    for number in range(count):
        p = round(chance.uniform(0.02, 0.9), 3)
        outcome = "" if number % 20 == 0 else int(chance.random() < p)
        shop, kind = chance.choice(["east", "west"]), chance.choice("abc")
        lines.append(f"R{number},{p},{round(p**2, 3)},{outcome},{shop},{kind},2026-0{1 + number % 4}-15")
    return "\n".join(lines) + "\n"


def html_text(archive):
    page = BeautifulSoup((archive / "report.html").read_bytes(), "html.parser")
    for folded in page.select("details, script, style"):
        folded.decompose()
    return " ".join(page.get_text(" ").split())


def pdf_text(archive):
    return " ".join(" ".join(page.extract_text() for page in pypdf.PdfReader(archive / "report.pdf").pages).split())


def contents(folder):
    """Every file under a folder, but for a run's own hidden ones."""
    paths = (path for path in Path(folder).rglob("*") if path.is_file() and not path.name.startswith(".brier"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def reseal(archive):
    """Give edited files fresh checksums, as a forger would."""
    names = sorted(path.name for path in archive.iterdir() if path.name != "SHA256SUMS")
    lines = [f"{hashlib.sha256((archive / name).read_bytes()).hexdigest()}  {name}\n" for name in names]
    (archive / "SHA256SUMS").write_text("".join(lines))


def table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def template_with(folder, *cells, edit=None):
    """Our template, with more cells before its last. A string is a code cell."""
    notebook = nbformat.read(BINARY.notebook, 4)
    notebook.cells[-1:-1] = [nbformat.v4.new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    if edit:
        edit(notebook)
    nbformat.write(notebook, folder / "ours.ipynb")
    return folder / "ours.ipynb"
