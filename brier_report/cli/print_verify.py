"""What `verify` prints."""

from collections.abc import Sequence

from brier_report.archive.verify import Verification
from brier_report.cli.terminal import say
from brier_report.errors import printable
from brier_report.words import counted


def verify(found: Sequence[Verification], rerun: bool) -> None:
    for each in found:
        print(f"{printable(str(each.path))}: {'verified' if each.ok else 'FAILED'}")
        lines = [f"digest {each.digest}", *each.checked] if each.ok else []
        lines += ["The method has changed, which is no damage:", *each.changed_method] if each.changed_method else []
        for line in lines:
            say(f"  {line}")
        for fault in each.faults:
            say(f"  {fault}")
    if failed := [each for each in found if not each.ok]:
        say(
            f"{len(failed):,} of {counted(len(found), 'archive')} failed. In {failed[0].path}, {failed[0].faults[0]}.",
            error=True,
        )
        return
    say("Taken as given: that the records are true to the inputs, the parameters, the history's rate and maps, the")
    say("comparison with a previous run, and that the reports and the index show these results. Only a digest filed")
    say(
        "elsewhere shows that an archive was not rewritten."
        + ("" if rerun else " Add --rerun to check the figures other than the score.")
    )
