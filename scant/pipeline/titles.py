"""What to call a book in a table or a figure."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from scant.document import Document
from scant.text.gutenberg import body_range
from scant.text.headings import parse
from scant.text.lines import read_lines
from scant.text.matter import is_byline, is_credit

_GUTENBERG = re.compile(
    r"^Title ?: *(\S.*?)\s*$|\A\W*(?:The )?Project Gutenberg(?:'s)? e-?(?:book|text)(?: of|,) (\S.*?),? by ",
    re.MULTILINE | re.IGNORECASE,
)
_SMALL_WORDS = frozenset("a an and as at by for from in into of on or the to with".split())
_SURE_TITLE = 6  # words
_UNNAMED = re.compile(r"text-[0-9a-f]{8}")
"""The id of a text that came as a string."""


def title_of(document: Document) -> str:
    """From its file's metadata, Project Gutenberg's header or the first line; or else from its name."""
    if title := document.metadata.get("title"):
        return title
    text = document.text
    if found := list(_GUTENBERG.finditer(text, 0, body_range(text)[0])):
        return found[-1][1] or found[-1][2]
    named, opening = _from_name(document.id), _title_line(document)
    # A long line that has nothing in common with the name is more often a subtitle or an epigraph.
    shared = set(named.lower().split()).intersection(opening.lower().split()) - _SMALL_WORDS
    return opening if opening and (shared or len(opening.split()) <= _SURE_TITLE) else named


def told_apart(books: Sequence[Mapping[str, Any]], width: int) -> list[str]:
    """Each book's `title`, cut to so many characters. Where two are then the same, their `id` follows."""
    titles = [shortened(book["title"], width) for book in books]
    uses = Counter(titles)
    pairs = zip(titles, books, strict=True)
    return [f"{title} ({book['id']})" if uses[title] > 1 else title for title, book in pairs]


def shortened(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1].rstrip() + "…"


def _title_line(document: Document) -> str:
    """The first line, if it is front matter, and reads as a title."""
    layout = document.layout
    if not layout.body or layout.roles[layout.body[0]] != "front-matter":
        return ""
    lines = read_lines(layout.text, *layout.sentences[layout.body[0]])
    heading = parse(lines, 0) if lines else None
    if not heading or heading.rank != "title" or is_byline(heading.title) or is_credit(lines[0].text):
        return ""
    title = re.split(r",? by (?=[A-Z])", heading.title)[0]
    return _capitalised(title.lower().split()) if title.isupper() else title


def _from_name(name: str) -> str:
    """`1342_pride_and_prejudice` is Pride and Prejudice. Capitals and spaces are taken as they are meant."""
    if _UNNAMED.fullmatch(name):
        return "Untitled"
    *folders, stem = name.split("/")
    if folders and not re.search(r"[^\W\d_]{3}", re.sub(r"(?i)^chapter", "", stem)):
        return f"{_from_name(folders[-1])}, {stem}"
    if " " in stem:
        return stem
    words = re.sub(r"^(?:pg)?\d+[_-](?=[^\W\d_][_-]?[^\W\d_])", "", stem).replace("_", " ")
    return _capitalised((words if " " in words else words.replace("-", " ")).split()) or stem


def _capitalised(words: list[str]) -> str:
    return " ".join(
        word if at and word in _SMALL_WORDS else word[0].upper() + word[1:] for at, word in enumerate(words)
    )
