"""Our side against model-diagnostics: every statistic, the table of models and two plots. with_evaluate.py DATA OUT"""

import sys
from pathlib import Path

import pandas

import brier_report

data, out = map(Path, sys.argv[1:])
out.mkdir()
orders = pandas.read_csv(data / "joined.csv", usecols=["p", "returned"])
report = brier_report.evaluate(orders, probability="p", outcome="returned")
report.table("models").to_csv(out / "parts.csv")
for name in ("reliability", "roc"):
    report.figure(name).savefig(out / f"{name}.png")
