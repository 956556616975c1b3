"""What the index opens with: the whole population's findings, and the cohorts that need attention."""

from collections.abc import Sequence

from brier_report.base.text import counted
from brier_report.presentation import found
from brier_report.presentation.blocks import Block, Column, Heading, Paragraph, table_of
from brier_report.presentation.headline import CohortSummary
from brier_report.presentation.words import level_name

_MOST_LISTED = 10


def needs_attention(cohort: CohortSummary) -> bool:
    return cohort.state == "failed" or bool(cohort.headline and found.problems(cohort.headline.findings))


def blocks(cohorts: Sequence[CohortSummary], report: str, level: float) -> list[Block]:
    whole, *parts = cohorts
    listed: list[Block] = [Heading("What needs attention")]
    if whole.headline and whole.headline.findings:
        listed += [Paragraph("In all the records together:")] if parts else []
        shown = found.leading(whole.headline.findings)
        listed.append(found.block(shown))
        if more := len(whole.headline.findings) - len(shown):
            listed.append(Paragraph(f"Their report has {counted(more, 'more finding')}."))
    elif whole.state == "failed":
        listed.append(Paragraph("The report on all the records failed."))
    reported = [each for each in parts if (each.headline and each.headline.findings) or each.state == "failed"]
    if reported:
        listed += _of_cohorts(reported, report, level)
    return listed if len(listed) > 1 else []


def _of_cohorts(cohorts: Sequence[CohortSummary], report: str, level: float) -> list[Block]:
    troubled = sorted(filter(needs_attention, cohorts), key=_urgency)
    if not troubled:
        return [Paragraph("No cohort’s own report finds a problem. That does not show that there is none.")]
    shown = troubled[:_MOST_LISTED]
    caption = (
        f"{len(troubled):,} of {counted(len(cohorts), 'cohort')} {'needs' if len(troubled) == 1 else 'need'} attention"
    )
    note = _chance(troubled, level)
    if len(shown) < len(troubled):
        note = f"These are the first {len(shown)}. The table of reports marks them all. {note}".strip()
    labels = Column("Cohort", [each.label for each in shown], "l")
    worst = Column("The worst problem", [_worst(each) for each in shown], "l")
    return [table_of(caption, labels, worst, note=note, links=[each.link(report) for each in shown], sortable=False)]


def _chance(troubled: Sequence[CohortSummary], level: float) -> str:
    """Only the tests have a known error rate. A criterion or a failure can list any share of sound cohorts."""
    problems = [each for cohort in troubled if cohort.headline for each in found.problems(cohort.headline.findings)]
    sentences = []
    if any(each.criterion is None for each in problems):
        share = level_name(1 - level)
        sentences.append(
            f"Each report is tested by itself, so the tests list up to {share} of sound cohorts by chance."
        )
    if any(each.criterion is not None for each in problems):
        sentences.append("There is no limit to how many sound cohorts can miss a criterion by chance.")
    return " ".join(sentences)


def _urgency(cohort: CohortSummary) -> tuple[bool, bool, int, int]:
    """Failed reports, then unmet criteria, then the most problems, then the most records."""
    if cohort.headline is None:
        return False, False, 0, 0
    problems = found.problems(cohort.headline.findings)
    return True, cohort.headline.criteria_status != "not_met", -len(problems), -cohort.records


def _worst(cohort: CohortSummary) -> str:
    if cohort.headline is None:
        return "The report failed."
    first, *others = found.problems(cohort.headline.findings)
    return first.text + (f"\nand {counted(len(others), 'more problem')}" if others else "")
