"""Maps from forecasts to event rates, and whether one would have helped on records that it has not seen."""

from collections import ChainMap
from typing import Literal

import numpy as np

from brier_report.base.threads import Task, results_of
from brier_report.evidence.evidence import Evidence
from brier_report.evidence.manifest import Recalibration
from brier_report.results import Recalibrated, undefined
from brier_report.stats import isotonic
from brier_report.stats.logistic import Line, fit_line
from brier_report.stats.losses import Pair
from brier_report.stats.sample import Sample, ScoredEvents, Tally, scrambled
from brier_report.stats.stretches import Stretches
from brier_report.stats.uncertainty import Codes, Design, Flags, Floats, holm, verdict

FOLDS = 5


def recalibrated(evidence: Evidence, scored: ScoredEvents, position: int) -> list[Recalibrated]:
    methods, history = list[str](evidence.params.recalibrate), evidence.manifest.history
    if not methods or not scored.design.n:
        return []
    # In order of forecast, no fold needs sorting again, and a map is applied ten times as fast.
    order = np.argsort(scored.forecasts[position])
    design, p = scored.design.subset(order), scored.forecasts[position][order]
    past_maps = history.maps.get(evidence.manifest.models[position], []) if history else []
    past = {fitted.method: fitted for fitted in past_maps}
    maps: dict[str, Recalibration | str] = {method: past[method] for method in methods if method in past}
    mapped: dict[str, Floats | str] = {method: apply(past[method], p) for method in maps}
    if others := [method for method in methods if method not in past]:
        if design.error_shortage:
            mapped |= dict.fromkeys(others, f"there are {design.error_shortage.words} to fit it on")
        else:
            sample = Sample(design, p)
            fitting = {method: Task(fit, sample.tally, method) for method in others}
            mapped |= cross_fit(sample, folds(scored.design)[order], others)
            maps |= {method: part.result() for method, part in fitting.items()}
    scores = []
    for method in methods:
        forecasts = mapped[method]
        if isinstance(forecasts, str):
            scores.append((undefined(forecasts), undefined(forecasts)))
        else:
            refitted = Sample(design, forecasts)
            scores.append((refitted.score(refitted.loss), Pair(refitted, p).difference()))
    found = []
    for method, (brier, gap), p_value in zip(methods, scores, holm([gap.p_value for _, gap in scores]), strict=True):
        source: Literal["history", "cross_fit"] = "history" if method in past else "cross_fit"
        fitted = maps.get(method)
        kept = fitted.model_dump(exclude_defaults=True) if isinstance(fitted, Recalibration) else None
        found.append(Recalibrated(method, source, brier, gap, verdict(gap.value, p_value, design.plan.level), kept))
    return found


def fit(tally: Tally, method: str) -> Recalibration | str:
    """The map, or why there is none."""
    if method == "isotonic":
        forecasts, rates = isotonic.fit(tally.in_levels()).knots()
        return Recalibration(method=method, forecasts=forecasts.tolist(), rates=rates.tolist())
    line = fit_line(tally, free_slope=True)
    return line if isinstance(line, str) else Recalibration(method=method, intercept=line.intercept, slope=line.slope)


def apply(fitted: Recalibration, p: Floats) -> Floats:
    """Platt leaves forecasts of 0 and 1 as they are. Isotonic is linear between its knots and flat beyond them."""
    if fitted.intercept is None or fitted.slope is None:
        return np.where(np.isnan(p), p, np.interp(p, fitted.forecasts, fitted.rates))
    return Line(fitted.intercept, fitted.slope).mapped(p)


def cross_fit(sample: Sample, fold_of: Codes, methods: list[str]) -> dict[str, Floats | str]:
    """For each method, every record's forecast under a map fitted to the other folds; or why there is none."""
    p, whole, equal = sample.p, sample.tally, Stretches.of(sample.p)
    distinct = equal.firsts(p)

    def tally_of(chosen: Flags) -> Tally:
        if equal.are_single_rows:
            return whole.subset(np.flatnonzero(chosen))
        tally = Tally(distinct, equal.sums(whole.events * chosen), equal.sums(whole.non_events * chosen))
        return tally.subset(np.flatnonzero(tally.weight > 0))

    def hold_out(is_held: Flags) -> dict[str, str] | None:
        """Map one fold's forecasts, and say why any method could not. None if no record is left to fit on."""
        held, training = np.flatnonzero(is_held), tally_of(_apart_from(sample.design, is_held))
        if not len(training.forecast):
            return None
        failures = {}
        for method in methods:
            if isinstance(fitted := fit(training, method), str):
                failures[method] = f"in one fold, {fitted}"
            else:
                mapped[method][held] = apply(fitted, p[held])
        return failures

    mapped = {method: np.empty(len(p)) for method in methods}
    failures = results_of([Task(hold_out, is_held) for fold in range(FOLDS) if (is_held := fold_of == fold).any()])
    if None in failures:
        return dict.fromkeys(methods, "every other record’s window overlaps one fold")
    first_failures = ChainMap(*filter(None, failures))
    return {method: first_failures.get(method, mapped[method]) for method in methods}


def _apart_from(design: Design, is_held: Flags) -> Flags:
    """The rows that may train a fold's map. A window that overlaps the fold's would share its outcomes."""
    if design.plan.kind == "serial" and design.units is not None:
        dates, gap = design.units.compress(is_held), design.plan.overlap - 1e-9
        apart: Flags = (design.units <= dates.min() - gap) | (design.units >= dates.max() + gap)
        return apart
    return ~is_held


def folds(design: Design) -> Codes:
    """A cluster stays in one fold. Serial records are cut into stretches of dates."""
    units = np.arange(len(design.w)) if design.units is None else design.units
    if design.plan.kind == "serial":
        return (units * FOLDS // (int(units.max()) + 1)).astype(np.int8)
    shuffled = np.argsort(scrambled(np.arange(int(units.max()) + 1)))
    return (shuffled % FOLDS).astype(np.int8)[units]
