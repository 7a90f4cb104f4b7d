"""A book's paragraphs as one text, and what they show by their words. Places are paragraphs' indices."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from operator import mul

from scant.formats.books.draft import BookParagraph
from scant.text import matter
from scant.text.headings import LONGEST_HEADING, Heading, parse
from scant.text.lines import read_lines

SEPARATOR = "\n\n"

_LONGEST_CREDIT = 400  # characters
_LONG_LINE = 150  # characters
_EDGE = 100  # paragraphs at either end of a book, among which its credits stand
_NO_LETTER = re.compile(r"[\W_]+")


def heading_of(words: str) -> Heading | None:
    """What these words would be as a heading."""
    if not words or len(words) > LONGEST_HEADING:
        return None
    line = " ".join(words.split())
    lines = read_lines(line, 0, len(line))
    return parse(lines, 0) if lines else None


def is_same_title(text: str, label: str) -> bool:
    """Whether a paragraph is all of a label, its number or its title, or has a number in front of it."""
    if max(len(text), len(label)) > LONGEST_HEADING:
        return False
    ours, theirs = (f" {_NO_LETTER.sub(' ', words.casefold()).strip()} " for words in (text, label))
    if not (ours.strip() and theirs.strip()):
        return False
    is_numbered = (named := heading_of(text)) is not None and named.number != 0
    return theirs.startswith(ours) or theirs.endswith(ours) or (is_numbered and theirs in ours)


def _is_story(paragraph: BookParagraph, may_be_credit: bool) -> bool:
    text = paragraph.text
    if paragraph.sort != "text":
        return False
    if may_be_credit and len(text) <= _LONGEST_CREDIT:
        tests = matter.is_imprint, matter.is_credit, matter.is_dedication, matter.is_byline
        if any(test(text) for test in tests):
            return False
    is_plainly_prose = len(text) > _LONG_LINE and text[-1] in '.?!"”’' and "\n" not in text
    return is_plainly_prose or matter.is_prose(text.split("\n"))


class Manuscript:
    def __init__(self, paragraphs: Sequence[BookParagraph], names: Sequence[str]) -> None:
        """`names` are the book's title and author."""
        self.paragraphs, self.names = paragraphs, names
        self.text = SEPARATOR.join(one.text for one in paragraphs) + "\n"
        self.offsets = [0, *accumulate(len(one.text) + len(SEPARATOR) for one in paragraphs)]
        self.offsets[-1] = len(self.text)
        words = [
            (one.text.count(" ") + one.text.count("\n") + 1) * (one.sort == "text") for one in paragraphs
        ]
        self._words = [0, *accumulate(words)]
        edges = (min(at, len(self) - at) < _EDGE for at in range(len(self)))
        self._prose = [0, *accumulate(map(mul, words, map(_is_story, paragraphs, edges)))]

    def __len__(self) -> int:
        return len(self.paragraphs)

    def words(self, start: int, end: int) -> int:
        """Outside headings."""
        return self._words[end] - self._words[start]

    def prose(self, start: int, end: int) -> int:
        """The words of running prose, without imprints and dedications."""
        return self._prose[end] - self._prose[start]

    def between(self, start: int, end: int) -> str:
        return self.text[self.offsets[start] : self.offsets[end]]

    def place(self, offset: int) -> int:
        return bisect_right(self.offsets, offset) - 1

    def is_heading(self, place: int) -> bool:
        return place < len(self) and self.paragraphs[place].sort == "heading"
