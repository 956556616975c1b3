"""What `diff` prints."""

from brier_report.archive.comparison import Difference
from brier_report.base.text import counted
from brier_report.cli.terminal import columns, say
from brier_report.presentation import change_words as words
from brier_report.presentation.words import signed


def diff(found: Difference) -> None:
    change = found.change
    for line in words.story(change):
        say(line)
    if change.parts:
        rows = [
            [words.part_name(change, part), signed(part.value), counted(part.records, "record"), words.part_ids(part)]
            for part in change.parts
        ]
        columns(rows, "lrrl")
    elif change.old_profile:
        columns([["", "Old", "New", "Change"], *words.profile_rows(change.old_profile, found.new_profile)], "lrrr")
    if newly := change.newly_scored:
        for line in words.newly_scored_story(newly, change.conventions):
            say(line)
        if rows := words.shift_rows(newly):
            columns([words.shift_header(newly), *rows], "lrrl")
