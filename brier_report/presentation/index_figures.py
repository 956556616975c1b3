"""The index's figures. matplotlib is imported only if there is something to draw."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from brier_report.params.schema import Params
from brier_report.presentation.blocks import Block, Chart, Figures, Heading, Paragraph
from brier_report.presentation.headline import CohortSummary, Headline
from brier_report.presentation.words import cohort_name

_MOST_DRAWN = 40
_MOST_TRENDS = 6


class _Drawn(NamedTuple):
    cohort: CohortSummary
    headline: Headline
    is_worse: bool  # clearly, than the baseline

    def strength(self) -> tuple[bool, bool, float]:
        return not self.is_worse, self.headline.brier.low is None, self.headline.baseline.skill.value or 0


def figure_sections(params: Params, cohorts: Sequence[CohortSummary], level: str) -> list[Block]:
    scored = [
        _Drawn(cohort, cohort.headline, cohort.headline.verdict == "higher")
        for cohort in cohorts
        if cohort.key and cohort.headline and cohort.headline.brier.value is not None
    ]
    if len(scored) < 2:
        return []
    period = next((grouping.column for grouping in params.cohorts.by if grouping.period), None)
    return [Heading("Side by side"), _side_by_side(scored, level), *(_trends(scored, period, level) if period else [])]


def _side_by_side(scored: list[_Drawn], level: str) -> Figures:
    from brier_report.presentation.figures import groups

    shown, which = scored, "Each cohort"
    if len(scored) > _MOST_DRAWN:
        shown = sorted(scored, key=_Drawn.strength)[:_MOST_DRAWN]
        which = f"The {_MOST_DRAWN} flagged or weakest cohorts"
    skills = [each.headline.baseline.skill for each in shown]
    columns: list[groups.DotColumn] = [
        ("Brier score", None, [each.headline.brier for each in shown], [False] * len(shown)),
        ("Skill against the baseline", 0, skills, [each.is_worse for each in shown]),
    ]
    caption = (
        f"{which}, with {level} intervals. Skill left of the line is worse than the baseline, and a diamond is "
        "clearly so. A ring has too little data for an interval."
    )
    draw = partial(groups.dots, [each.cohort.label for each in shown], columns)
    return Figures([Chart("cohorts", draw, caption, "Score and skill of the cohorts. The table above has the values.")])


def _trends(scored: list[_Drawn], period: str, level: str) -> list[Block]:
    """One series for each combination of the other columns."""
    from brier_report.presentation.figures import groups

    series: dict[str, dict[str, Headline]] = {}
    for cohort, found, _ in scored:
        others = {column: value for column, value in cohort.key.items() if column != period}
        if cohort.key[period][0].isdecimal():  # a blank date is no period
            series.setdefault(cohort_name(others), {})[cohort.key[period]] = found
    names = [name for name, points in series.items() if len(points) > 1]
    names.sort(key=lambda name: -sum(found.counts.scored for found in series[name].values()))
    blocks: list[Block] = [Heading("Trend")] if names else []
    if len(names) > _MOST_TRENDS:
        blocks.append(Paragraph(f"These are the {_MOST_TRENDS} largest of {len(names):,} series."))
    for name in names[:_MOST_TRENDS]:
        periods, points = list(series[name]), series[name].values()
        scores = ("Forecasts", [each.brier for each in points])
        baselines = ("Baseline", [each.baseline.brier.value for each in points])
        rates = ("Event rate", [each.prevalence for each in points])
        forecasts = ("Mean forecast", [each.mean_forecast.value for each in points])
        score_chart = Chart(
            "score_trend",
            partial(groups.trend, periods, "Brier score", scores, baselines),
            f"{name}: the score by period, with {level} intervals, beside the baseline’s.",
            f"Score by period for {name}. The table above has the values.",
        )
        rate_chart = Chart(
            "rate_trend",
            partial(groups.trend, periods, "Probability", rates, forecasts),
            f"{name}: the event rate and the mean forecast. A gap that opens and lasts suggests drift.",
            f"Event rate and mean forecast by period for {name}.",
        )
        blocks.append(Figures([score_chart, rate_chart]))
    return blocks
