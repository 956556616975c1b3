"""The low and the high forecasts that show a wrong slope."""

import math

import numpy as np

from brier_report.kinds.binary.portions import ends, portion
from brier_report.results import Portion
from brier_report.stats.logistic import Line, logit
from brier_report.stats.sample import ScoredEvents
from brier_report.stats.slices import matched

_LEAST_CONTRAST = math.log(1.1)  # between the two ends' errors in their odds


def telling_ends(scored: ScoredEvents, fault: str) -> tuple[Portion, Portion]:
    """The outer fifths. If the fault lies elsewhere, the two sides of the cut that shows it most clearly."""
    sign = 1 if fault == "too_extreme" else -1
    lowest, highest = ends(scored)
    if sign * (_shift(lowest) - _shift(highest)) >= _LEAST_CONTRAST:
        return lowest, highest
    design, p = scored.design, scored.forecasts[0]
    shifted = matched(Line(0, 1), design, p, design.rate).mapped(p)
    values, places = np.unique(p, return_inverse=True)
    excess = np.bincount(places, design.w * (design.y - shifted)).cumsum()[:-1]
    information = np.bincount(places, design.w * shifted * (1 - shifted)).cumsum()
    spread = information[:-1] * (information[-1] - information[:-1])
    strength = np.divide(sign * excess, np.sqrt(spread), out=np.zeros(len(excess)), where=spread > 0)
    is_low = p <= values[strength.argmax()]
    return portion(scored, is_low), portion(scored, ~is_low)


def _shift(records: Portion) -> float:
    seen, due = logit(np.clip([records.rate, records.mean_forecast], 1e-15, 1 - 1e-15))
    return float(seen - due)
