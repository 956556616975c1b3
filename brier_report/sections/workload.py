"""How many events the forecasts expected, and how many the pending records should bring."""

from brier_report.blocks import Block, Heading, Paragraph, Table
from brier_report.sections.subject import Subject
from brier_report.words import ABSENT, amount, counted, interval, named


def blocks(subject: Subject) -> list[Block]:
    results, model = subject.results, subject.model
    if not results.pending and not subject.has_intervals:
        return []
    weighted = results.uncertainty.weighted
    found: list[Block] = [Heading("Expected workload")]
    if subject.has_score:
        observed = amount(results.observed_events) if weighted else f"{results.counts.events:,}"
        found.append(
            Paragraph(
                "Adding up probabilities gives the number of events to expect. On the scored records the forecasts "
                f"expected {amount(model.expected_events.value)}, against {observed} "
                f"observed{', both weighted' * weighted}."
            )
        )
    if not results.pending:
        return found
    coming, ratio = model.expected_pending_events, model.observed_to_expected
    text = (
        f"The {counted(results.counts.pending, 'pending record')} should bring "
        f"{amount(coming.value)}{' weighted' * weighted} events"
    )
    if coming.low is not None:
        text += f", with a {subject.level} range of {interval(coming, amount)}"
        text += (
            " (widened by any dependence among the scored records)" if results.uncertainty.kind != "independent" else ""
        )
    text += ", if the forecasts are calibrated."
    if ratio.low is not None and ratio.high is not None and not ratio.low <= 1 <= ratio.high:
        text += (
            " On the scored records they were too "
            f"{'low, so expect more' if ratio.low > 1 else 'high, so expect fewer'}."
        )
    found.append(
        Paragraph(
            text
            + (" This includes events that have already occurred in open windows." if subject.params.has_window else "")
        )
    )
    for column in dict.fromkeys(line.column for line in results.workload):
        ranged = coming.low is not None
        rows = [
            [
                line.value,
                f"{line.pending:,}",
                amount(line.expected.value),
                *[interval(line.expected, amount) or ABSENT] * ranged,
            ]
            for line in results.workload
            if line.column == column
        ]
        header = [column or "Window ends", "Pending", "Expected events", *[f"{subject.level} range"] * ranged]
        caption = f"Expected events by {named(column) if column else 'when the window ends'}"
        found.append(Table(caption, header, "lrrr"[: len(header)], rows))
    return found
