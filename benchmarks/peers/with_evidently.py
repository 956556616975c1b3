"""Evidently's classification preset, saved as HTML: with_evidently.py DATA OUT"""

import os
import sys
from pathlib import Path


def main(data: Path, out: Path) -> None:
    os.environ["DO_NOT_TRACK"] = "1"
    import evidently
    import pandas
    from evidently.presets import ClassificationPreset

    roles = evidently.BinaryClassification(target="returned", prediction_probas="p")
    orders = evidently.Dataset.from_pandas(
        pandas.read_csv(data / "joined.csv", usecols=["p", "returned"]),
        data_definition=evidently.DataDefinition(classification=[roles]),
    )
    out.mkdir()
    evidently.Report([ClassificationPreset()]).run(orders, None).save_html(str(out / "evidently.html"))


main(*map(Path, sys.argv[1:]))
