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
    ratio, relative = ours / theirs, reference / float(theirs)
    residual = loss / float(theirs) - float(ratio) * relative
    relative -= 1
    return difference, design.one_less_ratio(float(1 - ratio), residual, relative)


def log_loss(sample: Sample) -> Estimate:
    """Never clipped: a certain forecast that was wrong makes it infinite."""
    design = sample.design
    likelihood = np.abs(~design.y - sample.p)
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
    counts = sorted({max(1, round(share * design.n)) for share in shares})
    if design.pooled:
        # Along the forecasts, each outcome's loss is already in order, which a stable sort exploits.
        rows = np.concatenate([np.flatnonzero(design.y), np.flatnonzero(~design.y)[::-1]])
        order = rows[np.argsort(-sample.loss[rows], kind="stable")]
        running = np.cumsum(errors[order])
        found = np.interp(counts, np.append(0, np.cumsum(design.w[order])), np.append(0, running)) / running[-1]
    else:
        errors.sort()
        found = np.array([errors[-count:].sum() for count in counts]) / errors.sum()
    return [Concentration(count, float(share)) for count, share in zip(counts, found, strict=True)]
