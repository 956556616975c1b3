"""Student's t and the beta distribution. SciPy's take longer to import than a small report takes to score."""

import math
from functools import lru_cache
from statistics import NormalDist

_NEARLY_NORMAL = 100_000


def two_sided_p(t: float, df: float) -> float:
    """The chance of a value at least as far from 0 as `t`, with `df` degrees of freedom.

    It is the regularised incomplete beta function I(df / (df + t²); df / 2, 1 / 2).

    >>> round(two_sided_p(1, df=1), 9)
    0.5
    """
    t = min(abs(t), 1e150)  # its square must stay finite
    square = t * t
    if df > _NEARLY_NORMAL:
        z = t * (1 - 1 / (4 * df)) / math.sqrt(1 + square / (2 * df))
        return math.erfc(z / math.sqrt(2))
    if t < 1e-20:
        return 1.0
    a, inside = df / 2, square / (df + square)
    log_beta = math.lgamma(a) + math.lgamma(0.5) - math.lgamma(a + 0.5)
    front = math.exp(-a * math.log1p(square / df) + 0.5 * math.log(inside) - log_beta)
    if inside > 1.5 / (a + 2.5):
        return front * _beta_fraction(a, 0.5, df / (df + square)) / a
    return 1 - 2 * front * _beta_fraction(0.5, a, inside)


@lru_cache(maxsize=4096)
def critical_value(level: float, df: float) -> float:
    """The t within which `level` of the distribution lies. The tail is convex, so Newton's steps rise to it."""
    t = NormalDist().inv_cdf((1 + level) / 2)
    if df == math.inf:
        return t
    log_peak = math.lgamma((df + 1) / 2) - math.lgamma(df / 2) - math.log(df * math.pi) / 2
    for _ in range(100):
        density = math.exp(log_peak - (df + 1) / 2 * math.log1p(t * t / df))
        step = (two_sided_p(t, df) - (1 - level)) / (2 * density)
        t += step
        if abs(step) < 1e-9 * t:
            break
    return t


def beta_distribution(x: float, a: float, b: float) -> float:
    """The chance that a Beta(a, b) variable is at most `x`.

    >>> round(beta_distribution(0.5, 2, 1), 9)
    0.25
    """
    if not 0 < x < 1:
        return float(x > 0)
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    front = math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta)
    if x < (a + 1) / (a + b + 2):
        return front * _beta_fraction(a, b, x) / a
    return 1 - front * _beta_fraction(b, a, 1 - x) / b


def _beta_fraction(a: float, b: float, x: float) -> float:
    """The continued fraction of the incomplete beta function, by Lentz's method."""
    upper, lower, result = 1.0, 0.0, 1.0
    for step in range(1, 100_000):
        m = step // 2
        term = x * (-(a + m) * (a + b + m) if step % 2 else m * (b - m)) / ((a + step - 1) * (a + step))
        upper, lower = 1 + term / upper, 1 / (1 + term * lower)
        result *= upper * lower
        if abs(upper * lower - 1) < 1e-15:
            break
    return 1 / result
