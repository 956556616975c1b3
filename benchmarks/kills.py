"""Show that no archive is lost: python benchmarks/kills.py [--kills 200] [--races 10] [--seed N]

Each run would replace the archives of the one before. It is killed at a random moment: half of the time anywhere in
the run, and half within moments of an archive being sealed, which is when files move. Then pairs of runs race into
one folder. Every archive ever seen must still be there, whole, and no kernel may be left.
"""

import argparse
import random
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from brier_report.archive.sums import damage, digest_of

RECORDS = "id,p,y,shop\nR1,0.1,0,a\nR2,0.8,1,a\nR3,0.6,1,a\nR4,0.3,0,a\n"
PARAMS = """\
event: {statement: The item needs follow-up}
forecasts: {path: records.csv, id: id, probability: p}
outcomes: {outcome: y}
cohorts: {by: shop}
"""


class Trial:
    def __init__(self, folder: Path) -> None:
        self.folder, self.shelf = folder, folder / "outputs" / "study"
        self.seen: set[str] = set()
        self.runs = 0
        (folder / "records.csv").write_text(RECORDS)
        (folder / "study.yaml").write_text(PARAMS)

    def start(self) -> psutil.Popen:
        self.runs += 1
        command = [
            sys.executable,
            "-m",
            "brier_report",
            "run",
            "study.yaml",
            "--jobs=1",
            f"--set=title=Run {self.runs}",
        ]
        return psutil.Popen(command, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)

    def finish(self, run: psutil.Popen) -> None:
        printed = re.findall(r"digest (\w{64})", run.communicate()[0])
        require(run.returncode == 0 and len(printed) == 2, f"a run exited with {run.returncode}")
        self.seen.update(printed)

    def kill(self, delay: float, once_sealed: bool) -> bool:
        """Returns whether the run was still going."""
        run = self.start()
        sealed = self.shelf / ".brier-staging" / "all" / "SHA256SUMS"
        sealed.unlink(missing_ok=True)  # what the last victim left
        while once_sealed and not sealed.exists() and run.poll() is None:
            time.sleep(0.0002)
        time.sleep(delay)
        kernels = []
        with suppress(psutil.NoSuchProcess):
            run.suspend()
            kernels = run.children(recursive=True)
            run.kill()
        run.communicate()
        deadline = time.monotonic() + 10
        while any(map(is_running, kernels)):
            require(time.monotonic() < deadline, "a kernel outlived its run")
            time.sleep(0.01)
        return bool(run.returncode)

    def audit(self) -> None:
        places = [*self.shelf.glob("all"), *self.shelf.glob("shop=*"), *self.shelf.glob("superseded/*")]
        archives = [place for place in places if place.is_dir()]
        for archive in archives:
            require(not damage(archive), f"{archive} is not whole")
        present = set(map(digest_of, archives))
        require(self.seen <= present, f"{len(self.seen - present)} archives were lost")
        self.seen = present


def is_running(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def require(condition: bool, failure: str) -> None:
    if not condition:
        sys.exit(f"FAILED: {failure}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--races", type=int, default=10)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    chance = random.Random(given.seed)
    with tempfile.TemporaryDirectory() as folder:
        trial, killed = Trial(Path(folder)), 0
        started = time.monotonic()
        trial.finish(trial.start())
        whole_run = time.monotonic() - started
        while killed < given.kills:
            once_sealed = killed % 2 == 1
            killed += trial.kill(chance.uniform(0, 0.003 if once_sealed else whole_run), once_sealed)
            trial.audit()
        for _ in range(given.races):
            for run in [trial.start(), trial.start()]:
                trial.finish(run)
            trial.audit()
        print(f"{killed} runs killed and {given.races} races: {len(trial.seen)} archives whole, no kernel left.")


if __name__ == "__main__":
    main()
