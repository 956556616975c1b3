"""SHA256SUMS, in the form that sha256sum reads. Its own SHA-256 is the archive's digest."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from brier_report.archive.layout import FILES, MANIFEST, RECORDS, REQUIRED, SUMS, WORKSHEET
from brier_report.base.provenance import file_digest
from brier_report.base.text import printable

_LITTER = re.compile(r"\.DS_Store|Thumbs\.db|desktop\.ini|\._.*", re.IGNORECASE | re.DOTALL)
_LINE = re.compile(rb"([0-9a-f]{64})  (\w[\w.-]*)\n")


def is_archive(folder: Path) -> bool:
    """Whether a folder is an archive, even a damaged one."""
    return sum(os.path.isfile(folder / name) for name in (SUMS, MANIFEST, RECORDS, WORKSHEET)) >= 3


def own_names(folder: Path) -> list[str]:
    """What a folder holds, less the files that Finder and Explorer leave in any folder they show."""
    return sorted(name for name in os.listdir(folder) if not (_LITTER.fullmatch(name) and (folder / name).is_file()))


def is_remnant(folder: Path) -> bool:
    """Whether a folder holds nothing but an archive's files, however few, as a power cut may leave it."""
    return folder.is_dir() and {*own_names(folder)} <= {*FILES}


def digest_of(folder: Path) -> str:
    return file_digest(folder / SUMS) if (folder / SUMS).is_file() else ""


def seal(folder: Path, known: Mapping[str, str]) -> None:
    """`known` holds digests that are already worked out."""
    lines = [f"{known.get(name) or file_digest(folder / name)}  {name}\n" for name in own_names(folder)]
    (folder / SUMS).write_bytes("".join(lines).encode())


def listed_digests(folder: Path) -> dict[str, str]:
    data = (folder / SUMS).read_bytes() if (folder / SUMS).is_file() else b""
    return {name.decode(): digest.decode() for digest, name in _LINE.findall(data)}


def damage(folder: Path) -> list[str]:
    """What is wrong with the files that the archive should hold."""
    if not (folder / SUMS).is_file():
        return [f"{SUMS} is missing"]
    digests = listed_digests(folder)
    faults = []
    if "".join(f"{digests[name]}  {name}\n" for name in sorted(digests)).encode() != (folder / SUMS).read_bytes():
        faults.append(f"{SUMS} has been changed: it is not a sorted list of digests and names")
    for name in sorted({*digests, *REQUIRED}):
        if not (folder / name).is_file():
            faults.append(f"{name} is missing" + (f", though {SUMS} lists it" if name in digests else ""))
        elif name in digests and file_digest(folder / name) != digests[name]:
            faults.append(f"{name} does not match its line in {SUMS}: one of the two has been changed")
    return faults


def extras(folder: Path) -> list[str]:
    return [
        f"{printable(name)} is not listed in {SUMS}"
        for name in sorted({*own_names(folder)} - {SUMS, *listed_digests(folder)})
    ]
