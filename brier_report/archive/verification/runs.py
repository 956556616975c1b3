"""Check a run: each archive, and then summary.csv and index.html against what those give."""

import csv
import io
import re
from pathlib import Path
from typing import cast
from urllib.parse import unquote

from brier_report.archive import layout
from brier_report.archive.listing import summary_rows
from brier_report.archive.load import read_manifest, read_results
from brier_report.archive.run_index import index_html, summary_csv
from brier_report.archive.verification import releases
from brier_report.archive.verification.archives import resembles_archive, verify_archive
from brier_report.archive.verification.exports import can_rebuild, other_versions, without_charts
from brier_report.archive.verification.verdict import MOST_FAULTS, UNREADABLE, Verification
from brier_report.base.errors import InputError
from brier_report.base.text import printable, quoted
from brier_report.kinds.binary.check import true_text
from brier_report.params.files import load_params
from brier_report.params.schema import Params
from brier_report.presentation.headline import CohortSummary, Headline, State

_WITHOUT_ARCHIVE = ("failed", "too_small", "not_run")
_SHORTENED = re.compile(r"~[0-9a-f]{12}$")


def verify_run(folder: Path, rerun: bool) -> list[Verification]:
    found = [verify_archive(each, rerun) for each in sorted(folder.glob("[!.]*")) if resembles_archive(each)]
    listed = summary_rows(folder)
    if not found and not listed:
        raise InputError(f"{printable(str(folder))} is neither an archive nor a run's folder.")
    if listed is not None:
        return found + _against_summary(folder, found, listed, rerun)
    if (folder / layout.INDEX).is_file():
        found.append(Verification(folder / layout.SUMMARY, "", ["summary.csv is missing"]))
    return found


def _against_summary(
    run: Path, found: list[Verification], listed: dict[str, dict[str, str]], rerun: bool
) -> list[Verification]:
    """Add to the archives' faults, and return those that belong to no archive."""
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
        return _check_summary(run, {name: archives[name] for name in listed}, rerun)
    except UNREADABLE as error:
        return [Verification(run / layout.SUMMARY, "", [f"summary.csv cannot be read: {printable(repr(error)[:200])}"])]


def _check_summary(run: Path, archives: dict[str, Verification], rerun: bool) -> list[Verification]:
    """`archives` are those that summary.csv lists, all sound. Returns the faults that belong to none of them."""
    header, filed = _table((run / layout.SUMMARY).read_bytes())
    first = next(iter(archives.values()))
    params = load_params(first.path / layout.PARAMS)
    cohorts = [_cohort(row, archives, params) for row in filed]
    ours, fresh = _table(summary_csv(params, cohorts))
    # A run of some cohorts may list archives from an earlier release beside its own.
    made_by = min(
        (read_manifest(each.path).versions for each in archives.values()),
        key=lambda versions: len(releases.changes_since(versions.get("brier-report")).files),
    )
    release = made_by.get("brier-report")
    optional = releases.changes_since(release).columns
    faults = [f"summary.csv lacks the column {name}" for name in ours if name not in (*header, *optional)]
    if (unknown := [name for name in header if name not in ours]) and releases.is_known(release):
        faults.append(f"summary.csv has a column that no run wrote: {quoted(unknown[0])}")
    elif unknown:
        first.not_checked.append(f"summary.csv's columns from a later release: {printable(', '.join(unknown))}")
    faults += _faults_of_the_list(cohorts, params)
    for cohort, row, expected in zip(cohorts, filed, fresh, strict=True):
        owner = archives[cohort.name].faults if cohort.path else faults
        owner.extend(
            f"summary.csv gives {name} of {printable(cohort.name)} as {quoted(row[name])}, "
            f"but the archives give {quoted(expected[name])}"
            for name in ours
            if name in row and row[name] != expected[name] and not (name == "cohort" and _is_nameless(cohort))
        )
    if faults:
        return [Verification(run / layout.SUMMARY, "", faults[:MOST_FAULTS])]
    if not all(each.ok for each in archives.values()):
        return []
    first.checked.append("the run's summary.csv holds the archives' figures and verdicts")
    if rerun and not _same_index(run, params, cohorts, made_by, first):
        return [Verification(run / layout.INDEX, "", ["index.html is missing, or is not what the archives give"])]
    return []


def _table(content: bytes) -> tuple[list[str], list[dict[str, str]]]:
    header, *rows = filter(None, csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))
    if len(set(header)) < len(header):
        raise ValueError("a column is there twice")
    return header, [dict(zip(header, row, strict=True)) for row in rows]


def _cohort(row: dict[str, str], archives: dict[str, Verification], params: Params) -> CohortSummary:
    name = true_text(row["folder"])
    if archive := archives.get(name):
        results = read_results(archive.path)
        records, headline = results.counts.records, Headline.of(results)
        return CohortSummary(name, results.cohort, records, "unchanged", archive.path, archive.digest, headline)
    values = [unquote(part.partition("=")[2]) for part in name.split(",") if "=" in part]
    key = dict(zip((by.column for by in params.cohorts.by), values, strict=False))
    state = cast(State, row["state"]) if row["state"] in _WITHOUT_ARCHIVE else "not_run"
    return CohortSummary(name, key, int(row["records"]), state)


def _is_nameless(cohort: CohortSummary) -> bool:
    """With no archive, only its folder's name tells a cohort's values, and a long one is cut."""
    return not cohort.path and bool(_SHORTENED.search(cohort.name))


def _faults_of_the_list(cohorts: list[CohortSummary], params: Params) -> list[str]:
    whole, *parts = cohorts
    if len({cohort.name for cohort in cohorts}) < len(cohorts):
        return ["summary.csv lists a cohort twice"]
    if whole.key or (params.cohorts.by and sum(part.records for part in parts) != whole.records):
        return ["summary.csv's cohorts do not add up to the whole population in its first row"]
    return []


def _same_index(
    run: Path, params: Params, cohorts: list[CohortSummary], made_by: dict[str, str], first: Verification
) -> bool:
    if not (run / layout.INDEX).is_file():
        return False
    if not can_rebuild(layout.INDEX, made_by):
        first.not_checked.append("the run's index.html, which only its own release can rebuild")
        return True
    if any(map(_is_nameless, cohorts)):
        first.not_checked.append("the run's index.html, which names a cohort that no archive does")
        return True
    filed = (run / layout.INDEX).read_bytes().decode(errors="replace")
    linked = [each for each in ("html", "pdf") if f'/{layout.BY_FORMAT[each]}"' in filed]
    fresh = index_html(params, cohorts, linked).decode()
    if filed == fresh:
        first.checked.append("the run's index.html is what its archives give")
        return True
    others = other_versions(made_by, "matplotlib", "numpy")
    if others and without_charts(filed) == without_charts(fresh):
        first.not_checked.append(f"the charts of the run's index.html, which were drawn with {others}")
        return True
    return False
