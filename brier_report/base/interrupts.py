"""Ctrl-C during a query."""

from collections.abc import Iterator
from contextlib import contextmanager

_FROM_DUCKDB = "Query interrupted"  # it has no class of its own, and need not name its cause


@contextmanager
def interruptible() -> Iterator[None]:
    """DuckDB turns Ctrl-C into an ordinary error, which a caller's `except Exception` would swallow."""
    try:
        yield
    except Exception as error:
        if error.args == (_FROM_DUCKDB,) or isinstance(error.__cause__ or error.__context__, KeyboardInterrupt):
            raise KeyboardInterrupt from None
        raise
