"""Each model's figures within the groups of a column, and the flags over them."""

from dataclasses import replace

from brier_report.base.threads import Helpers, results_of
from brier_report.evaluation.arrays import Groups
from brier_report.evaluation.baselines import Reference
from brier_report.results import Segment
from brier_report.stats.calibration import observed_to_expected
from brier_report.stats.ranking import auc
from brier_report.stats.sample import Scored, groups_of
from brier_report.stats.scores import Pair
from brier_report.stats.uncertainty import Codes, holm, verdict


def by_group(
    scored: Scored, groups: Groups, headline: Reference, briers: list[float], helpers: Helpers
) -> list[list[Segment]]:
    """For each model whose score is in `briers`, a segment for each group that has scored records."""

    def of_each_model(name: str, members: Codes) -> list[Segment]:
        part = scored.subset(members)
        share = part.design.total / scored.design.total
        return [
            _segment(groups.column, name, part, position, share, headline, whole_brier)
            for position, whole_brier in enumerate(briers)
        ]

    named = zip(groups.names, groups_of(groups.codes, len(groups.names)), strict=True)
    found = results_of([helpers.start(of_each_model, name, members) for name, members in named if len(members)])
    return [[group[position] for group in found] for position in range(len(briers))]


def _segment(
    column: str, name: str, part: Scored, position: int, share: float, headline: Reference, whole_brier: float
) -> Segment:
    sample = part.sample(position)
    design = sample.design
    brier = design.average(sample.loss, "logit")
    difference, skill = headline.pair(part, position, sample).compare()
    own_rate = float(design.events > 0) if design.one_class else design.rate
    return Segment(
        column,
        name,
        n=design.n,
        events=design.events,
        weight_share=share,
        error_share=share * (brier.value or 0) / whole_brier if whole_brier else None,
        prevalence=design.proportion(design.y, None, ""),
        mean_forecast=design.mean(sample.p),
        brier=brier,
        difference=difference,
        skill=skill,
        own_rate_skill=Pair(sample, own_rate).skill(),
        auc=auc(sample),
        observed_to_expected=observed_to_expected(sample),
    )


def flagged(segments: list[Segment], level: float) -> list[Segment]:
    """Both tests of every segment form one family under Holm's adjustment."""
    adjusted = holm([test.p_value for each in segments for test in (each.difference, each.observed_to_expected)])
    found = []
    for segment, p_difference, p_ratio in zip(segments, adjusted[::2], adjusted[1::2], strict=True):
        flags = ["worse_than_baseline"] if verdict(segment.difference.value, p_difference, level) == "higher" else []
        ratio = verdict((segment.observed_to_expected.value or 0) - 1, p_ratio, level)
        flags += {"higher": ["forecasts_too_low"], "lower": ["forecasts_too_high"]}.get(ratio or "", [])
        found.append(replace(segment, flags=flags))
    return found
