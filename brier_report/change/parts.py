"""Two pieces of evidence to the parts of the difference between their first models' scores."""

from fractions import Fraction
from typing import NamedTuple

from brier_report.base.database import ID_ORDER, Connection, first_of, literal, rows, value
from brier_report.base.spelling import label_key
from brier_report.change import reissues
from brier_report.change.conventions import Rule, differing
from brier_report.change.newly_scored import newly_scored
from brier_report.evaluation.scorer import AnyScorer
from brier_report.evidence.columns import FIRST
from brier_report.evidence.evidence import Evidence
from brier_report.evidence.exact import moments
from brier_report.evidence.manifest import Change, ChangePart

_IDS_KEPT = 100
_OLD_LABEL, _NEW_LABEL = label_key("o.label"), label_key("n.label")


def _differ(one: str, other: str) -> str:
    """SQL: whether two decimals differ in value. 0.5 and 0.50 do not."""
    digits = "trim(replace(split_part({}, 'e', 1), '.', ''), '0')".format
    return f"({one}::DOUBLE <> {other}::DOUBLE OR {digits(one)} <> {digits(other)})"


class _Step(NamedTuple):
    """It moves some records from their old values to their new ones. All but the name is SQL over `moved`."""

    name: str
    moves: str
    leaves: str  # the records that are scored after it, as p, y and w


_REREAD = f"stays AND ({_differ('p', 'old_p')} OR y <> old_y OR {_differ('w', 'old_w')})"
_STEPS = (
    _Step("convention", f"shifts OR ({_REREAD})", "FROM moved WHERE was <> shifts"),
    _Step("population", "was <> now AND NOT resolves AND NOT shifts", "FROM moved WHERE now AND NOT resolves"),
    _Step("new_outcomes", "resolves", "FROM moved WHERE now"),
    _Step("corrected_outcomes", "now AND y <> new_y", "SELECT p, new_y AS y, w FROM moved WHERE now"),
    _Step("forecasts", f"now AND {_differ('p', 'new_p')}", "SELECT new_p AS p, new_y AS y, w FROM moved WHERE now"),
)


def compare(old: Evidence, new: Evidence, scorer: AnyScorer, name_leavers: bool = True) -> Change:
    """Both must be in one connection. An archive may name only its own records, and so not those that have left."""
    connection = new.connection
    before, after = scorer.totals(old, FIRST.value), scorer.totals(new, FIRST.value)
    differences = differing(old, new)
    has_ids = old.manifest.has_ids and new.manifest.has_ids
    reissued = reissues.find(old, new, differences) if has_ids else 0
    change = Change(
        old=None if before.brier is None else float(before.brier),
        new=None if after.brier is None else float(after.brier),
        parts=[],
        conventions=[rule.value for rule in differences],
        reissued=reissued,
        newly_scored=newly_scored(old, new, scorer),
    )
    if not has_ids:
        return change.model_copy(update={"why_no_parts": "the records are known only by their row numbers"})
    common = value(connection, f"SELECT count(*) FROM {_side(old)} SEMI JOIN {_side(new)} USING (id)") - reissued
    if not common or before.brier is None or after.brier is None:
        shared = "forecast" if reissued else "id"
        why = "one of the two has no score" if common else f"the two have no {shared} in common"
        return change.model_copy(update={"why_no_parts": why, "common_ids": common})

    connection.execute(f"CREATE OR REPLACE TEMP TABLE moved AS {_moved(old, new, differences)}")
    error, weight = _sums(connection, "SELECT old_p AS p, old_y AS y, old_w AS w FROM moved WHERE was")
    steady_error, steady_weight = before.brier * before.weight - error, before.weight - weight
    parts, score = [], before.brier
    nameable = "true" if name_leavers else f"id IN (SELECT id FROM {new.records})"
    first_ids = f"arg_min(id, ({ID_ORDER}), {_IDS_KEPT}) FILTER ({nameable})"
    for name, moves, leaves in _STEPS:
        error, weight = _sums(connection, leaves)
        # A step that leaves no record has no score; its change falls to the next.
        reached = (steady_error + error) / (steady_weight + weight) if steady_weight + weight else score
        count, ids = rows(connection, f"SELECT count(*), {first_ids} FROM moved WHERE {moves}")[0]
        step, named = reached - score, list(dict.fromkeys(ids or []))  # a reissued id both goes and comes
        parts.append(ChangePart(name=name, value=float(step), exact=str(step), records=count, ids=named))
        score = reached
    assert score == after.brier
    swaps = rows(connection, "SELECT count(*) FILTER (y < new_y), count(*) FILTER (y > new_y) FROM moved WHERE now")[0]
    return change.model_copy(update={"parts": parts, "common_ids": common, "realigned": swaps[0] == swaps[1] > 0})


