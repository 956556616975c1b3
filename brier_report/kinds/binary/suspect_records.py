"""Signs in the forecasts and outcomes that the records are not what the parameters say."""

import math
from collections.abc import Iterator

import numpy as np

from brier_report.evidence.evidence import Evidence
from brier_report.kinds.binary.figures import LoadedEvents
from brier_report.results import Finding, Model, Results
from brier_report.stats.repeats import are_repeated, move_together
from brier_report.stats.student import two_sided_p
from brier_report.stats.uncertainty import Codes

_REVERSED_AUC = 0.45
_HIGHEST_IF_MISREAD = 0.01  # what 1 becomes if it is taken for a percentage
_HUNDREDFOLD_TOO_LOW = 20


def misread(results: Results, rate: float) -> Iterator[Finding]:
    """Any model's column can be. Each has two one-sided tests."""
    each_test = rate / (2 * len(results.models))
    for model in results.models:
        if _is_reversed(model, results, each_test):
            yield Finding(code="records_suspect", severity="problem", model=model.name, cause="reversed")
        if results.counts.events > 1 and _is_hundredfold_too_low(model, each_test):
            yield Finding(code="records_suspect", severity="problem", model=model.name, cause="scale")


def _is_hundredfold_too_low(model: Model, rate: float) -> bool:
    ratio = model.observed_to_expected
    is_tiny = 0 < (model.highest_forecast or 0) <= _HIGHEST_IF_MISREAD
    is_clear = ratio.p_value is not None and ratio.p_value < 2 * rate
    return is_tiny and is_clear and (ratio.value or 0) > _HUNDREDFOLD_TOO_LOW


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


def repeated(loaded: LoadedEvents) -> Iterator[Finding]:
    """Records that are taken to be independent, though they share a forecast or a part of their id."""
    scored = loaded.scored.scored
    if scored.design.plan.kind != "independent":
        return
    p, y = scored.forecasts[0], scored.design.y
    if are_repeated(p, y) or any(move_together(y - p, keys) for keys in _id_parts(loaded.evidence)):
        yield Finding(code="records_suspect", severity="caution", cause="repeats")


def _id_parts(evidence: Evidence) -> Iterator[Codes]:
    """A key for each scored record, from each part of a composite id."""
    parts = len(evidence.params.forecasts.id)
    for place in range(1, parts + 1) if parts > 1 else ():
        query = f"SELECT hash(split_part(id, '|', {place})) AS key FROM {evidence.having('scored')}"
        yield np.asarray(evidence.connection.sql(query).fetchnumpy()["key"])
