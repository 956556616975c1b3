"""One record of an archive, by its id."""

from typing import Any

from brier_report.archive import layout, record_queries
from brier_report.archive.load import archive_at, open_evidence
from brier_report.archive.sums import listed_digests
from brier_report.base.database import ID_ORDER, literal, rows
from brier_report.base.errors import InputError
from brier_report.base.provenance import file_digest
from brier_report.base.text import listed, printable, quoted
from brier_report.evidence import columns
from brier_report.evidence.evidence import Evidence
from brier_report.evidence.statuses import REASONS
from brier_report.presentation.words import plain

Facts = list[tuple[str, str]]

_TIMES = {"issued_at": "Issued (UTC)", "matures_at": "Window ends (UTC)", "occurred_at": "Occurred (UTC)"}
_MOST_SUGGESTED = 5


def look_up(path: str, key: str) -> list[Facts]:
    """What the archive holds on each record with this id, as labels and their values."""
    folder = archive_at(path)
    digests = listed_digests(folder)
    if changed := [name for name in layout.EVIDENCE if digests.get(name) != file_digest(folder / name)]:
        raise InputError(
            f"{printable(str(folder / changed[0]))} does not match {layout.SUMS}.",
            "Restore the archive from a copy, or run it again from its inputs.",
        )
    evidence = open_evidence(folder)
    key = key.encode(errors="replace").decode()  # an argument may hold bytes that are no text
    figures = f"{record_queries.loss(evidence)} AS loss, {record_queries.contribution(evidence)} AS contribution"
    cursor = evidence.connection.execute(f"SELECT *, {figures} FROM {evidence.records} WHERE id = {literal(key)}")
    names = [column[0] for column in cursor.description]
    found = [_facts(evidence, dict(zip(names, row, strict=True))) for row in cursor.fetchall()]
    if not found:
        raise InputError(f"{printable(str(folder))} has no record with the id {quoted(key)}.", _hint(evidence, key))
    return found


def _facts(evidence: Evidence, record: dict[str, Any]) -> Facts:
    facts = [("Id" if evidence.manifest.has_ids else "Row", record["id"]), ("Status", record["status"])]
    if reason := record["reason"]:
        facts.append(("Reason", f"{REASONS[reason][1]} ({reason})" if reason in REASONS else reason))
    facts.append(("Value at fault", record["detail"]))
    forecasters = [f"Forecast of {name}" for name in evidence.manifest.models]
    forecasters += [f"Baseline {name}" for name in evidence.params.baseline_columns]
    stored = columns.forecasts(len(evidence.manifest.models), len(evidence.params.baseline_columns))
    for label, (forecast, written) in zip(forecasters, stored, strict=True):
        facts += [(label, record[forecast]), (f"{label}, as written", record[written])]
    facts += [("Outcome", record["outcome"]), ("Outcome as written", record["label"]), ("Weight", record.get("weight"))]
    if record["contribution"] is not None:
        facts += [("Squared error", plain(record["loss"])), ("Contribution", plain(record["contribution"]))]
    facts += [(label, record.get(name)) for name, label in _TIMES.items()]
    facts += [(group.grouping.column, record[group.stored]) for group in record_queries.groups(evidence)]
    return [(label, str(given)) for label, given in facts if given is not None]


def _hint(evidence: Evidence, key: str) -> str:
    def first_ids(condition: str) -> list[str]:
        query = f"SELECT id FROM {evidence.records} WHERE {condition} ORDER BY {ID_ORDER} LIMIT {_MOST_SUGGESTED}"
        return [found for (found,) in rows(evidence.connection, query)]

    if not evidence.manifest.has_ids:
        return f"Its records have no ids, and go by numbers such as {listed(first_ids('true'))}."
    if similar := first_ids(f"contains(lower(id), lower({literal(key.strip())}))"):
        return f"Ids that hold this text include {listed(similar)}."
    elsewhere = " It holds only its own cohort, so try the run's folder." if evidence.manifest.cohort else ""
    return f"Its ids look like {listed(first_ids('true'))}.{elsewhere}"
