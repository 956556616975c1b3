"""Check archives. No code from an archive is run: the score is recomputed by this package's own copy of check.py."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from brier_report.archive.listing import summary_rows
from brier_report.archive.sums import damage, digest_of, extras, is_archive, listed_digests
from brier_report.archive.verification.verdict import UNREADABLE, Verification
from brier_report.base import scratch
from brier_report.base.errors import InputError
from brier_report.base.provenance import file_digest
from brier_report.base.text import printable
from brier_report.kinds import KINDS
from brier_report.kinds.binary import check
from brier_report.presentation.blocks import RESULTS_MIME

__all__ = ["Verification", "verify"]


def verify(path: str | os.PathLike[str], rerun: bool = False) -> list[Verification]:
    """Verify an archive, or each current archive of a run. `rerun` rebuilds the figures and the reports."""
    folder = Path(path)
    if _resembles_archive(folder):
        return [_verify_one(folder, rerun)]
    found = [_verify_one(each, rerun) for each in sorted(folder.glob("[!.]*")) if _resembles_archive(each)]
    listed = summary_rows(folder)
    if not found and not listed:
        raise InputError(f"{printable(str(path))} is neither an archive nor a run's folder.")
    if listed is not None:
        return found + _against_summary(folder, found, listed, rerun)
    if (folder / "index.html").is_file():
        found.append(Verification(folder / "summary.csv", "", ["summary.csv is missing"]))
    return found


def _against_summary(
    run: Path, found: list[Verification], listed: dict[str, dict[str, str]], rerun: bool
) -> list[Verification]:
    """Add to the archives' faults, and return those that belong to no archive."""
    from brier_report.archive.verification.summary import check_summary

    archives = {each.path.name: each for each in found}
    for name, each in archives.items():
        if name not in listed:
            each.faults.append(
                "summary.csv does not list this archive: it is not from this folder's latest run. Verify it by itself"
            )
        elif listed[name]["digest"] != each.digest:
            each.faults.append("SHA256SUMS is not the one whose digest summary.csv lists")
    if missing := [name for name in listed if name not in archives]:
        return [Verification(run / name, "", ["summary.csv lists this archive, but it is missing"]) for name in missing]
    if not listed or not all(archives[name].ok for name in listed):
        return []
    try:
        return check_summary(run, {name: archives[name] for name in listed}, rerun)
    except UNREADABLE as error:
        return [Verification(run / "summary.csv", "", [f"summary.csv cannot be read: {printable(repr(error)[:200])}"])]


def _resembles_archive(folder: Path) -> bool:
    return is_archive(folder) or (folder / "results.json").is_file() or (folder / "SHA256SUMS").is_file()


def _verify_one(folder: Path, rerun: bool) -> Verification:
    found = Verification(folder, digest_of(folder), damage(folder))
    if not found.faults:
        found.checked.append(f"{len(listed_digests(folder))} files match SHA256SUMS")
        try:
            _check_contents(folder, rerun, found)
        except UNREADABLE as error:
            found.faults.append(
                f"results.json, worksheet.csv or report.ipynb cannot be read: {printable(repr(error)[:200])}"
            )
    found.faults.extend(extras(folder))
    return found


def _check_contents(folder: Path, rerun: bool, found: Verification) -> None:
    results = json.loads((folder / "results.json").read_bytes())
    script = KINDS[results["kind"]].check
    with ThreadPoolExecutor(1) as helper:
        frozen = helper.submit(_against_records, folder)
        counts, scores = script.recompute(folder)
        found.faults.extend(script.disagreements(counts, scores, results))
        found.faults.extend(frozen.result())
    notebook = json.loads((folder / "report.ipynb").read_bytes())
    carried = [
        output["data"][RESULTS_MIME]
        for cell in notebook["cells"]
        for output in cell.get("outputs", [])
        if RESULTS_MIME in output.get("data", {})
    ]
    if not carried or json.loads(json.loads("".join(carried[-1]))["results"]) != results:
        found.faults.append("results.json is not the output of report.ipynb")
    if found.ok:
        score = "there is no score" if scores[0] is None else f"the score is {float(scores[0])!r}"
        found.checked.append(
            f"{score}, recomputed exactly from worksheet.csv, on {counts['scored']:,} of {counts['records']:,} records"
        )
        found.checked.append("worksheet.csv is that of records.parquet, and results.json is the notebook's output")
        if rerun:
            _rebuild(results, found)


def _against_records(folder: Path) -> list[str]:
    import duckdb

    from brier_report.archive.load import open_evidence
    from brier_report.archive.worksheet import write_csv

    try:
        with scratch.held(scratch.new_folder()) as spool:
            write_csv(open_evidence(folder), spool / "worksheet.csv")
            is_same = _same_worksheet(spool / "worksheet.csv", folder)
    except InputError as error:
        return [str(error)]
    except duckdb.Error as error:
        return [_unreadable_records(error)]
    return [] if is_same else ["worksheet.csv does not hold the records of records.parquet"]


def _rebuild(results: Any, found: Verification) -> None:
    import duckdb

    from brier_report.api.report import Report
    from brier_report.archive.load import open_evidence
    from brier_report.archive.verification.exports import check_exports
    from brier_report.archive.verification.figures import check_figures

    try:
        evidence = open_evidence(found.path)
        report = Report(evidence)
        check_figures(results, json.loads(report.results.to_json()), evidence.manifest.versions, found)
        if found.ok:
            check_exports(report, evidence, found)
    except duckdb.Error as error:
        found.faults.append(_unreadable_records(error))


def _unreadable_records(error: Exception) -> str:
    return f"records.parquet cannot be read: {printable(str(error).splitlines()[0][:200])}"


def _same_worksheet(fresh: Path, folder: Path) -> bool:
    """Equal bytes settle it. Otherwise another version may only have quoted or rounded differently."""
    if file_digest(fresh) == listed_digests(folder).get("worksheet.csv"):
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
