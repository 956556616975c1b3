"""The back-test by grade: each grade's events against its forecast."""

from brier_report.base.text import counted, joined, named
from brier_report.presentation import lights
from brier_report.presentation.blocks import Block, Column, Heading, Paragraph, Table, table_of
from brier_report.presentation.columns import estimates, figures
from brier_report.presentation.evaluated import EvaluatedCohort
from brier_report.presentation.words import area, bearing_out, in_prose, p_value, percent, plain
from brier_report.results import Band, Estimate
from brier_report.stats.grades import Light

# A mark and a word, so that the lights differ on a grey printer too. Red gets the table’s mark of attention.
_LIGHTS: dict[Light | None, str] = {"red": "Red", "amber": "△ Amber", "green": "✓ Green", None: "Not judged"}
_UNDERSTATING = ("too_low", "too_extreme", "too_cautious")  # findings that can account for a red light


def blocks(cohort: EvaluatedCohort) -> list[Block]:
    column, grades = cohort.params.band_column, cohort.model.bands
    if not (column and grades):
        return []
    text = " ".join(filter(None, [_reading(cohort, column), _gini(cohort.model.auc)]))
    return [Heading(f"Back-test by {column}"), Paragraph(text), _table(cohort, column)]


def _reading(cohort: EvaluatedCohort, column: str) -> str:
    def showing(colour: Light | None) -> list[str]:
        return [named(name) for name in lights.showing(cohort, colour)]

    sentences = []
    if red := showing("red"):
        sentences.append(f"The light is red for {joined(red)}, with clearly more events than forecast.")
        found = cohort.results.findings
        if not (cohort.is_misread or any(each.code in _UNDERSTATING or column in (each.where or {}) for each in found)):
            sentences.append("A finding must pass a stricter test, and be large enough to matter.")
    if amber := showing("amber"):
        sentences.append(f"It is amber for {joined(amber)}." if red else f"The light is amber for {joined(amber)}.")
    if not (red or amber):
        sentences.append("No light is red or amber.")
    return " ".join([*sentences, "The lights look only for forecasts that are too low."])


def _gini(auc: Estimate) -> str:
    if auc.value is None:
        return ""
    value, low, high = (None if each is None else 2 * each - 1 for each in (auc.value, auc.low, auc.high))
    return (
        f"The Gini coefficient of the forecasts is {in_prose(Estimate(value, low=low, high=high), area, 0)}: 0 is an "
        "order no better than chance, and 1 is perfect."
    )


def _table(cohort: EvaluatedCohort, column: str) -> Table:
    grades, lit = cohort.model.bands, lights.shown(cohort)
    is_tested = grades[0].binomial_p is not None
    return table_of(
        f"Each {column}, from the lowest forecast to the highest",
        Column(column, [each.name or "" for each in grades], "l", values=range(len(grades))),
        Column("Records", [f"{each.n:,}" for each in grades]),
        Column("Events", [f"{each.events:,}" for each in grades]),
        figures("Mean forecast", [each.mean_forecast for each in grades], percent),
        estimates("Event rate", [each.rate for each in grades], percent),
        _p_values(cohort, "Binomial p", [each.binomial_p for each in grades]) if is_tested else None,
        _p_values(cohort, "Jeffreys p", [_jeffreys_p(each) for each in grades]) if is_tested else None,
        Column("Light", [_LIGHTS[each] for each in lit], "l", attention=[each == "red" for each in lit]),
        note=(cohort.interval_note if any(each.rate.low is not None for each in grades) else "") + _rule(cohort),
    )


def _jeffreys_p(grade: Band) -> float | None:
    """At a forecast of 0 the formula gives 0 whatever happened, which would read as evidence."""
    return grade.jeffreys_p if grade.mean_forecast or grade.events else None


def _p_values(cohort: EvaluatedCohort, header: str, values: list[float | None]) -> Column:
    """With enough digits to show on which side of each light's limit they lie."""
    rate = 1 - cohort.results.uncertainty.level
    marks = [rate, rate / len(values)]

    def written(value: float | None) -> str:
        if value is not None and value < min(0.001, *marks):
            return p_value(value) if min(marks) >= 0.001 else f"<{min(marks):.2g}"
        return bearing_out(area, [value], marks)(value)

    return Column(header, [written(value) for value in values], values=values)


def _rule(cohort: EvaluatedCohort) -> str:
    uncertainty, count = cohort.results.uncertainty, len(cohort.model.bands)
    rate = plain(1 - uncertainty.level)
    text = (
        f"Red is a one-sided p-value below {rate} ÷ {counted(count, 'grade')}, and amber one below {rate}. Green does "
        "not show that a forecast is right."
    )
    if lights.shown(cohort) != lights.by_test(cohort):
        text += " A grade is red too where a finding says that its forecasts are too low."
    if any(each.jeffreys_p != _jeffreys_p(each) for each in cohort.model.bands):
        text += " Jeffreys’ test says nothing of a forecast of 0 with no events."
    if lights.is_simple(cohort):
        return (
            f"{text} Sound forecasts show a red in at most {percent(1 - uncertainty.level)} of reports. Both p-values "
            "are one-sided, and assume independent records."
        )
    own_test = "The lights have their own test, which allows for how the records were sampled."
    if uncertainty.weighted:
        return f"{text} The usual binomial and Jeffreys p-values are withheld, as they assume equal weights. {own_test}"
    return f"{text} The one-sided p-values shown assume independent records, so here they may be too small. {own_test}"
