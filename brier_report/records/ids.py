"""Ids that two tables should share, and those that match only once they are mangled."""

from brier_report.base.database import Connection, rows, value
from brier_report.base.errors import InputError
from brier_report.base.text import listed, quoted
from brier_report.records.inputs import Inputs


def unmatched_outcomes(inputs: Inputs, counts: dict[str, int]) -> int:
    """Count outcome rows with no forecast, and leave their ids in the table `strays`. Refuse a join that has failed."""
    if not inputs.two_tables:
        return 0
    connection, params, first, second = inputs.connection, inputs.params, inputs.forecasts.table, inputs.outcomes.table
    ours = f"(SELECT {inputs.forecasts.key(params.shared_id)} AS key FROM {first.relation})"
    theirs = f"(SELECT {inputs.outcomes.key(params.outcome_id)} AS key FROM {second.relation})"
    one_to_one = not params.shares_outcomes and not any(counts.values())
    if one_to_one and second.size and value(connection, "SELECT count(label) FROM records") == second.size:
        return 0
    connection.execute(f"CREATE TABLE strays AS FROM {theirs} ANTI JOIN {ours} USING (key)")
    strays = int(value(connection, "SELECT count(*) FROM strays"))
    if strays and not params.outcomes.exact_ids:
        wanting = ours if params.event.recurring else f"(FROM {ours} ANTI JOIN {theirs} USING (key))"
        # Where a missed match would be scored as 0, it is looked for more widely.
        widely = params.outcomes.absent == "negative"
        refuse_near_matches(connection, wanting, "strays", f"{first.origin} and {second.origin}", widely)
    if strays == second.size and not (params.outcomes.complete and params.outcomes.absent == "negative"):
        examples = [value(connection, f"SELECT min(key, 3) FROM {side}") or [] for side in (ours, theirs)]
        raise InputError(
            f"No id in {second.origin} matches one in {first.origin}.",
            f"{first.origin} has ids such as {listed(examples[0])}; "
            + (f"{second.origin} has {listed(examples[1])}." if examples[1] else f"{second.origin} has none."),
            "Name columns that hold the same ids in forecasts.id and outcomes.id.",
        )
    return strays


def refuse_near_matches(connection: Connection, ours: str, theirs: str, origins: str, widely: bool) -> None:
    """Each relation holds a `key`, and the two have none in common."""
    left, right = (
        f"(SELECT min(key) AS key, {_loose('key', widely)} AS loose FROM {side} GROUP BY loose)"
        for side in (ours, theirs)
    )
    # 1-11 and 11-1 are both punctuated, and so are different ids.
    one, other = (rf"regexp_extract_all({key}, '0*(\d+)', 1)" for key in ("f.key", "o.key"))
    alike = f"len({one}) <> len({other}) OR {one} = {other}"
    matches = f"{left} f JOIN {right} o USING (loose) WHERE {alike}"
    near = rows(connection, f"SELECT f.key, o.key FROM {matches} ORDER BY 1 LIMIT 3")
    if near:
        pairs = ", ".join(f"{quoted(one)} and {quoted(other)}" for one, other in near)
        dropped = "punctuation, spaces, accents, " if widely else ""
        raise InputError(
            f"Some ids in {origins} match only once {dropped}leading zeros, letter case or a trailing .0 are dropped: "
            f"{pairs}.",
            "Ids are compared as written. Export both id columns as text, spelt the same way. If these really are "
            "different records, add outcomes.exact_ids: true.",
        )


def _loose(key: str, widely: bool) -> str:
    """An id as a spreadsheet or a careless export might leave it."""
    whole = rf"regexp_replace(lower(nfc_normalize({key})), '[.,]0+($|\|)', '\1', 'g')"
    if not widely:
        return rf"regexp_replace({whole}, '(^|\|)0+([^|])', '\1\2', 'g')"
    bare = rf"regexp_replace(strip_accents({whole}), '[^\pL\pN|]', '', 'g')"
    return rf"nullif(regexp_replace({bare}, '(^|\D)0+(\d)|(^|\|)0+(\pL)', '\1\2\3\4', 'g'), '')"
