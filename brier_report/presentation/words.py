"""Figures and lists as the reports and the terminal write them."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple, Protocol

from brier_report.base.text import joined, named
from brier_report.results import BaselineKind, Bounds, Comparison, Estimate, Finding, Model, Verdict
from brier_report.stats.shortages import Shortage

NOT_STATED = "not stated"
ABSENT = "–"
AFTER_THE_FACT = "fitted after the fact"
READINGS: dict[Verdict | None, str] = {
    "lower": "Lower error",
    "higher": "Higher error",
    "unclear": "No clear difference",
    None: ABSENT,
}
FAULTS = {"too_low": "too low", "too_high": "too high", "too_extreme": "too extreme", "too_cautious": "too cautious"}

_PERIODS = {r"\d{4}-\d\d-\d\d": "on", r"\d{4}-W\d\d": "in week", r"\d{4}(-\d\d|-Q\d)?": "in"}
_MOST_EXTRA_DIGITS = 20
_SHORTAGES = {each.words for each in Shortage}  # these are things, where the other causes are whole clauses


class Format(Protocol):
    """Writes a figure, with `more` digits than it usually has."""

    def __call__(self, value: float | None, *, more: int = 0) -> str: ...


class Convention(NamedTuple):
    """What a kind of forecast calls its score, and the worst that it can be."""

    name: str
    worst: int

    def __str__(self) -> str:
        return f"{self.name} convention: 0 is perfect, {self.worst} is the worst"


def _minus(text: str) -> str:
    return text.replace("-", "−")


def score(value: float | None, *, more: int = 0) -> str:
    """Four decimals, and more where those would leave under three digits."""
    if value is None:
        return ABSENT
    if value and not 1e-12 <= abs(value) < 1e6:
        return _minus(f"{value:.{2 + more}e}")
    places = 4 if not value or abs(value) >= 0.001 else 2 - math.floor(math.log10(abs(value)))
    return _minus(f"{value + 0:.{places + more}f}")


def signed(value: float | None, *, more: int = 0) -> str:
    return ("+" if value and value > 0 else "") + score(value, more=more)


def _fixed(value: float | None, places: int) -> str:
    if value is None:
        return ABSENT
    return _minus(f"{value:.2e}" if abs(value) >= 1e6 and places else f"{round(value, places) + 0:,.{places}f}")


def ratio(value: float | None, *, more: int = 0) -> str:
    return _fixed(value, 2 + more)


def area(value: float | None, *, more: int = 0) -> str:
    return _fixed(value, 3 + more)


def percent(value: float | None, *, more: int = 0) -> str:
    """Rounding never turns a little into none, or nearly all into all."""
    if value is None:
        return ABSENT
    if 1e-7 < abs(value) < 0.005:
        return _minus(f"{100 * value:.{1 + more - math.floor(math.log10(abs(100 * value)))}f}%")
    return ">99.9%" if 0.9995 <= value < 1 and not more else f"{_fixed(100 * value, 1 + more)}%"


def amount(value: float | None, *, more: int = 0) -> str:
    return _fixed(value, (0 if value and abs(value) >= 1000 else 1) + more)


def bearing_out(write: Format, figures: Sequence[float | None], marks: Sequence[float]) -> Format:
    """`write`, with as many digits as a reader needs to see on which side of each mark each figure lies."""
    known = [figure for figure in figures if figure is not None]
    for more in range(_MOST_EXTRA_DIGITS):
        if all(_side(_as_read(write(each, more=more)), mark) == _side(each, mark) for each in known for mark in marks):
            break
    return partial(write, more=more)


def told_apart(one: float | None, other: float | None, write: Format = score) -> tuple[str, str]:
    """Two figures, which look equal only if they are."""
    if one is not None and other is not None and not math.isclose(one, other, rel_tol=1e-12):
        write = bearing_out(write, [one, other], [(one + other) / 2])
    return write(one), write(other)


def against(one: float | None, other: float | None, write: Format = score, word: str = "against") -> str:
    return f" {word} ".join(told_apart(one, other, write))


def _side(figure: float, mark: float) -> int:
    return (figure > mark) - (figure < mark)


def _as_read(text: str) -> float:
    number = float(text.strip(">%").replace("−", "-").replace(",", ""))
    return number / 100 if text.endswith("%") else number


def plain(value: float, digits: int = 10) -> str:
    return _minus(f"{value:.{digits}g}")


def level_name(level: float) -> str:
    return f"{plain(100 * level)}%"


def p_value(value: float | None) -> str:
    if value is None:
        return ABSENT
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def exact(value: float | None, fraction: str | None) -> str:
    """A score as a fraction too, where that is short enough to help."""
    numerator, slash, denominator = (fraction or "").partition("/")
    if not slash or len(denominator) > 4:
        return score(value)
    return f"{_minus(numerator)}/{denominator} ({score(value)})"


def _beside(estimate: Estimate, write: Format, mark: float | None) -> Format:
    return write if mark is None else bearing_out(write, [estimate.low, estimate.high], [mark])


def interval(estimate: Estimate, write: Format = score, mark: float | None = None) -> str:
    """`mark` is the value that a claim holds the interval against, here and in the two functions below."""
    write = _beside(estimate, write, mark)
    return "" if estimate.low is None else f"{write(estimate.low)} to {write(estimate.high)}"


def stacked(estimate: Estimate, write: Format = score, mark: float | None = None) -> str:
    """For a table: the value, with its interval on a second line."""
    write = _beside(estimate, write, mark)
    return f"{write(estimate.value)}\n{interval(estimate, write)}".strip()


def in_prose(estimate: Estimate, write: Format = score, mark: float | None = None) -> str:
    if estimate.value is None:
        return f"undefined, because {estimate.why}"
    write = _beside(estimate, write, mark)
    return write(estimate.value) + (f" ({span})" if (span := interval(estimate, write)) else "")


def any_of(names: Iterable[str]) -> str:
    return joined([named(name) for name in names], "or")


def baseline_label(name: str, kind: BaselineKind) -> str:
    return f"{name}, {AFTER_THE_FACT}" if kind == "own_rate" else name


def missing_intervals(estimates: Iterable[Estimate]) -> str:
    """A sentence on why some of a table's figures have no interval, or nothing."""
    causes = dict.fromkeys(each.why_no_interval for each in estimates if each.why_no_interval)
    phrases = [f"there are {cause}" if cause in _SHORTAGES else cause for cause in causes]
    return f" A figure has no interval where {joined(phrases, 'or')}." if phrases else ""


