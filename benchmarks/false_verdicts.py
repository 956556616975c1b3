"""How often each kind of verdict is false, and how often it finds a real fault, by simulation. Prints Markdown."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from simulated import COMMON, RARE, Random, Setting, arguments, draw, expit, of_eighty, of_five, shuffled, table

import brier_report
from brier_report.evaluation import segments
from brier_report.evaluation.arrays import Groups
from brier_report.evaluation.baselines import Reference
from brier_report.kinds.binary import BINARY
from brier_report.results import Estimate
from brier_report.stats.events import Events
from brier_report.stats.losses import Pair
from brier_report.stats.sample import Sample
from brier_report.stats.uncertainty import Flags, Floats, Plan, holm, ones, verdict

LEVEL = 0.95
SEGMENTS = 20
COHORTS = 50


@dataclass(frozen=True)
class Trial:
    """Each function simulates one report, and says whether it made the claim."""

    name: str
    limit: float  # the false rate that the level allows, in percent
    when_false: Callable[[Random], bool]
    fault: str
    when_true: Callable[[Random], bool]
    cost: int = 1  # a slow trial gets this many times fewer runs


def flags(setting: Setting, odds: float, random: Random) -> bool:
    """Whether a report flags any sound segment; or, if the first segment's true odds are scaled, that one rightly."""
    records = len(setting.units)
    codes = np.arange(records) * SEGMENTS // records
    scored = draw(setting, random, np.where(codes == 0, np.log(odds), 0))
    groups = Groups("group", [str(code) for code in range(SEGMENTS)], codes)
    rate = Reference("Own rate", "own_rate", None, None, scored.design.rate)
    found = segments.flagged(segments.by_group(BINARY, scored, groups, rate, [1.0])[0], LEVEL)
    if odds == 1:
        return any(each.flags for each in found)
    return ("forecasts_too_low" if odds > 1 else "forecasts_too_high") in found[0].flags


def flag_trial(name: str, setting: Setting, odds: float) -> Trial:
    fault = f"One segment's odds are {odds:g} times those forecast"
    return Trial(f"{SEGMENTS} segments: {name}", 5, partial(flags, setting, 1), fault, partial(flags, setting, odds), 2)


def difference(p: Floats, q: Floats, y: Flags) -> Estimate:
    return Pair(Sample(Events(Plan(), ones(len(y)), y=y), p), q).difference()


def leads(gap: Estimate) -> bool:
    return verdict(gap.value, gap.p_value, LEVEL) == "lower"


def certainty_leads(size: int, miss_rate: float, rival_doubt: float, random: Random) -> bool:
    """Forecasts of 0.999 and 0.001, against a rival that stays about `rival_doubt` from each end."""
    side = random.random(size) < 0.5
    scatter = random.uniform(2 / 3, 4 / 3, size)
    y, doubt = side ^ (random.random(size) < miss_rate * scatter), rival_doubt * scatter
    return leads(difference(np.where(side, 0.999, 0.001), np.where(side, 1 - doubt, doubt), y))


def index_verdicts(first_cohort: tuple[float, float], random: Random) -> list[str | None]:
    """Cohorts whose forecasts and baseline are 1.5 and 0.5 times the truth, and so equally good, but for the first."""
    gaps = []
    for ours, theirs in [first_cohort, *[(1.5, 0.5)] * (COHORTS - 1)]:
        truth = np.minimum(expit(random.normal(RARE, 1.2, 470)), 0.6)
        gaps.append(difference(ours * truth, np.minimum(theirs * truth, 1), random.random(len(truth)) < truth))
    adjusted = holm([gap.p_value for gap in gaps])
    return [verdict(gap.value, p_value, LEVEL) for gap, p_value in zip(gaps, adjusted, strict=True)]


def default_leads(is_noise: bool, random: Random) -> bool:
    """With no baseline declared, on 1,500 records of a 3% event."""
    truth = expit(random.normal(-4.4, 1.5, 1500))
    p = random.permutation(truth) if is_noise else truth
    frame = pd.DataFrame({"p": p.round(5), "y": random.random(len(p)) < truth})
    return brier_report.evaluate(frame, probability="p", outcome="y").model.baselines[0].verdict == "lower"


def rival_leads(setting: Setting, is_equal: bool, random: Random) -> bool:
    """The noisier rival's noise is mirrored to make an equal, or else the true chances are the forecasts."""
    scored = draw(setting, random)
    truth, rival = scored.forecasts
    error = np.clip(rival - truth, -np.minimum(truth, 1 - truth), np.minimum(truth, 1 - truth))
    ours, theirs = (truth - error, truth + error) if is_equal else (truth, rival)
    return leads(Pair(Sample(scored.design, ours), theirs).difference())


