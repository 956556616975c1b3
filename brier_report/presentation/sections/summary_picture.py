"""The first page's one picture: forecasts beside outcomes, in the groups that show the worst problem."""

from collections.abc import Sequence
from typing import get_args

from brier_report.base.text import counted, named
from brier_report.presentation import lights
from brier_report.presentation.blocks import Block, Chart, Figures
from brier_report.presentation.evaluated import EvaluatedCohort
from brier_report.presentation.figures.bars import Pair, forecast_and_outcome, log_floor
from brier_report.presentation.words import percent, plain
from brier_report.results import Band, Estimate, Finding, Miscalibration, Segment

_MOST_PAIRS = 10
_FEWEST_RECORDS = 10
_GIVEN = "the probability that they were given"


def blocks(cohort: EvaluatedCohort) -> list[Block]:
    if not (cohort.has_intervals and cohort.has_event_rate):
        return []
    grouping, pairs = _groups(cohort)
    large = [each for each in pairs if each.is_marked or each.records >= _FEWEST_RECORDS]
    kept = sorted(large, key=lambda each: (not each.is_marked, -each.records))[:_MOST_PAIRS]
    shown = [each for each in large if each in kept]
    if not shown:
        return []
    caption = "Each pair should be level."
    if any(each.rate.low is not None for each in shown):
        caption += f" Thin lines, where drawn, are {cohort.level} intervals."
    if log_floor(shown):
        caption += " Each step of the axis is tenfold, except the first."
    if any(each.is_marked for each in shown):
        has_red = _draws_bands(cohort) and lights.showing(cohort, "red")
        caption += " A diamond marks a red light or a weak group." if has_red else " A diamond marks a weak group."
    if left_out := len(pairs) - len(shown):
        caption += f" Not drawn: {counted(left_out, 'smaller group')}."
    values = "; ".join(f"{each.name}, {percent(each.forecast)} and {percent(each.rate.value)}" for each in shown)
    alt = f"{grouping or 'Weak groups and the rest'}, with the forecast and what happened: {values}."
    return [Figures([Chart("summary", lambda: forecast_and_outcome(shown, grouping), caption, alt)])]


def drawn_column(cohort: EvaluatedCohort) -> str | None:
    """The column of segments that the picture shows, if one of them is the worst fault of calibration."""
    faults = _faults(cohort)
    if not (faults and _is_biased_group(faults[0]) and cohort.has_intervals):
        return None
    columns = (each.column for each in cohort.model.segments if faults[0].where == {each.column: each.value})
    return next((column for column in columns if column != cohort.params.band_column), None)


def _faults(cohort: EvaluatedCohort) -> list[Finding]:
    return [each for each in cohort.results.findings if each.code in ("weak_group", *get_args(Miscalibration))]


def _draws_bands(cohort: EvaluatedCohort) -> bool:
    """Whether the picture shows the whole cohort's bands or grades."""
    worst = next(iter(_faults(cohort)), None)
    return not (worst and worst.where and worst.records) or list(worst.where) == [cohort.params.band_column]


def _is_biased_group(finding: Finding) -> bool:
    return finding.code == "weak_group" and finding.cause in ("too_low", "too_high")


def _groups(cohort: EvaluatedCohort) -> tuple[str, list[Pair]]:
    """The axis's label and its pairs: weak groups, if one is the worst fault of calibration, and otherwise bands."""
    model, grades, faults = cohort.model, cohort.params.band_column, _faults(cohort)
    biased = [each for each in faults if _is_biased_group(each)]
    places = [each.where for each in biased]
    if column := drawn_column(cohort):
        return f"Records by {named(column)}", _of_segments(model.segments, column, places)
    if _draws_bands(cohort):
        marked = [*places, *({grades: name} for name in lights.showing(cohort, "red"))]
        return f"Records by {named(grades) if grades else _GIVEN}", _of_bands(model.bands, grades, marked)
    worst = faults[0]
    if worst in biased:
        return "", _against_the_rest(cohort, biased)
    # This group's totals may agree, so only its bands show the fault.
    return f"Only {cohort.group(worst)}, by {_GIVEN}", _of_bands(worst.records.bands if worst.records else [], None, [])


def _of_bands(bands: Sequence[Band], column: str | None, weak: Sequence[object]) -> list[Pair]:
    return [
        Pair(_band_name(band), band.n, band.mean_forecast, band.rate, {column: band.name} in weak)
        for band in (bands if column else _pooled(bands))
        if band.mean_forecast is not None
    ]


def _pooled(bands: Sequence[Band]) -> list[Band]:
    """Neighbours are joined until each has enough records to draw."""
    pooled: list[Band] = []
    for band in (each for each in bands if each.weight_share):
        if pooled and pooled[-1].n < _FEWEST_RECORDS:
            pooled[-1] = _joined(pooled[-1], band)
        else:
            pooled.append(band)
    if len(pooled) > 1 and pooled[-1].n < _FEWEST_RECORDS:
        pooled[-2:] = [_joined(*pooled[-2:])]
    return pooled


def _joined(lower: Band, upper: Band) -> Band:
    share = lower.weight_share + upper.weight_share
    forecast = sum(each.weight_share * (each.mean_forecast or 0) for each in (lower, upper)) / share
    rate = sum(each.weight_share * (each.rate.value or 0) for each in (lower, upper)) / share
    records, events = lower.n + upper.n, lower.events + upper.events
    return Band(lower.low, upper.high, None, records, events, share, forecast, Estimate(rate))


def _against_the_rest(cohort: EvaluatedCohort, weak: Sequence[Finding]) -> list[Pair]:
    portions = [(cohort.group(each), each.records, True) for each in weak] + [("The rest", weak[0].rest, False)]
    return [
        Pair(name, portion.n, portion.mean_forecast, Estimate(portion.rate), is_marked)
        for name, portion, is_marked in portions
        if portion
    ]


def _of_segments(segments: Sequence[Segment], column: str, weak: Sequence[object]) -> list[Pair]:
    pairs = [
        Pair(each.value, each.n, each.mean_forecast or 0, each.prevalence, {column: each.value} in weak)
        for each in segments
        if each.column == column
    ]
    return sorted(pairs, key=lambda each: each.forecast)


def _band_name(band: Band) -> str:
    if band.name or band.low is None or band.high is None:
        return band.name or ""
    ends = dict.fromkeys(plain(float(f"{100 * end:.2g}")) for end in (band.low, band.high))
    return "–".join(ends) + "%"
