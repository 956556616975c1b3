"""Weights that depend on the outcome, as when only some of the non-events were kept."""

import math
from dataclasses import replace

import numpy as np

from brier_report.stats.uncertainty import Design, Floats, dot

_CLEAR_Z = 4
_SMALLEST_RATIO = 1.25


def with_event_weight(design: Design, p: Floats) -> Design:
    """The design, knowing how many times an event outweighs a non-event with the same forecast, where that is clear."""
    if not design.plan.weighted or design.why_no_error:
        return design
    # Counting each record by the chance of the other outcome gives both classes the same mix of forecasts.
    shares, logs = np.abs(design.y - p), np.log(design.w)
    means, variance = [], 0.0
    for rows in (design.y, ~design.y):
        share, log = shares.compress(rows), logs.compress(rows)
        if (total := float(share.sum())) < 1e-100:
            return design
        share /= total
        means.append(dot(share, log))
        terms = share * (log - means[-1])
        variance += dot(terms, terms)
    gap = means[0] - means[1]
    if abs(gap) < max(_CLEAR_Z * math.sqrt(variance), math.log(_SMALLEST_RATIO)):
        return design
    return replace(design, plan=replace(design.plan, event_weight=math.exp(gap)))
