"""What `verify` finds."""

import csv
from dataclasses import dataclass, field
from pathlib import Path

# What reading a file of the wrong shape can raise.
UNREADABLE = (
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    ArithmeticError,
    csv.Error,
    StopIteration,
    RecursionError,
)


@dataclass(frozen=True)
class Verification:
    """Of one archive, or of a run's summary.csv or index.html where that is at fault."""

    path: Path
    digest: str
    faults: list[str]
    checked: list[str] = field(default_factory=list)
    changed_method: list[str] = field(default_factory=list)  # figures not checked, for a later release changed them
    not_checked: list[str] = field(default_factory=list)  # whatever else cannot be rebuilt here, with the reason

    @property
    def ok(self) -> bool:
        return not self.faults
