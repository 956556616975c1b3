"""The baselines of a cohort, and a model's comparison with each."""

from dataclasses import dataclass
from fractions import Fraction

from brier_report.evaluation.scorer import AnyLoaded, Constant
from brier_report.evidence.exact import readable
from brier_report.results import NOTHING_SCORED, BaselineKind, Comparison
from brier_report.stats.losses import Forecast, Losses, Pair, Scored
from brier_report.stats.uncertainty import verdict


@dataclass(frozen=True)
class Reference:
    name: str
    kind: BaselineKind
    basis: str | None
    brier: Fraction | None
    constant: Forecast | None = None
    column: int | None = None  # its place among the scored forecasts

    def pair(self, scored: Scored, position: int, sample: Losses) -> Pair:
        """Rows on which the model's forecasts and this baseline's line up."""
        if self.column is not None:
            return Pair(scored.rows(position), scored.forecasts[self.column])
        assert self.constant is not None
        return Pair(sample, self.constant)


def references(loaded: AnyLoaded) -> list[Reference]:
    """The declared baselines, then the cohort's own rate. With none declared, that rate and the constant 0.5."""
    manifest, totals = loaded.evidence.manifest, loaded.models[0]

    def fixed(name: str, kind: BaselineKind, basis: str | None, constant: Constant | None) -> list[Reference]:
        return [Reference(name, kind, basis, constant.brier, constant.forecast)] if constant else []

    found = []
    columns = iter(enumerate(loaded.baseline_columns, start=len(loaded.models)))
    for given in loaded.evidence.params.baselines:
        if given.column:
            place, sums = next(columns)
            found.append(Reference(given.name or given.column, "column", given.basis, sums.brier, column=place))
        elif given.constant is not None:
            name = given.name or f"Constant {given.constant:f}"
            found += fixed(name, "constant", given.basis, totals.constant(Fraction(given.constant)))
        elif manifest.history and manifest.history.rate:
            name = given.name or "Historical rate"
            found += fixed(name, "history", given.basis, totals.constant(Fraction(manifest.history.rate)))
    own_rate = fixed("The cohort's own rate", "own_rate", None, totals.own_rate())
    if found:
        return found + own_rate
    half = fixed("Constant 0.5", "default", None, totals.constant(Fraction(1, 2)))
    return own_rate + half if manifest.default_baseline == "own_rate" else half + own_rate


def comparison(
    reference: Reference, brier: Fraction | None, scored: Scored, position: int, sample: Losses
) -> Comparison:
    theirs = difference = skill = NOTHING_SCORED
    gap = None
    if brier is not None and reference.brier is not None:
        pair = reference.pair(scored, position, sample)
        theirs = pair.ours.score(pair.their_loss, reference.brier)
        difference, skill = pair.compare((brier, reference.brier))
        gap = brier - reference.brier
    return Comparison(
        reference.name,
        reference.kind,
        reference.basis,
        reference.constant if isinstance(reference.constant, float) else None,
        brier=theirs,
        brier_exact=readable(reference.brier),
        difference=difference,
        difference_exact=readable(gap),
        skill=skill,
        verdict=verdict(difference.value, difference.p_value, scored.design.plan.level),
    )
