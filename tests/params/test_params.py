"""The parameter file as people type it."""

import json
import re
from decimal import Decimal

import jsonschema
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from support.studies import ROOT

from brier_report import InputError
from brier_report.params import schema
from brier_report.params.files import dump_params, load_params, make_params

pytestmark = pytest.mark.quick

LEAST = "event:\n  statement: It rains\nforecasts:\n  path: d.csv\n  probability: p\noutcomes:\n  outcome: y\n"


@pytest.fixture
def load(tmp_path):
    def load(text=LEAST, *settings):
        (tmp_path / "rain.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_params(tmp_path / "rain.yaml", settings)

    return load


def test_defaults(load):
    params = load()
    assert (params.name, params.bands, params.outcomes.absent) == ("rain", 10, "pending")
    assert (params.level, params.max_invalid) == (Decimal("0.95"), Decimal("0.05"))


def test_values_stay_as_written(load):
    params = load(LEAST + "about: {Country: NO, Code: 010, Version: 2024.10, Time: 12:30, Reviewer: }\n")
    assert params.about == {"Country": "NO", "Code": "010", "Version": "2024.10", "Time": "12:30"}


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + LEAST.replace("\n", "\r\n"),
        LEAST.encode("utf-16"),
        ("# Prévisions\n" + LEAST).encode("cp1252"),
        LEAST.replace("  ", "\u00a0\u00a0").replace(": ", ":\u00a0"),
        LEAST.replace("event", "Event").replace("path", "PATH"),
        LEAST.replace("probability: p", "probability: [p]\n  weight:"),
        json.dumps(yaml.safe_load(LEAST)),
    ],
    ids=["windows", "utf-16", "windows-1252", "no-break spaces", "capitals", "list and blank", "json"],
)
def test_ways_of_saving_it(load, text):
    assert load(text) == load()


def test_shorthands(load):
    params = load(LEAST + "cohorts: region\nthresholds: 30%\nlevel: 0,9\nRecalibrate: Platt\nmax-invalid: 1 %\n")
    assert (params.cohorts.by[0].column, params.recalibrate) == ("region", ["platt"])
    assert [params.thresholds[0].at, params.level, params.max_invalid] == [*map(Decimal, ["0.3", "0.9", "0.01"])]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (LEAST + "segmnts: a\n", 'unknown key "segmnts". Did you mean "segments"'),
        (LEAST + "title: a\ntitle: b\n", 'line 9: the key "title" appears twice'),
        (LEAST + "title: Rain: a review\n", 'line 8, is not valid YAML.*\n"title: Rain: a review"'),
        (LEAST + 'title: "Rain\n', 'line 8, is not valid YAML.*\n""?title'),
        (LEAST.replace("  path", "\tpath"), "not tabs"),
        (LEAST.replace("It rains", ""), "event.statement is required"),
        (LEAST + "baselines: [{constant: 0.2, basis: Budget, 2025}]\n", "put that value in quotes"),
        ("id,p,y\n1,0.5,1\n", "not a parameter file"),
    ],
    ids=["unknown", "twice", "colon", "open quote", "tab", "required", "comma", "table"],
)
def test_mistakes_in_the_file(load, text, cause):
    with pytest.raises(InputError, match=cause):
        load(text)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (["level=95"], "percentage with its sign"),
        (["event.horizon=30"], "such as 30d"),
        (["event.horizon=30d", "forecasts.issued_at=at"], "needs as_of"),
        (["event.horizon=30d", "as_of=2026-01-01"], "needs forecasts.issued_at"),
        (["event.horizon=9999y"], "200 years"),
        (["forecasts.where={region: }"], "lists no value"),
        (["event.negative=kept"], "never inferred"),
        (["event.positive={above: '1,000'}"], "decimal comma or a thousands comma"),
        (["outcomes.path=o.csv"], "never by position"),
        (["forecasts.keep=last"], "order of rows is never used"),
        (["outcomes.keep=last"], "needs outcomes.version"),
        (["forecasts.complement=q"], "no listed model"),
        (["forecasts.probability=[p, P]"], "twice"),
        (["serial=true", "forecasts.issued_at=at", "forecasts.cluster=c"], "cannot be combined"),
        (["baselines={history: true}"], "needs history"),
        (["bands=[0.5, 0.2]"], "ascending"),
        (["criteria={statistic: skil.low, min: 0}"], 'Did you mean "skill.low"'),
        (["as_of"], "KEY=VALUE"),
    ],
    ids=lambda given: given[0] if isinstance(given, list) else "",
)
def test_keys_that_do_not_fit(load, settings, cause):
    with pytest.raises(InputError, match=cause):
        load(LEAST, *settings)


