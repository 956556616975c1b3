"""Criteria: what passes, what the message says, and the exit status of `run` and `check`."""

import json

import pytest
from support.reports import SHOPS
from support.truths import report_of, text_of

import brier_report
from brier_report import evaluate
from brier_report.cli import execute
from brier_report.evaluation.criteria import require_known_models
from brier_report.params.schema import Criterion
from brier_report.pipeline.finished import CohortRun, Run
from brier_report.presentation.criterion_words import in_full
from brier_report.presentation.headline import Headline


def judged(probability, outcome, **criterion):
    return evaluate(probability=probability, outcome=outcome, criteria=[criterion]).results.criteria[0]


@pytest.mark.parametrize(
    ("criterion", "status", "infinite"),
    [
        ({"statistic": "log_loss", "max": 1000}, "not_met", True),
        ({"statistic": "log_loss.low", "max": 1000}, "not_met", True),
        ({"statistic": "log_loss.high", "min": 0, "max": 1000}, "not_met", True),
        ({"statistic": "log_loss", "min": 0}, "met", True),
        ({"statistic": "log_loss.se", "max": 1}, "undetermined", False),
        ({"statistic": "observed_to_expected", "max": 2}, "not_met", True),
        ({"statistic": "brier", "max": 0.5}, "met", False),
    ],
)
def test_an_infinite_statistic_fails_its_max(criterion, status, infinite):
    found = judged([0, 0], [1, 0], **criterion)
    assert (found.status, found.infinite) == (status, infinite)
    assert ("is infinite" in in_full(found).partition("must be")[0]) == infinite


def test_no_events_where_none_was_expected_is_not_infinite():
    assert judged([0, 0], [0, 0], statistic="observed_to_expected", max=2).status == "undetermined"


@pytest.mark.parametrize(
    ("p", "limits", "result", "value", "required"),
    [
        (0.3, {"max": 0.05}, "not met", "0.0900", "at most 0.05"),
        (0.30001, {"max": 0.09}, "not met", "0.09001", "at most 0.09"),
        (0.29999, {"min": 0.09, "max": 1}, "not met", "0.08999", "at least 0.09 and at most 1"),
        (0.125, {"min": 0.015625}, "met", "0.015625", "at least 0.015625"),
    ],
)
def test_the_message_gives_the_value_and_the_limit(p, limits, result, value, required):
    report = evaluate(probability={"m": [p]}, outcome=[0], criteria=[{"statistic": "brier", **limits}])
    assert (
        in_full(report.results.criteria[0])
        == f"Criterion {result}: the Brier score of “m” is {value}, and must be {required}."
    )
    row, shown = "The Brier score", "✓ Met" if result == "met" else "Not met"
    cells = f"{row} / Required: {required}; {row} / Found: {value}; {row} / Result: {shown};"
    assert cells in text_of(report, "summary")


def test_a_criterion_judges_the_model_that_it_names():
    criteria = [{"statistic": "skill.low", "min": 0, "model": model} for model in (None, "TRUE", "noise")]
    found = report_of(["noise", "true"], criteria=criteria).results.criteria
    assert [(each.model, each.status) for each in found] == [
        ("noise", "not_met"),
        ("true", "met"),
        ("noise", "not_met"),
    ]


def test_an_unknown_model_is_refused():
    with pytest.raises(brier_report.InputError, match=r'no model "chalenger"\. Did you mean "challenger"'):
        require_known_models([Criterion(statistic="auc", min=0, model="chalenger")], ["champion", "challenger"])
    with pytest.raises(brier_report.InputError, match="no model"):
        judged([0.5], [1], statistic="scored", min=0, model="other")


def status_of_run(params, only=None):
    """The exit status that a run has with these cohorts' results."""
    cohorts = []
    for name in ("all", "east", "west"):
        results = brier_report.open_report(params, name).results
        state = "not_run" if only and name not in only else "written"
        cohorts.append(CohortRun(name, results.cohort, 2, state, headline=Headline.of(results)))
    return Run(params.parent, cohorts, [], []).exit_status


# The score is 0.025 in the east, 0.125 in the west, and 0.075 in all.
WEST_OPEN = SHOPS.replace("0.6,1", "0.6,").replace("0.3,0", "0.3,")
ALL_OPEN = WEST_OPEN.replace("0.1,0", "0.1,").replace("0.8,1", "0.8,")


@pytest.mark.parametrize(
    ("data", "limit", "status", "message"),
    [
        (SHOPS, 0.125, 0, ""),
        (SHOPS, 0.05, 3, 'Criterion not met: the Brier score of "p" is 0.0750, and must be at most 0.05.'),
        (SHOPS, 0.1, 3, 'shop = west: Criterion not met: the Brier score of "p" is 0.1250, and must be at most 0.1.'),
        (WEST_OPEN, 0.1, 0, "shop = west: Criterion undetermined"),
        (ALL_OPEN, 0.1, 3, "must be at most 0.1, but has no value (no record is scored)."),
    ],
)
def test_check_exits_as_run_would(study, capfd, data, limit, status, message):
    params = study(data, cohorts={"by": "shop"}, criteria=[{"statistic": "brier", "max": limit}])
    assert status_of_run(params) == status
    assert execute(["check", str(params)]) == status
    assert message in capfd.readouterr().out
    assert execute(["check", str(params), "--json"]) == status
    printed = capfd.readouterr()
    assert message in printed.err
    assert json.loads(printed.out)["cohort"] == {}


def test_a_cohort_too_small_for_a_report_is_not_judged(study):
    params = study(SHOPS, cohorts={"by": "shop", "min_records": 3}, criteria=[{"statistic": "brier", "max": 0.1}])
    assert execute(["check", str(params)]) == 0


@pytest.mark.parametrize(
    ("data", "only", "status"),
    [
        (SHOPS, ["east"], 0),
        (SHOPS, ["west"], 3),
        (WEST_OPEN, ["east", "west"], 0),
        (WEST_OPEN, ["all", "west"], 0),
        (WEST_OPEN, ["west"], 3),
        (ALL_OPEN, ["east"], 3),
    ],
)
def test_a_run_of_some_cohorts_passes_only_if_one_of_them_meets_the_criterion(study, data, only, status):
    params = study(data, cohorts={"by": "shop"}, criteria=[{"statistic": "brier", "max": 0.1}])
    assert status_of_run(params, only) == status
