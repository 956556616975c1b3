"""Kernels for the threads of a run: one each, kept warm between notebooks where that is safe."""

import itertools
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from brier_report.execution.process import ExecutionError, KernelProcess

if TYPE_CHECKING:
    from brier_report.execution.notebook import Kernel


class KernelPool:
    def __init__(self, folder: Path, preload: Sequence[str]) -> None:
        self._folder = folder
        self._preload = preload
        self._numbers = itertools.count()
        self._lock = threading.Lock()
        self._spare: list[KernelProcess] = []
        self._running: set[KernelProcess] = set()
        self._kernels: dict[threading.Thread, Kernel] = {}
        self._stopped = False

    def start_ahead(self, total: int) -> None:
        """Have this many started, so that their imports overlap the caller's own work."""
        with self._lock:
            while len(self._running) < total:
                self._spare.append(self._start())

    @contextmanager
    def kernel(self, reuse: bool) -> Iterator["Kernel"]:
        """This thread's kernel. It is kept for the next notebook only if `reuse` and all went well."""
        from brier_report.execution.notebook import Kernel

        kernel = self._kernels.pop(threading.current_thread(), None)
        if kernel and not kernel.process.is_alive:
            self._discard(kernel)
            kernel = None
        if kernel is None:
            with self._lock:
                process = self._spare.pop(0) if self._spare else self._start()
            kernel = Kernel(process)
        with ExitStack() as discarding:
            discarding.callback(self._discard, kernel)
            yield kernel
            if reuse:
                self._kernels[threading.current_thread()] = kernel
                discarding.pop_all()

    def stop(self) -> None:
        """Kill every kernel. A notebook that is running fails within a second."""
        with self._lock:
            self._stopped = True
            for process in self._running:
                process.kill()

    def close(self) -> None:
        """Call once no thread is using a kernel."""
        self.stop()
        while self._kernels:
            self._kernels.popitem()[1].close()

    def _start(self) -> KernelProcess:
        if self._stopped:
            raise ExecutionError("the run was stopped")
        process = KernelProcess(self._folder / str(next(self._numbers)), self._preload)
        self._running.add(process)
        return process

    def _discard(self, kernel: "Kernel") -> None:
        kernel.close()
        with self._lock:
            self._running.discard(kernel.process)
