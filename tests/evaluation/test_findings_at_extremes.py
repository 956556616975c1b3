"""Weak groups among forecasts, weights and outcomes at their extremes: whatever is found must be true of the rows."""

import numpy as np
import pytest
from pytest import approx
from support.samples import scored

from brier_report.stats.slices import Column, weak_slices
from brier_report.stats.tilts import tilted_slices

pytestmark = pytest.mark.quick

FORECASTS = ([0.0], [1.0], [0.0, 1.0], [0.0, 0.3, 1.0], [1e-300, 1e-9], [0.5], [1e-12, 0.5, 1 - 1e-12], [0.1, 0.9])
RATES = (0, 0.01, 0.5, 1)


@pytest.mark.filterwarnings("error")
def test_what_is_found_has_the_fault_that_it_is_given():
    rng, faults = np.random.default_rng(0), set()
    for _ in range(250):
        size = int(rng.choice([1, 3, 40, 600]))
        p, codes = rng.choice(FORECASTS[rng.integers(len(FORECASTS))], size), rng.integers(0, 3, (3, size))
        elsewhere = p if rng.random() < 0.5 else rng.choice(RATES)
        y = rng.random(size) < np.where(codes[0] == 0, rng.choice(RATES), elsewhere)
        w = rng.lognormal(rng.choice([-20, 0, 20]), rng.choice([0.3, 4]), size) if rng.random() < 0.5 else None
        kind = str(rng.choice(["independent", "clustered", "serial"]))
        records = scored(p, y, w, None if kind == "independent" else rng.integers(0, size // 3 + 1, size), kind)
        columns = [Column(each, 3, is_searched=place > 0) for place, each in enumerate(codes)]
        found = weak_slices(records, records.forecasts[0], columns, 0.01)
        for each in found:
            weights = records.design.w * each.rows
            gap = np.average(y - p, weights=weights)
            assert each.fault == ("too_low" if gap > 0 else "too_high")
            assert each.added_error == approx(gap**2 * weights.sum() / records.design.w.sum())
        faults |= {each.fault for each in [*found, *tilted_slices(records, p, columns, 0.01, found)]}
    assert faults >= {"too_low", "too_high"}
