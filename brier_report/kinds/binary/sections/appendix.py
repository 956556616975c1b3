"""The specialist's statistics."""

from brier_report.base.text import counted, named
from brier_report.presentation.blocks import Block, Heading, Paragraph, Table
from brier_report.presentation.sections.evaluated import EvaluatedCohort
from brier_report.presentation.words import ABSENT, area, interval, p_value, ratio, score, signed
from brier_report.results import Estimate


def blocks(cohort: EvaluatedCohort) -> list[Block]:
    if not cohort.has_score:
        return []
    model, results = cohort.model, cohort.results
    statistics = [
        ("Brier score", "Mean squared error", model.brier, score),
        ("Difference from the baseline", "Paired, record by record", cohort.headline.difference, signed),
        ("Skill", "1 − score ÷ the baseline’s score", cohort.headline.skill, score),
        ("Log loss", "Punishes confident errors harder; never clipped", model.log_loss, score),
        ("AUC", "Share of pairs in the right order", model.auc, area),
        ("Average precision", "Mean precision at each event", model.average_precision, area),
        ("Observed to expected", "Event rate ÷ mean forecast", model.observed_to_expected, area),
        ("Calibration slope", "Of the outcome on the forecast’s log odds", model.slope, area),
        ("Calibration intercept", "With the slope fixed at 1", model.intercept, area),
        ("Spiegelhalter’s z", "Near 0 if calibrated; opposite errors can cancel", model.spiegelhalter_z, ratio),
        ("ECE", "Mean gap between forecast and rate, over the bands", model.ece, score),
        ("ICI", "Mean gap between forecast and a smooth curve", model.ici, score),
    ]
    columns = 5 if cohort.has_intervals else 2
    header = ["Statistic", "Value", "Standard error", f"{cohort.level} interval", "p-value"][:columns]
    rows = [
        [
            f"{name}\n{_meaning(meaning, found)}",
            write(found.value),
            score(found.se),
            interval(found, write) or ABSENT,
            p_value(found.p_value),
        ][:columns]
        for name, meaning, found, write in statistics
    ]
    note = "results.json holds every figure at full precision, for every model."
    note = ("A dash marks what is not given for that statistic. " if cohort.has_intervals else "") + note
    found: list[Block] = [
        Heading("Appendix"),
        Table(f"Statistics of {named(model.name)}", header, "lrrrr"[:columns], rows, note),
    ]
    if freedom := results.uncertainty.degrees_of_freedom:
        text = (
            "Standard errors come from influence functions. Intervals use Student’s t on at most "
            f"{counted(freedom, 'degree')} of freedom: on the logit scale for the score, the AUC and rates, the log "
            "scale for log loss, the cube root scale for observed to expected, and the plain scale otherwise. Skill "
            "has Fieller’s interval, and rates of independent, unweighted records have Wilson’s. The p-values here "
            "are two-sided and not adjusted for their number. They test the slope and observed to expected against "
            "1, and the others against 0. For the difference, observed to expected and the intercept, each is the "
            "larger of the t test’s and that of a tail test, which holds when events are rare. Where that changes the "
            "verdict, the interval is widened to agree."
        )
        found.append(Paragraph(text))
    return found


def _meaning(meaning: str, estimate: Estimate) -> str:
    return f"Undefined, because {estimate.why}" if estimate.why else meaning
