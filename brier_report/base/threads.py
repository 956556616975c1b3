"""Threads for the parts of one cohort's evaluation. Each task is computed whole by one thread, so no figure varies."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import partial
from typing import Generic, ParamSpec, TypeVar

from brier_report.base.machine import cores

T = TypeVar("T")
P = ParamSpec("P")

FEWEST_RECORDS = 50_000  # below this, Python's own share of the work leaves threads nothing to gain
_MOST_THREADS = 4
_RECORDS_IN_HAND = 6_000_000  # over all threads, because each holds working arrays as long as the cohort

_POOL: ContextVar[ThreadPoolExecutor | None] = ContextVar("pool", default=None)


class Task(Generic[T]):
    """Work that starts now if there are threads. Whoever first needs a task that no thread has begun computes it,
    so tasks can wait for tasks of their own."""

    def __init__(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> None:
        self._work = [partial(work, *args, **kwargs)]
        pool = _POOL.get()
        self._future = pool.submit(copy_context().run, self._compute) if pool else None

    def _compute(self) -> T:
        return self._work.pop()()  # a cancelled task stays in the pool's queue, and must not hold its arrays there

    def result(self) -> T:
        """Ask once."""
        return self._future.result() if self._future and not self._future.cancel() else self._compute()


def results_of(tasks: list[Task[T]]) -> list[T]:
    return [task.result() for task in tasks]


def are_threaded() -> bool:
    return _POOL.get() is not None


@contextmanager
def threads_for(records: int) -> Iterator[None]:
    """Within this, tasks are shared among as many threads as suit a cohort of this size."""
    threads = min(cores(), _MOST_THREADS, _RECORDS_IN_HAND // records) if records >= FEWEST_RECORDS else 1
    pool = ThreadPoolExecutor(threads) if threads > 1 else None
    token = _POOL.set(pool)
    try:
        yield
    finally:
        _POOL.reset(token)
        if pool:
            pool.shutdown(cancel_futures=True)
