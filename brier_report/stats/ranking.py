"""How well forecasts order the records: AUC, average precision, and their curves."""

import math

import numpy as np

from brier_report.results import Curve, Estimate, undefined
from brier_report.stats.events import Events
from brier_report.stats.sample import Sample, curve
from brier_report.stats.uncertainty import Floats

_MOST_POINTS = 160


def auc(sample: Sample) -> Estimate:
    """The share of pairs of an event and a non-event in which the event has the higher forecast. Ties count half.

    For independent records the standard error is that of DeLong, DeLong and Clarke-Pearson (1988, Biometrics 44).
    """
    design = sample.design
    if design.one_class:
        return undefined("every outcome is the same")
    area, influence = _area(sample)
    if influence is None:
        return Estimate(area, why_no_interval=design.why_no_inference)
    return design.estimate(area, influence, "logit", over=[design.y, ~design.y], lumpy=True)


def auc_differences(design: Events, first: Floats, rivals: list[Floats]) -> list[Estimate]:
    """Each rival's AUC less the first model's, with the error of the difference of their influence values."""
    if design.one_class:
        return [undefined("every outcome is the same")] * len(rivals)

    def in_row_order(p: Floats) -> tuple[float, Floats]:
        order, by_row = np.argsort(p), np.zeros(len(p))
        area, influence = _area(Sample(design.subset(order), p[order]))
        if influence is not None:
            by_row[order] = influence
        return area, by_row

    first_area, first_influence = in_row_order(first)
    return [
        design.estimate(area - first_area, influence - first_influence, null=0, over=[design.y, ~design.y], lumpy=True)
        for area, influence in map(in_row_order, rivals)
    ]


def _area(sample: Sample) -> tuple[float, Floats | None]:
    """The AUC, and each row's influence on it unless the rows are too few to give an error."""
    design, levels = sample.design, sample.levels
    events, non_events = levels.from_here_up
    beaten = 1 - (non_events[1:] + levels.non_events / 2) / non_events[0]
    beating = (events[1:] + levels.events / 2) / events[0]
    area = min(1.0, max(0.0, float((levels.events * beaten).sum() / events[0])))
    if design.error_shortage:
        return area, None

    def scale(weight: float, count: int) -> float:
        by_class = count / (count - 1) * (design.n - 1) / design.n if design.units is None else 1
        return design.total / weight * math.sqrt(by_class)

    of_events = levels.rows.by_row((beaten - area) * scale(events[0], design.events))
    of_non_events = levels.rows.by_row((beating - area) * scale(non_events[0], design.n - design.events))
    of_events *= design.y
    of_non_events *= ~design.y
    return area, of_events + of_non_events


def average_precision(sample: Sample) -> Estimate:
    """The sum, over the distinct forecasts, of precision times the gain in recall. It is not interpolated."""
    if sample.design.one_class:
        return undefined("every outcome is the same")
    events, non_events = (side[:-1] for side in sample.levels.from_here_up)
    return Estimate(min(1.0, float((sample.levels.events * events / (events + non_events)).sum() / events[0])))


def curves(sample: Sample) -> tuple[Curve | None, Curve | None]:
    """The ROC and precision-recall curves, with points spread evenly along the first."""
    if sample.design.one_class:
        return None, None
    events, non_events = (side[::-1] for side in sample.levels.from_here_up)
    shown = np.arange(len(events))
    if len(shown) > _MOST_POINTS:
        path = events / events[-1] + non_events / non_events[-1]
        shown = np.unique(np.searchsorted(path, np.linspace(0, 2, _MOST_POINTS)))
    hits, alarms = events[shown], non_events[shown]
    recall = hits / events[-1]
    return curve(alarms / non_events[-1], recall), curve(recall[1:], hits[1:] / (hits[1:] + alarms[1:]))
