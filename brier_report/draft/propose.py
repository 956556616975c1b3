"""Draft a parameter file for a user's files. It never decides the event, or which word is positive."""

import json
import os
import re
from contextlib import closing
from pathlib import Path

from brier_report.base import scratch
from brier_report.base.database import connect
from brier_report.base.errors import InputError
from brier_report.base.spelling import name_key
from brier_report.base.text import printable
from brier_report.draft.profile import Candidates, Column, examine
from brier_report.params.schema import Source
from brier_report.sources.tables import Reader

_MOST_SEARCHED = 10


def propose(data: Path, outcomes: Path | None, folder: Path) -> str:
    """The text of a parameter file that will stand in `folder`."""
    paths = {"forecasts": data} | ({"outcomes": outcomes} if outcomes else {})
    with scratch.held(scratch.new_folder()) as spool, connect(spool / "spill") as connection:
        with closing(Reader(connection, Path.cwd(), spool)) as reader:
            tables = [
                reader.load(role, Source.model_validate({"path": str(path)}), None) for role, path in paths.items()
            ]
        if not tables[0].size:
            raise InputError(f"{tables[0].origin} has no rows under a header.")
        found = examine(connection, tables[0], tables[-1])
    lines = [
        "# A draft by brier-report init. Its columns are proposed from their names and values, so read each line.",
        *_event(found),
        *_forecasts(found, _relative(data, folder), two_files=bool(outcomes)),
        *_outcomes(found, _relative(outcomes, folder) if outcomes else None),
        *_breakdowns(found),
    ]
    return "\n".join(lines) + "\n"


def _relative(path: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(path.expanduser(), folder)).as_posix()
    except ValueError:  # on another Windows drive
        return path.absolute().as_posix()


def _event(found: Candidates) -> list[str]:
    lines = ["event:", "  statement:  # REQUIRED: the event that each probability is for, as a sentence"]
    if found.outcomes:
        holds = f"{_yaml(found.outcomes[0].name)} holds {_yaml(found.labels)}"
        if found.outcomes[0].has_default_labels:
            lines.append(f"  # {holds}. Unless you state positive, 1, true and yes mean the event.")
        else:
            lines += [
                f"  # REQUIRED: {holds}. Put each value in its list.",
                "  positive: []  # the event happened",
                "  negative: []  # it did not",
                "  pending: []  # not known yet",
                "  void: []  # never to be scored, such as a tie",
            ]
    return [
        *lines,
        "  # horizon: 30d  # if the event must occur within a window; needs as_of and issued_at",
        "  # unit:  # what one record is",
        "  # population:  # which records the files cover",
        "  # prediction_moment:  # when each forecast is made",
        "  # rubric:  # the rules that decide an outcome",
        "# as_of: YYYY-MM-DD  # outcomes are complete through this date",
    ]


def _forecasts(found: Candidates, path: str, two_files: bool) -> list[str]:
    lines = ["forecasts:", f"  path: {_yaml(path)}"]
    if len(found.id) > 1:
        lines.append(f"  id: {_names(found.id)}  # check this: no single column identifies a forecast, and these do")
    elif found.id:
        lines.append(f"  id: {_names(found.id)}")
    elif two_files:
        lines.append("  id:  # REQUIRED: the column or columns that both files share")
    else:
        lines.append("  # id:  # no columns identify a forecast, so row numbers stand in")
    if found.model:
        lines += [
            f"  model: {_yaml(found.model.name)}  # it seems to name the model of each row",
            "  # models: []  # which to compare, with the one under review first",
        ]
    lines.append(_choice("probability", found.probabilities, "no column looks like a probability"))
    if found.probabilities[1:] and not found.model:
        lines.append("  # To compare models, list their columns, with the one under review first.")
    if found.probabilities and not found.probabilities[0].is_probability:
        lines.append("  # scale: percent  # REQUIRED if these values, which run above 1, are percentages")
    if codes := sorted({each.negative_code for each in found.probabilities if each.negative_code}):
        lines.append(f"  # missing: {_yaml(codes)}  # if this stands for no forecast")
    if dates := found.issued:
        lines.append(f"  # issued_at: {_yaml(dates[0].name)}  # if this dates each forecast{_others(dates)}")
    if clusters := found.clusters:
        why = f"if its records share one outcome: the outcome is constant within it{_others(clusters)}"
        lines.append(f"  # cluster: {_yaml(clusters[0].name)}  # {why}")
    elif people := found.people:
        lines.append(f"  # cluster: {_yaml(people[0].name)}  # if records that share it are not independent")
    return [
        *lines,
        "  # held_out: true  # if none of these records was used to fit the model",
        "  # method: classifier  # or transformed_score, verbal_confidence, judgement, market",
    ]


