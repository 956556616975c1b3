"""A progress bar on a terminal, and nothing anywhere else."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from brier_report.base.text import printable
from brier_report.pipeline.start import Progress


@contextmanager
def progress_bar(name: str) -> Iterator[Progress]:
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
