"""Why a score changed, in words. The report's section and the diff command share them."""

from brier_report.base.spelling import group_key, keys_of
from brier_report.base.text import counted, joined, named, sentence
from brier_report.evidence.manifest import Change, ChangePart, Movement, NewlyScored, Profile, Shift, ShiftName
from brier_report.presentation.words import Format, against, area, percent, ratio, score, signed, told_apart

_NAMES = {
    "convention": "Convention",
    "population": "Population",
    "new_outcomes": "New outcomes",
    "corrected_outcomes": "Corrected outcomes",
    "forecasts": "Forecasts",
}
_MOST_IDS = _MOST_SHIFTS = 5


def part_name(change: Change, part: ChangePart) -> str:
    return "Realignment" if part.name == "corrected_outcomes" and change.realigned else _NAMES[part.name]


def part_ids(part: ChangePart) -> str:
    shown = part.ids[:_MOST_IDS]
    if part.records and not shown:
        return "none is still in this cohort"
    return ", ".join(shown) + (", …" if part.records > len(shown) else "")


def story(change: Change) -> list[str]:
    old, new = change.old, change.new
    if old is None or new is None:
        was, now = ("absent" if each is None else score(each) for each in (old, new))
        sentences = [f"The score was {was} and is now {now}."]
    else:
        sentences = [f"The score went from {against(old, new, word='to')}, a change of {signed(new - old)}."]
    if change.conventions:
        sentences.append(
            f"The two differ in {joined(change.conventions)}, so as stated they do not measure quite the same thing."
        )
    if change.reissued:
        sentences.append(
            f"For {counted(change.reissued, 'id')}, the issue date or the window differs, or undated forecasts and "
            "outcomes have been replaced together, so the later record counts as another forecast."
        )
    if not change.parts:
        return [*sentences, f"The causes of the change cannot be isolated, because {change.why_no_parts}."]
    if change.realigned:
        sentences.append("As many outcomes went from 0 to 1 as from 1 to 0, as in a realignment of outcomes and ids.")
    forecasts = next(part for part in change.parts if part.name == "forecasts")
    if not forecasts.records:
        return [*sentences, "None of the change comes from revised forecasts."]
    direction = "lowered" if forecasts.value < 0 else "raised"
    size = abs(forecasts.value)
    effect = f"{direction} the score by {score(size)}" if size else "left the score as it was"
    caution = "That part is not tested against chance."
    if change.conventions:
        caution = "With the convention changed too, that is no measure of the model."
    return [*sentences, f"Changed forecasts {effect}. {caution}"]


def profile_rows(old: Profile, new: Profile) -> list[list[str]]:
    """What can be compared with no records in common: the score's parts, and the largest shifts in the mix."""
    rows = [["Scored records", f"{old.scored:,}", f"{new.scored:,}", f"{new.scored - old.scored:+,}".replace("-", "−")]]
    for label, before, after in (
        ("Brier score", old.brier, new.brier),
        ("Uncertainty (UNC)", old.unc, new.unc),
        ("Miscalibration (MCB)", old.mcb, new.mcb),
        ("Discrimination (DSC)", old.dsc, new.dsc),
    ):
        gap = None if before is None or after is None else after - before
        rows.append([label, score(before), score(after), signed(gap)])
    keys = keys_of((each.value for each in old.mix + new.mix), group_key)
    spelt = {(each.column, keys[each.value]): each.value for each in old.mix + new.mix}
    was, now = ({(each.column, keys[each.value]): each.share for each in side.mix} for side in (old, new))
    shared = {column for column, _ in was} & {column for column, _ in now}
    shifts = [(key, was.get(key, 0.0), now.get(key, 0.0)) for key in was | now if key[0] in shared]
    for (column, key), before, after in sorted(shifts, key=lambda shift: -abs(shift[2] - shift[1]))[:_MOST_SHIFTS]:
        points = f"{100 * (after - before):+.1f} points".replace("-", "−")
        rows.append([f"Share of {column} {named(spelt[column, key])}", percent(before), percent(after), points])
    return rows


_FORMATS: dict[ShiftName, Format] = {"skill": percent, "auc": area, "observed_to_expected": ratio}
_TITLES = {"skill": "Skill against own rate", "auc": "AUC", "observed_to_expected": "Observed to expected"}
_IN_PROSE: dict[ShiftName, str] = {"skill": "skill", "auc": "the AUC", "observed_to_expected": "observed to expected"}
_READINGS: dict[Movement | None, str] = {
    "worse": "Worse",
    "better": "Better",
    "changed": "Changed",
    "unclear": "No clear difference",
    None: "Not tested",
}
_CLAIMS: dict[Movement, str] = {
    "worse": "the forecasts did worse",
    "better": "the forecasts did better",
    "changed": "the forecasts’ bias changed",
}


def newly_scored_story(newly: NewlyScored, conventions: list[str]) -> list[str]:
    if not newly.later:
        by_date = newly.told_by == "issue_date"
        which = "scored record was issued after the earlier ones" if by_date else "record is newly scored"
        return [f"No {which}, so nothing here shows how the model does on new records."]
    if not newly.earlier:
        return ["The earlier archive has no scored record with which to compare the new ones."]
    scope = {
        "id": f"the {counted(newly.later, 'newly scored record')}",
        "issue_date": f"the {counted(newly.later, 'record')} issued since",
        None: f"the {counted(newly.later, 'later record')}",
    }[newly.told_by]
    sentences = [
        f"On {scope}, {claim}: {joined(figures)}."
        for movement, claim in _CLAIMS.items()
        if (figures := [_moved(each) for each in newly.shifts if each.movement == movement])
    ]
    if sentences:
        causes = "the model, the population or the convention" if conventions else "the model or the population"
        sentences.append(f"Chance is an unlikely reason. These figures do not say whether {causes} has changed.")
        if newly.provisional:
            sentences.append(
                "Records have been pending with no window: if events resolve sooner than non-events, that alone can "
                "make such a difference."
            )
    elif tested := [_IN_PROSE[each.name] for each in newly.shifts if each.movement]:
        sentences.append(
            f"On {scope}, there is no clear difference from the earlier ones in {joined(tested, 'or')}. That does not "
            "show that there is none."
        )
    else:
        sentences.append(sentence(f"there is too little data to test {scope} against the earlier ones"))
    if newly.told_by is None:
        sentences.append(
            "With no ids or issue dates, the later records may include the earlier ones, and hide a change."
        )
    return sentences


def _moved(shift: Shift) -> str:
    return f"{_IN_PROSE[shift.name]} went from {against(shift.earlier, shift.later, _FORMATS[shift.name], 'to')}"


def shift_header(newly: NewlyScored) -> list[str]:
    return ["Figure", f"Earlier {newly.earlier:,}", f"Later {newly.later:,}", "Reading"]


def shift_rows(newly: NewlyScored) -> list[list[str]]:
    """No rows where nothing could be tested."""
    if not any(each.movement for each in newly.shifts):
        return []
    return [
        [_TITLES[each.name], *told_apart(each.earlier, each.later, _FORMATS[each.name]), _READINGS[each.movement]]
        for each in newly.shifts
    ]
