"""A text file as DuckDB needs it: UTF-8, uncompressed, with one kind of line end."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from brier_report import limits
from brier_report.base.encoding import encoding_of
from brier_report.base.errors import InputError

_BLOCK = 1 << 20


def expansion_limit(path: Path) -> int:
    return max(limits.EXPANDED_BYTES, limits.EXPANSION * path.stat().st_size)


@dataclass(frozen=True)
class TextFile:
    path: Path
    origin: str
    opener: Callable[..., Any]  # open or gzip.open
    encoding: str
    is_plain: bool  # DuckDB can read it as it is
    has_quotes: bool

    @contextmanager
    def open(self) -> Iterator[io.TextIOWrapper]:
        try:
            with self.opener(self.path, "rt", encoding=self.encoding) as stream:
                yield stream
        except UnicodeError:
            raise self.undecodable() from None

    def undecodable(self) -> InputError:
        """The refusal that names the first line with a byte outside the encoding."""
        number = 1
        # A UTF-8 file may hold the replacement character in its own right.
        errors, sign = ("surrogateescape", "[\udc80-\udcff]") if self.encoding == "utf-8" else ("replace", "\ufffd")
        with suppress(UnicodeError), self.opener(self.path, "rt", encoding=self.encoding, errors=errors) as stream:
            number = next((number for number, line in enumerate(stream, start=1) if re.search(sign, line)), number)
        return InputError(
            f"{self.origin}, line {number:,}, is not {self.encoding} text.",
            "Mend that line, save the file as UTF-8, or name its encoding with the key encoding, beside path.",
        )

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
    opener: Callable[..., Any] = gzip.open if compressed else open
    size = returns = pairs = 0
    bare_newlines = has_quotes = False
    tally, most = _EncodingTally(), expansion_limit(path)
    try:
        with opener(path, "rb") as stream:
            while block := stream.read(_BLOCK):
                block += stream.readline(_BLOCK)
                size += len(block)
                if size > most:
                    raise InputError(
                        f"{origin} expands to more than {most:,} bytes. If that is right, unpack it first."
                    )
                tally.add(block)
                has_quotes = has_quotes or b'"' in block
                if b"\r" in block:
                    returns += block.count(b"\r")
                    pairs += (found := block.count(b"\r\n"))
                    bare_newlines = bare_newlines or block.count(b"\n") > found
                else:
                    bare_newlines = bare_newlines or b"\n" in block
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{origin} is a damaged gzip file ({error}). Fetch or export it again.") from None
    tally.add(b"", final=True)
    encoding = encoding or tally.encoding()
    mixed_line_ends = returns > pairs or (pairs > 0 and bare_newlines)
    is_plain = encoding in ("ascii", "utf-8") and not compressed and not mixed_line_ends
    text = TextFile(path, origin, opener, encoding, is_plain, has_quotes)
    if tally.strays and encoding == "utf-8":
        raise text.undecodable()
    return text


class _EncodingTally:
    """How many characters beyond ASCII are sound UTF-8, and how many bytes are not."""

    def __init__(self) -> None:
        self.sound = self.strays = 0
        self._first = b""  # the first block that is not all ASCII
        self._decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")

    def add(self, block: bytes, final: bool = False) -> None:
        if not self._first and block.isascii():
            return
        self._first = self._first or block + b"\0" * (len(block) % 2)  # a UTF-16 line end has two bytes
        text = self._decoder.decode(block, final)
        strays = len(text) - len(text.encode(errors="ignore").decode())
        self.strays += strays
        self.sound += len(text) - len(text.encode("ascii", "ignore")) - strays

    def encoding(self) -> str:
        guess = encoding_of(self._first) if self.strays else "utf-8"
        # Windows-1252 accepts nearly any bytes, and would garble every sound character for the sake of one stray byte.
        is_damaged_utf8 = self._first.startswith(codecs.BOM_UTF8) or self.sound >= self.strays
        return "utf-8" if is_damaged_utf8 and not guess.startswith(("utf-16", "utf-32")) else guess
