"""What only forecasts of one event can show: their calibration, their weak groups, and signs of misread records."""

import math
from collections.abc import Iterator

import numpy as np

from brier_report.kinds.binary.figures import LoadedEvents
from brier_report.kinds.binary.portions import ends
from brier_report.kinds.binary.weak_groups import groupings, weak_groups
from brier_report.results import Finding, Model, Results
from brier_report.stats.claims import outcomes_p_value
from brier_report.stats.logistic import Line, logit
from brier_report.stats.repeats import are_repeated
from brier_report.stats.sample import ScoredEvents
from brier_report.stats.slices import matched
from brier_report.stats.student import two_sided_p
from brier_report.stats.uncertainty import Floats

# How the tests split their error rate.
_TOTAL_PARTS, _SLOPE_PARTS, _ORDER_PARTS, _GROUPS_PARTS = 3, 2, 1, 6

# Smaller gaps are no problem, however clear.
_LEAST_SHIFT = math.log(1.1)  # of the odds
_LEAST_TILT = math.log(1.1)  # of the slope
_LEAST_CERTAIN_MISSES = 0.01  # of the records
_FEWEST_CERTAIN_MISSES = 3
_REVERSED_AUC = 0.45

_HIGHEST_IF_MISREAD = 0.01  # what 1 becomes if it is taken for a percentage
_HUNDREDFOLD_TOO_LOW = 20


def findings(loaded: LoadedEvents, results: Results, rate: float) -> list[Finding]:
    scored, model = loaded.scored.scored, results.models[0]
    if model.brier.value is None:
        return []
    columns = groupings(loaded)
    part = rate / (_TOTAL_PARTS + _SLOPE_PARTS + _ORDER_PARTS + (_GROUPS_PARTS if columns else 0))
    misread = list(_misread(results, part * _ORDER_PARTS))
    found = [*misread, *_bias(results, part * _TOTAL_PARTS)]
    chances = scored.forecasts[0]
    if (tilted := _tilted(scored, model, part * _SLOPE_PARTS)) is not None:
        if not any(each.cause == "reversed" and each.model == model.name for each in misread):
            found.append(_spread(scored, model, tilted))
        chances = tilted
    if not any(each.code == "too_extreme" for each in found):
        found += _certain_misses(scored, model)
    if columns:
        found += weak_groups(scored, chances, columns, part * _GROUPS_PARTS, model.name)
    if scored.design.plan.kind == "independent" and are_repeated(scored.forecasts[0], scored.design.y):
        found.append(Finding(code="records_suspect", severity="caution", cause="repeats"))
    return found


def _is_biased(model: Model, rate: float) -> bool:
    p_value = model.observed_to_expected.p_value
    return p_value is not None and p_value < rate


def _bias(results: Results, rate: float) -> Iterator[Finding]:
    model = results.models[0]
    gap = (results.prevalence.value or 0) - (model.mean_forecast.value or 0)
    # The intercept leaves out forecasts of 0 and 1, so with any of those the odds of the totals are compared.
    shift = None if model.certain_forecasts else model.intercept.value
    if shift is None:
        rates = np.clip([results.prevalence.value or 0, model.mean_forecast.value or 0], 1e-15, 1 - 1e-15)
        shift = float(np.ptp(logit(rates)))
    if _is_biased(model, rate) and abs(shift) >= _LEAST_SHIFT:
        code = "too_low" if gap > 0 else "too_high"
        yield Finding(code=code, severity="problem", model=model.name, added_error=gap * gap)


def _tilted(scored: ScoredEvents, model: Model, rate: float) -> Floats | None:
    """The forecasts with their slope put right and their bias left in, if the slope is clearly and materially off."""
    slope, shift = model.slope.value, model.intercept.value
    if slope is None or shift is None or model.slope.p_value is None or model.slope.p_value >= rate:
        return None
    if slope > 0 and abs(math.log(slope)) < _LEAST_TILT:
        return None
    p = scored.forecasts[0]
    uncertain = (p > 0) & (p < 1)
    design, x = scored.design.subset(uncertain), logit(p[uncertain])
    shifted = Line(shift, 1).rates(x)
    information = shifted * (1 - shifted)
    centre = design.mean(information * x) / design.mean(information)
    if outcomes_p_value(design, shifted, x - centre) >= rate:
        return None
    return matched(Line((1 - slope) * centre, slope), design, p[uncertain], design.mean(p[uncertain])).mapped(p)


def _spread(scored: ScoredEvents, model: Model, tilted: Floats) -> Finding:
    code = "too_extreme" if (model.slope.value or 0) < 1 else "too_cautious"
    error = scored.design.mean(np.square(tilted - scored.forecasts[0]))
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


def _misread(results: Results, rate: float) -> Iterator[Finding]:
    """Any model's column can be misread. Each has two tests."""
    each_test = rate / (2 * len(results.models))
    for model in results.models:
        if _is_reversed(model, results, each_test):
            yield Finding(code="records_suspect", severity="problem", model=model.name, cause="reversed")
        is_tiny = 0 < (model.highest_forecast or 0) <= _HIGHEST_IF_MISREAD
        is_far_too_low = (model.observed_to_expected.value or 0) > _HUNDREDFOLD_TOO_LOW and results.counts.events > 1
        if is_tiny and is_far_too_low and _is_biased(model, 2 * each_test):
            yield Finding(code="records_suspect", severity="problem", model=model.name, cause="scale")


def _is_reversed(model: Model, results: Results, rate: float) -> bool:
    area, uncertainty = model.auc.value, results.uncertainty
    if area is None or area > _REVERSED_AUC or uncertainty.degrees_of_freedom is None:
        return False
    if not area:
        return True
    if not model.auc.se or model.auc.high is None or model.auc.high >= 0.5:
        return False
    classes = uncertainty.effective_events, uncertainty.effective_non_events
    fewest = min(uncertainty.event_units, uncertainty.non_event_units, *filter(None, classes))
    t = math.log(area / (1 - area)) * area * (1 - area) / model.auc.se
    return two_sided_p(t, min(uncertainty.degrees_of_freedom, fewest - 1)) < 2 * rate
