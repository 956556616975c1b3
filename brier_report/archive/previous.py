"""An earlier run's archives, matched to this run's cohorts by key."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from brier_report.archive.load import open_evidence, read_manifest, read_results
from brier_report.archive.sums import damage, digest_of, is_archive
from brier_report.compare import compare
from brier_report.errors import InputError, printable
from brier_report.evidence import Evidence
from brier_report.manifest import Change, Profile
from brier_report.params.values import name_key


class Previous:
    def __init__(self, folder: Path) -> None:
        found = [folder] if is_archive(folder) else sorted(filter(is_archive, folder.glob("*")))
        if not found:
            raise InputError(
                f"previous: {printable(str(folder))} holds no archive.",
                "Name the earlier run's own folder, the one with index.html in it.",
            )
        self.archives = {_matchable(read_manifest(each).cohort): each for each in found}

    def compare(self, key: Mapping[str, str], new: Evidence) -> dict[str, Any]:
        """What the manifest says about the change."""
        if folder := self.archives.get(_matchable(key)):
            return {"change": change_since(folder, new)}
        return {"no_change_because": "the previous run has no archive for this cohort"}


def require_intact(folder: Path) -> None:
    if faults := damage(folder):
        raise InputError(f"{printable(str(folder))} is damaged, so nothing can be compared with it: {faults[0]}.")


def change_since(folder: Path, new: Evidence) -> Change:
    require_intact(folder)
    change = compare(open_evidence(folder, new.connection), new)
    profile = None if change.parts else Profile.of(read_results(folder))
    return change.model_copy(update={"old_digest": digest_of(folder), "old_profile": profile})


def _matchable(key: Mapping[str, str]) -> frozenset[tuple[str, str]]:
    return frozenset((name_key(column), value.lower()) for column, value in key.items())
