"""The specialist's statistics."""

from brier_report.base.text import counted, named
from brier_report.presentation.blocks import Block, Column, Heading, Table, table_of
from brier_report.presentation.columns import figures
from brier_report.presentation.evaluated import EvaluatedCohort
from brier_report.presentation.words import ABSENT, area, interval, p_value, ratio, score, signed
from brier_report.results import Model


def blocks(cohort: EvaluatedCohort) -> list[Block]:
    if not cohort.has_score:
        return []
    model, results = cohort.model, cohort.results
    statistics = [
        ("Brier score", "Mean squared error", model.brier, score),
        ("Difference", "From the baseline, paired", cohort.headline.difference, signed),
        ("Skill", "1 − score ÷ the baseline’s", cohort.headline.skill, score),
        ("Log loss", "Punishes confident errors", model.log_loss, score),
        ("AUC", "Pairs in order; ties count half", model.auc, area),
        ("Average precision", "Mean precision at each event", model.average_precision, area),
        ("Observed to expected", "Event rate ÷ mean forecast", model.observed_to_expected, area),
        ("Calibration slope", "On the forecast’s log odds", model.slope, area),
        ("Calibration intercept", "With the slope fixed at 1", model.intercept, area),
        ("Spiegelhalter’s z", "Near 0 if calibrated", model.spiegelhalter_z, ratio),
        ("ECE", "Mean gap over the bands", model.ece, score),
        ("ICI", "Mean gap from a smooth curve", model.ici, score),
    ]
    meanings = [f"Undefined, because {each.why}" if each.why else meaning for _, meaning, each, _ in statistics]
    columns = [
        Column("Statistic", [name for name, *_ in statistics], "l"),
        Column("Meaning", meanings, "l"),
        Column("Value", [write(each.value) for *_, each, write in statistics]),
    ]
    note = "results.json holds every figure at full precision, for every model."
    if cohort.has_intervals:
        note = f"A dash marks what is not given. {note}"
        columns += [
            Column("Standard error", [score(each.se) for *_, each, _ in statistics]),
            Column(f"{cohort.level} interval", [interval(each, write) or ABSENT for *_, each, write in statistics]),
            Column("p-value", [p_value(each.p_value) for *_, each, _ in statistics]),
        ]
    if freedom := results.uncertainty.degrees_of_freedom:
        note += (
            " Standard errors come from influence functions, and intervals use Student’s t on at most "
            f"{counted(freedom, 'degree')} of freedom. The p-values are two-sided and not adjusted for their number: "
            "they test the slope and observed to expected against 1, and the others against 0. Verdicts on several "
            "groups or models use Holm’s adjustment."
        )
    table = table_of(f"Statistics of {named(model.name)}", *columns, note=note, sortable=False)
    return [Heading("Appendix"), table, *([_parts(results.models)] if len(results.models) > 1 else [])]


def _parts(models: list[Model]) -> Table:
    return table_of(
        "The parts of each model’s score",
        Column("Model", [each.name for each in models], "l"),
        figures("Miscalibration (MCB)", [each.mcb.value for each in models]),
        figures("Discrimination (DSC)", [each.dsc.value for each in models]),
        note="The score is MCB − DSC, plus the score of the records’ own event rate.",
    )
