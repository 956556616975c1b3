"""Users' text and counts, as messages and sentences give them."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches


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


_SMALL_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def counted(number: int, noun: str, spelt: bool = False) -> str:
    figure = _SMALL_NUMBERS[number] if spelt and number < len(_SMALL_NUMBERS) else f"{number:,}"
    return f"{figure} {noun}{'' if number == 1 else 's'}"


def are(number: int, noun: str) -> str:
    return f"{counted(number, noun)} {'is' if number == 1 else 'are'}"


def named(text: str) -> str:
    return f"“{text}”"


def joined(items: Sequence[str], last: str = "and", most: int = 12) -> str:
    shown = list(items) if len(items) <= most else [*items[:most], f"{len(items) - most:,} more"]
    return f" {last} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "?", "!")) else ".")