def rival_trial(name: str, setting: Setting) -> Trial:
    fault = "The rival is the truth with noise"
    return Trial(
        f"An equal rival: {name}", 2.5, partial(rival_leads, setting, True), fault, partial(rival_leads, setting, False)
    )


PLAIN = Setting("", RARE, 20_000)
SMALL = replace(PLAIN, size=1200)
CLUSTERS = Setting("", RARE, 4000, cluster_sizes=of_five, correlation=0.5)
SERIES = replace(PLAIN, correlation=0.5, window=1)
TRIALS = [
    flag_trial("3 events each", SMALL, 10),
    flag_trial("15 events each", replace(PLAIN, size=6400), 0.1),
    flag_trial("50 events each", PLAIN, 2),
    flag_trial("50 events each, lognormal weights", replace(PLAIN, sigma=0.75), 2),
    flag_trial("50 events each, very uneven weights", replace(PLAIN, sigma=1.5), 4),
    flag_trial("3 events each, in clusters of 5", replace(CLUSTERS, size=240), 30),
    flag_trial("50 events each, in clusters of 5", CLUSTERS, 3),
    flag_trial("3 events each, serial", replace(SERIES, size=1200), 30),
    flag_trial("50 events each, serial", SERIES, 3),
    Trial(
        "0.999 and 0.001 against a truth 1.5% from each end, 100 records",
        2.5,
        partial(certainty_leads, 100, 0.015, 0.015),
        "They are true, and the rival is 10% from each end",
        partial(certainty_leads, 100, 0.001, 0.1),
    ),
    Trial(
        f"The index: {COHORTS} cohorts of 22 events, 1.5 against 0.5 times the truth",
        5,
        lambda random: bool({"lower", "higher"} & {*index_verdicts((1.5, 0.5), random)}),
        "One cohort is true, against 3 times the truth",
        lambda random: index_verdicts((1, 3), random)[0] == "lower",
        2,
    ),
    Trial(
        "The default baseline: noise, 1,500 records of a 3% event",
        2.5,
        partial(default_leads, True),
        "The forecasts are true",
        partial(default_leads, False),
        10,
    ),
    rival_trial("500 records", Setting("", COMMON, 500)),
    rival_trial("1,050 records, rare, lognormal weights", Setting("", RARE, 1050, sigma=0.75)),
    rival_trial("1,050 records, rare, case-control weights", Setting("", RARE, 1050, case_control=True)),
    rival_trial("210 clusters of 5, rare", replace(CLUSTERS, size=210)),
    flag_trial("15 events each, in clusters of 5", replace(CLUSTERS, size=1280), 0.02),
    flag_trial(
        "15 events each, in 4 clusters of 80", replace(CLUSTERS, size=80, cluster_sizes=of_eighty, correlation=0.1), 8
    ),
    flag_trial("30 events each, in uneven clusters", replace(CLUSTERS, size=2000, cluster_sizes=shuffled), 0.01),
    flag_trial("50 events each, on 30 dates", replace(SERIES, size=600, per_date=35), 0.01),
    flag_trial("7 events each, on 30 dates", replace(SERIES, size=600, per_date=5), 10),
    flag_trial("7 events each, on 7 dates with 7-day windows", Setting("", RARE, 140, window=7, per_date=20), 30),
    flag_trial("12 events each, on one date", replace(SERIES, size=20, per_date=250), 30),
]


def rates(trial: Trial, runs: int, random: Random) -> dict[str, str]:
    """Power needs less precision, so it gets a quarter of the runs."""
    runs = max(1, runs // trial.cost)
    false = np.mean([trial.when_false(random) for _ in range(runs)])
    power = np.mean([trial.when_true(random) for _ in range(max(1, runs // 4))])
    return {
        "Setting": trial.name,
        "Runs": f"{runs:,}",
        "Allowed": f"{trial.limit:g}",
        "False": f"{100 * false:.1f}",
        "Real fault or lead": trial.fault,
        "Found": f"{100 * power:.0f}",
    }


def main() -> None:
    asked = arguments(__doc__, runs=2000)
    streams = [(trial, np.random.default_rng([asked.seed, place])) for place, trial in enumerate(TRIALS)]
    print(table([rates(trial, asked.runs, random) for trial, random in streams]))


if __name__ == "__main__":
    main()
