"""Time one archive's evaluation in this process: python benchmarks/evaluation_time.py ARCHIVE

Prints three medians, in seconds: the statistics, the whole evaluation, and a sort of the same forecasts.
"""

import sys
import timeit
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np
from brier_report.evaluation.reading import read

import brier_report
from brier_report.archive.load import open_evidence
from brier_report.base.threads import helpers_for
from brier_report.evaluation.evaluate import statistics
from brier_report.evaluation.ledger import ledger


def seconds(work: Callable[[], object]) -> float:
    return median(timeit.repeat(work, number=1, repeat=5))


def main(archive: Path) -> None:
    whole = seconds(lambda: brier_report.open_report(archive))
    evidence = open_evidence(archive)
    counts, times = ledger(evidence)[0], []
    for _ in range(5):
        with helpers_for(counts.records) as helpers:
            reading = read(evidence, counts, helpers)  # afresh, because a reading caches what the statistics derive
            start = timeit.default_timer()
            statistics(evidence, reading, helpers)
            times.append(timeit.default_timer() - start)
    print(median(times), whole, seconds(lambda: np.argsort(reading.scored.scored.forecasts[0])))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
