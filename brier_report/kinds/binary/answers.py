"""What each outcome label or amount means."""

import re

from brier_report import limits
from brier_report.base.database import Connection, Query, among, first_of, literal, rows
from brier_report.base.errors import InputError
from brier_report.base.spelling import label_key
from brier_report.base.text import counted, listed, quoted
from brier_report.evidence.manifest import Labels
from brier_report.params.schema import Above, Event, Params
from brier_report.records.cells import Cells
from brier_report.records.decoder import Answers, Says
from brier_report.records.labels import NUMERIC, PENDING, is_one_of

_YES, _NO = ["1", "true", "yes"], ["0", "false", "no"]
_SAYS = {"positive": Says.EVENT, "negative": Says.NON_EVENT, "pending": Says.PENDING, "void": Says.VOID}

# Ways to say that there is no answer: words, signs alone, spreadsheets' errors and surveys' codes.
_NO_ANSWER = re.compile(
    r"""un(known|k|decided|determined|clear|certain|sure|available|confirmed|verified|settled|specified|observed
        |recorded|reported|label+ed|defined|rated|scored|assessed|answered|reviewed|checked|graded)\b.*
    |(not|no)\ (known|yet|available|applicable|recorded|reported|determined|decided|resolved|sure|stated|specified
        |assessed|observed|found|reviewed|data|info|information|answer|outcome|result|value)\b.*
    |(pending|awaiting|waiting|to\ be|in\ progress|(in|under)\ review|lost\ to\ follow|don\ ?t\ know)\b.*
    |missing|open|ongoing|tb[acd]|n\ ?[akd]|nat|nil|blank|empty|indeterminate|inconclusive|ambiguous|maybe|censored
    |postponed|deferred|withdrawn|void(ed)?|annulled|invalid|error|unbekannt|offen|inconnu|desconocido|onbekend|""",
    re.VERBOSE,
)

_NO_ANSWER_CODE = re.compile(r"-?9+|#[a-z/0_]+[!?]|\\n|\.[a-z_]")


def read_answers(cells: Cells, query: Query, params: Params, selected: str) -> Answers:
    name, event = params.outcomes.outcome, params.event
    if not name:
        return Answers(str(Says.EVENT), Labels())
    cell = cells.table[name]
    if isinstance(event.positive, Above):
        amount = cells.amount(query, name)
        cases = [
            (is_one_of(cell, amount, event.void), Says.VOID),
            (is_one_of(cell, amount, event.negative), Says.NON_EVENT),
            (f"{cell} IS NULL OR {is_one_of(cell, amount, [*PENDING, *event.pending])}", Says.PENDING),
            (f"{amount}::DOUBLE > '{event.positive.above}'::DOUBLE", Says.EVENT),
            (f"{amount} IS NOT NULL", Says.NON_EVENT),
        ]
        labels, none_is_plain = Labels(), False
    else:
        cases, labels, none_is_plain = _read_labels(cells, name, f"{query.sql} WHERE {selected}", event)
    said = query.add(first_of([(condition, str(says)) for condition, says in cases], str(Says.UNKNOWN)))
    if not none_is_plain and "none" not in map(str.lower, event.pending):
        _refuse_if_none_may_be_negative(cells, name, f"{query.sql} WHERE {selected}", said)
    return Answers(said, labels)


def _refuse_if_none_may_be_negative(cells: Cells, name: str, source: str, said: str) -> None:
    """Python writes None for a gap, and people write none for no event. Where it outnumbers the non-events, ask."""
    is_none = f"lower({cells.table[name]}) = 'none'"
    if not rows(cells.connection, f"SELECT 1 FROM {cells.table.relation} WHERE {is_none} LIMIT 1"):
        return
    counting = f"count(*) FILTER ({is_none} AND {said} = {Says.PENDING}), count(*) FILTER ({said} = {Says.NON_EVENT})"
    nones, non_events = rows(cells.connection, f"SELECT {counting} FROM {source}")[0]
    if nones > non_events:
        raise InputError(
            f'{cells.where(name)} holds "none" in {counted(nones, "row")}, which could mean no event or not known yet.',
            "List it in event.negative (beside event.positive) or in event.pending.",
        )


