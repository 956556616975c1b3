"""An archive's figures, held against those that its records give today."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from brier_report.archive.verification import releases
from brier_report.archive.verification.verdict import MOST_FAULTS, Verification
from brier_report.base.provenance import versions
from brier_report.base.text import printable
from brier_report.base.version import __version__

_ABSENT = object()


@dataclass(frozen=True)
class _Difference:
    path: str
    filed: Any
    fresh: Any

    def __str__(self) -> str:
        filed, fresh = ("absent" if side is _ABSENT else f"{side!a:.60}" for side in (self.filed, self.fresh))
        return f"results.json: {printable(self.path)} is {filed}, but the records give {fresh}"


def check_figures(filed: Any, fresh: Any, made_by: Mapping[str, str], found: Verification) -> None:
    release = made_by.get("brier-report")
    changes = releases.changes_since(release)
    if any(releases.matches(path, changes.added) for path in _paths(filed, ())):
        changes = releases.Changes()  # it holds what the release that it claims never wrote
    methods = (*changes.methods, *_rejudged(filed.get("criteria", []), fresh["criteria"], changes))
    faults, changed, redrawn = [], set(), False
    for each in _differences(filed, fresh, ()):
        if each.filed is _ABSENT and releases.matches(each.path, changes.added):
            continue
        is_withheld = _ABSENT in (each.filed, each.fresh) and _says_why(filed, fresh, each)
        if releases.matches(each.path, methods + changes.withheld if is_withheld else methods):
            changed.add(re.sub(r"\.\d+\b", "[]", each.path))
        elif made_by.get("numpy") != versions()["numpy"] and releases.matches(each.path, releases.RANDOM):
            redrawn = True
        else:
            faults.append(str(each))
    if len(faults) > MOST_FAULTS:
        faults[MOST_FAULTS:] = [f"and {len(faults) - MOST_FAULTS:,} more figures differ"]
    if faults and not releases.is_known(release):
        faults.append(
            f"brier-report {__version__} does not know the archive's release, {printable(release or 'not stated')}. "
            "If that is a later one, upgrade and verify again"
        )
    found.faults.extend(faults)
    found.changed_method.extend(sorted(changed))
    if redrawn:
        found.not_checked.append("the consistency band, which was drawn at random by another version of NumPy")
    if not faults:
        which = "every other figure" if changed or redrawn else "every figure"
        found.checked.append(f"{which} agrees with a fresh evaluation of records.parquet")


def _rejudged(filed: list[Any], fresh: list[Any], changes: releases.Changes) -> Iterator[str]:
    """The parts of criteria that follow a changed method. One whose figure is the same must keep its status."""
    for index, (was, now) in enumerate(zip(filed, fresh, strict=False)):
        has_moved = any(_differences(was.get("value"), now["value"], ()))
        if has_moved and releases.matches(now["statistic"], changes.criteria):
            yield f"criteria.{index}.(value|status|why)"
        elif now["infinite"] and releases.matches(f"criteria.{index}.infinite", changes.added):
            yield f"criteria.{index}.(status|why)"
        elif releases.matches(now["statistic"], changes.criteria):
            yield f"criteria.{index}.why"


def _says_why(filed: Any, fresh: Any, difference: _Difference) -> bool:
    """Whether the side that lacks part of an estimate gives a reason. One that was merely deleted gives none."""
    owner = filed if difference.filed is _ABSENT else fresh
    for step in difference.path.split(".")[:-1]:
        owner = owner[int(step) if isinstance(owner, list) else step]
    return "why_no_interval" in owner or "why" in owner


def _paths(filed: Any, steps: tuple[str, ...]) -> Iterator[str]:
    if isinstance(filed, dict):
        for key, item in filed.items():
            yield ".".join((*steps, key))
            yield from _paths(item, (*steps, key))
    elif isinstance(filed, list) and filed:
        yield from _paths(filed[0], (*steps, "0"))


def _differences(filed: Any, fresh: Any, steps: tuple[str, ...]) -> Iterator[_Difference]:
    if isinstance(filed, dict) and isinstance(fresh, dict):
        for key in fresh | filed:
            yield from _differences(filed.get(key, _ABSENT), fresh.get(key, _ABSENT), (*steps, key.replace(".", "․")))
    elif isinstance(filed, list) and isinstance(fresh, list) and len(filed) == len(fresh):
        for index, (ours, theirs) in enumerate(zip(filed, fresh, strict=True)):
            yield from _differences(ours, theirs, (*steps, str(index)))
    elif isinstance(filed, float) and isinstance(fresh, float):
        slack = 2e-7 if "curves" in steps else 1e-12  # curves are stored to seven decimals
        if not math.isclose(filed, fresh, rel_tol=1e-7, abs_tol=slack):
            yield _Difference(".".join(steps), filed, fresh)
    elif filed != fresh:
        yield _Difference(".".join(steps), filed, fresh)
