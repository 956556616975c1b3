"""What only forecasts of one event can show: their calibration, their weak groups, and signs of misread records."""

from collections.abc import Iterator

import numpy as np

from brier_report.kinds.binary.figures import LoadedEvents
from brier_report.kinds.binary.suspect_records import misread, repeated
from brier_report.kinds.binary.tilt_ends import telling_ends
from brier_report.kinds.binary.weak_groups import (
    Grouping,
    biased_slices,
    groupings,
    outside,
    weak_groups,
    weak_rest,
    with_tilted,
)
from brier_report.results import Estimate, Finding, Model, Results
from brier_report.stats.explanations import groups_explain_tilt
from brier_report.stats.least_gaps import bias_matters, tilt_matters
from brier_report.stats.logistic import Regression
from brier_report.stats.sample import ScoredEvents
from brier_report.stats.slices import Slice, is_biased
from brier_report.stats.tilts import straightened, tilt
from brier_report.stats.uncertainty import Floats

# How the tests split their error rate.
_TOTAL_PARTS, _SLOPE_PARTS, _MISREAD_PARTS, _GROUPS_PARTS = 3, 2, 1, 6

# Fewer are no problem.
_LEAST_CERTAIN_MISSES = 0.01  # of the records
_FEWEST_CERTAIN_MISSES = 3


def findings(loaded: LoadedEvents, results: Results, rate: float) -> list[Finding]:
    scored, model = loaded.scored.scored, results.models[0]
    if model.brier.value is None:
        return []
    columns = groupings(loaded)
    part = rate / (_TOTAL_PARTS + _SLOPE_PARTS + _MISREAD_PARTS + (_GROUPS_PARTS if columns else 0))
    found = list(misread(results, part * _MISREAD_PARTS))
    # Misread forecasts have every fault of calibration, and none is worth knowing until they are read rightly.
    if all(each.model != model.name for each in found):
        bias = list(_bias(results, part * _TOTAL_PARTS))
        found += [*bias, *_slope_and_groups(scored, model, columns, part, bias)]
    return [*found, *repeated(loaded)]


def _slope_and_groups(
    scored: ScoredEvents, model: Model, columns: list[Grouping], part: float, bias: list[Finding]
) -> list[Finding]:
    p, rate, mended = scored.forecasts[0], part * _GROUPS_PARTS, None
    if tilt_matters(model.slope):
        mended = straightened(scored.design, p, model.slope, part * _SLOPE_PARTS)
    biased = biased_slices(scored, p, columns, rate)
    if mended is not None:
        beside_tilt = biased_slices(scored, mended, columns, rate)
        if (
            biased
            and groups_explain_tilt(scored.design, p, biased, model.slope, mended, beside_tilt)
            and not _is_tilted(scored.subset(outside(biased)), part * _SLOPE_PARTS)
        ):
            mended = None
        else:
            biased = beside_tilt
    slices = with_tilted(biased, scored, p if mended is None else mended, columns, rate)
    if mended is not None and slices and _tilt_vanishes(model.slope, scored.subset(outside(slices))):
        mended = None
    overall = _certain_misses(scored, model) if mended is None else [_spread(scored, model, mended)]
    found = [*overall, *weak_groups(scored, slices, columns, model.name)]
    if _is_rest_biased(scored, slices, mended, part * _TOTAL_PARTS):
        rest = weak_rest(scored, outside(slices), columns, model.name)
        if all(each.code != rest.cause for each in bias):
            found.append(rest)
    return found


def _is_rest_biased(scored: ScoredEvents, slices: list[Slice], mended: Floats | None, rate: float) -> bool:
    """This is asked only of a report that has a weak group, so it adds nothing to the shared error rate."""
    if not slices:
        return False
    rows = outside(slices)
    if not is_biased(scored, rows, scored.forecasts[0], rate):
        return False
    return mended is None or is_biased(scored, rows, mended, rate)


def _is_tilted(rest: ScoredEvents, rate: float) -> bool:
    slope = Regression(rest.sample(0)).estimate(free_slope=True)
    return tilt_matters(slope) and straightened(rest.design, rest.forecasts[0], slope, rate) is not None


def _tilt_vanishes(slope: Estimate, rest: ScoredEvents) -> bool:
    """A small rest may show no clear tilt only for want of records, so its tilt must also have halved."""
    left = Regression(rest.sample(0)).estimate(free_slope=True)
    if slope.value is None or left.value is None or left.low is None or left.high is None:
        return False
    share_left = tilt(left.value) / tilt(slope.value)
    return share_left < 0 or not tilt_matters(left) or (share_left < 0.5 and left.low <= 1 <= left.high)


def _bias(results: Results, rate: float) -> Iterator[Finding]:
    model = results.models[0]
    gap = (results.prevalence.value or 0) - (model.mean_forecast.value or 0)
    p_value = model.observed_to_expected.p_value
    if p_value is not None and p_value < rate and bias_matters(model, results.prevalence):
        code = "too_low" if gap > 0 else "too_high"
        yield Finding(code=code, severity="problem", model=model.name, added_error=gap * gap)


def _spread(scored: ScoredEvents, model: Model, mended: Floats) -> Finding:
    code = "too_extreme" if (model.slope.value or 0) < 1 else "too_cautious"
    error = scored.design.mean(np.square(mended - scored.forecasts[0]))
    lowest, highest = telling_ends(scored, code)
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
