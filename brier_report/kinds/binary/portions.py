"""The figures of the records that a finding is about."""

from dataclasses import replace

import numpy as np

from brier_report.results import Portion
from brier_report.stats import calibration
from brier_report.stats.sample import ScoredEvents
from brier_report.stats.shortages import FEWEST_EVENTS
from brier_report.stats.uncertainty import Flags

_END = 0.2  # of the records
_MOST_BANDS = 8
_EVENTS_IN_A_BAND = 30


def portion(scored: ScoredEvents, rows: Flags) -> Portion:
    design = scored.design.subset(rows)
    return Portion(design.n, design.events, design.rate, design.mean(scored.forecasts[0][rows]))


def banded(scored: ScoredEvents, rows: Flags) -> Portion:
    """With as many bands of equal weight as its events can fill."""
    whole = portion(scored, rows)
    sample = ScoredEvents(scored.design.subset(rows), [scored.forecasts[0][rows]]).sample(0)
    fewest = min(whole.events, whole.n - whole.events)
    count = min(_MOST_BANDS, max(fewest // _EVENTS_IN_A_BAND, min(3, fewest // FEWEST_EVENTS), 1))
    bands = calibration.bands_between(sample, calibration.quantile_edges(sample, count))
    return replace(whole, bands=[band for band in bands if band.n])


def ends(scored: ScoredEvents) -> tuple[Portion, Portion]:
    """About the fifth of the records with the lowest forecasts, and that with the highest. Ties stay together."""
    p = scored.forecasts[0]
    low, high = np.quantile(p, [_END, 1 - _END], method="nearest")
    if low < high:
        return portion(scored, p <= low), portion(scored, p >= high)
    is_low = p < low if p.min() < low else p <= low
    return portion(scored, is_low), portion(scored, ~is_low)
