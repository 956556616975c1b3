"""Time a whole process, and watch the memory of it and of everything that it starts."""

import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

MEMORY_CAP = 8e9
_SAMPLE_SECONDS = 0.1


@dataclass
class Measurement:
    seconds: float = 0
    memory: list[int] = field(default_factory=list)  # resident bytes of all the processes, at each sample
    descriptors: list[int] = field(default_factory=list)

    @property
    def gigabytes(self) -> float:
        return max(self.memory, default=0) / 1e9


def measure(command: Sequence[object], cwd: Path | None = None) -> Measurement:
    """A command that fails, or passes the cap on memory, stops the benchmark."""
    found, finished = Measurement(), threading.Event()

    def watch() -> None:
        while not finished.wait(_SAMPLE_SECONDS):
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                memory, descriptors = sum(p.memory_info().rss for p in family), sum(p.num_fds() for p in family)
                found.memory.append(memory)
                found.descriptors.append(descriptors)
                for member in family if memory > MEMORY_CAP else []:
                    member.kill()

    with tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        child = subprocess.Popen([str(part) for part in command], cwd=cwd, stdout=subprocess.DEVNULL, stderr=errors)
        process = psutil.Process(child.pid)
        threading.Thread(target=watch, daemon=True).start()
        status = child.wait()
        found.seconds = time.perf_counter() - started
        finished.set()
        if status:
            errors.seek(0)
            sys.exit(f"{command} exited with {status} at {found.gigabytes:.1f} GB:\n{errors.read().decode()[-2000:]}")
    return found
