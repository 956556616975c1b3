"""Recompute this report's Brier score from worksheet.csv, in exact arithmetic: python check.py

It needs only Python's standard library, and shares no code with the program that made the report.
It exits with 1 if the worksheet and results.json disagree.
"""

import csv
import json
import sys
from collections import Counter
from collections.abc import Iterator
from decimal import MAX_PREC, Decimal, localcontext
from fractions import Fraction
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import Any

STATUSES = ("scored", "pending", "void", "no_forecast", "invalid")


def true_text(cell: str) -> str:
    """The worksheet puts an apostrophe before text that a spreadsheet would run, or that starts with one."""
    return cell.removeprefix("'")


def records(folder: Path) -> Iterator[dict[str, str]]:
    """Each record, with its true id and label."""
    with open(folder / "worksheet.csv", encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            yield {name: true_text(cell) for name, cell in row.items()}


def recompute(folder: Path) -> tuple[dict[str, int], list[Fraction | None]]:
    """The counts of records, and each model's score: the weighted mean of (probability - outcome) squared."""
    counts = dict.fromkeys((*STATUSES, "events"), 0)
    with open(folder / "worksheet.csv", encoding="utf-8-sig", newline="") as file, localcontext(prec=MAX_PREC):
        rows = csv.reader(file)
        header = next(rows)
        models = [name for name in header if name.startswith("probability")]
        needed = map(itemgetter(*map(header.index, ["status", "outcome", "weight", *models])), rows)
        total_weight, errors = Decimal(0), [Decimal(0)] * len(models)
        while alike := Counter(islice(needed, 500_000)):  # equal rows are worked out once
            for (status, outcome, weight, *probabilities), times in alike.items():
                counts[status] += times
                if status != "scored":
                    continue
                y, w = {"0": 0, "1": 1}[outcome], Decimal(weight) * times
                counts["events"] += y * times
                total_weight += w
                for model, probability in enumerate(probabilities):
                    difference = Decimal(probability) - y
                    errors[model] += w * difference * difference
    counts["records"] = sum(counts[status] for status in STATUSES)
    return counts, [Fraction(error) / Fraction(total_weight) if total_weight else None for error in errors]


def disagreements(counts: dict[str, int], scores: list[Fraction | None], results: Any) -> Iterator[str]:
    for name, count in counts.items():
        if results["counts"][name] != count:
            yield f"results.json counts {results['counts'][name]!a} {name}, but worksheet.csv has {count}"
    if len(scores) != len(results["models"]):
        yield f"results.json has {len(results['models'])} models, but worksheet.csv has {len(scores)}"
    for model, score in zip(results["models"], scores, strict=False):
        value = None if score is None else float(score)
        if model["brier"]["value"] != value:
            yield (
                f"results.json scores {model['name']!a} at {model['brier']['value']!a}, but worksheet.csv gives {value}"
            )
        elif model["brier_exact"] is not None and model["brier_exact"] != str(score):
            yield f"results.json scores {model['name']!a} at {model['brier_exact']!a}, but worksheet.csv gives {score}"


def main(folder: Path) -> int:
    results = json.loads((folder / "results.json").read_bytes())
    counts, scores = recompute(folder)
    print(f"{counts['scored']} of {counts['records']} records are scored")
    for model, score in zip(results["models"], scores, strict=False):
        fraction = f" = {score}" if score and score.denominator < 10**30 else ""
        print(f"Brier score of {model['name']!a}: {'absent' if score is None else float(score)}{fraction}")
    faults = list(disagreements(counts, scores, results))
    print("\n".join(faults) or "results.json agrees")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(Path(__file__).parent))
