"""Cohorts on a Dask cluster. Files travel with the task, so workers need no shared disk."""

import tempfile
import threading
import warnings
from functools import cache
from pathlib import Path

from distributed import Client

from brier_report.archive.layout import EVIDENCE
from brier_report.archive.load import read_manifest
from brier_report.base import scratch
from brier_report.base.errors import InputError
from brier_report.base.provenance import versions
from brier_report.base.text import printable
from brier_report.execution.pool import KernelPool
from brier_report.execution.process import ExecutionError
from brier_report.pipeline.job import Job
from brier_report.pipeline.start import kernels
from brier_report.pipeline.task import build

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 60
_MOST_IN_FLIGHT = 512
_STARTING = threading.Lock()

warnings.filterwarnings("ignore", "Sending large graph")  # a cohort's records are meant to travel with its task


class Cluster:
    def __init__(self, address: str, job: Job) -> None:
        self._job = job
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers at {printable(address)}: {printable(str(error))}") from None
        try:
            self._client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError:
            self._client.close()
            raise InputError(
                f"The scheduler at {printable(address)} has no worker. Start one with `dask worker`."
            ) from None
        # Twice the threads, so that each has its next task waiting.
        self.capacity = min(_MOST_IN_FLIGHT, 2 * sum(self._client.nthreads().values()))

    def close(self) -> None:
        self._client.close()

    def build(self, folder: Path) -> list[str]:
        """The scheduler gives a lost worker's tasks to another."""
        evidence = [(folder / name).read_bytes() for name in EVIDENCE]
        files, notices = self._client.submit(_build_on_worker, evidence, self._job, pure=False).result()
        for name, content in files.items():
            (folder / Path(name).name).write_bytes(content)
        return list(notices)


def _build_on_worker(evidence: list[bytes], job: Job) -> tuple[dict[str, bytes], list[str]]:
    with _STARTING:
        pool, spool = _worker_state()
    with tempfile.TemporaryDirectory(dir=spool) as temporary:
        folder = Path(temporary, "archive")
        folder.mkdir()
        for name, content in zip(EVIDENCE, evidence, strict=True):
            (folder / name).write_bytes(content)
        claimed = read_manifest(folder).versions
        if others := [
            f"{name} {own}, not {claimed.get(name)}" for name, own in versions().items() if claimed.get(name) != own
        ]:
            raise ExecutionError(f"the worker has {'; '.join(others)}. Install the same versions everywhere")
        notices = build(folder, job, pool)
        return {path.name: path.read_bytes() for path in folder.iterdir() if path.name not in EVIDENCE}, notices


@cache
def _worker_state() -> tuple[KernelPool, Path]:
    """A worker keeps its kernels warm for as long as it lives."""
    stack = scratch.UNTIL_EXIT
    return stack.enter_context(kernels(ahead=False)), stack.enter_context(scratch.held(scratch.new_folder()))
