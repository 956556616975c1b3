"""Run a notebook with papermill on a kernel that is already started, and scrub what would differ between runs."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty
from typing import Any

import nbformat
import papermill
from jupyter_client.asynchronous.client import AsyncKernelClient
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import ensure_event_loop, run_sync
from nbclient.exceptions import CellTimeoutError, DeadKernelError

from brier_report.execution.process import ExecutionError, KernelProcess

logging.getLogger("papermill").addHandler(logging.NullHandler())  # failures are raised, so they need not be printed too

_PARAMETERS = {"params": "."}
_KERNELSPEC = {"name": "python3", "display_name": "Python 3", "language": "python"}


class _Client(AsyncKernelClient):
    """One client serves all of a kernel's notebooks: a new one for each would leak sockets and wait on a handshake."""

    process: KernelProcess
    _connected = False

    def start_channels(self, *_: Any, **__: Any) -> None:
        """Each channel connects on first use."""

    async def is_alive(self) -> bool:
        return self.process.is_alive

    async def wait_for_ready(self, timeout: float | None = None) -> None:
        """Outputs are lost until the subscription to them takes hold, so ask until one comes."""
        outputs = self.iopub_channel
        while not self._connected:
            if not self.process.is_alive:
                raise DeadKernelError("Kernel died")
            self.kernel_info()
            with suppress(Empty):
                self._connected = bool(await outputs.get_msg(timeout=0.1))

    async def wait_for_reply(self, request: str) -> None:
        while self.process.is_alive:
            with suppress(Empty):
                reply = await self.get_shell_msg(timeout=0.1)
                if reply["parent_header"].get("msg_id") == request:
                    return


class _Manager(AsyncKernelManager):
    """The manager of a process that was started before jupyter_client was imported."""

    def __init__(self, process: KernelProcess) -> None:
        super().__init__()
        self._process = process
        self.load_connection_file(str(process.connection_file()))
        self._client = _Client(context=self.context)
        self._client.process = process
        self._client.load_connection_info(self.get_connection_info())

    @property
    def has_kernel(self) -> bool:
        return True

    def client(self, **_: Any) -> _Client:  # type: ignore[override]
        return self._client

    async def is_alive(self) -> bool:  # type: ignore[override]
        return self._process.is_alive

    async def shutdown_kernel(self, now: bool = False, restart: bool = False) -> None:  # type: ignore[override]
        self._process.kill()


class Kernel:
    """Use each from one thread, which has no event loop running."""

    def __init__(self, process: KernelProcess) -> None:
        self.process = process
        self._manager = _Manager(process)
        self._client = self._manager.client()

    def close(self) -> None:
        self.process.kill()
        self._client.context.destroy(linger=0)

    def execute(self, template: Any, folder: Path, timeout: int) -> Any:
        """The executed notebook. Its working folder is `folder`, and each cell has `timeout` seconds."""
        with _event_loop():
            notebook = self._run_cells(template, folder, timeout)
            # Windows cannot rename a folder while a process works in it.
            run_sync(self._client.wait_for_reply)(self._move_to(self.process.folder))
            self._quietly("get_ipython().reset(new_session=True)")
        return _scrubbed(notebook)

    def _run_cells(self, template: Any, folder: Path, timeout: int) -> Any:
        started: list[Any] = []
        try:
            run_sync(self._client.wait_for_ready)()
            self._move_to(folder)
            notebook = papermill.execute_notebook(
                template,
                None,
                _PARAMETERS,
                kernel_name="python3",
                language="python",
                progress_bar=False,
                execution_timeout=timeout,
                km=self._manager,
                iopub_timeout=timeout,
                record_timing=False,
                on_notebook_start=lambda notebook: started.append(notebook),
            )
        except (papermill.PapermillExecutionError, CellTimeoutError, DeadKernelError) as error:
            raise ExecutionError(_cause(error, timeout), nbformat.writes(started[0]) if started else None) from None
        for number, cell in enumerate(notebook.cells, start=1):
            stopped = any(output.output_type == "error" for output in cell.get("outputs", []))
            if cell.cell_type == "code" and cell.source.strip() and (stopped or cell.execution_count is None):
                raise ExecutionError(
                    f"cell {number} {'stopped the notebook' if stopped else 'did not run'}", nbformat.writes(notebook)
                )
        return notebook

    def _move_to(self, folder: Path) -> str:
        return self._quietly(f"__import__('os').chdir({str(folder.absolute())!a})")

    def _quietly(self, code: str) -> str:
        """Returns the request's id without waiting: the kernel takes requests in order."""
        return str(self._client.execute(code, silent=True, store_history=False, allow_stdin=False))


@contextmanager
def _event_loop() -> Iterator[None]:
    """The loop that nbclient will find. Its own is never closed, and on Windows is of a kind that ZeroMQ cannot use."""
    try:
        with asyncio.Runner(loop_factory=lambda: ensure_event_loop(prefer_selector_loop=True)):
            yield
    finally:
        asyncio.set_event_loop(None)


def _cause(error: Exception, timeout: int) -> str:
    if isinstance(error, papermill.PapermillExecutionError):
        return f"cell {error.cell_index + 1} raised {error.ename}: {str(error.evalue)[:500]}".removesuffix(": ")
    if isinstance(error, CellTimeoutError):
        return f"a cell ran for more than {timeout} s. If it needs longer, raise --timeout"
    return "the kernel died. It may have been killed, or run out of memory"


def _scrubbed(notebook: Any) -> Any:
    """Timings, random ids and warnings, which name paths, would make two runs differ."""
    kept = {"parameters": _PARAMETERS, "version": papermill.__version__}
    notebook.metadata.update(kernelspec=_KERNELSPEC, papermill=kept)
    for number, cell in enumerate(notebook.cells, start=1):
        cell.id = f"cell-{number}"
        for key in ("papermill", "execution"):
            cell.metadata.pop(key, None)
        if "injected-parameters" in cell.metadata.get("tags", []):
            cell.source = '# Parameters\nparams = "."'
        outputs: list[Any] = []
        for output in cell.get("outputs", []):
            if output.get("name") == "stdout" and outputs and outputs[-1].get("name") == "stdout":
                outputs[-1].text += output.text
            elif output.get("name") != "stderr":
                outputs.append(output)
        if cell.cell_type == "code":
            cell.outputs = outputs
    return notebook
