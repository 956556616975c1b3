"""A kernel's process: this interpreter, with no kernelspec and none of the user's IPython start-up files."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

_START_SECONDS, _END_SECONDS = 300, 5
# The report uses no BLAS threads, and glibc would hand each freed array back to the system only to ask for it again.
_TUNING = {"OPENBLAS_NUM_THREADS": "1", "MALLOC_MMAP_THRESHOLD_": "32000000", "MALLOC_TRIM_THRESHOLD_": "64000000"}


class ExecutionError(Exception):
    """A notebook did not run to its end. `notebook` is as far as it got, as JSON."""

    def __init__(self, message: str, notebook: str | None = None) -> None:
        super().__init__(message, notebook)
        self.message = message
        self.notebook = notebook


class KernelProcess:
    """On Linux it dies with the thread that starts it, so that thread must outlive its use."""

    def __init__(self, folder: Path, preload: Sequence[str]) -> None:
        folder.mkdir()
        self.folder = folder
        boot = Path(__file__).with_name("boot.py")
        own = {"IPYTHONDIR": str(folder), "PYTHONUTF8": "1", "MPLBACKEND": "module://matplotlib_inline.backend_inline"}
        with (folder / "log").open("wb") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-P", boot, str(os.getpid()), folder, *preload],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=folder,
                env={**_TUNING, **os.environ, **own},
                start_new_session=True,
            )

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def connection_file(self) -> Path:
        """Wait until the kernel listens."""
        deadline = time.monotonic() + _START_SECONDS
        while not (self.folder / "ready").exists():
            if not self.is_alive or time.monotonic() > deadline:
                last = (self.folder / "log").read_text("utf-8", "replace").strip().rpartition("\n")[2]
                raise ExecutionError(f"the kernel did not start. {last}".strip())
            time.sleep(0.003)
        return self.folder / "connection.json"

    def kill(self) -> None:
        """Stop it, and any process that a cell started."""
        if self._process.returncode is None:
            if sys.platform == "win32":
                _kill_descendants(self._process.pid)
            else:
                with suppress(ProcessLookupError, PermissionError):  # macOS gives the second for a group that has ended
                    os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        self._process.wait()


def _kill_descendants(pid: int) -> None:
    """In a virtual environment on Windows the kernel is itself one, and until it has gone its folders cannot move."""
    import psutil

    descendants = []
    with suppress(psutil.Error):
        descendants = psutil.Process(pid).children(recursive=True)
    for process in descendants:
        with suppress(psutil.Error):
            process.kill()
    psutil.wait_procs(descendants, timeout=_END_SECONDS)
