"""The kernel's process: boot.py PARENT_PID FOLDER [MODULE...]. It imports the modules, then serves as ipykernel."""

import ctypes
import gc
import os
import signal
import sys
from collections.abc import Mapping
from importlib import import_module

_SET_PARENT_DEATH_SIGNAL = 1


def handle_of(pid: int) -> int:
    """What ipykernel watches, to end when that process does."""
    if sys.platform == "win32":
        import _winapi

        return _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, pid)
    return pid


def private_sockets(folder: str) -> Mapping[str, str | bytes]:
    """On Windows they are local ports, where any user of the machine could read the outputs if they had no keys."""
    if sys.platform == "win32":
        import zmq

        public, secret = zmq.curve_keypair()
        return {"curve_publickey": public, "curve_secretkey": secret}
    return {"transport": "ipc", "ip": os.path.join(folder, "s")}


def main(parent: str, folder: str, *modules: str) -> None:
    if sys.platform == "linux":
        # ipykernel's own watch on its parent cannot run while a call holds the GIL.
        ctypes.CDLL(None).prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
        if os.getppid() != int(parent):
            return
    parent_handle = handle_of(int(parent))
    gc.disable()  # imports make no garbage, and would be scanned again and again
    for module in modules:
        import_module(module)

    from ipykernel.kernelapp import IPKernelApp
    from traitlets.config import Config

    config = Config({"HistoryManager": {"enabled": False}, "InteractiveShell": {"colors": "nocolor"}})
    app = IPKernelApp.instance(
        config=config,
        connection_file=os.path.join(folder, "connection.json"),
        parent_handle=parent_handle,
        ignore_cwd=True,
        outstream_class="brier_report.execution.stream.Stream",
        exec_PYTHONSTARTUP=False,
        **private_sockets(folder),
    )
    app.initialize([])
    gc.freeze()
    gc.set_threshold(50_000)  # figures make many small objects, and little garbage
    gc.enable()
    os.mkdir(os.path.join(folder, "ready"))
    app.start()


if __name__ == "__main__":
    main(*sys.argv[1:])
