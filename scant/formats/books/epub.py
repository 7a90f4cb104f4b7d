"""A book as EPUB 2 or 3: the pages of its spine, with its table of contents and its landmarks."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from scant.document import Document
from scant.errors import FormatError
from scant.formats.books.archive import DRM, EpubArchive
from scant.formats.books.draft import BookDivision, BookDraft, Setting
from scant.formats.books.edition import finish
from scant.formats.books.meanings import name_meaning, type_meaning
from scant.formats.books.pages import STYLED, UNLISTED, PageReader, target_of
from scant.formats.books.styles import LONGEST_STYLES
from scant.formats.books.tree import MalformedError, Node, parse_html, parse_xml
from scant.text.matter import has_dialogue
from scant.util.files import File
from scant.util.messages import excerpt

_OBFUSCATION = ("http://www.idpf.org/2008/embedding", "http://ns.adobe.com/pdf/enc#RC")
_FONTS = (".otf", ".ttf", ".woff", ".woff2")
_CHAPTER_FILE = re.compile(r"(?:^|[^a-z])ch(?:ap(?:ter)?)?[-_ ]?\d+(?:_split_0+)?$", re.IGNORECASE)
_LATER_PIECE = re.compile(r"_split_0*[1-9]\d*$")
_LONGEST_MATTER = 10_000  # characters, where only a file's name or a landmark says that it is matter


class _Pointer(NamedTuple):
    """An entry of the table of contents with its depth, or a landmark with its type as the label."""

    target: str
    label: str
    depth: int = 0


def read(file: File, name: str) -> Document:
    book = _Epub(EpubArchive(file))
    book.read_pages()
    with suppress(MalformedError):  # a table of contents that is broken is only silent
        book.read_navigation()
    return finish(book.draft, name)


class _Epub:
    def __init__(self, archive: EpubArchive) -> None:
        self.archive, self.draft = archive, BookDraft()
        self.path = self._package_path()
        self.package = archive.parse(self.path, parse_xml)
        self.items = {item.get("id"): item for item in self.package.find_all("item")}
        self.ends: dict[str, int] = {}
        self.styles = 0
        self.draft.metadata = self._metadata()

    def _package_path(self) -> str:
        archive = self.archive
        if container := archive.ending("META-INF/container.xml"):
            top = container[: -len("META-INF/container.xml")]  # somebody may have zipped the folder itself
            for root in archive.parse(container, parse_xml).find_all("rootfile"):
                if path := archive.find(target_of(root.get("full-path"), top)):
                    return path
        if path := archive.ending(".opf"):
            return path
        raise FormatError("it is no EPUB: it has no package file (.opf); get a fresh copy")

    def _metadata(self) -> dict[str, str]:
        metadata = self.package.find("metadata") or self.package
        refined = defaultdict(set)
        for meta in metadata.find_all("meta"):
            refined[meta.get("refines")[1:], meta.get("property")].add(meta.text())
        titles = list(metadata.find_all("title"))
        main = [one for one in titles if "main" in refined[one.get("id"), "title-type"]]
        authors = [
            one.text()
            for one in metadata.find_all("creator")
            if "aut" in (refined[one.get("id"), "role"] or {one.get("opf:role") or "aut"})
        ]
        return {"title": (main or titles)[0].text() if titles else "", "author": " and ".join(authors)}

    def _file(self, item: Node) -> str | None:
        return self.archive.find(target_of(item.get("href"), self.path)) or self.archive.find(
            posixpath.join(posixpath.dirname(self.path), item.get("href"))  # with a % or # of its own
        )

    def _spine(self) -> list[str]:
        """Each page once. One that is not `linear` is a note or a cover, which the story does not pass."""
        references = list(self.package.find_all("itemref"))
        pages = []
        for reference in [one for one in references if one.get("linear") != "no"] or references:
            if (item := self.items.get(reference.get("idref"))) is None:
                missing = excerpt(reference.get("idref"))
                raise FormatError(f"its spine names '{missing}', which its manifest lacks; get a fresh copy")
            if not item.get("media-type").startswith("image/"):
                if (page := self._file(item)) is None:
                    raise FormatError(f"its page {item.get('href')[:200]!r} is not in it; get a fresh copy")
                pages.append(page)
        return list(dict.fromkeys(pages))

    def _require_unencrypted(self) -> None:
        """Fonts may be scrambled in a book that is free to read."""
        if name := self.archive.ending("META-INF/encryption.xml"):
            for data in self.archive.parse(name, parse_xml).find_all("encrypteddata"):
                method, cipher = data.find("encryptionmethod"), data.find("cipherreference")
                is_font = cipher is not None and cipher.get("URI").lower().endswith(_FONTS)
                if not (is_font or (method and method.get("Algorithm") in _OBFUSCATION)):
                    raise FormatError(DRM)

    def _style_sheet(self, target: str) -> str:
        if (name := self.archive.find(target)) is None:
            return ""
        self.styles += self.archive.size(name)
        return self.archive.read(name).decode(errors="replace") if self.styles <= LONGEST_STYLES else ""

    def read_pages(self) -> None:
        self._require_unencrypted()
        draft, reader = self.draft, PageReader(self.draft, cache(self._style_sheet))
        for page in self._spine():
            root, stem = self.archive.parse(page, parse_html), posixpath.splitext(posixpath.basename(page))[0]
            draft.setting = Setting(
                is_matter=name_meaning(stem) == "likely-matter" and root.size < _LONGEST_MATTER
            )
            if _CHAPTER_FILE.search(stem):
                draft.divisions.append(BookDivision(draft.position, UNLISTED + STYLED + 1))
            start, known = draft.position, len(draft.divisions)
            reader.read(root, page)
            if _LATER_PIECE.search(stem) and all(
                one.sort != "heading" for one in draft.paragraphs[start : start + 2]
            ):
                # Calibre repeats a chapter's element in each piece that it cuts the chapter into.
                draft.divisions[known:] = [one for one in draft.divisions[known:] if one.start > start]
            self.ends[page] = draft.position

    def read_navigation(self) -> None:
        contents: list[_Pointer] = []
        landmarks = [
            _Pointer(target_of(one.get("href"), self.path), one.get("type"))
            for one in self.package.find_all("reference")
        ]
        if page := self._first("properties", "nav"):
            for nav in list(self.archive.parse(page, parse_html).find_all("nav"))[:10]:
                if "landmarks" in (types := nav.get("epub:type")):
                    links = nav.find_all("a")
                    landmarks += [_Pointer(target_of(a.get("href"), page), a.get("epub:type")) for a in links]
                elif not contents and types in ("toc", ""):
                    contents = list(_entries(nav, page))
        if not contents and (page := self._first("media-type", "application/x-dtbncx+xml")):
            contents = list(_entries(self.archive.parse(page, parse_xml), page))
        for entry in contents:
            if (place := self._place(entry.target)) and not self._is_note(entry, place):
                division = BookDivision(
                    place.start, min(entry.depth, 9), entry.label, end=place.stop, is_listed=True
                )
                self.draft.divisions.append(division)
        for label, target in {one.label: one.target for one in landmarks if _is_landmark(one.label)}.items():
            if place := self._place(target):
                self._landmark(label, place)

    def _is_note(self, entry: _Pointer, place: slice) -> bool:
        """Calibre may list every link in the book, those to and from its notes too."""
        if "#" not in entry.target or any(map(str.isalpha, entry.label)):
            return False
        below = [one for one in self.draft.paragraphs[place.start : place.start + 3] if one.text]
        is_top = place == self._place(entry.target.partition("#")[0])
        return not (entry.label.strip(".").isdigit() and (is_top or (below and len(below[0].text) < 60)))

    def _first(self, attribute: str, value: str) -> str | None:
        return next(
            (self._file(one) for one in self.items.values() if value in one.get(attribute).split()), None
        )

    def _place(self, target: str) -> slice | None:
        """The paragraphs from there to the end of its page."""
        path, mark, anchor = target.partition("#")
        if (page := self.archive.find(path)) not in self.ends:
            return None
        anchors = self.draft.anchors
        return slice(anchors.get(f"{page}{mark}{anchor}", anchors[page]), self.ends[page])

    def _landmark(self, label: str, place: slice) -> None:
        """They are often set carelessly, so none makes matter of much text, of dialogue or of a chapter."""
        draft = self.draft
        if label in ("text", "bodymatter"):
            draft.story_start = place.start
            return
        starts = [one.start for one in draft.divisions if place.start < one.start < place.stop]
        marked = draft.paragraphs[place.start : min(starts, default=place.stop)]
        text = " ".join(one.text for one in marked)
        is_chapter = any(one.kind and one.start == place.start for one in draft.divisions)
        if len(text) < _LONGEST_MATTER and not is_chapter and not has_dialogue(text):
            prose = next((at for at, one in enumerate(marked) if one.sort == "text"), 0)
            end = next(
                (at for at, one in enumerate(marked) if at > prose and one.sort == "heading"), len(marked)
            )
            for paragraph in marked[:end]:
                paragraph.is_matter = True


def _is_landmark(label: str) -> bool:
    is_matter = " " not in label and ":" not in label and type_meaning(label) in ("matter", "epigraph")
    return label in ("text", "bodymatter") or (is_matter and label.islower() and label != "cover")


def _entries(top: Node, page: str) -> Iterator[_Pointer]:
    """Those of a `<nav>` or an NCX, in order."""
    waiting = [(top, 0)]
    while waiting:
        node, depth = waiting.pop()
        if node.tag == "a" and node.get("href"):
            yield _Pointer(target_of(node.get("href"), page), node.text(), max(depth, 1))
        elif node.tag == "navpoint":
            parts = {one.tag: one for one in node.elements}
            if "content" in parts and "navlabel" in parts:
                yield _Pointer(
                    target_of(parts["content"].get("src"), page), parts["navlabel"].text(), depth + 1
                )
        waiting += [(child, depth + (node.tag in ("li", "navpoint"))) for child in node.elements[::-1]]
