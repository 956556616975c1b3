"""Each forecast beside its outcome."""

from brier_report.base.database import Query
from brier_report.records.decoder import ForecastRows
from brier_report.records.inputs import Inputs
from brier_report.records.outcomes import OutcomeRows, one_verdict_each
from brier_report.records.recurring import in_own_window
from brier_report.records.repeats import has_repeats
from brier_report.records.revisions import one_row_each

# More rows than this are joined and sorted a block at a time. In memory that is twice as fast as all at once on disk.
BLOCK_ROWS = 20_000_000


def join(inputs: Inputs, predicted: ForecastRows, observed: OutcomeRows) -> list[str]:
    """Relations that together hold one row for each record, with its forecast's columns and its outcome's."""
    connection, params, given = inputs.connection, inputs.params, inputs.params.forecasts
    blocks = -(-inputs.forecasts.table.size // BLOCK_ROWS) if given.id else 1
    repeats = given.id and (given.model or has_repeats(connection, predicted.query.sql, predicted.columns["id"]))
    if not (inputs.two_tables or repeats or params.shares_outcomes or params.event.recurring):
        both = _project(observed.query, predicted.columns | observed.columns)
        return [_block(both, "id", part, blocks) for part in range(blocks)]

    shared = "outcome_id" if params.shares_outcomes else "id"
    identity = {"outcome_id": inputs.outcomes.key(params.outcome_id)}
    extra = {"issued_at": predicted.issued.start} if predicted.issued and not inputs.two_tables else {}
    left = _project(predicted.query, predicted.columns)
    right = _project(observed.query, identity | observed.columns | extra)
    right = f"(FROM {right} WHERE says IS NOT NULL AND outcome_id IS NOT NULL)"
    if params.event.recurring:
        left = one_row_each(connection, params, predicted, left, None) if repeats else left
        return [in_own_window(connection, left, right, shared, list(observed.columns))]

    def with_outcomes(forecast_rows: str, outcome_rows: str) -> str:
        taken = f"(SELECT outcome_id AS matched, {', '.join(observed.columns)} FROM {outcome_rows})"
        return f"{forecast_rows} f LEFT JOIN {taken} ON f.{shared} = matched"

    right = one_verdict_each(inputs, observed, right)
    if repeats:
        dated = with_outcomes(left, right) if params.outcomes.occurred_at else None
        left = one_row_each(connection, params, predicted, left, dated)
    joined = []
    for part in range(blocks):
        theirs = right if params.shares_outcomes else _block(right, "outcome_id", part, blocks)
        joined.append(with_outcomes(_block(left, "id", part, blocks), theirs))
    return [f"(SELECT * EXCLUDE (matched) FROM {pair})" for pair in joined]


def _block(relation: str, key: str, part: int, blocks: int) -> str:
    """A range of hashes, because DuckDB applies that while it scans, and a remainder only after parsing every row."""
    low, high = (2**64 * number // blocks for number in (part, part + 1))
    within = f"hash({key}) BETWEEN {low}::UBIGINT AND {high - 1}::UBIGINT"
    return relation if blocks == 1 else f"(FROM {relation} WHERE {within})"


def _project(query: Query, columns: dict[str, str]) -> str:
    return f"(SELECT row, {', '.join(f'{sql} AS {name}' for name, sql in columns.items())} FROM {query.sql})"
