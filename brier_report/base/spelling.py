"""When two texts are the same spelling: of a name, a group or a label. Equal keys mean the same thing."""

import unicodedata
from collections.abc import Callable, Iterable

from brier_report.base.database import literal, reader, rows


def keys_of(texts: Iterable[str], rule: Callable[[str], str]) -> dict[str, str]:
    """Each text's key under `rule`, which is `group_key` or `label_key`."""
    listed = ", ".join(map(literal, set(texts)))
    with reader() as connection:
        return dict(rows(connection, f"SELECT text, {rule('text')} FROM unnest([{listed}]::VARCHAR[]) AS given(text)"))


def name_key(name: str) -> str:
    """What two spellings of one name, such as that of a column, a sheet or an event, have in common."""
    return " ".join(unicodedata.normalize("NFKC", name).replace("\ufeff", "").casefold().split())


def group_key(cell: str) -> str:
    """SQL for what spellings of one group share: case is ignored and 1.0 is 1, but 007 and 4.10 stay."""
    return rf"regexp_replace(lower(nfc_normalize({cell})), '^(-?\d+)[.,]00?$', '\1')"


def label_key(cell: str) -> str:
    """As `group_key`, and any two spellings of one decimal, such as 0.50 and 0,5, are one label."""
    number = f"try_cast(replace({cell}, ',', '.') AS DOUBLE)"
    return rf"""CASE WHEN regexp_full_match({cell}, '[-+]?\d*[.,]\d+([eE][-+]?\d+)?')
        THEN regexp_replace(({number} + 0)::VARCHAR, '\.0$', '') ELSE {group_key(cell)} END"""
