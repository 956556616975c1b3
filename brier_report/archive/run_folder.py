"""A run's folder. Archives appear by one rename, and whatever they replace moves to superseded/."""

import filecmp
import itertools
import os
import shutil
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from brier_report.archive import disk, layout
from brier_report.archive.sums import damage, digest_of, is_archive, is_remnant
from brier_report.base.errors import InputError
from brier_report.base.text import printable

SUPERSEDED, FAILED = "superseded", "failed"
INDEX_FILES = {layout.INDEX: b'<meta name="generator" content="brier-report">', layout.SUMMARY: b"folder,cohort,state,"}

_STAGING, _JOURNAL, _LOCK = ".brier-staging", ".brier-unfinished", ".brier-lock"
# Windows would turn a private mode into an access list, which the archives would carry out with them.
_STAGING_MODE = 0o777 if os.name == "nt" else 0o700


class RunFolder:
    """Use through `opened`, which holds the folder's lock."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._moving = threading.Lock()
        journal = (folder / _JOURNAL).read_text("ascii", "replace") if (folder / _JOURNAL).exists() else ""
        self._finished = dict(line.partition(" ")[::2] for line in journal.splitlines())

    def refuse_foreign(self, names: Iterable[str]) -> None:
        """Stop if something that no run wrote stands where an archive or the index would go."""
        places = (self.folder / name for name in names)
        taken = [place for place in places if os.path.lexists(place) and not _is_ours(place)]
        for name, mark in INDEX_FILES.items():
            place = self.folder / name
            if os.path.lexists(place) and not (place.is_file() and _opens_with(place, mark)):
                taken.append(place)
        taken += [self.folder / name for name in (SUPERSEDED, FAILED) if (self.folder / name).is_file()]
        if taken:
            raise InputError(
                f"{printable(str(taken[0]))} is in the way, and is not as brier-report wrote it.",
                "Move it, or choose another --out or name.",
            )

    def refuse_open(self, names: Iterable[str]) -> None:
        """Stop if the index, or a file of these archives, could not be moved aside."""
        disk.refuse_open(self.folder / name for name in (*INDEX_FILES, *names))

    def staging(self, name: str) -> Path:
        return self.folder / _STAGING / name

    def archives(self) -> list[Path]:
        """Those of cohorts, by their names."""
        places = self.folder.glob("*")
        return sorted(place for place in places if (place.name == "all" or "=" in place.name) and _is_ours(place))

    def already_built(self, name: str, recipe: str) -> bool:
        """Whether an unfinished batch left this very archive in place."""
        place = self.folder / name
        return recipe in self._finished and self._finished[recipe] == digest_of(place) and not damage(place)

    def publish(self, name: str, recipe: str) -> tuple[bool, Path | None]:
        """Move a staged archive into place. Returns whether anything changed, and where the earlier archive went."""
        staged, place = self.staging(name), self.folder / name
        digest, earlier = digest_of(staged), None
        changed = digest_of(place) != digest or bool(damage(place))
        if changed:
            for path in (*staged.iterdir(), staged):
                disk.force(path)
            self._keep_private(name)
        with self._moving:
            if changed:
                earlier = self.supersede(place) if place.exists() else None
                staged.rename(place)
                if earlier:
                    disk.narrow(place, earlier)
                disk.force(self.folder)
            with (self.folder / _JOURNAL).open("a", encoding="ascii") as journal:
                journal.write(f"\n{recipe} {digest}")
        return changed, earlier

    def publish_file(self, name: str, content: bytes) -> None:
        staged, place = self.staging(name), self.folder / name
        staged.write_bytes(content)
        if place.exists() and filecmp.cmp(staged, place, shallow=False):
            return
        disk.force(staged)
        self._keep_private(name)
        if place.exists():
            self.supersede(place)  # someone may have added to it
        staged.rename(place)
        disk.force(self.folder)

    def supersede(self, place: Path) -> Path:
        disk.refuse_open([place])  # it may have been opened since the run began
        return self._set_aside(place, SUPERSEDED)

    def keep_failed(self, name: str) -> Path:
        self._keep_private(name)
        with self._moving:
            return self._set_aside(self.staging(name), FAILED)

    def finish_batch(self) -> None:
        (self.folder / _JOURNAL).unlink(missing_ok=True)

    def _keep_private(self, name: str) -> None:
        """Where nothing stands in its place, as after a kill between two renames, the last one that did counts."""
        staged, place = self.staging(name), self.folder / name
        earlier = [place] if place.exists() else [*itertools.takewhile(Path.exists, self._slots(staged, SUPERSEDED))]
        if earlier:
            disk.keep_private(staged, earlier[-1])

    def _slots(self, place: Path, drawer: str) -> Iterator[Path]:
        stem, suffix = (place.name, "") if place.is_dir() else (place.stem, place.suffix)
        return (self.folder / drawer / f"{stem}.{number}{suffix}" for number in itertools.count(1))

    def _set_aside(self, place: Path, drawer: str) -> Path:
        (self.folder / drawer).mkdir(exist_ok=True)
        moved = place.rename(next(slot for slot in self._slots(place, drawer) if not os.path.lexists(slot)))
        disk.force(self.folder / drawer)
        return moved


@contextmanager
def opened(folder: Path, on_wait: Callable[[str], None]) -> Iterator[RunFolder]:
    lock = FileLock(folder / _LOCK)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            on_wait(f"Waiting for another run to finish writing to {printable(str(folder))}.")
            lock.acquire()
        shutil.rmtree(folder / _STAGING, ignore_errors=True)
        (folder / _STAGING).mkdir(mode=_STAGING_MODE)
    except OSError as error:
        lock.release()
        raise InputError(
            f"Cannot write to {printable(str(folder))}: {error.strerror}.", "Choose another folder with --out."
        ) from None
    try:
        yield RunFolder(folder)
    finally:
        shutil.rmtree(folder / _STAGING, ignore_errors=True)
        lock.release()


def _is_ours(place: Path) -> bool:
    return not place.is_symlink() and (is_archive(place) or is_remnant(place))


def _opens_with(path: Path, mark: bytes) -> bool:
    """A power cut can leave a file empty, or full of zeros."""
    with path.open("rb") as file:
        start = file.read(300)
    return mark in start or not start.strip(b"\0")
