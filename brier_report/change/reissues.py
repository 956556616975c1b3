"""Which ids of two archives stand for another forecast in the later one, such as a borrower's a year on."""

from brier_report.base.database import literal, rows, value
from brier_report.change.conventions import Rule
from brier_report.evidence.columns import FIRST
from brier_report.evidence.evidence import Evidence

TABLE = "reissued"

_WIDEST_ZONE_GAP = 26 * 3600  # seconds
_MOST_CORRECTIONS = 10  # so few changed outcomes never show another round
_OTHER_FORECAST = "o.forecast::DOUBLE <> n.forecast::DOUBLE"


def find(old: Evidence, new: Evidence, differences: list[Rule]) -> int:
    """Leave those ids in `TABLE`, and count them."""
    apart = _apart_in_any_zone if Rule.TIMEZONE in differences else _apart
    other_window = "false" if Rule.HORIZON in differences else apart("o.ends", "n.ends")
    is_revision = _is_revision(old, new, Rule.KEPT_FORECAST in differences)
    is_other = f"({apart('o.issued', 'n.issued')} OR {other_window}) AND NOT {is_revision}"
    if not differences and _is_another_round(old, new):
        is_other = f"o.scored OR {_OTHER_FORECAST}"
    new.connection.execute(
        f"""CREATE OR REPLACE TEMP TABLE {TABLE} AS
        SELECT id FROM {_side(old)} o JOIN {_side(new)} n USING (id) WHERE {is_other}"""
    )
    return int(value(new.connection, f"SELECT count(*) FROM {TABLE}"))


def window_end(evidence: Evidence) -> str:
    return "matures_at" if evidence.params.has_window else "NULL::TIMESTAMP"


def _side(evidence: Evidence) -> str:
    issued = "issued_at" if evidence.params.forecasts.issued_at else "NULL::TIMESTAMP"
    return f"""(SELECT id, status = 'scored' AS scored, {issued} AS issued, {window_end(evidence)} AS ends,
        {FIRST.value} AS forecast, outcome
        FROM {evidence.records} WHERE status <> 'invalid')"""


def _is_another_round(old: Evidence, new: Evidence) -> bool:
    """With no date but a later `as_of`: whether most forecasts differ, and the outcomes do as fresh ones would.

    A new model on the old records keeps their outcomes, and corrections keep their forecasts.
    """
    dated = old.params.forecasts.issued_at and new.params.forecasts.issued_at
    if (
        dated
        or new.params.has_window
        or not old.manifest.as_of
        or (new.manifest.as_of or "")[:10] <= old.manifest.as_of[:10]
    ):
        return False
    both = f"FROM {_side(old)} o JOIN {_side(new)} n USING (id) WHERE o.scored AND n.scored"
    changes = f"count(*) FILTER ({_OTHER_FORECAST}), count(*) FILTER (o.outcome <> n.outcome)"
    rates = "avg((o.outcome = 1)::INTEGER), avg((n.outcome = 1)::INTEGER)"
    query = f"SELECT count(*), {changes}, {rates} {both}"
    size, forecasts, outcomes, old_rate, new_rate = rows(new.connection, query)[0]
    if outcomes <= _MOST_CORRECTIONS or 2 * forecasts <= size:
        return False
    # An id's outcomes in two rounds are alike, so fewer differ than if they were unrelated.
    if_unrelated = size * (old_rate * (1 - new_rate) + new_rate * (1 - old_rate))
    return bool(outcomes > if_unrelated / 3)


def _apart(one: str, other: str) -> str:
    """SQL: whether two times are both known, and differ. A date with no time is stored as its midnight."""
    return f"coalesce({one} <> {other} AND {one} <> {other}::DATE AND {other} <> {one}::DATE, false)"


def _apart_in_any_zone(one: str, other: str) -> str:
    return f"coalesce(abs(epoch({one} - {other})) > {_WIDEST_ZONE_GAP}, false)"


def _is_revision(old: Evidence, new: Evidence, keep_differs: bool) -> str:
    """SQL: whether `keep` has chosen another of one outcome's forecasts: one made while that outcome was open."""
    keeping = [side for side in (old, new) if side.params.forecasts.keep]
    if not keeping:
        return "false"
    if old.manifest.as_of:
        was_open = f"n.issued::DATE <= DATE {literal(old.manifest.as_of[:10])}"
    else:  # no date says when the outcome became known, but a revision leaves a row that it replaced
        was_open = "true" if any(side.manifest.run_counts.replaced_forecasts for side in keeping) else "false"
    # A horizon that starts at the forecast moves with a revision. Once scored, the earlier window is an outcome apart.
    overlap = "greatest(o.issued, n.issued) < least(o.ends, n.ends)"
    moved_with_it = overlap if keep_differs else f"({overlap} AND NOT o.scored)"
    one_window = f"NOT {_apart('o.ends', 'n.ends')} OR {moved_with_it}"
    has_windows = "o.ends IS NOT NULL AND n.ends IS NOT NULL"
    return f"""({_apart("o.issued", "n.issued")} AND CASE
        WHEN {has_windows} THEN {one_window}
        ELSE NOT o.scored OR {was_open} END)"""
