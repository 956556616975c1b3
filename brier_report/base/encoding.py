"""Bytes to text, for parameter files and tables alike."""


def encoding_of(sample: bytes) -> str:
    """The encoding of text as editors and spreadsheets save it."""
    from bs4.dammit import UnicodeDammit

    return UnicodeDammit(sample, user_encodings=["utf-8", "windows-1252"]).original_encoding or "utf-8"
