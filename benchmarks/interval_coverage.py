"""How often each 95% interval covers the truth, by seeded simulation. Prints Markdown.

One integral gives the truth for every kind of dependence, and it uses none of the code under test.
"""

from collections import defaultdict
from statistics import NormalDist

import numpy as np
from simulated import COMMON, RARE, RIVAL_NOISE, SPREAD, Random, Setting, arguments, draw, expit, of_five, table, uneven

from brier_report.results import Estimate
from brier_report.stats import calibration, decisions, isotonic, losses, ranking
from brier_report.stats.logistic import Regression
from brier_report.stats.pending import Luck, expected_events
from brier_report.stats.sample import Sample, ScoredEvents
from brier_report.stats.uncertainty import Floats

GOAL = (93, 97)
BAND_POINTS = (0.1, 0.3, 0.5, 0.7, 0.9)  # quantiles of the forecasts

BAND_SETTINGS = [
    Setting("Independent, 170 records", COMMON, 170),
    Setting("Independent, 1,050 records, rare", RARE, 1050),
    Setting("Independent, 2,000 records", COMMON, 2000),
]
SETTINGS = [
    *BAND_SETTINGS,
    Setting("Lognormal weights, 170 records", COMMON, 170, sigma=0.75),
    Setting("Lognormal weights, 1,050 records, rare", RARE, 1050, sigma=0.75),
    Setting("Lognormal weights, 2,000 records", COMMON, 2000, sigma=0.75),
    Setting("Case-control weights, rare", RARE, 1050, case_control=True),
    Setting("35 clusters of 5", COMMON, 35, cluster_sizes=of_five, correlation=0.5),
    Setting("210 clusters of 5, rare", RARE, 210, cluster_sizes=of_five, correlation=0.5),
    Setting("100 uneven clusters", COMMON, 100, cluster_sizes=uneven, correlation=0.5),
    Setting("400 clusters of 5", COMMON, 400, cluster_sizes=of_five, correlation=0.5),
    Setting("Serial, 170 dates", COMMON, 170, correlation=0.5, window=1),
    Setting("Serial, 1,050 dates, rare", RARE, 1050, correlation=0.5, window=1),
    Setting("Serial, 730 dates, 7-day windows", COMMON, 730, window=7),
    Setting("Serial, 365 dates, 30-day windows", COMMON, 365, window=30),
    Setting("Very uneven weights, 1,050 records, rare", RARE, 1050, sigma=1.5),
    Setting("Very uneven weights, 2,000 records", COMMON, 2000, sigma=1.5),
    Setting("Odds too low, 1,050 records, rare", RARE, 1050, shift=-0.5),
    Setting("Too extreme, 170 records", COMMON, 170, stretch=1.6),
    Setting(
        "Too high and cautious, 210 clusters of 5",
        COMMON,
        210,
        cluster_sizes=of_five,
        correlation=0.5,
        shift=0.5,
        stretch=0.6,
    ),
    Setting("Independent, 50 records", COMMON, 50),
    Setting("Independent, 320 records, rare", RARE, 320),
    Setting("Independent, 630 records, rare", RARE, 630),
    Setting("Lognormal weights, 630 records, rare", RARE, 630, sigma=0.75),
    Setting("126 clusters of 5, rare", RARE, 126, cluster_sizes=of_five, correlation=0.5),
]


