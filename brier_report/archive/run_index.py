"""A run's index.html and summary.csv."""

import csv
import io
from collections.abc import Sequence

from brier_report.archive import layout
from brier_report.archive.load import read_manifest
from brier_report.archive.worksheet import inert_text
from brier_report.evidence.manifest import Brand
from brier_report.export import html
from brier_report.export.document import assemble
from brier_report.kinds import kind_of
from brier_report.params.schema import Params
from brier_report.presentation import index
from brier_report.presentation.blocks import as_data
from brier_report.presentation.found import problems
from brier_report.presentation.headline import CohortSummary
from brier_report.presentation.words import baseline_label, cohort_name
from brier_report.results import Finding

_COLUMNS = (
    *("folder", "cohort", "state", "records", "scored", "pending", "events", "prevalence", "brier", "brier_low"),
    *("brier_high", "baseline", "baseline_brier", "skill", "skill_low", "skill_high", "against_baseline"),
    *("observed_to_expected", "auc", "criteria", "digest"),
    *("verdict", "problems", "findings", "first_finding"),
)


def index_html(params: Params, cohorts: Sequence[CohortSummary], formats: Sequence[str]) -> bytes:
    report = next((layout.BY_FORMAT[name] for name in ("html", "pdf") if name in formats), layout.NOTEBOOK)
    blocks = index.blocks(params, kind_of(params).convention, cohorts, report, _brand(cohorts))
    return html.page(assemble([("", [as_data(block) for block in blocks])]), beside=[layout.SUMMARY]).encode()


def summary_csv(params: Params, cohorts: Sequence[CohortSummary]) -> bytes:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(_COLUMNS)
    for cohort, verdict in zip(cohorts, index.adjusted_verdicts(params, cohorts), strict=True):
        state = "reported" if cohort.headline else cohort.state  # the same for a first run and a repeat
        row: list[object] = [cohort.name, cohort_name(cohort.key), state, cohort.records]
        if found := cohort.headline:
            counts, baseline = found.counts, found.baseline
            row += [counts.scored, counts.pending, counts.events, found.prevalence.value]
            row += [found.brier.value, found.brier.low, found.brier.high]
            row += [baseline_label(baseline.name, baseline.kind), baseline.brier.value]
            row += [baseline.skill.value, baseline.skill.low, baseline.skill.high, verdict]
            row += [found.observed_to_expected.value, found.auc.value, found.criteria_status, cohort.digest]
            row += [found.verdict, *_findings(found.findings)]
        cells = [inert_text(cell) if isinstance(cell, str) else cell for cell in row]
        writer.writerow(cells + [None] * (len(_COLUMNS) - len(row)))
    return out.getvalue().encode()


def _findings(findings: Sequence[Finding]) -> list[object]:
    if not findings:
        return []
    return [len(problems(findings)), " ".join(each.code for each in findings), findings[0].text]


def _brand(cohorts: Sequence[CohortSummary]) -> Brand:
    """That of the first archive, so that the archives alone can rebuild the index."""
    return next((read_manifest(cohort.path).brand for cohort in cohorts if cohort.path), Brand())
