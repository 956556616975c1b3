"""Why the score differs between two archives."""

import os
from dataclasses import dataclass
from typing import Any

from brier_report.archive.load import archive_at, open_evidence, read_results
from brier_report.archive.previous import change_since, require_intact
from brier_report.base import scratch
from brier_report.base.database import connect
from brier_report.base.interrupts import interruptible
from brier_report.evidence.manifest import Change, Profile


@dataclass(frozen=True)
class Difference:
    """Of the first model's score. `change` has each part's exact size and records."""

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
        details = self.change.model_dump()
        by_name = {part.pop("name"): part for part in details["parts"]}
        profile = None if self.parts else self.new_profile.model_dump()
        return {**details, "parts": self.parts, "details": by_name, "new_profile": profile}


@interruptible()
def diff(old: str | os.PathLike[str], new: str | os.PathLike[str]) -> Difference:
    """Compare two archives, or the whole populations of two runs."""
    earlier, later = archive_at(old), archive_at(new)
    require_intact(earlier)
    require_intact(later)
    with scratch.held(scratch.new_folder()) as folder, connect(folder / "spill") as connection:
        return Difference(
            change_since(earlier, open_evidence(later, connection), name_leavers=True), Profile.of(read_results(later))
        )
