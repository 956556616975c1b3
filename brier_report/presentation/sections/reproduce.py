"""What the report was made from, and how to check it."""

from brier_report.evidence.manifest import Manifest
from brier_report.presentation.blocks import Block, Bullets, Code, Column, Heading, Paragraph, Table, table_of
from brier_report.presentation.evaluated import EvaluatedCohort

_MOST_INPUTS = 12
_COMMANDS = """\
brier-report verify .          # checksums, and the score recomputed exactly
brier-report verify . --rerun  # every figure, from the frozen records
python check.py                # the score, with Python's standard library alone"""


def blocks(cohort: EvaluatedCohort) -> list[Block]:
    manifest = cohort.manifest
    found: list[Block] = [Heading("Reproduce"), _inputs(manifest)]
    if manifest.choices:
        found += [Paragraph("These choices were inferred from the files:"), Bullets(manifest.choices[:_MOST_INPUTS])]
    if manifest.template_sha256:
        text = (
            "Run these in the archive’s folder. To rebuild it from the inputs, put its params.yaml where those paths "
            "hold and give that to brier-report run."
        )
        found += [Paragraph(text), Code(_COMMANDS)]
    return found


def _inputs(manifest: Manifest) -> Table:
    files, notes = manifest.inputs[:_MOST_INPUTS], []
    if len(manifest.inputs) > _MOST_INPUTS:
        notes.append(f"manifest.json lists all {len(manifest.inputs):,} files.")
    if manifest.versions:
        notes.append(f"Made with {', '.join(f'{name} {version}' for name, version in manifest.versions.items())}.")
    digests = [file.sha256 or "" for file in files]
    return table_of(
        "The inputs",
        Column("Input", [f"{file.role.capitalize()}: {file.name}" for file in files], "l"),
        Column("SHA-256", digests, "l") if any(digests) else None,
        note=" ".join(notes),
        sortable=False,
    )
