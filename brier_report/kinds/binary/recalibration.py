"""Whether a recalibration would have helped, judged only on records that its map has not seen."""

from typing import Literal

import numpy as np

from brier_report.base.threads import Helpers
from brier_report.evidence.evidence import Evidence
from brier_report.evidence.manifest import Recalibration
from brier_report.results import Recalibrated, undefined
from brier_report.stats.sample import Sample, Scored
from brier_report.stats.scores import Pair
from brier_report.stats.uncertainty import Floats, holm, verdict


def recalibrated(evidence: Evidence, scored: Scored, position: int, helpers: Helpers) -> list[Recalibrated]:
    methods, history = list[str](evidence.params.recalibrate), evidence.manifest.history
    if not methods or not scored.design.n:
        return []
    # In order of forecast, no fold needs sorting again, and a map is applied ten times as fast.
    order = np.argsort(scored.forecasts[position])
    design, p = scored.design.subset(order), scored.forecasts[position][order]
    past = (
        {fitted.method: fitted for fitted in history.maps.get(evidence.manifest.models[position], [])}
        if history
        else {}
    )
    maps: dict[str, Recalibration | str] = {method: past[method] for method in methods if method in past}
    mapped: dict[str, Floats | str] = {method: maps.apply(past[method], p) for method in maps}
    if others := [method for method in methods if method not in past]:
        if why := design.why_no_error:
            mapped |= dict.fromkeys(others, f"there are {why} to fit it on")
        else:
            sample = Sample(design, p)
            fitting = {method: helpers.start(maps.fit, sample.tally, method) for method in others}
            mapped |= maps.cross_fit(sample, maps.folds(scored.design)[order], others, helpers)
            maps |= {method: part.result() for method, part in fitting.items()}
    scores = []
    for method in methods:
        forecasts = mapped[method]
        if isinstance(forecasts, str):
            scores.append((undefined(forecasts), undefined(forecasts)))
        else:
            refitted = Sample(design, forecasts)
            scores.append((design.average(refitted.loss, "logit"), Pair(refitted, p).difference()))
    found = []
    for method, (brier, gap), p_value in zip(methods, scores, holm([gap.p_value for _, gap in scores]), strict=True):
        source: Literal["history", "cross_fit"] = "history" if method in past else "cross_fit"
        fitted = maps.get(method)
        kept = fitted.model_dump(exclude_defaults=True) if isinstance(fitted, Recalibration) else None
        found.append(Recalibrated(method, source, brier, gap, verdict(gap.value, p_value, design.plan.level), kept))
    return found
