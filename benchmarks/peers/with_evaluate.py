"""Our side against model-diagnostics: the same reader, every statistic and two plots. with_evaluate.py DATA OUT"""

import sys
from pathlib import Path

import polars

import brier_report

data, out = map(Path, sys.argv[1:])
out.mkdir()
orders = polars.read_csv(data / "joined.csv", columns=["p", "returned"])
report = brier_report.evaluate(orders, probability="p", outcome="returned")
(out / "results.json").write_text(report.results.to_json(), encoding="utf-8")
for name in ("reliability", "roc"):
    report.figure(name).savefig(out / f"{name}.png")
