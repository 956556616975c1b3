"""Lines and tables on the terminal. Users' text passes through `printable`, so it cannot drive it."""

import sys
from collections.abc import Sequence

from brier_report.base.text import printable

_TYPEWRITER = str.maketrans({"−": "-", "–": "-", "“": '"', "”": '"', "’": "'", "…": "..."})


def say(line: str, error: bool = False) -> None:
    print(printable(line.translate(_TYPEWRITER)), file=sys.stderr if error else sys.stdout)


def columns(rows: Sequence[Sequence[str]], align: str) -> None:
    widths = [max(len(row[column]) for row in rows) for column in range(len(align))]
    for row in rows:
        cells = (
            cell.rjust(width) if side == "r" else cell.ljust(width)
            for cell, width, side in zip(row, widths, align, strict=True)
        )
        say(("  " + "  ".join(cells)).rstrip())
