"""Check an archive. None of its code is run: the score is recomputed by this package's own copy of check.py."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import duckdb

from brier_report.archive import layout
from brier_report.archive.load import open_evidence
from brier_report.archive.sums import damage, digest_of, extras, is_archive, listed_digests
from brier_report.archive.verification import releases
from brier_report.archive.verification.exports import check_exports
from brier_report.archive.verification.figures import check_figures
from brier_report.archive.verification.verdict import UNREADABLE, Verification
from brier_report.archive.worksheet import write_csv
from brier_report.base import scratch
from brier_report.base.errors import InputError
from brier_report.base.provenance import file_digest
from brier_report.base.text import printable
from brier_report.base.version import __version__
from brier_report.evaluation.evaluate import evaluate_cohort
from brier_report.export.outputs import Outputs, carried
from brier_report.kinds import KINDS, kind_of
from brier_report.kinds.binary import check
from brier_report.presentation.blocks import RESULTS_MIME
from brier_report.presentation.evaluated import EvaluatedCohort


def resembles_archive(folder: Path) -> bool:
    return is_archive(folder) or (folder / layout.RESULTS).is_file() or (folder / layout.SUMS).is_file()


def verify_archive(folder: Path, rerun: bool) -> Verification:
    found = Verification(folder, digest_of(folder), damage(folder))
    if not found.faults:
        found.checked.append(f"{len(listed_digests(folder))} files match SHA256SUMS")
        try:
            _check_contents(folder, rerun, found)
        except UNREADABLE as error:
            cause = printable(repr(error)[:200])
            found.faults.append(f"results.json, worksheet.csv or report.ipynb cannot be read: {cause}")
    found.faults.extend(extras(folder))
    return found


def _check_contents(folder: Path, rerun: bool, found: Verification) -> None:
    results = json.loads((folder / layout.RESULTS).read_bytes())
    script = KINDS[results["kind"]].check
    with ThreadPoolExecutor(1) as thread:
        frozen = thread.submit(_against_records, folder)
        counts, scores = script.recompute(folder)
        found.faults.extend(script.disagreements(counts, scores, results))
        found.faults.extend(frozen.result())
    shown = carried(json.loads((folder / layout.NOTEBOOK).read_bytes()), RESULTS_MIME)
    if not shown or json.loads(shown[-1]["results"]) != results:
        found.faults.append("results.json is not the output of report.ipynb")
    if found.ok:
        score = "there is no score" if scores[0] is None else f"the score is {float(scores[0])!r}"
        records = f"{counts['scored']:,} of {counts['records']:,} records"
        found.checked.append(f"{score}, recomputed exactly from worksheet.csv, on {records}")
        found.checked.append("worksheet.csv is that of records.parquet, and results.json is the notebook's output")
        if rerun:
            _rebuild(results, found)


def _against_records(folder: Path) -> list[str]:
    try:
        with scratch.held(scratch.new_folder()) as spool:
            write_csv(open_evidence(folder), spool / layout.WORKSHEET)
            is_same = _same_worksheet(spool / layout.WORKSHEET, folder)
    except InputError as error:
        return [str(error)]
    except duckdb.Error as error:
        return [_unreadable_records(error)]
    return [] if is_same else ["worksheet.csv does not hold the records of records.parquet"]


def _rebuild(filed: Any, found: Verification) -> None:
    try:
        evidence = open_evidence(found.path)
        kind, made_by = kind_of(evidence.params), evidence.manifest.versions
        release = printable(made_by.get("brier-report", "not stated"))
        if key := releases.later_key(filed, evidence):
            found.faults.append(f"manifest.json names the release {release}, which never wrote {key}")
            made_by = made_by | {"brier-report": __version__}
        results, _ = evaluate_cohort(evidence, kind)
        outputs = Outputs(EvaluatedCohort(results, evidence.params, evidence.manifest, kind.convention))
        check_figures(filed, json.loads(outputs.results_json), made_by, found)
        if found.ok:
            check_exports(outputs, evidence, found)
        if found.faults and not releases.is_known(release):
            found.faults.append(
                f"brier-report {__version__} does not know the archive's release, {release}. "
                "If that is a later one, upgrade and verify again"
            )
    except duckdb.Error as error:
        found.faults.append(_unreadable_records(error))


def _unreadable_records(error: Exception) -> str:
    return f"records.parquet cannot be read: {printable(str(error).splitlines()[0][:200])}"


def _same_worksheet(fresh: Path, folder: Path) -> bool:
    """Equal bytes settle it. Otherwise another version may only have quoted or rounded differently."""
    if file_digest(fresh) == listed_digests(folder).get(layout.WORKSHEET):
        return True
    try:
        for ours, theirs in zip(check.records(fresh.parent), check.records(folder), strict=True):
            for name, cell in theirs.items():
                is_rounded = name.startswith("squared_error") and cell and ours[name]
                if not (abs(float(cell) - float(ours[name])) < 1e-14 if is_rounded else cell == ours[name]):
                    return False
    except UNREADABLE:
        return False
    return True
