"""How often the range of pending events holds their number, when the forecasts are biased. Prints Markdown."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from simulated import COMMON, RARE, Random, Setting, arguments, draw, of_five, table

from brier_report.evaluation.arrays import Arrays, Dates, Groups
from brier_report.kinds.binary.workload import outlook
from brier_report.results import Estimate
from brier_report.stats.logistic import Regression
from brier_report.stats.uncertainty import Codes

MONTHS = 12  # are scored, and one more is pending
YEAR = Setting("", COMMON, 500 * (MONTHS + 1), shift=-0.4)
CLUSTERED = replace(YEAR, size=100 * (MONTHS + 1), cluster_sizes=of_five, correlation=0.5)


def clumped(scored_size: int) -> Callable[[int], Codes]:
    """The pending month is five clusters of 100."""
    return lambda count: np.repeat([scored_size, 100], [count - 5, 5])


# Each setting, and how far the true log odds drift from the first month to the pending one.
SETTINGS = [
    (replace(YEAR, name="Calibrated", shift=0), 0.0),
    (replace(YEAR, name="Too low"), 0.0),
    (replace(YEAR, name="Too high, rare", centre=RARE, shift=0.4), 0.0),
    (replace(YEAR, name="Too low, rare, 50 records a month", centre=RARE, size=50 * (MONTHS + 1)), 0.0),
    (replace(YEAR, name="Too low and too extreme", stretch=1.6), 0.0),
    (replace(YEAR, name="Too low, lognormal weights", sigma=0.75), 0.0),
    (replace(YEAR, name="Too low, very uneven weights", sigma=1.5), 0.0),
    (replace(CLUSTERED, name="Too low, clusters of 5"), 0.0),
    (replace(YEAR, name="Too low, serial", correlation=0.5, window=1), 0.0),
    (replace(YEAR, name="Too low, serial, 7-day windows", size=60 * (MONTHS + 1), window=7), 0.0),
    (replace(YEAR, name="Drifting from calibrated to too low", shift=0), 0.6),
    (replace(YEAR, name="Rare, rounded to tenths, so that 70% are 0", centre=RARE, shift=0, places=1), 0.0),
    (replace(YEAR, name="The same, with lognormal weights", centre=RARE, shift=0, places=1, sigma=0.75), 0.0),
    (replace(CLUSTERED, name="The same, in clusters of 5", centre=RARE, shift=0, places=1), 0.0),
    (replace(YEAR, name="Every forecast rounded to 0 or 1", places=0), 0.0),
    (replace(CLUSTERED, name="Clusters of 5, but of 100 among the pending", size=1205, cluster_sizes=clumped(5)), 0.0),
    (replace(CLUSTERED, name="No clusters, but of 100 among the pending", size=6005, cluster_sizes=clumped(1)), 0.0),
]


def one_year(setting: Setting, drift: float, random: Random) -> tuple[float, Estimate, Estimate]:
    """The events that came, and what the report expected: the plain sum and the adjusted one."""
    records = len(setting.units)
    months = np.arange(records) * (MONTHS + 1) // records
    year, is_scored = draw(setting, random, drift * months / MONTHS), months < MONTHS
    dates = Dates("", "", "month", Groups("issued", [*map(str, range(MONTHS))], months[is_scored]), MONTHS)
    scored, pending = Arrays(year.subset(is_scored), [], None, dates), Arrays(year.subset(~is_scored), [], None, None)
    sample, came = scored.scored.sample(0), pending.scored.design
    coming = outlook(scored, pending, 0, sample, Regression(sample).estimate(free_slope=False))
    return float((came.w * came.y).sum()), coming.expected(), coming.adjusted()


def figures(name: str, pairs: list[tuple[float, Estimate]]) -> dict[str, str]:
    given = np.array([(came, each.value, each.low, each.high) for came, each in pairs if each.low is not None])
    if not len(given):
        return {f"{name} covers": "-", f"{name} errs by": "-"}
    came, value, low, high = given.T
    return {
        f"{name} covers": f"{100 * np.mean((low <= came) & (came <= high)):.1f}",
        f"{name} errs by": f"{100 * np.abs(value - came).sum() / came.sum():.0f}%",
    }


def coverage(setting: Setting, drift: float, runs: int, random: Random) -> dict[str, str]:
    years = [one_year(setting, drift, random) for _ in range(runs)]
    plain = figures("Plain sum", [(came, each) for came, each, _ in years])
    return {"Setting": setting.name} | plain | figures("Adjusted", [(came, each) for came, _, each in years])


def main() -> None:
    asked = arguments(__doc__, runs=2000)
    streams = [(*each, np.random.default_rng([asked.seed, place])) for place, each in enumerate(SETTINGS)]
    print(table([coverage(setting, drift, asked.runs, random) for setting, drift, random in streams]))


if __name__ == "__main__":
    main()
