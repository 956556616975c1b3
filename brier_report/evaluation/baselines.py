"""The baselines of a cohort, and a model's comparison with each."""

from dataclasses import dataclass
from fractions import Fraction

from brier_report.evidence.evidence import Evidence
from brier_report.evidence.exact import readable
from brier_report.kinds.binary.totals import Totals
from brier_report.results import BaselineKind, Comparison, Estimate, undefined
from brier_report.stats.sample import Sample, Scored
from brier_report.stats.scores import Pair
from brier_report.stats.uncertainty import verdict

NOTHING_SCORED = undefined("no record is scored")


@dataclass(frozen=True)
class Reference:
    name: str
    kind: BaselineKind
    basis: str | None
    constant: float | None
    column: int | None  # its place among the scored forecasts
    brier: Fraction | None

    def pair(self, scored: Scored, position: int, sample: Sample) -> Pair:
        """Rows on which the model's forecasts and this baseline's line up."""
        if self.column is None:
            return Pair(sample, self.constant or 0.0)
        return Pair(Sample(scored.design, scored.forecasts[position]), scored.forecasts[self.column])


def references(evidence: Evidence, rate: Fraction | None, of_columns: list[Totals]) -> list[Reference]:
    """The declared baselines, then the cohort's own rate. With none declared, that rate and the constant 0.5."""

    def constant(name: str, kind: BaselineKind, basis: str | None, value: Fraction | None) -> Reference:
        brier = None if rate is None or value is None else rate * (1 - rate) + (value - rate) ** 2
        return Reference(name, kind, basis, None if value is None else float(value), None, brier)

    found = []
    columns = iter(enumerate(of_columns, start=len(evidence.model_columns)))
    for given in evidence.params.baselines:
        if given.column:
            place, sums = next(columns)
            found.append(Reference(given.name or given.column, "column", given.basis, None, place, sums.brier))
        elif given.constant is not None:
            name = given.name or f"Constant {given.constant:f}"
            found.append(constant(name, "constant", given.basis, Fraction(given.constant)))
        else:
            history = evidence.manifest.history
            assert history and history.rate
            found.append(constant(given.name or "Historical rate", "history", given.basis, Fraction(history.rate)))
    own_rate = constant("The cohort's own rate", "own_rate", None, rate)
    if found:
        return [*found, own_rate]
    half = constant("Constant 0.5", "default", None, Fraction(1, 2))
    return [own_rate, half] if evidence.manifest.default_baseline == "own_rate" else [half, own_rate]


def comparison(
    reference: Reference, brier: Fraction | None, scored: Scored, position: int, sample: Sample
) -> Comparison:
    theirs: Estimate
    theirs = difference = skill = NOTHING_SCORED
    gap = None
    if brier is not None and reference.brier is not None:
        pair = reference.pair(scored, position, sample)
        theirs = pair.ours.design.average(pair.their_loss, "logit", exact=float(reference.brier))
        difference, skill = pair.compare((brier, reference.brier))
        gap = brier - reference.brier
    return Comparison(
        reference.name,
        reference.kind,
        reference.basis,
        reference.constant,
        brier=theirs,
        brier_exact=readable(reference.brier),
        difference=difference,
        difference_exact=readable(gap),
        skill=skill,
        verdict=verdict(difference.value, difference.p_value, scored.design.plan.level),
    )
