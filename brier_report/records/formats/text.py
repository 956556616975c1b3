"""A text file as DuckDB needs it: UTF-8, uncompressed, with one kind of line end."""

import gzip
import io
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from brier_report import limits
from brier_report.encoding import encoding_of
from brier_report.errors import InputError

_BLOCK = 1 << 20


def expansion_limit(path: Path) -> int:
    return max(limits.EXPANDED_BYTES, limits.EXPANSION * path.stat().st_size)


@dataclass(frozen=True)
class TextFile:
    path: Path
    origin: str
    compressed: bool
    encoding: str
    mixed_line_ends: bool
    has_quotes: bool

    @property
    def is_plain(self) -> bool:
        return self.encoding in ("ascii", "utf-8") and not self.compressed and not self.mixed_line_ends

    @contextmanager
    def open(self) -> Iterator[io.TextIOWrapper]:
        try:
            with (gzip.open if self.compressed else open)(self.path, "rt", encoding=self.encoding) as stream:
                yield stream
        except UnicodeError:
            raise InputError(
                f"{self.origin} is not {self.encoding} text throughout.",
                "Save it as UTF-8, or name its encoding with the key encoding, beside path.",
            ) from None

    def head(self) -> list[str]:
        """The lines among which a header may stand."""
        with self.open() as stream:
            lines = stream.read(limits.ROW_BYTES).removeprefix("\ufeff").split("\n", limits.TITLE_LINES)
        return [f"{line}\n" for line in lines[: limits.TITLE_LINES]]

    def copy(self, target: Path, skip: int = 0, mend: Callable[[str], str] | None = None) -> Path:
        """Write the file plainly, less its first `skip` lines. `mend` sees whole lines, a block at a time."""
        with self.open() as stream, target.open("w", encoding="utf-8", newline="") as out:
            for _ in range(skip):
                stream.readline()
            while block := (stream.read(_BLOCK) + stream.readline(limits.ROW_BYTES)).removeprefix("\ufeff"):
                out.write(mend(block) if mend else block)
        return target


def survey(path: Path, origin: str, encoding: str | None) -> TextFile:
    """One pass over the bytes. It also proves a gzip checksum, which DuckDB would not."""
    with path.open("rb") as file:
        compressed = file.read(2) == b"\x1f\x8b"
    size = returns = pairs = 0
    bare_newlines = has_quotes = False
    telling = b""
    most = expansion_limit(path)
    try:
        with (gzip.open if compressed else open)(path, "rb") as stream:
            while block := stream.read(_BLOCK):
                block += stream.readline(_BLOCK)
                size += len(block)
                if size > most:
                    raise InputError(
                        f"{origin} expands to more than {most:,} bytes. If that is right, unpack it first."
                    )
                if not telling and not block.isascii():
                    telling = block + b"\0" * (len(block) % 2)  # a UTF-16 line end has two bytes
                has_quotes = has_quotes or b'"' in block
                if b"\r" in block:
                    returns += block.count(b"\r")
                    pairs += (found := block.count(b"\r\n"))
                    bare_newlines = bare_newlines or block.count(b"\n") > found
                else:
                    bare_newlines = bare_newlines or b"\n" in block
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{origin} is a damaged gzip file ({error}). Fetch or export it again.") from None
    encoding = encoding or (encoding_of(telling) if telling else "ascii")
    return TextFile(path, origin, compressed, encoding, returns > pairs or (pairs > 0 and bare_newlines), has_quotes)
