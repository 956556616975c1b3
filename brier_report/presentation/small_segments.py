"""Which segments get a row of their own, and the one row that stands for the others."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from brier_report.results import NOT_GIVEN, Estimate, Segment

FEWEST_RECORDS = 30
_SHORT_TABLE = 6


def pooled(segments: Sequence[Segment], is_notable: Callable[[Segment], bool]) -> list[Segment]:
    """The large segments of one column, then the small ones that are notable, then the rest as one."""
    large = [each for each in segments if each.n >= FEWEST_RECORDS]
    small = [each for each in segments if each.n < FEWEST_RECORDS]
    notable, rest = [each for each in small if is_notable(each)], [each for each in small if not is_notable(each)]
    if len(rest) < 2 or (not large and len(segments) <= _SHORT_TABLE):
        return [*large, *notable, *rest]
    return [*large, *notable, _together(rest)]


def _together(segments: list[Segment]) -> Segment:
    """Its figures are those that follow exactly from its members'. It has no interval, test or AUC."""
    share = sum(each.weight_share for each in segments)

    def mean(figure: Callable[[Segment], float | None]) -> float:
        return sum(each.weight_share * (figure(each) or 0) for each in segments) / share

    brier, difference = mean(lambda each: each.brier.value), mean(lambda each: each.difference.value)
    baseline = brier - difference
    error_shares = [each.error_share for each in segments if each.error_share is not None]
    common = Segment(
        column=segments[0].column,
        value=f"Other ({len(segments):,} small groups)",
        n=sum(each.n for each in segments),
        events=sum(each.events for each in segments),
        weight_share=share,
        error_share=sum(error_shares) if error_shares else None,
        brier=Estimate(brier),
        difference=Estimate(difference),
        skill=Estimate(1 - brier / baseline if baseline > 1e-12 * brier else None),
        own_rate_skill=NOT_GIVEN,
    )
    if segments[0].mean_forecast is None:
        return common
    rate, forecast = mean(lambda each: each.prevalence.value), mean(lambda each: each.mean_forecast)
    ratio = Estimate(rate / forecast if forecast else None)
    return replace(common, prevalence=Estimate(rate), mean_forecast=forecast, observed_to_expected=ratio)
