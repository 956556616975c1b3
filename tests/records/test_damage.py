"""A clean table, saved in each format and damaged in each way, gives the clean score or a refusal: no third thing."""

import csv
import io
import json
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, timedelta
from fractions import Fraction
from pathlib import Path
from random import Random

import polars as pl
import pytest
import xlsxwriter
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from brier_report import InputError, check

START = date(2026, 1, 1)


@dataclass
class Study:
    """Orders with a 30-day window, and a second table: every order's outcome, or else only the events."""

    random: Random
    kind: str
    only_events: bool
    forecasts: list = field(default_factory=list)
    outcomes: list = field(default_factory=list)
    settings: dict = field(default_factory=dict)
    files: dict = field(default_factory=dict)  # further files, and edits to the two tables' bytes

    def __post_init__(self):
        errors = []
        for number in range(600):
            key, at = f"Zü{number:04}", START + timedelta(number // 2)
            p = self.random.randint(5, 30)
            y = self.random.randrange(100) < p
            errors.append((Fraction(p, 100) - y) ** 2)
            self.forecasts.append({"id": key, "p": p / 100, "at": str(at), "note": "ok"})
            if y or not self.only_events:
                on = at + timedelta(self.random.randrange(20) if y else 30)
                self.outcomes.append({"id": key, "y": "back" if y else "kept", "on": str(on), "note": "ok"})
        self.score = sum(errors) / len(errors)

    def some_events(self):
        events = [row for row in self.outcomes if row["y"] == "back"]
        return self.random.sample(events, self.random.randint(len(events) // 8, len(events) // 4))

    def scored_in(self, folder):
        for name, rows in (("f/a", self.forecasts), ("o", self.outcomes)):
            self.files[name] = self.files.get(name, lambda content: content)(saved(rows, self.kind))
        for name, content in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / f"{name}.{self.kind}").write_bytes(content)
        params = {
            "event": {"statement": "The order comes back", "positive": "back", "horizon": "30d"},
            "as_of": "2026-12-31",
            "forecasts": {"path": folder / f"f/**/*.{self.kind}", "id": "id", "probability": "p", "issued_at": "at"},
            "outcomes": {"path": folder / f"o.{self.kind}", "outcome": "y", "occurred_at": "on"},
        }
        found = check(params, self.settings | {"outcomes.absent": "negative" if self.only_events else "pending"})
        return Fraction(found.models[0].brier_exact)


def saved(rows, kind):
    out = io.BytesIO()
    if kind == "csv":
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows([rows[0], *(row.values() for row in rows)])
        return text.getvalue().encode()
    if kind == "jsonl":
        return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()
    if kind == "parquet":
        pl.DataFrame(rows, infer_schema_length=None).write_parquet(out)
        return out.getvalue()
    with xlsxwriter.Workbook(out) as book:
        sheet = book.add_worksheet()
        for down, row in enumerate([list(rows[0]), *(row.values() for row in rows)]):
            for across, cell in enumerate(row):
                if str(cell).startswith("#"):
                    sheet.write_formula(down, across, f"={cell}", None, cell)
                else:
                    sheet.write(down, across, cell)
    return out.getvalue()


DAMAGE = []


def damage(*kinds, only_events=(True, False)):
    def register(harm):
        for kind in kinds or ("csv", "jsonl", "parquet", "xlsx"):
            DAMAGE.append(pytest.param(harm, kind, only_events, id=f"{harm.__name__}-{kind}"))

    return register


def edit(rows, column, change):
    for row in rows:
        row[column] = change(row[column])


@damage()
def zone_names(study):
    edit(study.some_events(), "on", "{} 12:00 EST".format)


@damage()
def error_cells(study):
    edit(study.some_events(), "on", lambda _: "#REF!")


@damage()
def another_word_for_the_event(study):
    word = study.random.choice(["Y", "unknown", "?", "back."])
    edit(study.some_events(), "y", lambda _: word)
    study.settings["event.negative"] = None if study.only_events else "kept"


@damage(only_events=[False])
def a_doubtful_word_for_no_event(study):
    word = study.random.choice(["none", "None", "unknown", "-"])
    edit(study.outcomes, "y", lambda y: word if y == "kept" else y)


@damage()
def hindsight(study):
    settled = {row["id"]: row for row in study.outcomes}
    for row in [row for row in study.forecasts if row["id"] in settled]:
        known = settled[row["id"]]
        later = date.fromisoformat(known["on"]) + timedelta(1)
        study.forecasts.append(row | {"at": str(later), "p": 0.99 if known["y"] == "back" else 0.01})
    study.settings["forecasts.keep"] = "last"


@damage()
def an_evening_with_an_offset(study):
    edit(study.forecasts, "at", "{}T21:00:00-08:00".format)


@damage()
def fractions_called_percentages(study):
    study.settings["forecasts.scale"] = "percent"


@damage()
def one_file_in_fractions(study):
    study.files["f/b"] = saved(study.forecasts[300:], study.kind)
    del study.forecasts[300:]
    edit(study.forecasts, "p", lambda p: round(100 * p))
    study.settings["forecasts.scale"] = "percent"


@damage(only_events=[True])
def ids_spelt_otherwise(study):
    old, new = study.random.choice([("ü", "u"), ("ü", "ü-"), ("ü", "ü "), ("Z", "z"), ("Zü", "order ")])
    edit(study.outcomes[1:], "id", lambda key: key.replace(old, new))


@damage(only_events=[True])
def a_stale_export(study):
    last = str(START + timedelta(study.random.randint(60, 150)))
    study.outcomes[:] = [row for row in study.outcomes if row["on"] <= last]


@damage(only_events=[True])
def an_event_of_the_year_before(study):
    study.outcomes += [row | {"on": "2025-06-01"} for row in study.some_events()]


@damage()
def a_leftover_attempt(study):
    study.files["f/_temporary/0/a"] = saved([row | {"id": f"x{row['id']}"} for row in study.forecasts], study.kind)


@damage()
def a_copy_in_the_pattern(study):
    study.files["f/a copy"] = saved(study.forecasts, study.kind)


@damage("csv", "xlsx")
def a_record_called_total(study):
    last = study.forecasts[-1]["id"]
    edit([*study.forecasts, *study.outcomes], "id", lambda key: "Total" if key == last else key)


@damage("csv", "jsonl")
def a_stray_byte(study):
    study.files["o"] = lambda content: content.replace(b"ok", b"caf\xe9", 1)


@damage("csv", "jsonl")
def a_cut_last_line(study):
    lost = study.random.randint(2, 18)
    study.files["f/a"] = lambda content: content[:-lost]


@damage("csv")
def another_separator_below(study):
    edit(study.forecasts, "at", "{} 00:00".format)
    place = study.random.randint(100, 599)

    def append(content):
        lines = content.splitlines(keepends=True)
        return b"".join(lines[:place]) + b"".join(lines[place:]).replace(b",", b";")

    study.files["f/a"] = append


@damage("parquet")
def text_with_no_annotation(study):
    edit(study.outcomes, "id", str.encode)


@damage("xlsx")
def formulas_never_calculated(study):
    edit(study.forecasts, "p", "={}".format)


@pytest.mark.parametrize("kind", ["csv", "jsonl", "parquet", "xlsx"])
@pytest.mark.parametrize("only_events", [True, False])
def test_the_clean_table_is_scored(tmp_path, kind, only_events):
    study = Study(Random(0), kind, only_events)
    assert study.scored_in(tmp_path) == study.score


@pytest.mark.parametrize(("harm", "kind", "layouts"), DAMAGE)
@settings(max_examples=3, phases=[Phase.generate])
@given(seed=st.integers(0, 10**6))
def test_a_damaged_table_gives_the_clean_score_or_a_refusal(harm, kind, layouts, seed):
    study = Study(Random(seed), kind, layouts[seed % len(layouts)])
    harm(study)
    with tempfile.TemporaryDirectory() as folder, suppress(InputError):
        assert study.scored_in(Path(folder)) == study.score
