"""The names of an archive's files, and of those that a run's folder adds."""

RECORDS, PARAMS, MANIFEST = "records.parquet", "params.yaml", "manifest.json"
RESULTS, NOTEBOOK, WORKSHEET, SCRIPT = "results.json", "report.ipynb", "worksheet.csv", "check.py"
HTML, PDF, WORKBOOK = "report.html", "report.pdf", "worksheet.xlsx"
SUMS = "SHA256SUMS"

EVIDENCE = (RECORDS, PARAMS, MANIFEST)
REQUIRED = (*EVIDENCE, RESULTS, NOTEBOOK, WORKSHEET, SCRIPT)
BY_FORMAT = {"html": HTML, "pdf": PDF, "xlsx": WORKBOOK}
FILES = (*REQUIRED, *BY_FORMAT.values(), SUMS)

INDEX, SUMMARY = "index.html", "summary.csv"
