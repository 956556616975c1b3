"""How far a whole cohort's forecasts must be from calibration to matter. A smaller gap is no problem, however clear."""

import math

import numpy as np

from brier_report.results import Estimate, Model
from brier_report.stats.logistic import logit
from brier_report.stats.tilts import tilt

_LEAST_SHIFT = math.log(1.1)  # of the odds
_LEAST_TILT = math.log(1.1)  # of the slope


def bias_matters(model: Model, prevalence: Estimate) -> bool:
    # The intercept leaves out forecasts of 0 and 1, so with any of those the odds of the totals are compared.
    shift = None if model.certain_forecasts else model.intercept.value
    if shift is None:
        rates = np.clip([prevalence.value or 0, model.mean_forecast.value or 0], 1e-15, 1 - 1e-15)
        shift = float(np.ptp(logit(rates)))
    return abs(shift) >= _LEAST_SHIFT


def tilt_matters(slope: Estimate) -> bool:
    return slope.value is not None and abs(tilt(slope.value)) >= _LEAST_TILT
