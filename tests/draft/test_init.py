"""The draft that init writes: sound proposals, and no decision that is the author's."""

import pytest
import yaml
from support.studies import FOUR_RECORDS, command

from brier_report import InputError, check
from brier_report.draft.propose import propose

pytestmark = pytest.mark.quick

STATED = {"event.statement": "It happens"}


def table(header, rows):
    return "".join(",".join(map(str, row)) + "\n" for row in [[header], *rows])


@pytest.fixture
def draft(tmp_path):
    def draft(data, outcomes=None):
        (tmp_path / "d.csv").write_text(data, encoding="utf-8")
        (tmp_path / "o.csv").write_text(outcomes or "", encoding="utf-8")
        text = propose(tmp_path / "d.csv", tmp_path / "o.csv" if outcomes else None, tmp_path)
        (tmp_path / "draft.yaml").write_text(text, encoding="utf-8")
        return tmp_path / "draft.yaml", yaml.load(text, yaml.BaseLoader), text

    return draft


def test_a_draft_lacks_only_the_event(draft):
    path, _, _ = draft("Exported today\n" + FOUR_RECORDS.replace("id,p,y", "Order: no,p #1,NO"))
    with pytest.raises(InputError, match=r"event\.statement is required"):
        check(path)
    assert check(path, STATED).models[0].brier_exact == "3/40"


def test_it_never_chooses_the_positive_word(draft):
    path, keys, text = draft("id,p,status\na,.1,kept\nb,.8,returned\nc,.2,kept\n")
    assert keys["event"]["positive"] == []
    assert "[kept, returned]" in text
    with pytest.raises(InputError, match=r"event\.positive"):
        check(path, STATED)


def test_it_never_chooses_the_scale(draft):
    _, keys, text = draft(table("id,risk,y", [(i, 10 + 7 * i, i % 2) for i in range(10)]))
    assert keys["forecasts"]["probability"] == "risk"
    assert "scale" not in keys["forecasts"]
    assert "# scale: percent" in text


def test_a_code_for_no_forecast_is_offered(draft):
    _, keys, text = draft(table("id,p,y", [(i, i / 10 if i % 2 else -1, i // 5) for i in range(10)]))
    assert keys["forecasts"]["probability"] == "p"
    assert "# missing: [-1]" in text


def test_several_forecasts_of_each_question(draft):
    rows = [(f"Q{q}", who, (q + len(who)) / 20, q % 2) for q in range(12) for who in ("Al", "Bea", "Cleo")]
    _, keys, text = draft(table("question,who,p,y", rows))
    assert keys["forecasts"]["id"] == ["question", "who"]
    assert "cluster" not in keys["forecasts"]
    assert "# cluster: question" in text


def test_a_measurement_is_no_cluster(draft):
    rows = [(f"R{i}", 40.5 + i % 15, i / 100, int(i % 15 > 7)) for i in range(60)]
    assert "cluster:" not in draft(table("id,vote_share,p,y", rows))[2]


def test_a_constant_column_is_no_outcome(draft):
    _, keys, _ = draft(table("id,p,status,won", [(i, i / 10, "final", i % 2) for i in range(10)]))
    assert keys["outcomes"]["outcome"] == "won"
    assert draft(table("id,p,result", [(i, i / 10, 1) for i in range(10)]))[1]["outcomes"]["outcome"] == ""


def test_it_does_not_choose_among_columns_that_could_all_be_the_outcome(draft):
    _, keys, text = draft(table("id,p,male,died", [(i, i / 10, i % 2, i // 7) for i in range(10)]))
    assert keys["outcomes"]["outcome"] == ""
    assert "it could be male; or died" in text


def test_the_long_layout_needs_a_shared_outcome(draft):
    rows = [(f"Q{q}", model, (q + 1) / 20) for q in range(12) for model in (1, 2)]
    path, keys, _ = draft(table("question,model,p,y", [(*row, int(row[2] > 0.3)) for row in rows]))
    assert (keys["forecasts"]["id"], keys["forecasts"]["model"]) == ("question", "model")
    assert check(path, STATED).counts.records == 12
    _, keys, _ = draft(table("question,model,p,y", [(*row, int(i % 3 == 0)) for i, row in enumerate(rows)]))
    assert "model" not in keys["forecasts"]


def test_two_files_with_their_own_names_for_the_id(draft):
    path, keys, _ = draft("id,p\nR1,0.1\nR2,0.8\nR3,0.6\nR4,0.3\n", "line,ref,y\n1,R4,0\n2,R3,1\n3,R2,1\n4,R1,0\n")
    assert keys["outcomes"]["id"] == "ref"
    assert check(path, STATED).models[0].brier_exact == "3/40"


def test_a_file_of_events_is_offered_and_not_assumed(draft):
    path, keys, text = draft("id,p\nR1,0.1\nR2,0.8\nR3,0.6\nR4,0.3\n", "id,on\nR2,2026-01-05\nR3,2026-01-09\n")
    assert "absent" not in keys["outcomes"]
    assert "# occurred_at: on" in text
    chosen = STATED | {"outcomes.absent": "negative", "event.closed": True}
    assert check(path, chosen).models[0].brier_exact == "3/40"


@pytest.mark.parametrize("data", ["name\nx\n", "a,b\n,1\n", "p,y\n0.5,1\n"])
def test_a_table_with_little_to_go_on(draft, data):
    assert draft(data)[1]["forecasts"]["path"] == "d.csv"
    assert draft(data, data)[1]["outcomes"]["path"] == "o.csv"


@pytest.mark.parametrize("data", ["", ",,\n", "id,p,y\n"])
def test_an_empty_table_is_refused(draft, data):
    with pytest.raises(InputError, match=r"no column names|no rows"):
        draft(data)


def test_the_command_writes_paths_from_the_draft_and_never_overwrites(tmp_path):
    (tmp_path / "d.csv").write_text(FOUR_RECORDS)
    assert command("init", "d.csv", "-o", "params/a.yaml", cwd=tmp_path).returncode == 0
    assert check(tmp_path / "params" / "a.yaml", STATED).counts.scored == 4
    assert command("init", "d.csv", "-o", "params/a.yaml", cwd=tmp_path).returncode == 2


def test_it_proposes_a_search_of_what_was_known_beforehand(draft):
    header = "order_id,p,y,channel,age,email,refund_due,amount_back,desk,p_old,customer_id"
    rows = [
        (
            n,
            0.1 + n % 7 / 10,
            y,
            "abc"[n % 3],
            20 + n % 47,
            f"u{n}@x",
            n % 11,
            y * (n + 1),
            "xy"[y] + "12"[n % 2],
            0.3,
            n // 2,
        )
        for n in range(400)
        for y in [int(n % 5 == 0)]
    ]
    _, keys, text = draft(table(header, rows))
    assert "search" not in keys
    assert "# search: [channel, age]  #" in text
