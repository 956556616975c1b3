"""Every record with its arithmetic, for a reviewer's own tools."""

from pathlib import Path

from brier_report.base.database import literal
from brier_report.evidence.evidence import Evidence
from brier_report.kinds import kind_of

# A spreadsheet runs a cell that starts like a formula, so it gets an apostrophe. check.py takes that off again.
_ACTIVE = tuple("=+-@'\t\r＝＋－＠")


def inert_text(text: str) -> str:
    return f"'{text}" if text.startswith(_ACTIVE) else text


def _suffix(position: int) -> str:
    return f"_{position + 1}" if position else ""


def _inert(cell: str) -> str:
    starts = ", ".join(str(ord(character)) for character in _ACTIVE)
    ordinary = f"{cell} >= 'A' AND {cell} < '~' OR {cell} >= '0' AND {cell} < '='"  # quicker to tell
    return f"CASE WHEN {ordinary} THEN {cell} WHEN ord({cell}) IN ({starts}) THEN '''' || {cell} ELSE {cell} END"


def write_csv(evidence: Evidence, path: Path) -> None:
    models = list(enumerate(evidence.model_columns))
    columns = [f"{_inert('id')} AS id", *(f"{name} AS probability{_suffix(position)}" for position, name in models)]
    weight = _inert("weight") if evidence.weight else 1
    columns += [*evidence.baseline_columns, "outcome", f"{weight} AS weight", "status", "reason"]
    for position, name in models:
        square = f"({kind_of(evidence.params).loss_in_sql(evidence.params, name)})::DECIMAL(16, 15)"
        columns.append(f"CASE WHEN status = 'scored' THEN {square} END AS squared_error{_suffix(position)}")
    columns += [f"{_inert(name)} AS {name}" for name in ("label", "detail")]
    query = f"SELECT {', '.join(columns)} FROM {evidence.records}"
    evidence.connection.execute(f"COPY ({query}) TO {literal(path.absolute())} (FORMAT csv, HEADER, NEW_LINE '\\n')")
