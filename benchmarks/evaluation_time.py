"""Time one archive's evaluation in this process: python benchmarks/evaluation_time.py ARCHIVE

Prints three medians, in seconds: the statistics, the whole evaluation, and a sort of the same forecasts.
"""

import sys
import timeit
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np

import brier_report
from brier_report.archive.load import open_evidence
from brier_report.base.threads import threads_for
from brier_report.evaluation.evaluate import evaluate_loaded, load
from brier_report.evaluation.ledger import ledger
from brier_report.kinds.binary import BINARY


def seconds(work: Callable[[], object]) -> float:
    return median(timeit.repeat(work, number=1, repeat=5))


def main(archive: Path) -> None:
    whole = seconds(lambda: brier_report.open_report(archive))
    evidence = open_evidence(archive)
    (counts, lines, _), times = ledger(evidence, BINARY.is_event), []
    for _ in range(5):
        with threads_for(counts.records):
            loaded = load(evidence, BINARY, counts)  # afresh, because the arrays cache what the statistics derive
            start = timeit.default_timer()
            evaluate_loaded(loaded, BINARY, counts, lines)
            times.append(timeit.default_timer() - start)
    print(median(times), whole, seconds(lambda: np.argsort(loaded.scored.scored.forecasts[0])))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
