"""The names of an archive's files, and of those that a run's folder adds."""

from collections.abc import Collection

RECORDS, PARAMS, MANIFEST = "records.parquet", "params.yaml", "manifest.json"
RESULTS, NOTEBOOK, WORKSHEET, SCRIPT = "results.json", "report.ipynb", "worksheet.csv", "check.py"
HTML, PDF, WORD, WORKBOOK = "report.html", "report.pdf", "report.docx", "worksheet.xlsx"
RECORDS_PAGE = "records.html"  # it comes with HTML
SUMS = "SHA256SUMS"

EVIDENCE = (RECORDS, PARAMS, MANIFEST)
REQUIRED = (*EVIDENCE, RESULTS, NOTEBOOK, WORKSHEET, SCRIPT)
BY_FORMAT = {"html": HTML, "pdf": PDF, "docx": WORD, "xlsx": WORKBOOK}
FILES = (*REQUIRED, *BY_FORMAT.values(), RECORDS_PAGE, SUMS)

INDEX, SUMMARY = "index.html", "summary.csv"


def files_of(formats: Collection[str]) -> list[str]:
    """What an archive in these formats holds, besides its checksums."""
    chosen = [BY_FORMAT[name] for name in formats]
    return [*REQUIRED, *chosen, RECORDS_PAGE] if HTML in chosen else [*REQUIRED, *chosen]
