"""The benchmark of findings still runs on today's evaluation, and finds the pair that it plants."""

import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "benchmarks" / "false_findings.py"


def test_the_planted_pair_is_found():
    printed = subprocess.run([sys.executable, SCRIPT, "--runs", "8"], capture_output=True, text=True, check=True).stdout
    assert "| That pair | 2 | 100.0% |" in printed
