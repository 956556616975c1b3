"""A large cohort is evaluated by several threads, and nothing shows it."""

import math
import threading
import weakref
from itertools import product

import numpy as np
import pytest
from pytest import approx
from sklearn import metrics
from support.samples import designs, evaluated, forecasts

import brier_report
from brier_report.base.threads import FEWEST_RECORDS, Task, results_of, threads_for
from brier_report.stats.uncertainty import dot


@pytest.fixture(autouse=True)
def four_cores(monkeypatch):
    monkeypatch.setattr("brier_report.base.threads.cores", lambda: 4)


@designs
def test_threads_change_no_figure(keys, monkeypatch):
    frame = forecasts(3000, places=3).astype({"y": "Int64"}).assign(rule=lambda frame: frame.q.round(1))
    frame.loc[::9, "y"] = None
    keys = {"issued_at": "day", "segments": "kind", "thresholds": [0.2, 0.5], "baselines": [{"column": "rule"}], **keys}
    alone = evaluated(frame, ["p", "q"], recalibrate=["platt", "isotonic"], **keys)
    monkeypatch.setattr("brier_report.base.threads.FEWEST_RECORDS", 1)
    assert evaluated(frame, ["p", "q"], recalibrate=["platt", "isotonic"], **keys).to_json() == alone.to_json()


@pytest.mark.parametrize("size", [FEWEST_RECORDS - 1, FEWEST_RECORDS])
def test_an_archive_opens_on_either_side_of_the_size_at_which_threads_begin(size, tmp_path):
    frame = forecasts(size, places=1)
    params = {"event": {"statement": "It happens"}, "forecasts": {"probability": "p"}, "outcomes": {"outcome": "y"}}
    brier_report.run({"name": "large", **params}, tmp_path, forecasts=frame, formats="html")
    model = brier_report.open_report(tmp_path / "large").model
    assert model.brier.value == approx(metrics.brier_score_loss(frame.y, frame.p))
    assert model.auc.value == approx(metrics.roc_auc_score(frame.y, frame.p))


def test_tasks_may_wait_for_more_tasks_than_there_are_threads():
    with threads_for(FEWEST_RECORDS):

        def leaves(depth):
            return sum(results_of([Task(leaves, depth - 1) for _ in range(5)])) if depth else 1

        assert leaves(4) == 5**4


def test_a_failed_task_raises_for_its_caller_and_leaves_no_thread():
    before = set(threading.enumerate())
    with pytest.raises(ValueError, match="twelve"), threads_for(FEWEST_RECORDS):
        results_of([Task(int, text) for text in ("11", "twelve", "13")])
    assert set(threading.enumerate()) <= before


def test_a_task_that_its_caller_computed_does_not_keep_its_arrays_in_the_queue():
    released = threading.Event()
    with threads_for(FEWEST_RECORDS):
        for _ in range(4):
            Task(released.wait, 60)
        values = np.ones(3)
        task, remains = Task(np.sum, values), weakref.ref(values)
        del values
        found = task.result(), remains()
        released.set()
    assert found == (3, None)


def test_a_huge_cohort_gets_no_threads_because_each_would_need_its_own_memory():
    with threads_for(10_000_000):
        assert results_of([Task(threading.get_ident) for _ in range(20)]) == [threading.get_ident()] * 20


@pytest.mark.parametrize("size", [7, 1000, 100_003])
def test_a_sum_of_products_does_not_depend_on_where_its_arrays_lie_in_memory(size):
    left, right = np.random.default_rng(size).normal(size=(2, size))
    found = {
        dot(np.append(np.zeros(first), left)[first:], np.append(np.zeros(second), right)[second:])
        for first, second in product(range(8), repeat=2)
    }
    assert list(found) == [approx(math.fsum(left * right), rel=1e-11)]
