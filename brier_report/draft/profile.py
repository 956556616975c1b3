"""Look at a user's tables, and find which columns could play each part."""

import re
from dataclasses import dataclass

from brier_report import limits
from brier_report.base.database import Connection, among, rows, value
from brier_report.base.spelling import label_key, name_key
from brier_report.records.labels import PENDING
from brier_report.records.repeats import has_repeats
from brier_report.sources.tables import Table

_MOST_COLUMNS = 300
_SAMPLE = 20_000
_MOST_LABELS = 6
_MOST_GROUPS = 60
_MOST_SEARCHED_VALUES = 300
_GIVEN_AWAY = 0.2  # the share of wrong guesses at the outcome that remain once a column is known
_MOST_ID_PARTS = 4
_FEWEST_CLUSTERS = 10
_DEFAULT_LABELS = {"0", "1", "true", "false", "yes", "no"}
_HINTS = {
    "id": r"(^|[^a-z])(id|key|ref|no|number|invoice)($|[^a-z])|id$",
    "probability": r"prob|^p($|[^a-z])|pred|score|risk|conf|forecast|chance|^pd$",
    "outcome": r"outcome|result|^y$|label|target|obs|actual|event|status|correct|return|default|won|flag|truth|rlz",
    "issued": r"issue|creat|order|made|forecast|scored|predict",
    "model": r"model|version|method|system|llm|source|forecaster",
    "afterwards": r"refund|resol|settled|closed|cancel|churn|recover|(charge|write).?off|final|after|paid|loss|reason",
    "person": r"customer|client|user|patient|account|member|borrower|subject|household",
}
_DATED = (
    r"^\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}($|[ T])|^\d{1,2}\.?[- ]?\pL{3,9}[- ]?\d{2,4}($|[ :])|^\pL{3,9} \d{1,2},? \d{4}"
)


@dataclass(frozen=True)
class Column:
    """What a sample of a column holds. Shares are of its filled cells."""

    name: str
    cell: str
    filled: int
    distinct: int
    examples: list[str]
    numeric: float
    decimals: float  # numbers that are not whole
    fractions: float  # from 0 to 1
    percents: float  # from 0 to 100
    dated: float
    negative_code: str | None  # the only negative value, such as -1 for no forecast

    def hints(self, part: str) -> bool:
        return bool(re.search(_HINTS[part], name_key(self.name)))

    @property
    def is_label(self) -> bool:
        return 0 < self.distinct <= _MOST_LABELS and not self.is_date

    @property
    def has_default_labels(self) -> bool:
        return set(self.examples) <= _DEFAULT_LABELS

    @property
    def is_probability(self) -> bool:
        return self.fractions > 0.9 and self.decimals > 0 and not (self.is_label and self.hints("outcome"))

    @property
    def is_date(self) -> bool:
        return self.dated > 0.9

    @property
    def is_measure(self) -> bool:
        return self.numeric > 0.9 and self.decimals > 0 and not self.hints("id")


@dataclass(frozen=True)
class Candidates:
    """Each list has the likeliest column first."""

    probabilities: list[Column]
    outcomes: list[Column]
    few_outcome_rows: bool  # as in a file that lists only events
    labels: list[str]  # of the first outcome column, as written
    id: list[Column]
    outcome_id: list[Column]  # in the outcomes' own file
    model: Column | None
    issued: list[Column]
    occurred: list[Column]
    clusters: list[Column]  # the outcome is constant within each
    people: list[Column]  # repeated, and named like a person or an account
    groups: list[Column]
    searchable: list[Column]


def examine(connection: Connection, first: Table, second: Table) -> Candidates:
    """`second` holds the outcomes, and may be `first`."""
    one_table = second is first
    ours = _profile(connection, first)
    theirs = ours if one_table else _profile(connection, second)
    percents = [each for each in ours if each.percents > 0.9 and each.hints("probability") and not each.is_label]
    probabilities = _ranked([each for each in ours if each.is_probability], "probability") or percents
    spare = [each for each in ours if each not in probabilities and each.filled]
    key, other_key = ([], []) if one_table else _shared_id(connection, first, spare, theirs)
    outcomes = _outcomes([each for each in theirs if each not in (*probabilities, *other_key)])
    model, clusters = None, []
    if one_table:
        # Another spelling of the outcome is neither an id nor a segment.
        spare = [each for each in spare if not (outcomes and _mirrors(connection, first, each, outcomes[0]))]
        key = _unique_id(connection, first, spare)
    if one_table and outcomes:
        model = next((each for each in key if _names_models(connection, first, each, key, outcomes[0])), None)
        key = [each for each in key if each is not model]
        clusters = [each for each in spare if [each] != key and _is_cluster(connection, first, each, outcomes[0])]
    repeated = [each for each in spare if 1 < each.distinct < each.filled and [each] != key and each is not model]
    groups = [each for each in repeated if each.distinct <= _MOST_GROUPS and not (each.is_date or each.is_measure)]
    groups = [each for each in groups if not (each in outcomes and each.hints("outcome"))]
    own_id = key if len(key) == 1 else []
    traits = [each for each in spare if each not in (*own_id, model, *clusters)]
    return Candidates(
        probabilities=probabilities,
        outcomes=outcomes,
        few_outcome_rows=second.size < 0.9 * first.size,
        labels=_spellings(connection, second, outcomes[0]) if outcomes else [],
        id=key,
        outcome_id=other_key,
        model=model,
        issued=_ranked([each for each in ours if each.is_date], "issued"),
        occurred=[] if one_table else [each for each in theirs if each.is_date and each not in other_key],
        clusters=sorted(clusters, key=lambda each: each.distinct),
        people=[each for each in repeated if each.hints("person") and each.distinct > _MOST_GROUPS],
        groups=sorted(groups, key=lambda each: (each in outcomes, each.numeric > 0.9)),
        searchable=_searchable(connection, first, traits, outcomes[0] if one_table and outcomes else None),
    )


