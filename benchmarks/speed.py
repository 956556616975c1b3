"""Time whole processes, side by side, on data of a fresh seed: python benchmarks/speed.py [SUITE...]

everyday    each goal against the fastest peer, up to a million records
large       the same for 10 and 100 million; these two are the default
statistics  every statistic of one model at once, timed within a process, and its growth against that of a sort
formats     a whole run from each input format
features    a whole run with each costly option, at 100,000 records and at ten times that
commands    check, init, verify, diff and --help, at the same two sizes
batch       a thousand cohorts, to show that memory and file descriptors stay flat

The product and each peer are installed in environments of their own, under --work. `large` needs 20 GB of disk.
"""

import argparse
import os
import platform
import secrets
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import psutil
from measure import Measurement, measure
from synthetic import COLUMNS, FORMATS, write_joined, write_study

HERE = Path(__file__).absolute().parent
REQUIREMENTS = {
    "ours": ["--reinstall-package", "brier-report", str(HERE.parent), "polars"],
    "with_evidently": ["evidently==0.7.23", "pandas<3"],
    "with_model_diagnostics": ["model-diagnostics==1.5.0"],
    "by_hand": ["papermill", "ipykernel>=7.4", "nbconvert", "weasyprint", "pandas", "matplotlib", "scikit-learn"],
}
SIZES = (100_000, 1_000_000)

_RIVALS = ", ".join(f"round(p ** {1 + step / 20}, 6) AS p{step}" for step in range(1, 10))
_TRAITS = {f"t{n}": f"'v' || floor(draw(i, {20 + n}) * {4 + n})::INT" for n in range(7)}
_TRAITS |= {f"t{n}": f"round(draw(i, {20 + n}) * 500, {n - 7})" for n in range(7, 10)}
_WITH_TRAITS = ", ".join([COLUMNS, *(f"{sql} AS {name}" for name, sql in _TRAITS.items())])
# name -> (the forecasts' columns, further keys)
FEATURES: dict[str, tuple[str, dict[str, Any]]] = {
    "Plain": (COLUMNS, {}),
    "Shuffled ids, 17 digits": ("order_id, long_p AS p, category, ordered_at", {}),
    "Weights": (f"{COLUMNS}, round(0.5 + 4 * draw(i, 6), 2) AS w", {"forecasts": {"weight": "w"}}),
    "Clusters": (f"{COLUMNS}, 'C' || (i // 3) AS customer", {"forecasts": {"cluster": "customer"}}),
    "Horizon, serial order": (COLUMNS, {"event": {"horizon": "30d"}, "as_of": "2025-10-31", "serial": True}),
    "Ten models": (f"{COLUMNS}, {_RIVALS}", {"forecasts": {"probability": ["p", *(f"p{n}" for n in range(1, 10))]}}),
    "200 segments": (f"{COLUMNS}, 'k' || (i % 200) AS kind", {"segments": ["kind"]}),
    "Recalibration": (COLUMNS, {"recalibrate": ["platt", "isotonic"]}),
    "Ten more columns, not used": (_WITH_TRAITS, {}),
    "The same, searched": (_WITH_TRAITS, {"search": list(_TRAITS)}),
}

EVERY_STATISTIC: dict[str, Any] = {
    "event": {"horizon": "30d"},
    "as_of": "2025-11-15",  # leaves one record in 27 pending
    "baselines": [{"column": "rule"}, {"constant": 0.22}],
    "recalibrate": ["platt", "isotonic"],
    "thresholds": [0.2, 0.4],
}
_WEIGHT, _CUSTOMER = "0.5 + 4 * draw(i, 6)", "'C' || floor(draw(i, 8) * ROWS / 3)::INT AS customer"
# name -> (the forecasts' further columns, further keys)
DESIGNS: dict[str, tuple[str, dict[str, Any]]] = {
    "Independent": ("p", {}),
    "Independent, 17 digits": ("long_p AS p", {}),
    "Weighted": (f"p, round({_WEIGHT}, 2) AS w", {"forecasts": {"weight": "w"}}),
    "Clustered": (f"p, {_CUSTOMER}", {"forecasts": {"cluster": "customer"}}),
    "Serial": ("p", {"serial": True}),
    "Weighted and clustered, 17 digits in both numbers": (
        f"long_p AS p, {_WEIGHT} AS w, {_CUSTOMER}",
        {"forecasts": {"weight": "w", "cluster": "customer"}},
    ),
}

