"""Which sentences tell the story, and what the others are."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import Literal

from scant.text.chapters import Contents
from scant.text.headings import parse, read_lines
from scant.text.offsets import Range

Role = Literal["prose", "heading", "note", "front-matter", "back-matter"]
"""A scene-break mark is a `heading` too. A `note` interrupts the story without dividing it."""

_LONGEST_MARK = 80  # characters
_BREAK_MARK = re.compile(r"(?:[^\w\"'“”‘’«»?!]|_)+|[-~ ]*[oO0]{3}[-~ ]*")
_IMPRINT = re.compile(
    r"(?:(?i:by) [A-Z][\w.]*(?: [A-Z][\w.]*){0,3}$|Copyright\b|©|All rights reserved|ISBN\b)"
)
_ELLIPSIS = re.compile(r"\.{1,4}|…")


def assign_roles(
    text: str, contents: Contents, paragraphs: Sequence[Range], sentences: Sequence[Range]
) -> list[Role]:
    """A sentence takes the role of the place where it ends."""
    part_ends = [part.end for part in contents.parts]
    paragraph_starts = [start for start, _ in paragraphs]
    roles: list[Role] = []
    on_title_page = bool(contents.chapters) and not contents.chapters[0].heading
    for _, end in sentences:
        part = contents.parts[bisect_right(part_ends, end - 1)]
        start, stop = paragraphs[bisect_right(paragraph_starts, end - 1) - 1]
        if part.kind != "chapter":
            roles.append("front-matter" if part.kind == "front" else "back-matter")
        elif (
            on_title_page := on_title_page
            and stop < paragraphs[-1][1]
            and _is_on_title_page(text[start:stop])
        ):
            roles.append("front-matter")
        elif end <= part.body or (stop - start <= _LONGEST_MARK and _divides(text[start:stop])):
            roles.append("heading")
        else:
            roles.append("prose")
    return roles


def _divides(paragraph: str) -> bool:
    """Whether it is a scene-break mark, or a heading below the level of chapters."""
    if _BREAK_MARK.fullmatch(paragraph):
        return not _ELLIPSIS.fullmatch(paragraph)
    lines = read_lines(paragraph, 0, len(paragraph))
    heading = parse(lines, 0) if len(lines) == 1 else None
    if heading is None:
        return False
    if heading.role == "numeral":
        return paragraph.isupper() or (heading.style != "word" and not heading.title)
    is_label = heading.role in ("chapter", "part", "episode") or heading.style in ("end", "finis")
    return is_label or paragraph.startswith("#")


def _is_on_title_page(paragraph: str) -> bool:
    """A title, byline, dedication or copyright line: short, and not ended as a sentence is."""
    words = paragraph.strip("_*")
    if len(words) > 3 * _LONGEST_MARK or words.startswith(tuple("\"'“‘")):
        return False
    is_unended = words[-1:].isalnum() and len(words) <= _LONGEST_MARK
    return is_unended or words.isupper() or _IMPRINT.match(words) is not None
