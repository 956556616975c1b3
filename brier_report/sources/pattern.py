"""The files that a path or a pattern names. Python's glob would skip unreadable folders and broken links in silence."""

import os
import re
import stat
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

from brier_report import limits
from brier_report.base.errors import InputError
from brier_report.base.text import listed, printable, quoted

# What Spark, Excel, git and file managers leave beside data.
_NEVER_DATA = re.compile(
    r"_SUCCESS|_(common_)?metadata|_(started|committed)_\d+|\..*\.crc|\._.*|\.DS_Store|\.git.*|~\$.*"
)


def files_named(written: str, folder: Path) -> tuple[list[Path], list[str]]:
    """The files in order, each of them once, and notes on what was left out."""
    path = folder / os.path.expanduser(written)
    if os.path.isfile(path):
        return [path], []
    pattern, search = Path(os.path.expanduser(written)), _Search()
    try:
        found = sorted(set(search.matches(folder / pattern.anchor, pattern.relative_to(pattern.anchor).parts)))
        first_names = {_identity(file): file for file in reversed(found)}
    except OSError as error:
        raise InputError(
            f"{quoted(written)} reaches {printable(str(error.filename))}, which cannot be read: {error.strerror}.",
            "Make it readable, or narrow the pattern.",
        ) from None
    files, notes = sorted(first_names.values()), []
    if search.hidden:
        names = listed(sorted({hidden.name for hidden in search.hidden}), 5)
        notes.append(f"{quoted(written)} leaves out {names}: a wildcard passes over names that start with _ or a dot.")
    if search.other_case:
        names = listed(sorted({other.name for other in search.other_case}), 5)
        notes.append(f"{quoted(written)} leaves out {names}: letter case counts, except in a file's ending.")
    if again := sorted(set(found) - set(files)):
        names = listed((file.name for file in again), 5)
        notes.append(
            f"{quoted(written)} reaches the same file by more than one name. It was not read again as {names}."
        )
    if len(files) > limits.INPUT_FILES:
        raise InputError(f"{quoted(written)} matches {len(files):,} files, and the limit is {limits.INPUT_FILES:,}.")
    if not files:
        cause = "is a folder: name its files, as in folder/*.csv" if os.path.isdir(path) else "matches no file"
        start = f"Paths start from {printable(str(folder.absolute()))}."
        raise InputError(f"{quoted(written)} {cause}.", *notes, start)
    return files, notes


class _Search:
    def __init__(self) -> None:
        self.hidden: list[Path] = []
        self.other_case: list[Path] = []
        self._entered: set[tuple[object, int]] = set()  # a link may lead back to a folder above it

    def matches(self, path: Path, parts: tuple[str, ...]) -> Iterator[Path]:
        """The files that the rest of a pattern names, from `path` on."""
        mode = _mode(path)
        if not parts and stat.S_ISREG(mode):
            yield path
        if not parts or not stat.S_ISDIR(mode) or (visit := (_identity(path), len(parts))) in self._entered:
            return
        self._entered.add(visit)
        part, rest = parts[0], parts[1:]
        if part == "**":
            if rest:
                yield from self.matches(path, rest)
            for child in self._children(path, "*", folders_only=bool(rest)):
                yield from self.matches(child, parts if child.is_dir() else rest)
        elif re.search(r"[*?[]", part):
            for child in self._children(path, part, folders_only=bool(rest)):
                yield from self.matches(child, rest)
        else:
            yield from self.matches(path / part, rest)

    def _children(self, folder: Path, part: str, folders_only: bool) -> Iterator[Path]:
        for name in sorted(os.listdir(folder)):
            child = folder / name
            if folders_only and os.path.isfile(child):
                continue
            if not (fnmatch(name, part) or fnmatch(_plain_ending(name), _plain_ending(part))):
                if fnmatch(name.lower(), part.lower()):
                    self.other_case.append(child)
                continue
            is_partition = name.startswith("_") and "=" in name and os.path.isdir(child)
            if not name.startswith(("_", ".", "~$")) or part[0] == name[0] or is_partition:
                yield child
            elif not _NEVER_DATA.fullmatch(name):
                self.hidden.append(child)


def _plain_ending(name: str) -> str:
    """Programs write .csv or .CSV, as they please."""
    return re.sub(r"\.\w+(\.gz)?$", lambda ending: ending[0].lower(), name, flags=re.IGNORECASE)


def _mode(path: Path) -> int:
    """0 where there is nothing of that name."""
    try:
        return path.stat().st_mode
    except (FileNotFoundError, NotADirectoryError):
        if os.path.islink(path):
            raise InputError(f"{printable(str(path))} is a broken link. Mend it or remove it.") from None
        return 0


def _identity(path: Path) -> object:
    status = path.stat()
    return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()  # some shares number no file
