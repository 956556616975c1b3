"""Whether the probabilities mean what they say."""

from brier_report.base.text import counted
from brier_report.presentation.blocks import Block, Bullets, Chart, Figures, Heading, Paragraph, Span, Table
from brier_report.presentation.figures import curves
from brier_report.presentation.sections.evaluated import EvaluatedCohort
from brier_report.presentation.words import (
    ABSENT,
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
    caption = _caption(cohort, has_band=drawn.consistency_low is not None)
    chart = Chart("reliability", lambda: curves.reliability(drawn, warning), caption, alt)
    summaries = Bullets(_summaries(cohort))
    return [Heading("Calibration"), Paragraph(text), Figures([chart]), summaries, _bands(cohort), _parts(model)]


def _parts(model: Model) -> Table:
    unc, dsc, mcb, brier = (score(each.value) for each in (model.unc, model.dsc, model.mcb, model.brier))
    rows = [
        ["Uncertainty (UNC)", "The score of the records’ own event rate. It does not depend on the forecasts.", unc],
        ["− Discrimination (DSC)", "Error removed by telling records apart. Higher is better.", dsc],
        ["+ Miscalibration (MCB)", "Error added by the curve’s distance from the diagonal. Lower is better.", mcb],
    ]
    note = (
        "MCB is usually above zero even for calibrated forecasts, and more so on few records. It is not a gain that "
        "recalibration is sure to bring."
    )
    footer = ["= Brier score", "", brier]
    return Table("The score in three parts", ["Part", "Meaning", "Value"], "llr", rows, note, footer)


def _caption(cohort: EvaluatedCohort, has_band: bool) -> str:
    text = (
        "The curve is the best fit to the outcomes that never falls. Above the diagonal, the forecasts were too low; "
        "below it, too high. The grey bars show where the forecasts lie."
    )
    if has_band:
        return (
            f"{text} At each point, a calibrated curve stays in the shaded band about {cohort.level} of the time, so "
            "it may well leave the band somewhere."
        )
    if cohort.has_intervals:
        return f"{text} There is no consistency band: one would assume independent records of equal weight."
    return text


def _reading(estimate: Estimate, ideal: float, below: str, above: str) -> str:
    if estimate.low is None or estimate.high is None:
        return ""
    if estimate.low <= ideal <= estimate.high:
        return f" The interval includes {ideal}."
    return f" Here {below if estimate.high < ideal else above}."


def _overall(cohort: EvaluatedCohort) -> str:
    found = cohort.model.observed_to_expected
    if not cohort.is_only_total_tested:
        return _reading(found, 1, "the forecasts were too high on the whole", "the forecasts were too low on the whole")
    evidence = f"(p-value {p_value(found.p_value)})"
    if cohort.bias:
        return f" Here the forecasts were {cohort.bias} on the whole {evidence}."
    return f" The test finds no clear bias {evidence}, which does not show that there is none."


def _summaries(cohort: EvaluatedCohort) -> list[list[str | Span]]:
    model = cohort.model
    overall = _overall(cohort)
    slope = _reading(model.slope, 1, "the forecasts were too extreme", "the forecasts were too cautious")
    intercept = _reading(model.intercept, 0, "the odds were too high", "the odds were too low")
    slope_mark = 1
    if model.slope.high is not None and model.slope.high < 0:
        slope, slope_mark = " Here it is below 0: higher forecasts went with fewer events.", 0
    if model.certain_forecasts and model.slope.value is not None:
        slope += f" It leaves out {counted(model.certain_forecasts, 'forecast')} of 0 or 1, as does the intercept."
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
            f" is {in_prose(model.intercept, ratio, 0)}. It is the shift in log odds that would match the event rate, "
            f"and should be near 0.{intercept}",
        ],
    ]


def _bands(cohort: EvaluatedCohort) -> Table:
    bands = cohort.model.bands
    used = [band for band in bands if band.n]
    header = [cohort.params.band_column or "Forecast", "Records", "Events", "Mean forecast", "Event rate"]
    rows = [
        [_band_name(b, b is bands[-1]), f"{b.n:,}", f"{b.events:,}", percent(b.mean_forecast), percent(b.rate.value)]
        for b in used
    ]
    if any(band.rate.low is not None for band in used):
        header.append(f"{cohort.level} interval")
        rows = [[*row, interval(band.rate, percent) or ABSENT] for row, band in zip(rows, used, strict=True)]
    note = "Empty bands are left out." if len(used) < len(bands) else ""
    note += missing_intervals(band.rate for band in bands) if cohort.has_intervals else ""
    return Table("Forecasts and outcomes by band", header, "l" + "r" * (len(header) - 1), rows, note.strip())


def _band_name(band: Band, is_last: bool) -> str:
    if band.low == band.high:
        return band.name or f"{band.low:.4g}"
    return band.name or f"{band.low:.4g} to {'' if is_last else 'under '}{band.high:.4g}"
