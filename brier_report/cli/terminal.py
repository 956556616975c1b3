"""Lines, tables and progress on the terminal. Users' text passes through `printable`, so it cannot drive it."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from brier_report.base.text import printable
from brier_report.pipeline.start import Progress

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


@contextmanager
def progress_bar(name: str) -> Iterator[Progress]:
    """A bar on a terminal, and only the notices anywhere else."""
    if not sys.stderr.isatty():
        yield lambda done, total, notice: print(notice, file=sys.stderr) if notice else None
        return
    from tqdm import tqdm

    with tqdm(
        desc=printable(name), unit="report", leave=False, dynamic_ncols=True, bar_format="{desc}: reading the inputs"
    ) as bar:

        def advance(done: int, total: int, notice: str) -> None:
            if notice:
                bar.write(notice, file=sys.stderr)
            if not done:
                bar.bar_format = "{l_bar}{bar}| {n_fmt}/{total_fmt} reports, {remaining} left"
                bar.reset(total)
            bar.update(done - bar.n)

        yield advance
