"""A text as the lines that hold anything, each with the space above it."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from scant.text.offsets import Range

DASHES = "\u2013\u2014-"
QUOTES = ("'", '"', "\u2018", "\u201c")
ORNAMENTS = f" _*#=~[]\ufeff{DASHES}"

_LINE = re.compile(r"(\ufeff?[^\S\r\n]*)([^\r\n]*)(?:\r?\r?\n|\r|\Z)")
_MINOR = ("with", "from", "into", "upon", "over", "that", "under", "about", "between", "without")
_LONGEST_TITLE = 6  # lines


class TextLine(NamedTuple):
    start: int
    text: str  # stripped
    indented: bool
    gap: int  # blank lines above
    opens: bool  # a paragraph, which not every text does with a blank line
    position: int  # words above: unlike an offset, the same whatever the line endings


def read_lines(text: str, start: int, end: int, paragraphs: Iterable[Range] = ()) -> list[TextLine]:
    lines = []
    openings = {first for first, _ in paragraphs}
    gap, position = 4, 0  # the top of a text sets a line off as well as any number of blank lines
    for match in _LINE.finditer(text, start, end):
        indent, raw = match.groups()
        if raw:
            opens = gap > 0 or match.start(2) in openings
            lines.append(TextLine(match.start(), raw.rstrip(), indent[-1:].isspace(), gap, opens, position))
            gap, position = 0, position + len(raw.split())
        else:
            gap += 1
    return lines


def plain(line: str) -> str:
    """The line without its ornaments, emphasis marks and extra spaces."""
    return " ".join(line.replace("_", "").split()).strip(ORNAMENTS)


def unquoted(title: str) -> str:
    return title.strip("\"'“”‘’!")


def short_paragraph(lines: Sequence[TextLine], first: int) -> Sequence[TextLine]:
    """The lines from `first` to the end of their paragraph; none if they are too many for a title."""
    for end in range(first + 1, first + _LONGEST_TITLE + 1):
        if end == len(lines) or lines[end].opens:
            return lines[first:end]
    return []


def is_title(text: str) -> bool:
    """Whether plain words are written as a title is, and not as a sentence."""
    if text.endswith((",", ":", ";")):
        return False
    if text.isupper():
        return True
    long_words = [word for word in text.split() if len(word) > 4]
    capitalised = text[:1].isupper() and sum(word[0].islower() for word in long_words) * 3 <= len(long_words)
    return capitalised and not text.endswith((".", "!", '"', "\u201d", "\u2026"))


def is_strict_title(text: str) -> bool:
    """Whether they are a title even among short lines of the story, such as "What now?"."""
    has_small_word = any(len(word) > 3 and word.islower() and word not in _MINOR for word in text.split())
    return is_title(text) and not has_small_word and (text.isupper() or not text.endswith("?"))
