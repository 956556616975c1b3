"""What each outcome label or amount means."""

import re
from dataclasses import dataclass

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

# Ways to say that there is no answer: words, signs alone, spreadsheets' errors and surveys' codes.
_NO_ANSWER = re.compile(
    r"""un(known|k|decided|determined|clear|certain|sure|available|confirmed|verified|settled|specified|observed
        |recorded|reported|label+ed|defined|rated|scored|assessed|answered)\b.*
    |(not|no)\ (known|yet|available|applicable|recorded|reported|determined|decided|resolved|sure|stated|specified
        |assessed|observed|data|info|information|answer|outcome|result|value)\b.*
    |(pending|awaiting|waiting|to\ be|in\ progress|(in|under)\ review|lost\ to\ follow|don\ ?t\ know)\b.*
    |missing|open|ongoing|tb[acd]|n\ ?[akd]|nat|nil|blank|empty|indeterminate|inconclusive|ambiguous|maybe|censored
    |void(ed)?|annulled|invalid|error|unbekannt|offen|inconnu|desconocido|onbekend|""",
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
        spelt = read_labels(cells.connection, cells.table.relation, query.sql, cell, selected, event, cells.where(name))
        cases = [
            (among(cell, spelt.negative), Says.NON_EVENT),
            (among(cell, spelt.positive), Says.EVENT),
            (f"{cell} IS NULL OR {among(cell, spelt.pending)}", Says.PENDING),
            (among(cell, spelt.void), Says.VOID),
        ]
        labels, none_is_plain = spelt.described, spelt.none_is_plain
    said = query.add(first_of([(condition, str(kind)) for condition, kind in cases], str(Says.UNKNOWN)))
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


@dataclass(frozen=True)
class Spellings:
    """The outcome column's values, as written, by what they mean."""

    positive: list[str]
    negative: list[str]
    pending: list[str]
    void: list[str]
    described: Labels
    none_is_plain: bool  # it is absent, or can only be a gap


def read_labels(
    connection: Connection, whole: str, in_scope: str, cell: str, selected: str, event: Event, where: str
) -> Spellings:
    """Labels in use are the `selected` rows of `in_scope`. The `whole` table shows that a stated one is spelt right."""
    census = rows(
        connection,
        f"""SELECT spelling, {label_key("spelling")} FROM (
            SELECT {cell} AS spelling, count(*) AS n FROM {in_scope} WHERE {selected} AND {cell} IS NOT NULL
            GROUP BY 1 LIMIT {limits.LABELS + 1}) ORDER BY n DESC, spelling""",
    )
    if len(census) > limits.LABELS:
        raise InputError(
            f"{where} has more than {limits.LABELS:,} different values, so they are not labels.",
            "For an amount, state event.positive: {above: ...}.",
        )
    assert isinstance(event.positive, list)
    stated = {"positive": event.positive, "negative": event.negative, "pending": event.pending, "void": event.void}
    meanings: dict[str, str] = {}
    keys = {role: _keys(connection, labels) for role, labels in stated.items()}
    for role, labels in stated.items():
        for label, key in zip(labels, keys[role], strict=True):
            if meanings.setdefault(key, role) != role:
                raise InputError(f"The label {quoted(label)} is in both event.{meanings[key]} and event.{role}.")
    defaults = dict.fromkeys(PENDING, "pending")
    if not event.positive:
        defaults |= dict.fromkeys(_YES, "positive") | dict.fromkeys(_NO, "negative")
    meanings = defaults | meanings

    in_use: dict[str, str] = {}
    for spelling, key in census:
        in_use.setdefault(key, spelling)
    others = [key for key in in_use if key not in meanings]
    found = set(in_use)
    if others and not found.issuperset(keys["positive"]):
        everywhere = f"SELECT DISTINCT {cell} AS spelling FROM {whole} LIMIT {limits.LABELS}"
        found |= {key for (key,) in rows(connection, f"SELECT {label_key('spelling')} FROM ({everywhere})")}
    unseen = [label for label, key in zip(event.positive, keys["positive"], strict=True) if key not in found]
    if unseen and others:
        raise InputError(
            f"{where} never holds the positive label {listed(unseen)}. It holds {listed(in_use.values())}.",
            "Correct event.positive. If there really are no events, list the other labels in event.negative.",
        )
    inferred = bool(event.positive and not event.negative and others)
    if inferred and len(others) > 1:
        raise InputError(
            f"{where} holds several labels besides the positive one: {listed(in_use[key] for key in others)}.",
            "List each in event.negative, event.pending or event.void.",
        )
    if inferred and not _may_be_negative(others[0], keys["positive"]):
        raise InputError(
            f"{where} holds {quoted(in_use[others[0]])} besides the positive label, and that may not mean no event.",
            "List it in event.positive, event.negative, event.pending or event.void.",
        )
    if inferred:
        meanings[others[0]] = "negative"

    def spelt(role: str) -> list[str]:
        return [spelling for spelling, key in census if meanings.get(key) == role]

    def shown(role: str, default: list[str]) -> list[str]:
        return stated[role] or [spelling for key, spelling in in_use.items() if meanings.get(key) == role] or default

    described = Labels(
        positive=shown("positive", _YES),
        negative=shown("negative", [] if event.positive else _NO),
        negative_inferred=inferred,
    )
    says_no = any(meanings.get(key) == "negative" for key in in_use if key in _NO)
    nothing_is_known = not event.positive and not spelt("positive")
    none_is_plain = "none" not in in_use or says_no or nothing_is_known
    return Spellings(spelt("positive"), spelt("negative"), spelt("pending"), spelt("void"), described, none_is_plain)


def _may_be_negative(key: str, positives: list[str]) -> bool:
    """It may not if it says that there is no answer, or is another spelling of the positive."""

    def words(label: str) -> str:
        return label if NUMERIC.fullmatch(label) else " ".join(re.findall(r"[^\W_]+", label))

    if words(key) and words(key) in map(words, positives):
        return False
    if key in (*_YES, "y") and not all(each in (*_NO, "n", "2") for each in positives):
        return False  # a yes is the negative only beside a no, or where 1 and 2 are the codes
    return not (_NO_ANSWER.fullmatch(words(key)) or _NO_ANSWER_CODE.fullmatch(key))


def _keys(connection: Connection, labels: list[str]) -> list[str]:
    if not labels:
        return []
    query = f"SELECT {label_key('label')} FROM unnest([{', '.join(map(literal, labels))}]) AS stated(label)"
    return [key for (key,) in rows(connection, query)]
