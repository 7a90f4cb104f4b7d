"""Paragraphs, whether a text is hard-wrapped or keeps each one on a line."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from scant.text.offsets import Range

# A byte order mark counts as an offset in brat, but it is no part of any sentence.
_BLANK = "\ufeff \t\r\n"
_CLOSES_A_PARAGRAPH = frozenset(".!?…:\"'”’“»«)]_*—")
_TITLES = ("Mr.", "Mrs.", "Dr.", "St.")

_BLANK_LINE = re.compile(r"\n[^\S\n]*\n\s*")
_INDENTED_LINE = re.compile(r"\n(?:\t|  )\s*(?![\sa-z])")
_ANY_LINE = re.compile(r"\n(?:[^\S\n]*\n|(?![^\S\n]*[a-z]))\s*")
_NEWLINE = re.compile(r"\n")


def split_paragraphs(text: str) -> Iterator[Range]:
    """Yield each paragraph's offsets, without the white space around it."""
    text = _with_line_feeds(text)
    return _between(_paragraph_break(text).finditer(text), text)


def split_lines(text: str) -> Iterator[Range]:
    """Yield the offsets of each line that holds anything, without the white space around it."""
    return _between(_NEWLINE.finditer(_with_line_feeds(text)), text)


def trim(text: str, start: int, end: int) -> Range:
    """Shrink a range past the white space at its edges. A blank range comes back empty."""
    piece = text[start:end]
    rest = past_blanks(piece)
    start += len(piece) - len(rest)
    return start, start + len(rest.rstrip())


def past_blanks(piece: str) -> str:
    """What is left after the white space and byte order marks at the start."""
    return piece.lstrip().lstrip(_BLANK)


def _with_line_feeds(text: str) -> str:
    """An old Mac text ends its lines in CR alone. The offsets stay as they are."""
    return text if "\n" in text else text.replace("\r", "\n")


def _between(breaks: Iterable[re.Match[str]], text: str) -> Iterator[Range]:
    position = 0
    for found in breaks:
        start, end = trim(text, position, found.start())
        if start < end:
            yield start, end
        position = found.end()
    start, end = trim(text, position, len(text))
    if start < end:
        yield start, end


def _paragraph_break(text: str) -> re.Pattern[str]:
    """Choose by layout: wrapped lines mostly stop in mid-sentence, and whole paragraphs mostly do not."""
    lines = [line.rstrip() for line in text.rstrip().split("\n")]
    endings = [line for line, following in pairwise(lines) if line and following]
    closed = sum(line[-1] in _CLOSES_A_PARAGRAPH and not line.endswith(_TITLES) for line in endings)
    blocks = len(lines) - lines.count("") - len(endings)
    if 2 * closed >= len(endings) > 2 * (blocks - 1):
        return _ANY_LINE
    indented = sum(line.startswith(("\t", "  ")) for line in lines)
    if lines.count("") < indented < len(endings) / 2:
        return re.compile(f"{_BLANK_LINE.pattern}|{_INDENTED_LINE.pattern}")
    return _BLANK_LINE
