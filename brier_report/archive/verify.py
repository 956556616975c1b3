"""Check archives. No code from an archive is run: the score is recomputed by this package's own copy of check.py."""

import csv
import json
import math
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from brier_report import scratch
from brier_report.archive import check
from brier_report.archive.listing import summary_rows
from brier_report.archive.sums import damage, digest_of, extras, file_digest, is_archive, listed_digests
from brier_report.blocks import RESULTS_MIME
from brier_report.errors import InputError, printable

_UNREADABLE = (
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    ArithmeticError,
    csv.Error,
    StopIteration,
    RecursionError,
)
_MOST_DIFFERENCES = 10


@dataclass(frozen=True)
class Verification:
    """Of one archive. `changed_method` lists figures that another version computes differently: that is no damage."""

    path: Path
    digest: str
    faults: list[str]
    checked: list[str] = field(default_factory=list)
    changed_method: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not self.faults


def verify(path: str | os.PathLike[str], rerun: bool = False) -> list[Verification]:
    """Verify an archive, or each current archive of a run. `rerun` evaluates the frozen records again."""
    folder = Path(path)
    if _resembles_archive(folder):
        return [_verify_one(folder, rerun)]
    found = [_verify_one(each, rerun) for each in sorted(folder.glob("[!.]*")) if _resembles_archive(each)]
    listed = summary_rows(folder)
    if not found and not listed:
        raise InputError(f"{printable(str(path))} is neither an archive nor a run's folder.")
    if listed is None:
        return found
    for each in found:
        each.faults.extend(_against_summary(each, listed.pop(each.path.name, None)))
    return found + [
        Verification(folder / name, "", ["summary.csv lists this archive, but it is missing"]) for name in listed
    ]


def _against_summary(archive: Verification, row: dict[str, str] | None) -> Iterator[str]:
    if row is None:
        yield "summary.csv does not list this archive: it is not from this folder's latest run. Verify it by itself"
    elif row["digest"] != archive.digest:
        yield "SHA256SUMS is not the one whose digest summary.csv lists"
    elif archive.ok:
        score = json.loads((archive.path / "results.json").read_bytes())["models"][0]["brier"]["value"]
        if row.get("brier") != ("" if score is None else repr(score)):
            yield "summary.csv gives another score than results.json"


def _resembles_archive(folder: Path) -> bool:
    return is_archive(folder) or (folder / "results.json").is_file() or (folder / "SHA256SUMS").is_file()


def _verify_one(folder: Path, rerun: bool) -> Verification:
    found = Verification(folder, digest_of(folder), damage(folder))
    if not found.faults:
        found.checked.append(f"{len(listed_digests(folder))} files match SHA256SUMS")
        try:
            _check_contents(folder, rerun, found)
        except _UNREADABLE as error:
            found.faults.append(
                f"results.json, worksheet.csv or report.ipynb cannot be read: {printable(repr(error)[:200])}"
            )
    found.faults.extend(extras(folder))
    return found


def _check_contents(folder: Path, rerun: bool, found: Verification) -> None:
    results = json.loads((folder / "results.json").read_bytes())
    with ThreadPoolExecutor(1) as helper:
        frozen = helper.submit(_against_records, folder, results, rerun)
        counts, scores = check.recompute(folder)
        found.faults.extend(check.disagreements(counts, scores, results))
        faults, changed_method = frozen.result()
    found.faults.extend(faults)
    found.changed_method.extend(changed_method)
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
        found.checked.extend(
            ["every figure agrees with a fresh evaluation of records.parquet"] * (rerun and not changed_method)
        )


def _against_records(folder: Path, results: Any, rerun: bool) -> tuple[list[str], list[str]]:
    """Faults, and figures that differ only because the versions do."""
    import duckdb

    from brier_report.archive.load import open_evidence
    from brier_report.archive.worksheet import write_csv

    try:
        evidence = open_evidence(folder)
        with scratch.held(scratch.new_folder()) as spool:
            write_csv(evidence, spool / "worksheet.csv")
            if not _same_worksheet(spool / "worksheet.csv", folder):
                return ["worksheet.csv does not hold the records of records.parquet"], []
        if not rerun:
            return [], []
        from brier_report.evaluation.cohort import evaluate_cohort
        from brier_report.study import versions

        differences = list(_differences(results, json.loads(evaluate_cohort(evidence)[0].to_json()), "results.json: "))
    except InputError as error:
        return [str(error)], []
    except duckdb.Error as error:
        return [f"records.parquet cannot be read: {printable(str(error).splitlines()[0][:200])}"], []
    if len(differences) > _MOST_DIFFERENCES:
        differences[_MOST_DIFFERENCES:] = [f"and {len(differences) - _MOST_DIFFERENCES:,} more figures differ"]
    made_by = evidence.manifest.versions
    others = [
        f"{name} {printable(made_by.get(name, '?'))}"
        for name in ("brier-report", "numpy")
        if made_by.get(name) != versions()[name]
    ]
    return (
        ([], [f"the archive was made with {' and '.join(others)}", *differences])
        if others and differences
        else (differences, [])
    )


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
    except _UNREADABLE:
        return False
    return True


def _differences(filed: Any, fresh: Any, where: str) -> Iterator[str]:
    """Keys that only a later version writes are no difference."""
    if isinstance(filed, dict) and isinstance(fresh, dict):
        for key in filed.keys() | fresh.keys() if "value" in filed and "n" not in filed else filed:
            yield from _differences(filed.get(key), fresh.get(key), f"{where}{printable(key)}.")
    elif isinstance(filed, list) and isinstance(fresh, list) and len(filed) == len(fresh):
        for index, pair in enumerate(zip(filed, fresh, strict=True)):
            yield from _differences(*pair, f"{where}{index}.")
    elif filed != fresh:
        slack = 2e-7 if ".curves." in where else 1e-12  # curves are stored to seven decimals
        if not (
            isinstance(filed, float)
            and isinstance(fresh, float)
            and math.isclose(filed, fresh, rel_tol=1e-7, abs_tol=slack)
        ):
            yield f"{where[:-1]} is {filed!a:.60}, but the records give {fresh!a:.60}"
