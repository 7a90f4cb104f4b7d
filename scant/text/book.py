"""A text made ready for finding its chapters: its lines, its likely headings and its running prose."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from scant.text.gutenberg import body_range
from scant.text.headings import Heading, Rank, find_headings, first_prose_line
from scant.text.lines import plain, read_lines
from scant.text.matter import is_prose
from scant.text.notes import find_notes
from scant.text.offsets import Range


class TextBlock(NamedTuple):
    """A paragraph, or a heading."""

    line: int
    lines: Sequence[str]
    gap: int
    words: int
    heading: Heading | None
    is_note: bool

    @property
    def text(self) -> str:
        return plain(" ".join(self.lines))

    @property
    def rank(self) -> Rank | None:
        return self.heading.rank if self.heading else None

    @property
    def label(self) -> str:
        """The sort of matter that it heads, if any."""
        return self.heading.style if self.heading and self.heading.rank == "matter" else ""

    @property
    def is_prose(self) -> bool:
        is_heading = self.heading is not None and (self.rank != "numeral" or self.words < 15)
        return not self.is_note and not is_heading and is_prose(self.lines)


class Book:
    """All that lies inside Project Gutenberg's frame. Places in it are indices of `lines`."""

    def __init__(self, text: str, paragraphs: Sequence[Range]) -> None:
        self.text = text
        self.start, self.end = body_range(text)
        self.lines = read_lines(text, self.start, self.end, paragraphs)
        self.words = self.lines[-1].position + len(self.lines[-1].text.split()) if self.lines else 0
        inside = [(max(a, self.start), min(b, self.end)) for a, b in paragraphs]
        self._notes = find_notes(text, [(a, b) for a, b in inside if a < b])
        # Illustrated editions put "Chapter I" in the tag of its picture.
        self.headings = [
            heading
            for heading in find_headings(self.lines)
            if heading.rank in ("chapter", "matter") or not self.in_note(heading.line)
        ]
        self.at_line = {heading.line: heading for heading in self.headings}
        self.prose_line = {heading.line: first_prose_line(heading, self.lines) for heading in self.headings}

    def having(self, *ranks: Rank) -> list[Heading]:
        return [heading for heading in self.headings if heading.rank in ranks]

    def offset(self, line: int) -> int:
        return max(self.lines[line].start, self.start) if line < len(self.lines) else self.end

    def position(self, line: int) -> int:
        return self.lines[line].position if line < len(self.lines) else self.words

    def line_at(self, position: int) -> int:
        return bisect_left(self.lines, position, key=lambda line: line.position)

    def line_from(self, offset: int) -> int:
        return bisect_left(self.lines, offset, key=lambda line: line.start)

    def between(self, first: int, end: int) -> str:
        return self.text[self.offset(first) : self.offset(end)]

    def in_note(self, line: int) -> bool:
        start = self.text.index(self.lines[line].text[0], self.lines[line].start)
        index = bisect_right(self._notes, (start, len(self.text))) - 1
        return index >= 0 and start + len(self.lines[line].text) <= self._notes[index][1] + 1

    def blocks(self, first: int, end: int) -> Iterator[TextBlock]:
        lines = self.lines
        while first < end:
            stop = first + 1
            while stop < end and not (lines[stop].opens or first in self.at_line or stop in self.at_line):
                stop += 1
            words = self.position(stop) - self.position(first)
            texts = [line.text for line in lines[first:stop]]
            is_note = self.in_note(first) and self.in_note(stop - 1)
            yield TextBlock(first, texts, lines[first].gap, words, self.at_line.get(first), is_note)
            first = stop

    def has_prose(self, first: int, end: int, words: int = 1) -> bool:
        """Whether these lines have that many words of running prose."""
        for block in self.blocks(first, end):
            if block.is_prose and (words := words - block.words) <= 0:
                return True
        return False
