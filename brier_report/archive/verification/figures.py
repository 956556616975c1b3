"""An archive's figures, held against those that its records give today."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

from brier_report.archive.verification import releases
from brier_report.archive.verification.verdict import MOST_FAULTS, Verification
from brier_report.base.provenance import versions
from brier_report.base.text import printable

_ABSENT = object()
_SLACK = 1e-12
_NARROWEST = 0.25  # of the normal interval's width. There is no widest: Fieller's interval can be any size
_JUDGED = {"verdict": "difference", "versus_first_verdict": "versus_first"}  # what each verdict is about


@dataclass(frozen=True)
class _Difference:
    path: str
    filed: Any
    fresh: Any

    def __str__(self) -> str:
        filed, fresh = ("absent" if side is _ABSENT else f"{side!a:.60}" for side in (self.filed, self.fresh))
        return f"results.json: {printable(self.path)} is {filed}, but the records give {fresh}"


def check_figures(filed: Any, fresh: Any, made_by: Mapping[str, str], found: Verification) -> None:
    changes = releases.changes_since(made_by.get("brier-report"))
    methods = (*changes.methods, *_rejudged(filed.get("criteria", []), fresh["criteria"], changes))
    if releases.matches("models.0.bands", changes.reordered):
        _put_grades_in_filed_order(filed, fresh)
    faults, changed, redrawn = [], set(), False
    for each in _differences(filed, fresh, ()):
        if each.filed is _ABSENT and releases.matches(each.path, changes.added):
            continue
        is_withheld = _ABSENT in (each.filed, each.fresh) and _says_why(filed, fresh, each)
        if releases.matches(each.path, methods + changes.withheld if is_withheld else methods):
            changed.add(re.sub(r"\.\d+\b", "[]", each.path))
            if not _is_possible(filed, each.path, fresh["uncertainty"]["level"]):
                faults.append(f"{each}, and no release could have written that beside its other figures")
        elif made_by.get("numpy") != versions()["numpy"] and releases.matches(each.path, releases.RANDOM):
            redrawn = True
        else:
            faults.append(str(each))
    if len(faults) > MOST_FAULTS:
        faults[MOST_FAULTS:] = [f"and {len(faults) - MOST_FAULTS:,} more figures differ"]
    found.faults.extend(faults)
    found.changed_method.extend(sorted(changed))
    if redrawn:
        found.not_checked.append("the consistency band, which was drawn at random by another version of NumPy")
    if not faults:
        which = "every other figure" if changed or redrawn else "every figure"
        found.checked.append(f"{which} agrees with a fresh evaluation of records.parquet")


def _put_grades_in_filed_order(filed: Any, fresh: Any) -> None:
    for was, now in zip(filed.get("models", []), fresh["models"], strict=False):
        places = {band.get("name"): place for place, band in enumerate(was.get("bands", []))}
        now["bands"].sort(key=lambda band: places.get(band["name"], 0))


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
    owner = _owner(filed if difference.filed is _ABSENT else fresh, difference.path)
    return "why_no_interval" in owner or "why" in owner


def _is_possible(filed: Any, path: str, level: float) -> bool:
    """What holds of an interval or a verdict, whatever its method."""
    owner, key = _owner(filed, path), path.rpartition(".")[2]
    if key in ("low", "high") and ("low" in owner or "high" in owner):
        value, low, high = (owner.get(name, math.nan) for name in ("value", "low", "high"))  # NaN fails each test
        normal_width = 2 * NormalDist().inv_cdf((1 + level) / 2) * owner.get("se", 0)
        return bool(low - _SLACK <= value <= high + _SLACK and high - low + _SLACK >= _NARROWEST * normal_width)
    if key in _JUDGED and owner.get(key) in ("lower", "higher"):
        difference = owner[_JUDGED[key]]
        return bool(difference.get("high", 0) < 0 if owner[key] == "lower" else difference.get("low", 0) > 0)
    return True


def _owner(results: Any, path: str) -> Any:
    for step in path.split(".")[:-1]:
        results = results[int(step) if isinstance(results, list) else step]
    return results


def _differences(filed: Any, fresh: Any, steps: tuple[str, ...]) -> Iterator[_Difference]:
    if isinstance(filed, dict) and isinstance(fresh, dict):
        for key in fresh | filed:
            yield from _differences(filed.get(key, _ABSENT), fresh.get(key, _ABSENT), (*steps, key.replace(".", "․")))
    elif isinstance(filed, list) and isinstance(fresh, list) and len(filed) == len(fresh):
        for index, (ours, theirs) in enumerate(zip(filed, fresh, strict=True)):
            yield from _differences(ours, theirs, (*steps, str(index)))
    elif isinstance(filed, float) and isinstance(fresh, float):
        slack = 2e-7 if "curves" in steps else _SLACK  # curves are stored to seven decimals
        if not math.isclose(filed, fresh, rel_tol=1e-7, abs_tol=slack):
            yield _Difference(".".join(steps), filed, fresh)
    elif filed != fresh:
        yield _Difference(".".join(steps), filed, fresh)