def _read_labels(cells: Cells, name: str, source: str, event: Event) -> tuple[list[tuple[str, Says]], Labels, bool]:
    """What the labels in `source` say, how the report gives them, and whether `none` is absent or can only be a gap."""
    assert isinstance(event.positive, list)
    cell = cells.table[name]
    census = f"SELECT {cell} AS spelling, count(*) AS n FROM {source} AND {cell} IS NOT NULL GROUP BY 1"
    keyed = f"SELECT spelling, {label_key('spelling')} FROM ({census} LIMIT {limits.LABELS + 1})"
    keys = dict(rows(cells.connection, f"{keyed} ORDER BY n DESC, spelling"))
    if len(keys) > limits.LABELS:
        raise InputError(
            f"{cells.where(name)} has more than {limits.LABELS:,} different values, so they are not labels.",
            "For an amount, state event.positive: {above: ...}.",
        )
    in_use: dict[str, str] = {}
    for spelling, key in keys.items():
        in_use.setdefault(key, spelling)
    roles = _roles(cells.connection, event)
    unlisted = [key for key in in_use if key not in roles]
    if event.positive and unlisted:
        _require_positives(cells, name, event.positive, in_use)
    inferred = bool(event.positive and not event.negative and unlisted)
    if inferred:
        positives = [key for key, role in roles.items() if role == "positive"]
        roles[_only_negative(cells.where(name), {key: in_use[key] for key in unlisted}, positives)] = "negative"

    def in_role(role: str) -> list[str]:
        return [spelling for key, spelling in in_use.items() if roles.get(key) == role]

    described = Labels(
        positive=event.positive or in_role("positive") or _YES,
        negative=event.negative or in_role("negative") or ([] if event.positive else _NO),
        negative_inferred=inferred,
    )
    cases = [(among(cell, [each for each in keys if roles.get(keys[each]) == role]), _SAYS[role]) for role in _SAYS]
    says_no = any(roles.get(key) == "negative" for key in in_use if key in _NO)
    nothing_is_known = not event.positive and not in_role("positive")
    return [*cases, (f"{cell} IS NULL", Says.PENDING)], described, "none" not in in_use or says_no or nothing_is_known


def _roles(connection: Connection, event: Event) -> dict[str, str]:
    """The list in which each label's key stands, by default or as stated."""
    defaults = dict.fromkeys(PENDING, "pending")
    if not event.positive:
        defaults |= dict.fromkeys(_YES, "positive") | dict.fromkeys(_NO, "negative")
    stated: dict[str, str] = {}
    for role in _SAYS:
        for label, key in _keys(connection, getattr(event, role)):
            if stated.setdefault(key, role) != role:
                raise InputError(f"The label {quoted(label)} is in both event.{stated[key]} and event.{role}.")
    return defaults | stated


def _require_positives(cells: Cells, name: str, positives: list[str], in_use: dict[str, str]) -> None:
    """The whole table, with the rows that are not in use, shows that a stated label is spelt right."""
    unseen = [(label, key) for label, key in _keys(cells.connection, positives) if key not in in_use]
    if not unseen:
        return
    everywhere = f"SELECT DISTINCT {cells.table[name]} AS spelling FROM {cells.table.relation} LIMIT {limits.LABELS}"
    found = {key for (key,) in rows(cells.connection, f"SELECT {label_key('spelling')} FROM ({everywhere})")}
    if absent := [label for label, key in unseen if key not in found]:
        raise InputError(
            f"{cells.where(name)} never holds the positive label {listed(absent)}. It holds {listed(in_use.values())}.",
            "Correct event.positive. If there really are no events, list the other labels in event.negative.",
        )


def _only_negative(where: str, unlisted: dict[str, str], positives: list[str]) -> str:
    """The key of the one unlisted label, if it can be taken for the negative."""
    key, *others = unlisted
    if others:
        raise InputError(
            f"{where} holds several labels besides the positive one: {listed(unlisted.values())}.",
            "List each in event.negative, event.pending or event.void.",
        )
    if not _may_be_negative(key, positives):
        raise InputError(
            f"{where} holds {quoted(unlisted[key])} besides the positive label, and that may not mean no event.",
            "List it in event.positive, event.negative, event.pending or event.void.",
        )
    return key


def _may_be_negative(key: str, positives: list[str]) -> bool:
    """It may not if it says that there is no answer, or is another spelling of the positive."""

    def words(label: str) -> str:
        return label if NUMERIC.fullmatch(label) else " ".join(re.findall(r"[^\W_]+", label))

    def stem(label: str) -> str:
        return re.sub(r"(?<=[a-z]{3})(e?[ds]?|ing)$", "", words(label), count=1)

    if any(re.fullmatch(rf"(not|no|non|un) ?{re.escape(words(each))}", words(key)) for each in positives):
        return True
    if words(key) and stem(key) in map(stem, positives):
        return False
    if key in (*_YES, "y") and not all(each in (*_NO, "n", "2") for each in positives):
        return False  # a yes is the negative only beside a no, or where 1 and 2 are the codes
    return not (_NO_ANSWER.fullmatch(words(key)) or _NO_ANSWER_CODE.fullmatch(key))


def _keys(connection: Connection, labels: list[str]) -> list[tuple[str, str]]:
    stated = f"unnest([{', '.join(map(literal, labels))}]) AS stated(label)"
    return rows(connection, f"SELECT label, {label_key('label')} FROM {stated}") if labels else []