def test_set_replaces_removes_and_reaches_into_lists(load):
    text = LEAST + "title: Old\nbaselines: [{constant: 0.1}]\n"
    params = load(text, "title=", "baselines.0.constant=0.2", "forecasts.where.region=[NO, SE]", "event.rubric=a: b=c")
    assert (params.title, params.baselines[0].constant) == (None, Decimal("0.2"))
    assert (params.forecasts.where, params.event.rubric) == ({"region": ["NO", "SE"]}, "a: b=c")


def test_resolved_parameters_read_back_the_same(load):
    params = load(
        LEAST + "about: {Code: 010, Word: 'null'}\nsegments: [{column: age, edges: [30]}]\nbands: {quantiles: 5}\n",
        "forecasts.where={at: {from: 2026-01-01}, region: [NO, '']}",
        "event.positive={above: 0.20}",
    )
    assert load(dump_params(params)) == params


def test_resolved_parameters_hold_no_absolute_path(load, tmp_path):
    assert str(tmp_path) not in dump_params(load(LEAST, f"forecasts.path={tmp_path / 'd.csv'}"))


def test_the_published_schema_is_current_and_takes_shorthands():
    published = json.loads((ROOT / "params" / "schema.json").read_text(encoding="utf-8"))

    def described(document):  # how a type is spelt differs between versions of pydantic
        sections = {"": document, **document["$defs"]}
        keys = {
            name: section.get("properties") or section["anyOf"][-1]["properties"] for name, section in sections.items()
        }
        return {
            (name, key): (each.get("description"), each.get("default"))
            for name in keys
            for key, each in keys[name].items()
        }

    assert described(published) == described(schema.Params.model_json_schema())
    jsonschema.validate(yaml.safe_load(LEAST + "cohorts: region\nthresholds: 0.3\nlevel: 90%\n"), published)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(LEAST + "segmnts: a\n"), published)


def test_every_key_is_documented():
    page = (ROOT / "docs" / "parameters.md").read_text(encoding="utf-8")
    sections = [each for each in vars(schema).values() if isinstance(each, type) and issubclass(each, schema.Section)]
    keys = {field.alias or name for section in sections for name, field in section.model_fields.items()}
    assert keys <= set(re.findall(r"\w+", " ".join(re.findall(r"`[^`\n]+`", page))))


TRICKY = ["\xa0", ":\xa0", "\n", "\r", " ", "\t", "- ", ": ", "#", "'", '"', "\\", "[", "{", "<<", "null", "word" * 9]
TEXTS = st.lists(st.sampled_from([*TRICKY, "\x85", "\u2028", "\ufeff"]) | st.characters(codec="utf-8"), max_size=25)


@settings(max_examples=300)
@given(TEXTS.map("".join).filter(lambda text: "\0" not in text))
def test_any_text_survives_the_archives_own_file(tmp_path_factory, text):
    values = yaml.safe_load(LEAST) | {"title": text, "about": {f"a{text}z": f"a{text}z"}, "limitations": [text]}
    values["forecasts"]["where"] = {"<<": {"from": "1"}}
    params = make_params(values)
    path = tmp_path_factory.getbasetemp() / "dumped.yaml"
    path.write_bytes(dump_params(params).encode())
    assert load_params(path) == params


def test_no_break_spaces_stay_in_values_and_are_named_where_they_break_the_file(load):
    params = load(LEAST + "title: Bilan\xa0:\xa0pluie\nabout:\xa0{Lieu:\xa0'a:\xa0b'}\n")
    assert (params.title, params.about) == ("Bilan\xa0:\xa0pluie", {"Lieu": "a:\xa0b"})
    assert load(LEAST + "limitations:\n  - Note:\xa0rare\n").limitations == ["Note:\xa0rare"]
    with pytest.raises(InputError, match="no-break spaces"):
        load(LEAST + "about:\n\xa0\xa0\xa0a: b\n\xa0c: d\n")
