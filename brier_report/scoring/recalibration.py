"""Fit a map from forecasts to event rates, apply it, and try it on records that it has not seen."""

import numpy as np

from brier_report.manifest import Recalibration
from brier_report.scoring import isotonic
from brier_report.scoring.logistic import Line, Regression, logit
from brier_report.scoring.sample import Sample, Scored, scrambled
from brier_report.scoring.uncertainty import Codes, Design, Flags, Floats

FOLDS = 5


def fit(sample: Sample, method: str) -> Recalibration | str:
    """The map, or why there is none."""
    if method == "isotonic":
        forecasts, rates = isotonic.fit(sample.levels).knots()
        return Recalibration(method=method, forecasts=forecasts.tolist(), rates=rates.tolist())
    line = Regression(sample).line(free_slope=True)
    return line if isinstance(line, str) else Recalibration(method=method, intercept=line.intercept, slope=line.slope)


def apply(fitted: Recalibration, p: Floats) -> Floats:
    """Platt leaves forecasts of 0 and 1 as they are. Isotonic is linear between its knots and flat beyond them."""
    if fitted.intercept is None or fitted.slope is None:
        return np.where(np.isnan(p), p, np.interp(p, fitted.forecasts, fitted.rates))
    mapped, uncertain = p.copy(), (p > 0) & (p < 1)
    mapped[uncertain] = Line(fitted.intercept, fitted.slope).rates(logit(p[uncertain]))
    return mapped


def cross_fit(scored: Scored, position: int, methods: list[str]) -> dict[str, Floats | str]:
    """For each method, every record's forecast under a map fitted to the other folds; or why there is none."""
    p, fold_of = scored.forecasts[position], folds(scored.design)
    own = Scored(scored.design, [p])
    found: dict[str, Floats | str] = {method: np.empty(len(p)) for method in methods}
    for fold in np.flatnonzero(np.bincount(fold_of)):
        held = np.flatnonzero(fold_of == fold)
        others = np.flatnonzero(_apart_from(scored.design, held))
        if not len(others):
            return dict.fromkeys(methods, "every other record’s window overlaps one fold")
        training = own.subset(others).sample(0)
        for method, mapped in found.items():
            if isinstance(mapped, str):
                continue
            fitted = fit(training, method)
            if isinstance(fitted, str):
                found[method] = f"in one fold, {fitted}"
            else:
                mapped[held] = apply(fitted, p[held])
    return found


def _apart_from(design: Design, held: Codes) -> Flags:
    """The rows that may train a fold's map. A window that overlaps the fold's would share its outcomes."""
    if design.plan.kind == "serial" and design.units is not None:
        dates, gap = design.units[held], design.plan.overlap - 1e-9
        apart: Flags = (design.units <= dates.min() - gap) | (design.units >= dates.max() + gap)
        return apart
    apart = np.ones(len(design.y), bool)
    apart[held] = False
    return apart


def folds(design: Design) -> Codes:
    """A cluster stays in one fold. Serial records are cut into runs of dates."""
    units = np.arange(len(design.y)) if design.units is None else design.units
    if design.plan.kind == "serial":
        return units * FOLDS // (int(units.max()) + 1)
    shuffled = np.argsort(scrambled(np.arange(int(units.max()) + 1)))
    return (shuffled % FOLDS)[units]
