"""What the figures show, for any kind of forecast, most serious first.

All the tests behind a problem share one error rate, 1 - level. The headline comparison is two-sided at the plain level,
so its chance of a false "worse" is half of that rate, and it can never disagree with the baseline's own interval. The
rivals and the kind's own tests share the other half.
"""

from collections.abc import Iterator

from brier_report.evaluation.scorer import AnyLoaded, AnyScorer
from brier_report.evidence.manifest import RunCounts
from brier_report.results import Finding, Model, Results, Severity

_RIVALS_SHARE = 0.2  # of the half that the headline leaves

# Smaller gaps are no problem, however clear.
_LEAST_ERROR = 0.01  # as a share of the score that it is held against
_LEAST_GAIN = 0.1  # or, for a rival, of all that it gains over the records' own rate
_MANY_UNMATCHED = 0.05  # of the outcome rows
_FEWEST_UNMATCHED = 5

_SEVERITIES: tuple[Severity, ...] = ("problem", "caution", "good")
_LEADING = ("criterion_not_met", "criterion_undetermined")


def findings(loaded: AnyLoaded, scorer: AnyScorer, results: Results) -> list[Finding]:
    """Without their words."""
    rate = (1 - results.uncertainty.level) / 2
    for_rivals = rate * _RIVALS_SHARE if len(results.models) > 1 else 0
    found = [
        *_criteria(results),
        *_better_rival(results, for_rivals),
        *scorer.own_findings(loaded, results, rate - for_rivals),
        _headline(results),
        *_left_out(loaded.evidence.manifest.run_counts),
    ]
    return sorted(found, key=lambda each: _rank(each, results.models[0]))


def _rank(finding: Finding, first: Model) -> tuple[int, bool, bool, float]:
    """A fault in the records comes before the problems that it may have caused. A rival's column causes none."""
    is_root_cause = finding.code == "records_suspect" and finding.model == first.name
    severity = _SEVERITIES.index(finding.severity)
    size = float(f"{finding.added_error or 0:.8g}")  # equal sizes keep their order, whatever the rounding
    return severity, finding.code not in _LEADING, not is_root_cause, -size


def _criteria(results: Results) -> Iterator[Finding]:
    for place, judged in enumerate(results.criteria):
        if judged.status == "not_met":
            yield Finding(code="criterion_not_met", severity="problem", model=judged.model, criterion=place)
        elif judged.status == "undetermined":
            yield Finding(code="criterion_undetermined", severity="caution", model=judged.model, criterion=place)


def _headline(results: Results) -> Finding:
    model = results.models[0]
    baseline = model.baselines[0]
    if baseline.verdict == "lower":
        return Finding(code="beats_baseline", severity="good", model=model.name)
    if baseline.verdict == "higher":
        gap = baseline.difference.value or 0
        severity: Severity = "problem" if gap >= _LEAST_ERROR * (baseline.brier.value or 0) else "caution"
        return Finding(code="worse_than_baseline", severity=severity, model=model.name, added_error=gap)
    code = "too_few_events" if results.uncertainty.why_none else "no_clear_difference"
    return Finding(code=code, severity="caution", model=model.name)


def _better_rival(results: Results, rate: float) -> Iterator[Finding]:
    """The best of those that are clearly better than the first model."""
    first, *rivals = results.models
    # Holm's p-values are two-sided, and only one side is a problem.
    clear = [each for each in rivals if each.versus_first_holm_p is not None and each.versus_first_holm_p < 2 * rate]
    better = [each for each in clear if each.versus_first_verdict == "lower" and _lead_matters(each, first)]
    if better:
        best = max(better, key=_lead)
        yield Finding(code="rival_better", severity="problem", model=best.name, added_error=_lead(best))


def _lead(rival: Model) -> float:
    return -(rival.versus_first.value or 0) if rival.versus_first else 0


def _lead_matters(rival: Model, first: Model) -> bool:
    """With a rare event, even a far better model removes little of the error."""
    gain = -next(each.difference.value or 0 for each in rival.baselines if each.kind == "own_rate")
    return _lead(rival) >= _LEAST_ERROR * (first.brier.value or 0) or 0 < _LEAST_GAIN * gain <= _lead(rival)


def _left_out(counts: RunCounts) -> Iterator[Finding]:
    if counts.unmatched_outcomes >= max(_FEWEST_UNMATCHED, _MANY_UNMATCHED * counts.outcome_rows):
        yield Finding(code="records_suspect", severity="caution", cause="unmatched")
    if counts.other_lines:
        yield Finding(code="records_suspect", severity="caution", cause="passed_over")
