"""The ledger: what became of every record, and what the unscored ones could still do to the score."""

from brier_report.base.text import are, counted, joined, named, sentence
from brier_report.evidence.statuses import REASONS
from brier_report.presentation.blocks import Block, Bullets, Column, Heading, Paragraph, Table, table_of
from brier_report.presentation.evaluated import EvaluatedCohort
from brier_report.presentation.words import any_of, percent, score
from brier_report.results import LedgerLine

# What records.html calls the reason of a scored record that needs none, in its address and in words.
KNOWN, KNOWN_WORDS = "outcome_known", "the outcome is known"

_IDS_IN_LEDGER = 2
_FILES_NAMED = 5
_RUN_COUNTS = {
    "outside_where": "forecast rows outside the filter",
    "issued_after_as_of": "forecasts issued after the cut-off",
    "issued_after_outcome": "forecasts made once the outcome was settled",
    "repeated_forecasts": "repeated forecast rows, counted once",
    "replaced_forecasts": "forecasts replaced by the one that counts",
    "outcomes_outside_where": "outcome rows outside the filter",
    "versions_after_as_of": "outcome versions dated after the cut-off",
    "outcomes_after_as_of": "outcome rows dated after the cut-off",
    "repeated_outcomes": "repeated outcome rows, counted once",
    "replaced_outcomes": "outcome rows replaced by the one that counts",
    "unmatched_outcomes": "outcome rows with no forecast",
}


def blocks(cohort: EvaluatedCohort) -> list[Block]:
    results, counts = cohort.results, cohort.results.counts
    found: list[Block] = [
        Heading("Records"),
        Paragraph(
            "Each record has one status. Only scored records enter the score: an unknown outcome is never taken as 0."
        ),
        _ledger(cohort),
    ]
    if text := " ".join(filter(None, [_pending(cohort), _bounds(cohort), _adjustments(cohort)])):
        found.append(Paragraph(text))
    if counts.invalid:
        found.append(_invalid(cohort))
    if any(each.coverage.n > counts.scored for each in results.models):
        rows = [
            [each.name, f"{each.coverage.n:,}", score(each.coverage.brier.value), score(each.brier.value)]
            for each in results.models
        ]
        header = ["Model", "Its own records", "Score on those", f"Score on the common {counts.scored:,}"]
        note = "Scores on different records cannot be compared. The rest of this report uses the common records."
        found.append(Table("Each model’s coverage", header, "lrrr", rows, note))
    if aside := _set_aside(cohort):
        found += [Paragraph("In the input files as a whole, these rows did not become records:"), Bullets(aside)]
    return found


def _invalid(cohort: EvaluatedCohort) -> Table:
    total = cohort.results.counts.invalid
    faults = [
        [record, _reason(cohort, line), detail or ""]
        for line in cohort.results.ledger
        if line.status == "invalid"
        for record, detail in zip(line.ids, line.details, strict=True)
    ]
    caption = "Invalid records" + (f": {len(faults)} of {total:,}" if len(faults) < total else "")
    header = ["Id" if cohort.manifest.has_ids else "Row", "Fault", "As written"]
    return Table(caption, header, "lll", faults, lists_records=True)


def _set_aside(cohort: EvaluatedCohort) -> list[str]:
    counts, files = cohort.manifest.run_counts, cohort.manifest.passed_over
    lines = [
        f"{words.capitalize()}: {count:,}" for name, words in _RUN_COUNTS.items() if (count := getattr(counts, name))
    ]
    places = [
        f"{each.file}, {'line' if each.count == 1 else 'lines'} {', '.join(map(str, each.lines))}"
        + (", …" if each.count > len(each.lines) else "")
        for each in files[:_FILES_NAMED]
    ]
    if others := sum(each.count for each in files) or counts.other_lines:
        where = "; ".join(places + (["…"] if len(files) > _FILES_NAMED else []))
        lines.append(f"Titles, notes, totals and repeated headers: {others:,}" + (f" ({where})" if where else ""))
    return lines


def _ledger(cohort: EvaluatedCohort) -> Table:
    lines, total = cohort.results.ledger, cohort.results.counts.records
    ids, sizes = [_examples(line) for line in lines], [line.n for line in lines]
    return table_of(
        "The ledger",
        Column("Status", [line.status.replace("_", " ").capitalize() for line in lines], "l", footer="Total"),
        Column("Reason", [_reason(cohort, line) for line in lines], "l"),
        Column("Records", [f"{line.n:,}" for line in lines], footer=f"{total:,}", values=sizes),
        Column("Share", [percent(line.n / total) for line in lines], footer=percent(1), values=sizes),
        Column("Ids" if cohort.manifest.has_ids else "Rows", ids, "l") if any(ids) else None,
        note="worksheet.csv lists every record with its status.",
        links=[_to_records(line, lines) for line in lines],
    )


def _to_records(line: LedgerLine, ledger: list[LedgerLine]) -> str:
    link = f"records.html#status={line.status}"
    shares_status = sum(each.status == line.status for each in ledger) > 1
    return f"{link}&reason={line.reason or KNOWN}" if shares_status else link


def _examples(line: LedgerLine) -> str:
    if line.status == "scored":
        return ""
    return ", ".join(line.ids[:_IDS_IN_LEDGER]) + (", …" if line.n > _IDS_IN_LEDGER else "")


def _reason(cohort: EvaluatedCohort, line: LedgerLine) -> str:
    if line.status == "void" and cohort.params.event.void:
        return f"The outcome is {any_of(cohort.params.event.void)}, which is never scored"
    return (REASONS[line.reason][1] if line.reason else KNOWN_WORDS).capitalize()


def _pending(cohort: EvaluatedCohort) -> str:
    results, profile, timing = cohort.results, cohort.results.pending, cohort.results.timing
    if not profile:
        return ""
    text = f"{are(results.counts.pending, 'record')} pending, with a mean forecast of {percent(profile.mean_forecast)}"
    text += f" against {percent(cohort.model.mean_forecast.value)} for the scored ones." if cohort.has_score else "."
    if profile.column:
        text += (
            f" Their mix differs most in {profile.column} {named(profile.value or '')}: "
            f"{percent(profile.pending_share)} of pending records, and {percent(profile.scored_share)} of scored ones."
        )
    if timing.first_maturity:
        same = timing.first_maturity == timing.last_maturity
        text += f" Their windows end {'on' if same else f'from {timing.first_maturity} to'} {timing.last_maturity}."
    return text


def _bounds(cohort: EvaluatedCohort) -> str:
    counts, pending, void = cohort.results.counts, cohort.model.pending_bounds, cohort.model.pending_and_void_bounds
    sentences = []
    if counts.pending and pending.low is not None:
        sentences.append(
            "Once every pending record is scored, whatever its outcome, the score will lie between "
            f"{score(pending.low)} and {score(pending.high)}."
        )
    if counts.void and void.low is not None:
        sentences.append(
            f"If the {counted(counts.void, 'void record')} had been scored too, it could lie between "
            f"{score(void.low)} and {score(void.high)}."
        )
    return " ".join(sentences)


def _adjustments(cohort: EvaluatedCohort) -> str:
    counts, parts = cohort.results.counts, []
    if counts.rounded:
        parts.append(
            f"{counted(counts.rounded, 'record')} had a probability within 10⁻⁹ outside 0 to 1, moved to that end"
        )
    if counts.zero_weight:
        parts.append(f"{are(counts.zero_weight, 'scored record')} of weight 0, and in no statistic")
    return sentence(joined(parts)) if parts else ""