def _sums(connection: Connection, records: str) -> tuple[Fraction, Fraction]:
    found = moments(connection, f"({records})", "p", "w", ["y"])
    error = sum((part.squared_error(outcome) for (outcome,), part in found.items()), Fraction(0))
    return error, sum((part.weight for part in found.values()), Fraction(0))


def _side(evidence: Evidence, is_reissue: str = "false") -> str:
    return f"""(SELECT id, status, reason, {FIRST.value} AS p, coalesce({FIRST.written}, {FIRST.value}) AS written,
        outcome AS y, label, {reissues.window_end(evidence)} AS ends, {evidence.weight or "'1'"} AS w,
        {is_reissue} AS is_reissue
        FROM {evidence.records} WHERE status <> 'invalid')"""


def _moved(old: Evidence, new: Evidence, differences: list[Rule]) -> str:
    """SQL for the records that differ. `p`, `y` and `w` are their old values, read by the new convention."""
    same_forecast = "true" if Rule.KEPT_FORECAST in differences else "o.written = n.written"
    both_flipped = "reread <> o.y AND abs(o.p::DOUBLE + n.p::DOUBLE - 1) < 1e-15"
    return f"""SELECT * EXCLUDE (reread) FROM (
        SELECT id, coalesce(o.status = 'scored', false) AS was, coalesce(n.status = 'scored', false) AS now,
            was AND now AS stays, was <> now AND coalesce({_shifted(old, differences)}, false) AS shifts,
            now AND NOT shifts AND coalesce(o.status IN ('pending', 'void'), false) AS resolves,
            o.p AS old_p, o.y AS old_y, o.w AS old_w, n.p AS new_p, n.y AS new_y,
            CASE WHEN NOT now THEN o.y WHEN NOT stays THEN n.y ELSE {_reread(new, differences)} END AS reread,
            reread AS y,
            CASE WHEN NOT now THEN o.p WHEN NOT (stays OR resolves OR shifts) OR {same_forecast}
                OR ({both_flipped}) THEN n.p ELSE o.p END AS p,
            CASE WHEN now THEN n.w ELSE o.w END AS w
        FROM {_side(old)} o FULL JOIN {_side(new, f"id IN (FROM {reissues.TABLE})")} n USING (id, is_reissue))
        WHERE was <> now OR (stays AND (old_p <> new_p OR old_y <> new_y OR old_y <> y OR old_w <> w))"""


def _reread(new: Evidence, differences: list[Rule]) -> str:
    """SQL for an old outcome under the new convention. Where the rules differ, the new outcome is the only guide."""
    relabelled = Rule.LABELS in differences
    rules = {Rule.HORIZON, Rule.RUBRIC, Rule.KEPT_OUTCOME, Rule.RECURRING}
    if not relabelled:
        rules.add(Rule.EVENT)
    if new.params.has_window:
        rules |= {Rule.KEPT_FORECAST, Rule.TIMEZONE}  # each can move the window
    if rules & {*differences}:
        return "n.y"
    if not relabelled:
        return "o.y"
    labels = new.manifest.labels
    cases = [(f"{_OLD_LABEL} IS NOT DISTINCT FROM {_NEW_LABEL} AND o.reason IS NOT DISTINCT FROM n.reason", "n.y")]
    for outcome, members in (("1", labels.positive), ("0", labels.negative)):
        cases += [(f"o.reason IS NULL AND {_OLD_LABEL} = {label_key(literal(label))}", outcome) for label in members]
    return first_of(cases, "o.y")


def _shifted(old: Evidence, differences: list[Rule]) -> str:
    """SQL: whether the convention alone has made a record scored, or unscored."""
    reasons = "[o.reason, n.reason]"
    causes = ["false"]
    if Rule.LABELS in differences:
        causes.append(f"{_OLD_LABEL} = {_NEW_LABEL} AND list_has_any({reasons}, ['void_outcome', 'no_outcome'])")
    if Rule.ABSENCE in differences:
        causes.append(f"list_has_all({reasons}, ['no_outcome', 'no_event_listed'])")
    if Rule.HORIZON in differences:
        ended_then = f"n.ends::DATE <= DATE {literal(old.manifest.as_of[:10])}" if old.manifest.as_of else "true"
        causes += ["n.reason = 'window_open'", f"o.reason = 'window_open' AND coalesce({ended_then}, true)"]
    return " OR ".join(f"({cause})" for cause in causes)
