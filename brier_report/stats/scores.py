"""The Brier score against a reference, the log loss, and where the error lies."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from brier_report.results import Concentration, Estimate, undefined
from brier_report.stats.claims import agreeing, confirmed, outcomes_p_value
from brier_report.stats.sample import Sample, squared_errors
from brier_report.stats.uncertainty import Floats


@dataclass(frozen=True)
class Pair:
    """A model's forecasts and a reference's, on the same rows."""

    ours: Sample
    theirs: Floats | float

    @cached_property
    def their_loss(self) -> Floats:
        return squared_errors(self.theirs, self.ours.design.y)

    def difference(self, exact: Fraction | None = None) -> Estimate:
        """The model's score minus the reference's. `exact` is its value, where exact arithmetic has given it."""
        design, p = self.ours.design, self.ours.p
        found = design.average(self.ours.loss - self.their_loss, null=0, exact=None if exact is None else float(exact))
        if found.p_value is None:
            return found
        # The two are equally good on a record whose true chance lies midway between them.
        midway = p + self.theirs
        midway /= 2
        return confirmed(found, 0, outcomes_p_value(design, midway, self.theirs - p), design.plan.level)

    def skill(self, exact: tuple[Fraction, Fraction] | None = None) -> Estimate:
        """1 - the model's score / the reference's."""
        design, loss = self.ours.design, self.ours.loss
        ours, theirs = exact or (design.mean(loss), design.mean(self.their_loss))
        if theirs < 1e-100:
            return undefined("the baseline makes no error")
        ratio, relative = ours / theirs, self.their_loss / float(theirs)
        residual = loss / float(theirs) - float(ratio) * relative
        relative -= 1
        return design.one_less_ratio(float(1 - ratio), residual, relative)

    def compare(self, exact: tuple[Fraction, Fraction] | None = None) -> tuple[Estimate, Estimate]:
        """The difference and the skill, whose intervals exclude 0 together."""
        difference, skill = self.difference(exact[0] - exact[1] if exact else None), self.skill(exact)
        if difference.p_value is None:
            return difference, skill
        return difference, agreeing(skill, 0, difference.p_value, self.ours.design.plan.level, highest=1)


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
