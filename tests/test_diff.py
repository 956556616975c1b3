"""Why the score changed."""

import json
import tempfile
from fractions import Fraction
from pathlib import Path

import pytest
from conftest import FOUR_RECORDS, command, write_study
from hypothesis import given
from hypothesis import strategies as st
from reports import SHOPS, html_text, pdf_text

import brier_report
from brier_report.change_words import story
from brier_report.compare import compare
from brier_report.database import connect, parquet
from brier_report.evidence import Evidence
from brier_report.study import prepare, request

NOTHING = dict.fromkeys(["convention", "population", "new_outcomes", "corrected_outcomes", "forecasts"], 0)


def change(old, new, old_keys=None, new_keys=None):
    """Compare two tables with no kernel."""
    with tempfile.TemporaryDirectory() as temporary, connect() as connection:
        sides = []
        for name, data, keys in (("old", old, old_keys), ("new", new, new_keys)):
            folder = Path(temporary, name)
            study = prepare(request(write_study(folder, data, **keys or {})), folder, folder / "records.parquet")
            sides.append(Evidence(connection, parquet(folder / "records.parquet"), study.params, study.manifest))
        return compare(*sides)


def parts(found):
    return {part.name: Fraction(part.exact) for part in found.parts}


def test_aligning_swapped_outcomes_is_a_realignment(tmp_path):
    for name, outcomes in (("swapped", "id,y\nR1,1\nR2,0\n"), ("aligned", "id,y\nR2,1\nR1,0\n")):
        params = write_study(
            tmp_path, "id,p\nR1,0.1\nR2,0.9\n", {"o.csv": outcomes}, outcomes={"path": "o.csv"}, name=name
        )
        brier_report.run(params, tmp_path)
    archives = tmp_path / "swapped" / "all", tmp_path / "aligned" / "all"
    found = json.loads(command("diff", *archives, "--json").stdout)
    assert (found["old"], found["new"], found["parts"]) == (0.81, 0.01, NOTHING | {"corrected_outcomes": -0.8})
    assert found["details"]["corrected_outcomes"]["ids"] == ["R1", "R2"]
    text = " ".join(command("diff", *archives).stdout.split())
    assert "Realignment -0.8000 2 records R1, R2" in text
    assert "none of this is a better or a worse model" in text


def test_an_outcome_that_arrives_is_all_of_the_change():
    found = change("id,p,y\nR1,0.2,0\nR2,0.8,1\nR3,0.6,null\n", "id,p,y\nR1,0.2,0\nR2,0.8,1\nR3,0.6,1\n")
    assert parts(found) == NOTHING | {"new_outcomes": Fraction(2, 25) - Fraction(1, 25)}
    assert found.parts[2].ids == ["R3"]


CORRECTED = FOUR_RECORDS.replace("0.8,1", "0.8,0")
FLIPPED = {"event": {"positive": 0, "negative": 1}}


@pytest.mark.parametrize(
    ("new", "keys", "expected"),
    [
        (FOUR_RECORDS.replace("0.8", "0.9"), {}, {"forecasts": Fraction(-3, 400)}),
        (FOUR_RECORDS.replace("0.8,1", "0.8,0"), {}, {"corrected_outcomes": Fraction(3, 20)}),
        (FOUR_RECORDS + "R5,0.5,1\n", {}, {"population": Fraction(11, 100) - Fraction(3, 40)}),
        (FOUR_RECORDS.replace("0.8", "8.00e-1"), {}, {}),
        (FOUR_RECORDS, FLIPPED, {"convention": Fraction(1, 2)}),
        (FOUR_RECORDS, {"forecasts": {"complement": "p"}}, {"convention": Fraction(1, 2)}),
        ("id,p,y\nR1,0.9,0\nR2,0.2,1\nR3,0.4,1\nR4,0.7,0\n", FLIPPED, {}),
        (CORRECTED, {"event": {"statement": "It is urgent"}}, {"convention": Fraction(3, 20)}),
        (CORRECTED, {"event": {"rubric": "Stated at last"}}, {"corrected_outcomes": Fraction(3, 20)}),
        (CORRECTED, FLIPPED | {"forecasts": {"complement": "p"}}, {"corrected_outcomes": Fraction(3, 20)}),
        (FOUR_RECORDS, {"forecasts": {"weight": "y"}}, {"convention": Fraction(1, 10) - Fraction(3, 40)}),
    ],
)
def test_each_cause_lands_in_its_own_part(new, keys, expected):
    found = change(FOUR_RECORDS, new, new_keys=keys)
    assert parts(found) == NOTHING | expected
    assert not found.realigned
    assert ("Changed forecasts" in " ".join(story(found))) == ("forecasts" in expected)


@pytest.mark.parametrize(
    ("new", "keys", "why"),
    [
        (FOUR_RECORDS.replace("R", "S"), {}, "no id in common"),
        (FOUR_RECORDS, {"forecasts": {"id": None}}, "row numbers"),
        ("id,p,y\nR1,0.1,\n", {}, "no score"),
    ],
)
def test_records_that_cannot_be_matched_give_totals_only(new, keys, why):
    found = change(FOUR_RECORDS, new, new_keys=keys)
    assert (found.old, found.parts) == (0.075, [])
    assert why in " ".join(story(found))


