"""The one task of a cohort, here or on a cluster: fill a folder of evidence until it is an archive."""

import hashlib
import json
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import Any

from brier_report.archive import layout, write
from brier_report.archive.load import read_manifest, results_reader
from brier_report.base.database import parquet, reader
from brier_report.base.provenance import file_digest
from brier_report.evidence.evidence import Evidence
from brier_report.execution.pool import KernelPool
from brier_report.execution.process import ExecutionError
from brier_report.export.notebook import is_plot_object
from brier_report.export.outputs import carried
from brier_report.pipeline.job import Job
from brier_report.presentation.blocks import BLOCKS_MIME, RESULTS_MIME

_LARGE_FILE = 20_000_000


def build(folder: Path, job: Job, pool: KernelPool) -> list[str]:
    """Returns any notices. The records are listed, and the exporters loaded, while the notebook runs."""
    manifest = read_manifest(folder)
    is_large = (folder / layout.RECORDS).stat().st_size > _LARGE_FILE
    with reader(frugal=is_large) as connection, ThreadPoolExecutor(2) as threads:
        evidence = Evidence(connection, parquet(folder / layout.RECORDS), job.params, manifest)
        frozen = {name: file_digest(folder / name) for name in layout.EVIDENCE} if not job.is_own_template else {}
        written = threads.submit(write.listings, folder, evidence, job.formats)
        try:
            nbformat = import_module("brier_report.execution.notebook").nbformat
            loaded = threads.submit(_load_exporters)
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
        for name, digest in frozen.items():
            if not (folder / name).is_file() or file_digest(folder / name) != digest:
                raise ExecutionError(f"the notebook changed {name}", text)
        exporters = loaded.result()
        made = {layout.NOTEBOOK: text.encode(), layout.RESULTS: results.encode()}
        typeset = threads.submit(exporters.PDFExporter().from_notebook_node, notebook) if "pdf" in job.formats else None
        if "html" in job.formats:
            beside = {"beside": layout.files_of(job.formats)}
            made[layout.HTML] = exporters.HTMLExporter().from_notebook_node(notebook, beside)[0].encode()
        if "docx" in job.formats:
            made[layout.WORD] = exporters.WordExporter().from_notebook_node(notebook)[0]
        notices: list[str] = []
        if typeset:
            made[layout.PDF], resources = typeset.result()
            notices += resources["notices"]
        digests = written.result()
    for name in write.finish(folder, job.params, made, digests):
        notices.append(f"The notebook wrote {name!a}, which is not kept: an archive holds only its own files.")
    return notices


def _load_exporters() -> Any:
    exporters = import_module("brier_report.export.exporters")
    exporters.html.template("page.html")
    exporters.html.template("blocks.html")
    exporters.pdf.fonts(with_system=False)
    results_reader()
    return exporters


def _results(notebook: Any, manifest: str, text: str) -> str:
    """results.json, provided that it is what the notebook shows and that it comes from this folder's evidence."""
    filed = carried(notebook, RESULTS_MIME)
    if not filed:
        raise ExecutionError("no cell shows report.for_archive(), from which results.json is taken", text)
    digest = hashlib.sha256(filed[-1]["results"].encode()).hexdigest()
    shown = {section["results_sha256"] for section in carried(notebook, BLOCKS_MIME)}
    if shown - {digest} or filed[-1]["manifest"] != manifest:
        raise ExecutionError("the notebook shows results other than those of open_report(params)", text)
    return str(filed[-1]["results"])
