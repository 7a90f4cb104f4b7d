"""Counts, lists and quotes, as messages word them."""

from collections.abc import Sequence


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(names: Sequence[str], most: int = 8) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def printable(text: str) -> str:
    """On one line, and without what a terminal would obey or XML refuse."""
    return text if text.isprintable() else "".join(filter(str.isprintable, " ".join(text.split())))


def excerpt(source: str, width: int = 40) -> str:
    """The start of some text, on one line and with what cannot be seen spelt out."""
    shown = "".join(char if char.isprintable() else repr(char)[1:-1] for char in source[:width])
    return shown + "..." * (len(source) > width)