def truth(setting: Setting) -> tuple[float, dict[str, float]]:
    """A threshold at about the event rate, and every statistic of the population."""
    z = np.linspace(-8, 8, 160_001)
    mass = np.exp(-z * z / 2)
    mass /= mass.sum()
    log_odds = setting.forecast_log_odds(z)
    p, chance = expit(log_odds), expit(setting.centre + SPREAD * z)
    events, others = mass * chance, mass * (1 - chance)

    def score(forecasts: Floats) -> float:
        return float((events * (1 - forecasts) ** 2 + others * forecasts**2).sum())

    rate, brier = events.sum(), score(p)
    nodes, shares = np.polynomial.hermite_e.hermegauss(20)
    rival = np.average([score(expit(log_odds + RIVAL_NOISE * node)) for node in nodes], weights=shares)
    shifts = np.linspace(-1, 1, 101)
    intercept = np.interp(rate, [(mass * expit(log_odds + shift)).sum() for shift in shifts], shifts)
    at = round(float(rate), 2)
    hits, alarms = events[p >= at].sum(), others[p >= at].sum()
    return at, {
        "Score": brier,
        "Difference": brier - rival,
        "Skill": 1 - brier / (rate * (1 - rate)),
        "AUC": (events * (np.cumsum(others) - others / 2)).sum() / (rate * (1 - rate)),
        "Slope": 1 / setting.stretch,
        "Intercept": float(intercept),
        "O/E": rate / (mass * p).sum(),
        "Log loss": -(events * np.log(p) + others * np.log(1 - p)).sum(),
        "Precision": hits / (hits + alarms),
        "Recall": hits / rate,
        "Specificity": 1 - alarms / (1 - rate),
        "NPV": (1 - rate - alarms) / (1 - hits - alarms),
        "Net benefit": hits - alarms * at / (1 - at),
    }


def estimates(scored: ScoredEvents, at: float) -> dict[str, Estimate]:
    sample = scored.sample(0)
    design, regression, decision = sample.design, Regression(sample), decisions.decide(sample, at, None)
    return {
        "Score": design.average(sample.loss, "logit"),
        "Difference": losses.Pair(Sample(scored.design, scored.forecasts[0]), scored.forecasts[1]).difference(),
        "Skill": losses.Pair(sample, design.rate).compare()[1],
        "AUC": ranking.auc(sample),
        "Slope": regression.estimate(free_slope=True),
        "Intercept": regression.estimate(free_slope=False),
        "O/E": calibration.observed_to_expected(sample),
        "Log loss": calibration.log_loss(sample),
        "Precision": decision.precision,
        "Recall": decision.recall,
        "Specificity": decision.specificity,
        "NPV": decision.npv,
        "Net benefit": decision.net_benefit,
    }


def coverage(setting: Setting, runs: int, random: Random) -> dict[str, str]:
    """A run in which an interval is withheld is left out of that interval's figure, and counted."""
    at, true = truth(setting)
    covered: dict[str, list[bool]] = defaultdict(list)
    events = effective = withheld = asked = 0.0
    for _ in range(runs):
        scored = draw(setting, random)
        events += scored.design.events
        effective += scored.design.effective_classes[0]
        found = estimates(scored, at)
        # The plain range assumes calibration, and a pending record has no outcome to be sampled by.
        if setting.is_calibrated and not setting.case_control:
            pending, sample = draw(setting, random), scored.sample(0)
            found["Events range"] = expected_events(pending.forecasts[0], pending.design, Luck.of(sample))
            true["Events range"] = float((pending.design.w * pending.design.y).sum())
        asked += len(found)
        withheld += sum(estimate.low is None for estimate in found.values())
        for name, estimate in found.items():
            if estimate.low is not None and estimate.high is not None:
                covered[name].append(estimate.low <= true[name] <= estimate.high)
    row = {"Setting": setting.name, "Events": f"{events / runs:.0f}", "Effective": f"{effective / runs:.0f}"}
    row |= {name: percent(covered[name]) for name in [*estimates(scored, at), "Events range"]}
    return row | {"Withheld": f"{100 * withheld / asked:.1f}"}


def band_coverage(setting: Setting, runs: int, random: Random) -> dict[str, str]:
    """How often the reliability curve lies within the band, both read as they are drawn."""
    points = expit(setting.centre + SPREAD * np.array([NormalDist().inv_cdf(share) for share in BAND_POINTS]))
    inside = []
    for _ in range(runs):
        sample = draw(setting, random).sample(0)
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


def main() -> None:
    asked = arguments(__doc__, runs=4000)
    streams = [(setting, np.random.default_rng([asked.seed, place])) for place, setting in enumerate(SETTINGS)]
    print(table([coverage(setting, asked.runs, random) for setting, random in streams]), end="\n\n", flush=True)
    print(table([band_coverage(each, asked.runs // 2, random) for each, random in streams if each in BAND_SETTINGS]))
    error = 100 * (0.95 * 0.05 / asked.runs) ** 0.5
    print(f"\n{asked.runs:,} runs: each figure of the first table has a standard error near {error:.1f}.")


if __name__ == "__main__":
    main()
