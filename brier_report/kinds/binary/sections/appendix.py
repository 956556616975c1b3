"""The specialist's statistics."""

from brier_report.base.text import counted, named
from brier_report.presentation.blocks import Block, Column, Heading, Paragraph, table_of
from brier_report.presentation.sections.evaluated import EvaluatedCohort
from brier_report.presentation.words import ABSENT, area, interval, p_value, ratio, score, signed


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
    names = [f"{name}\n{f'Undefined, because {e.why}' if e.why else meaning}" for name, meaning, e, _ in statistics]
    columns = [Column("Statistic", names, "l"), Column("Value", [write(each.value) for *_, each, write in statistics])]
    note = "results.json holds every figure at full precision, for every model."
    if cohort.has_intervals:
        note = f"A dash marks what is not given for that statistic. {note}"
        columns += [
            Column("Standard error", [score(each.se) for *_, each, _ in statistics]),
            Column(f"{cohort.level} interval", [interval(each, write) or ABSENT for *_, each, write in statistics]),
            Column("p-value", [p_value(each.p_value) for *_, each, _ in statistics]),
        ]
    found: list[Block] = [Heading("Appendix"), table_of(f"Statistics of {named(model.name)}", *columns, note=note)]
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
