"""Two pieces of evidence to the parts of the difference between their first models' scores."""

from fractions import Fraction

from brier_report.database import Connection, rows, value
from brier_report.evaluation.totals import totals
from brier_report.evidence import Evidence
from brier_report.exact import moments
from brier_report.manifest import Change, ChangePart
from brier_report.params.schema import Above
from brier_report.params.values import name_key
from brier_report.records.classify import ID_ORDER

_IDS_KEPT = 100
_REDEFINING = ("the event", "the horizon", "the rubric")


def _differ(one: str, other: str) -> str:
    """SQL: whether two decimals differ in value. 0.5 and 0.50 do not."""
    digits = "trim(replace(split_part({}, 'e', 1), '.', ''), '0')".format
    return f"({one}::DOUBLE <> {other}::DOUBLE OR {digits(one)} <> {digits(other)})"


# Each step moves some records from their old values to their new ones:
# (the part, the records that it moves, the records scored after it, and their probability, outcome and weight).
_STEPS = (
    (
        "convention",
        f"stays AND ({_differ('p', 'old_p')} OR y <> old_y OR {_differ('w', 'old_w')})",
        "was",
        "p",
        "y",
        "w",
    ),
    ("population", "was <> now AND NOT resolves", "now AND NOT resolves", "p", "y", "w"),
    ("new_outcomes", "resolves", "now", "p", "y", "w"),
    ("corrected_outcomes", "now AND y <> new_y", "now", "p", "new_y", "w"),
    ("forecasts", f"now AND {_differ('p', 'new_p')}", "now", "new_p", "new_y", "w"),
)


def compare(old: Evidence, new: Evidence) -> Change:
    """Both must be in one connection."""
    connection = new.connection
    before, after = totals(old, "probability_1"), totals(new, "probability_1")
    conventions = _conventions(old, new)
    change = Change(
        old=None if before.brier is None else float(before.brier),
        new=None if after.brier is None else float(after.brier),
        parts=[],
        conventions=conventions,
    )
    if not (old.manifest.has_ids and new.manifest.has_ids):
        return change.model_copy(update={"why_no_parts": "the records are known only by their row numbers"})
    common = value(connection, f"SELECT count(*) FROM {_side(old)} SEMI JOIN {_side(new)} USING (id)")
    if not common or before.brier is None or after.brier is None:
        why = "one of the two has no score" if common else "the two have no id in common"
        return change.model_copy(update={"why_no_parts": why, "common_ids": common})

    connection.execute(f"CREATE OR REPLACE TEMP TABLE moved AS {_moved(old, new, conventions)}")
    error, weight = _sums(connection, "was", "old_p", "old_y", "old_w")
    steady_error, steady_weight = before.brier * before.scored.weight - error, before.scored.weight - weight
    parts, score = [], before.brier
    for name, members, *stage in _STEPS:
        error, weight = _sums(connection, *stage)
        # A step that leaves no record has no score; its change falls to the next.
        reached = (steady_error + error) / (steady_weight + weight) if steady_weight + weight else score
        count, ids = rows(
            connection, f"SELECT count(*), arg_min(id, ({ID_ORDER}), {_IDS_KEPT}) FROM moved WHERE {members}"
        )[0]
        parts.append(
            ChangePart(
                name=name, value=float(reached - score), exact=str(reached - score), records=count, ids=ids or []
            )
        )
        score = reached
    assert score == after.brier
    swaps = rows(connection, "SELECT count(*) FILTER (y < new_y), count(*) FILTER (y > new_y) FROM moved WHERE now")[0]
    return change.model_copy(update={"parts": parts, "common_ids": common, "realigned": swaps[0] == swaps[1] > 0})


def _sums(connection: Connection, members: str, p: str, y: str, w: str) -> tuple[Fraction, Fraction]:
    found = moments(connection, f"(FROM moved WHERE {members})", p, w, [y])
    error = sum((part.squared_error(outcome) for (outcome,), part in found.items()), Fraction(0))
    return error, sum((part.weight for part in found.values()), Fraction(0))


def _side(evidence: Evidence) -> str:
    return f"""(SELECT id, status, probability_1 AS p, coalesce(written_1, probability_1) AS written, outcome AS y,
        lower(label) AS label, {evidence.weight or "'1'"} AS w FROM {evidence.records} WHERE status <> 'invalid')"""


def _moved(old: Evidence, new: Evidence, conventions: list[str]) -> str:
    """SQL for the records that differ. `p`, `y` and `w` are their old values, read by the new convention."""
    relabelled = "the meaning of the labels" in conventions
    redefined = any(name in conventions for name in _REDEFINING)
    new_meaning = "true" if redefined else "o.label IS NOT DISTINCT FROM n.label" if relabelled else "false"
    same_forecast = ["o.written = n.written"]
    if relabelled or redefined:  # both sides complemented
        same_forecast.append("(o.y <> n.y OR o.y IS NULL) AND abs(o.p::DOUBLE + n.p::DOUBLE - 1) < 1e-15")
    return f"""SELECT * FROM (
        SELECT id, coalesce(o.status = 'scored', false) AS was, coalesce(n.status = 'scored', false) AS now,
            was AND now AS stays, now AND coalesce(o.status IN ('pending', 'void'), false) AS resolves,
            o.p AS old_p, o.y AS old_y, o.w AS old_w, n.p AS new_p, n.y AS new_y,
            CASE WHEN NOT now THEN o.p WHEN NOT (stays OR resolves) OR {" OR ".join(same_forecast)}
                THEN n.p ELSE o.p END AS p,
            CASE WHEN NOT now THEN o.y WHEN NOT stays OR {new_meaning} THEN n.y ELSE o.y END AS y,
            CASE WHEN now THEN n.w ELSE o.w END AS w
        FROM {_side(old)} o FULL JOIN {_side(new)} n USING (id))
        WHERE was <> now OR (stays AND (old_p <> new_p OR old_y <> new_y OR old_w <> w))"""


def _conventions(old: Evidence, new: Evidence) -> list[str]:
    def stated(evidence: Evidence) -> dict[str, object]:
        event, forecasts = evidence.params.event, evidence.params.forecasts
        complemented = {evidence.manifest.models[0], forecasts.probability[0]}
        return {
            "the event": name_key(event.statement),
            "the horizon": (event.horizon, forecasts.window_from, forecasts.window_to),
            "the rubric": name_key(event.rubric or ""),
            "the scale": (
                forecasts.scale == "percent",
                bool({*map(name_key, complemented)} & {*map(name_key, forecasts.complement)}),
            ),
            "the weights": name_key(forecasts.weight or ""),
        }

    was, now = stated(old), stated(new)
    return [name for name in was if was[name] != now[name]] + ["the meaning of the labels"] * _labels_differ(old, new)


def _labels_differ(old: Evidence, new: Evidence) -> bool:
    """Whether a label, or an amount, counts one way in one and the other way in the other."""
    cuts = [
        side.params.event.positive if isinstance(side.params.event.positive, Above) else None for side in (old, new)
    ]
    was, now = old.manifest.labels, new.manifest.labels
    crossed = (
        {*map(name_key, one)} & {*map(name_key, other)}
        for one, other in ((was.positive, now.negative), (was.negative, now.positive))
    )
    return cuts[0] != cuts[1] or any(crossed)