DATED = "id,p,y,at\nR1,0.1,0,2026-01-01\nR2,0.8,1,2026-01-01\nR3,0.6,1,2026-02-15\n"


def windowed(horizon, as_of="2026-03-31"):
    return {"event": {"horizon": horizon}, "as_of": as_of, "forecasts": {"issued_at": "at"}}


def revised(keep):
    return {"forecasts": {"issued_at": "at", "keep": keep}}


def events_only(absent):
    files = {"o.csv": "id,y\nR2,1\n"}
    return {"files": files, "event": {"closed": True}, "outcomes": {"path": "o.csv", "absent": absent}}


@pytest.mark.parametrize(
    ("data", "one", "other", "size"),
    [
        (DATED, windowed("60d"), windowed("30d"), Fraction(7, 100) - Fraction(1, 40)),
        (
            DATED.replace("0.6,1", "0.6,tie"),
            {"event": {"void": "tie"}},
            {"event": {"positive": ["1", "tie"], "negative": 0}},
            Fraction(9, 200),
        ),
        (DATED, events_only("pending"), events_only("negative"), Fraction(41, 300) - Fraction(1, 25)),
        (DATED + "R3,0.9,1,2026-03-01\n", revised("first"), revised("last"), Fraction(-1, 20)),
    ],
)
def test_the_same_file_read_by_other_rules_is_all_convention_either_way(data, one, other, size):
    assert parts(change(data, data, one, other)) == NOTHING | {"convention": size}
    assert parts(change(data, data, other, one)) == NOTHING | {"convention": -size}
    assert "do not measure quite the same thing" in " ".join(story(change(data, data, one, other)))


def test_a_window_that_has_since_ended_is_a_new_outcome():
    found = change(DATED, DATED, windowed("4w", as_of="2026-03-01"), windowed("28d"))
    assert (parts(found), found.conventions) == (NOTHING | {"new_outcomes": Fraction(9, 200)}, [])


TABLES = st.dictionaries(
    st.sampled_from("ABCDEF"),
    st.tuples(
        st.sampled_from(["0", "0.25", "0.3", "0.123456789012345678", "1", ""]),
        st.sampled_from(["0", "1", "", "tie"]),
        st.sampled_from(["1", "2.5", "0"]),
    ),
    min_size=2,
)


@given(TABLES, TABLES, st.booleans())
def test_the_parts_always_add_up(old, new, flipped):
    def score(records, positive):
        scored = [(Fraction(p), y == positive, Fraction(w)) for p, y, w in records.values() if p and y in ("0", "1")]
        return sum(w * (p - y) ** 2 for p, y, w in scored) / sum(w for *_, w in scored)

    old, new = old | {"Y": ("0.5", "1", "1"), "Z": ("0.5", "", "1")}, new | {"Z": ("0.7", "0", "3")}
    positive, negative = "01" if flipped else "10"
    tables = ["id,p,y,w\n" + "".join(f"{key},{','.join(row)}\n" for key, row in side.items()) for side in (old, new)]
    keys = [
        {"forecasts": {"weight": "w"}, "event": {"void": "tie", "positive": a, "negative": b}}
        for a, b in ("10", (positive, negative))
    ]
    assert sum(parts(change(*tables, *keys)).values()) == score(new, positive) - score(old, "1")


def test_previous_adds_what_changed_to_each_cohort(tmp_path, study):
    brier_report.run(study(SHOPS, cohorts={"by": "shop"}, name="june"), tmp_path)
    july = SHOPS.replace("0.8", "0.9").replace("R3,0.6,1,west\nR4,0.3,0,west", "R5,0.6,1,west\nR6,0.5,1,north")
    run = brier_report.run(study(july, cohorts={"by": "shop"}, name="july", previous="june"), tmp_path)
    for read in (html_text, pdf_text):
        assert "Changed forecasts lowered the score by 0.0150" in read(run.folder / "shop=east")
    assert json.loads((run.folder / "all" / "manifest.json").read_bytes())["change"]["parts"][1]["ids"] == ["R5", "R6"]
    assert brier_report.diff(tmp_path / "june", run.folder).change.parts[1].ids == ["R3", "R4", "R5", "R6"]
    assert "Waterfall" in (run.folder / "shop=east" / "report.html").read_text()
    assert "cannot be isolated" in html_text(run.folder / "shop=west")
    assert "Uncertainty (UNC) 0.2500 0.0000 −0.2500" in html_text(run.folder / "shop=west")
    assert "no archive for this cohort" in html_text(run.folder / "shop=north")

    for previous in ("july", "july/all"):
        with pytest.raises(brier_report.InputError, match="this run would supersede"):
            brier_report.run(study(july, name="july", previous=previous), tmp_path)
    (tmp_path / "june" / "all" / "worksheet.csv").write_text("")
    with pytest.raises(brier_report.InputError, match="is damaged"):
        brier_report.diff(tmp_path / "june", tmp_path / "july")
    with pytest.raises(brier_report.InputError, match="is damaged"):
        brier_report.run(study(july, name="august", previous="june"), tmp_path)
