"""Every figure of one model that does not involve the other models or a grouping."""

from dataclasses import fields, replace
from fractions import Fraction
from typing import Any

from brier_report.base.threads import Helpers, results_of
from brier_report.evaluation.arrays import Arrays
from brier_report.evaluation.baselines import NOTHING_SCORED, Reference, comparison
from brier_report.evidence.evidence import Evidence
from brier_report.evidence.exact import readable
from brier_report.kinds.binary.totals import Totals
from brier_report.params.schema import BandRule
from brier_report.results import Band, Coverage, Curves, Estimate, Model
from brier_report.stats import calibration, decisions, isotonic, ranking, scores
from brier_report.stats.logistic import Regression
from brier_report.stats.sample import Sample, Scored, groups_of


def exactly(fraction: Fraction | None) -> Estimate:
    return NOTHING_SCORED if fraction is None else Estimate(float(fraction))


def evaluate_model(
    evidence: Evidence,
    arrays: Arrays,
    position: int,
    sample: Sample,
    totals: Totals,
    baselines: list[Reference],
    reach: float,
    helpers: Helpers,
) -> Model:
    """`reach` is where the probability axis of every model's curves ends."""
    comparing = [
        helpers.start(comparison, reference, totals.brier, arrays.scored, position, sample) for reference in baselines
    ]
    covered, own_brier = totals.coverage()
    figures: dict[str, Any] = {field.name: NOTHING_SCORED for field in fields(Model) if field.type is Estimate}
    model = Model(
        name=evidence.manifest.models[position],
        brier_exact=readable(totals.brier),
        pending_bounds=totals.bounds(with_void=False),
        pending_and_void_bounds=totals.bounds(with_void=True),
        coverage=Coverage(covered, exactly(own_brier)),
        baselines=[],
        **figures,
    )
    if totals.brier is None or totals.rate is None:
        return replace(model, baselines=results_of(comparing))
    design, brier, unc = sample.design, float(totals.brier), float(totals.rate * (1 - totals.rate))
    regression = Regression(sample)
    slope, intercept = (helpers.start(regression.estimate, free_slope=free) for free in (True, False))
    auc = helpers.start(ranking.auc, sample)
    is_redrawn = design.plan.is_simple and not design.why_no_inference
    redrawing = helpers.start(isotonic.consistency_band, sample) if is_redrawn else None
    deciding = [
        helpers.start(decisions.decide, sample, float(each.at), each.purpose) for each in evidence.params.thresholds
    ]
    fitted = isotonic.fit(sample.levels)
    mcb, dsc = isotonic.decompose(fitted, brier, unc)
    bands = _bands(evidence, arrays, position, sample)
    low, high = redrawing.result() if redrawing else (None, None)
    return replace(
        model,
        brier=design.average(sample.loss, "logit", exact=brier),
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
        log_loss=scores.log_loss(sample),
        bands=bands,
        thresholds=results_of(deciding),
        baselines=results_of(comparing),
        curves=Curves(
            fitted.curve(),
            low,
            high,
            calibration.spread(sample, reach),
            *ranking.curves(sample),
            *decisions.curves(sample, reach),
        ),
    )


def _bands(evidence: Evidence, arrays: Arrays, position: int, sample: Sample) -> list[Band]:
    rule = evidence.params.bands
    if groups := arrays.bands:
        own = Scored(arrays.scored.design, [arrays.scored.forecasts[position]])
        parts = (own.subset(members).sample(0) for members in groups_of(groups.codes, len(groups.names)))
        return [
            calibration.band(part, sample.design, float(part.p[0]), float(part.p[-1]), name)
            for name, part in zip(groups.names, parts, strict=True)
        ]
    if isinstance(rule, BandRule):
        edges = calibration.quantile_edges(sample, rule.quantiles or 1)
    elif isinstance(rule, int):
        edges = [step / rule for step in range(rule + 1)]
    else:
        edges = sorted({0.0, *map(float, rule), 1.0})
    return calibration.bands_between(sample, edges)
