"""What the report was made from, and how to check it."""

from brier_report.presentation.blocks import Block, Bullets, Code, Facts, Heading, Paragraph
from brier_report.presentation.sections.evaluated import EvaluatedCohort

_MOST_INPUTS = 12
_COMMANDS = """\
brier-report verify .          # checksums, and the score recomputed exactly
brier-report verify . --rerun  # every figure, from the frozen records
python check.py                # the score, with Python's standard library alone"""


def blocks(cohort: EvaluatedCohort) -> list[Block]:
    manifest = cohort.manifest
    pairs = [
        (file.role.capitalize(), file.name + (f", {file.size:,} bytes, SHA-256 {file.sha256}" if file.sha256 else ""))
        for file in manifest.inputs[:_MOST_INPUTS]
    ]
    if len(manifest.inputs) > _MOST_INPUTS:
        pairs.append(("More inputs", f"manifest.json lists all {len(manifest.inputs):,} files."))
    if manifest.versions:
        pairs.append(("Versions", ", ".join(f"{name} {version}" for name, version in manifest.versions.items())))
    found: list[Block] = [Heading("Reproduce"), Facts(pairs)]
    if manifest.choices:
        found += [Paragraph("These choices were inferred from the files:"), Bullets(manifest.choices[:_MOST_INPUTS])]
    if manifest.template_sha256:
        text = (
            "The archive that holds this report needs nothing else. Run these in its folder. To rebuild it from the "
            "inputs, put its params.yaml where those paths hold and give that to brier-report run."
        )
        found += [Paragraph(text), Code(_COMMANDS)]
    return found