def cohort_name(key: Mapping[str, str]) -> str:
    return ", ".join(f"{column} = {value}" for column, value in key.items()) or "All records"


def when_issued(finding: Finding, issued_at: str | None) -> str | None:
    """As in: issued on 2026-04-15. It is None unless the group is a period of `issued_at`, the column of dates."""
    where = finding.where or {}
    period = where.get(issued_at or "")
    if len(where) > 1 or not isinstance(period, str):
        return None
    return next((f"issued {word} {period}" for form, word in _PERIODS.items() if re.fullmatch(form, period)), None)


def group_name(finding: Finding, issued_at: str | None) -> str:
    """As in: channel “app” and age 30 to under 45."""
    if when := when_issued(finding, issued_at):
        return f"forecasts {when}"
    return joined([f"{column} {_group_value(value)}" for column, value in (finding.where or {}).items()])


def _group_value(value: str | Bounds) -> str:
    if isinstance(value, str):
        return named(value)
    if value.low is None:
        return f"under {plain(value.high or 0)}"
    return f"{plain(value.low)} or more" if value.high is None else f"{plain(value.low)} to under {plain(value.high)}"


def compared(model: Model, baseline: Comparison, as_fractions: bool) -> tuple[str, str, str]:
    """The two scores and the size of their gap. Fractions help only where both are short."""
    ours, theirs, gap = model.brier.value, baseline.brier.value, abs(baseline.difference.value or 0)
    fractions = (model.brier_exact, baseline.brier_exact)
    if not (as_fractions and all(each and len(each.partition("/")[2]) <= 2 for each in fractions)):
        return *told_apart(ours, theirs), score(gap)
    size = exact(gap, (baseline.difference_exact or "").lstrip("-"))
    return exact(ours, model.brier_exact), exact(theirs, baseline.brier_exact), size
