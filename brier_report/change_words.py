"""Why a score changed, in words. The report's section and the diff command share them."""

from brier_report.manifest import Change, ChangePart, Profile
from brier_report.records.labels import group_key
from brier_report.spellings import keys_of
from brier_report.words import against, counted, joined, named, percent, score, signed

_NAMES = {
    "convention": "Convention",
    "population": "Population",
    "new_outcomes": "New outcomes",
    "corrected_outcomes": "Corrected outcomes",
    "forecasts": "Forecasts",
}
_MOST_SHIFTS = 5


def part_name(change: Change, part: ChangePart) -> str:
    return "Realignment" if part.name == "corrected_outcomes" and change.realigned else _NAMES[part.name]


def part_ids(part: ChangePart, most: int) -> str:
    shown = part.ids[:most]
    if part.records and not shown:
        return "none is still in this cohort"
    return ", ".join(shown) + (", …" if part.records > len(shown) else "")


def story(change: Change) -> list[str]:
    if change.old is None or change.new is None:
        sentences = [
            f"The score was {score(change.old) if change.old is not None else 'absent'} and is now "
            f"{score(change.new) if change.new is not None else 'absent'}."
        ]
    else:
        sentences = [
            f"The score went from {against(change.old, change.new, word='to')}, a change of "
            f"{signed(change.new - change.old)}."
        ]
    if change.conventions:
        sentences.append(
            f"The two differ in {joined(change.conventions)}, so as stated they do not measure quite the same thing."
        )
    if change.reissued:
        sentences.append(
            f"For {counted(change.reissued, 'id')}, the issue date or the window differs, so the later record counts "
            "as another forecast."
        )
    if not change.parts:
        return [*sentences, f"The causes of the change cannot be isolated, because {change.why_no_parts}."]
    if change.realigned:
        sentences.append("As many outcomes went from 0 to 1 as from 1 to 0, as in a realignment of outcomes and ids.")
    forecasts = next(part for part in change.parts if part.name == "forecasts")
    if not forecasts.records:
        return [*sentences, "None of the change comes from revised forecasts."]
    effect = (
        f"{'lowered' if forecasts.value < 0 else 'raised'} the score by {score(abs(forecasts.value))}"
        if forecasts.value
        else "left the score as it was"
    )
    caution = (
        "With the convention changed too, that is no measure of the model."
        if change.conventions
        else "That part is not tested against chance."
    )
    return [*sentences, f"Changed forecasts {effect}. {caution}"]


def profile_rows(old: Profile, new: Profile) -> list[list[str]]:
    """What can be compared with no records in common: the score's parts, and the largest shifts in the mix."""
    rows = [["Scored records", f"{old.scored:,}", f"{new.scored:,}", f"{new.scored - old.scored:+,}".replace("-", "−")]]
    for label, name in (
        ("Brier score", "brier"),
        ("Uncertainty (UNC)", "unc"),
        ("Miscalibration (MCB)", "mcb"),
        ("Discrimination (DSC)", "dsc"),
    ):
        before, after = getattr(old, name), getattr(new, name)
        rows.append([label, score(before), score(after), signed(None if None in (before, after) else after - before)])
    keys = keys_of((each.value for each in old.mix + new.mix), group_key)
    spelt = {(each.column, keys[each.value]): each.value for each in old.mix + new.mix}
    was, now = ({(each.column, keys[each.value]): each.share for each in side.mix} for side in (old, new))
    shared = {column for column, _ in was} & {column for column, _ in now}
    shifts = [(key, was.get(key, 0.0), now.get(key, 0.0)) for key in was | now if key[0] in shared]
    for (column, key), before, after in sorted(shifts, key=lambda shift: -abs(shift[2] - shift[1]))[:_MOST_SHIFTS]:
        points = f"{100 * (after - before):+.1f} points".replace("-", "−")
        rows.append([f"Share of {column} {named(spelt[column, key])}", percent(before), percent(after), points])
    return rows
