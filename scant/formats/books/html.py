"""A story as one HTML or XHTML page."""

import re

from scant.document import Document
from scant.errors import FormatError
from scant.formats.books.draft import BookDraft
from scant.formats.books.edition import finish
from scant.formats.books.pages import PageReader
from scant.formats.books.tree import Node, decode_markup, parse_html
from scant.formats.registry import REPORT_PAGE
from scant.util.files import File

_GUTENBERG_TITLE = re.compile(
    r"(?:The )?Project Gutenberg(?:'s)?(?: e-?(?:book|text)(?: of|,)?)? "
    r"(?P<title>.+?)(?:,? by (?P<author>.+?)\.?)?"
    r"|(?P<short>.+) \| Project Gutenberg",
    re.IGNORECASE,
)


def read(file: File, name: str) -> Document:
    if REPORT_PAGE.recognises(file := file.packed()):
        raise FormatError("it is a report that scant wrote, not a book")
    markup = decode_markup(file.read())
    root = parse_html(markup if re.search("<[A-Za-z]", markup) else f"<pre>{markup}</pre>")
    draft = BookDraft()
    PageReader(draft).read(root)
    draft.metadata = _metadata(root)
    return finish(draft, name)


def _metadata(root: Node) -> dict[str, str]:
    head = root.find("head") or root
    named = {
        (one.get("name") or one.get("property")).lower(): one.get("content") for one in head.find_all("meta")
    }
    title, author = (element.text() if (element := head.find("title")) else ""), ""
    if found := _GUTENBERG_TITLE.fullmatch(title):
        title, author = found["title"] or found["short"], found["author"] or ""
    credited = next((one.text() for one in root.find_all("a") if one.get("rel") == "author"), "")
    return {
        "title": named.get("dc.title") or named.get("og:title") or title,
        "author": named.get("author") or author or named.get("dc.creator") or credited,
    }
