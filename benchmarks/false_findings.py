"""How often a report on sound forecasts carries a problem, and how often a real fault is found. Prints Markdown.

Each report is made by `brier_report.evaluate`, from a table, so every test and threshold takes part.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from simulated import COMMON, RARE, Random, Setting, arguments, draw, expit, of_five, table

import brier_report
from brier_report.results import Finding
from brier_report.stats.logistic import logit
from brier_report.stats.repeats import are_repeated, move_together

COLUMNS = [f"c{place}" for place in range(10)]
EVERYTHING = {"segments": ["c0", "c1"], "search": COLUMNS}
PAIR = {"c2": "a", "c3": "b"}
_VALUES = list("abcde")


@dataclass(frozen=True)
class Trial:
    setting: Setting
    keys: dict[str, Any] = field(default_factory=dict)
    has_equals: bool = False  # a rival and a baseline that are calibrated too, and exactly as good
    odds_in_pair: float = 1.0
    cost: int = 1  # a slow trial gets this many times fewer runs


def report(trial: Trial, random: Random) -> list[Finding]:
    setting, units = trial.setting, trial.setting.units
    codes = {name: random.integers(0, len(_VALUES), len(units)) for name in COLUMNS}
    for name in COLUMNS[::2] if setting.cluster_sizes else ():  # half of them describe the cluster
        codes[name] = codes[name][units]
    in_pair = np.logical_and.reduce([codes[name] == _VALUES.index(value) for name, value in PAIR.items()])
    scored = draw(setting, random, in_pair * math.log(trial.odds_in_pair))
    design, size = scored.design, scored.design.n
    columns = {name: pd.Categorical.from_codes(each[:size], _VALUES) for name, each in codes.items()}
    frame = pd.DataFrame({"p": scored.forecasts[0], "y": design.y, "w": design.w, **columns})
    keys = {"probability": "p", **trial.keys}
    if setting.plan.weighted:
        keys["weight"] = "w"
    if setting.cluster_sizes:
        frame["unit"], keys["cluster"] = units, "unit"
    if setting.window:
        frame["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(units, unit="D")
        keys |= {"issued_at": "day", "serial": True}
    if trial.has_equals:
        frame = frame.assign(**equals(size, random))
        keys |= {"probability": ["p", "q"], "baselines": [{"column": "r"}]}
    return brier_report.evaluate(frame, outcome="y", **keys).results.findings


def equals(size: int, random: Random) -> dict[str, Any]:
    """Three forecasters, each of whom knows one of three like parts of the true chance."""
    parts = random.uniform(-0.1, 0.1, (3, size))
    return {"y": random.random(size) < 0.3 + parts.sum(axis=0), **dict(zip("pqr", 0.3 + parts, strict=True))}


def has_problem(findings: list[Finding]) -> bool:
    return any(each.severity == "problem" for each in findings)


def has_weak_group(findings: list[Finding]) -> bool:
    return any(each.code == "weak_group" for each in findings)


def has_pair(findings: list[Finding]) -> bool:
    return any(each.where == PAIR for each in findings)


SOUND = [
    Trial(Setting("Plain, 1,000 records", COMMON, 1000)),
    Trial(Setting("A rival and a baseline that are as good; segments", COMMON, 1000), {"segments": COLUMNS[:2]}, True),
    Trial(Setting("Search, 2,000 records", COMMON, 2000), EVERYTHING, cost=2),
    Trial(Setting("Search, lognormal weights", COMMON, 2000, sigma=0.75), EVERYTHING, cost=2),
    Trial(Setting("Search, rare, case-control", RARE, 6000, case_control=True), EVERYTHING, cost=2),
    Trial(Setting("Search, clusters of 5", COMMON, 400, cluster_sizes=of_five, correlation=0.5), EVERYTHING, cost=2),
    Trial(Setting("Search, 365 dates of 6", COMMON, 365, window=1, correlation=0.5, per_date=6), EVERYTHING, cost=2),
    Trial(Setting("Search, 20 events in 2,000 records", -5.3, 2000), EVERYTHING, cost=2),
]
FAULTY: list[tuple[Trial, str, Callable[[list[Finding]], bool]]] = [
    (
        Trial(Setting("Odds doubled in 4% of 20,000 records", COMMON, 20_000), {"search": COLUMNS}, False, 2, cost=4),
        "That pair",
        has_pair,
    ),
    (
        Trial(Setting("All too low and too extreme", COMMON, 2000, shift=-0.6, stretch=1.5), EVERYTHING, cost=4),
        "Any weak group",
        has_weak_group,
    ),
]


def seems_repeated(random: Random) -> bool:
    """Independent records with biased forecasts, rounded so that many are equal, and ids that share a part."""
    size = int(random.choice([200, 1000, 5000]))
    truth = expit(random.normal(COMMON, 1.2, size))
    p, y = expit(2 * logit(truth)).round(int(random.integers(2, 4))), random.random(size) < truth
    return are_repeated(p, y) or move_together(y - p, random.integers(0, size // 4, size))


def row(name: str, claim: str, made: list[bool]) -> dict[str, str]:
    return {"Setting": name, "Claim": claim, "Runs": f"{len(made):,}", "Made in": f"{100 * np.mean(made):.1f}%"}


def main() -> None:
    asked = arguments(__doc__, runs=400)
    random, rows = np.random.default_rng(asked.seed), []
    for trial, claim, is_made in [*((each, "Any problem", has_problem) for each in SOUND), *FAULTY]:
        made = [is_made(report(trial, random)) for _ in range(max(1, asked.runs // trial.cost))]
        rows.append(row(trial.setting.name, claim, made))
    rows.append(row("Independent records", "Repeats", [seems_repeated(random) for _ in range(5 * asked.runs)]))
    print(table(rows))


if __name__ == "__main__":
    main()
