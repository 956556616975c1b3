"""What `diff` prints."""

from brier_report.archive.difference import Difference
from brier_report.base.text import counted
from brier_report.cli.terminal import columns, say
from brier_report.presentation import change_words
from brier_report.presentation.change_words import newly_scored_story, part_ids, part_name, profile_rows, story
from brier_report.presentation.words import signed


def diff(found: Difference) -> None:
    change = found.change
    for line in story(change):
        say(line)
    if change.parts:
        columns(
            [
                [part_name(change, part), signed(part.value), counted(part.records, "record"), part_ids(part, 5)]
                for part in change.parts
            ],
            "lrrl",
        )
    elif change.old_profile:
        columns([["", "Old", "New", "Change"], *profile_rows(change.old_profile, found.new_profile)], "lrrr")
    if newly := change.newly_scored:
        for line in newly_scored_story(newly, change.conventions):
            say(line)
        if rows := change_words.rows(newly):
            columns([change_words.header(newly), *rows], "lrrl")
