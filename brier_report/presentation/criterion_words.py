"""A criterion's limits, value and result in words. The report and the terminal share them."""

from brier_report.base.text import joined, named
from brier_report.presentation.words import ABSENT, bearing_out, plain, score
from brier_report.results import Judgement

RESULTS = {"met": "met", "not_met": "not met", "undetermined": "undetermined"}


def required(judged: Judgement) -> str:
    return joined([f"{words} {plain(limit, digits=15)}" for words, limit in _limits(judged).items()])


def found(judged: Judgement) -> str:
    if judged.infinite:
        return "infinite"
    if judged.value is None:
        return ABSENT
    if isinstance(judged.value, int):
        return f"{judged.value:,}"
    return bearing_out(score, [judged.value], list(_limits(judged).values()))(judged.value)


def in_full(judged: Judgement) -> str:
    statistic = judged.statistic + (f" of {named(judged.model)}" if judged.model else "")
    opening = f"Criterion {RESULTS[judged.status]}: {statistic}"
    if judged.status == "undetermined":
        return f"{opening} must be {required(judged)}, but has no value ({judged.why})."
    return f"{opening} is {found(judged)}, and must be {required(judged)}."


def _limits(judged: Judgement) -> dict[str, float]:
    return {words: limit for words, limit in (("at least", judged.min), ("at most", judged.max)) if limit is not None}
