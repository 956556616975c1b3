"""model-diagnostics' decomposition and two plots, with no report: with_model_diagnostics.py DATA OUT"""

import sys
from pathlib import Path

import polars
from matplotlib import pyplot
from model_diagnostics import calibration, scoring

data, out = map(Path, sys.argv[1:])
out.mkdir()
orders = polars.read_csv(data / "joined.csv", columns=["p", "returned"])
arrays = {"y_obs": orders["returned"].to_numpy(), "y_pred": orders["p"].to_numpy()}
scoring.decompose(**arrays, scoring_function=scoring.SquaredError()).write_csv(out / "parts.csv")
sheet, panels = pyplot.subplots(ncols=2)
calibration.plot_reliability_diagram(**arrays, n_bootstrap=100, ax=panels[0])
scoring.plot_murphy_diagram(**arrays, ax=panels[1])
sheet.savefig(out / "diagrams.png")
