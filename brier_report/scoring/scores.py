"""The Brier score against a reference, the log loss, and where the error lies."""

from fractions import Fraction

import numpy as np

from brier_report.results import Concentration, Estimate, undefined
from brier_report.scoring.sample import Sample
from brier_report.scoring.uncertainty import Design, Floats


def compare(
    design: Design, loss: Floats, reference: Floats, exact: tuple[Fraction, Fraction] | None = None
) -> tuple[Estimate, Estimate]:
    """The paired difference (model minus reference) and the skill, 1 - model / reference."""
    ours, theirs = exact or (design.mean(loss), design.mean(reference))
    difference = design.average(loss - reference, null=0, exact=float(ours - theirs))
    if theirs < 1e-100:
        return difference, undefined("the baseline makes no error")
    ratio = ours / theirs
    return difference, design.estimate(float(1 - ratio), (float(ratio) * reference - loss) / float(theirs))


def log_loss(sample: Sample) -> Estimate:
    """Never clipped: a certain forecast that was wrong makes it infinite."""
    design = sample.design
    likelihood = np.where(design.y, sample.p, 1 - sample.p)
    if wrong := design.count(likelihood == 0):
        return undefined(
            f"it is infinite: {wrong:,} certain {'forecast was' if wrong == 1 else 'forecasts were'} wrong"
        )
    return design.average(0 - np.log(likelihood), "log")


def concentration(sample: Sample, shares: tuple[float, ...] = (0.01, 0.1)) -> list[Concentration]:
    """How much of the error comes from these shares of the records, largest contributions first."""
    design = sample.design
    errors = sample.loss * design.w
    if not errors.any():
        return []
    # Along the forecasts, each outcome's loss is already in order, which a stable sort exploits.
    rows = np.concatenate([np.flatnonzero(design.y), np.flatnonzero(~design.y)[::-1]])
    each = (sample.loss if design.pooled else errors)[rows]
    order = rows[np.argsort(-each, kind="stable" if design.pooled else None)]
    records = np.cumsum(design.w[order]) if design.pooled else np.arange(1, len(order) + 1)
    running = np.cumsum(errors[order])
    counts = sorted({max(1, round(share * design.n)) for share in shares})
    found = np.interp(counts, np.append(0, records), np.append(0, running)) / running[-1]
    return [Concentration(count, float(share)) for count, share in zip(counts, found, strict=True)]
