"""A book as its reader gathers it: paragraphs, and what the markup says about them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal, NamedTuple

from scant.formats.books.tree import Node
from scant.text.lines import DASHES, QUOTES

Sort = Literal["text", "heading", "break", "space", "image"]
"""A `space` is an empty paragraph. An `image` has its description as its text."""

NOTE_MARK = re.compile(r"[\[({]?(?:\d{1,4}|[*†‡§¶]{1,3}|(?<=.)(?:[A-Za-z]|(?i:note) ?\d{1,3}))[\])}]?")

# Soft hyphens, joiners, hair spaces and control characters.
_UNSEEN = re.compile(r"\xad\s*|[\u200a\u200b\u2060\ufeff\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f]")
_LONGEST_VERSE = 200  # characters in a line


class Reference(NamedTuple):
    """A link in the text."""

    target: str
    label: str


@dataclass(slots=True)
class BookParagraph:
    text: str
    sort: Sort = "text"
    level: int = 0
    """Of a heading, as in h1 to h6. One that only goes on from the heading above has none."""
    is_matter: bool = False
    is_set_off: bool = False
    """As verse or a quotation is."""
    links: list[Reference] = field(default_factory=list)
    picture: str = ""


@dataclass(slots=True)
class BookDivision:
    """A place where the markup or the table of contents starts something. Places are paragraphs' indices."""

    start: int
    level: int
    label: str = ""
    kind: Literal["", "chapter", "part"] = ""
    end: int = 0
    """Of its element, or for an entry of the contents, of its file."""
    is_listed: bool = False


class Setting(NamedTuple):
    """What the open elements make of the text inside them."""

    heading: int | None = None
    is_matter: bool = False
    is_set_off: bool = False
    in_chapter: bool = False
    depth: int = 0


Visit = Iterator[Node | str]
"""Deals with one element, and yields those of its children that are to be read."""


class BookDraft:
    def __init__(self) -> None:
        self.paragraphs: list[BookParagraph] = []
        self.divisions: list[BookDivision] = []
        self.anchors: dict[str, int] = {}
        self.links: list[Reference] = []
        """Those in navigation that was left out."""
        self.metadata: dict[str, str] = {}
        self.doubts: list[str] = []
        self.story_start = 0
        """Where a reading system would open the book."""
        self.setting = Setting()
        self.is_note = False
        """Whether the open paragraph is to be left out."""
        self._lines: list[str] = []
        self._pieces: list[str] = []
        self._links: list[Reference] = []
        self._initial = ""
        self._joins = False

    @property
    def position(self) -> int:
        return len(self.paragraphs)

    @property
    def last_character(self) -> str:
        """Of the open line."""
        return self._pieces[-1][-1] if self._pieces else ""

    def walk(self, root: Node, visit: Callable[[Node], Visit], write: Callable[[str], None]) -> None:
        """With no recursion, since elements may be nested deeply."""
        visits = [visit(root)]
        while visits:
            child = next(visits[-1], None)
            if child is None:
                visits.pop()
            elif isinstance(child, str):
                write(child)
            else:
                visits.append(visit(child))
        self.end_paragraph()

    def write(self, text: str) -> None:
        if self._joins or not self._pieces:
            text = text.lstrip()
        if self._initial and text:
            # A picture of the first letter may stand beside the whole word.
            is_whole = text.lstrip("".join(QUOTES)).startswith(self._initial[-1])
            text, self._initial = text if is_whole else self._initial + text, ""
        if text:
            self._pieces.append(text)
            self._joins = False

    def join(self, hyphens: str = "") -> None:
        """What comes next goes on from the last word, with no space and none of these hyphens."""
        while self._pieces and not self._pieces[-1].rstrip().rstrip(hyphens):
            self._pieces.pop()
        if self._pieces:
            self._pieces[-1] = self._pieces[-1].rstrip().rstrip(hyphens)
        self._joins = True

    def initial(self, letter: str) -> None:
        """A drop capital that stands apart from its word."""
        self._initial = letter

    def link(self, target: str, label: str) -> None:
        self._links.append(Reference(target, label))

    def quoted(self, node: Node) -> Visit:
        """Speech whose quotation marks the markup leaves to the renderer."""
        texts = (one.strip() for one in islice(node.descendants(), 20) if isinstance(one, str))
        first = next(filter(None, texts), "")[:1]
        is_bare = first not in "".join((*QUOTES, DASHES, "«„")) and self.last_character not in QUOTES
        if is_bare:
            self.write("“")
            self._joins = True
        yield from node.children
        if is_bare and self._pieces:
            is_spaced = self.last_character.isspace()
            self.join()
            self.write("”" + " " * is_spaced)

    def end_line(self) -> None:
        if self._pieces:
            if line := " ".join(_UNSEEN.sub("", "".join(self._pieces)).split()):
                self._lines.append(line)
            self._pieces = []

    def line_break(self) -> None:
        """Two in a row end a paragraph."""
        if self._pieces or self.setting.heading is not None:
            self.end_line()
        else:
            self.end_paragraph()

    def end_paragraph(self) -> None:
        self.end_line()
        if not self._lines:
            return
        lines, links, level = self._lines, self._links, self.setting.heading
        self._lines, self._links = [], []
        is_note, self.is_note = self.is_note, False
        if is_note and level is None:
            return
        if level is not None:
            self.add(" ".join(lines), "heading", level)
            self.setting = self.setting._replace(heading=0)
        elif len(lines) > 1 and max(map(len, lines)) > _LONGEST_VERSE:  # <br> stands for <p>
            for line in lines:
                self.add(line)
        else:
            self.add("\n".join(lines)).links = links

    def add(self, text: str, sort: Sort = "text", level: int = 0) -> BookParagraph:
        paragraph = BookParagraph(text, sort, level, self.setting.is_matter, self.setting.is_set_off)
        self.paragraphs.append(paragraph)
        return paragraph

    def scene_break(self) -> None:
        self.end_paragraph()
        self.add("", "break")

    def block(self, children: Visit, setting: Setting, division: BookDivision | None = None) -> Visit:
        """An element that has paragraphs of its own."""
        self.end_paragraph()
        outer, self.setting = self.setting, setting
        if division:
            division.start = self.position
            self.divisions.append(division)
        yield from children
        self.end_paragraph()
        self.setting = outer if outer.heading is None else outer._replace(heading=self.setting.heading)
        if division:
            division.end = self.position

    def line(self, node: Node) -> Visit:
        """A line of verse."""
        self.end_line()
        yield from node.children
        self.end_line()
