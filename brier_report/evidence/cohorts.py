"""The cohorts of a run, and their folders' names."""

import hashlib
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from brier_report import limits
from brier_report.base.database import Connection, literal, rows
from brier_report.base.errors import InputError
from brier_report.base.spelling import name_key
from brier_report.base.text import listed, quoted, suggestion
from brier_report.evidence import columns
from brier_report.evidence.evidence import group_order
from brier_report.evidence.manifest import Manifest
from brier_report.params.schema import Grouping, Params

ALL = "all"

_LONGEST_NAME = 120  # bytes
_UNSAFE = frozenset('/\\:*?"<>|%=,')
_DEVICES = frozenset(["con", "prn", "aux", "nul", *(f"{port}{n}" for port in ("com", "lpt") for n in range(10))])


@dataclass(frozen=True)
class Cohort:
    key: dict[str, str]
    folder: str
    records: int

    @property
    def condition(self) -> str:
        """SQL for its records."""
        tests = [f"{columns.cohort(place)} = {literal(value)}" for place, value in enumerate(self.key.values())]
        return " AND ".join(tests) or "true"

    def gets_report(self, params: Params) -> bool:
        return not self.key or self.records >= params.cohorts.min_records


def cohort_groupings(params: Params, manifest: Manifest) -> list[Grouping]:
    return [each.cut_at(manifest.cuts.get(columns.cohort(place))) for place, each in enumerate(params.cohorts.by)]


def list_cohorts(connection: Connection, params: Params, manifest: Manifest) -> list[Cohort]:
    """The whole population, then each combination of values that occurs."""
    by = cohort_groupings(params, manifest)
    slots = "".join(f"{columns.cohort(place)}, " for place in range(len(by)))
    census = rows(connection, f"SELECT {slots}count(*) FROM records GROUP BY ALL LIMIT {limits.COHORTS + 1}")
    if len(census) > limits.COHORTS:
        raise InputError(f"cohorts.by makes more than the limit of {limits.COHORTS:,} cohorts. Use fewer columns.")
    census.sort(key=lambda row: [group_order(grouping, value) for grouping, value in zip(by, row, strict=False)])
    found, taken = [Cohort({}, ALL, sum(row[-1] for row in census))], set()
    for *values, count in census if by else []:
        key = {grouping.column: value for grouping, value in zip(by, values, strict=True)}
        folder = _shortened(",".join(f"{_escaped(column)}={_escaped(value)}" for column, value in key.items()))
        if name_key(folder) in taken:  # some file systems would take the two for one
            folder = _shortened(folder, always=True)
        taken.add(name_key(folder))
        found.append(Cohort(key, folder, count))
    return found


def choose(cohorts: list[Cohort], names: Sequence[str]) -> list[Cohort]:
    """The cohorts that each name picks: by folder, by column=value, or by a value alone."""

    def spellings(cohort: Cohort) -> set[str]:
        pairs = [f"{column}={value}" for column, value in cohort.key.items()]
        values = [value for value in cohort.key.values() if name_key(value) != ALL]
        return {name_key(text) for text in (cohort.folder, ",".join(pairs), ",".join(values), *pairs, *values) if text}

    known = [spellings(cohort) for cohort in cohorts]
    for name in names:
        if not any(name_key(name) in each for each in known):
            folders = [cohort.folder for cohort in cohorts]
            raise InputError(
                f"There is no cohort {quoted(name)}.{suggestion(name, folders[:1000])}",
                f"The cohorts are {listed(folders)}.",
            )
    wanted = set(map(name_key, names))
    return [cohort for cohort, each in zip(cohorts, known, strict=True) if wanted & each]


def choose_one(cohorts: list[Cohort], name: str) -> Cohort:
    chosen = choose(cohorts, [name])
    if len(chosen) > 1:
        raise InputError(f"{quoted(name)} fits several cohorts: {listed(each.folder for each in chosen)}.")
    return chosen[0]


def safe_name(name: str) -> str:
    """A run's name as one folder, on any file system."""
    escaped = _escaped(name)
    return _shortened(escaped, always=escaped.partition(".")[0].lower() in _DEVICES)


def _escaped(text: str) -> str:
    def is_safe(place: int, character: str) -> bool:
        at_an_end = place in (0, len(text) - 1) and character in ". "
        doubled = character == "." and text[place - 1] == "."
        return character.isprintable() and character not in _UNSAFE and not at_an_end and not doubled

    text = unicodedata.normalize("NFC", text)
    return "".join(
        c if is_safe(place, c) else "".join(f"%{byte:02X}" for byte in c.encode()) for place, c in enumerate(text)
    )


def _shortened(name: str, always: bool = False) -> str:
    encoded = name.encode()
    if len(encoded) <= _LONGEST_NAME and not always:
        return name
    start = encoded[: _LONGEST_NAME - 13].decode(errors="ignore").replace(".", "_")
    return f"{start}~{hashlib.sha256(encoded).hexdigest()[:12]}"
