"""The pipeline that an analyst would build: by_hand.py DATA OUT [STORES]

papermill, nbconvert and WeasyPrint run once for each store, on every core. It joins by id and draws four plots,
but checks no input, gives no interval and keeps no archive. WeasyPrint needs the system's Pango.
"""

import os
import subprocess
import sys
from multiprocessing.pool import ThreadPool
from pathlib import Path

import nbformat

NOTEBOOK = """\
folder, store = "", ""
---
import pandas
from sklearn import calibration, metrics

orders = pandas.read_csv(folder + "/forecasts.csv")
orders = orders[orders.store == store] if store else orders
orders = orders.merge(pandas.read_csv(folder + "/outcomes.csv"), on="order_id", validate="one_to_one")
orders["loss"] = (orders.returned - orders.p) ** 2
{"model": metrics.brier_score_loss(orders.returned, orders.p), "plan": ((orders.returned - 0.22) ** 2).mean()}
---
orders.nlargest(25, "loss")
---
orders.groupby("category").loss.agg(["size", "mean"])
---
_ = calibration.CalibrationDisplay.from_predictions(orders.returned, orders.p, n_bins=10)
---
_ = metrics.RocCurveDisplay.from_predictions(orders.returned, orders.p)
---
_ = orders.p.hist(bins=20)
---
_ = orders.loss.groupby(orders.ordered_at.str[:7]).mean().plot()
"""


def publish(store: str) -> None:
    stem = store or "everything"
    steps = {
        "papermill": [
            "-k",
            "python3",
            "-l",
            "python",
            "-r",
            "folder",
            data,
            "-r",
            "store",
            store,
            "in.ipynb",
            f"{stem}.ipynb",
        ],
        "jupyter-nbconvert": [f"{stem}.ipynb", "--to=html", "--template=basic", "--no-input"],
        "weasyprint": [f"{stem}.html", f"{stem}.pdf"],
    }
    for program, arguments in steps.items():
        subprocess.run([program, *arguments], cwd=out, check=True, capture_output=True)


data, out = Path(sys.argv[1]).absolute(), Path(sys.argv[2])
out.mkdir()
os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
cells = [nbformat.v4.new_code_cell(source) for source in NOTEBOOK.split("---\n")]
cells[0].metadata.tags = ["parameters"]
nbformat.write(nbformat.v4.new_notebook(cells=cells), out / "in.ipynb")
with ThreadPool() as pool:
    pool.map(publish, [f"s{number}" for number in range(int(sys.argv[3]))] if sys.argv[3:] else [""], chunksize=1)
