"""Threads for the parts of one cohort's evaluation. Each part is computed whole by one thread, so no figure varies."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Concatenate, Generic, ParamSpec, TypeVar

from brier_report.base.machine import cores
from brier_report.evidence.evidence import Evidence

T = TypeVar("T")
P = ParamSpec("P")

FEWEST_RECORDS = 50_000  # below this, Python's own share of the work leaves threads nothing to gain
_MOST_THREADS = 4
_RECORDS_IN_HAND = 6_000_000  # over all threads, because each holds working arrays as long as the cohort


class Part(Generic[T]):
    """Whoever first needs a part that no thread has begun computes it, so parts can wait for parts of their own."""

    def __init__(self, work: Callable[[], T], pool: ThreadPoolExecutor | None) -> None:
        self._work = [work]
        self._future = pool.submit(self._compute) if pool else None

    def _compute(self) -> T:
        return self._work.pop()()  # a cancelled part stays in the pool's queue, and must not hold its arrays there

    def result(self) -> T:
        """Ask once."""
        return self._future.result() if self._future and not self._future.cancel() else self._compute()


def results_of(parts: list[Part[T]]) -> list[T]:
    return [part.result() for part in parts]


@dataclass(frozen=True)
class Helpers:
    _pool: ThreadPoolExecutor | None = None

    def start(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> Part[T]:
        return Part(partial(work, *args, **kwargs), self._pool)

    def query(
        self, work: Callable[Concatenate[Evidence, P], T], evidence: Evidence, *args: P.args, **kwargs: P.kwargs
    ) -> Part[T]:
        """Start a part that uses the database, where each thread needs a cursor of its own."""
        if not self._pool:
            return self.start(work, evidence, *args, **kwargs)
        cursor = evidence.connection.cursor()

        def on_cursor() -> T:
            with cursor:
                return work(replace(evidence, connection=cursor), *args, **kwargs)

        return self.start(on_cursor)


@contextmanager
def helpers_for(records: int) -> Iterator[Helpers]:
    threads = min(cores(), _MOST_THREADS, _RECORDS_IN_HAND // records) if records >= FEWEST_RECORDS else 1
    if threads < 2:
        yield Helpers()
        return
    pool = ThreadPoolExecutor(threads)
    try:
        yield Helpers(pool)
    finally:
        pool.shutdown(cancel_futures=True)
