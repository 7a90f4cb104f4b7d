"""What layout alone tells of a text: which sentences are prose, and what kind of gap stands before each."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import dropwhile, pairwise
from typing import NamedTuple

import numpy as np

from scant.models.decoding import Doubles
from scant.models.scene_model import Scored
from scant.models.wordpieces import Integers, Tokens
from scant.text.chapters import Contents, split_chapters
from scant.text.headings import parse
from scant.text.lines import read_lines
from scant.text.offsets import Range
from scant.text.paragraphs import split_paragraphs, trim
from scant.text.sentences import split_sentences

_LONGEST_PARAGRAPH = 40  # sentences; more, and its breaks have probably been lost
_SUREST = 0.99
_LONGEST_MARK = 80  # characters
_BREAK_MARK = re.compile(r"(?:[^\w\"'“”‘’«»?!]|_)+|[-~ ]*[oO0]{3}[-~ ]*")
_INLINE_STARS = re.compile(r"""[.!?"”'’]\s+(\*(?:[ \t]*\*){2,40})\s+(?=["“'‘A-Z])""")
_IMPRINT = re.compile(
    r"(?:(?i:by) [A-Z][\w.]*(?: [A-Z][\w.]*){0,3}$|Copyright\b|©|All rights reserved|ISBN\b)"
)
_ELLIPSIS = re.compile(r"\.{1,4}|…")
_QUOTE = re.compile(r"""["“'‘](?<![^\s(\[_—-].)(?=[\w_(—.-])()|["”'’](?<=[.,!?;:_—-].)|["”]""")


class Gap(IntEnum):
    SENTENCE = 1
    PARAGRAPH = 2
    UNKNOWN = 3
    """The text does not show where its paragraphs start."""
    BREAK = 4
    """A heading or a scene-break mark."""
    START = 5


class Prose(NamedTuple):
    """The story's sentences, without front and back matter, headings and scene-break marks."""

    sentences: Sequence[Range]
    """All the text's sentences, prose or not."""
    numbers: Integers
    """Which of them are prose. The fields below describe only these."""
    gaps: Integers
    spoken: Integers
    """1 where a sentence starts within quotation marks."""
    tokens: Tokens
    contents: Contents

    @classmethod
    def of(cls, text: str, sentences: Sequence[Range] | None = None) -> "Prose":
        contents = split_chapters(text)
        paragraphs = list(_cut_at_headings(text, contents))
        if sentences is None:
            sentences = split_sentences(text, paragraphs)
        ends = [end for _, end in sentences]
        numbers: list[int] = []
        gaps: list[Gap] = []
        story = list(_story(text, paragraphs, contents))
        if story and not contents.chapters[0].heading:
            story = list(dropwhile(lambda where: _is_on_title_page(text[slice(*where)]), story)) or story
        for start, end in story:
            members = range(bisect_right(ends, start), bisect_right(ends, end))
            if not members:
                continue
            follows = numbers[-1:] == [members[0] - 1]
            unbroken = len(members) > _LONGEST_PARAGRAPH or len(story) == 1
            gaps.append(Gap.PARAGRAPH if follows else Gap.BREAK if numbers else Gap.START)
            gaps += [Gap.UNKNOWN if unbroken else Gap.SENTENCE] * (len(members) - 1)
            numbers += members
        if len(gaps) > _LONGEST_PARAGRAPH and gaps.count(Gap.SENTENCE) < len(story) / 20:  # a sentence a line
            gaps = [max(gap, Gap.UNKNOWN) for gap in gaps]
        prose = [sentences[number] for number in numbers]
        kept, kinds = np.array(numbers, np.int64), np.array(gaps, np.int64)
        return cls(sentences, kept, kinds, _spoken(text, prose), Tokens.of(text, prose), contents)

    def scored(self, scores: Doubles, scenic: Doubles) -> Scored:
        """Spread the prose's scores over all sentences. A score of 1 is kept for what the layout settles."""
        spread, is_prose = np.zeros((2, len(self.sentences))), np.zeros(len(self.sentences), np.bool_)
        spread[:, self.numbers], is_prose[self.numbers] = (np.minimum(scores, _SUREST), scenic), True
        spread[0, np.diff(is_prose, prepend=~is_prose[:1])] = 1
        return Scored(*spread)


def _cut_at_headings(text: str, contents: Contents) -> Iterator[Range]:
    """The paragraphs. A heading or a row of stars with no blank line around it becomes one of its own."""
    stars = [edge for found in _INLINE_STARS.finditer(text) for edge in found.span(1)]
    edges = sorted({*stars, *(edge for part in contents.parts for edge in (part.start, part.body))})
    for start, end in split_paragraphs(text):
        inner = edges[bisect_right(edges, start) : bisect_left(edges, end)]
        pieces = (trim(text, *piece) for piece in pairwise([start, *inner, end])) if inner else [(start, end)]
        yield from (piece for piece in pieces if piece[0] < piece[1])


def _story(text: str, paragraphs: Sequence[Range], contents: Contents) -> Iterator[Range]:
    starts = [start for start, _ in paragraphs]
    for chapter in contents.chapters:
        for start, end in paragraphs[bisect_left(starts, chapter.body) : bisect_left(starts, chapter.end)]:
            if end - start > _LONGEST_MARK or not _divides(text[start:end]):
                yield start, end


def _divides(paragraph: str) -> bool:
    """Whether it is a scene-break mark, or a heading below the level of chapters."""
    if _BREAK_MARK.fullmatch(paragraph):
        return not _ELLIPSIS.fullmatch(paragraph)
    lines = read_lines(paragraph, 0, len(paragraph))
    heading = parse(lines, 0) if len(lines) == 1 else None
    if heading is None:
        return False
    if heading.rank == "numeral":
        return paragraph.isupper() or (heading.style != "word" and not heading.title)
    is_label = heading.rank in ("chapter", "part", "episode") or heading.rank == "end"
    return is_label or paragraph.startswith("#")


def _is_on_title_page(paragraph: str) -> bool:
    """A title, byline, dedication or copyright line: short, and not ended as a sentence is."""
    words = paragraph.strip("_*")
    if len(words) > 3 * _LONGEST_MARK or words.startswith(tuple("\"'“‘")):
        return False
    is_unended = words[-1:].isalnum() and len(words) <= _LONGEST_MARK
    return is_unended or words.isupper() or _IMPRINT.match(words) is not None


def _spoken(text: str, sentences: Sequence[Range]) -> Integers:
    marks = [(-1, False), *((mark.start(), mark.lastindex == 1) for mark in _QUOTE.finditer(text))]
    places, opening = np.array(marks, np.int64).T
    spoken: Integers = opening[places.searchsorted([start for start, _ in sentences], "right") - 1]
    return spoken