def _searchable(connection: Connection, table: Table, columns: list[Column], outcome: Column | None) -> list[Column]:
    """Columns that seem to describe a record as it was when its forecast was made."""

    def describes(column: Column) -> bool:
        is_named_otherwise = any(map(column.hints, ("id", "outcome", "afterwards")))
        is_groupable = column.numeric > 0.9 or column.distinct <= min(_MOST_SEARCHED_VALUES, column.filled / 2)
        return column.distinct > 1 and is_groupable and not (column.is_date or is_named_otherwise)

    found = [each for each in columns if describes(each)]
    return [each for each in found if not (outcome and _gives_away(connection, table, each, outcome))]


def _gives_away(connection: Connection, table: Table, column: Column, outcome: Column) -> bool:
    """Its value all but settles the outcome, or its being empty or zero does."""
    is_empty = f"{column.cell} IS NULL OR try_cast({column.cell} AS DOUBLE) IS NOT DISTINCT FROM 0"
    told = column.cell if column.distinct <= _MOST_GROUPS and column.distinct < column.filled / 5 else is_empty
    counts = f"""SELECT {told} AS told, lower({outcome.cell}) AS outcome, count(*) AS n FROM {table.relation}
        WHERE {_is_known(outcome.cell)} GROUP BY ALL"""
    missed_knowing, missed_blind = (
        value(connection, f"SELECT sum(missed) FROM (SELECT sum(n) - max(n) AS missed FROM ({by}) GROUP BY told)")
        for by in (counts, f"SELECT 0 AS told, sum(n) AS n FROM ({counts}) GROUP BY outcome")
    )
    return bool(missed_knowing < _GIVEN_AWAY * missed_blind)


