"""What acting at a threshold would have done. A threshold acts when the forecast is at or above it."""

import numpy as np

from brier_report.results import Curve, Decision, Estimate, undefined
from brier_report.stats.sample import Sample, curve
from brier_report.stats.uncertainty import Flags, Floats


def decide(sample: Sample, at: float, purpose: str | None) -> Decision:
    """The counts, rates and net benefit of acting at a threshold.

    Net benefit is (TP - FP × at / (1 - at)) / W (Vickers and Elkin 2006, doi:10.1177/0272989X06295361).

    Args:
        sample: In ascending order of forecast.
        at: The threshold.
        purpose: The author's words for it.
    """
    design = sample.design
    y, acted = design.y, np.arange(len(sample.p)) >= sample.first_row_at([at])[0]

    def net_benefit(chosen: Flags) -> Estimate:
        if at == 1:
            return undefined("a threshold of 1 gives a false alarm an infinite cost")
        gains = (chosen & y) - (chosen & ~y) * (at / (1 - at))
        mean = design.mean(gains)
        return design.estimate(mean, gains - mean, lumpy=True)

    return Decision(
        at,
        purpose,
        true_positives=design.count(acted & y),
        false_positives=design.count(acted & ~y),
        false_negatives=design.count(~acted & y),
        true_negatives=design.count(~acted & ~y),
        precision=design.proportion(y, acted, "no forecast reaches the threshold"),
        recall=design.proportion(acted, y, "there is no event"),
        specificity=design.proportion(~acted, ~y, "there is no non-event"),
        npv=design.proportion(~y, ~acted, "every forecast reaches the threshold"),
        net_benefit=net_benefit(acted),
        net_benefit_of_all=net_benefit(np.ones(len(y), bool)),
    )


def _grid(reach: float) -> Floats:
    return np.round(np.arange(101) * reach / 100, 12)


def counts(sample: Sample, reach: float) -> tuple[Curve, Curve]:
    """The records with the event, and those without, at or above each threshold up to and including `reach`."""
    at, design = _grid(reach), sample.design
    firsts = sample.first_row_at(at.tolist())
    occupied = np.unique(firsts[firsts < len(sample.p)])

    def from_each_up(chosen: Flags) -> Curve:
        records = chosen * design.w if design.pooled else chosen
        between = np.add.reduceat(records, occupied, dtype=float)
        above = np.append(np.cumsum(between[::-1])[::-1], 0)
        return curve(at, above[np.searchsorted(occupied, firsts)])

    return from_each_up(design.y), from_each_up(~design.y)


def curves(sample: Sample, reach: float) -> tuple[Curve, Curve, Curve]:
    """The Murphy curve, the decision curve, and that of acting on all, for thresholds below `reach`."""
    at = _grid(reach)[:-1]
    places = np.searchsorted(sample.levels.forecast, at)
    hits, alarms = (side[places] / sample.design.total for side in sample.levels.from_here_up)
    rate, odds = sample.design.rate, at / (1 - at)
    murphy = at * alarms + (1 - at) * (rate - hits)
    return curve(at, murphy), curve(at, hits - alarms * odds), curve(at, rate - (1 - rate) * odds)
