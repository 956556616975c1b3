"""The kernel's standard output and error."""

from ipykernel.iostream import OutStream


class Stream(OutStream):
    """IPython flushes several times a cell, and each flush waits on another thread even if nothing was written."""

    _written = False

    def write(self, string: str) -> int | None:  # type: ignore[override]
        self._written = True
        return super().write(string)

    def flush(self) -> None:
        if self._written:
            self._written = False
            super().flush()  # type: ignore[no-untyped-call]
