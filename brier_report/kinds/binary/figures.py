"""The figures that only a binary event has: calibration, ranking, decisions and workload."""

from dataclasses import replace

from brier_report.base.threads import Task, results_of
from brier_report.evaluation.arrays import Arrays
from brier_report.evaluation.scorer import Loaded, OwnFigures
from brier_report.evidence.evidence import Evidence
from brier_report.kinds.binary import workload
from brier_report.kinds.binary.contributions import shown_records
from brier_report.kinds.binary.recalibration import recalibrated
from brier_report.kinds.binary.totals import EventTotals, exactly
from brier_report.params.schema import BandRule
from brier_report.results import NOTHING_SCORED, Band, Curves, Estimate, Model, Results, Workload
from brier_report.stats import calibration, decisions, grades, isotonic, ranking
from brier_report.stats.logistic import Regression
from brier_report.stats.sample import Sample, ScoredEvents

_AXIS_ENDS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6)

LoadedEvents = Loaded[ScoredEvents, EventTotals]


class BinaryFigures(OwnFigures[Sample]):
    def __init__(self, loaded: LoadedEvents) -> None:
        evidence, scored, places = loaded.evidence, loaded.scored.scored, range(len(loaded.models))
        self._loaded = loaded
        self._listing = evidence.query(shown_records, loaded.models[0].weight, scored)
        self._refitting = [Task(recalibrated, evidence, scored, position) for position in places]
        first, *rivals = scored.forecasts[: len(places)]
        self._ranking = Task(ranking.auc_differences, scored.design, first, rivals) if rivals else None
        self._workload: list[Workload] = []
        marks = [float(scored.forecasts[position].max(initial=0)) for position in places]
        marks += [float(threshold.at) for threshold in evidence.params.thresholds]
        self._reach = next((end for end in _AXIS_ENDS if max(marks) <= end), 1.0)

    def of_model(self, common: Model, position: int, sample: Sample) -> Model:
        loaded = self._loaded
        model = _with_statistics(common, loaded, position, sample, self._reach)
        outlook = workload.outlook(loaded.scored, loaded.pending, position, sample, model.intercept)
        if not position:
            self._workload = workload.by_group(loaded.pending, outlook)
        return replace(
            model,
            expected_pending_events=replace(outlook.expected(), value=float(loaded.models[position].expected_pending)),
            adjusted_pending_events=outlook.adjusted(),
            pending_adjustment=outlook.adjustment,
        )

    def of_cohort(self, common: Results) -> Results:
        design, totals = self._loaded.scored.scored.design, self._loaded.models[0]
        prevalence = NOTHING_SCORED
        if totals.rate is not None:
            prevalence = replace(design.proportion(design.y, None, ""), value=float(totals.rate))
        events, non_events = design.class_units
        uncertainty = replace(common.uncertainty, event_units=events, non_event_units=non_events)
        if design.plan.weighted:
            worth, others_worth = design.effective_classes
            uncertainty = replace(uncertainty, effective_events=worth, effective_non_events=others_worth)
        worked_row, contributions = self._listing.result()
        gaps = [None, *(self._ranking.result() if self._ranking else [])]
        finished = zip(common.models, results_of(self._refitting), gaps, strict=True)
        return replace(
            common,
            prevalence=prevalence,
            observed_events=float(totals.event_weight),
            uncertainty=uncertainty,
            pending=workload.profile(self._loaded.pending, common.models[0].segments),
            worked_row=worked_row,
            contributions=contributions,
            workload=self._workload,
            models=[replace(model, recalibrated=found, auc_versus_first=gap) for model, found, gap in finished],
        )


def _with_statistics(model: Model, loaded: LoadedEvents, position: int, sample: Sample, reach: float) -> Model:
    """`reach` is where the probability axis of every model's curves ends."""
    evidence, totals = loaded.evidence, loaded.models[position]
    if totals.brier is None or totals.rate is None:
        none = NOTHING_SCORED
        model = replace(model, expected_events=none, mean_forecast=none, mcb=none, dsc=none, unc=none, log_loss=none)
        model = replace(model, slope=none, intercept=none, observed_to_expected=none, spiegelhalter_z=none)
        return replace(model, ece=none, ici=none, auc=none, average_precision=none)
    design, brier, unc = sample.design, float(totals.brier), float(totals.rate * (1 - totals.rate))
    regression = Regression(sample)
    slope, intercept = (Task(regression.estimate, free_slope=free) for free in (True, False))
    auc = Task(ranking.auc, sample)
    is_redrawn = design.plan.is_simple and not design.why_no_inference
    redrawing = Task(isotonic.consistency_band, sample) if is_redrawn else None
    deciding = [Task(decisions.decide, sample, float(each.at), each.purpose) for each in evidence.params.thresholds]
    fitted = isotonic.fit(sample.levels)
    mcb, dsc = isotonic.decompose(fitted, brier, unc)
    bands = _bands(evidence, loaded.scored, position, sample)
    spread = calibration.spread(sample, reach)
    low, high = redrawing.result() if redrawing else (None, None)
    return replace(
        model,
        expected_events=exactly(totals.scored.first),
        mean_forecast=exactly(totals.scored.first / totals.scored.weight),
        mcb=Estimate(mcb),
        dsc=Estimate(dsc),
        unc=Estimate(unc),
        slope=slope.result(),
        intercept=intercept.result(),
        certain_forecasts=regression.left_out,
        certain_misses=design.count(sample.p == ~design.y),
        highest_forecast=float(sample.p[-1]),
        observed_to_expected=calibration.observed_to_expected(sample),
        spiegelhalter_z=calibration.spiegelhalter_z(sample),
        ece=calibration.ece(bands),
        ici=calibration.ici(sample),
        auc=auc.result(),
        average_precision=ranking.average_precision(sample),
        log_loss=calibration.log_loss(sample),
        bands=bands,
        thresholds=results_of(deciding),
        curves=Curves(
            fitted.curve(),
            low,
            high,
            spread,
            *ranking.curves(sample),
            *decisions.curves(sample, reach),
            *decisions.counts(sample, reach),
        ),
    )


def _bands(evidence: Evidence, arrays: Arrays[ScoredEvents], position: int, sample: Sample) -> list[Band]:
    rule = evidence.params.bands
    if groups := arrays.bands:
        own = ScoredEvents(arrays.scored.design, [arrays.scored.forecasts[position]])
        parts = ((name, own.subset(members).sample(0)) for name, members in groups.members())
        found = [grades.back_tested(part, sample.design, name) for name, part in parts]
        return sorted(found, key=lambda grade: round(grade.mean_forecast or 0, 12))
    if isinstance(rule, BandRule):
        edges = calibration.quantile_edges(sample, rule.quantiles or 1)
    elif isinstance(rule, int):
        edges = [step / rule for step in range(rule + 1)]
    else:
        edges = sorted({0.0, *map(float, rule), 1.0})
    return calibration.bands_between(sample, edges)
