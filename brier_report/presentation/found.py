"""Which of a cohort's findings to show where there is room for only a few, and their blocks."""

from collections.abc import Sequence

from brier_report.presentation.blocks import FindingItem, Findings
from brier_report.results import Finding, Verdict

_MOST_LEADING = 5

# The codes of the headline comparison, of which a report has one.
COMPARISONS: dict[str, Verdict | None] = {
    "beats_baseline": "lower",
    "worse_than_baseline": "higher",
    "no_clear_difference": "unclear",
    "too_few_events": None,
}


def leading(findings: Sequence[Finding]) -> list[Finding]:
    """The most serious few, in their order, and always the headline comparison."""
    by_claim = sorted(range(len(findings)), key=lambda place: findings[place].code not in COMPARISONS)
    return [findings[place] for place in sorted(by_claim[:_MOST_LEADING])]


def problems(findings: Sequence[Finding]) -> list[Finding]:
    return [each for each in findings if each.severity == "problem"]


def block(findings: Sequence[Finding], within: str = "") -> Findings:
    """`within` heads the section that shows them, to which none need lead."""
    items = []
    for each in findings:
        size = each.text.removeprefix(each.lead).strip()
        items.append(FindingItem(each.severity, each.lead, size, "" if each.section == within else each.section))
    return Findings(items)
