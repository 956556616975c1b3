"""Open what an archive holds. Nothing in it is ever run."""

import json
import os
import weakref
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb
from pydantic import ValidationError

from brier_report.archive.listing import current_archives
from brier_report.archive.pinned import PinnedFile
from brier_report.archive.sums import EVIDENCE
from brier_report.base.database import Connection, parquet, reader, value
from brier_report.base.errors import InputError
from brier_report.base.text import listed, printable, quoted
from brier_report.base.threads import FEWEST_RECORDS
from brier_report.evidence.cohorts import ALL, Cohort, choose_one
from brier_report.evidence.evidence import Evidence
from brier_report.evidence.manifest import FORMAT, Manifest, Recalibration
from brier_report.params.files import load_params

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from brier_report.stats.uncertainty import Floats


def archive_at(path: str | os.PathLike[str], cohort: str = ALL) -> Path:
    """An archive's folder: `path` itself, or that of one cohort of the run at `path`."""
    folder = Path(path)
    is_one = all((folder / name).is_file() for name in EVIDENCE)
    if is_one and cohort == ALL:
        return folder
    found = [folder] if is_one else current_archives(folder)
    if not found:
        raise InputError(f"{printable(str(path))} is not an archive, nor a run's folder with a current one.")
    places = {each.name: each for each in found}
    return places[choose_one([Cohort(read_manifest(each).cohort, each.name, 0) for each in found], cohort).folder]


def read_manifest(folder: Path) -> Manifest:
    try:
        given = json.loads((folder / "manifest.json").read_bytes())
        if given["format"] != FORMAT:
            raise InputError(
                f"{printable(str(folder))} has format {quoted(given['format'])}. Upgrade brier-report to open it."
            )
        return Manifest.model_validate(given)
    except (ValidationError, json.JSONDecodeError, UnicodeError, LookupError, TypeError):
        raise InputError(f"{printable(str(folder / 'manifest.json'))} is damaged.") from None


def read_results(folder: Path) -> dict[str, Any]:
    return dict(json.loads((folder / "results.json").read_bytes()))


def open_evidence(path: Path, connection: Connection | None = None) -> Evidence:
    evidence, file = open_pinned(path, connection)
    if file:
        weakref.finalize(evidence.connection, file.close)
    return evidence


def open_pinned(path: Path, connection: Connection | None = None) -> tuple[Evidence, PinnedFile | None]:
    """The evidence, and the file that its queries read, unless the records were few enough to copy."""
    folder = archive_at(path)
    file = PinnedFile(folder / "records.parquet")
    manifest, params, records = read_manifest(folder), load_params(folder / "params.yaml"), parquet(file.path)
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
        raise InputError(f"{printable(str(folder / 'records.parquet'))} is damaged.") from None
    return Evidence(connection, "frozen", params, manifest), None


def recalibrate(
    archive: str | os.PathLike[str], probabilities: "ArrayLike", method: str | None = None, model: str | None = None
) -> "Floats":
    """Apply an archive's fitted map to new probabilities of the event, given as fractions. NaN stays NaN.

    `method` is platt or isotonic, and may be left out if the archive has only one. `model` defaults to the first.
    """
    import numpy as np

    from brier_report.kinds.binary.recalibration import apply

    models = {each["name"]: each for each in read_results(archive_at(archive))["models"]}
    if model is not None and model not in models:
        raise InputError(f"The archive has no model {quoted(model)}. It has {listed(models)}.")
    maps = {each["method"]: each["map"] for each in models[model or next(iter(models))]["recalibrated"] if each["map"]}
    if not maps:
        raise InputError(
            "The archive has no fitted map. Add recalibrate to the parameters; it needs 10 events and 10 non-events."
        )
    if method not in maps and (method or len(maps) > 1):
        raise InputError(f"Name one of the archive's maps as method: {listed(maps)}.")
    values = np.asarray(probabilities, dtype=float)
    if ((values < 0) | (values > 1)).any():
        raise InputError("Probabilities must be from 0 to 1.")
    fitted = Recalibration.model_validate(maps[method or next(iter(maps))])
    return apply(fitted, values.ravel()).reshape(values.shape)
