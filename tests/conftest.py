import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from hypothesis import HealthCheck, settings

ROOT = Path(__file__).parents[1]

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=25, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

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


@pytest.fixture
def study(tmp_path):
    return lambda *given, **keys: write_study(tmp_path, *given, **keys)
