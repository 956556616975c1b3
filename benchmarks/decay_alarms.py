"""How often `diff` says that forecasts did worse, better or differently on newly scored records.

python benchmarks/decay_alarms.py [RUNS]

Where nothing has changed, every such claim is false, and their rate should be 5% at most.
"""

import sys
from dataclasses import dataclass

import numpy as np

from brier_report.change.newly_scored import TESTS, as_one_group, shifts
from brier_report.kinds.binary import BINARY
from brier_report.stats.events import Events
from brier_report.stats.sample import ScoredEvents
from brier_report.stats.uncertainty import Plan

LEVEL = 1 - 0.05 / TESTS


@dataclass(frozen=True)
class Setting:
    name: str
    earlier: int
    later: int
    log_odds: float = -1.0
    weights: float = 0.0  # the spread of their logarithms
    cluster_size: int = 0
    bias: float = 0.0  # of the forecasts' log odds, on both sides


SETTINGS = [
    Setting("1,000 and 1,000 records", 1000, 1000),
    Setting("5,000 and 100", 5000, 100),
    Setting("100 and 100", 100, 100),
    Setting("3% events, 5,000 and 700", 5000, 700, log_odds=-4),
    Setting("steadily too high", 2000, 500, bias=1),
    Setting("under 10 later events", 5000, 150, log_odds=-4),
    Setting("under 10 later events, steadily too high", 2000, 200, log_odds=-4, bias=1.5),
    Setting("under 10 later events, steadily too low", 5000, 200, log_odds=-4, bias=-1.5),
    Setting("uneven weights", 2000, 1000, log_odds=-2, weights=1),
    Setting("very uneven weights", 2000, 1000, log_odds=-2, weights=1.5),
    Setting("clusters of 20", 2000, 600, cluster_size=20),
]


def expit(log_odds):
    return 1 / (1 + np.exp(-log_odds))


def month(chance, setting, size, is_noise=False, shift=0.0):
    log_odds = chance.normal(setting.log_odds, 1, size)
    units = np.arange(size) // setting.cluster_size if setting.cluster_size else None
    shock = 0 if units is None else chance.normal(0, 1, size)[units]
    y = chance.random(size) < expit(log_odds + shock + shift)
    p = expit((chance.permutation(log_odds) if is_noise else log_odds) + setting.bias)
    plan = Plan("independent" if units is None else "clustered", LEVEL, weighted=setting.weights > 0)
    design = Events(plan, chance.lognormal(0, setting.weights, size), units, y=y)
    return as_one_group(BINARY, ScoredEvents(design, [p]))


def claim_rate(chance, setting, runs, **change):
    claims = 0
    for _ in range(runs):
        earlier, later = month(chance, setting, setting.earlier), month(chance, setting, setting.later, **change)
        found = shifts(earlier, later, LEVEL)
        claims += any(each.movement not in ("unclear", None) for each in found)
    return claims / runs


def main(runs):
    chance = np.random.default_rng(1)
    print("| Setting | No change | Forecasts become noise | Odds double |\n| --- | --- | --- | --- |")
    for setting in SETTINGS:
        rates = [
            claim_rate(chance, setting, runs),
            claim_rate(chance, setting, runs // 10, is_noise=True),
            claim_rate(chance, setting, runs // 10, shift=np.log(2)),
        ]
        print(f"| {setting.name} | {' | '.join(f'{rate:.1%}' for rate in rates)} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
