"""A segmented Document as a list of passages, from its first word to its last."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from scant.annotation import Annotation
from scant.document import Document
from scant.schema import NON_SCENE, SDS, SEGMENT_LAYER
from scant.util.messages import counted

_OPENING_WORDS = 10


class Passage(NamedTuple):
    type: str
    """`SDS`, `non-scene`, `heading` (or scene-break mark), `note`, `front-matter` or `back-matter`."""
    scene: int | None
    """The number of an SDS's scene, from 1. A scene that a note interrupts has several SDSs."""
    chapter: int | None
    """Its chapter's position in the book, from 1."""
    start: int
    end: int
    sentence: int
    """The number of its first sentence, from 0."""
    words: int
    confidence: float
    """The probability that a passage starts here. It is 1 where the layout says so."""
    opening: str
    heading: str | None = None
    """Its chapter's heading, as the book prints it."""


class Boundary(NamedTuple):
    offset: int
    sentence: int
    confidence: float


@dataclass(frozen=True)
class Outline:
    """A text's passages, in order. As a sequence, it holds its scenes."""

    document: Document
    """The text with its SDSs, for `scant.export` and the like."""

    @cached_property
    def passages(self) -> list[Passage]:
        return list(_passages(self.document))

    @cached_property
    def scenes(self) -> list[Passage]:
        """One passage for each. It spans any note that interrupts the scene, and does not count its words."""
        scenes: dict[int, Passage] = {}
        for part in self.passages:
            if part.scene and (first := scenes.setdefault(part.scene, part)) is not part:
                scenes[part.scene] = first._replace(end=part.end, words=first.words + part.words)
        return list(scenes.values())

    @property
    def annotation(self) -> Annotation:
        return self.document.annotation

    @property
    def boundaries(self) -> list[Boundary]:
        """Where each passage but the first starts."""
        return [Boundary(one.start, one.sentence, one.confidence) for one in self.passages[1:]]

    def __repr__(self) -> str:
        others = [one for one in self.passages if one.type not in (SDS, "note")]
        shown = sorted([*self.scenes, *others], key=lambda passage: passage.start)
        return f"{self.document.id}: {counted(len(self), 'scene')}\n" + "".join(map(_line, shown))

    def __len__(self) -> int:
        return len(self.scenes)

    def __iter__(self) -> Iterator[Passage]:
        return iter(self.scenes)

    def __getitem__(self, index: int) -> Passage:
        return self.scenes[index]


def _line(passage: Passage) -> str:
    opening, size = "".join(filter(str.isprintable, passage.opening)), counted(passage.words, "word")
    if passage.type in (SDS, NON_SCENE):
        name = f"scene {passage.scene}" if passage.scene else passage.type
        return f"  {name:<10} {passage.confidence:.2f} {size:>12}  {opening}\n"
    return f"\n{opening}\n" if passage.chapter else f"\n({passage.type.replace('-', ' ')}, {size})\n"


def _passages(document: Document) -> Iterator[Passage]:
    layout, segments = document.layout, document.annotation.select(SDS)
    sentences, roles, chapters = layout.sentences, layout.roles, layout.contents.chapters
    scene_of, confidences = document.annotation.scene_ids(), document.scores[SEGMENT_LAYER].confidences or ()
    chapter_starts, segment_starts = [one.start for one in chapters], [span.start for span in segments]

    def place(number: int) -> tuple[str, int | None, int | None]:
        """A sentence's type, scene and chapter."""
        (start, end), role = sentences[number], roles[number]
        if role in ("front-matter", "back-matter"):
            return role, None, None
        chapter, at = bisect_left(chapter_starts, end) or None, bisect_right(segment_starts, start)
        if at and start < segments[at - 1].end:
            return SDS, int(scene_of[segments[at - 1].id][1:]), chapter
        return NON_SCENE if role == "prose" else role, None, chapter

    for (kind, scene, chapter), members in groupby(range(len(sentences)), place):
        numbers = list(members)
        first, start, end = numbers[0], sentences[numbers[0]][0], sentences[numbers[-1]][1]
        words = layout.text[start:end].split()
        opening = " ".join(words[:_OPENING_WORDS]) + " …" * (len(words) > _OPENING_WORDS)
        confidence = confidences[first] if kind in (SDS, NON_SCENE) else 1.0
        heading = chapters[chapter - 1].heading if chapter else ""
        yield Passage(
            kind, scene, chapter, start, end, first, len(words), confidence, opening, heading or None
        )
