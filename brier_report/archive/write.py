"""Write an archive: its evidence first, then what follows from that, and the checksums last."""

import inspect
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from brier_report.archive import layout, sums, worksheet
from brier_report.archive.records_page import records_page
from brier_report.base.provenance import file_digest
from brier_report.evidence.evidence import Evidence
from brier_report.evidence.manifest import Manifest
from brier_report.kinds import kind_of
from brier_report.params.files import dump_params
from brier_report.params.schema import Params


def beside_records(folder: Path, params: Params, manifest: Manifest) -> None:
    """The rest of the evidence."""
    (folder / layout.MANIFEST).write_bytes(manifest.model_dump_json(indent=1).encode() + b"\n")
    (folder / layout.PARAMS).write_bytes(dump_params(params).encode())


def listings(folder: Path, evidence: Evidence, formats: Sequence[str]) -> dict[str, str]:
    """Write the files that list the records. Returns the digests of the large files, for `finish`."""
    worksheet.write_csv(evidence, folder / layout.WORKSHEET)
    large = [layout.RECORDS, layout.WORKSHEET]
    if "html" in formats:
        (folder / layout.RECORDS_PAGE).write_bytes(records_page(evidence))
        large.append(layout.RECORDS_PAGE)
    if "xlsx" in formats:
        kind_of(evidence.params).write_xlsx(evidence, folder / layout.WORKBOOK)
        large.append(layout.WORKBOOK)
    return {name: file_digest(folder / name) for name in large}


def finish(folder: Path, params: Params, made: Mapping[str, bytes], digests: Mapping[str, str]) -> list[str]:
    """Add the files that the notebook gave, and seal. Returns the names of any others, which are removed."""
    strays = sorted({*sums.own_names(folder)} - {*digests, *layout.EVIDENCE})
    for stray in (folder / name for name in strays):
        if stray.is_dir() and not stray.is_symlink():
            shutil.rmtree(stray)
        else:
            stray.unlink()
    for name, content in made.items():
        (folder / name).write_bytes(content)
    shutil.copyfile(inspect.getfile(kind_of(params).check), folder / layout.SCRIPT)
    sums.seal(folder, digests)
    return strays
