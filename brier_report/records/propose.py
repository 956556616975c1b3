"""Look at a user's files and draft a parameter file. It never decides the event, or which word is positive."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

from brier_report import scratch
from brier_report.database import Connection, among, connect, rows, value
from brier_report.errors import InputError, printable
from brier_report.params.schema import Source
from brier_report.params.values import name_key
from brier_report.records.labels import PENDING, label_key
from brier_report.records.repeats import has_repeats
from brier_report.records.tables import Reader, Table

_MOST_COLUMNS = 300
_SAMPLE = 20_000
_MOST_LABELS = 6
_MOST_GROUPS = 40
_FEWEST_CLUSTERS = 10
_DEFAULT_LABELS = {"0", "1", "true", "false", "yes", "no"}
_HINTS = {
    "id": r"(^|[^a-z])(id|key|ref|no|number|invoice)($|[^a-z])|id$",
    "probability": r"prob|^p($|[^a-z])|pred|score|risk|conf|forecast|chance|^pd$",
    "outcome": r"outcome|result|^y$|label|target|obs|actual|event|status|correct|return|default|won|flag|rlz|truth|credit",
    "date": r"date|time|_at$|_on$|day$",
}


@dataclass(frozen=True)
class Column:
    """What a sample of a column holds. Shares are of its filled cells."""

    name: str
    cell: str
    filled: int
    distinct: int
    examples: list[str]
    numeric: float
    fractions: float  # from 0 to 1
    percents: float  # from 0 to 100
    dated: float
    negative_code: str | None

    def hints(self, kind: str) -> bool:
        return bool(re.search(_HINTS[kind], name_key(self.name)))

    @property
    def is_label(self) -> bool:
        return 0 < self.distinct <= _MOST_LABELS and self.dated < 0.5

    @property
    def is_probability(self) -> bool:
        return (
            self.fractions > 0.9
            and not set(self.examples) <= {"0", "1"}
            and not (self.is_label and self.hints("outcome"))
        )

    @property
    def is_date(self) -> bool:
        return self.dated > 0.9


def propose(data: Path, outcomes: Path | None, folder: Path) -> str:
    """The text of a parameter file that will stand in `folder`."""
    with scratch.held(scratch.new_folder()) as spool, connect(spool / "spill") as connection:
        reader = Reader(connection, Path.cwd(), spool)
        try:
            first = reader.load("forecasts", Source.model_validate({"path": str(data)}), None)
            second = (
                reader.load("outcomes", Source.model_validate({"path": str(outcomes)}), None) if outcomes else first
            )
        finally:
            reader.close()
        if not first.size:
            raise InputError(f"{first.origin} has no rows under a header.")
        paths = [Path(os.path.relpath(path, folder)).as_posix() for path in (data, outcomes) if path]
        return _draft(connection, first, second, paths)


def _profile(connection: Connection, table: Table) -> list[Column]:
    step = max(1, table.size // _SAMPLE)
    connection.execute(f"CREATE OR REPLACE TABLE sample AS FROM {table.relation} WHERE hash(row) % {step} = 0")
    found = []
    for name in table.names[:_MOST_COLUMNS]:
        number = "try_cast(replace(rtrim(v, '% '), ',', '.') AS DOUBLE) / if(suffix(v, '%'), 100, 1)"
        dated = r"regexp_matches(v, '^\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}($|[ T])|^\d{1,2}[- ]\pL{3,9}[- ]\d{2,4}|^\pL{3,9} \d{1,2},? \d{4}')"
        filled = f"SELECT {table[name]} AS v FROM sample WHERE v IS NOT NULL AND NOT {among('lower(v)', PENDING)}"
        *counts, code = rows(
            connection,
            f"""SELECT count(*), count(DISTINCT k), coalesce(list_sort(list(DISTINCT k))[:{_MOST_LABELS + 1}], []), avg((x IS NOT NULL)::INT),
                avg(coalesce(x BETWEEN 0 AND 1, false)::INT), avg(coalesce(x BETWEEN 0 AND 100, false)::INT), avg(dated::INT),
                CASE WHEN count(DISTINCT x) FILTER (x < 0) = 1 THEN [min(v) FILTER (x < 0), avg((x < 0)::INT)::VARCHAR] END
            FROM (SELECT v, {label_key("v")} AS k, {number} AS x, {dated} AS dated FROM ({filled}))""",
        )[0]
        size, distinct, examples, numeric, fractions, percents, dates = (count or 0 for count in counts)
        coded = float(code[1]) if code else 0
        found.append(
            Column(
                name,
                table[name],
                size,
                distinct,
                examples or [],
                numeric,
                fractions + coded,
                percents,
                dates,
                code and code[0],
            )
        )
    return found


def _ranked(columns: list[Column], kind: str) -> list[Column]:
    return sorted(columns, key=lambda column: not column.hints(kind))


def _draft(connection: Connection, first: Table, second: Table, paths: list[str]) -> str:
    ours = _profile(connection, first)
    theirs = ours if second is first else _profile(connection, second)
    probabilities = _ranked([each for each in ours if each.is_probability], "probability")
    percents = [each for each in ours if each.percents > 0.98 and each.hints("probability") and not each.is_label]
    chosen = probabilities or percents
    labels = [each for each in theirs if each.is_label and each.name not in [column.name for column in chosen]]
    labels.sort(
        key=lambda each: (
            not each.hints("outcome"),
            each.distinct < 2,
            not set(each.examples) <= _DEFAULT_LABELS,
            each.distinct,
        )
    )
    key, other_key = _ids(connection, first, ours, second, theirs, chosen)
    dates = _ranked([each for each in ours if each.is_date], "date")
    clusters = _clusters(connection, first, ours, labels[0], chosen) if labels and second is first else []
    groups = [
        each for each in ours if 1 < each.distinct <= _MOST_GROUPS and each not in (*chosen, *labels[:1], *dates, key)
    ]
    spellings = _spellings(connection, second, labels[0]) if labels else []

    lines = [
        "# A draft by brier-report init. Read each line: columns are proposed from their names and values.",
        "event:",
        "  statement:  # REQUIRED: the event that each probability is for, as a sentence",
    ]
    if labels and not set(labels[0].examples) <= _DEFAULT_LABELS:
        lines += [
            f"  # REQUIRED: say what each value of the outcome column means. It holds {_yaml(spellings)}.",
            *(
                "  positive: []  # the event happened",
                "  negative: []  # it did not",
                "  # void: []  # never to be scored, such as a tie",
            ),
        ]
    elif labels:
        lines.append(
            f"  # The outcome column holds {_yaml(spellings)}. Unless you state positive, 1, true and yes mean the "
            "event."
        )
    lines += [
        "  # horizon: 30d  # the window of each record; needs as_of and issued_at",
        *(f"  # {name}:" for name in ("unit", "population", "prediction_moment", "rubric")),
        "# as_of: 2026-09-30  # outcomes are complete through this date",
        "forecasts:",
        f"  path: {_yaml(paths[0])}",
        f"  id: {_yaml(key.name)}"
        if key
        else "  # id:  # no column is unique. List those that together identify a forecast",
        _choice("probability", chosen, "no column looks like a probability"),
    ]
    if chosen and not probabilities:
        lines.append("  # scale: percent  # REQUIRED if these values, which run above 1, are percentages")
    if chosen and chosen[0].negative_code:
        lines.append(
            f"  # missing: [{_yaml(chosen[0].negative_code)}]  # if this value means that there is no forecast"
        )
    if dates:
        lines.append(f"  # issued_at: {_yaml(dates[0].name)}  # if this dates each forecast{_others(dates[1:])}")
    if clusters:
        lines.append(
            f"  cluster: {_yaml(clusters[0].name)}  # it repeats, and the outcome is constant within "
            f"it{_others(clusters[1:])}"
        )
    lines += [
        "  # held_out: true  # if none of these records was used to fit the model",
        "  # method: classifier",
        "outcomes:",
    ]
    if second is not first:
        lines.append(f"  path: {_yaml(paths[1])}")
        lines += (
            [f"  id: {_yaml(other_key.name)}"]
            if other_key and key and name_key(other_key.name) != name_key(key.name)
            else []
        )
        lines += [f"  # occurred_at: {_yaml(each.name)}" for each in theirs if each.is_date][:1]
        lines.append("  # absent: negative  # if the file lists only the events; needs a horizon")
    lines += [
        _choice("outcome", labels, "no column looks like an outcome"),
        "  # provenance:",
        "# baselines: [{name: Planning rate, constant: 0.2, basis: How it was chosen}]",
    ]
    if groups:
        lines += [
            f"# segments: {_yaml([each.name for each in groups[:6]])}",
            f"# cohorts: {{by: {_yaml(groups[0].name)}}}",
        ]
    return "\n".join(lines) + "\n"


def _ids(
    connection: Connection,
    first: Table,
    ours: list[Column],
    second: Table,
    theirs: list[Column],
    probabilities: list[Column],
) -> tuple[Column | None, Column | None]:
    """The forecasts' id, and the column of the other file that shares most of its values."""
    possible = [
        each for each in ours if each not in probabilities and each.filled and each.distinct > 0.9 * each.filled
    ]
    possible = [
        each
        for each in possible
        if each.hints("id") or each.numeric < 1 or not any("." in text for text in each.examples)
    ]
    if second is first:
        unique = (
            each
            for each in _ranked(possible, "id")
            if value(connection, f"SELECT count({each.cell}) FROM {first.relation}") == first.size
        )
        return next((each for each in unique if not has_repeats(connection, first.relation, each.cell)), None), None

    def shared(pair: tuple[Column, Column]) -> tuple[int, bool]:
        matches = (
            f"SELECT count(DISTINCT {pair[1].cell}) FROM sample WHERE {pair[1].cell} IN (SELECT {pair[0].cell} FROM "
            f"{first.relation})"
        )
        return value(connection, matches), pair[0].hints("id")

    others = _ranked([each for each in theirs if each.distinct > each.filled / 10], "id")
    pairs = [(one, other) for one in _ranked(possible, "id")[:4] for other in others[:4]]
    return max(pairs, key=shared) if pairs else (None, None)


