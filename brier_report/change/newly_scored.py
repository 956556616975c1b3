"""The records that a later archive scores for the first time, against those that an earlier one scored."""

import math
from dataclasses import replace
from decimal import Decimal
from typing import Literal

import numpy as np

from brier_report.base.database import ID_ORDER, value
from brier_report.change import reissues
from brier_report.evaluation import arrays
from brier_report.evaluation.baselines import Reference
from brier_report.evaluation.scorer import AnyScorer
from brier_report.evaluation.segments import by_group
from brier_report.evidence.columns import FIRST
from brier_report.evidence.evidence import Evidence
from brier_report.evidence.manifest import Movement, NewlyScored, Shift, ShiftName
from brier_report.results import Estimate, Segment
from brier_report.stats.claims import agreeing
from brier_report.stats.losses import Scored

TESTS = 3  # they share one error rate
_READ = f"^(status|outcome|{FIRST.value}|weight|issued_at|matures_at|cluster)$"


def newly_scored(old: Evidence, new: Evidence, scorer: AnyScorer) -> NewlyScored:
    """With ids on both sides, `reissues.find` must have run."""
    told_by, relation = _newcomers(old, new)
    new.connection.execute(f"CREATE OR REPLACE TEMP TABLE newcomers AS {relation}")
    level = 1 - (1 - new.params.level) / TESTS
    earlier, later = _figures(old, scorer, level), _figures(replace(new, records="newcomers"), scorer, level)
    new.connection.execute("DROP TABLE newcomers")
    return NewlyScored(
        earlier=earlier.n if earlier else 0,
        later=later.n if later else 0,
        told_by=told_by,
        provisional=_is_provisional(old) or _is_provisional(new),
        shifts=shifts(earlier, later, float(level)) if earlier and later else [],
    )


def _is_provisional(evidence: Evidence) -> bool:
    pending = f"SELECT count(*) FROM {evidence.having('pending')}"
    return not evidence.params.has_window and value(evidence.connection, pending) > 0


def _newcomers(old: Evidence, new: Evidence) -> tuple[Literal["id", "issue_date"] | None, str]:
    """What tells the new records from the earlier ones, and SQL for them in a fixed order."""
    scored = f"SELECT COLUMNS('{_READ}') FROM {new.having('scored')}"
    if old.manifest.has_ids and new.manifest.has_ids:
        known = f"(SELECT id FROM {old.having('scored')} ANTI JOIN {reissues.TABLE} USING (id))"
        return "id", f"{scored} ANTI JOIN {known} USING (id) ORDER BY {ID_ORDER}"
    if old.params.forecasts.issued_at and new.params.forecasts.issued_at:
        last = value(new.connection, f"SELECT epoch_us(max(issued_at)) FROM {old.having('scored')}")
        return "issue_date", scored if last is None else f"{scored} WHERE epoch_us(issued_at) > {last}"
    return None, scored


def _figures(evidence: Evidence, scorer: AnyScorer, level: Decimal) -> Segment | None:
    """The first model's, with the scored records as one group."""
    size = value(evidence.connection, f"SELECT count(*) FROM {evidence.having('scored')}")
    if not size:
        return None
    evidence = replace(
        evidence,
        params=evidence.params.model_copy(update={"level": level, "segments": [], "baselines": [], "bands": 1}),
        manifest=evidence.manifest.model_copy(update={"models": evidence.manifest.models[:1]}),
    )
    return as_one_group(scorer, arrays.load(evidence, scorer, "scored", size).scored)


def as_one_group(scorer: AnyScorer, scored: Scored) -> Segment:
    everyone = arrays.Groups("", [""], np.zeros(scored.design.n, np.int16))
    own_rate = Reference("", "own_rate", None, None, scored.rows(0).own_rate())
    return by_group(scorer, scored, everyone, own_rate, [0])[0][0]


def shifts(earlier: Segment, later: Segment, level: float) -> list[Shift]:
    sizes = min(earlier.events, earlier.n - earlier.events), min(later.events, later.n - later.events)
    return [
        Shift(name=name, earlier=before.value, later=after.value, movement=_movement(name, before, after, sizes, level))
        for (name, before), after in zip(_tested(earlier).items(), _tested(later).values(), strict=True)
    ]


def _tested(side: Segment) -> dict[ShiftName, Estimate]:
    return {"skill": side.own_rate_skill, "auc": side.auc, "observed_to_expected": side.observed_to_expected}


def _margin(errors: tuple[float, float], sizes: tuple[int, int]) -> float:
    """Of a difference. Sizes are of the rarer class.

    A small side that happens to miss the telling events understates its own error, so it gets at least the error that
    the large side would have at its size.
    """
    (few, of_few), (many, of_many) = sorted(zip(sizes, map(abs, errors), strict=True))
    return math.hypot(of_many, max(of_few, of_many * math.sqrt(many / few)))


def _movement(
    name: ShiftName, before: Estimate, after: Estimate, sizes: tuple[int, int], level: float
) -> Movement | None:
    """Each side's error is read from the half of its interval that faces the other, so that skew is allowed for."""
    has_own_intervals = before.low is not None and after.low is not None
    if name == "observed_to_expected":
        before, after = _bounded_by_test(before, level), _bounded_by_test(after, level)
    if before.value is None or after.value is None:
        return None
    gap = after.value - before.value
    before_end, after_end = (before.high, after.low) if gap > 0 else (before.low, after.high)
    if before_end is None or after_end is None:
        return None
    errors = before_end - before.value, after_end - after.value
    if abs(gap) <= (_margin(errors, sizes) if has_own_intervals else math.hypot(*errors)):
        return "unclear"
    if name != "observed_to_expected":
        return "better" if gap > 0 else "worse"
    is_further = abs(after.value - 1) > abs(before.value - 1)
    far, near = (after, before) if is_further else (before, after)
    if not _bias(far) or _bias(near) == -_bias(far):
        return "changed"
    return "worse" if is_further else "better"


def _bounded_by_test(ratio: Estimate, level: float) -> Estimate:
    """Too few events give no interval, but their test against the forecasts can still bound the end that faces 1."""
    if ratio.low is not None or ratio.p_value is None or ratio.p_value >= 1 - level:
        return ratio
    return agreeing(replace(ratio, low=-math.inf, high=math.inf), 1, ratio.p_value, level)


def _bias(ratio: Estimate) -> int:
    """1 if the whole interval of observed to expected lies above 1, -1 if below, else 0."""
    assert ratio.low is not None
    assert ratio.high is not None
    return (ratio.low > 1) - (ratio.high < 1)
