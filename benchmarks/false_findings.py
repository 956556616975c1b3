"""How often a report on sound forecasts carries a problem, and how often a real fault is found. Prints Markdown.

Each goes through the whole evaluation, so every test and threshold takes part. Only reading the records is left out.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd
from simulated import COMMON, RARE, Random, Setting, arguments, draw, expit, of_five, table

import brier_report
from brier_report.evaluation.arrays import Arrays, Dates, Groups
from brier_report.evaluation.evaluate import evaluate_loaded
from brier_report.evaluation.scorer import Loaded
from brier_report.evidence.evidence import Evidence
from brier_report.evidence.exact import Moments
from brier_report.kinds.binary import BINARY
from brier_report.kinds.binary.totals import EventTotals
from brier_report.results import Counts, Finding
from brier_report.stats.events import Events
from brier_report.stats.logistic import logit
from brier_report.stats.repeats import are_repeated, move_together
from brier_report.stats.sample import ScoredEvents
from brier_report.stats.uncertainty import Flags, Floats, Plan, ones

COLUMNS = [f"c{place}" for place in range(10)]
EVERYTHING = {"segments": ["c0", "c1"], "search": COLUMNS}
GRADED = {"segments": COLUMNS[:1]}
PAIR = {"c2": "a", "c3": "b"}
_VALUES = list("abcde")


@dataclass(frozen=True)
class Trial:
    setting: Setting
    keys: dict[str, Any] = field(default_factory=dict)
    has_equals: bool = False  # a rival and a baseline that are calibrated too, and exactly as good
    odds_in_pair: float = 1.0
    cost: int = 1  # a slow trial gets this many times fewer runs
    has_grades: bool = False  # the first column holds the fifths of the forecasts


def parameters(trial: Trial) -> Evidence:
    """The trial's, beside a few records that stand in for the listed ones."""
    few = pd.DataFrame({"y": [0, 1], **dict.fromkeys("pqr", 0.5), **dict.fromkeys(COLUMNS, "a")})
    rivals = {"probability": ["p", "q"], "baselines": [{"column": "r"}]} if trial.has_equals else {"probability": "p"}
    return brier_report.evaluate(few, outcome="y", **rivals, **trial.keys)._evidence


def report(trial: Trial, evidence: Evidence, random: Random) -> list[Finding]:
    setting, units = trial.setting, trial.setting.units
    codes = {name: random.integers(0, len(_VALUES), len(units), np.int16) for name in COLUMNS}
    for name in COLUMNS[::2] if setting.cluster_sizes else ():  # half of them describe the cluster
        codes[name] = codes[name][units]
    in_pair = np.logical_and.reduce([codes[name] == _VALUES.index(value) for name, value in PAIR.items()])
    scored = draw(setting, random, in_pair * math.log(trial.odds_in_pair))
    size = scored.design.n
    scored = equals(size, random) if trial.has_equals else ScoredEvents(scored.design, scored.forecasts[:1])
    if trial.has_grades:
        p = scored.forecasts[0]
        codes[COLUMNS[0]] = np.searchsorted(np.quantile(p, [0.2, 0.4, 0.6, 0.8]), p).astype(np.int16)
    groups = {name: Groups(name, _VALUES, each[:size]) for name, each in codes.items()}
    segments, searched = ([groups[name] for name in trial.keys.get(key, [])] for key in ("segments", "search"))
    sums = [totals(scored.design, p) for p in scored.forecasts]
    pending = Arrays(scored.subset(slice(0)), [], None, None)
    loaded = Loaded(evidence, Arrays(scored, segments, None, months(setting), searched), pending, sums[:2], sums[2:])
    counts = Counts(size, size, 0, 0, 0, 0, scored.design.events, unmatched_outcomes=0, rounded=0, zero_weight=0)
    return evaluate_loaded(loaded, BINARY, counts, []).findings


def months(setting: Setting) -> Dates | None:
    if not setting.window:
        return None
    codes = setting.units // 31
    names = [str(month) for month in range(codes.max() + 1)]
    return Dates(names[0], names[-1], "month", Groups("day", names, codes), len(names))


def totals(design: Events, p: Floats) -> EventTotals:
    def of(rows: Flags) -> Moments:
        return Moments(design.count(rows), *(Fraction((design.w * p**power)[rows].sum()) for power in range(3)))

    return EventTotals({("scored", 1): of(design.y), ("scored", 0): of(~design.y)})


def equals(size: int, random: Random) -> ScoredEvents:
    """Three forecasters, each of whom knows one of three like parts of the true chance."""
    parts = random.uniform(-0.1, 0.1, (3, size))
    return ScoredEvents(Events(Plan(), ones(size), y=random.random(size) < 0.3 + parts.sum(axis=0)), list(0.3 + parts))


def has_problem(findings: list[Finding]) -> bool:
    return any(each.severity == "problem" for each in findings)


def has_weak_group(findings: list[Finding]) -> bool:
    return any(each.code == "weak_group" for each in findings)


def has_weak_rest(findings: list[Finding]) -> bool:
    return any(each.code == "weak_rest" for each in findings)


def has_pair(findings: list[Finding]) -> bool:
    return any(each.where == PAIR for each in findings)


SOUND = [
    Trial(Setting("Plain, 1,000 records", COMMON, 1000)),
    Trial(Setting("A rival and a baseline that are as good; segments", COMMON, 1000), {"segments": COLUMNS[:2]}, True),
    Trial(Setting("Search, 2,000 records", COMMON, 2000), EVERYTHING),
    Trial(Setting("Search, lognormal weights", COMMON, 2000, sigma=0.75), EVERYTHING),
    Trial(Setting("Search, rare, case-control", RARE, 6000, case_control=True), EVERYTHING),
    Trial(Setting("Search, clusters of 5", COMMON, 400, cluster_sizes=of_five, correlation=0.5), EVERYTHING),
    Trial(Setting("Search, 365 dates of 6", COMMON, 365, window=1, correlation=0.5, per_date=6), EVERYTHING),
    Trial(Setting("Search, 20 events in 2,000 records", -5.3, 2000), EVERYTHING),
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
    (
        Trial(Setting("All too extreme, in five grades", COMMON, 2000, stretch=1.5), GRADED, cost=2, has_grades=True),
        "Any weak group",
        has_weak_group,
    ),
    (
        Trial(
            Setting("Odds quadrupled in 4% of 4,000 records", COMMON, 4000), {"search": list(PAIR)}, False, 4, cost=2
        ),
        "A weak rest",
        has_weak_rest,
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
    asked = arguments(__doc__, runs=800)
    random, rows = np.random.default_rng(asked.seed), []
    for trial, claim, is_made in [*((each, "Any problem", has_problem) for each in SOUND), *FAULTY]:
        evidence = parameters(trial)
        made = [is_made(report(trial, evidence, random)) for _ in range(max(1, asked.runs // trial.cost))]
        rows.append(row(trial.setting.name, claim, made))
    rows.append(row("Independent records", "Repeats", [seems_repeated(random) for _ in range(5 * asked.runs)]))
    print(table(rows))


if __name__ == "__main__":
    main()
