"""The one task of a cohort, here or on a cluster: fill a folder of evidence until it is an archive."""

import hashlib
import inspect
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from brier_report.archive import sums, worksheet
from brier_report.archive.load import read_manifest
from brier_report.base.database import parquet, reader
from brier_report.base.provenance import file_digest
from brier_report.evidence.evidence import Evidence
from brier_report.execution.pool import KernelPool
from brier_report.execution.process import ExecutionError
from brier_report.export.notebook import is_plot_object
from brier_report.kinds import kind_of
from brier_report.params.schema import Params
from brier_report.presentation.blocks import BLOCKS_MIME, RESULTS_MIME

_LARGE_FILE = 20_000_000


@dataclass(frozen=True)
class Job:
    """What all of a run's cohorts share."""

    params: Params
    template: str  # the notebook, as JSON
    is_own_template: bool
    formats: tuple[str, ...]
    timeout: int


def build(folder: Path, job: Job, pool: KernelPool) -> list[str]:
    """Returns any notices. The worksheets are written, and the exporters loaded, while the notebook runs."""
    manifest = read_manifest(folder)
    is_large = (folder / "records.parquet").stat().st_size > _LARGE_FILE
    with reader(frugal=is_large) as connection, ThreadPoolExecutor(2) as helper:
        evidence = Evidence(connection, parquet(folder / "records.parquet"), job.params, manifest)
        frozen = {name: file_digest(folder / name) for name in sums.EVIDENCE} if not job.is_own_template else {}
        written = helper.submit(_worksheets, evidence, folder, job.formats)
        try:
            nbformat = import_module("brier_report.execution.notebook").nbformat
            loaded = helper.submit(_load_exporters)
            with pool.kernel(reuse=job.is_own_template) as kernel:
                notebook = kernel.execute(nbformat.from_dict(json.loads(job.template)), folder, job.timeout)
        except BaseException:
            connection.interrupt()
            raise
        for cell in notebook.cells:
            if cell.cell_type == "code":
                cell.outputs = [output for output in cell.outputs if not is_plot_object(output)]
        text = nbformat.v4.writes(notebook) + "\n"
        results = _results(notebook, manifest.model_dump_json(), text)
        if changed := [
            name for name in frozen if not (folder / name).is_file() or file_digest(folder / name) != frozen[name]
        ]:
            raise ExecutionError(f"the notebook changed {changed[0]}", text)
        exporters = loaded.result()
        made = {
            "report.ipynb": text.encode(),
            "results.json": results.encode(),
            "check.py": Path(inspect.getfile(kind_of(job.params).check)).read_bytes(),
        }
        typeset = helper.submit(exporters.PDFExporter().from_notebook_node, notebook) if "pdf" in job.formats else None
        if "html" in job.formats:
            made["report.html"] = exporters.HTMLExporter().from_notebook_node(notebook)[0].encode()
        notices: list[str] = []
        if typeset:
            made["report.pdf"], resources = typeset.result()
            notices += resources["notices"]
        known = written.result()
    for name in sorted({*sums.own_names(folder)} - {*known, *sums.EVIDENCE}):
        notices.append(f"The notebook wrote {name!a}, which is not kept: an archive holds only its own files.")
        stray = folder / name
        if stray.is_dir() and not stray.is_symlink():
            shutil.rmtree(stray)
        else:
            stray.unlink()
    for name, content in made.items():
        (folder / name).write_bytes(content)
    sums.seal(folder, known)
    return notices


def _load_exporters() -> Any:
    exporters = import_module("brier_report.export.exporters")
    exporters.html.template("page.html")
    exporters.html.template("blocks.html")
    exporters.pdf.fonts(with_system=False)
    return exporters


def _worksheets(evidence: Evidence, folder: Path, formats: tuple[str, ...]) -> dict[str, str]:
    """Write them, and return the digests of the large files."""
    worksheet.write_csv(evidence, folder / "worksheet.csv")
    if "xlsx" in formats:
        kind_of(evidence.params).write_xlsx(evidence, folder / "worksheet.xlsx")
    names = ["records.parquet", "worksheet.csv", *["worksheet.xlsx"] * ("xlsx" in formats)]
    return {name: file_digest(folder / name) for name in names}


def _results(notebook: Any, manifest: str, text: str) -> str:
    """results.json, provided that it is what the notebook shows and that it comes from this folder's evidence."""
    bundles = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    filed = [json.loads(bundle[RESULTS_MIME]) for bundle in bundles if RESULTS_MIME in bundle]
    if not filed:
        raise ExecutionError("no cell shows report.for_archive(), from which results.json is taken", text)
    digest = hashlib.sha256(filed[-1]["results"].encode()).hexdigest()
    shown = {json.loads(bundle[BLOCKS_MIME])["results_sha256"] for bundle in bundles if BLOCKS_MIME in bundle}
    if shown - {digest} or filed[-1]["manifest"] != manifest:
        raise ExecutionError("the notebook shows results other than those of open_report(params)", text)
    return str(filed[-1]["results"])
