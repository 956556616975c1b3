"""Which archives in a run's folder belong to its latest run. One that failed or was left out may have an older one."""

import csv
from pathlib import Path

from brier_report.archive import layout
from brier_report.archive.sums import digest_of, is_archive
from brier_report.kinds.binary.check import true_text


def summary_rows(run: Path) -> dict[str, dict[str, str]] | None:
    """The rows of summary.csv that have an archive, by folder; None if there is no such file."""
    if not (run / layout.SUMMARY).is_file():
        return None
    with (run / layout.SUMMARY).open(encoding="utf-8-sig", errors="replace", newline="") as file:
        return {
            true_text(row["folder"]): row for row in csv.DictReader(file) if row.get("digest") and row.get("folder")
        }


def current_archives(run: Path) -> list[Path]:
    listed = summary_rows(run)
    found = sorted(filter(is_archive, run.glob("*")))
    if listed is None:
        return found
    return [each for each in found if listed.get(each.name, {}).get("digest") == digest_of(each)]
