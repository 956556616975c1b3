"""Each finding is made where its fault was planted, in the right direction, and not where it was not."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit, logit
from support.samples import designs, evaluated

import brier_report
from brier_report.archive.load import results_reader
from brier_report.kinds.binary.sections import weak_groups
from brier_report.presentation.units import Unit
from brier_report.results import Bounds
from brier_report.stats.repeats import are_repeated, move_together

pytestmark = pytest.mark.quick

HEADLINES = {"beats_baseline", "worse_than_baseline", "no_clear_difference", "too_few_events"}
ORDERS = {"statement": "It comes back", "unit": "An order"}


def records(size=6000, seed=0, truth=lambda frame: frame.x, centre=-1.1):
    """`truth` gives the true log odds, where `x` holds the forecast ones."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({name: rng.choice(list("abcd"), size) for name in ("kind", "shop", "area")})
    frame = frame.assign(x=rng.normal(centre, 1.1, size), age=rng.uniform(18, 80, size).round(1))
    frame = frame.assign(w=rng.uniform(0.5, 2, size).round(2), group=rng.integers(0, size // 4 + 1, size))
    frame["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 1400, size), unit="D")
    return frame.assign(p=expit(frame.x).round(6), y=(rng.random(size) < expit(truth(frame))).astype(int))


def findings(frame, **keys):
    found = evaluated(frame, event=ORDERS, **keys).findings
    assert sum(each.code in HEADLINES for each in found) == 1
    assert all(each.lead and each.text.startswith(each.lead) and each.section for each in found)
    return found


def problems(frame, **keys):
    return [each for each in findings(frame, **keys) if each.severity == "problem"]


def weak(frame, **keys):
    return [each for each in findings(frame, **keys) if each.code == "weak_group"]


def exactly(*cells):
    """Each cell is a name, a forecast, its records and its events."""
    parts = [pd.DataFrame({"kind": name, "p": p, "y": (np.arange(n) < hits) * 1}) for name, p, n, hits in cells]
    return pd.concat(parts, ignore_index=True)


@designs
def test_sound_forecasts_have_one_good_finding(keys):
    (found,) = findings(records(), segments=["kind"], search=["shop", "area", "age"], **keys)
    assert (found.code, found.severity) == ("beats_baseline", "good")


def test_the_headline_gives_its_direction_and_size():
    frame = exactly(("a", 0.2, 500, 100), ("b", 0.8, 500, 400)).assign(half=0.5, right=lambda frame: frame.p)
    (better,) = findings(frame, baselines=[{"constant": 0.5, "name": "Even odds"}])
    assert better.text.startswith("The forecasts beat “Even odds”: 36.0% less error (")  # 0.16 against 0.25
    assert better.text.endswith("on 1,000 orders.")
    (worse,) = findings(frame, probability="half", baselines=[{"column": "right"}])
    assert (worse.code, worse.severity) == ("worse_than_baseline", "problem")
    assert worse.text.startswith("The forecasts are worse than “right”: 56.2% more error (")
    (equal,) = findings(frame, baselines=[{"column": "right"}])
    assert equal.code == "no_clear_difference"


def test_the_headline_always_agrees_with_the_baseline_s_verdict():
    codes = {"lower": "beats_baseline", "higher": "worse_than_baseline", "unclear": "no_clear_difference"}
    seen = set()
    for hits in (85, 105, 125, 145, 170):
        frame = exactly(("a", 0.2, 500, hits), ("b", 0.8, 500, 500 - hits))
        results = evaluated(frame.assign(q=np.where(frame.p < 0.5, 0.3, 0.7)), baselines=[{"column": "q"}])
        seen.add(verdict := results.models[0].baselines[0].verdict)
        assert codes[verdict] in [each.code for each in results.findings]
    assert seen == set(codes)


def test_too_few_records_get_arithmetic_and_no_claim():
    frame = pd.DataFrame({"p": [0.9, 0.2, 0.7, 0.4], "y": [1, 0, 1, 0]})
    (found,) = findings(frame, baselines=[{"constant": 0.5}])
    assert found.code == "too_few_events"
    assert "on 4 orders, their Brier score is 3/40 (0.0750), lower by 7/40 (0.1750) than" in found.text


@pytest.mark.parametrize(("events", "code", "words"), [(300, "too_low", "too low"), (100, "too_high", "too high")])
def test_bias_is_counted_in_the_unit(events, code, words):
    found = problems(exactly(("a", 0.2, 1000, events)))[0]
    assert found.code == code
    assert found.text == (
        f"Overall the forecasts are {words}: {events} orders had the event ({events / 10}%), against 200 expected "
        "(20.0%)."
    )


def test_a_bias_that_is_clear_only_at_the_plain_level_is_absent():
    results = evaluated(exactly(("a", 0.2, 1000, 228)))
    assert 0.02 < results.models[0].observed_to_expected.p_value < 0.05
    assert [each.code for each in results.findings] == ["no_clear_difference"]


def test_a_few_events_can_show_a_bias():
    assert [each.code for each in problems(exactly(("a", 0.001, 1000, 8)))] == ["too_low"]


def test_gaps_too_small_to_matter_are_no_problem():
    frame = exactly(("a", 0.2, 100_000, 21_500), ("b", 0.6, 100_000, 60_000))
    frame["q"] = np.where(frame.kind == "a", 0.215, 0.6)
    results = evaluated(frame, probability=["p", "q"], segments=["kind"], baselines=[{"column": "q"}])
    first, rival = results.models
    assert max(first.observed_to_expected.p_value, rival.versus_first.p_value, first.slope.p_value) < 1e-4
    assert [(each.code, each.severity) for each in results.findings] == [("worse_than_baseline", "caution")]


@pytest.mark.parametrize(("slope", "code"), [(0.6, "too_extreme"), (1.6, "too_cautious")])
def test_the_slope_is_given_by_both_ends(slope, code):
    frame = records(truth=lambda frame: slope * frame.x, centre=0)
    (found,) = problems(frame)
    top = frame.nlargest(found.highest.n, "p")
    assert (found.code, found.lead) == (code, f"Overall the forecasts are {code.replace('_', ' ')}:")
    assert f"most likely, {top.y.mean():.1%} had the event, against {top.p.mean():.1%} forecast" in found.text


def test_wrong_certainty_is_too_extreme():
    (found,) = problems(exactly(("a", 0, 200, 20), ("b", 1, 200, 180)))
    assert found.text.endswith("too extreme: 40 of the 400 orders given 0% or 100% went the other way.")


def test_only_a_better_rival_is_named():
    frame = records().assign(noisy=lambda frame: expit(frame.x + np.random.default_rng(1).normal(0, 1, len(frame))))
    (found,) = [each for each in findings(frame, probability=["noisy", "p"]) if each.code == "rival_better"]
    lead = 1 - ((frame.p - frame.y) ** 2).sum() / ((frame.noisy - frame.y) ** 2).sum()
    assert found.text.startswith(f"The model “p” is more accurate than “noisy”: {lead:.0%} less error")
    assert not problems(frame, probability=["p", "noisy"])


def test_a_failed_criterion_leads_and_then_the_largest_fault():
    frame = records(truth=lambda frame: frame.x + 1.2 * (frame.kind == "b") + 0.7 * (frame.kind == "c"))
    found = findings(frame, segments=["kind"], criteria=[{"statistic": "auc", "min": 0.99}])
    assert (found[0].code, found[-1].code) == ("criterion_not_met", "beats_baseline")
    assert "0.99" in found[0].text
    assert [each.where for each in found if each.where] == [{"kind": "b"}, {"kind": "c"}]


@designs
@pytest.mark.parametrize(("shift", "words"), [(1.3, "too low"), (-1.3, "too high")])
def test_a_weak_segment_has_its_own_figures(keys, shift, words):
    frame = records(truth=lambda frame: frame.x + shift * (frame.kind == "b"))
    (found,) = weak(frame, segments=["kind", "shop"], **keys)
    inside, outside = frame[frame.kind == "b"], frame[frame.kind != "b"]
    rate, forecast = (np.average(inside[name], weights=inside.w if "weight" in keys else None) for name in "yp")
    assert found.text.startswith(
        f"The forecasts are {words} for kind “b”: of these {len(inside):,} orders, {rate:.1%} had the event, "
        f"against {forecast:.1%} forecast."
    )
    assert (found.rest.n, found.rest.events) == (len(outside), outside.y.sum())
    assert sum(band.events for band in found.records.bands) == inside.y.sum()


@pytest.mark.parametrize("truth", [lambda frame: frame.x + 1, lambda frame: 0.5 * frame.x], ids=["bias", "slope"])
def test_groups_that_repeat_the_cohort_s_fault_are_not_weak(truth):
    frame = records(20_000, truth=truth).assign(grade=lambda frame: pd.qcut(frame.x, 5, labels=list("ABCDE")))
    found = problems(frame, bands={"column": "grade"}, search=["kind", "shop"])
    assert found
    assert "weak_group" not in [each.code for each in found]


@pytest.mark.parametrize("off", ["small", "large"])
def test_of_two_groups_the_further_is_weak(off):
    rates = {"small": 0.2, "large": 0.2} | {off: 0.35}
    frame = exactly(*((name, 0.2, n, n * rates[name]) for name, n in (("small", 500), ("large", 4500))))
    assert [each.where for each in weak(frame, segments=["kind"])] == [{"kind": off}]


def test_a_grade_with_few_events_is_tested_by_its_tail():
    def grades(defaults):
        return exactly(("AA", 0.001, 1000, defaults), ("B", 0.05, 1000, 50), ("C", 0.2, 500, 100))

    assert [each.where for each in weak(grades(8), bands={"column": "kind"})] == [{"kind": "AA"}]
    assert not weak(grades(4), bands={"column": "kind"})  # its chance is 0.019, and its normal z is 3


def test_events_in_one_cluster_count_once():
    frame = pd.concat([records(), exactly(("e", 0.01, 200, 9)).assign(group=lambda frame: -1 - frame.index // 10)])
    assert [each.where for each in weak(frame, segments=["kind"])] == [{"kind": "e"}]
    assert not weak(frame, segments=["kind"], cluster="group")


@pytest.mark.parametrize(("slope", "fault"), [(0, "too extreme"), (2.2, "too cautious")])
def test_a_group_can_be_right_on_the_whole_and_still_weak(slope, fault):
    frame = records(truth=lambda frame: frame.x * np.where(frame.kind == "c", slope, 1), centre=0)
    assert [each.lead for each in weak(frame, segments=["kind"])] == [f"The forecasts are {fault} for kind “c”:"]


def test_a_weak_period_is_a_weak_group():
    frame = records(truth=lambda frame: frame.x + 1.5 * (frame.day >= "2023-07-01") * (frame.day < "2023-10-01"))
    assert [each.where for each in weak(frame, issued_at="day")] == [{"day": "2023-Q3"}]


def test_the_search_names_a_pair_only_where_one_value_will_not_do():
    def truth(frame):
        return frame.x + 1.5 * ((frame.kind == "a") & (frame.shop == "b")) - 1.0 * (frame.area == "c")

    found = weak(records(20_000, truth=truth), search=["kind", "shop", "area", "age"])
    assert {tuple(each.where.items()) for each in found} == {(("kind", "a"), ("shop", "b")), (("area", "c"),)}


def test_a_cut_number_is_given_by_its_ends_and_read_back():
    frame = records(truth=lambda frame: frame.x + 1.2 * (frame.age >= frame.age.quantile(0.8)))
    report = brier_report.evaluate(frame, probability="p", outcome="y", search=["age", "kind"])
    (found,) = [each for each in report.results.findings if each.where]
    assert found.where == {"age": Bounds(approx(frame.age.quantile(0.8), abs=1), None)}
    assert found.records.n == (frame.age >= found.where["age"].low).sum()
    assert f"age {found.where['age'].low:g} or more" in found.lead
    assert json.loads(report.results.to_json())["findings"][0]["where"]["age"]["high"] is None
    assert results_reader().validate_json(report.results.to_json()).findings == report.results.findings


def test_a_pair_is_found_in_columns_of_many_values():
    frame = records(20_000, truth=lambda frame: frame.x + 2 * ((frame.index % 10 == 0) & (frame.kind == "a")))
    frame["town"] = np.where(frame.index % 10 == 0, "zurich", "town " + (frame.group % 300).astype(str))
    assert [each.where for each in weak(frame, search=["town", "kind"])] == [{"town": "zurich", "kind": "a"}]


def test_the_section_draws_each_weak_group_and_is_otherwise_empty():
    def section(shift):
        frame = records(truth=lambda frame: frame.x + shift * (frame.kind == "b"))
        report = brier_report.evaluate(frame, probability="p", outcome="y", segments=["kind"])
        return frame[frame.kind == "b"], weak_groups.blocks(report._evaluated)

    inside, (_, _, table, figures) = section(1)
    figures_of_group = [f"{len(inside):,}", f"{inside.y.sum()}", f"{inside.p.mean():.1%}", f"{inside.y.mean():.1%}"]
    assert table.rows[0] == ["kind “b”", *figures_of_group, "too low"]
    (chart,) = figures.figures
    (line,) = [each for each in chart.draw().axes[0].lines if each.get_marker() == "D"]
    assert np.mean(line.get_ydata()) == approx(inside.y.mean(), abs=0.005)
    assert section(0)[1] == []


def test_misread_records_come_before_what_they_cause():
    frame = records(2000)
    assert problems(frame.assign(y=1 - frame.y))[0].lead == "The labels may be reversed:"
    assert problems(frame.assign(p=frame.p / 100))[0].lead == "The scale may be wrong:"
    assert problems(frame.assign(q=1 - frame.p), probability=["p", "q"])[0].model == "q"
    assert not problems(records(20_000, centre=-9).query("p <= 0.01"))


def causes(found):
    return [each.cause for each in found if each.code == "records_suspect"]


def test_repeats_are_suspect_until_they_are_clustered():
    frame = records(600).reset_index(names="case")
    copies = pd.concat([frame.assign(turn=turn) for turn in range(3)])
    reworded = copies.assign(p=expit(logit(copies.p) + np.random.default_rng(1).normal(0, 0.1, len(copies))))
    assert causes(findings(copies)) == causes(findings(reworded, id=["case", "turn"])) == ["repeats"]
    assert causes(findings(copies, cluster="case")) == causes(findings(frame)) == []


def test_independent_records_seldom_seem_repeated():
    rng = np.random.default_rng(0)
    for _ in range(200):
        truth = expit(rng.normal(-1, 1.2, 1000))
        p, y = (truth**2).round(3), rng.random(1000) < truth
        assert not are_repeated(p, y)
        assert not move_together(y - p, rng.integers(0, 300, 1000))


@pytest.mark.parametrize(("strays", "suspect"), [(4, []), (60, ["unmatched"])])
def test_many_unmatched_outcomes_are_suspect(strays, suspect):
    frame = records(600).reset_index(names="key")
    forecasts, outcomes = frame[strays:][["key", "p"]], frame[["key", "y"]]
    report = brier_report.evaluate(forecasts, outcomes, probability="p", outcome="y", id="key")
    assert causes(report.results.findings) == suspect


def test_lines_passed_over_are_suspect(tmp_path):
    (tmp_path / "d.csv").write_text("id,p,y\na,0.2,0\nid,p,y\nb,0.7,1\n")
    params = tmp_path / "params.yaml"
    params.write_text("event: {statement: It}\nforecasts: {path: d.csv, probability: p}\noutcomes: {outcome: y}")
    checked = brier_report.check(params)
    assert causes(checked.findings) == ["passed_over"]


@pytest.mark.parametrize(
    ("stated", "many"),
    [
        ("An order", "orders"),
        ("One answer to one wording", "answers"),
        ("A policy, at renewal", "policies"),
        ("a match", "matches"),
        ("Person", "people"),
        ("Loans", "loans"),
        ("A station-day", "station-days"),
        ("Eine Bestellung", "records"),
        ("注文", "records"),
        (None, "records"),
    ],
)
def test_the_unit_s_plural(stated, many):
    assert Unit.of(stated).many == many
