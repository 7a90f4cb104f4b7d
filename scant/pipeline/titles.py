"""What to call a book in a table or a figure."""

import re

from scant.document import Document
from scant.text.gutenberg import body_range

_GUTENBERG = re.compile(
    r"^Title ?: *(\S.*?)\s*$|\A\W*(?:The )?Project Gutenberg(?:'s)? e-?(?:book|text)(?: of|,) (\S.*?),? by ",
    re.MULTILINE | re.IGNORECASE,
)
_SMALL_WORDS = frozenset("a an and as at by for from in into of on or the to with".split())
_LONGEST_TITLE = 80  # characters
UNNAMED = re.compile(r"text-[0-9a-f]{8}")
"""The id of a text that came as a string."""


def title_of(document: Document) -> str:
    """From its file's metadata, Project Gutenberg's header or a story's first line; or else from its name."""
    if title := document.metadata.get("title"):
        return title
    text, layout = document.text, document.layout
    if found := list(_GUTENBERG.finditer(text, 0, body_range(text)[0])):
        return found[-1][1] or found[-1][2]
    chapters = layout.contents.chapters
    if len(chapters) == 1 and not chapters[0].start and layout.roles[0] == "front-matter":
        heading = text[slice(*layout.paragraphs[0])].lstrip("\ufeff# ")
        if len(heading) <= _LONGEST_TITLE:
            return _capitalised(heading.lower().split()) if heading.isupper() else " ".join(heading.split())
    return _from_name(document.id)


def _from_name(name: str) -> str:
    """`1342_pride_and_prejudice` is Pride and Prejudice. Capitals and spaces are taken as they are meant."""
    if UNNAMED.fullmatch(name):
        return "Untitled"
    *folders, stem = name.split("/")
    if folders and not re.search(r"[^\W\d_]{3}", re.sub(r"(?i)^chapter", "", stem)):
        return f"{_from_name(folders[-1])}, {stem}"
    if " " in stem:
        return stem
    words = re.sub(r"^(?:pg)?\d+[_-](?=[^\W\d_]{2}|a[_-])", "", stem).replace("_", " ")
    return _capitalised((words if " " in words else words.replace("-", " ")).split()) or stem


def _capitalised(words: list[str]) -> str:
    return " ".join(
        word if at and word in _SMALL_WORDS else word[0].upper() + word[1:] for at, word in enumerate(words)
    )