def _clusters(
    connection: Connection, table: Table, columns: list[Column], outcome: Column, probabilities: list[Column]
) -> list[Column]:
    """Repeated columns within which the outcome never varies, and by more than chance would allow. Coarsest first."""
    found = []
    known = f"{outcome.cell} IS NOT NULL AND NOT {among(f'lower({outcome.cell})', PENDING)}"
    for column in columns:
        if column is outcome or column in probabilities or not _FEWEST_CLUSTERS <= column.distinct < column.filled:
            continue
        groups, mixed, repeats = rows(
            connection,
            f"""SELECT count(*), count(*) FILTER (low <> high), sum(n - 1) FROM (
                SELECT min(lower({outcome.cell})) AS low, max(lower({outcome.cell})) AS high, count(*) AS n FROM {table.relation}
                WHERE {known} AND {column.cell} IS NOT NULL GROUP BY {column.cell})""",
        )[0]
        if groups and not mixed and repeats >= max(_FEWEST_CLUSTERS, groups / 5) and outcome.distinct > 1:
            found.append(column)
    return sorted(found, key=lambda column: column.distinct)


def _spellings(connection: Connection, table: Table, column: Column) -> list[str]:
    query = (
        f"SELECT {column.cell} AS v FROM {table.relation} WHERE v IS NOT NULL GROUP BY 1 ORDER BY count(*) DESC, 1 "
        "LIMIT 12"
    )
    return [spelling for (spelling,) in rows(connection, query)]


def _choice(key: str, columns: list[Column], if_none: str) -> str:
    if not columns:
        return f"  {key}:  # REQUIRED: {if_none}"
    return f"  {key}: {_yaml(columns[0].name)}" + (f"  # check this{_others(columns[1:])}" if columns[1:] else "")


def _others(columns: list[Column]) -> str:
    return f"; or {', '.join(_yaml(each.name) for each in columns[:20])}" if columns else ""


def _yaml(text: str | list[str]) -> str:
    if isinstance(text, list):
        return f"[{', '.join(map(_yaml, text))}]"
    if re.fullmatch(r"[\w./][\w./ -]*", text) and text == text.strip() and text.lower() != "null":
        return text
    return json.dumps(text, ensure_ascii=printable(text) != text)
