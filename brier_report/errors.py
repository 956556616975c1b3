"""The refusal, and helpers that word one."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad parameters or input. Each line of the message is a cause or a mend."""

    def __init__(self, *lines: str) -> None:
        super().__init__("\n".join(line for line in lines if line))


class MissingColumnError(InputError):
    """A table lacks a column that the parameters name."""


def printable(text: str) -> str:
    """Spell out control and direction-override characters, which could drive a terminal or disguise a value."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in "\u00a0\u202f\u3000\u200c\u200d" else ascii(c)[1:-1] for c in text)


def quoted(value: object) -> str:
    text = str(value)
    return f'"{printable(text[:77])}..."' if len(text) > 80 else f'"{printable(text)}"'


def listed(values: Iterable[object], most: int = 12) -> str:
    items = list(values)
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(quoted, items[:most])) + more


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or nothing."""
    by_lower = {name.lower(): name for name in known}
    close = get_close_matches(word.lower(), by_lower, n=1, cutoff=0.6)
    return f" Did you mean {quoted(by_lower[close[0]])}?" if close else ""
