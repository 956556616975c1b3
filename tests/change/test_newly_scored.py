"""Whether the forecasts did worse on the records that a later archive scores for the first time."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from sklearn import metrics
from support.truths import SIZE, shifted, world

from brier_report import evaluate
from brier_report.base.database import connect
from brier_report.change.parts import compare
from brier_report.evidence.manifest import Change
from brier_report.kinds import kind_of
from brier_report.presentation import change_words

HALF = SIZE // 2
FIRST, SECOND, BOTH = slice(HALF), slice(HALF, None), slice(None)


def compared(connection, old, new):
    """Each side is the evidence of a report, with the rows of a frame in place of its records."""
    sides = []
    for name, (evidence, records) in (("earlier", old), ("later", new)):
        connection.register(name, records)
        sides.append(replace(evidence, connection=connection, records=name))
    return compare(*sides, kind_of(evidence.params))


def side(columns, rows, **keys):
    evidence = evaluate(columns, probability="p", outcome="y", **keys)._evidence
    return evidence, evidence.connection.sql("FROM records").df()[rows]


def months(earlier, later, rows=BOTH, **keys):
    """The first half of the world with one set of forecasts, and then the second half with another."""
    columns = world() | {"p": np.concatenate([world()[earlier][FIRST], world()[later][SECOND]])}
    with connect() as connection:
        return compared(connection, side(columns, FIRST, **keys), side(columns, rows, **keys))


def told(change):
    return " ".join(change_words.newly_scored_story(change.newly_scored, change.conventions))


@pytest.mark.parametrize(
    ("earlier", "later", "readings", "claim", "opposite"),
    [
        ("true", "noise", {"Skill against own rate": "Worse", "AUC": "Worse"}, "did worse", "did better"),
        ("noise", "true", {"Skill against own rate": "Better", "AUC": "Better"}, "did better", "did worse"),
        ("true", "low", {"AUC": "No clear difference", "Observed to expected": "Worse"}, "did worse", "did better"),
        ("true", "high", {"Observed to expected": "Worse"}, "did worse", "did better"),
        ("high", "true", {"Observed to expected": "Better"}, "did better", "did worse"),
        ("high", "low", {"Observed to expected": "Changed"}, "bias changed", "no clear difference"),
        (
            "true",
            "true",
            {"Skill against own rate": "No clear difference"},
            "does not show that there is none",
            "the forecasts did",
        ),
    ],
)
def test_a_known_change_gives_its_claim(earlier, later, readings, claim, opposite):
    change = months(earlier, later, id="id")
    assert readings.items() <= {row[0]: row[-1] for row in change_words.shift_rows(change.newly_scored)}.items()
    assert claim in told(change)
    assert opposite not in told(change)


@pytest.mark.parametrize(
    ("rows", "keys", "told_by"),
    [
        (BOTH, {"id": "id"}, "id"),
        (SECOND, {"id": "id"}, "id"),
        (BOTH, {"issued_at": "at"}, "issue_date"),
        (SECOND, {}, None),
    ],
)
def test_the_figures_are_those_of_the_earlier_and_of_the_new_records(rows, keys, told_by):
    change = months("true", "noise", rows, weight="blurred", **keys)
    newly = change.newly_scored
    assert (newly.earlier, newly.later, newly.told_by) == (HALF, HALF, told_by)
    for when, name, half in (("earlier", "true", FIRST), ("later", "noise", SECOND)):
        p, y, w = (world()[column][half] for column in (name, "y", "blurred"))
        expected = [
            metrics.r2_score(y, p, sample_weight=w),
            metrics.roc_auc_score(y, p, sample_weight=w),
            w @ y / (w @ p),
        ]
        assert [getattr(each, when) for each in newly.shifts] == approx(expected)
    assert f"the AUC went from {newly.shifts[1].earlier:.3f} to {newly.shifts[1].later:.3f}" in told(change)
    assert ("may include the earlier ones" in told(change)) == (told_by is None)


def test_a_difference_that_the_order_of_resolving_could_make_is_said_to_be_such():
    columns = world() | {"p": world()["true"]}
    # Every event is in, and half of the non-events are still open.
    early = columns | {"y": ["" if not y and row % 2 else str(y) for row, y in enumerate(columns["y"])]}
    late = columns | {"y": [int(y or row % 40 == 1) for row, y in enumerate(columns["y"])]}
    with connect() as connection:
        change = compared(connection, side(early, BOTH, id="id"), side(late, BOTH, id="id"))
    assert "if events resolve sooner" in told(change)
    assert "if events resolve sooner" not in told(months("true", "noise", id="id"))


def test_too_few_new_records_support_no_claim():
    change = months("true", "noise", slice(HALF + 12), id="id")
    assert "too little data to test the 12 newly scored records" in told(change)


def test_a_change_filed_without_the_comparison_still_opens():
    assert Change.model_validate({"old": 0.1, "new": 0.2, "parts": []}).newly_scored is None


def test_shocks_that_clusters_share_are_not_taken_for_decay():
    chance, size, runs = np.random.default_rng(3), 1200, 30
    columns = {
        "id": np.arange(size),
        "p": np.tile([0.2, 0.5], size // 2),
        "y": np.zeros(size),
        "c": np.arange(size) // 20,
    }
    alarms = {}
    for cluster in ("c", None):
        evidence, records = side(columns, BOTH, id="id", cluster=cluster)
        with connect() as connection:
            alarms[cluster] = 0
            for _ in range(runs):
                truth = shifted(columns["p"], shift=chance.normal(0, 2, size // 20)[columns["c"]])
                drawn = records.assign(outcome=(chance.random(size) < truth).astype("int8"))
                change = compared(connection, (evidence, drawn[: size // 2]), (evidence, drawn[size // 2 :]))
                alarms[cluster] += any(each.movement not in ("unclear", None) for each in change.newly_scored.shifts)
    assert alarms["c"] <= 4 < alarms[None]  # five or more of 30 have a chance under 2% at a rate of 5%


@pytest.mark.parametrize(
    ("earlier", "later", "movement"), [(200, 5, "worse"), (200, 0, "worse"), (12, 5, "unclear"), (3, 100, "better")]
)
def test_a_side_with_few_events_is_held_against_its_own_forecasts(earlier, later, movement):
    """The forecasts expect 200 events of the earlier records, and 100 of the later."""
    y = np.concatenate([np.arange(800) < earlier, np.arange(400) < later])
    columns = {"id": np.arange(1200), "p": np.tile([0.2, 0.3], 600), "y": y}
    with connect() as connection:
        change = compared(connection, side(columns, slice(800), id="id"), side(columns, BOTH, id="id"))
    assert change.newly_scored.shifts[-1].movement == movement
    assert ("did worse" in told(change)) == (movement == "worse")
