"""The records caught, and the false alarms, at each threshold of the grid."""

import numpy as np
import pandas as pd
import pytest

import brier_report

pytestmark = pytest.mark.quick


@pytest.mark.parametrize("weight", [None, "w"])
@pytest.mark.parametrize("highest", [30, 37, 100])
def test_the_counts_are_of_records_at_or_above_each_threshold(weight, highest):
    random = np.random.default_rng(highest)
    p = random.integers(0, highest + 1, 600) / 100
    y = random.random(600) < p
    frame = pd.DataFrame({"p": p, "y": y.astype(int), "w": random.integers(1, 5, 600)})
    curves = brier_report.evaluate(frame, probability="p", outcome="y", weight=weight).model.curves
    grid = curves.events_caught.x
    assert 0.3 in grid
    assert grid[:-1] == curves.net_benefit.x
    assert curves.events_caught.y == [np.sum(y & (p >= at)) for at in grid]
    assert curves.false_alarms.y == [np.sum(~y & (p >= at)) for at in grid]
