"""When two spellings are the same label, and what each outcome label means."""

import re
from dataclasses import dataclass

from brier_report import limits
from brier_report.base.database import Connection, Query, literal, rows
from brier_report.base.errors import InputError
from brier_report.base.spelling import group_key, label_key
from brier_report.base.text import listed, quoted
from brier_report.evidence.manifest import Labels
from brier_report.params.schema import Event

BLANK = "(blank)"
PENDING = ["null", "na", "nan", "n/a", "#n/a", "<na>", ".", "none", "pending", "unresolved"]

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
_NUMERIC = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)")


def is_one_of(cell: str, number_text: str, codes: list[str]) -> str:
    """SQL: whether a cell of a numeric column holds one of these codes. `number_text` is NULL for a word."""
    numbers = [f"{float(code.replace(',', '.'))!r}::DOUBLE" for code in codes if _NUMERIC.fullmatch(code)]
    words = [group_key(literal(code)) for code in codes if not _NUMERIC.fullmatch(code)]
    as_word = " OR ".join(f"lower(nfc_normalize({cell})) = {word}" for word in words) or "false"
    as_number = " OR ".join(f"try_cast({number_text} AS DOUBLE) = {number}" for number in numbers) or "false"
    return f"CASE WHEN {number_text} IS NULL THEN {as_word} ELSE {as_number} END"


def canonical(connection: Connection, query: Query, cell: str, table: str, most: int, what: str) -> str:
    """Give each group its commonest spelling, and return the column that holds it."""
    connection.execute(
        f"""CREATE TABLE {table} AS
        SELECT spelling, nfc_normalize(first(spelling ORDER BY n DESC, spelling) OVER same_group) AS meaning
        FROM (SELECT {cell} AS spelling, count(*) AS n FROM {query.sql} WHERE {cell} IS NOT NULL GROUP BY 1
              LIMIT {most * 10})
        WINDOW same_group AS (PARTITION BY {group_key("spelling")})"""
    )
    census = f"SELECT count(DISTINCT meaning), count(*), bool_or(meaning <> spelling) FROM {table}"
    groups, spellings, respelt = rows(connection, census)[0]
    if groups > most or spellings == most * 10:
        raise InputError(f"{what} has more than the limit of {most:,} values. Group them with edges or period.")
    return query.add(f"coalesce({query.look_up(table, cell) if respelt else cell}, '{BLANK}')")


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
        return label if _NUMERIC.fullmatch(label) else " ".join(re.findall(r"[^\W_]+", label))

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
