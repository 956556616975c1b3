"""What the commands print. Users' text passes through `printable`, so it cannot drive the terminal."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from brier_report.errors import printable, quoted
from brier_report.results import Estimate, Results
from brier_report.statuses import REASONS
from brier_report.words import cohort_name, counted, interval, level_name, score, signed

if TYPE_CHECKING:
    from brier_report.archive.difference import Difference
    from brier_report.archive.verify import Verification
    from brier_report.pipeline.outcome import Run

_TYPEWRITER = str.maketrans({"−": "-", "–": "-", "“": '"', "”": '"', "’": "'", "…": "..."})


def _say(line: str, error: bool = False) -> None:
    print(printable(line.translate(_TYPEWRITER)), file=sys.stderr if error else sys.stdout)


def _columns(rows: Sequence[Sequence[str]], align: str) -> None:
    widths = [max(len(row[column]) for row in rows) for column in range(len(align))]
    for row in rows:
        cells = (
            cell.rjust(width) if side == "r" else cell.ljust(width)
            for cell, width, side in zip(row, widths, align, strict=True)
        )
        _say(("  " + "  ".join(cells)).rstrip())


def _scored(brier: Estimate, level: float) -> str:
    if brier.value is None:
        return "no score"
    span = interval(brier)
    return f"Brier score {score(brier.value)}" + (f" ({level_name(level)} interval {span})" if span else "")


def run(done: "Run", level: float) -> None:
    for cohort in done.cohorts:
        name, found = cohort_name(cohort.key), cohort.headline
        if cohort.state == "failed":
            _say(f"{name}: {' '.join(cohort.notices)}", error=True)
        if found is None or cohort.state == "not_run":
            continue
        baseline = (
            f"; baseline {quoted(found.baseline_name)} {score(found.baseline)}" if found.baseline is not None else ""
        )
        _say(f"{name}: {_scored(found.brier, level)} on {found.scored:,} of {cohort.records:,} records{baseline}")
        print(f"  {printable(str(cohort.path))}{' (unchanged)' if cohort.state == 'unchanged' else ''}")
        _say(f"  digest {cohort.digest}")
        for line in [
            *(
                f"Criterion {status.replace('_', ' ')}: {statistic}"
                for statistic, status in found.criteria
                if status != "met"
            ),
            *cohort.notices,
        ]:
            _say(f"  {line}")
    if small := sum(cohort.state == "too_small" for cohort in done.cohorts):
        _say(f"{counted(small, 'cohort')} below cohorts.min_records: in the index, with no archive.")
    for notice in done.notices:
        _say(notice)
    print(f"Open {printable(str(done.folder / 'index.html'))}")


def check(results: Results) -> None:
    _say(f"{counted(results.counts.records, 'record')}:")
    rows = [
        [
            f"{line.n:,}",
            line.status,
            REASONS[line.reason][1] if line.reason else "",
            ", ".join(key[:40] for key in line.ids[:3]) + (", ..." if line.ids and line.n > 3 else ""),
        ]
        for line in results.ledger
    ]
    _columns(rows, "rlll")
    if results.counts.unmatched_outcomes:
        _say(f"{counted(results.counts.unmatched_outcomes, 'outcome row')} with no forecast.")
    for model in results.models:
        _say(
            f"{model.name}: {_scored(model.brier, results.uncertainty.level)} on "
            f"{counted(results.counts.scored, 'record')}"
        )
    for baseline in results.models[0].baselines:
        if baseline.brier.value is not None:
            _say(
                f"Baseline {quoted(baseline.name)}: {score(baseline.brier.value)}, difference "
                f"{signed(baseline.difference.value)}"
            )
    for judged in results.criteria:
        _say(f"Criterion {judged.status.replace('_', ' ')}: {judged.statistic}")


def verify(found: Sequence["Verification"], rerun: bool) -> None:
    for each in found:
        print(f"{printable(str(each.path))}: {'verified' if each.ok else 'FAILED'}")
        lines = [f"digest {each.digest}", *each.checked] if each.ok else []
        lines += ["The method has changed, which is no damage:", *each.changed_method] if each.changed_method else []
        for line in lines:
            _say(f"  {line}")
        for fault in each.faults:
            _say(f"  {fault}")
    if failed := [each for each in found if not each.ok]:
        _say(
            f"{len(failed):,} of {counted(len(found), 'archive')} failed. In {failed[0].path}, {failed[0].faults[0]}.",
            error=True,
        )
        return
    _say("Taken as given: that the records are true to the inputs, the parameters, the history's rate and maps, the")
    _say("comparison with a previous run, and that the reports and the index show these results. Only a digest filed")
    _say(
        "elsewhere shows that an archive was not rewritten."
        + ("" if rerun else " Add --rerun to check the figures other than the score.")
    )


def diff(found: "Difference") -> None:
    from brier_report.change_words import part_ids, part_name, profile_rows, story

    change = found.change
    for line in story(change):
        _say(line)
    if change.parts:
        _columns(
            [
                [part_name(change, part), signed(part.value), counted(part.records, "record"), part_ids(part, 5)]
                for part in change.parts
            ],
            "lrrl",
        )
    elif change.old_profile:
        _columns([["", "Old", "New", "Change"], *profile_rows(change.old_profile, found.new_profile)], "lrrr")
