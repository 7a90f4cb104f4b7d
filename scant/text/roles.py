"""Which sentences tell the story, and what the others are."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import Literal

from scant.text.contents import Chapter, Contents
from scant.text.headings import LONGEST_HEADING, Heading, parse
from scant.text.lines import read_lines
from scant.text.notes import find_notes
from scant.text.offsets import Range
from scant.text.paragraphs import trim

Role = Literal["prose", "heading", "note", "front-matter", "back-matter"]
"""A scene-break mark is a `heading` too. A `note` interrupts the story without dividing it."""

_Stretch = tuple[int, int, Role]

_LONGEST_SUBHEADING = 80  # characters
_LONGEST_ASIDE = 2000  # characters, from a label such as "Author's Note" to the end of its chapter
_BREAK_MARK = re.compile(
    r"""(?:[^\w"'“”‘’«»?!]|_)+"""
    r"|[^\w\"'“‘.]*(?:[xXoO0](?:[^\w,.!?]{0,3}[xXoO0]){2,}|(?<=[-~*=])\ ?[xXoO0]\ ?(?=[-~*=])"
    r"|(?i:(?:scene|line|page|section)\ ?break)|<hr\ ?/?>)[^\w\"'”’.,!?…]*"
)
_ELLIPSIS = re.compile(r"\.{1,4}|…")
_WORD = re.compile(r"[^\W_]")


def assign_roles(
    text: str, contents: Contents, paragraphs: Sequence[Range], sentences: Sequence[Range]
) -> list[Role]:
    """A sentence with any of the story in it is prose. Another takes the role of the place where it ends."""
    stretches = list(_stretches(text, contents, paragraphs))
    starts, ends = [start for start, _, _ in stretches], [end for _, end, _ in stretches]
    roles: list[Role] = []
    for start, end in sentences:
        first, last = bisect_right(ends, start), bisect_left(starts, end) - 1
        role = stretches[last][2] if last >= 0 else "prose"
        if first < last and any(
            kind == "prose" and _WORD.search(text, max(a, start), min(b, end))
            for a, b, kind in stretches[first : last + 1]
        ):
            role = "prose"
        elif first < last and role == "prose":
            role = stretches[last - 1][2]  # only a full stop or a quotation mark is left after a tag
        roles.append(role)
    return roles


def _stretches(text: str, contents: Contents, paragraphs: Sequence[Range]) -> Iterator[_Stretch]:
    """The text cut wherever its role may change, in order."""
    starts, ends = [start for start, _ in paragraphs], [end for _, end in paragraphs]
    bodies = {}
    for chapter in contents.chapters:
        inside = paragraphs[bisect_right(ends, chapter.body) : bisect_left(starts, chapter.end)]
        cut = (
            (a, b)
            if chapter.body <= a and b <= chapter.end
            else trim(text, max(a, chapter.body), min(b, chapter.end))
            for a, b in inside
        )
        bodies[chapter] = [(a, b) for a, b in cut if a < b]
    notes = find_notes(text, [paragraph for body in bodies.values() for paragraph in body])
    for part in contents.parts:
        if part.kind != "chapter":
            yield part.start, part.end, "front-matter" if part.kind == "front" else "back-matter"
        else:
            if part.start < part.body:
                yield part.start, part.body, "front-matter" if _is_title(part, contents) else "heading"
            yield from _body(text, part, bodies[part], notes, contents.headings)


def _is_title(chapter: Chapter, contents: Contents) -> bool:
    """Whether its heading names the whole story, and no part of it."""
    if len(contents.chapters) > 1:
        return False
    heading = _subheading(chapter.heading)
    return heading is not None and heading.rank == "title"


def _body(
    text: str, chapter: Chapter, paragraphs: Sequence[Range], notes: Sequence[Range], marked: frozenset[int]
) -> Iterator[_Stretch]:
    is_aside = False
    for index, (start, end) in enumerate(paragraphs):
        paragraph = text[start:end] if end - start <= LONGEST_HEADING else ""
        heading = _subheading(paragraph)
        if heading and heading.style in ("aside", "footnotes"):
            is_aside = is_aside or (index > 1 and chapter.end - end <= _LONGEST_ASIDE)
        position = start
        at = max(bisect_left(notes, (start, 0)) - 1, 0)
        divides = start in marked or _divides(paragraph, heading)
        role: Role = "note" if is_aside else "heading" if divides else "prose"
        while at < len(notes) and notes[at][0] < end:
            first, last = max(notes[at][0], start), min(notes[at][1], end)
            if first < last:
                if position < first:
                    yield position, first, role
                yield first, last, "note"
                position = last
            at += 1
        if position < end:
            yield position, end, role


def _subheading(paragraph: str) -> Heading | None:
    if not paragraph or len(paragraph) > _LONGEST_SUBHEADING or paragraph[0] in '"“':
        return None
    lines = read_lines(paragraph, 0, len(paragraph))
    heading = parse(lines, 0) if lines else None
    return heading if heading and (len(lines) == 1 or (heading.level and len(lines) == 2)) else None


def is_break_mark(paragraph: str) -> bool:
    return bool(_BREAK_MARK.fullmatch(paragraph)) and not _ELLIPSIS.fullmatch(paragraph)


def _divides(paragraph: str, heading: Heading | None) -> bool:
    """Whether it is a scene-break mark, or a heading below the level of chapters."""
    if is_break_mark(paragraph):
        return True
    if heading is None or heading.level:
        return heading is not None
    if heading.rank == "numeral":
        is_shout = paragraph.startswith("I ") or paragraph.endswith(("!", "?"))
        return (paragraph.isupper() and not is_shout) or (heading.style != "word" and not heading.title)
    return heading.rank in ("chapter", "part", "episode", "end")
