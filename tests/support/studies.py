"""Small studies on disk, and the command."""

import subprocess
import sys
from pathlib import Path

import yaml

from brier_report import open_report

ROOT = Path(__file__).parents[2]

FOUR_RECORDS = "id,p,y\nR1,0.1,0\nR2,0.8,1\nR3,0.6,1\nR4,0.3,0\n"  # scores 3/40


def write_study(folder, data=FOUR_RECORDS, files=None, **keys):
    """Write d.csv, any other `files`, and study.yaml, whose sections `keys` add to. Returns the parameter file."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in {"d.csv": data, **(files or {})}.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    params = {
        "event": {"statement": "The item needs follow-up"},
        "forecasts": {"path": "d.csv", "id": "id", "probability": "p"},
        "outcomes": {"outcome": "y"},
    }
    params |= {key: params[key] | value if key in params else value for key, value in keys.items()}
    (folder / "study.yaml").write_text(yaml.safe_dump(params, allow_unicode=True), encoding="utf-8")
    return folder / "study.yaml"


def command(*arguments, **options):
    """Run brier-report as a user would."""
    line = [sys.executable, "-m", "brier_report", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, encoding="utf-8", timeout=300, **options)


ANY_INVALID = {"max_invalid": "100%"}


def fates(params):
    """Each record's outcome if it is scored, else its reason."""
    records = open_report(params).records.itertuples()
    return {row.id: int(row.outcome) if row.status == "scored" else row.reason for row in records}
