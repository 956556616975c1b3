"""What `verify` finds."""

import csv
from dataclasses import dataclass, field
from pathlib import Path

MOST_FAULTS = 10  # that are listed for one file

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
    """What `verify` found in one archive, or in a run's summary.csv or index.html where that is at fault.

    Attributes:
        path: The archive, or that file.
        digest: The archive's, to compare with one that was filed elsewhere.
        faults: What is wrong. With none, `ok` is true.
        checked: What was found to hold.
        changed_method: The figures that were not recomputed, because a later release changed their method.
        not_checked: Whatever else cannot be rebuilt here, with the reason.
    """

    path: Path
    digest: str
    faults: list[str]
    checked: list[str] = field(default_factory=list)
    changed_method: list[str] = field(default_factory=list)
    not_checked: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not self.faults
