"""How often each 95% interval covers the truth, by seeded simulation. Prints Markdown.

A record's true log odds are normal, and its forecast is calibrated. Dependence enters through a Gaussian copula,
which leaves each record's own distribution alone. So one integral gives the truth for every kind of dependence,
and it uses none of the code under test.
"""

import argparse
import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from brier_report.results import Estimate
from brier_report.scoring import calibration, decisions, isotonic, ranking, scores
from brier_report.scoring.logistic import Regression
from brier_report.scoring.sample import Scored, squared_errors
from brier_report.scoring.uncertainty import Codes, Design, Floats, Plan, ones

SEED = 20_270_104
SPREAD = 1.2  # of the true log odds, which gives an AUC near 0.78
RIVAL_NOISE = 0.7
COMMON, RARE = -1.1, -3.6  # mean log odds, for event rates near 30% and 5%
GOAL = (93, 97)
BAND_POINTS = (0.1, 0.3, 0.5, 0.7, 0.9)  # quantiles of the forecasts

_NORMAL = np.linspace(-8, 8, 16_001)
_CDF = np.array([NormalDist().cdf(z) for z in _NORMAL])

Random = np.random.Generator


@dataclass(frozen=True)
class Setting:
    name: str
    centre: float
    size: int  # records, or clusters
    weights: str | None = None  # "lognormal" or "case-control"
    cluster_sizes: Callable[[int], Codes] | None = None
    correlation: float = 0.0  # within a cluster, or from one date to the next
    window: int = 0  # serial: how many dates one outcome spans

    @property
    def plan(self) -> Plan:
        if self.window:
            return Plan("serial", overlap=self.window)
        return Plan("clustered" if self.cluster_sizes else "independent", weighted=bool(self.weights))


def of_five(count: int) -> Codes:
    return np.full(count, 5)


def uneven(count: int) -> Codes:
    """Lognormal quantiles: a median of 4 records, and about 50 in the largest of 100."""
    return np.ceil([3.5 * np.exp(NormalDist().inv_cdf((rank + 0.5) / count)) for rank in range(count)]).astype(int)


SETTINGS = [
    Setting("Independent, 170 records", COMMON, 170),
    Setting("Independent, 1,050 records, rare", RARE, 1050),
    Setting("Independent, 2,000 records", COMMON, 2000),
    Setting("Lognormal weights, 170 records", COMMON, 170, weights="lognormal"),
    Setting("Lognormal weights, 1,050 records, rare", RARE, 1050, weights="lognormal"),
    Setting("Lognormal weights, 2,000 records", COMMON, 2000, weights="lognormal"),
    Setting("Case-control weights, rare", RARE, 1050, weights="case-control"),
    Setting("35 clusters of 5", COMMON, 35, cluster_sizes=of_five, correlation=0.5),
    Setting("210 clusters of 5, rare", RARE, 210, cluster_sizes=of_five, correlation=0.5),
    Setting("100 uneven clusters", COMMON, 100, cluster_sizes=uneven, correlation=0.5),
    Setting("400 clusters of 5", COMMON, 400, cluster_sizes=of_five, correlation=0.5),
    Setting("Serial, 170 dates", COMMON, 170, correlation=0.5, window=1),
    Setting("Serial, 1,050 dates, rare", RARE, 1050, correlation=0.5, window=1),
    Setting("Serial, 730 dates, 7-day windows", COMMON, 730, window=7),
    Setting("Serial, 365 dates, 30-day windows", COMMON, 365, window=30),
]


def expit(log_odds: Floats) -> Floats:
    odds: Floats = np.exp(log_odds)
    return odds / (1 + odds)


def truth(centre: float) -> tuple[float, dict[str, float]]:
    """A threshold at about the event rate, and every statistic of the population."""
    z = np.linspace(-8, 8, 160_001)
    mass = np.exp(-z * z / 2)
    mass /= mass.sum()
    p = expit(centre + SPREAD * z)
    events, others = mass * p, mass * (1 - p)
    rate, brier = events.sum(), (events * (1 - p)).sum()
    nodes, shares = np.polynomial.hermite_e.hermegauss(20)
    gaps = [(mass * (expit(centre + SPREAD * z + RIVAL_NOISE * node) - p) ** 2).sum() for node in nodes]
    at = round(float(rate), 2)
    hits, alarms = events[p >= at].sum(), others[p >= at].sum()
    return at, {
        "Score": brier,
        "Difference": -np.average(gaps, weights=shares),
        "Skill": 1 - brier / (rate * (1 - rate)),
        "AUC": (events * (np.cumsum(others) - others / 2)).sum() / (rate * (1 - rate)),
        "Slope": 1,
        "Intercept": 0,
        "O/E": 1,
        "Log loss": -(events * np.log(p) + others * np.log(1 - p)).sum(),
        "Precision": hits / (hits + alarms),
        "Recall": hits / rate,
        "Specificity": 1 - alarms / (1 - rate),
        "NPV": (1 - rate - alarms) / (1 - hits - alarms),
        "Net benefit": hits - alarms * at / (1 - at),
    }


def normals(setting: Setting, units: Codes, random: Random) -> Floats:
    """A standard normal for each record, with the setting's dependence."""
    if setting.window:
        taps = setting.correlation ** np.arange(40) if setting.correlation else np.ones(setting.window)
        shocks = random.standard_normal(len(units) + len(taps) - 1)
        return np.convolve(shocks, taps / np.sqrt((taps * taps).sum()), "valid")
    shared, own = random.standard_normal(setting.size)[units], random.standard_normal(len(units))
    return math.sqrt(setting.correlation) * shared + math.sqrt(1 - setting.correlation) * own


