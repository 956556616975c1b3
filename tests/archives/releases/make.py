"""Pack a few runs of the installed release, from invented records: python make.py

Run it once for each release. Never make a release's file again with other code: it proves that its archives verify.
"""

import random
import tarfile
import tempfile
from pathlib import Path

import yaml

import brier_report

EVENT = {"statement": "The parcel is late"}
STUDIES = {
    "plain": {
        "forecasts": {"probability": ["p", "q"]},
        "segments": ["kind"],
        "thresholds": [0.3],
        "recalibrate": ["platt", "isotonic"],
        "criteria": [
            {"statistic": "brier", "max": 0.3},
            {"statistic": "auc.low", "min": 0.9},
            {"statistic": "log_loss", "max": 1},
        ],
    },
    "weighted": {
        "forecasts": {"weight": "w", "cluster": "van"},
        "baselines": [{"constant": 0.3}, {"column": "q"}],
        "cohorts": {"by": "depot"},
        "previous": "plain",
    },
    "serial": {"forecasts": {"issued_at": "at"}, "serial": True},
}


def parcels():
    chance = random.Random(11)
    lines = ["id,p,q,y,w,van,depot,kind,at", "P0,0,0.2,1,1,v0,hill,a,2026-01-01"]
    for number in range(1, 160):
        p = round(chance.uniform(0.05, 0.8), 1)
        late = "" if number % 16 == 0 else int(chance.random() < p)
        depot, kind = "dale" if number % 12 == 0 else "hill", chance.choice("aaabbc")
        day = f"2026-0{1 + number % 4}-{1 + number % 27:02}"
        lines.append(f"P{number},{p},{round(p * p, 2)},{late},{1 + number % 3},v{number % 40},{depot},{kind},{day}")
    return "\n".join(lines) + "\n"


def without_owner(member):
    if Path(member.name).name.startswith(".brier"):
        return None
    member.uid = member.gid = member.mtime = 0
    member.uname = member.gname = ""
    return member


def main():
    target = Path(__file__).with_name(f"{brier_report.__version__}.tar.xz")
    with tempfile.TemporaryDirectory() as temporary, tarfile.open(target, "x:xz") as packed:
        folder = Path(temporary)
        (folder / "parcels.csv").write_text(parcels())
        for name, keys in STUDIES.items():
            forecasts = {"path": "parcels.csv", "id": "id", "probability": "p", **keys["forecasts"]}
            params = {**keys, "event": EVENT, "forecasts": forecasts, "outcomes": {"outcome": "y"}}
            (folder / f"{name}.yaml").write_text(yaml.safe_dump(params))
            run = brier_report.run(folder / f"{name}.yaml", folder, formats="html" if name == "serial" else [], jobs=1)
            assert run.exit_status != 1
            packed.add(run.folder, name, filter=without_owner)


if __name__ == "__main__":
    main()
