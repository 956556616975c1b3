"""Figures and lists as the reports and the terminal write them."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence

from brier_report.results import Estimate

NOT_STATED = "not stated"
ABSENT = "–"

Format = Callable[[float | None], str]

_SMALL_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def _minus(text: str) -> str:
    return text.replace("-", "−")


def score(value: float | None) -> str:
    """Four decimals, and more where those would leave under three digits."""
    if value is None:
        return ABSENT
    if value and not 1e-7 <= abs(value) < 1e6:
        return _minus(f"{value:.2e}")
    places = 4 if not value or abs(value) >= 0.001 else 2 - math.floor(math.log10(abs(value)))
    return _minus(f"{value + 0:.{places}f}")


def signed(value: float | None) -> str:
    return f"+{score(value)}" if value and value > 0 else score(value)


def ratio(value: float | None, places: int = 2) -> str:
    if value is None:
        return ABSENT
    return _minus(f"{value:.2e}" if abs(value) >= 1e6 and places else f"{round(value, places) + 0:,.{places}f}")


def area(value: float | None) -> str:
    return ratio(value, 3)


def percent(value: float | None) -> str:
    """Rounding never turns a little into none, or nearly all into all."""
    if value is None:
        return ABSENT
    if 1e-7 < abs(value) < 0.005:
        return _minus(f"{100 * value:.{1 - math.floor(math.log10(abs(100 * value)))}f}%")
    return ">99.9%" if 0.9995 <= value < 1 else f"{ratio(100 * value, 1)}%"


def amount(value: float | None) -> str:
    return ratio(value, 0 if value and abs(value) >= 1000 else 1)


def plain(value: float) -> str:
    return _minus(f"{value:.10g}")


def level_name(level: float) -> str:
    return f"{plain(100 * level)}%"


def p_value(value: float | None) -> str:
    return ABSENT if value is None else "<0.001" if value < 0.001 else f"{value:.3f}"


def exact(value: float | None, fraction: str | None) -> str:
    """A score as a fraction too, where that is short enough to help."""
    numerator, slash, denominator = (fraction or "").partition("/")
    if not slash or len(denominator) > 4:
        return score(value)
    return f"{_minus(numerator)}/{denominator} ({score(value)})"


def interval(estimate: Estimate, write: Format = score) -> str:
    return "" if estimate.low is None else f"{write(estimate.low)} to {write(estimate.high)}"


def stacked(estimate: Estimate, write: Format = score) -> str:
    """For a table: the value, with its interval on a second line."""
    return f"{write(estimate.value)}\n{interval(estimate, write)}".strip()


def in_prose(estimate: Estimate, write: Format = score) -> str:
    if estimate.value is None:
        return f"undefined, because {estimate.why}"
    return write(estimate.value) + (f" ({span})" if (span := interval(estimate, write)) else "")


def counted(number: int, noun: str, spelt: bool = False) -> str:
    figure = _SMALL_NUMBERS[number] if spelt and number < len(_SMALL_NUMBERS) else f"{number:,}"
    return f"{figure} {noun}{'' if number == 1 else 's'}"


def are(number: int, noun: str) -> str:
    return f"{counted(number, noun)} {'is' if number == 1 else 'are'}"


def named(text: str) -> str:
    return f"“{text}”"


def joined(items: Sequence[str], last: str = "and", most: int = 12) -> str:
    shown = list(items) if len(items) <= most else [*items[:most], f"{len(items) - most:,} more"]
    return f" {last} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "?", "!")) else ".")


def missing_intervals(estimates: Iterable[Estimate]) -> str:
    """A sentence on why some of a table's figures have no interval, or nothing."""
    causes = dict.fromkeys(each.why_no_interval for each in estimates if each.why_no_interval)
    phrases = [f"there are {cause}" if cause.startswith("fewer") else cause for cause in causes]
    return f" A figure has no interval where {joined(phrases, 'or')}." if phrases else ""


def cohort_name(key: Mapping[str, str]) -> str:
    return ", ".join(f"{column} = {value}" for column, value in key.items()) or "All records"
