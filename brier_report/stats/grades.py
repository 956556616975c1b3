"""The back-test of a rating grade: whether it had more events than its forecast allows."""

from dataclasses import replace
from typing import Literal

from brier_report.results import Band
from brier_report.stats.student import beta_distribution

Light = Literal["green", "amber", "red"]


def tested(grade: Band) -> Band:
    """With two one-sided p-values for d events in n independent records, at their mean forecast p.

    The binomial one is P(X ≥ d). Jeffreys' is the Beta(d + ½, n - d + ½) distribution function at p.
    """
    p, events, others = grade.mean_forecast or 0.0, grade.events, grade.n - grade.events
    return replace(
        grade,
        binomial_p=beta_distribution(p, events, others + 1) if events else 1.0,
        jeffreys_p=beta_distribution(p, events + 0.5, others + 0.5),
    )


def light(binomial_p: float, grades: int, level: float) -> Light:
    """Red allows for the number of grades tested, and amber does not.

    >>> light(0.2, 5, 0.95), light(0.04, 5, 0.95), light(0.009, 5, 0.95)
    ('green', 'amber', 'red')
    """
    if binomial_p < (1 - level) / grades:
        return "red"
    return "amber" if binomial_p < 1 - level else "green"