def _profile(connection: Connection, table: Table) -> list[Column]:
    step = max(1, table.size // _SAMPLE)
    connection.execute(f"CREATE OR REPLACE TABLE sample AS FROM {table.relation} WHERE hash(row) % {step} = 0")
    number = "try_cast(replace(rtrim(v, '% '), ',', '.') AS DOUBLE) / if(suffix(v, '%'), 100, 1)"
    tests = ("x IS NOT NULL", "x <> floor(x)", "x BETWEEN 0 AND 1", "x BETWEEN 0 AND 100", "dated")
    found = []
    for name in table.names[:_MOST_COLUMNS]:
        cells = f"""(SELECT v, {label_key("v")} AS k, {number} AS x, regexp_matches(v, '{_DATED}') AS dated
            FROM (SELECT {table[name]} AS v FROM sample) WHERE {_is_known("v")})"""
        filled, distinct, examples, code = rows(
            connection,
            f"""SELECT count(*), count(DISTINCT k), coalesce(list_sort(list(DISTINCT k))[:{_MOST_LABELS + 1}], []),
                CASE WHEN count(DISTINCT x) FILTER (x < 0) = 1 THEN min(v) FILTER (x < 0) END FROM {cells}""",
        )[0]
        shares = ", ".join(f"coalesce(avg(coalesce({test}, false)::INTEGER), 0)" for test in tests)
        uncoded = f"SELECT {shares} FROM {cells} WHERE {'x IS NULL OR x >= 0' if code else 'true'}"
        numeric, decimals, fractions, percents, dated = rows(connection, uncoded)[0]
        found.append(
            Column(name, table[name], filled, distinct, examples, numeric, decimals, fractions, percents, dated, code)
        )
    return found


def _is_known(cell: str) -> str:
    return f"{cell} IS NOT NULL AND NOT {among(f'lower({cell})', PENDING)}"


def _ranked(columns: list[Column], part: str) -> list[Column]:
    return sorted(columns, key=lambda column: not column.hints(part))


def _outcomes(columns: list[Column]) -> list[Column]:
    labels = [each for each in columns if each.is_label and each.distinct > 1]
    likely = [each for each in labels if each.hints("outcome") or each.has_default_labels]
    worded = [each for each in labels if 1 < each.distinct < each.filled and each.numeric < 0.9]
    return sorted(
        likely or worded, key=lambda each: (not each.hints("outcome"), not each.has_default_labels, each.distinct)
    )


def _spellings(connection: Connection, table: Table, column: Column) -> list[str]:
    census = f"SELECT {column.cell} AS v FROM {table.relation} WHERE v IS NOT NULL GROUP BY 1"
    return [spelling for (spelling,) in rows(connection, f"{census} ORDER BY count(*) DESC, 1 LIMIT 12")]


def _unique_id(connection: Connection, table: Table, columns: list[Column]) -> list[Column]:
    """One column that no two rows share, or else a few that do it together."""
    usable = [each for each in columns if not each.is_measure and each.distinct > min(1, table.size - 1)]
    counts = ", ".join(f"count({each.cell})" for each in usable) or "0"
    filled = rows(connection, f"SELECT {counts} FROM {table.relation}")[0]
    usable = _ranked([each for each, count in zip(usable, filled, strict=False) if count == table.size], "id")

    def hashed(parts: list[Column]) -> str:
        return f"hash({', '.join(each.cell for each in parts)})"

    def is_unique(parts: list[Column]) -> bool:
        return bool(parts) and not has_repeats(connection, table.relation, hashed(parts))

    if single := next((each for each in usable if each.distinct == each.filled and is_unique([each])), None):
        return [single]
    key: list[Column] = []
    while len(key) < _MOST_ID_PARTS and (others := [each for each in usable[:30] if each not in key]):
        counts = ", ".join(f"count(DISTINCT {hashed([*key, each])})" for each in others)
        spread = rows(connection, f"SELECT {counts} FROM (FROM {table.relation} LIMIT {5 * _SAMPLE})")[0]
        key.append(others[spread.index(max(spread))])
        if is_unique(key):
            return sorted(key, key=columns.index)
    return []


def _shared_id(
    connection: Connection, first: Table, ours: list[Column], theirs: list[Column]
) -> tuple[list[Column], list[Column]]:
    """The forecasts' id, and the other file's columns that hold it. `sample` is of the other file."""
    key = _unique_id(connection, first, ours)
    named = {name_key(each.name): each for each in theirs}
    if len(key) > 1 and (common := [named[name] for each in key if (name := name_key(each.name)) in named]):
        return key, common

    def shared(pair: tuple[Column, Column]) -> tuple[bool, bool, int]:
        one, other = pair
        matches = f"FROM sample WHERE {other.cell} IN (SELECT {one.cell} FROM {first.relation})"
        count = value(connection, f"SELECT count(DISTINCT {other.cell}) {matches}")
        return count > 0, one.hints("id"), count

    def varied(columns: list[Column]) -> list[Column]:
        return _ranked([each for each in columns if each.distinct > each.filled / 10 and not each.is_measure], "id")[:4]

    best = max(((one, other) for one in varied(ours) for other in varied(theirs)), key=shared, default=None)
    return ([best[0]], [best[1]]) if best and shared(best)[0] else (key, [])


def _within(connection: Connection, table: Table, by: list[Column], column: Column) -> tuple[int, int, int]:
    """The groups that `by` makes, those in which `column` varies, and the rows beyond each group's first."""
    cells = [each.cell for each in by]
    groups, mixed, repeats = rows(
        connection,
        f"""SELECT count(*), count(*) FILTER (mixed), coalesce(sum(n - 1), 0) FROM (
            SELECT min(lower({column.cell})) <> max(lower({column.cell})) AS mixed, count(*) AS n FROM {table.relation}
            WHERE {_is_known(column.cell)} AND {cells[0]} IS NOT NULL GROUP BY {", ".join(cells)})""",
    )[0]
    return groups, mixed, repeats


def _mirrors(connection: Connection, table: Table, column: Column, outcome: Column) -> bool:
    if column is outcome or not (column.is_label and 1 < column.distinct == outcome.distinct < column.filled / 2):
        return column is outcome
    return not _within(connection, table, [column], outcome)[1]


def _names_models(connection: Connection, table: Table, column: Column, key: list[Column], outcome: Column) -> bool:
    """In a long table, the rows that differ only in their model share an outcome."""
    if len(key) < 2 or not column.hints("model") or column.distinct > limits.MODELS:
        return False
    return not _within(connection, table, [each for each in key if each is not column], outcome)[1]


def _is_cluster(connection: Connection, table: Table, column: Column, outcome: Column) -> bool:
    """The outcome never varies within the column's values, and they repeat too often for that to be chance."""
    if not _FEWEST_CLUSTERS <= column.distinct < column.filled or column.is_measure:
        return False
    groups, mixed, repeats = _within(connection, table, [column], outcome)
    return not mixed and repeats >= max(_FEWEST_CLUSTERS, groups / 5)
