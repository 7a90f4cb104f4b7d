"""The parts of a text: its front matter, chapters and back matter."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["front", "chapter", "back"]


@dataclass(frozen=True, slots=True)
class Chapter:
    """`text[start:body]` is the heading, with its title and any part heading; `text[body:end]` the prose."""

    start: int
    body: int
    end: int
    heading: str
    kind: Kind


@dataclass(frozen=True, slots=True)
class Contents:
    """`parts` tile the text exactly. `doubts` are sentences for the user on where the split is unsure."""

    parts: tuple[Chapter, ...]
    doubts: tuple[str, ...]
    headings: frozenset[int] = frozenset()
    """Where those paragraphs start that the file's markup calls headings."""

    @property
    def chapters(self) -> tuple[Chapter, ...]:
        return tuple(part for part in self.parts if part.kind == "chapter")
