"""All the results of one cohort."""

from dataclasses import replace

import numpy as np

from brier_report.evaluation import arrays, ledger, segments, workload
from brier_report.evaluation.arrays import Arrays
from brier_report.evaluation.baselines import NOTHING_SCORED, Reference, references
from brier_report.evaluation.criteria import judge
from brier_report.evaluation.model import evaluate_model
from brier_report.evaluation.totals import Totals, totals
from brier_report.evidence import Evidence
from brier_report.manifest import FORMAT
from brier_report.results import Concentration, Model, Results, Timing, Uncertainty, Workload
from brier_report.scoring import decisions, scores
from brier_report.scoring.sample import Scored, squared_errors
from brier_report.scoring.uncertainty import Design, holm, verdict

_AXIS_ENDS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6)


def evaluate_cohort(evidence: Evidence) -> tuple[Results, Scored]:
    """The results, and the scored records from which they came."""
    counts, lines = ledger.ledger(evidence)
    loaded, pending = arrays.load(evidence, "scored", counts.scored), arrays.load(evidence, "pending", counts.pending)
    scored, design = loaded.scored, loaded.scored.design
    exact = [totals(evidence, column) for column in evidence.model_columns]
    baselines = references(evidence, exact[0].rate)
    models, concentration, expected = _models(evidence, loaded, pending, exact, baselines)
    if design.n:
        models = _with_groups(_with_rivals(models, scored, exact), loaded, baselines[0])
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
        worked_row=ledger.worked_row(evidence, weight) if design.n else None,
        contributions=ledger.largest_contributions(evidence, weight, scored) if design.n else [],
        concentration=concentration,
        workload=expected,
        models=models,
        change=change.model_dump() if change else None,
    )
    return replace(results, criteria=[judge(criterion, results) for criterion in evidence.params.criteria]), scored


def _models(
    evidence: Evidence, loaded: Arrays, pending: Arrays, exact: list[Totals], baselines: list[Reference]
) -> tuple[list[Model], list[Concentration], list[Workload]]:
    """Each model is sorted once, and only one is held in order at a time."""
    scored = loaded.scored
    marks = [float(column.max(initial=0)) for column in scored.forecasts[: len(exact)]]
    marks += [float(threshold.at) for threshold in evidence.params.thresholds]
    reach = next((end for end in _AXIS_ENDS if max(marks) <= end), 1.0)
    models, concentration, expected = [], [], []
    for position, sums in enumerate(exact):
        sample = scored.sample(position)
        model = evaluate_model(evidence, loaded, position, sample, sums, baselines, reach)
        factor = decisions.dependence_factor(sample)
        coming = decisions.expected_events(
            pending.scored.forecasts[position], pending.scored.design.w, sample.design, factor
        )
        models.append(replace(model, expected_pending_events=replace(coming, value=float(sums.expected_pending))))
        if position == 0:
            concentration, expected = scores.concentration(sample), workload.workload(pending, sample.design, factor)
    return models, concentration, expected


def _with_rivals(models: list[Model], scored: Scored, exact: list[Totals]) -> list[Model]:
    if len(models) == 1:
        return models
    design = scored.design
    first = squared_errors(scored.forecasts[0], design.y)
    gaps = [
        design.average(
            squared_errors(p, design.y) - first, null=0, exact=float((sums.brier or 0) - (exact[0].brier or 0))
        )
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


def _with_groups(models: list[Model], loaded: Arrays, headline: Reference) -> list[Model]:
    briers, level = [model.brier.value or 0.0 for model in models], loaded.scored.design.plan.level
    tables = [segments.by_group(loaded.scored, groups, headline, briers) for groups in loaded.segments]
    models = [
        replace(model, segments=segments.flagged([each for table in tables for each in table[position]], level))
        for position, model in enumerate(models)
    ]
    if loaded.dates and len(loaded.dates.groups.names) > 2:
        periods = segments.by_group(loaded.scored, loaded.dates.groups, headline, briers[:1])[0]
        models[0] = replace(models[0], periods=segments.flagged(periods, level))
    return models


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
    )
