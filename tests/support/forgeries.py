"""Edits to an archive behind fresh checksums, and what verify makes of them."""

import json

import nbformat

import brier_report
from support.reports import reseal


def faults(path, rerun=False):
    return " ".join(fault for found in brier_report.verify(path, rerun) for fault in found.faults)


def edit_results(archive, edit):
    """Change results.json and the notebook's copy of it alike."""
    results = json.loads((archive / "results.json").read_bytes())
    edit(results)
    (archive / "results.json").write_text(json.dumps(results))
    notebook = nbformat.read(archive / "report.ipynb", 4)
    notebook.cells[-1].outputs[0].data["application/vnd.brier-report.results"] = json.dumps(
        {"results": json.dumps(results)}
    )
    nbformat.write(notebook, archive / "report.ipynb")
    reseal(archive)


def claim_versions(archive, versions):
    manifest = json.loads((archive / "manifest.json").read_bytes())
    manifest["versions"] |= versions
    (archive / "manifest.json").write_text(json.dumps(manifest))
    reseal(archive)
