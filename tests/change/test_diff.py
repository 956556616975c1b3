"""Why the score changed."""

import json
import random
import tempfile
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.reports import SHOPS, html_text, pdf_text
from support.studies import FOUR_RECORDS, command, write_study

import brier_report
from brier_report.base.database import connect, parquet
from brier_report.change.parts import compare
from brier_report.evidence.evidence import Evidence
from brier_report.evidence.manifest import Profile, SegmentShare
from brier_report.kinds import kind_of
from brier_report.presentation.change_words import profile_rows, story
from brier_report.study.study import prepare, request

NOTHING = dict.fromkeys(["convention", "population", "new_outcomes", "corrected_outcomes", "forecasts"], 0)


def change(old, new, old_keys=None, new_keys=None):
    """Compare two tables with no kernel."""
    with tempfile.TemporaryDirectory() as temporary, connect() as connection:
        sides = []
        for name, data, keys in (("old", old, old_keys), ("new", new, new_keys)):
            folder = Path(temporary, name)
            study = prepare(request(write_study(folder, data, **keys or {})), folder, folder / "records.parquet")
            sides.append(Evidence(connection, parquet(folder / "records.parquet"), study.params, study.manifest))
        return compare(*sides, kind_of(study.params))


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
    assert "None of the change comes from revised forecasts" in text
    assert "nothing here shows how the model does on new records" in text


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


def issued(data, day):
    lines = data.splitlines()
    return "\n".join([f"{lines[0]},at", *(f"{line},{day}" for line in lines[1:])]) + "\n"


ISSUED = {"forecasts": {"issued_at": "at"}}


@pytest.mark.parametrize(
    ("old_keys", "new_keys"),
    [
        (ISSUED, ISSUED),
        (revised("last"), revised("last")),
        (windowed("30d"), windowed("60d", "2027-03-31")),
        (windowed("30d") | revised("last"), windowed("30d", "2027-03-31") | revised("last")),
        ({"forecasts": {"window_to": "at"}, "as_of": "2028-01-01"},) * 2,
    ],
)
def test_the_same_ids_a_year_later_are_other_forecasts(old_keys, new_keys):
    found = change(issued(FOUR_RECORDS, "2026-01-01"), issued(CORRECTED, "2027-01-01"), old_keys, new_keys)
    assert (found.parts, found.reissued, found.common_ids, found.newly_scored.later) == ([], 4, 0, 4)
    assert "no forecast in common" in " ".join(story(found))


def test_an_id_that_is_issued_again_goes_and_comes_in_the_population():
    found = change(DATED, DATED.replace("R3,0.6,1,2026-02-15", "R3,0.6,0,2026-03-15"), ISSUED, ISSUED)
    assert parts(found) == NOTHING | {"population": Fraction(36 - 16, 300)}
    assert (found.parts[1].records, found.parts[1].ids, found.common_ids) == (2, ["R3"], 2)


def test_a_time_added_to_a_date_is_the_same_issue_and_another_time_is_not():
    at = [issued(FOUR_RECORDS, f"2026-01-01{time}") for time in ("", " 09:00", " 15:00")]
    assert [change(old, at[2], ISSUED, ISSUED).reissued for old in at] == [0, 4, 0]


def test_times_read_in_another_zone_are_the_same_forecasts():
    data = issued(FOUR_RECORDS, "2026-01-01 09:00")
    found = change(data, data, ISSUED, ISSUED | {"timezone": "Asia/Tokyo"})
    assert (parts(found), found.reissued, found.conventions) == (NOTHING, 0, ["the time zone"])


REVISION = "R3,0.9,1,2026-03-01\n"


def test_a_revision_that_keep_chooses_is_a_changed_forecast():
    keys = revised("last")
    assert parts(change(DATED, DATED + REVISION, keys, keys)) == NOTHING | {"forecasts": Fraction(-1, 20)}
    found = change(DATED, DATED + REVISION, windowed("30d", "2026-02-20") | keys, windowed("30d") | keys)
    assert parts(found) == NOTHING | {"new_outcomes": Fraction(9, 200), "forecasts": Fraction(-1, 20)}


def test_a_forecast_issued_after_the_outcome_was_known_is_no_revision():
    keys = revised("last")
    found = change(DATED, DATED + REVISION, keys | {"as_of": "2026-02-20"}, keys)
    assert parts(found) == NOTHING | {"population": Fraction(-1, 20)}


@pytest.mark.parametrize(("one", "zero"), [("1.0", "0.0"), ("1.00", "0"), ("1.000", "0.000")])
def test_flipping_labels_is_a_change_of_convention_however_they_are_written(one, zero):
    data = FOUR_RECORDS.replace(",1\n", f",{one}\n").replace(",0\n", f",{zero}\n")
    found = change(data, data, new_keys=FLIPPED)
    assert (parts(found), found.realigned) == (NOTHING | {"convention": Fraction(1, 2)}, False)


def test_a_segment_is_one_however_its_number_is_written():
    old, new = (
        Profile(scored=1, brier=0, unc=0, mcb=0, dsc=0, mix=[SegmentShare(column="grade", value=value, share=1)])
        for value in ("1.0", "1")
    )
    assert [row for row in profile_rows(old, new) if "grade" in row[0]] == [
        ["Share of grade “1”", "100.0%", "100.0%", "+0.0 points"]
    ]


def test_previous_finds_a_cohort_however_its_number_is_written(tmp_path, study):
    grades = {"cohorts": {"by": "shop"}}
    params = study(SHOPS.replace("east", "1.0"), name="june", **grades)
    assert command("run", params, "--out", tmp_path, "--cohort", "1.0", "--formats", "html").returncode == 0
    july = study(SHOPS.replace("east", "1").replace("0.8", "0.9"), previous="june", **grades)
    report = brier_report.open_report(july, "1")
    assert report.results.change["old"] == 0.025
    # The earlier score, one step down, and this score.
    axes = report.figure("waterfall").axes[0]
    bars = [(bar.get_y(), bar.get_height()) for bar in axes.patches]
    assert bars == [(0.025, 0)] * 4 + [pytest.approx((0.025, -0.015))]
    names = [label.get_text() for label in axes.get_xticklabels()]
    assert (names[0], names[5], names[6]) == ("Earlier", "Forecasts", "Now")


@pytest.mark.parametrize(
    ("revision", "claim"), [("0.9", "lowered the score by 0.0075"), ("0.7", "raised the score by 0.0125")]
)
def test_changed_forecasts_are_said_to_move_the_score_the_way_that_they_do(revision, claim):
    assert claim in " ".join(story(change(FOUR_RECORDS, FOUR_RECORDS.replace("0.8", revision))))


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


def a_round(forecasts, outcomes):
    """Each argument seeds its column."""
    p, y = random.Random(forecasts), random.Random(-outcomes - 9)
    return "id,p,y\n" + "".join(f"R{n},0.{p.randrange(10, 100)},{y.randrange(2)}\n" for n in range(80))


@pytest.mark.parametrize(
    ("forecasts", "outcomes", "as_of", "reissued"),
    [(2, 2, "2026-12-31", 80), (2, 1, "2026-12-31", 0), (1, 2, "2026-12-31", 0), (2, 2, "2025-12-31", 0)],
)
def test_undated_ids_are_other_forecasts_only_if_all_is_new(forecasts, outcomes, as_of, reissued):
    found = change(a_round(1, 1), a_round(forecasts, outcomes), {"as_of": "2025-12-31"}, {"as_of": as_of})
    assert (found.reissued, found.newly_scored.later, bool(found.parts)) == (reissued, reissued, not reissued)
