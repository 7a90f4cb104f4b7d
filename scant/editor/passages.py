"""A text as the editor divides it: into SDSs, STs, and the unmarked passages between them."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from scant.annotation import Annotation, Span
from scant.errors import ScantError
from scant.labels.grades import grade_of
from scant.labels.sentences import SentenceGrid
from scant.schema import END_GRADE, NON_SCENE, SEGMENT_TYPES
from scant.text.layout import Layout
from scant.text.offsets import Range
from scant.text.paragraphs import trim
from scant.text.tokens import has_word

_UNSPACED = "\u0e00"
"""From about here on, scripts put no spaces between their words."""


class EditError(ScantError):
    """An edit that cannot be made at that place. Nothing has changed."""


class EditedPassage(NamedTuple):
    at: int
    """Where the page shows its cut: at its sentence, even if a swipe in brat missed the quotation mark."""
    start: int
    end: int
    span: Span | None = None
    is_prose: bool = True
    is_untouched: bool = False
    """Whether it is all the prose between two headings, with no segment yet."""

    @property
    def type(self) -> str:
        return self.span.type if self.span else NON_SCENE


class EditedText:
    """What never changes while a document is open."""

    def __init__(self, layout: Layout) -> None:
        self.layout, self.text = layout, layout.text
        self.grid = SentenceGrid(layout.text, layout.sentences)
        self._starts = frozenset(self.grid.starts)
        self._prose = [role in ("prose", "note") for role in layout.roles]
        padded = pairwise([None, *self._prose, None])
        self._turns = [number for number, (before, here) in enumerate(padded) if before != here]
        self._unmarked = lru_cache(maxsize=2**14)(self._find_unmarked)  # an edit changes few of them

    def passages(self, annotation: Annotation) -> list[EditedPassage]:
        found: list[EditedPassage] = []
        position = 0
        for span in annotation.select(*SEGMENT_TYPES):
            start, end = span.start, span.end
            if start >= position:  # segments overlap only in a file that is opened read-only
                found += self._unmarked(position, start)
                found.append(EditedPassage(self._opening(start, end), start, end, span))
                position = end
        return [*found, *self._unmarked(position, len(self.text))]

    def whole_words(self, start: int, end: int) -> Range:
        def is_in_word(offset: int) -> bool:
            pair = self.text[offset - 1 : offset + 1]
            return len(pair) == 2 and pair.isalnum() and max(pair) < _UNSPACED

        start, end = trim(self.text, start, end)
        while is_in_word(start):
            start -= 1
        while is_in_word(end):
            end += 1
        return start, end

    def cut_before(self, at: int) -> int:
        """The place for a cut before a word. It parts the word from no opening quotation mark."""
        at = self.whole_words(at, len(self.text))[0]
        while at not in self._starts and self.text[at - 1 : at] in ("“", "‘", '"', "'", "(", "_"):
            at -= 1
        return self._opening(at, len(self.text))

    def _opening(self, start: int, end: int) -> int:
        if start in self._starts:
            return start
        first, last = self.grid.touched(start, end)
        is_inside = first > last or has_word(self.text, self.grid.starts[first], start)
        return start if is_inside else self.grid.starts[first]

    def _find_unmarked(self, start: int, end: int) -> list[EditedPassage]:
        """Headings and matter are passages of their own, so that a new scene stops short of them."""
        first, last = self.grid.touched(start, end)
        if first > last:
            return []
        found = []
        turns = self._turns[bisect_left(self._turns, first) : bisect_right(self._turns, last + 1)]
        for number, after in pairwise(sorted({first, *turns, last + 1})):
            whole = self.grid.starts[number], self.grid.ends[after - 1]
            extent = trim(self.text, max(start, whole[0]), min(end, whole[1]))
            is_prose = self._prose[number]
            is_untouched = is_prose and extent == whole and number in turns and after in turns
            found.append(EditedPassage(self._opening(*extent), *extent, None, is_prose, is_untouched))
        return found


def index_at(passages: Sequence[EditedPassage], offset: int) -> int:
    if not passages:
        raise EditError("This text has no sentences.")
    return max(0, bisect_right(passages, offset, key=attrgetter("at")) - 1)


def is_cut(passages: Sequence[EditedPassage], index: int) -> bool:
    """Whether a segment starts or ends where this passage opens."""
    return index < len(passages) and bool(passages[index].span or (index and passages[index - 1].span))


def grade_at(passages: Sequence[EditedPassage], index: int) -> int | None:
    if span := passages[index].span:
        return grade_of(span)
    return grade_of(before, END_GRADE) if index and (before := passages[index - 1].span) else None
