"""The line along which a text is drawn, from its story's first word to its last, with the chapters on it."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import NamedTuple

from scant.report.prose import excerpt
from scant.schema import NON_SCENE
from scant.segmentation import Segmentation
from scant.text.contents import Chapter
from scant.text.layout import Layout
from scant.text.numbering import BETWEEN_LINES, numbered

_MATTER = {"front": "Front matter", "back": "Back matter"}
_BARE_NUMBER = re.compile(r"(?:\d+|[IVXLC]+)\.?")
_LONGEST_HEADING = 100
_QUOTED_CHARACTERS = 70
_STEPS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)


class BookPart(NamedTuple):
    """A chapter, or front or back matter. `left` and `right` are percentages of the line."""

    sentence: int
    left: float
    right: float
    name: str
    chapter: int | None = None
    """Its position among the chapters, from 1."""
    number: int | None = None
    """The number that the book prints, or the position in a book that prints none."""
    title: str = ""
    volume: str = ""
    """Such as `Book 2`."""


class Scale:
    """Front and back matter lie off the line, unless somebody marked a segment there."""

    def __init__(self, layout: Layout, labellings: Sequence[Segmentation]) -> None:
        self.layout = layout
        shown = [number for number, role in enumerate(layout.roles) if not role.endswith("matter")]
        for labels in labellings:
            shown += (n for one in labels.segments if one.type != NON_SCENE for n in (one.first, one.last))
        sentences = layout.sentences or [(0, 1)]
        self._start, self._end = sentences[min(shown, default=0)][0], sentences[max(shown, default=-1)][1]
        self.parts = list(self._parts()) if layout.sentences else []

    def at(self, offset: int) -> float:
        return round(min(max(100 * (offset - self._start) / (self._end - self._start), 0), 100), 3)

    def before(self, sentence: int) -> float:
        sentences = self.layout.sentences
        return self.at(sentences[sentence][0]) if sentence < len(sentences) else 100

    def part_at(self, sentence: int) -> int:
        return bisect_right(self.parts, sentence, key=attrgetter("sentence")) - 1

    def opening(self, sentence: int) -> str:
        start = self.layout.sentences[sentence][0]
        return excerpt(self.layout.text[start : self.layout.sentences[sentence][1]], _QUOTED_CHARACTERS)

    def _parts(self) -> Iterator[BookPart]:
        contents, sentences = self.layout.contents, self.layout.sentences
        if len(contents.chapters) < 2:
            yield BookPart(0, 0, 100, "", 1 if contents.chapters else None)
            return
        names = enumerate(_chapter_names(self.layout.text, contents.chapters), 1)
        for part in contents.parts:
            first, after = (bisect_right(sentences, at, key=itemgetter(1)) for at in (part.start, part.end))
            place = first, self.before(first), self.before(after)
            if part.kind == "chapter":
                position, (name, number, title, volume) = next(names)
                found = BookPart(*place, name, position, number, title, volume)
            else:
                found = BookPart(*place, _MATTER[part.kind])
            if first < after:
                yield found


def volumes_of(chapters: Sequence[BookPart]) -> list[BookPart]:
    """The books, volumes or parts that hold the chapters, if there are several."""
    groups = [(name, list(own)) for name, own in groupby(chapters, attrgetter("volume")) if name]
    volumes = [
        BookPart(own[0].sentence, own[0].left, own[-1].right, name, number=int(name.split()[-1]))
        for name, own in groups
    ]
    return volumes if len(volumes) > 1 else []


def labelled(parts: Sequence[BookPart], room: float) -> set[int]:
    """The chapters whose numbers are printed on a line where each number needs `room` per cent."""
    step = next((step for step in _STEPS if step * 100 >= 1.8 * room * len(parts)), _STEPS[-1])
    chosen, last = set(), -room
    for part in parts:
        middle = (part.left + part.right) / 2
        if part.number and (part.number == 1 or part.number % step == 0) and middle - last >= room:
            chosen.add(part.sentence)
            last = middle
    return chosen


def _chapter_names(text: str, chapters: Sequence[Chapter]) -> Iterator[tuple[str, int | None, str, str]]:
    """Each one's name, number, title and volume. Where the numbers start again, a name says which volume."""
    for words, number, own, volume, needs_volume in numbered(text, chapters):
        name = excerpt(words, _LONGEST_HEADING) or "Opening"
        title = (name.partition(BETWEEN_LINES)[2] or own.title) if own else name
        if own and _BARE_NUMBER.fullmatch(name):  # beside a scene's number, it would not say what it counts
            name = f"Chapter {name.rstrip('.')}"
        yield f"{volume}, {name}" if needs_volume else name, number, title, volume
