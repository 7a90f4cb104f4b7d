"""What the network reads of a scene: its opening, and the text that leads up to it."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import chain
from typing import NamedTuple

import numpy as np

from scant.models.prose import Prose
from scant.models.stream import PIECE, word_stream
from scant.models.wordpieces import Integers, SentenceTokens, Vocabulary
from scant.text.offsets import Range
from scant.text.tokens import TOKENIZERS

LEAD, REACH = 32, 128
"""The tokens that are read before a scene, and the most that are read of it."""
LAST_PIECE, ROLE = 3, 4
"""An excerpt's columns, after those of a stream."""
_BETWEEN = 16  # the most tokens of the lead that lie between the scenes
_STEP = 32  # widths are multiples of it, so that excerpts can be stacked


class Role(IntEnum):
    NOTHING = 0
    """Before the chapter, or after the text."""
    BEFORE = 1
    BETWEEN = 2
    SCENE = 3
    AFTER = 4


class SegmentRows(NamedTuple):
    """A segment and the one before it, as ranges of `TokenRows`."""

    own: Range
    before: Range
    """Empty for a chapter's first segment."""
    chapter: int
    """The first row of its chapter. Nothing earlier is read, since the labelled texts are single chapters."""
    reach: int = REACH

    @property
    def length(self) -> int:
        """How many of its own rows are read."""
        return min(self.reach, self.own[1] - self.own[0])

    @property
    def width(self) -> int:
        return LEAD + self.length + -self.length % _STEP


class TokenRows(NamedTuple):
    """Prose with a row for each token that may be read. The middle of a very long sentence has none."""

    stream: Integers
    words: Sequence[str]
    vocabulary: Vocabulary
    places: Integers
    """The rows' starts and ends in the text."""
    quoted: Integers
    """How many rows before each are in sentences that start within quotation marks."""
    chapters: Integers
    """The rows at which they start."""

    @classmethod
    def of(cls, prose: Prose, vocabulary: Vocabulary) -> "TokenRows":
        layout, stream, words = prose.layout, word_stream(prose), prose.tokens.words
        tokens = stream[:, PIECE]
        found = (TOKENIZERS["words"].finditer(layout.text, *layout.sentences[at]) for at in prose.numbers)
        starts = np.fromiter(map(re.Match.start, chain.from_iterable(found)), np.int64)
        places = np.stack([starts, starts + np.fromiter(map(len, words), np.int64)])[:, tokens]
        quoted = np.append(0, prose.quoted.repeat(prose.tokens.lengths)[tokens].cumsum())
        chapters = places[0].searchsorted([0, *(part.start for part in layout.contents.parts)])
        return cls(stream, words, vocabulary, places, quoted, chapters)

    @property
    def tokens(self) -> Integers:
        """Which of the prose's tokens each row is."""
        return self.stream[:, PIECE]

    def rows(self, start: int, end: int) -> Range:
        """Of the tokens that lie wholly within a range of the text."""
        first = int(self.places[0].searchsorted(start))
        return first, max(first, int(self.places[1].searchsorted(end, "right")))

    def segments(self, extents: Sequence[Range]) -> Iterator[tuple[int, SegmentRows]]:
        """Each segment that holds prose, with its index."""
        before = 0, 0
        for index, extent in enumerate(extents):
            own = self.rows(*extent)
            if own[0] < own[1]:
                chapter = int(self.chapters[self.chapters.searchsorted(own[0], "right") - 1])
                first, end = (min(max(chapter, row), own[0]) for row in before)
                yield index, SegmentRows(own, (first, end), chapter)
                before = own

    def excerpt(self, segment: SegmentRows) -> tuple[Integers, Integers]:
        """The network's input, and which rows it holds. The scene starts at `LEAD`."""
        (first, end), left = segment.own, segment.before[1]
        between = min(first - left, _BETWEEN)
        rows = np.r_[left - LEAD + between : left, first - between : first - LEAD + segment.width]
        roles = Role.BEFORE + np.digitize(rows, [left, first, end])
        inside = rows.clip(segment.chapter, len(self.stream) - 1)
        roles[rows != inside] = Role.NOTHING
        excerpt = np.column_stack([self.stream[inside], np.zeros_like(rows), roles])
        excerpt[:, PIECE], excerpt[:, LAST_PIECE] = self._pieces(inside)
        excerpt[rows != inside, :ROLE] = 0
        return excerpt, inside

    def _pieces(self, rows: Integers) -> tuple[Integers, Integers]:
        """Each token's first piece, and its last if it has several. Most of a book is never cut up."""
        words = [self.words[token] for token in self.tokens[rows].tolist()]
        pieces, firsts = self.vocabulary.stream(SentenceTokens(words, np.array([len(words)])))
        lasts = np.append(firsts[1:], len(pieces) - 1) - 1  # a separator follows them all
        return pieces[firsts], np.where(lasts > firsts, pieces[lasts], self.vocabulary.separator)
