"""The tests behind verdicts.

A standard error shrinks when the costly outcomes happen not to occur, and Student's t then sees a difference that is
not there. So each test also asks how likely the outcomes are under the forecasts themselves.
"""

import math
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from brier_report.results import Estimate
from brier_report.stats.correlation import Correlation
from brier_report.stats.events import Events
from brier_report.stats.student import critical_value
from brier_report.stats.tails import gap_p_value
from brier_report.stats.uncertainty import Design, Floats

_WEAKEST_Z = 0.5  # keeps an interval finite as its p-value nears 1


def outcomes_p_value(
    design: Events, chances: Floats, stakes: Floats | float = 1.0, correlation: Correlation | None = None
) -> float:
    """Whether Σ w × stakes × y is what it would be if each event had these chances.

    Args:
        correlation: The whole cohort's, where these rows are a part of it. It serves if they cannot show their own.
    """
    residual = design.y - chances
    residual *= stakes
    gap = design.mean(residual) * design.total
    sizes, chances = as_sampled(design, chances, stakes)
    p_value = gap_p_value(gap, sizes, chances, design.w if design.pooled else 1.0)
    if design.units is None:
        return p_value
    if not design.shortage:
        factor = design.dependence(residual)
    elif correlation:
        # A surplus of the rarer outcome can show that it came in one lump. A dearth shows nothing.
        is_surplus = (gap > 0) == (design.rate < 0.5)
        factor = max(correlation.factor(design, chances), design.dependence(residual) if is_surplus else 1.0)
    else:
        return max(p_value, _all_or_none_p_value(design, gap, np.broadcast_to(sizes, len(chances)), chances))
    return max(p_value, gap_p_value(gap, sizes * factor, chances, 1 / factor)) if factor > 1 else p_value


def as_sampled(design: Events, chances: Floats, stakes: Floats | float = 1.0) -> tuple[Floats | float, Floats]:
    """What each row's event adds to Σ w × stakes × y, and its chance among the records that were kept."""
    sizes = design.w * stakes if design.plan.weighted else stakes
    if (ratio := design.plan.event_weight) == 1:
        return sizes, chances
    # Another outcome would have brought another weight, and another chance of being in the sample.
    spans = chances + ratio * (1 - chances)
    return sizes * spans / np.where(design.y, ratio, 1), chances / spans


def _all_or_none_p_value(design: Design, gap: float, sizes: Floats, chances: Floats) -> float:
    """Too few events cannot show how dependent the records are, so assume that each block's records move as one."""
    blocks = design.blocks
    spans = np.bincount(blocks, np.abs(sizes)).astype(float)
    above_lowest = np.bincount(blocks, sizes * (chances - (sizes < 0)))
    present = spans > 0
    return gap_p_value(gap, spans[present], np.clip(above_lowest[present] / spans[present], 0, 1))


def confirmed(estimate: Estimate, null: float, p_value: float, level: float, lowest: float = -math.inf) -> Estimate:
    """The estimate with the larger of its own p-value and this one, and an interval that agrees."""
    p_value = max(p_value, estimate.p_value or 0)
    return replace(agreeing(estimate, null, p_value, level, lowest), p_value=p_value)


def agreeing(
    estimate: Estimate, null: float, p_value: float, level: float, lowest: float = -math.inf, highest: float = math.inf
) -> Estimate:
    """An interval that excludes `null` exactly when the test rejects it.

    Where the two disagree, the end nearer to `null` is put where a normal estimate with this p-value would have it.
    """
    value, low, high = estimate.value, estimate.low, estimate.high
    if value is None or low is None or high is None or (low <= null <= high) == (p_value >= 1 - level):
        return estimate
    critical = critical_value(level, math.inf)
    z = max(-NormalDist().inv_cdf(max(p_value / 2, 1e-300)), min(_WEAKEST_Z, critical / 2))
    end = min(highest, max(lowest, null + (value - null) * (1 - critical / z)))
    method = f"{estimate.method}, with one end set by the tail test"
    return replace(estimate, low=end, method=method) if value > null else replace(estimate, high=end, method=method)
