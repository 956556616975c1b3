"""What `verify` prints."""

from collections.abc import Sequence

from brier_report.archive.verification.verdict import Verification
from brier_report.base.text import printable
from brier_report.cli.terminal import say


def verify(found: Sequence[Verification], rerun: bool) -> None:
    for each in found:
        print(f"{printable(str(each.path))}: {'verified' if each.ok else 'FAILED'}")
        lines = [f"digest {each.digest}", *each.checked] if each.ok else []
        if each.ok and each.changed_method:
            figures = ", ".join(map(printable, each.changed_method))
            lines.append(f"not checked, because brier-report's method has changed since this archive: {figures}")
        for line in lines:
            say(f"  {line}")
        for what in each.not_checked if each.ok else []:
            say(f"  not checked: {what}")
        for fault in each.faults:
            say(f"  {fault}")
    if failed := [each for each in found if not each.ok]:
        say(f"{len(failed):,} of {len(found):,} failed. In {failed[0].path}, {failed[0].faults[0]}.", error=True)
        return
    if not rerun:
        say("Add --rerun to check the other figures and the reports. Without it, only their checksums are checked.")
    say(
        "Taken as given: records.parquet, params.yaml and manifest.json, which holds the fit to history and the "
        "comparison with a previous run. Only a digest filed elsewhere shows that these were not rewritten."
    )
