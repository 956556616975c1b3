"""Each limit refuses with its figure. Those too large to reach in a quick test are lowered."""

import gzip
import io
import json
import re

import pytest
import xlsxwriter
from support.studies import FOUR_RECORDS, ROOT
from support.tables import OBJECTS, workbook

from brier_report import InputError, check, limits, open_report
from brier_report.base.database import connect
from brier_report.params.files import load_params

pytestmark = pytest.mark.quick


def refused(params, cause):
    with pytest.raises(InputError, match=cause):
        check(params)


def test_the_sql_for_many_models_grows_no_faster_than_their_number(study, monkeypatch):
    """DuckDB's time to plan a query outgrows its length, and would outweigh the scoring."""
    sent = []

    class Recording:
        def __init__(self, connection):
            self.connection = connection

        def execute(self, query):
            sent.append(len(query))
            return self.connection.execute(query)

        def __getattr__(self, name):
            return getattr(self.connection, name)

    monkeypatch.setattr("brier_report.study.study.connect", lambda spill: Recording(connect(spill)))

    def length_for(count):
        names = numbered(count, "p{}")
        sent.clear()
        open_report(study(f"id,y,{','.join(names)}\nR1,1{',1' * count}\n", forecasts={"probability": names}))
        return sum(sent)

    assert length_for(16) < 4 * length_for(4)


def numbered(count, template):
    return [template.format(number) for number in range(count)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("#" * (limits.PARAMETER_FILE_BYTES + 1), "1,000,000 bytes"),
        ("a0: &a0 x\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(9)), "100,000 values"),
        ("a: " + "[" * 30 + "]" * 30, "20 levels"),
        ("a: &a [*a]", "20 levels"),
    ],
    ids=["bytes", "aliases", "depth", "loop"],
)
def test_size_of_a_parameter_file(tmp_path, text, cause):
    (tmp_path / "a.yaml").write_text(text)
    refused(tmp_path / "a.yaml", cause)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"title": "x" * (limits.PARAMETER_TEXT + 1)}, "10000 characters"),
        ({"forecasts": {"probability": numbered(limits.MODELS + 1, "p{}")}}, "limit is 50"),
        ({"baselines": [{"constant": 0.5}] * (limits.BASELINES + 1)}, "limit is 20"),
        ({"segments": numbered(limits.GROUPINGS + 1, "g{}")}, "limit is 20"),
        ({"thresholds": [0.5] * (limits.THRESHOLDS + 1)}, "limit is 100"),
        ({"bands": limits.BANDS + 1}, "1000"),
    ],
    ids=lambda given: next(iter(given)) if isinstance(given, dict) else "",
)
def test_lengths_of_parameters(study, keys, cause):
    refused(study(**keys), cause)


@pytest.mark.parametrize("key", ["forecasts.path", "outcomes.path", "history", "previous"])
@pytest.mark.parametrize("scheme", ["https", "s3", "file"])
def test_a_url_is_refused_before_anything_is_read(study, key, scheme):
    with pytest.raises(InputError, match="Only local files"):
        load_params(study(), {key: f"{scheme}://example.invalid/d.csv"})


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("id,p,y," + ",".join(numbered(limits.COLUMNS, "c{}")) + "\n", "limit is 20,000"),
        (f"id,p,y\n{'x' * (limits.FIELD_BYTES + 1)},0.5,1\n", "limit is 10,000"),
        (f"id,p,y,note\na,0.5,1,\nb,0.5,1,{'x' * limits.ROW_BYTES}\n", "limit of 2,000,000 bytes"),
        (f"id,p,y\na,0.{'1' * limits.NUMBER_CHARACTERS},1\n", "not a number in range"),
        ("A title\n" * limits.TITLE_LINES + FOUR_RECORDS, "no column"),
        ("id,p,y\n" + "".join(numbered(limits.LABELS + 1, "{0},0.5,{0}\n")), "10,000 different values"),
    ],
    ids=["columns", "field", "row", "number", "titles", "labels"],
)
def test_size_of_a_table(study, data, cause):
    refused(study(data), cause)


def test_values_of_a_grouping(study, monkeypatch):
    data = "id,p,y,a,b\n" + "".join(f"{i},0.5,1,{i % 2},{i % 3}\n" for i in range(limits.SEGMENTS + 1))
    refused(study(data, segments="id"), "limit of 1,000 values")
    refused(study(data, forecasts={"model": "id"}), "limit of 50 models")
    monkeypatch.setattr(limits, "COHORTS", 5)
    refused(study(data, cohorts="id"), "limit of 5 values")
    refused(study(data, cohorts=["a", "b"]), "limit of 5 cohorts")


def test_files_of_a_glob(study, monkeypatch):
    monkeypatch.setattr(limits, "INPUT_FILES", 1)
    refused(study(files={"e.csv": FOUR_RECORDS}, forecasts={"path": "*.csv"}), "matches 2 files")


def test_a_file_that_expands(study, monkeypatch):
    monkeypatch.setattr(limits, "EXPANDED_BYTES", 1000)
    refused(study(gzip.compress(FOUR_RECORDS.encode() + b"\n" * 1_000_000)), "expands to more than")
    refused(study(workbook(Scores=[[f"{i}{'x' * 30_000}"] for i in range(100)])), "expands to more than")


def test_a_workbook_with_one_far_cell(study):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["id", "p", "y"])
        sheet.write(100_000, 999, 1)
    refused(study(out.getvalue()), "50,000,000 cells")


def test_one_json_document(study, monkeypatch):
    monkeypatch.setattr(limits, "JSON_DOCUMENT_BYTES", 50)
    refused(study(json.dumps({"data": OBJECTS})), "Use JSON Lines")


def test_every_limit_is_documented():
    page = (ROOT / "docs" / "records.md").read_text(encoding="utf-8")
    stated = dict(re.findall(r"\| `([A-Z_]+)` \| ([\d,]+) \|", page))
    assert stated == {name: f"{value:,}" for name, value in vars(limits).items() if name.isupper()}
