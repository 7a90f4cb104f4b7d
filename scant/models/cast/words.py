"""A story as one row of words, each with its place and its voice."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from scant.annotation import Span
from scant.models.wordpieces import PLAIN_MARKS, Integers
from scant.text.layout import Layout
from scant.text.offsets import Range
from scant.text.speech import find_speech

Flags = NDArray[np.bool_]
Key = tuple[str, ...]
"""A name as it is compared: its words in small letters, with no article and no full stops."""

NARRATION, SPEECH, TALE = range(3)
"""Voices. A tale is speech that runs on past the end of its paragraph."""
PARAGRAPH = "¶"
MARGIN = 16
"""So many marks of a paragraph stand before and after the words, so that each has neighbours."""

_LETTERS = r"[^\W_]+(?:[\u0300-\u036f]+[^\W_]*)*"
_CLITIC = r"(?i:s|d|m|ll|re|ve)\b"
# Unlike the tokens of VDL, a name keeps its hyphens and its initials' full stops.
_WORD = re.compile(
    rf"""( [a-z]+(?=[ \n,.]) | [,.]
    | (?:M(?:rs?|RS?|s|me|lle|essrs)|D[rR]|St|Capt|Col|Gen|Lieut|Lt|Sgt|Prof|Rev|[A-HJ-Z])\.
    | {_LETTERS}(?:(?:-|['’](?!{_CLITIC})){_LETTERS})* | ['’]{_CLITIC} | --+ | [^\s_\ufeff] )""",
    re.VERBOSE,
)


def folded(word: str) -> str:
    plain = normalize("NFC", word).lower().translate(PLAIN_MARKS)
    return "—" if plain.startswith("--") else plain.rstrip(".") or plain


def key_of(name: str) -> Key:
    words = [folded(word) for word in _WORD.findall(name) if word != "."]
    return tuple(words[1:] if len(words) > 1 and words[0] == "the" else words)


@dataclass(frozen=True)
class Words:
    """The prose, without headings, notes, and front and back matter. Each array has an item for each word."""

    text: str
    spellings: list[str]
    """Each word once, as it is written."""
    ids: Integers
    """Which of the spellings."""
    starts: Integers
    voices: Integers
    sentences: Integers
    chapters: Integers

    @classmethod
    def of(cls, layout: Layout, segments: Sequence[Span] = ()) -> Words:
        """What looks like front or back matter is read too, where one of the segments has it."""
        text = layout.text
        words, starts = [PARAGRAPH] * MARGIN, [np.zeros(MARGIN, np.int64)]
        openings = np.array([start for start, _ in layout.paragraphs], np.int64)
        for start, end in _prose(layout, segments):
            pieces = _WORD.split(text[start:end])
            words += pieces[1::2]
            starts.append(start + np.fromiter(map(len, pieces), np.int64).cumsum()[:-1:2])
        numbers = {word: number for number, word in enumerate(dict.fromkeys(words))}
        ids, places = np.fromiter(map(numbers.__getitem__, words), np.int64), np.concatenate(starts)
        breaks = np.unique([*places.searchsorted(openings).clip(MARGIN), len(ids)])
        breaks = np.append(breaks, [len(ids)] * MARGIN)
        # A mark lies where the word before it does, so that the places stay in order.
        ids, places = np.insert(ids, breaks, 0), np.insert(places, breaks, places[breaks - 1])
        sentences = _number_of(places, [start for start, _ in layout.sentences])
        chapters = _number_of(places, [part.start for part in layout.contents.parts])
        return cls(text, list(numbers), ids, places, _voices(layout, places) * (ids > 0), sentences, chapters)

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def folds(self) -> list[str]:
        """The spellings in small letters, with plain marks."""
        return list(map(folded, self.spellings))

    @cached_property
    def paragraphs(self) -> Integers:
        return np.cumsum(self.ids == 0)

    @cached_property
    def opening(self) -> Flags:
        """Where any word would have a capital letter."""
        flags: Flags = np.roll(self.among([PARAGRAPH, *".!?:\"'—(["]), 1)
        return flags | (np.diff(self.sentences, prepend=0) > 0)

    def each(self, value: Callable[[str], Any]) -> Any:
        """An array with a value for each word, from its spelling."""
        return np.array(list(map(value, self.spellings)))[self.ids]

    def among(self, wanted: Collection[str]) -> Flags:
        """Which words are one of these, in small letters."""
        flags: Flags = np.fromiter(map(frozenset(wanted).__contains__, self.folds), np.bool_)[self.ids]
        return flags

    def key(self, first: int, last: int) -> Key:
        return tuple(self.folds[number] for number in self.ids[first : last + 1].tolist())

    def extent(self, first: int, last: int) -> Range:
        return int(self.starts[first]), int(self.starts[last]) + len(self.spellings[self.ids[last]])

    def quote(self, first: int, last: int) -> str:
        return " ".join(self.text[slice(*self.extent(first, last))].replace("_", " ").split())


def _prose(layout: Layout, segments: Sequence[Span]) -> list[Range]:
    read = [role == "prose" for role in layout.roles]
    for segment in segments:
        for number in range(
            *(bisect_left(layout.sentences, (edge,)) for edge in (segment.start, segment.end))
        ):
            read[number] |= layout.roles[number].endswith("matter")
    runs = groupby(zip(read, layout.sentences, strict=True), lambda pair: pair[0])
    stretches = ([where for _, where in run] for is_read, run in runs if is_read)
    return [(sentences[0][0], sentences[-1][1]) for sentences in stretches]


def _number_of(places: Integers, starts: Sequence[int]) -> Integers:
    numbers: Integers = np.array(starts, np.int64).searchsorted(places, "right").clip(1) - 1
    return numbers


def _voices(layout: Layout, places: Integers) -> Integers:
    text = layout.text
    quotations = [(0, 0), *find_speech(text, layout.paragraphs)]
    is_closed = (text[end - 1 : end] in "\"”»'’" or text[start] in "—―-" for start, end in quotations)
    voices = np.array([SPEECH if closed else TALE for closed in is_closed])
    numbers = _number_of(places, [start for start, _ in quotations])
    inside: Integers = voices[numbers] * (places < np.array(quotations)[numbers, 1])
    return inside
