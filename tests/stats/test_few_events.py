"""With few events, a few records make most of the variance of skill and of AUC."""

import numpy as np
import pytest
from pytest import approx
from support.samples import scored, stated_freedom

from brier_report.stats.losses import Pair
from brier_report.stats.ranking import auc

pytestmark = pytest.mark.quick


def test_the_degrees_of_freedom_count_the_records_that_make_the_variance():
    rng = np.random.default_rng(0)
    p = rng.beta(1, 15, 320).round(2)
    y = rng.random(320) < p
    wins = (np.sign(p[y][:, None] - p[~y]) + 1) / 2
    terms = [(side - wins.mean()) ** 2 / (len(side) * (len(side) - 1)) for side in (wins.mean(1), wins.mean(0))]
    squares = np.concatenate(terms)
    records = scored(p, y)
    assert records.sample(0).design.pooled
    assert stated_freedom(auc(records.sample(0))) == int(2 * squares.sum() ** 2 / (squares**2).sum() - 2)
    pooled, by_record = (Pair(rows, 0.05).skill() for rows in (records.sample(0), records.rows(0)))
    assert (pooled.low, pooled.high) == approx((by_record.low, by_record.high))
