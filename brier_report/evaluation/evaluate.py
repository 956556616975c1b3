"""All the results of one cohort."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from brier_report.base.threads import Helpers, helpers_for, results_of
from brier_report.evaluation import ledger, segments
from brier_report.evaluation.arrays import Arrays
from brier_report.evaluation.baselines import NOTHING_SCORED, Reference, references
from brier_report.evaluation.criteria import judge
from brier_report.evaluation.reading import Reading, read
from brier_report.evidence.evidence import Evidence
from brier_report.evidence.manifest import FORMAT
from brier_report.kinds.binary import workload
from brier_report.kinds.binary.model import evaluate_model
from brier_report.kinds.binary.recalibration import recalibrated
from brier_report.kinds.binary.totals import Totals
from brier_report.results import (
    Concentration,
    Model,
    Results,
    Segment,
    Timing,
    Uncertainty,
    Workload,
)
from brier_report.stats import scores
from brier_report.stats.sample import Sample, Scored
from brier_report.stats.uncertainty import Design, holm, verdict

_AXIS_ENDS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6)


def evaluate_cohort(evidence: Evidence) -> tuple[Results, Scored]:
    """The results, and the scored records from which they came."""
    counts, lines, all_have_weight = ledger.ledger(evidence)
    evidence = replace(evidence, all_have_weight=all_have_weight)
    with helpers_for(counts.records) as helpers:
        reading = read(evidence, counts, helpers)
        loaded, pending, exact = reading.scored, reading.pending, reading.models
        scored, design = loaded.scored, loaded.scored.design
        listing = helpers.query(ledger.shown_records, evidence, exact[0].scored.weight, scored)
        models, concentration, expected = statistics(evidence, reading, helpers)
        worked_row, contributions = listing.result()
    weight = exact[0].scored.weight
    prevalence = NOTHING_SCORED
    if exact[0].rate is not None:
        prevalence = replace(design.proportion(design.y, None, ""), value=float(exact[0].rate))
    issued, maturing, change = loaded.dates, pending.dates, evidence.manifest.change
    results = Results(
        format=FORMAT,
        kind="binary",
        cohort=evidence.manifest.cohort,
        counts=counts,
        prevalence=prevalence,
        total_weight=float(weight),
        observed_events=float(exact[0].event_weight),
        uncertainty=_uncertainty(design),
        timing=Timing(
            first_issued=issued.first if issued else None,
            last_issued=issued.last if issued else None,
            first_maturity=maturing.first if maturing else None,
            last_maturity=maturing.last if maturing else None,
            period=issued.period if issued else None,
        ),
        ledger=lines,
        pending=workload.profile(pending, models[0].segments),
        worked_row=worked_row,
        contributions=contributions,
        concentration=concentration,
        workload=expected,
        models=models,
        change=change.model_dump() if change else None,
    )
    return replace(results, criteria=[judge(criterion, results) for criterion in evidence.params.criteria]), scored


def statistics(
    evidence: Evidence, reading: Reading, helpers: Helpers
) -> tuple[list[Model], list[Concentration], list[Workload]]:
    """Every model's figures; then, for the first, where its error lies and what the pending records should bring."""
    scored, exact = reading.scored.scored, reading.models
    baselines, places = references(evidence, exact[0].rate, reading.baseline_columns), range(len(exact))
    marks = [float(scored.forecasts[position].max(initial=0)) for position in places]
    marks += [float(threshold.at) for threshold in evidence.params.thresholds]
    reach = next((end for end in _AXIS_ENDS if max(marks) <= end), 1.0)
    modelling = [helpers.start(_model, evidence, reading, position, baselines, reach, helpers) for position in places]
    refitting = [helpers.start(recalibrated, evidence, scored, position, helpers) for position in places]
    grouping = helpers.start(_groups, reading.scored, baselines[0], [float(each.brier or 0) for each in exact], helpers)
    evaluated, refits, (by_segment, by_period) = results_of(modelling), results_of(refitting), grouping.result()
    models = [
        replace(model, recalibrated=refit, segments=found)
        for (model, _, _), refit, found in zip(evaluated, refits, by_segment, strict=True)
    ]
    models[0] = replace(models[0], periods=by_period)
    _, concentration, expected = evaluated[0]
    return _with_rivals(models, scored, exact), concentration, expected


def _model(
    evidence: Evidence, reading: Reading, position: int, baselines: list[Reference], reach: float, helpers: Helpers
) -> tuple[Model, list[Concentration], list[Workload]]:
    """A model's rows are held in order only while it is being evaluated."""
    sample, sums, pending = reading.scored.scored.sample(position), reading.models[position], reading.pending
    model = evaluate_model(evidence, reading.scored, position, sample, sums, baselines, reach, helpers)
    outlook = workload.outlook(reading.scored, pending, position, sample, model.intercept)
    model = replace(
        model,
        expected_pending_events=replace(outlook.expected(), value=float(sums.expected_pending)),
        adjusted_pending_events=outlook.adjusted(),
        pending_adjustment=outlook.adjustment,
    )
    if position:
        return model, [], []
    return model, scores.concentration(sample), workload.by_group(pending, outlook)


def _with_rivals(models: list[Model], scored: Scored, exact: list[Totals]) -> list[Model]:
    if len(models) == 1 or not scored.design.n:
        return models
    design = scored.design
    first = exact[0].brier or Fraction(0)
    gaps = [
        scores.Pair(Sample(design, p), scored.forecasts[0]).difference((sums.brier or 0) - first)
        for p, sums in zip(scored.forecasts[1:], exact[1:], strict=False)
    ]
    rivals = [
        replace(
            model,
            versus_first=gap,
            versus_first_holm_p=p,
            versus_first_verdict=verdict(gap.value, p, design.plan.level),
        )
        for model, gap, p in zip(models[1:], gaps, holm([gap.p_value for gap in gaps]), strict=True)
    ]
    return [models[0], *rivals]


def _groups(
    loaded: Arrays, headline: Reference, briers: list[float], helpers: Helpers
) -> tuple[list[list[Segment]], list[Segment]]:
    """Each model's segments, and the first model's periods."""
    scored, level = loaded.scored, loaded.scored.design.plan.level
    tables = [segments.by_group(scored, groups, headline, briers, helpers) for groups in loaded.segments]
    by_model = [[each for table in tables for each in table[position]] for position in range(len(briers))]
    periods = []
    if loaded.dates and len(loaded.dates.groups.names) > 2:
        periods = segments.by_group(scored, loaded.dates.groups, headline, briers[:1], helpers)[0]
    return [segments.flagged(found, level) for found in by_model], segments.flagged(periods, level)


def _uncertainty(design: Design) -> Uncertainty:
    plan = design.plan
    return Uncertainty(
        kind=plan.kind,
        level=plan.level,
        weighted=plan.weighted,
        units=design.unit_count,
        degrees_of_freedom=None if design.why_no_inference else design.degrees_of_freedom,
        effective_size=design.total**2 / float(np.square(design.w).sum()) if plan.weighted and design.n else None,
        event_units=design.class_units[0],
        non_event_units=design.class_units[1],
        why_none=design.why_no_inference,
        effective_events=design.effective_classes[0] if plan.weighted else None,
        effective_non_events=design.effective_classes[1] if plan.weighted else None,
    )
