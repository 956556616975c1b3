"""Each finding in a manager's words: a short claim, and then its size in the author's own unit."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from brier_report.base.text import counted, named
from brier_report.presentation import criterion_words
from brier_report.presentation.evaluated import EvaluatedCohort
from brier_report.presentation.units import Unit
from brier_report.presentation.words import (
    FAULTS,
    Format,
    against,
    bearing_out,
    compared,
    percent,
    plain,
    told_apart,
    when_issued,
)
from brier_report.results import Estimate, Finding, Model, Portion

_GLOSSES = {"too_extreme": "overstate", "too_cautious": "understate"}
_A_LITTLE = 0.15  # of the events, or of the non-events if they are fewer
_LEAST_QUOTED_GAP = 0.04  # likewise


class _Words(NamedTuple):
    claim: str
    size: str
    section: str


def worded(finding: Finding, cohort: EvaluatedCohort) -> Finding:
    words = _WRITERS[finding.code](finding, cohort)
    lead = f"{words.claim}:"
    return replace(finding, lead=lead, text=f"{lead} {words.size}", section=words.section)


def _unit(cohort: EvaluatedCohort) -> Unit:
    return Unit.of(cohort.params.event.unit)


def _forecasts(cohort: EvaluatedCohort) -> str:
    return f"forecasts of {named(cohort.model.name)}" if len(cohort.results.models) > 1 else "forecasts"


def _model(finding: Finding, cohort: EvaluatedCohort) -> Model:
    return next(each for each in cohort.results.models if each.name == finding.model)


def _scope(cohort: EvaluatedCohort) -> str:
    counts, unit = cohort.results.counts, _unit(cohort)
    if counts.scored < counts.records:
        return f"{counts.scored:,} of {unit.counted(counts.records)}"
    return unit.counted(counts.scored)


def _share(value: float) -> str:
    """In whole percent, where that leaves two digits."""
    return f"{100 * value:,.0f}%" if 0.095 <= value < 0.995 or value >= 1 else percent(value)


def _less_or_more(skill: float, write: Format = percent) -> str:
    return f"{write(abs(skill))} {'less' if skill >= 0 else 'more'}"


def _for_bounds(skill: Estimate) -> Format:
    """As the key figures and the table of baselines write them."""
    return bearing_out(percent, [skill.low, skill.high], [0])


def _criterion(finding: Finding, cohort: EvaluatedCohort) -> _Words:
    judged = cohort.results.criteria[finding.criterion or 0]
    claim = f"Criterion {criterion_words.RESULTS[judged.status]}"
    return _Words(claim, criterion_words.in_full(judged).removeprefix(f"{claim}: "), "Summary")


def _baseline(cohort: EvaluatedCohort) -> str:
    baseline = cohort.headline
    if baseline.kind == "own_rate":
        return f"a flat forecast of the overall {cohort.base_rate}"
    return "a flat forecast of 50%" if baseline.kind == "default" else named(baseline.name)


def _clear_gap(cohort: EvaluatedCohort, skill: Estimate) -> str:
    if skill.value is None:
        return f"it made no error, on {_scope(cohort)}."
    text = f"{_less_or_more(skill.value)} error"
    if skill.low is not None and skill.high is not None:
        least, most = map(_for_bounds(skill), sorted([abs(skill.low), abs(skill.high)]))
        if least != most:
            text += f" ({least} to {most})"
    return f"{text}, on {_scope(cohort)}."


def _beats(finding: Finding, cohort: EvaluatedCohort) -> _Words:
    size = _clear_gap(cohort, cohort.headline.skill)
    if (cohort.own_rate.difference.value or 0) >= 0:
        size += f" But they do not beat these {_unit(cohort).many}’ own {cohort.base_rate}, known after the fact."
    return _Words(f"The {_forecasts(cohort)} beat {_baseline(cohort)}", size, "Baselines")


def _worse(finding: Finding, cohort: EvaluatedCohort) -> _Words:
    worse = "worse" if finding.severity == "problem" else "slightly worse"
    claim = f"The {_forecasts(cohort)} are {worse} than {_baseline(cohort)}"
    return _Words(claim, _clear_gap(cohort, cohort.headline.skill), "Baselines")


def _unclear(finding: Finding, cohort: EvaluatedCohort) -> _Words:
    skill = cohort.headline.skill
    size = _arithmetic(cohort)
    if skill.value is not None and skill.low is not None and skill.high is not None:
        write = _for_bounds(skill)
        size = (
            f"{_less_or_more(skill.value)} error on {_scope(cohort)}, but the true figure could be anything from "
            f"{_less_or_more(skill.low, write)} to {_less_or_more(skill.high, write)}."
        )
    claim = f"The {_forecasts(cohort)} are not clearly better or worse than {_baseline(cohort)}"
    return _Words(claim, size, "Baselines")


def _too_few(finding: Finding, cohort: EvaluatedCohort) -> _Words:
    if not cohort.has_score:
        cause = "carries any weight" if cohort.results.counts.scored else "can be scored"
        size = f"no {_unit(cohort).one} of the {cohort.results.counts.records:,} here {cause}."
        return _Words("There is nothing to judge the forecasts by", size, "Records")
    size = f"{_arithmetic(cohort)} With {cohort.results.uncertainty.why_none}, that supports no wider claim."
    claim = f"There is too little data to compare the {_forecasts(cohort)} with {_baseline(cohort)}"
    return _Words(claim, size, "Baselines")


def _arithmetic(cohort: EvaluatedCohort) -> str:
    model, baseline = cohort.model, cohort.headline
    gap = baseline.difference.value or 0
    ours, theirs, size = compared(model, baseline, as_fractions=True)
    opening = f"on {_scope(cohort)}, their Brier score is {ours}"
    if not gap:
        return f"{opening}, the same as the baseline’s."
    return f"{opening}, {'lower' if gap < 0 else 'higher'} by {size} than the baseline’s {theirs}."


def _bias(finding: Finding, cohort: EvaluatedCohort) -> _Words:
    results, model = cohort.results, cohort.model
    rate, forecast = results.prevalence.value or 0, model.mean_forecast.value or 0
    degree = "a little " if _is_within(_A_LITTLE, rate, forecast) else ""
    claim = f"Overall the {_forecasts(cohort)} are {degree}{FAULTS[finding.code]}"
    seen, due = told_apart(rate, forecast, percent)
    if results.uncertainty.weighted:
        size = f"by weight, the event came for {seen} of {_unit(cohort).many}, against {due} forecast."
        return _Words(claim, size + _elsewhere(cohort), "Calibration")
    expected = model.expected_events.value or 0
    size = (
        f"{_unit(cohort).counted(results.counts.events)} had the event ({seen}), against "
        f"{plain(expected, digits=2) if expected < 10 else f'{expected:,.0f}'} expected ({due})."
    )
    return _Words(claim, size + _elsewhere(cohort), "Calibration")


def _is_within(share: float, rate: float, forecast: float) -> bool:
    return abs(rate - forecast) <= share * min(forecast, 1 - forecast)


def _elsewhere(cohort: EvaluatedCohort) -> str:
    """Weak groups can be the whole cause of a bias, or none of it."""
    rests = [each.rest for each in cohort.results.findings if each.rest]
    if not rests:
        return ""
    rates = against(rests[0].rate, rests[0].mean_forecast, percent)
    return f" Outside the weak {'group' if len(rests) == 1 else 'groups'}, it is {rates}."


def _rates(records: Portion) -> str:
    seen, due = told_apart(records.rate, records.mean_forecast, percent)
    return f"{seen} had the event, against {due} forecast"


def _by_weight(cohort: EvaluatedCohort) -> str:
    return " Rates are weighted." if cohort.results.uncertainty.weighted else ""


def _ends(finding: Finding, cohort: EvaluatedCohort) -> str:
    highest, lowest = finding.highest, finding.lowest
    assert highest and lowest
    ends = {"most": highest, "least": lowest}
    quoted = [
        f" Of the {end.n:,} rated {which} likely, {_rates(end)}."
        for which, end in ends.items()
        if not _is_within(_LEAST_QUOTED_GAP, end.rate, end.mean_forecast)
    ]
    gloss = f"they {_GLOSSES[finding.cause or finding.code]} the differences between {_unit(cohort).many}."
    return gloss + "".join(quoted) + _by_weight(cohort)


def _spread(finding: Finding, cohort: EvaluatedCohort) -> _Words:
    model, claim = cohort.model, f"Overall the {_forecasts(cohort)} are {FAULTS[finding.code]}"
    if finding.cause == "certain_misses":
        certain = _unit(cohort).counted(model.certain_forecasts)
        size = f"{model.certain_misses:,} of the {certain} given 0% or 100% went the other way."
        return _Words(claim, size, "Calibration")
    return _Words(claim, _ends(finding, cohort), "Calibration")


def _rival(finding: Finding, cohort: EvaluatedCohort) -> _Words:
    claim = f"The model {named(finding.model or '')} is more accurate than {named(cohort.model.name)}"
    lead = (finding.added_error or 0) / (cohort.model.brier.value or 1)
    size = f"{_share(lead)} less error on the same {_unit(cohort).counted(cohort.results.counts.scored)}."
    if (rivals := len(cohort.results.models) - 1) > 1:
        size += f" Of the {rivals} rivals, it has the largest lead that is clear."
    return _Words(claim, size, "Models")


def _weak_group(finding: Finding, cohort: EvaluatedCohort) -> _Words:
    records = finding.records
    assert records and finding.cause
    if when := when_issued(finding, cohort.params.forecasts.issued_at):
        claim = f"The {_forecasts(cohort)} {when} are {FAULTS[finding.cause]}"
    else:
        claim = f"The {_forecasts(cohort)} are {FAULTS[finding.cause]} for {cohort.group(finding)}"
    size = f"of these {_unit(cohort).counted(records.n)}, {_rates(records)}.{_by_weight(cohort)}"
    return _Words(claim, _ends(finding, cohort) if finding.highest else size, "Weak groups")


def _weak_rest(finding: Finding, cohort: EvaluatedCohort) -> _Words:
    records = finding.records
    assert records and finding.cause
    scope = f"the rest, {cohort.group(finding)}" if finding.where else f"the {_unit(cohort).many} in no weak group"
    size = f"of these {_unit(cohort).counted(records.n)}, {_rates(records)}.{_by_weight(cohort)}"
    return _Words(f"The {_forecasts(cohort)} are {FAULTS[finding.cause]} for {scope}", size, "Weak groups")


def _reversed(finding: Finding, cohort: EvaluatedCohort) -> _Words:
    model, unit = _model(finding, cohort), _unit(cohort)
    size = (
        f"{named(model.name)} rates {unit.many} with the event below those without it, in "
        f"{_share(1 - (model.auc.value or 0))} of pairs. Check which outcome the probabilities are for."
    )
    if model is cohort.model:
        return _Words("The labels may be reversed", size, "Discrimination")
    return _Words(f"The column of the rival {named(model.name)} may be reversed", size, "Models")


def _scale(finding: Finding, cohort: EvaluatedCohort) -> _Words:
    model = _model(finding, cohort)
    size = (
        f"no forecast of {named(model.name)} is above {percent(model.highest_forecast)}, yet "
        f"{percent(cohort.results.prevalence.value)} of {_unit(cohort).many} had the event. Fractions may have been "
        "read as percentages."
    )
    if model is cohort.model:
        return _Words("The scale may be wrong", size, "Calibration")
    return _Words(f"The scale of the rival {named(model.name)} may be wrong", size, "Models")


def _unmatched(finding: Finding, cohort: EvaluatedCohort) -> _Words:
    counts = cohort.manifest.run_counts
    size = (
        f"{counts.unmatched_outcomes:,} of the {counts.outcome_rows:,} outcome rows in the input files. Check that "
        "the ids agree, and that the forecasts cover the whole population."
    )
    return _Words("Many outcomes match no forecast", size, "Records")


def _passed_over(finding: Finding, cohort: EvaluatedCohort) -> _Words:
    size = (
        f"{counted(cohort.manifest.run_counts.other_lines, 'line')} below a header, taken for notes, totals or "
        f"repeated headers. Check that no {_unit(cohort).one} was lost."
    )
    return _Words("Some of the input was passed over", size, "Records")


def _repeats(finding: Finding, cohort: EvaluatedCohort) -> _Words:
    size = (
        "those that share a forecast, or a part of their id, tend to end alike. So the intervals may be too narrow, "
        "and the other findings too sure. Remove any copies, or name what they share as forecasts.cluster."
    )
    return _Words(f"Some {_unit(cohort).many} seem to repeat others", size, "Records")


_Writer = Callable[[Finding, EvaluatedCohort], _Words]
_SUSPICIONS: dict[str | None, _Writer] = {
    "reversed": _reversed,
    "scale": _scale,
    "unmatched": _unmatched,
    "passed_over": _passed_over,
    "repeats": _repeats,
}
_WRITERS: dict[str, _Writer] = {
    "criterion_not_met": _criterion,
    "criterion_undetermined": _criterion,
    "beats_baseline": _beats,
    "worse_than_baseline": _worse,
    "no_clear_difference": _unclear,
    "too_few_events": _too_few,
    "too_low": _bias,
    "too_high": _bias,
    "too_extreme": _spread,
    "too_cautious": _spread,
    "rival_better": _rival,
    "weak_group": _weak_group,
    "weak_rest": _weak_rest,
    "records_suspect": lambda finding, cohort: _SUSPICIONS[finding.cause](finding, cohort),
}
