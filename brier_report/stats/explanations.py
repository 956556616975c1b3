"""A cohort's slope is off. Is that a tilt of all its forecasts, or the work of a few weak groups?

One bad grade sets the slope, and a real tilt makes the outer grades look bad, so neither test can be put first. Each
account is fitted, and charged for its parameters and for the deviance that it leaves.
"""

from collections.abc import Sequence

import numpy as np

from brier_report.results import Estimate
from brier_report.stats.events import Events
from brier_report.stats.logistic import Line
from brier_report.stats.slices import Slice, matched
from brier_report.stats.uncertainty import Flags, Floats

# In units of deviance. A group was picked from many, so it costs more than Akaike's 2.
_PARAMETER_COST = 2.0
_FIRST_GROUP_COST = 3.5
_LATER_GROUP_COST = 7.0  # two or three grades can mimic any tilt


def groups_explain_tilt(
    design: Events, p: Floats, groups: Sequence[Slice], slope: Estimate, mended: Floats, beside: Sequence[Slice]
) -> bool:
    """Whether the forecasts `p` with these weak groups fit better than the `mended` ones with those `beside` them."""
    if slope.value is None or not slope.se:
        return False
    uncertain = (p > 0) & (p < 1)
    gain = _shifted_loss(design, p, uncertain) - _shifted_loss(design, mended, uncertain)
    if gain <= 0:
        return False
    # The slope's own test sets the scale, so that weights and clusters count as they do there.
    scale = ((slope.value - 1) / slope.se) ** 2 / gain

    def cost(chances: Floats, slices: Sequence[Slice], may_stand: bool) -> float:
        remaining, total = uncertain.copy(), 0.0
        for place, each in enumerate(slices):
            total += _LATER_GROUP_COST if place else _FIRST_GROUP_COST
            total += scale * _shifted_loss(design, chances, each.rows & remaining)
            remaining &= ~each.rows
        rest = scale * _shifted_loss(design, chances, remaining) + _PARAMETER_COST
        if may_stand:
            rest = min(rest, scale * _loss(design.w[remaining], design.y[remaining], chances[remaining]))
        return total + rest

    return cost(p, groups, may_stand=True) < cost(mended, beside, may_stand=False) + _PARAMETER_COST


def _shifted_loss(design: Events, chances: Floats, rows: Flags) -> float:
    """Of these rows, once their odds are shifted to match their events."""
    if not rows.any():
        return 0.0
    part, own = design.subset(rows), chances[rows]
    return _loss(design.w[rows], part.y, matched(Line(0, 1), part, own, part.rate).mapped(own))


def _loss(w: Floats, y: Flags, chances: Floats) -> float:
    return -float((w * np.log(np.maximum(np.where(y, chances, 1 - chances), 1e-300))).sum())
