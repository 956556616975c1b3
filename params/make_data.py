"""Write the synthetic records of the examples: python params/make_data.py [FOLDER]

Every order, day, loan, patient and answer is invented. The seeds are fixed, so the files come out the same.
"""

import csv
import math
import sys
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from pathlib import Path
from random import Random

Row = list[object]

# category -> (share of orders, log odds of a return, what the model fails to see)
CATEGORIES = {
    "Clothing": (30, -1.0, 0.0),
    "Footwear": (16, -1.2, 0.85),
    "Electronics": (18, -2.1, 0.0),
    "Home": (20, -2.3, 0.0),
    "Beauty": (9, -2.9, 0.0),
    "Sports": (7, -1.8, 0.0),
}
REGIONS = {"North": (38, 0.15), "South": (27, -0.25), "West": (35, 0.0)}


def chance(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds))


def write(path: Path, header: str, rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header.split(), *rows])


def orders(random: Random, count: int, first: date, days: int, as_of: date, number: int) -> tuple[list[Row], list[Row]]:
    """Orders with a checkout forecast, and the returns known by `as_of`. Footwear comes back more than is forecast."""
    placed, returned = [], []
    for offset in sorted(random.randrange(days) for _ in range(count)):
        number += 1
        category = random.choices(list(CATEGORIES), [share for share, *_ in CATEGORIES.values()])[0]
        region = random.choices(list(REGIONS), [share for share, _ in REGIONS.values()])[0]
        _, base, unseen = CATEGORIES[category]
        signal = base + REGIONS[region][1] + random.gauss(0, 0.85)
        ordered = first + timedelta(offset)
        delivered = ordered + timedelta(random.randint(1, 5))
        forecast, rule = chance(signal + random.gauss(0, 0.2)), chance(base + 0.25)
        placed.append(
            [
                f"W-{number}",
                ordered,
                delivered if delivered <= as_of else "",
                region,
                category,
                f"{forecast:.3f}",
                f"{rule:.2f}",
            ]
        )
        back = delivered + timedelta(min(45, round(random.gammavariate(2, 5))))
        if random.random() < chance(signal + unseen) and back <= as_of:
            returned.append([f"W-{number}", back, "disputed" if random.random() < 0.01 else "returned"])
    return placed, sorted(returned, key=lambda row: str(row[1]))


def returns(folder: Path) -> None:
    random = Random(30)
    header = "order_id ordered_at delivered_at region category p_return p_category_rule"
    placed, returned = orders(random, 6000, date(2026, 1, 1), 273, date(2026, 9, 30), 510_000)
    for row, failure in zip(random.sample(placed, 14), ["timeout"] * 4 + ["-1"] * 2 + [""] * 8, strict=True):
        row[5] = failure
    write(folder / "orders.csv", header, placed + random.sample(placed, 3))
    write(folder / "returns.csv", "order_id returned_at status", returned)
    placed, returned = orders(random, 2500, date(2025, 7, 1), 184, date(2026, 9, 30), 400_000)
    write(folder / "orders-2025.csv", header, placed)
    write(folder / "returns-2025.csv", "order_id returned_at status", returned)


def weather(folder: Path) -> None:
    """Wet and dry spells last for days, so neighbouring records are not independent."""
    random, spell, rows = Random(7), 0.0, []
    for offset in range(730):
        day = date(2024, 1, 1) + timedelta(offset)
        season = -0.7 + 0.7 * math.cos(2 * math.pi * (offset - 20) / 365)
        spell = 0.7 * spell + random.gauss(0, 1.05)
        rain = (
            round(0.3 + random.expovariate(0.3), 1)
            if random.random() < chance(season + spell)
            else random.choice([0, 0, 0, 0.1])
        )
        forecast = 10 * round(10 * chance(season + spell + random.gauss(0, 0.6)))
        name = ("Winter", "Spring", "Summer", "Autumn")[day.month % 12 // 3]
        rows.append([day, name, forecast, round(100 * chance(0.72 * season)), "" if random.random() < 0.005 else rain])
    write(folder / "weather.csv", "day season chance_of_rain climatology rain_mm", rows)


def credit(folder: Path) -> None:
    """The challenger orders loans better than the model in use, and overstates their risk."""
    random, rows = Random(12), []
    for borrower in range(2400):
        shared = random.gauss(0, 0.8)
        for _ in range(random.choice([1, 1, 1, 2, 3])):
            own = random.gauss(0, 0.7)
            in_use, challenger = chance(-3.0 + shared + 0.6 * own), chance(-2.25 + 1.15 * (shared + own))
            grade = "ABCDE"[sum(in_use >= edge for edge in (0.02, 0.04, 0.08, 0.16))]
            defaulted = random.random() < chance(-3.1 + shared + own)
            product = random.choice(["Car loan", "Personal loan", "Credit line"])
            rows.append(
                [
                    f"L{len(rows) + 1:05}",
                    f"B{borrower:04}",
                    product,
                    grade,
                    f"{in_use:.4f}",
                    f"{challenger:.4f}",
                    "default" if defaulted else "performing",
                ]
            )
    write(folder / "loans.csv", "loan_id borrower_id product grade pd_in_use pd_challenger status", rows)


def clinical(folder: Path) -> None:
    random, rows = Random(3), []
    for number in range(1200):
        age, signal = random.randint(35, 92), random.gauss(0, 1)
        log_odds = -2.0 + 0.025 * (age - 65) + signal
        outcome = "transferred" if random.random() < 0.005 else "yes" if random.random() < chance(log_odds) else "no"
        rows.append(
            [
                f"P{number + 1:04}",
                age,
                random.choice(["female", "male"]),
                f"{chance(0.45 + 1.3 * log_odds):.3f}",
                outcome,
            ]
        )
    write(folder / "patients.csv", "patient_id age sex risk readmitted", rows)


def confidence(folder: Path) -> None:
    """An assistant that sounds surer than it is, asked each question in three wordings."""
    random, rows = Random(5), []
    for question in range(300):
        topic, ease = random.choice([("Arithmetic", 1.3), ("History", 0.8), ("Logic puzzles", -0.6)])
        ease += random.gauss(0, 1.3)
        for wording in "abc":
            felt = 100 * chance(1.8 + 0.45 * ease + random.gauss(0, 0.6))
            stated = min((abs(step - felt), step) for step in (50, 60, 70, 80, 90, 95, 100))[1]
            rows.append(
                [
                    f"Q{question + 1:03}",
                    wording,
                    topic,
                    f"{stated}%",
                    "right" if random.random() < chance(ease) else "wrong",
                ]
            )
    write(folder / "answers.csv", "question wording topic confidence marked", rows)


if __name__ == "__main__":
    target = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).with_name("data")
    target.mkdir(parents=True, exist_ok=True)
    for example in (returns, weather, credit, clinical, confidence):
        example(target)
