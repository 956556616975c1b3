"""Each model's figures within the groups of a column, and the flags over them."""

import math
from dataclasses import replace

from brier_report.base.threads import Task, results_of
from brier_report.evaluation.arrays import Groups
from brier_report.evaluation.baselines import Reference
from brier_report.evaluation.scorer import AnyScorer
from brier_report.results import Segment, Verdict
from brier_report.stats.losses import Pair, Scored
from brier_report.stats.uncertainty import Codes, holm, verdict

_BIAS_FLAGS: dict[Verdict | None, str] = {"higher": "forecasts_too_low", "lower": "forecasts_too_high"}


def by_group(
    scorer: AnyScorer, scored: Scored, groups: Groups, headline: Reference, briers: list[float]
) -> list[list[Segment]]:
    """For each model whose score is in `briers`, a segment for each group that has scored records."""

    def of_each_model(name: str, members: Codes) -> list[Segment]:
        part = scored.subset(members)
        return [of_model(name, part, position) for position in range(len(briers))]

    def of_model(name: str, part: Scored, position: int) -> Segment:
        sample, share = part.sample(position), part.design.total / scored.design.total
        brier = sample.score(sample.loss)
        difference, skill = headline.pair(part, position, sample).compare()
        common = Segment(
            column=groups.column,
            value=name,
            n=sample.design.n,
            weight_share=share,
            error_share=share * (brier.value or 0) / briers[position] if briers[position] else None,
            brier=brier,
            difference=difference,
            skill=skill,
            own_rate_skill=Pair(sample, sample.own_rate()).skill(),
        )
        return scorer.of_segment(common, sample)

    found = results_of([Task(of_each_model, name, members) for name, members in groups.members()])
    return [[group[position] for group in found] for position in range(len(briers))]


def flagged(segments: list[Segment], level: float) -> list[Segment]:
    """Both tests of every segment form one family under Holm's adjustment."""
    adjusted = holm([test.p_value for each in segments for test in (each.difference, each.observed_to_expected)])
    found = []
    for segment, p_difference, p_ratio in zip(segments, adjusted[::2], adjusted[1::2], strict=True):
        flags = ["worse_than_baseline"] if verdict(segment.difference.value, p_difference, level) == "higher" else []
        ratio = segment.observed_to_expected.value  # None where no event is expected, so that any is too many
        if bias := _BIAS_FLAGS.get(verdict(math.inf if ratio is None else ratio - 1, p_ratio, level)):
            flags.append(bias)
        found.append(replace(segment, flags=flags))
    return found
