"""The shared sections, for a kind of forecast that gives none of the figures of a binary event."""

import json
import re
from dataclasses import MISSING, fields, replace

import pytest
from support.truths import report_of

from brier_report import evaluate
from brier_report.presentation.blocks import as_data
from brier_report.presentation.sections import baselines, limitations, models, over_time, records, segments, summary

SHARED = (summary, records, baselines, models, segments, over_time, limitations)
BINARY_WORDS = r"(?i)event rate|mean forecast|O/E|AUC|MCB|DSC|expected event|expect no|too (high|low)|with the event|–"


def required_only(value, **kept):
    """With each figure that a kind need not give at its default."""
    required = [each.name for each in fields(value) if each.default is each.default_factory is MISSING]
    return type(value)(**{name: getattr(value, name) for name in required} | kept)


def text_for_another_kind(report):
    def groups(found):
        return [required_only(each, flags=[*{*each.flags} & {"worse_than_baseline"}]) for each in found]

    bare = [
        required_only(
            model,
            baselines=[replace(each, constant=None) for each in model.baselines if each.kind != "default"],
            segments=groups(model.segments),
            periods=groups(model.periods),
            versus_first=model.versus_first,
            versus_first_verdict=model.versus_first_verdict,
        )
        for model in report.results.models
    ]
    results = required_only(report.results, models=bare, uncertainty=required_only(report.results.uncertainty))
    cohort = replace(report._evaluated, results=results)
    blocks = [as_data(block) for section in SHARED for block in section.blocks(cohort)]
    return json.dumps(blocks, ensure_ascii=False)


@pytest.mark.parametrize("keys", [{}, {"baselines": [{"constant": 0.3}]}])
def test_nothing_is_said_of_figures_that_are_not_given(keys):
    text = text_for_another_kind(report_of(["noise_in_west", "true"], "open", segments="shop", issued_at="at", **keys))
    assert not re.findall(BINARY_WORDS, text)
    assert "shop “west” (worse than the baseline)" in text
    assert "The error is lower for “true”" in text
    assert "One forecast for every record" in text


def test_a_small_cohort_is_not_said_to_have_no_events():
    text = text_for_another_kind(evaluate(probability=[0.2, 0.7] * 2, outcome=[0, 1] * 2, segments={"g": [*"aabb"]}))
    assert not re.findall(BINARY_WORDS, text)
    assert "No segment could be tested" in text
