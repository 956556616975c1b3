"""The SQL rules for "the same spelling", applied to a few texts in Python."""

from collections.abc import Callable, Iterable

from brier_report.database import literal, reader, rows


def keys_of(texts: Iterable[str], rule: Callable[[str], str]) -> dict[str, str]:
    """Each text's key under `rule`, which is `group_key` or `label_key`."""
    listed = ", ".join(map(literal, set(texts)))
    with reader() as connection:
        return dict(rows(connection, f"SELECT text, {rule('text')} FROM unnest([{listed}]::VARCHAR[]) AS given(text)"))
