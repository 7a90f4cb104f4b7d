"""A segmented Document as a list of passages, from its first word to its last."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple, TypeVar

from scant.annotation import Annotation, Span
from scant.document import Document, SentenceScores
from scant.labels.grades import grade_of
from scant.labels.sentences import SentenceGrid
from scant.pipeline.notebook import SCENE_COLOURS, Mark, timeline
from scant.schema import CONFIDENCE, END_GRADE, NON_SCENE, SDS, SEGMENT_LAYER, SEGMENT_TYPES, ST
from scant.text.paragraphs import trim
from scant.util.messages import counted, printable
from scant.util.tables import Table

STORY_TYPES = (SDS, ST, NON_SCENE)
"""The passages that tell the story."""
_OPENING_WORDS = 10


@dataclass(frozen=True)
class Passage:
    type: str
    """`SDS`, `ST`, `non-scene`, `heading` (or scene-break mark), `note`, `front-matter` or `back-matter`."""
    scene: int | None
    """The number of an SDS's scene, from 1. A scene that is interrupted has several SDSs."""
    chapter: int | None
    """Its chapter's position in the book, from 1."""
    start: int
    end: int
    sentence: int
    """The number of its first sentence, from 0."""
    words: int
    confidence: float
    """The probability that a passage starts here. It is 1 where the layout or an annotator says so."""
    opening: str
    heading: str | None
    """Its chapter's heading, as the book prints it."""
    grade: int | None
    """How strong the cut before it is, from 1 to 3, if a model or an annotator has said."""
    text: str = field(repr=False)

    @classmethod
    def columns(cls) -> list[str]:
        return [one.name for one in fields(cls) if one.repr]

    def as_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.columns()}


AnyPassage = TypeVar("AnyPassage", bound=Passage)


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
        """One passage for each. It spans whatever interrupts the scene, but has only its own words."""
        return list(map(joined, by_scene(self.passages)))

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

    def _repr_html_(self) -> str:
        columns = ["scene", "chapter", "words", "confidence", "opening"]
        rows = [[getattr(scene, name) for name in columns] for scene in self]
        table = Table(f"{self.document.id}: {counted(len(self), 'scene')}", columns, rows)
        return table.as_html(timeline(self.document, [scene_lane(self.passages)]))

    def __len__(self) -> int:
        return len(self.scenes)

    def __iter__(self) -> Iterator[Passage]:
        return iter(self.scenes)

    def __getitem__(self, index: int) -> Passage:
        return self.scenes[index]


def by_scene(passages: Iterable[AnyPassage]) -> list[list[AnyPassage]]:
    """The SDSs of each scene."""
    parts: dict[int, list[AnyPassage]] = {}
    for passage in passages:
        if passage.scene:
            parts.setdefault(passage.scene, []).append(passage)
    return list(parts.values())


def joined(parts: Sequence[AnyPassage], **changes: Any) -> AnyPassage:
    """The SDSs of one scene as one passage."""
    words, text = sum(one.words for one in parts), "\n\n".join(one.text for one in parts)
    return replace(parts[0], end=parts[-1].end, words=words, text=text, **changes)


def scene_lane(passages: Iterable[Passage]) -> tuple[str, list[Mark]]:
    return "scenes", [
        Mark(one.start, one.end, SCENE_COLOURS[one.scene % 2], f"Scene {one.scene}: {one.opening}")
        for one in passages
        if one.scene
    ]


def _line(passage: Passage) -> str:
    opening, size = printable(passage.opening), counted(passage.words, "word")
    if passage.type in STORY_TYPES:
        name = f"scene {passage.scene}" if passage.scene else passage.type
        return f"  {name:<10} {passage.confidence:.2f} {size:>12}  {opening}\n"
    return f"\n{opening}\n" if passage.chapter else f"\n({passage.type.replace('-', ' ')}, {size})\n"


def _passages(document: Document) -> Iterator[Passage]:
    """A segment is one passage, wherever its annotator cut. The layout divides what lies between segments."""
    layout, text = document.layout, document.text
    grid, roles, chapters = SentenceGrid(text, layout.sentences), layout.roles, layout.contents.chapters
    scene_of, chapter_starts = document.annotation.scene_ids(), [one.start for one in chapters]
    confidences = document.scores.get(SEGMENT_LAYER, SentenceScores()).confidences

    def place(number: int) -> tuple[str, int | None]:
        """A sentence's type and chapter."""
        if (role := roles[number]) in ("front-matter", "back-matter"):
            return role, None
        return NON_SCENE if role == "prose" else role, bisect_right(
            chapter_starts, grid.ends[number] - 1
        ) or None

    def passage(first: int, start: int, end: int, segment: Span | None = None) -> Passage:
        kind, chapter = place(first)
        kind, scene, confidence = segment.type if segment else kind, None, 1.0
        if segment:
            scene = int(scene_of[segment.id][1:]) if kind == SDS else None
            confidence = stated if isinstance(stated := segment.attributes.get(CONFIDENCE), float) else 1.0
        if confidences and kind in STORY_TYPES:
            confidence = confidences[first]
        words = (own := text[start:end]).split()
        opening = " ".join(words[:_OPENING_WORDS]) + " …" * (len(words) > _OPENING_WORDS)
        heading = (chapters[chapter - 1].heading or None) if chapter else None
        grade = grade_of(segment) if segment else end_grades.get(first) if kind == NON_SCENE else None
        size = len(words)
        return Passage(
            kind, scene, chapter, start, end, first, size, confidence, opening, heading, grade, own
        )

    def between(start: int, end: int) -> Iterator[Passage]:
        first, last = grid.touched(start, end)
        for _, members in groupby(range(first, last + 1), place):
            numbers = list(members)
            edges = max(start, grid.starts[numbers[0]]), min(end, grid.ends[numbers[-1]])
            yield passage(numbers[0], *trim(text, *edges))

    position, end_grades = 0, dict[int, int | None]()
    for segment in document.annotation.select(*SEGMENT_TYPES) if roles else ():
        yield from between(position, segment.start)
        first = min(grid.touched(segment.start, segment.end)[0], len(roles) - 1)
        yield passage(first, segment.start, segment.end, segment)
        position = max(position, segment.end)
        end_grades[grid.touched(segment.start, segment.end)[1] + 1] = grade_of(segment, END_GRADE)
    yield from between(position, len(text))
