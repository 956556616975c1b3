"""The back-test of a rating grade: whether it had more events than its forecast allows."""

from dataclasses import replace
from typing import Literal

from brier_report.results import Band
from brier_report.stats.calibration import band
from brier_report.stats.events import Events
from brier_report.stats.sample import Sample
from brier_report.stats.student import beta_distribution

Light = Literal["green", "amber", "red"]


def tested(grade: Band) -> Band:
    """With two one-sided p-values for d events in n independent records, at their mean forecast p.

    The binomial one is P(X ≥ d). Jeffreys' is the Beta(d + ½, n - d + ½) distribution function at p.
    """
    p, events, others = grade.mean_forecast or 0.0, grade.events, grade.n - grade.events
    return replace(
        grade,
        binomial_p=_at_least(events, grade.n, p),
        jeffreys_p=beta_distribution(p, events + 0.5, others + 0.5),
    )


def back_tested(part: Sample, whole: Events, name: str) -> Band:
    """The grade `name`, whose rows of `whole` are `part`.

    Under weights or dependence its light takes one side of a segment's test, which holds however few the events.
    """
    grade, plan = band(part, whole, float(part.p[0]), float(part.p[-1]), name), whole.plan
    if not plan.weighted:  # the usual tests count records, which under weights do not stand for the population
        grade = tested(grade)
    if plan.is_simple:
        return replace(grade, light_p=grade.binomial_p)
    is_surplus = part.design.rate > (grade.mean_forecast or 0)
    # Two sides are capped at 1, which hides how far above a half the one side is.
    return replace(grade, light_p=part.bias_p_value / 2 if is_surplus and part.bias_p_value < 1 else 1.0)


def light(p_value: float, grades: int, level: float) -> Light:
    """Red allows for the number of grades tested, and amber does not."""
    if p_value < (1 - level) / grades:
        return "red"
    return "amber" if p_value < 1 - level else "green"


def _at_least(events: float, size: float, p: float) -> float:
    return beta_distribution(p, events, size - events + 1) if events else 1.0
