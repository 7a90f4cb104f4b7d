"""How much of any stretch of a story is scene, speech and visual description."""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from scant.document import Document
from scant.pipeline.outline import STORY_TYPES, Passage
from scant.schema import SDS, VDL, VDL_LAYER
from scant.text.offsets import Range
from scant.text.speech import find_speech

_WORD = re.compile(r"\S+")


class Shares(NamedTuple):
    """Each share is of the words, from 0 to 1. It is None where there are none, or nobody looked for VDL."""

    words: int
    scene_share: float | None
    speech_share: float | None
    vdl_share: float | None


class WordCounter:
    """Words are what white space divides. Only the story's count: not headings, notes or front matter."""

    def __init__(self, document: Document, passages: Sequence[Passage]) -> None:
        text, annotation = document.text, document.annotation
        self._has_vdl = VDL_LAYER in annotation.layers
        self._starts, self._ends = array("l"), array("l")
        for passage in passages:
            for word in (
                _WORD.finditer(text, passage.start, passage.end) if passage.type in STORY_TYPES else ()
            ):
                self._starts.append(word.start())
                self._ends.append(word.end())
        kinds: list[Iterable[Range]] = [
            ((one.start, one.end) for one in passages if one.type == SDS),
            find_speech(text, document.layout.paragraphs),
            (piece for span in annotation.select(VDL) for piece in span.fragments),
        ]
        marked = np.zeros((len(self._starts) + 1, len(kinds)), np.int32)
        for column, ranges in enumerate(kinds):
            for first, after in (self.numbers(*one) for one in ranges):
                marked[first + 1 : after + 1, column] = 1
        self._before = marked.cumsum(axis=0)

    def __len__(self) -> int:
        return len(self._starts)

    def numbers(self, start: int, end: int) -> Range:
        """The first word that a stretch of the text touches, and the word after its last."""
        return bisect_right(self._ends, start), bisect_left(self._starts, end)

    def shares(self, *stretches: Range) -> Shares:
        return self.shares_of_words(*(self.numbers(*one) for one in stretches))

    def shares_of_words(self, *runs: Range) -> Shares:
        if not (words := sum(after - first for first, after in runs)):
            return Shares(0, None, None, None)
        counts = zip(
            *((self._before[after] - self._before[first]).tolist() for first, after in runs), strict=True
        )
        scene, speech, visual = (round(sum(count) / words, 4) for count in counts)
        return Shares(words, scene, speech, visual if self._has_vdl else None)
