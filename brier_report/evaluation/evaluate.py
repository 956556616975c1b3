"""All the results of one cohort, for any kind of forecast."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from brier_report.base.threads import Task, results_of, threads_for
from brier_report.evaluation import arrays, segments
from brier_report.evaluation.baselines import Reference, comparison, references
from brier_report.evaluation.criteria import judge
from brier_report.evaluation.findings import findings
from brier_report.evaluation.ledger import ledger
from brier_report.evaluation.scorer import AnyLoaded, AnyScorer, Loaded, OwnFigures
from brier_report.evidence.evidence import Evidence
from brier_report.evidence.manifest import FORMAT
from brier_report.results import Concentration, Counts, LedgerLine, Model, Results, Segment, Timing, Uncertainty
from brier_report.stats.losses import Losses, Pair, Scored
from brier_report.stats.uncertainty import Design, holm, verdict

_WORST_SHARES = (0.01, 0.1)  # of the records


def evaluate_cohort(evidence: Evidence, scorer: AnyScorer) -> tuple[Results, Scored]:
    """The results, and the scored records from which they came."""
    counts, lines, all_have_weight = ledger(evidence, scorer.is_event)
    with threads_for(counts.records):
        loaded = load(replace(evidence, all_have_weight=all_have_weight), scorer, counts)
        return evaluate_loaded(loaded, scorer, counts, lines), loaded.scored.scored


def evaluate_loaded(loaded: AnyLoaded, scorer: AnyScorer, counts: Counts, lines: list[LedgerLine]) -> Results:
    manifest, own = loaded.evidence.manifest, scorer.own_figures(loaded)
    models, concentration = _models(loaded, scorer, own)
    common = Results(
        format=FORMAT,
        kind=scorer.name,
        cohort=manifest.cohort,
        counts=counts,
        total_weight=float(loaded.models[0].weight),
        uncertainty=_uncertainty(loaded.scored.scored.design),
        timing=_timing(loaded.scored.dates, loaded.pending.dates),
        ledger=lines,
        concentration=concentration,
        models=models,
        change=manifest.change.model_dump() if manifest.change else None,
    )
    results = own.of_cohort(common)
    results = replace(results, criteria=[judge(criterion, results) for criterion in loaded.evidence.params.criteria])
    results = replace(results, findings=findings(loaded, scorer, results))
    return replace(results, findings=scorer.worded(results, loaded.evidence))


def load(evidence: Evidence, scorer: AnyScorer, counts: Counts) -> AnyLoaded:
    """Arrays of floats, and exact sums of the decimals as written."""
    scored = evidence.query(arrays.load, scorer, "scored", counts.scored)
    pending = evidence.query(arrays.load, scorer, "pending", counts.pending)
    models = [evidence.query(scorer.totals, column) for column in evidence.model_columns]
    columns = [evidence.query(scorer.totals, column) for column in evidence.baseline_columns]
    return Loaded(evidence, scored.result(), pending.result(), results_of(models), results_of(columns))


def _models(loaded: AnyLoaded, scorer: AnyScorer, own: OwnFigures[Any]) -> tuple[list[Model], list[Concentration]]:
    """Every model's figures, and where the first one's error lies."""
    baselines = references(loaded)
    modelling = [Task(_model, loaded, own, position, baselines) for position in range(len(loaded.models))]
    grouping = Task(_groups, loaded, scorer, baselines[0])
    evaluated, (by_segment, by_period) = results_of(modelling), grouping.result()
    first, *rivals = (replace(model, segments=found) for (model, _), found in zip(evaluated, by_segment, strict=True))
    _, concentration = evaluated[0]
    return [replace(first, periods=by_period), *_against_first(rivals, loaded)], concentration


def _model(
    loaded: AnyLoaded, own: OwnFigures[Any], position: int, baselines: list[Reference]
) -> tuple[Model, list[Concentration]]:
    """A model's rows are held in order only while it is being evaluated."""
    scored, totals = loaded.scored.scored, loaded.models[position]
    sample = scored.sample(position)
    comparing = [Task(comparison, reference, totals.brier, scored, position, sample) for reference in baselines]
    model = totals.model(loaded.evidence.manifest.models[position])
    if totals.brier is not None:
        model = replace(model, brier=sample.score(sample.loss, totals.brier))
    model = replace(own.of_model(model, position, sample), baselines=results_of(comparing))
    return model, [] if position else _concentration(sample)


def _concentration(sample: Losses) -> list[Concentration]:
    if not sample.loss.any():
        return []
    counts = sorted({max(1, round(share * sample.design.n)) for share in _WORST_SHARES})
    return [Concentration(*each) for each in zip(counts, sample.error_shares(counts).tolist(), strict=True)]


def _against_first(rivals: list[Model], loaded: AnyLoaded) -> list[Model]:
    scored = loaded.scored.scored
    if not scored.design.n:
        return rivals
    first, *others = (totals.brier or Fraction(0) for totals in loaded.models)
    gaps = [Pair(scored.rows(at), scored.forecasts[0]).difference(own - first) for at, own in enumerate(others, 1)]
    level = scored.design.plan.level
    return [
        replace(model, versus_first=gap, versus_first_holm_p=p, versus_first_verdict=verdict(gap.value, p, level))
        for model, gap, p in zip(rivals, gaps, holm([gap.p_value for gap in gaps]), strict=True)
    ]


def _groups(loaded: AnyLoaded, scorer: AnyScorer, headline: Reference) -> tuple[list[list[Segment]], list[Segment]]:
    """Each model's segments, and the first model's periods."""
    scored, dates = loaded.scored.scored, loaded.scored.dates
    briers = [float(each.brier or 0) for each in loaded.models]
    tables = [segments.by_group(scorer, scored, groups, headline, briers) for groups in loaded.scored.segments]
    by_model = [[each for table in tables for each in table[position]] for position in range(len(briers))]
    periods = []
    if dates and dates.periods > 1:
        periods = segments.by_group(scorer, scored, dates.groups, headline, briers[:1])[0]
    level = scored.design.plan.level
    return [segments.flagged(found, level) for found in by_model], segments.flagged(periods, level)


def _timing(issued: arrays.Dates | None, maturing: arrays.Dates | None) -> Timing:
    timing = Timing(first_issued=issued.first, last_issued=issued.last, period=issued.period) if issued else Timing()
    return replace(timing, first_maturity=maturing.first, last_maturity=maturing.last) if maturing else timing


def _uncertainty(design: Design) -> Uncertainty:
    plan = design.plan
    return Uncertainty(
        kind=plan.kind,
        level=plan.level,
        weighted=plan.weighted,
        units=design.unit_count,
        degrees_of_freedom=None if design.why_no_inference else design.degrees_of_freedom,
        effective_size=design.total**2 / float(np.square(design.w).sum()) if plan.weighted and design.n else None,
        why_none=design.why_no_inference,
    )
