"""What is written once for every kind of forecast: a loss for each record, and two forecasts' losses compared."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from brier_report.results import Estimate, undefined
from brier_report.stats.claims import agreeing, confirmed
from brier_report.stats.uncertainty import Design, Floats, Index

Forecast = Floats | float  # one for each row, or one for all. A kind decides what a row's forecast is


class Losses(ABC):
    """One model's forecasts of some rows, with their outcomes."""

    design: Design
    worst_loss: ClassVar[float] = 1

    @property
    @abstractmethod
    def loss(self) -> Floats:
        """Each row's."""

    @abstractmethod
    def loss_of(self, other: Forecast) -> Floats:
        """The loss that another forecast would have had on each row."""

    @abstractmethod
    def own_rate(self) -> Forecast:
        """The constant that scores best on these rows."""

    @abstractmethod
    def p_value_if_equal(self, other: Forecast) -> float:
        """How likely the outcomes are to favour one side as much as they do, if the two forecasts are equally good."""

    def score(self, loss: Floats, exact: Fraction | None = None) -> Estimate:
        """The mean of a loss, with an interval that stays within its range."""
        return self.design.average(loss, "logit", exact, self.worst_loss)

    def error_shares(self, counts: list[int]) -> Floats:
        """The share of the error that comes from each of these numbers of records, largest contributions first."""
        errors = np.sort(self.loss * self.design.w)
        return np.array([errors[-count:].sum() / errors.sum() for count in counts])


class Scored(ABC):
    """A row for each record. `forecasts` holds the models, then the baseline columns."""

    design: Design
    forecasts: list[Floats]

    @abstractmethod
    def subset(self, index: Index) -> Self: ...

    @abstractmethod
    def rows(self, position: int) -> Losses:
        """One model's forecasts, in the records' order."""

    def sample(self, position: int) -> Losses:
        """The same, in whatever order and pooling suits the kind's own statistics."""
        return self.rows(position)


@dataclass(frozen=True)
class Pair:
    """A model's forecasts and a reference's, on the same rows."""

    ours: Losses
    theirs: Forecast

    @cached_property
    def their_loss(self) -> Floats:
        return self.ours.loss_of(self.theirs)

    def difference(self, exact: Fraction | None = None) -> Estimate:
        """The model's score minus the reference's. `exact` is its value, where exact arithmetic has given it."""
        design, gaps = self.ours.design, self.ours.loss - self.their_loss
        mean = design.mean(gaps)
        found = design.estimate(mean if exact is None else float(exact), gaps - mean, null=0)
        if found.p_value is None:
            return found
        return confirmed(found, 0, self.ours.p_value_if_equal(self.theirs), design.plan.level)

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