Row = Sequence[str]


@dataclass(frozen=True)
class Bench:
    work: Path
    seed: int

    @property
    def data(self) -> Path:
        return self.work / "data"

    @property
    def out(self) -> Path:
        return self.work / "out"

    def study(self, rows: int, **options: Any) -> Path:
        shutil.rmtree(self.data, ignore_errors=True)
        return write_study(self.data, rows, self.seed, **options)

    def ours(self, *arguments: object) -> list[object]:
        return [environment(self.work, "ours") / "brier-report", *arguments]

    def report(self, params: Path) -> list[object]:
        return self.ours("run", params, "--out", self.out)

    def script(self, name: str, *arguments: object) -> list[object]:
        python = environment(self.work, name if name in REQUIREMENTS else "ours") / "python"
        return [python, HERE / "peers" / f"{name}.py", self.data, self.out, *arguments]

    def race(self, repeats: int, *commands: list[object]) -> list[Measurement]:
        """Take turns, each time into an empty folder, and keep each command's median."""
        rounds = [[self._afresh(command) for command in commands] for _ in range(repeats)]
        return [sorted(runs, key=lambda run: run.seconds)[repeats // 2] for runs in zip(*rounds, strict=True)]

    def _afresh(self, command: list[object]) -> Measurement:
        shutil.rmtree(self.out, ignore_errors=True)
        return measure(command)


@cache
def environment(work: Path, name: str) -> Path:
    folder, uv = work / name, [sys.executable, "-m", "uv", "--quiet"]
    subprocess.run([*uv, "venv", "--allow-existing", "--python", sys.executable, folder], check=True)
    subprocess.run([*uv, "pip", "install", "--compile-bytecode", "--python", folder, *REQUIREMENTS[name]], check=True)
    return folder / "bin"


def shown(found: Measurement) -> str:
    return f"{found.seconds:.2f} s" + (f", {found.gigabytes:.2f} GB" if found.seconds > 0.5 else "")


GOAL_HEADER = ["Work", "brier-report", "Peer", "Ratio", "Goal", "Met"]


def row(work: str, ours: Measurement, peer: str, theirs: Measurement, goal: float, memory: float = 0) -> Row:
    ratio = theirs.seconds / ours.seconds
    met = ratio >= goal and (not memory or ours.gigabytes < memory)
    stated = f"{goal}x" + (f", under {memory} GB" if memory else "")
    return [work, shown(ours), f"{peer}: {shown(theirs)}", f"{ratio:.1f}x", stated, "yes" if met else "NO"]


def everyday(bench: Bench) -> Iterator[Row]:
    yield GOAL_HEADER
    params = bench.study(10_000)
    write_joined(bench.data, 10_000, bench.seed)
    ours, theirs = bench.race(5, bench.report(params), bench.script("with_evidently"))
    yield row("10,000 records", ours, "Evidently", theirs, 2)

    params = bench.study(1_000_000)
    ours, theirs = bench.race(3, bench.report(params), bench.script("by_hand"))
    yield row("1 million", ours, "By hand", theirs, 2.5, memory=1)

    write_joined(bench.data, 1_000_000, bench.seed)
    (ours,), (theirs,) = (
        bench.race(3, bench.script("with_evaluate")),
        bench.race(1, bench.script("with_model_diagnostics")),
    )
    yield row("`evaluate` on a million", ours, "model-diagnostics", theirs, 20)

    params = bench.study(80_000, stores=40)
    (ours,), (theirs,) = bench.race(3, bench.report(params)), bench.race(1, bench.script("by_hand", 40))
    yield row("40 cohorts of 2,000", ours, "By hand", theirs, 8)


def large(bench: Bench) -> Iterator[Row]:
    yield GOAL_HEADER
    params = bench.study(10_000_000)
    (ten,), (theirs,) = bench.race(3, bench.report(params)), bench.race(1, bench.script("by_hand"))
    yield row("10 million", ten, "By hand", theirs, 4, memory=2.5)

    (ours,) = bench.race(1, bench.report(bench.study(100_000_000, form="Parquet")))
    growth = ours.seconds / ten.seconds
    met = "yes" if growth <= 12 and ours.gigabytes < 6 else "NO"
    yield [
        "100 million, from Parquet",
        shown(ours),
        "None",
        f"{growth:.1f} times 10 million",
        "12 times, under 6 GB",
        met,
    ]


def statistics(bench: Bench) -> Iterator[Row]:
    def timed(rows: int, columns: str, keys: dict[str, Any]) -> list[float]:
        common = "order_id, category, ordered_at, if(long_p > 0.3, 0.4, 0.1) AS rule"
        select = f"SELECT {common}, {columns.replace('ROWS', str(rows))} FROM orders"
        bench.race(1, bench.report(bench.study(rows, select=select, keys=EVERY_STATISTIC | keys)))
        script = [environment(bench.work, "ours") / "python", HERE / "evaluation_time.py", bench.out / "bench" / "all"]
        return [float(word) for word in subprocess.run(script, check=True, stdout=subprocess.PIPE).stdout.split()]

    yield ["A million records", "Statistics", "With reading", "Growth from 100,000", "A sort's growth"]
    for name, design in DESIGNS.items():
        (few, _, few_sorted), (many, whole, many_sorted) = (timed(rows, *design) for rows in SIZES)
        yield [name, f"{many:.2f} s", f"{whole:.2f} s", f"{many / few:.1f}x", f"{many_sorted / few_sorted:.1f}x"]


def formats(bench: Bench) -> Iterator[Row]:
    yield ["Format", "Records", "Whole run"]
    for form in FORMATS:
        rows = SIZES[form != "xlsx"]
        yield [form, f"{rows:,}", shown(*bench.race(1, bench.report(bench.study(rows, form=form))))]


def features(bench: Bench) -> Iterator[Row]:
    yield ["Whole run with", *(f"{rows:,} records" for rows in SIZES)]
    for name, (columns, keys) in FEATURES.items():
        select = f"SELECT {columns} FROM orders" + (" ORDER BY draw(i, 7)" if "Shuffled" in name else "")
        yield [
            name,
            *(shown(*bench.race(1, bench.report(bench.study(rows, select=select, keys=keys)))) for rows in SIZES),
        ]


def commands(bench: Bench) -> Iterator[Row]:
    yield ["Command", *(f"{rows:,} records" for rows in SIZES)]
    times: dict[str, list[str]] = {}
    for rows in SIZES:
        params = bench.study(rows)
        old, new = bench.out / "bench" / "all", bench.out / "later" / "all"
        bench.race(1, bench.report(params))
        measure([*bench.report(params), "--set", "name=later", "--set", "as_of=2025-09-30"])
        for name, arguments in {
            "--help": [],
            "check": [params],
            "init": [bench.data / "forecasts.csv", bench.data / "outcomes.csv", "-o", bench.data / "draft.yaml"],
            "verify": [old],
            "verify --rerun": [old],
            "diff": [old, new],
        }.items():
            times.setdefault(name, []).append(shown(measure(bench.ours(*name.split(), *arguments))))
    yield from ([f"`{name}`", *found] for name, found in times.items())


def batch(bench: Bench) -> Iterator[Row]:
    (found,) = bench.race(1, bench.report(bench.study(200_000, stores=1000)))
    yield [f"1,000 cohorts of 200, in {found.seconds:.0f} s", "Peak memory", "Most open files"]
    quarter = len(found.memory) // 4
    for number in range(4):
        part = slice(number * quarter, (number + 1) * quarter)
        yield [f"Quarter {number + 1}", f"{max(found.memory[part]) / 1e9:.2f} GB", str(max(found.descriptors[part]))]


def main() -> None:
    suites = {suite.__name__: suite for suite in (everyday, large, statistics, formats, features, commands, batch)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suites", nargs="*", default=["everyday", "large"], metavar="SUITE")
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir(), "brier-benchmark"))
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    given = parser.parse_args()
    if unknown := set(given.suites) - set(suites):
        parser.error(f"there is no suite {unknown.pop()}")
    bench = Bench(given.work.absolute(), given.seed)
    memory = psutil.virtual_memory().total / 1e9
    print(
        f"Seed {bench.seed}; {os.cpu_count()} cores, {memory:.0f} GB, {platform.system()} {platform.machine()}, "
        f"Python {platform.python_version()}"
    )
    bench.race(1, bench.report(bench.study(100)))  # matplotlib lists the fonts once, on its first use
    for name in given.suites:
        for number, cells in enumerate(suites[name](bench)):
            line = f"| {' | '.join(cells)} |"
            print(line if number else f"\n{line}\n|{' --- |' * len(cells)}", flush=True)
    for folder in (bench.data, bench.out):
        shutil.rmtree(folder)


if __name__ == "__main__":
    main()
