"""Cohorts with a known truth, for the simulations of intervals and verdicts.

A record's true log odds are normal. Dependence enters through a Gaussian copula, which leaves each record's own
distribution alone.
"""

import argparse
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from statistics import NormalDist

import numpy as np

from brier_report.stats.events import Events, with_event_weight
from brier_report.stats.sample import ScoredEvents
from brier_report.stats.uncertainty import Codes, Floats, Plan, ones

SEED = 20_270_104
SPREAD = 1.2  # of the true log odds, which gives an AUC near 0.78
RIVAL_NOISE = 0.7
DATE_SHARE = 0.2  # of the latent variance, that the records of one date have in common
COMMON, RARE = -1.1, -3.6  # mean log odds, for event rates near 30% and 5%

_NORMAL = np.linspace(-8, 8, 16_001)
_CDF = np.array([NormalDist().cdf(z) for z in _NORMAL])

Random = np.random.Generator


@dataclass(frozen=True)
class Setting:
    name: str
    centre: float
    size: int  # records, clusters or dates
    sigma: float = 0.0  # of lognormal weights
    case_control: bool = False
    cluster_sizes: Callable[[int], Codes] | None = None
    correlation: float = 0.0  # within a cluster, or from one date to the next
    window: int = 0  # serial: how many dates one outcome spans
    shift: float = 0.0  # the forecasts' log odds are the true ones, stretched about their centre and then shifted
    stretch: float = 1.0
    places: int | None = None  # to which the forecasts are rounded
    per_date: int = 1  # serial: the records of one date, if there are several

    @property
    def plan(self) -> Plan:
        weighted = bool(self.sigma) or self.case_control
        if self.window:
            return Plan("serial", weighted=weighted, overlap=self.window)
        return Plan("clustered" if self.cluster_sizes else "independent", weighted=weighted)

    @property
    def units(self) -> Codes:
        """Each record's cluster or date."""
        return np.repeat(np.arange(self.size), self.cluster_sizes(self.size) if self.cluster_sizes else self.per_date)

    @property
    def is_calibrated(self) -> bool:
        return self.shift == 0 and self.stretch == 1

    def forecast_log_odds(self, signal: Floats) -> Floats:
        return self.centre + self.shift + self.stretch * SPREAD * signal


def of_five(count: int) -> Codes:
    return np.full(count, 5)


def of_eighty(count: int) -> Codes:
    return np.full(count, 80)


@cache
def shuffled(count: int) -> Codes:
    """Uneven sizes, in no order."""
    return np.random.default_rng(SEED).permutation(uneven(count))


@cache
def uneven(count: int) -> Codes:
    """Lognormal quantiles: a median of 4 records, and about 50 in the largest of 100."""
    return np.ceil([3.5 * np.exp(NormalDist().inv_cdf((rank + 0.5) / count)) for rank in range(count)]).astype(int)


def expit(log_odds: Floats) -> Floats:
    odds: Floats = np.exp(log_odds)
    return odds / (1 + odds)


def normals(setting: Setting, units: Codes, random: Random) -> Floats:
    """A standard normal for each record, with the setting's dependence."""
    if setting.window:
        taps = setting.correlation ** np.arange(40) if setting.correlation else np.ones(setting.window)
        shocks = random.standard_normal(setting.size + len(taps) - 1)
        series = np.convolve(shocks, taps / np.sqrt((taps * taps).sum()), "valid")
        if setting.per_date == 1:
            return series
        return math.sqrt(DATE_SHARE) * series[units] + math.sqrt(1 - DATE_SHARE) * random.standard_normal(len(units))
    shared, own = random.standard_normal(setting.size)[units], random.standard_normal(len(units))
    return math.sqrt(setting.correlation) * shared + math.sqrt(1 - setting.correlation) * own


def draw(setting: Setting, random: Random, drift: Floats | float = 0.0) -> ScoredEvents:
    """The forecasts and a noisier rival's. `drift` is added to the true log odds."""
    units = setting.units
    signal, noise, luck = (normals(setting, units, random) for _ in range(3))
    log_odds = setting.forecast_log_odds(signal)
    p, rival = expit(log_odds), expit(log_odds + RIVAL_NOISE * noise)
    if setting.places is not None:
        p = p.round(setting.places)
    y = np.interp(luck, _NORMAL, _CDF) < expit(setting.centre + SPREAD * signal + drift)
    w = random.lognormal(0, setting.sigma, len(y)) if setting.sigma else ones(len(y))
    if setting.case_control:
        w = np.where(y, 1.0, 5.0)
    plan = setting.plan
    scored = ScoredEvents(Events(plan, w, None if plan.kind == "independent" else units, y=y), [p, rival])
    if setting.case_control:
        scored = scored.subset(y | (random.random(len(y)) < 0.2))
    return ScoredEvents(with_event_weight(scored.design, scored.forecasts[0]), scored.forecasts)


def table(rows: list[dict[str, str]]) -> str:
    lines = [list(rows[0]), ["---", *["---:"] * (len(rows[0]) - 1)], *(list(row.values()) for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def arguments(description: str | None, runs: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--runs", type=int, default=runs, help="simulated reports for each setting")
    parser.add_argument("--seed", type=int, default=SEED)
    asked = parser.parse_args()
    if asked.runs < 2:
        parser.error("--runs must be at least 2")
    return asked
