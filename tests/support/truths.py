"""Records whose truth is known by construction, and the text that a report makes of them."""

import json
from functools import cache

import numpy as np

from brier_report import evaluate
from brier_report.presentation.blocks import BLOCKS_MIME

SIZE = 3000


def shifted(p, slope=1.0, shift=0.0):
    return np.round(1 / (1 + np.exp(-(slope * np.log(p / (1 - p)) + shift))), 4)


@cache
def world():
    """Outcomes drawn from `true`, beside forecasts that are each wrong in one known way."""
    chance = np.random.default_rng(5)
    true = shifted(np.full(SIZE, 0.3), shift=chance.normal(0, 1.2, SIZE))
    y = (chance.random(SIZE) < true).astype(int)
    shop = np.array(["east", "west", "north"])[np.arange(SIZE) % 3]
    month = 1 + np.arange(SIZE) * 4 // SIZE
    noise = chance.permutation(true)
    return {
        "id": np.arange(SIZE),
        "y": y,
        "open": [str(outcome) if row % 10 else "" for row, outcome in enumerate(y)],
        "shop": shop,
        "at": [f"2026-0{each}-15" for each in month],
        "true": true,
        "noise": noise,
        "low": shifted(true, shift=-1),
        "high": shifted(true, shift=1),
        "extreme": shifted(true, slope=2.5),
        "cautious": shifted(true, slope=0.4),
        "backwards": np.round(1 - true, 4),
        "tiny": np.round(true / 100, 6),
        "blurred": shifted(true, shift=chance.normal(0, 0.4, SIZE)),
        "low_in_west": np.where(shop == "west", shifted(true, shift=-1), true),
        "high_in_west": np.where(shop == "west", shifted(true, shift=1), true),
        "noise_in_west": np.where(shop == "west", noise, true),
        "low_in_april": np.where(month == 4, shifted(true, shift=-1), true),
    }


def report_of(probability, outcome="y", **keys):
    return _report_of(json.dumps([probability, outcome, keys]))


@cache
def _report_of(arguments):
    probability, outcome, keys = json.loads(arguments)
    return evaluate(world(), probability=probability, outcome=outcome, id="id", **keys)


def blocks_of(report, section):
    return json.loads(report.section(section).bundle[BLOCKS_MIME])["blocks"]


def text_of(report, section):
    """A section's words. A table's cell reads "row / column: first line", so that a claim can name its place."""
    parts = []
    for block in blocks_of(report, section):
        if block["kind"] == "table":
            parts += [block["caption"], block["note"]]
            for row in block["rows"]:
                cells = [cell.partition("\n")[0] for cell in row]
                parts += [f"{cells[0]} / {name}: {cell};" for name, cell in zip(block["header"], cells, strict=True)]
        elif block["kind"] == "figures":
            parts += [each["caption"] for each in block["figures"]]
        else:
            parts += _strings(block)
    return " ".join(" ".join(parts).split())


def _strings(value):
    if isinstance(value, dict):
        return _strings([item for key, item in value.items() if key not in ("kind", "style")])
    if isinstance(value, list):
        return [text for item in value for text in _strings(item)]
    return [value] if isinstance(value, str) else []
