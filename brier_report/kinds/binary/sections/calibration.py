"""Whether the probabilities mean what they say."""

from brier_report.base.text import counted
from brier_report.kinds.binary.sections import grades
from brier_report.presentation.blocks import (
    Block,
    Bullets,
    Chart,
    Column,
    Figures,
    Heading,
    Paragraph,
    Span,
    Table,
    table_of,
)
from brier_report.presentation.columns import figures
from brier_report.presentation.evaluated import EvaluatedCohort
from brier_report.presentation.figures import curves
from brier_report.presentation.sections.no_finding import why_no_finding
from brier_report.presentation.words import (
    ABSENT,
    FAULTS,
    in_prose,
    interval,
    missing_intervals,
    p_value,
    percent,
    ratio,
    score,
)
from brier_report.results import Band, Estimate, Model


def blocks(cohort: EvaluatedCohort) -> list[Block]:
    model, drawn = cohort.model, cohort.model.curves
    if drawn is None:
        return []
    why_none = cohort.results.uncertainty.why_none
    warning = f"{why_none.capitalize()}: read nothing into this curve" if why_none else ""
    alt = (
        f"Reliability diagram. The observed event rate runs from {percent(drawn.reliability.y[0])} at a forecast of "
        f"{percent(drawn.reliability.x[0])} to {percent(drawn.reliability.y[-1])} at "
        f"{percent(drawn.reliability.x[-1])}."
    )
    text = "Forecasts are calibrated if, of the records given 30%, about 30% have the event, and so on at every level."
    if why_none and cohort.is_only_total_tested:
        text += f" With {why_none}, only observed to expected is tested. The rest describes these records alone."
    elif why_none:
        text += f" With {why_none}, what follows describes these records and says nothing about calibration."
    caption = _caption(cohort, has_band=drawn.consistency_low is not None, is_log=bool(curves.log_floor(drawn)))
    chart = Chart("reliability", lambda: curves.reliability(drawn, warning), caption, alt)
    summaries = Bullets(_summaries(cohort))
    found: list[Block] = [Heading("Calibration"), Paragraph(text), Figures([chart]), summaries]
    if cohort.params.band_column:
        return [*found, _parts(model), *grades.blocks(cohort)]
    return [*found, _bands(cohort), _parts(model)]


def _parts(model: Model) -> Table:
    unc, dsc, mcb, brier = (score(each.value) for each in (model.unc, model.dsc, model.mcb, model.brier))
    rows = [
        ["Uncertainty", "The error of giving every record the overall event rate", unc],
        ["− Discrimination", "Error removed by telling records apart", dsc],
        ["+ Miscalibration", "Error added by forecasts that are too high or too low", mcb],
    ]
    note = "Chance alone leaves some miscalibration, and more on few records, so recalibrating may not remove it."
    footer = ["= Brier score", "", brier]
    return Table("The score in three parts", ["Part", "Meaning", "Value"], "llr", rows, note, footer, sortable=False)


def _caption(cohort: EvaluatedCohort, has_band: bool, is_log: bool) -> str:
    text = (
        "The curve is the best fit to the outcomes that never falls. Above the diagonal, the forecasts were too low; "
        "below it, too high. "
    )
    text += curves.LOG_STEPS if is_log else "The grey bars show where the forecasts lie."
    if has_band:
        return (
            f"{text} At each point, a calibrated curve stays in the shaded band about {cohort.level} of the time, so "
            "it may well leave the band somewhere."
        )
    if cohort.has_intervals:
        return f"{text} There is no consistency band: one would assume independent records of equal weight."
    return text


def _claim(cohort: EvaluatedCohort, words: str, code: str) -> str:
    """What one test shows alone. The findings allow for all of the report's tests, and for the size of a gap."""
    if why := why_no_finding(cohort, code):
        return f" Taken alone, this suggests that {words}. It is not a finding, because {why}."
    return f" Here {words}."


def _reading(cohort: EvaluatedCohort, estimate: Estimate, ideal: float, words: str, below: str, above: str) -> str:
    """`below` and `above` are the codes of the findings that go with each side of `ideal`."""
    if estimate.low is None or estimate.high is None:
        return ""
    if estimate.low <= ideal <= estimate.high:
        return f" The interval includes {ideal}."
    code = below if estimate.high < ideal else above
    return _claim(cohort, words.format(FAULTS[code]), code)


def _overall(cohort: EvaluatedCohort) -> str:
    found, words = cohort.model.observed_to_expected, "the forecasts were {} on the whole"
    if not cohort.is_only_total_tested:
        return _reading(cohort, found, 1, words, "too_high", "too_low")
    evidence = f"(p-value {p_value(found.p_value)})"
    if cohort.bias:
        return _claim(cohort, f"{words.format(FAULTS[cohort.bias])} {evidence}", cohort.bias)
    return f" The test finds no clear bias {evidence}, which does not show that there is none."


def _summaries(cohort: EvaluatedCohort) -> list[list[str | Span]]:
    model = cohort.model
    overall = _overall(cohort)
    slope = _reading(cohort, model.slope, 1, "the forecasts were {}", "too_extreme", "too_cautious")
    intercept = _reading(cohort, model.intercept, 0, "the odds were {}", "too_high", "too_low")
    slope_mark = 1
    if model.slope.high is not None and model.slope.high < 0:
        slope, slope_mark = " Here it is below 0: higher forecasts went with fewer events.", 0
    if model.certain_forecasts and model.slope.value is not None:
        slope += f" It leaves out {counted(model.certain_forecasts, 'forecast')} of 0 or 1, as does the intercept."
        if model.certain_misses:
            slope += f" Of those, {model.certain_misses:,} proved wrong."
    return [
        [
            Span("Observed to expected", "strong"),
            f" is {in_prose(model.observed_to_expected, ratio, 1)}. It divides the event rate, "
            f"{percent(cohort.results.prevalence.value)}, by the mean forecast, {percent(model.mean_forecast.value)}, "
            f"and should be near 1.{overall}",
        ],
        [
            Span("The slope", "strong"),
            f" is {in_prose(model.slope, ratio, slope_mark)}. It is near 1 when high and low forecasts are as far "
            f"apart as they should be.{slope}",
        ],
        [
            Span("The intercept", "strong"),
            f" is {in_prose(model.intercept, ratio, 0)}. It is near 0 when the odds need no common shift up or "
            f"down.{intercept}",
        ],
    ]


def _bands(cohort: EvaluatedCohort) -> Table:
    bands = cohort.model.bands
    used = [band for band in bands if band.n]
    rates = [band.rate for band in used]
    intervals = Column(
        f"{cohort.level} interval",
        [interval(rate, percent) or ABSENT for rate in rates],
        values=[rate.low for rate in rates],
    )
    note = "Empty bands are left out." if len(used) < len(bands) else ""
    note += missing_intervals(band.rate for band in bands) if cohort.has_intervals else ""
    return table_of(
        "Forecasts and outcomes by band",
        Column("Forecast", [_band_name(band, band is bands[-1]) for band in used], "l", values=range(len(used))),
        Column("Records", [f"{band.n:,}" for band in used]),
        Column("Events", [f"{band.events:,}" for band in used]),
        figures("Mean forecast", [band.mean_forecast for band in used], percent),
        figures("Event rate", [rate.value for rate in rates], percent),
        intervals if any(rate.low is not None for rate in rates) else None,
        note=note.strip(),
    )


def _band_name(band: Band, is_last: bool) -> str:
    if band.low == band.high:
        return f"{band.low:.4g}"
    return f"{band.low:.4g} to {'' if is_last else 'under '}{band.high:.4g}"
