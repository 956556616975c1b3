"""What only forecasts of one event can show: their calibration, their weak groups, and signs of misread records."""

import math
from collections.abc import Iterator

import numpy as np

from brier_report.kinds.binary.figures import LoadedEvents
from brier_report.kinds.binary.portions import ends
from brier_report.kinds.binary.suspect_records import misread, repeated
from brier_report.kinds.binary.weak_groups import groupings, weak_groups
from brier_report.results import Finding, Model, Results
from brier_report.stats.logistic import logit
from brier_report.stats.sample import ScoredEvents
from brier_report.stats.tilts import straightened, tilt
from brier_report.stats.uncertainty import Floats

# How the tests split their error rate.
_TOTAL_PARTS, _SLOPE_PARTS, _MISREAD_PARTS, _GROUPS_PARTS = 3, 2, 1, 6

# Smaller gaps are no problem, however clear.
_LEAST_SHIFT = math.log(1.1)  # of the odds
_LEAST_TILT = math.log(1.1)  # of the slope
_LEAST_CERTAIN_MISSES = 0.01  # of the records
_FEWEST_CERTAIN_MISSES = 3


def findings(loaded: LoadedEvents, results: Results, rate: float) -> list[Finding]:
    scored, model = loaded.scored.scored, results.models[0]
    if model.brier.value is None:
        return []
    columns = groupings(loaded)
    part = rate / (_TOTAL_PARTS + _SLOPE_PARTS + _MISREAD_PARTS + (_GROUPS_PARTS if columns else 0))
    found = [*misread(results, part * _MISREAD_PARTS), *_bias(results, part * _TOTAL_PARTS)]
    chances, mended = scored.forecasts[0], None
    if model.slope.value is not None and abs(tilt(model.slope.value)) >= _LEAST_TILT:
        mended = straightened(scored.design, chances, model.slope, part * _SLOPE_PARTS)
    is_reversed = any(each.cause == "reversed" and each.model == model.name for each in found)
    if not is_reversed:  # which says more than that they are too extreme
        found += _certain_misses(scored, model) if mended is None else [_spread(scored, model, mended)]
    if columns:
        found += weak_groups(scored, chances if mended is None else mended, columns, part * _GROUPS_PARTS, model.name)
    return [*found, *repeated(loaded)]


def _bias(results: Results, rate: float) -> Iterator[Finding]:
    model = results.models[0]
    gap = (results.prevalence.value or 0) - (model.mean_forecast.value or 0)
    # The intercept leaves out forecasts of 0 and 1, so with any of those the odds of the totals are compared.
    shift = None if model.certain_forecasts else model.intercept.value
    if shift is None:
        rates = np.clip([results.prevalence.value or 0, model.mean_forecast.value or 0], 1e-15, 1 - 1e-15)
        shift = float(np.ptp(logit(rates)))
    p_value = model.observed_to_expected.p_value
    if p_value is not None and p_value < rate and abs(shift) >= _LEAST_SHIFT:
        code = "too_low" if gap > 0 else "too_high"
        yield Finding(code=code, severity="problem", model=model.name, added_error=gap * gap)


def _spread(scored: ScoredEvents, model: Model, mended: Floats) -> Finding:
    code = "too_extreme" if (model.slope.value or 0) < 1 else "too_cautious"
    error = scored.design.mean(np.square(mended - scored.forecasts[0]))
    lowest, highest = ends(scored)
    return Finding(code=code, severity="problem", model=model.name, added_error=error, highest=highest, lowest=lowest)


def _certain_misses(scored: ScoredEvents, model: Model) -> Iterator[Finding]:
    """A sound forecast of 0 or 1 is never wrong, so this needs no test. The slope leaves them out."""
    if model.certain_misses >= max(_FEWEST_CERTAIN_MISSES, _LEAST_CERTAIN_MISSES * scored.design.n):
        p, design = scored.forecasts[0], scored.design
        wrong, certain = design.mean(p == ~design.y), design.mean((p == 0) | (p == 1))
        error = wrong * wrong / certain
        yield Finding(
            code="too_extreme", severity="problem", model=model.name, cause="certain_misses", added_error=error
        )
