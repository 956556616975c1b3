"""Open what an archive holds. Nothing in it is ever run."""

import json
import os
import weakref
from functools import cache
from pathlib import Path

import duckdb
from pydantic import TypeAdapter, ValidationError

from brier_report.archive import layout
from brier_report.archive.listing import current_archives
from brier_report.archive.pinned import PinnedFile
from brier_report.base.database import Connection, parquet, reader, value
from brier_report.base.errors import InputError
from brier_report.base.text import printable, quoted
from brier_report.base.threads import FEWEST_RECORDS
from brier_report.evidence.cohorts import ALL, Cohort, choose_one
from brier_report.evidence.evidence import Evidence
from brier_report.evidence.manifest import FORMAT, Manifest
from brier_report.params.files import load_params
from brier_report.results import Results


def archive_at(path: str | os.PathLike[str], cohort: str = ALL) -> Path:
    """An archive's folder: `path` itself, or that of one cohort of the run at `path`."""
    folder = Path(path)
    is_one = all((folder / name).is_file() for name in layout.EVIDENCE)
    if is_one and cohort == ALL:
        return folder
    found = [folder] if is_one else current_archives(folder)
    if not found:
        raise InputError(f"{printable(str(path))} is not an archive, nor a run's folder with a current one.")
    places = {each.name: each for each in found}
    return places[choose_one([Cohort(read_manifest(each).cohort, each.name, 0) for each in found], cohort).folder]


def read_manifest(folder: Path) -> Manifest:
    try:
        given = json.loads((folder / layout.MANIFEST).read_bytes())
        if given["format"] != FORMAT:
            raise InputError(
                f"{printable(str(folder))} has format {quoted(given['format'])}. Upgrade brier-report to open it."
            )
        return Manifest.model_validate(given)
    except (ValidationError, json.JSONDecodeError, UnicodeError, LookupError, TypeError):
        raise InputError(f"{printable(str(folder / layout.MANIFEST))} is damaged.") from None


def read_results(folder: Path) -> Results:
    """Of any release. A key that it did not write takes its default, and one from a later release is passed over."""
    try:
        return results_reader().validate_json((folder / layout.RESULTS).read_bytes())
    except ValidationError:
        raise InputError(f"{printable(str(folder / layout.RESULTS))} is damaged.") from None


@cache
def results_reader() -> TypeAdapter[Results]:
    return TypeAdapter(Results)


def open_evidence(path: Path, connection: Connection | None = None) -> Evidence:
    evidence, file = open_pinned(path, connection)
    if file:
        weakref.finalize(evidence.connection, file.close)
    return evidence


def open_pinned(path: Path, connection: Connection | None = None) -> tuple[Evidence, PinnedFile | None]:
    """The evidence, and the file that its queries read, unless the records were few enough to copy."""
    folder = archive_at(path)
    file = PinnedFile(folder / layout.RECORDS)
    manifest, params, records = read_manifest(folder), load_params(folder / layout.PARAMS), parquet(file.path)
    if not file.is_in_place:  # then the three files may be of different runs
        raise file.refusal()
    if connection is not None:
        return Evidence(connection, records, params, manifest), file
    connection = reader()
    try:
        with file.unchanged():
            if value(connection, f"SELECT count(*) FROM {records}") >= FEWEST_RECORDS:
                return Evidence(connection, records, params, manifest), file
            # Cheaper than opening the file for each query, but other threads' cursors would not see the copy.
            connection.execute(f"CREATE TEMP TABLE frozen AS FROM {records}")
    except duckdb.Error:
        raise InputError(f"{printable(str(folder / layout.RECORDS))} is damaged.") from None
    return Evidence(connection, "frozen", params, manifest), None
