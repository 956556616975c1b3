"""A forked process inherits its parent's objects, but none of the threads that serve them."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from typing import TypeVar, cast

T = TypeVar("T")

_ANSWER = """
import pickle, sys
sys.path[:] = pickle.load(sys.stdin.buffer)
work = pickle.load(sys.stdin.buffer)
pickle.dump(work(), sys.stdout.buffer)
"""

_inherited_modules: set[str] = set()


def in_each_child(action: Callable[[], object]) -> None:
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=action)


def abandon(inherited: object) -> None:
    """Never finalise it, even at exit: that would wait for the parent's threads, or remove the parent's files."""
    import ctypes

    ctypes.pythonapi.Py_IncRef(ctypes.py_object(inherited))


def is_inherited(module: str) -> bool:
    """Whether a parent had loaded this library, and so may have started its threads."""
    return module in _inherited_modules


def in_fresh_process(work: Callable[[], T]) -> T:
    """Do work that can be pickled in a new interpreter. multiprocessing will not start one from a pool's worker."""
    question = pickle.dumps(sys.path) + pickle.dumps(work)
    done = subprocess.run([sys.executable, "-P", "-c", _ANSWER], input=question, capture_output=True)
    if done.returncode:
        last_line = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise RuntimeError(last_line or f"a process ended with status {done.returncode}")
    return cast(T, pickle.loads(done.stdout))


in_each_child(lambda: _inherited_modules.update(sys.modules))
