"""A criterion's limits, value and result in words. The report and the terminal share them."""

from brier_report.base.text import joined, named
from brier_report.presentation.words import ABSENT, bearing_out, percent, plain, score
from brier_report.results import Judgement

RESULTS = {"met": "met", "not_met": "not met", "undetermined": "undetermined"}
IN_TABLES = {"met": "✓ Met", "not_met": "Not met", "undetermined": "Undetermined"}

_STATISTICS = {
    "brier": "the Brier score",
    "mcb": "the error from miscalibration",
    "dsc": "the error removed by telling records apart",
    "unc": "the score of the records’ own event rate",
    "slope": "the calibration slope",
    "intercept": "the calibration intercept",
    "observed_to_expected": "the ratio of observed to expected events",
    "spiegelhalter_z": "Spiegelhalter’s z for calibration",
    "ece": "the mean calibration gap over the bands",
    "ici": "the mean calibration gap from a smooth curve",
    "auc": "the ranking score (AUC)",
    "average_precision": "the average precision",
    "log_loss": "the log loss",
    "skill": "the skill",
    "difference": "the excess over the baseline’s score",
    "prevalence": "the event rate",
    "records": "the number of records",
    "scored": "the number of scored records",
    "events": "the number of events",
    "pending": "the number of pending records",
    "void": "the number of void records",
    "no_forecast": "the number of records with no forecast",
    "invalid": "the number of invalid records",
}
_PARTS = {
    "low": "the low end of the interval for {}",
    "high": "the high end of the interval for {}",
    "se": "the standard error of {}",
    "p_value": "the p-value of {}",
}


def in_words(judged: Judgement) -> str:
    """What is judged, for a reader who has not seen the parameter file."""
    name, _, part = judged.statistic.removeprefix("counts.").partition(".")
    return _PARTS.get(part, "{}").format(_STATISTICS[name])


def required(judged: Judgement) -> str:
    limits = _limits(judged).items()
    return joined([f"{words} {plain(limit, digits=15)}{_in_percent(judged, limit)}" for words, limit in limits])


def found(judged: Judgement) -> str:
    if judged.infinite:
        return "infinite"
    if judged.value is None:
        return ABSENT
    if isinstance(judged.value, int):
        return f"{judged.value:,}"
    write = bearing_out(score, [judged.value], list(_limits(judged).values()))
    return write(judged.value) + _in_percent(judged, judged.value)


def in_full(judged: Judgement) -> str:
    statistic = in_words(judged) + (f" of {named(judged.model)}" if judged.model else "")
    opening = f"Criterion {RESULTS[judged.status]}: {statistic}"
    if judged.status == "undetermined":
        return f"{opening} must be {required(judged)}, but has no value ({judged.why})."
    return f"{opening} is {found(judged)}, and must be {required(judged)}."


def _in_percent(judged: Judgement, figure: float) -> str:
    """The parameter file has a fraction where the rest of the report has a percentage."""
    name, _, part = judged.statistic.partition(".")
    if name not in ("skill", "prevalence") or part == "p_value" or not figure:
        return ""
    others = [limit for limit in _limits(judged).values() if limit != figure]
    return f" ({bearing_out(percent, [figure], others)(figure)})"


def _limits(judged: Judgement) -> dict[str, float]:
    return {words: limit for words, limit in (("at least", judged.min), ("at most", judged.max)) if limit is not None}