def draw(setting: Setting, sizes: Codes | int, random: Random) -> Scored:
    units = np.repeat(np.arange(setting.size), sizes)
    signal, noise, luck = (normals(setting, units, random) for _ in range(3))
    log_odds = setting.centre + SPREAD * signal
    p, rival = expit(log_odds), expit(log_odds + RIVAL_NOISE * noise)
    y = np.interp(luck, _NORMAL, _CDF) < p
    w = ones(len(y))
    if setting.weights:
        w = random.lognormal(0, 0.75, len(y)) if setting.weights == "lognormal" else np.where(y, 1.0, 5.0)
    plan = setting.plan
    scored = Scored(Design(plan, y, w, None if plan.kind == "independent" else units), [p, rival])
    return scored.subset(y | (random.random(len(y)) < 0.2)) if setting.weights == "case-control" else scored


def estimates(scored: Scored, at: float) -> dict[str, Estimate]:
    sample = scored.sample(0)
    design, regression, decision = sample.design, Regression(sample), decisions.decide(sample, at, None)
    ours, theirs = (squared_errors(p, scored.design.y) for p in scored.forecasts)
    return {
        "Score": design.average(sample.loss, "logit"),
        "Difference": scores.compare(scored.design, ours, theirs)[0],
        "Skill": scores.compare(design, sample.loss, squared_errors(design.rate, design.y))[1],
        "AUC": ranking.auc(sample),
        "Slope": regression.estimate(free_slope=True),
        "Intercept": regression.estimate(free_slope=False),
        "O/E": calibration.observed_to_expected(sample),
        "Log loss": scores.log_loss(sample),
        "Precision": decision.precision,
        "Recall": decision.recall,
        "Specificity": decision.specificity,
        "NPV": decision.npv,
        "Net benefit": decision.net_benefit,
    }


def coverage(setting: Setting, runs: int, random: Random) -> dict[str, str]:
    """A run in which an interval is withheld is left out of that interval's figure, and counted."""
    at, true = truth(setting.centre)
    sizes = setting.cluster_sizes(setting.size) if setting.cluster_sizes else 1
    covered: dict[str, list[bool]] = defaultdict(list)
    events = withheld = 0
    for _ in range(runs):
        scored = draw(setting, sizes, random)
        events += scored.design.events
        found = estimates(scored, at)
        if setting.weights != "case-control":  # a pending record has no outcome to be sampled by
            pending, sample = draw(setting, sizes, random), scored.sample(0)
            found["Events range"] = decisions.expected_events(
                pending.forecasts[0], pending.design.w, sample.design, decisions.dependence_factor(sample)
            )
            true["Events range"] = float((pending.design.w * pending.design.y).sum())
        withheld += any(estimate.low is None for estimate in found.values())
        for name, estimate in found.items():
            if estimate.low is not None and estimate.high is not None:
                covered[name].append(estimate.low <= true[name] <= estimate.high)
    row = {"Setting": setting.name, "Events": f"{events / runs:.0f}"}
    row |= {name: percent(covered[name]) for name in [*estimates(scored, at), "Events range"]}
    return row | {"Withheld": f"{100 * withheld / runs:.1f}"}


def band_coverage(setting: Setting, runs: int, random: Random) -> dict[str, str]:
    """How often the reliability curve lies within the band, both read as they are drawn."""
    points = expit(setting.centre + SPREAD * np.array([NormalDist().inv_cdf(share) for share in BAND_POINTS]))
    inside = []
    for _ in range(runs):
        sample = draw(setting, 1, random).sample(0)
        curves = (*isotonic.consistency_band(sample), isotonic.fit(sample.levels).curve())
        low, high, fitted = (np.interp(points, curve.x, curve.y) for curve in curves)
        inside.append((low <= fitted) & (fitted <= high))
    columns = zip(BAND_POINTS, np.transpose(inside).tolist(), strict=True)
    return {"Setting": setting.name} | {
        f"At the {100 * share:.0f}th percentile": percent(hits) for share, hits in columns
    }


def percent(hits: list[bool]) -> str:
    if not hits:
        return "-"
    share = round(100 * sum(hits) / len(hits), 1)
    return f"{share:.1f}" if GOAL[0] <= share <= GOAL[1] else f"**{share:.1f}**"


def table(rows: list[dict[str, str]]) -> str:
    lines = [list(rows[0]), ["---", *["---:"] * (len(rows[0]) - 1)], *(list(row.values()) for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=4000, help="cohorts for each setting; the band gets half as many")
    parser.add_argument("--seed", type=int, default=SEED)
    asked = parser.parse_args()
    if asked.runs < 2:
        parser.error("--runs must be at least 2")
    streams = [(setting, np.random.default_rng([asked.seed, place])) for place, setting in enumerate(SETTINGS)]
    print(table([coverage(setting, asked.runs, random) for setting, random in streams]), end="\n\n", flush=True)
    print(table([band_coverage(each, asked.runs // 2, random) for each, random in streams if each.plan.is_simple]))
    error = 100 * (0.95 * 0.05 / asked.runs) ** 0.5
    print(f"\n{asked.runs:,} runs: each figure of the first table has a standard error near {error:.1f}.")


if __name__ == "__main__":
    main()
