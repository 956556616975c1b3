"""How the newly scored records compare with the earlier ones, in words. The report and `diff` share them."""

from brier_report.manifest import Movement, NewlyScored, Shift, ShiftName
from brier_report.words import Format, against, area, counted, joined, percent, ratio, sentence, told_apart

_FIGURES: dict[ShiftName, tuple[str, Format]] = {
    "skill": ("Skill against own rate", percent),
    "auc": ("AUC", area),
    "observed_to_expected": ("Observed to expected", ratio),
}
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


def story(newly: NewlyScored, conventions: list[str]) -> list[str]:
    if not newly.later:
        which = (
            "scored record was issued after the earlier ones"
            if newly.told_by == "issue_date"
            else "record is newly scored"
        )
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
    _, write = _FIGURES[shift.name]
    return f"{_IN_PROSE[shift.name]} went from {against(shift.earlier, shift.later, write, 'to')}"


def header(newly: NewlyScored) -> list[str]:
    return ["Figure", f"Earlier {newly.earlier:,}", f"Later {newly.later:,}", "Reading"]


def rows(newly: NewlyScored) -> list[list[str]]:
    """No rows where nothing could be tested."""
    if not any(each.movement for each in newly.shifts):
        return []
    found = []
    for each in newly.shifts:
        name, write = _FIGURES[each.name]
        found.append([name, *told_apart(each.earlier, each.later, write), _READINGS[each.movement]])
    return found
