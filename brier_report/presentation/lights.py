"""The light of each grade, which the back-test and the first page both show."""

from brier_report.presentation.evaluated import EvaluatedCohort
from brier_report.stats.grades import Light, light


def is_simple(cohort: EvaluatedCohort) -> bool:
    uncertainty = cohort.results.uncertainty
    return uncertainty.kind == "independent" and not uncertainty.weighted


def by_test(cohort: EvaluatedCohort) -> list[Light | None]:
    grades = cohort.model.bands if cohort.params.band_column else []
    level = cohort.results.uncertainty.level
    return [None if each.light_p is None else light(each.light_p, len(grades), level) for each in grades]


def shown(cohort: EvaluatedCohort) -> list[Light | None]:
    """A grade that is found too low has failed a stricter test than the light's, so it is red too."""
    column = cohort.params.band_column
    if not column:
        return []
    too_low = [each.where for each in cohort.results.findings if each.code == "weak_group" and each.cause == "too_low"]
    tested = zip(cohort.model.bands, by_test(cohort), strict=True)
    return ["red" if {column: grade.name} in too_low else lit for grade, lit in tested]


def showing(cohort: EvaluatedCohort, colour: Light | None) -> list[str]:
    """The names of the grades with this light."""
    return [grade.name or "" for grade, lit in zip(cohort.model.bands, shown(cohort), strict=False) if lit == colour]
