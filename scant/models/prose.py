"""From a text's layout: which sentences are prose, and what kind of gap comes before each."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from enum import IntEnum
from itertools import groupby
from typing import NamedTuple

import numpy as np

from scant.models.decoding import Doubles
from scant.models.scene_model import Scored
from scant.models.wordpieces import Integers, SentenceTokens
from scant.text.layout import Layout
from scant.text.offsets import Range

_LONGEST_PARAGRAPH = 40  # sentences; more, and its breaks have probably been lost
_MAX_SCORE = 0.99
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
    """The story's sentences, without front and back matter, headings, scene-break marks and notes."""

    layout: Layout
    numbers: Integers
    """Which of the layout's sentences are prose. The fields below describe only these."""
    gaps: Integers
    quoted: Integers
    """1 where a sentence starts within quotation marks."""
    tokens: SentenceTokens

    @classmethod
    def of(cls, layout: Layout) -> "Prose":
        numbers = [number for number, role in enumerate(layout.roles) if role == "prose"]
        prose = [layout.sentences[number] for number in numbers]
        kept, gaps = np.array(numbers, np.int64), np.array(_gaps(layout, numbers), np.int64)
        return cls(layout, kept, gaps, _quoted(layout.text, prose), SentenceTokens.of(layout.text, prose))

    def scored(self, scores: Doubles, in_scene: Doubles) -> Scored:
        """Spread the prose's scores over all sentences. A score of 1 means that the layout decides."""
        roles = np.array(self.layout.roles, object)
        spread = self.spread(np.minimum(scores, _MAX_SCORE))
        outside_notes = np.flatnonzero(roles != "note")
        is_prose = roles[outside_notes] == "prose"
        spread[outside_notes[np.diff(is_prose, prepend=~is_prose[:1])]] = 1
        spread[self.numbers[self.gaps >= Gap.BREAK]] = 1
        return Scored(spread, self.spread(in_scene), (roles == "note").astype(np.float64))

    def spread(self, values: Doubles, elsewhere: float = 0) -> Doubles:
        """From a value for each sentence of prose to one for each sentence of the layout."""
        spread = np.full(len(self.layout.roles), elsewhere, np.float64)
        spread[self.numbers] = values
        return spread


def _gaps(layout: Layout, numbers: Sequence[int]) -> list[Gap]:
    sentences, roles = layout.sentences, layout.roles
    starts = [start for start, _ in layout.paragraphs]
    chapter_starts = [part.start for part in layout.contents.parts]
    grouped = groupby(numbers, lambda number: bisect_left(starts, sentences[number][1]))
    paragraphs = [list(members) for _, members in grouped]
    gaps: list[Gap] = []
    previous = -1
    for members in paragraphs:
        chapters = {bisect_left(chapter_starts, sentences[number][1]) for number in (previous, members[0])}
        follows = len(chapters) == 1 and all(role == "note" for role in roles[previous + 1 : members[0]])
        gaps.append(Gap.START if not gaps else Gap.PARAGRAPH if follows else Gap.BREAK)
        unbroken = len(members) > _LONGEST_PARAGRAPH or len(paragraphs) == 1
        gaps += [Gap.UNKNOWN if unbroken else Gap.SENTENCE] * (len(members) - 1)
        previous = members[-1]
    if (
        len(gaps) > _LONGEST_PARAGRAPH and gaps.count(Gap.SENTENCE) < len(paragraphs) / 20
    ):  # a sentence a line
        return [max(gap, Gap.UNKNOWN) for gap in gaps]
    return gaps


def _quoted(text: str, sentences: Sequence[Range]) -> Integers:
    marks = [(-1, False), *((mark.start(), mark.lastindex == 1) for mark in _QUOTE.finditer(text))]
    places, opening = np.array(marks, np.int64).T
    quoted: Integers = opening[places.searchsorted([start for start, _ in sentences], "right") - 1]
    return quoted
