"""Where records came from: the input files, their digests, and the versions that read them."""

import hashlib
import platform
from functools import cache
from importlib.metadata import version
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from brier_report.base.version import __version__


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class InputFile(Frozen):
    role: str
    name: str
    size: int | None
    sha256: str | None

    @classmethod
    def of(cls, role: str, path: Path) -> "InputFile":
        return cls(role=role, name=path.name, size=path.stat().st_size, sha256=file_digest(path))


class PassedOver(Frozen):
    """The lines of one input file that are no records: titles, notes, totals and repeated headers."""

    role: str
    file: str
    count: int
    lines: list[int]  # the first few, counted from 1


_LIBRARIES = ("duckdb", "numpy", "pandas", "matplotlib", "papermill", "nbconvert", "typst")


@cache
def versions() -> dict[str, str]:
    return {"brier-report": __version__, "python": platform.python_version()} | {
        name: version(name) for name in _LIBRARIES
    }
