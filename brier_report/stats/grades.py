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
        binomial_p=_at_least(events, grade.n, p),
        jeffreys_p=beta_distribution(p, events + 0.5, others + 0.5),
    )


def light(grade: Band, grades: int, level: float, is_simple: bool = True) -> Light | None:
    """Red allows for the number of grades tested, and amber does not. None if the grade cannot be judged.

    Args:
        is_simple: Whether the records are independent and of equal weight.
    """
    p_value = grade.binomial_p if is_simple else _effective_p_value(grade)
    if p_value is None:
        # Dependence only weakens evidence, so what passes as independent passes anyway.
        return "green" if (grade.binomial_p or 0) >= 1 - level else None
    if p_value < (1 - level) / grades:
        return "red"
    return "amber" if p_value < 1 - level else "green"


def _effective_p_value(grade: Band) -> float | None:
    """The binomial test on as many independent records as would give the rate the standard error that it has."""
    rate = grade.rate
    if rate.low is None or not (rate.value and rate.se):
        return None
    size = min(grade.n, rate.value * (1 - rate.value) / rate.se**2)
    return _at_least(rate.value * size, size, grade.mean_forecast or 0.0)


def _at_least(events: float, size: float, p: float) -> float:
    return beta_distribution(p, events, size - events + 1) if events else 1.0
