"""A cohort's records, held against an earlier archive: for `diff`, and for the parameter `previous`."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from brier_report.archive.listing import current_archives
from brier_report.archive.load import open_evidence, read_manifest, read_results
from brier_report.archive.sums import damage, digest_of, is_archive
from brier_report.base.errors import InputError
from brier_report.base.spelling import group_key, keys_of, name_key
from brier_report.base.text import printable, quoted
from brier_report.change.parts import compare
from brier_report.evidence.evidence import Evidence
from brier_report.evidence.manifest import Change, Profile
from brier_report.kinds import kind_of


@dataclass(frozen=True)
class Difference:
    """What `diff` finds, for the first model's score.

    Attributes:
        old, new: The two scores. One is None where nothing was scored.
        parts: The five parts of new - old, by name.
        change: Each part's exact size and records, and the test of the newly scored records.
        new_profile: The later archive's totals, to set beside `change.old_profile` where there are no parts.
    """

    change: Change
    new_profile: Profile

    @property
    def old(self) -> float | None:
        return self.change.old

    @property
    def new(self) -> float | None:
        return self.change.new

    @property
    def parts(self) -> dict[str, float] | None:
        """Five numbers that add up to the change, or None where only totals can be given."""
        return {part.name: part.value for part in self.change.parts} or None

    def as_dict(self) -> dict[str, Any]:
        """What `brier-report diff --json` prints."""
        details = self.change.model_dump()
        by_name = {part.pop("name"): part for part in details["parts"]}
        profile = None if self.parts else self.new_profile.model_dump()
        return {**details, "parts": self.parts, "details": by_name, "new_profile": profile}


class Previous:
    """An earlier run's archives, matched to this run's cohorts by key."""

    def __init__(self, folder: Path) -> None:
        self.archives: dict[frozenset[tuple[str, str]], Path] = {}
        for archive in [folder] if is_archive(folder) else current_archives(folder):
            require_intact(archive)
            twin = self.archives.setdefault(_matchable(read_manifest(archive).cohort), archive)
            if twin != archive:
                raise InputError(
                    f"previous: {quoted(twin.name)} and {quoted(archive.name)} are of one cohort. Move one away."
                )
        if not self.archives:
            raise InputError(
                f"previous: {printable(str(folder))} holds no archive of its latest run.",
                "Name the earlier run's own folder, the one with index.html in it.",
            )

    def compare(self, key: Mapping[str, str], new: Evidence) -> dict[str, Any]:
        """What the manifest says about the change."""
        if folder := self.archives.get(_matchable(key)):
            return {"change": change_since(folder, new, name_leavers=False)}
        return {"no_change_because": "the previous run has no archive for this cohort"}


def require_intact(folder: Path) -> None:
    if faults := damage(folder):
        raise InputError(
            f"{printable(str(folder))} is damaged, so nothing can be compared with it: {faults[0]}.",
            "Restore it from a copy, or run it again from its inputs.",
        )


def change_since(folder: Path, new: Evidence, name_leavers: bool) -> Change:
    change = compare(open_evidence(folder, new.connection), new, kind_of(new.params), name_leavers)
    profile = None if change.parts else Profile.of(read_results(folder))
    return change.model_copy(update={"old_digest": digest_of(folder), "old_profile": profile})


def _matchable(key: Mapping[str, str]) -> frozenset[tuple[str, str]]:
    keys = keys_of(key.values(), group_key)
    return frozenset((name_key(column), keys[value]) for column, value in key.items())
