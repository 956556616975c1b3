"""Run a notebook with papermill on a kernel that is already started, and scrub what would differ between runs."""

import logging
from pathlib import Path
from queue import Empty
from typing import Any

import nbformat
import papermill
from jupyter_client.asynchronous.client import AsyncKernelClient
from jupyter_core.utils import run_sync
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
            try:
                self._connected = bool(await outputs.get_msg(timeout=0.1))
            except Empty:
                continue


class Kernel:
    """As much of a kernel manager as papermill needs. Use each from one thread."""

    has_kernel = True

    def __init__(self, process: KernelProcess) -> None:
        self.process = process
        self._client = _Client()
        self._client.process = process
        self._client.load_connection_file(str(process.connection_file()))

    def client(self) -> _Client:
        return self._client

    def close(self) -> None:
        self.process.kill()
        self._client.context.destroy(linger=0)

    def execute(self, template: Any, folder: Path, timeout: int) -> Any:
        """The executed notebook. Its working folder is `folder`, and each cell has `timeout` seconds."""
        started: list[Any] = []
        try:
            run_sync(self._client.wait_for_ready)()
            self._quietly(f"__import__('os').chdir({str(folder.absolute())!a})")
            notebook = papermill.execute_notebook(
                template,
                None,
                _PARAMETERS,
                kernel_name="python3",
                language="python",
                progress_bar=False,
                execution_timeout=timeout,
                km=self,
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
        self._quietly(f"__import__('os').chdir({str(self.process.folder)!a}); get_ipython().reset(new_session=True)")
        return _scrubbed(notebook)

    def _quietly(self, code: str) -> None:
        """The kernel takes requests in order, so there is no need to wait for this one."""
        self._client.execute(code, silent=True, store_history=False, allow_stdin=False)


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
