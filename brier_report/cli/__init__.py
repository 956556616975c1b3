"""The brier-report command."""

import gc
import os
import signal
import sys
from collections.abc import Sequence

from brier_report.base import scratch
from brier_report.base.errors import InputError
from brier_report.base.interrupts import interruptible
from brier_report.base.text import printable
from brier_report.cli import commands
from brier_report.cli.arguments import parser

_INTERRUPTED = 130
_OUT_OF_ROOM = ("IOException", "OutOfMemoryException")  # DuckDB's, by name because it is slow to import
_QUIET_COLLECTOR = 100_000  # allocations between collections; imports would otherwise set off hundreds


def execute(arguments: Sequence[str] | None = None) -> int:
    """Carry out a command, and return its exit status."""
    given = parser().parse_args(arguments)
    try:
        with interruptible():
            return int(getattr(commands, given.command)(given))
    except InputError as error:
        return commands.refuse(error)
    except BrokenPipeError:
        return 1
    except KeyboardInterrupt:
        print("Interrupted. Finished archives are whole, and the same command picks up from them.", file=sys.stderr)
        return _INTERRUPTED
    except Exception as error:
        if not isinstance(error, OSError | MemoryError) and type(error).__name__ not in _OUT_OF_ROOM:
            raise
        cause = str(error).partition("\n")[0] or "out of memory"
        print(f"Stopped: {printable(cause)}. No archive was harmed.", file=sys.stderr)
        return 1


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads take time to start, and nothing here uses them
    gc.set_threshold(_QUIET_COLLECTOR)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace", line_buffering=True)  # type: ignore[union-attr]
    status = execute()
    scratch.UNTIL_EXIT.close()
    if _is_measured():
        sys.exit(status)
    # Everything is closed by now, and taking the imported libraries apart would add a tenth of a second.
    os._exit(status)


def _is_measured() -> bool:
    """Whether a profiler, a debugger or a measure of coverage is watching. They write their findings at exit."""
    if sys.version_info >= (3, 12):
        tools = (sys.monitoring.DEBUGGER_ID, sys.monitoring.COVERAGE_ID, sys.monitoring.PROFILER_ID)
        if any(map(sys.monitoring.get_tool, tools)):
            return True
    return sys.getprofile() is not None or sys.gettrace() is not None