def _outcomes(found: Candidates, path: str | None) -> list[str]:
    lines = ["outcomes:"]
    if path:
        lines.append(f"  path: {_yaml(path)}")
        if not found.outcome_id:
            lines.append("  id:  # REQUIRED: no column of this file shares a value with the forecasts' id")
        elif [name_key(each.name) for each in found.outcome_id] != [name_key(each.name) for each in found.id]:
            lines.append(f"  id: {_names(found.outcome_id)}")
        if dates := found.occurred:
            lines.append(f"  # occurred_at: {_yaml(dates[0].name)}  # if this dates each event{_others(dates)}")
    if path and not found.outcomes:
        lines += [
            "  # REQUIRED: no column looks like an outcome, so choose one of the next two lines.",
            "  # absent: negative  # every row is an event; needs event.horizon, or event.closed: true",
            "  # outcome:  # a column of labels, or of amounts with event.positive: {above: 0}",
        ]
    elif found.few_outcome_rows and not found.outcomes[0].hints("outcome"):
        lines += [
            "  # REQUIRED: this file has fewer rows than the forecasts, so choose one of the next two lines.",
            "  # absent: negative  # every row is an event; needs event.horizon, or event.closed: true",
            f"  # outcome: {_yaml(found.outcomes[0].name)}  # if this is the outcome{_others(found.outcomes)}",
        ]
    elif len(found.outcomes) > 1 and not found.outcomes[0].hints("outcome"):
        lines.append(f"  outcome:  # REQUIRED: it could be {_yaml(found.outcomes[0].name)}{_others(found.outcomes)}")
    else:
        none = "no column looks like an outcome. For an amount, add event.positive: {above: 0}"
        lines.append(_choice("outcome", found.outcomes, none))
        if path:
            lines.append("  # absent: negative  # if the file lists only the events; needs event.horizon")
    return [*lines, "  # provenance:  # where the outcomes come from, and who resolved them"]


def _breakdowns(found: Candidates) -> list[str]:
    lines = ["# baselines: [{name: Planning rate, constant: 0.2, basis: How it was chosen}]"]
    by = [_yaml(each.name) for each in found.groups[:1]]
    by += [f"{{column: {_yaml(each.name)}, period: month}}" for each in found.issued[:1]]
    if found.groups:
        lines.append(f"# segments: {_yaml([each.name for each in found.groups[:6]])}  # breakdowns within a report")
    if searchable := [each.name for each in found.searchable[:_MOST_SEARCHED]]:
        lines.append(f"# search: {_yaml(searchable)}  # for weak groups; keep only what was known at the forecast")
    if by:
        lines.append(f"# cohorts: {{by: [{', '.join(by)}], min_records: 30}}  # a report for each")
    return lines


def _choice(key: str, columns: list[Column], if_none: str) -> str:
    if not columns:
        return f"  {key}:  # REQUIRED: {if_none}"
    return f"  {key}: {_yaml(columns[0].name)}" + (f"  # check this{_others(columns)}" if columns[1:] else "")


def _others(columns: list[Column]) -> str:
    return f"; or {', '.join(_yaml(each.name) for each in columns[1:21])}" if columns[1:] else ""


def _names(columns: list[Column]) -> str:
    return _yaml([each.name for each in columns] if columns[1:] else columns[0].name)


def _yaml(text: str | list[str]) -> str:
    if isinstance(text, list):
        return f"[{', '.join(map(_yaml, text))}]"
    if re.fullmatch(r"-?[\w./][\w./ -]*", text) and text == text.strip() and text.lower() != "null":
        return text
    return json.dumps(text, ensure_ascii=printable(text) != text)
