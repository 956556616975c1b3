"""Rival models against the first, on the same records."""

from brier_report.base.text import counted, joined, named
from brier_report.presentation.blocks import Block, Chart, Column, Figures, Heading, Paragraph, table_of
from brier_report.presentation.columns import estimates, figures
from brier_report.presentation.evaluated import EvaluatedCohort
from brier_report.presentation.figures import curves, groups
from brier_report.presentation.words import READINGS, against, area, signed, stacked
from brier_report.results import Estimate, Model

MOST_DRAWN = 10
_CLAIMS = {"lower": "The error is lower", "higher": "The error is higher", "unclear": "There is no clear difference"}


def blocks(cohort: EvaluatedCohort) -> list[Block]:
    models = cohort.results.models
    if len(models) < 2 or not cohort.has_score:
        return []
    of_one_event = [
        figures("AUC", [each.auc.value for each in models], area),
        _against_first("AUC minus the first’s", [each.auc_versus_first for each in models]),
    ]
    note = cohort.interval_note + "A lower score is better" + (", and a higher AUC." if cohort.has_event_rate else ".")
    if cohort.has_intervals and len(models) > 2:
        note += f" The last column allows for making {len(models) - 1} comparisons, and the intervals do not."
    return [
        Heading("Models"),
        Paragraph(
            f"{'Both' if len(models) == 2 else f'All {len(models)}'} models are scored on the same "
            f"{counted(cohort.results.counts.scored, 'record')}. {_findings(cohort)}"
        ),
        table_of(
            f"Each model against {named(cohort.model.name)}",
            Column("Model", [each.name for each in models], "l"),
            estimates("Brier score", [each.brier for each in models]),
            _against_first("Minus the first", [each.versus_first for each in models]),
            *(of_one_event if cohort.has_event_rate else []),
            Column("Against the first", ["Under review", *(READINGS[m.versus_first_verdict] for m in models[1:])], "l"),
            note=note,
        ),
        *map(Paragraph, _disagreement(models)),
        *(_figures(models) if cohort.has_intervals else []),
    ]


def _against_first(header: str, differences: list[Estimate | None]) -> Column | None:
    if not any(differences):
        return None
    cells = [stacked(each, signed, 0) if each else "" for each in differences]
    return Column(header, cells, values=[each.value if each else 0 for each in differences])


def _findings(cohort: EvaluatedCohort) -> str:
    if why_none := cohort.results.uncertainty.why_none:
        return f"With {why_none}, their order says nothing about other records."
    sentences = []
    for verdict, claim in _CLAIMS.items():
        names = [named(each.name) for each in cohort.results.models if each.versus_first_verdict == verdict]
        sentences += [f"{claim} for {joined(names)}."] if names else []
    return " ".join([f"Each is compared with {named(cohort.model.name)}, record by record.", *sentences])


def _disagreement(models: list[Model]) -> list[str]:
    """The clearest pair of which one has the better AUC and the other the better score."""
    standings = [(each, each.auc.value or 0, each.brier.value or 0) for each in models]
    pairs = [
        (min(auc - other_auc, brier - other_brier), sharper, other)
        for sharper, auc, brier in standings
        for other, other_auc, other_brier in standings
        if auc > other_auc + 1e-12 and brier > other_brier + 1e-12
    ]
    if not pairs:
        return []
    _, sharper, other = max(pairs, key=lambda pair: pair[0])
    miscalibration = against(sharper.mcb.value, other.mcb.value)
    cause = f"AUC ignores calibration, and its miscalibration is larger: {miscalibration}."
    if (sharper.mcb.value or 0) - (other.mcb.value or 0) < (other.dsc.value or 0) - (sharper.dsc.value or 0):
        cause = (
            "AUC counts pairs in the right order, while the score also weighs how far apart their event rates are: its "
            f"discrimination is {against(sharper.dsc.value, other.dsc.value)}, and its miscalibration {miscalibration}."
        )
    return [
        f"AUC and the Brier score rank the models differently here. {named(sharper.name)} has a higher AUC than "
        f"{named(other.name)} ({against(sharper.auc.value, other.auc.value, area)}) and yet a worse score. {cause}"
    ]


def _figures(models: list[Model]) -> list[Block]:
    drawn = [(each.name, each.curves) for each in models[:MOST_DRAWN] if each.curves]
    if not drawn:
        return []
    reach, floor = drawn[0][1].spread.x[-1], curves.log_floor(drawn[0][1])
    which = f"the first {MOST_DRAWN} models" if len(models) > MOST_DRAWN else "each model"
    steps = f" {curves.LOG_STEPS}" if floor else ""
    points = [(each.name, each.mcb.value or 0, each.dsc.value or 0) for each in models[:MOST_DRAWN]]
    charts = [
        Chart(
            "mcb_dsc",
            lambda: groups.mcb_dsc(points),
            "Up and to the left is better. Each grey line joins equal scores; on the dashed one, a model only "
            "matches the records’ own event rate.",
            f"Miscalibration against discrimination for {which}. The appendix has the values.",
        ),
        Chart(
            "murphy",
            lambda: curves.murphy([(name, each.murphy) for name, each in drawn], reach),
            "At each threshold, the lowest curve had the least costly errors, if that threshold "
            "reflects the real costs. Where curves cross, no model did best at every threshold.",
            f"Mean cost of errors at each threshold, for {which}.",
        ),
        Chart(
            "reliability_of_models",
            lambda: curves.against_diagonal(
                [(name, each.reliability) for name, each in drawn], *curves.RELIABILITY_AXES, reach, floor
            ),
            f"Calibration curves of {which}. Nearer the diagonal is better calibrated.{steps}",
            f"Observed event rate against forecast probability, for {which}.",
        ),
        Chart(
            "roc_of_models",
            lambda: curves.against_diagonal([(name, each.roc) for name, each in drawn if each.roc], *curves.ROC_AXES),
            f"ROC curves of {which}. Higher is a better order.",
            f"ROC curves of {which}. The table above has each AUC.",
        ),
    ]
    return [Figures(charts[:2]), Figures(charts[2:])]
