"""Why the score differs from the previous run's."""

from brier_report.evidence.manifest import Profile
from brier_report.presentation import change_words as words
from brier_report.presentation.blocks import Block, Chart, Figures, Heading, Paragraph, Table
from brier_report.presentation.evaluated import EvaluatedCohort
from brier_report.presentation.figures import groups
from brier_report.presentation.words import score, signed

_ORDER = (
    "The parts are taken in this order, each on top of those before, and add up exactly. Convention: the event, "
    "horizon, rubric, labels, scale or weights. Population: records that came or went. New outcomes: records that "
    "were still open. A better or a worse model can show in those two, as well as in revised forecasts."
)


def blocks(cohort: EvaluatedCohort) -> list[Block]:
    change = cohort.manifest.change
    if change is None:
        why = cohort.manifest.no_change_because
        return [Heading("What changed"), Paragraph(f"There is nothing to compare with, because {why}.")] if why else []
    found: list[Block] = [Heading("What changed"), Paragraph(" ".join(words.story(change)))]
    if newly := change.newly_scored:
        found.append(Paragraph(" ".join(words.newly_scored_story(newly, change.conventions))))
        if rows := words.shift_rows(newly):
            note = (
                f"Skill is against each side’s own event rate. The tests share the {cohort.level} level. Each side’s "
                "weights and dependence are allowed for, and the two sides are taken as independent of each other."
            )
            header = words.shift_header(newly)
            found.append(Table("The later records against the earlier ones", header, "lrrl", rows, note))
    if change.parts and not any(part.value or part.records for part in change.parts):
        found.append(Paragraph("No part of the score changed."))
    elif change.parts and change.old is not None and change.new is not None:
        start, ends = change.old, (score(change.old), score(change.new))
        steps = [(words.part_name(change, part), part.value, signed(part.value)) for part in change.parts]
        chart = Chart(
            "waterfall",
            lambda: groups.waterfall(start, steps, ends),
            "From the earlier score to this one. A bar that steps down lowered the score. The axis does not start at "
            "zero.",
            "Waterfall of the change in score. The table below has the values.",
        )
        rows = [
            [words.part_name(change, part), signed(part.value), f"{part.records:,}", words.part_ids(part)]
            for part in change.parts
        ]
        total = ["Total", signed(change.new - change.old), "", ""]
        if any(part.value for part in change.parts):
            found.append(Figures([chart]))
        header = ["Part", "Change", "Records", "Ids"]
        found.append(Table("The parts of the change", header, "lrrl", rows, _ORDER, total, sortable=False))
    elif change.old_profile:
        rows = words.profile_rows(change.old_profile, Profile.of(cohort.results))
        found.append(Table("The two runs side by side", ["Figure", "Earlier", "Now", "Change"], "lrrr", rows))
    return [*found, Paragraph(f"The earlier archive’s digest is {change.old_digest}.")]
