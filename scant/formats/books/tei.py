"""A story as TEI, P4 or P5: the text as its editor would have it read."""

import re

from scant.document import Document
from scant.errors import FormatError
from scant.formats.books.draft import NOTE_MARK, BookDivision, BookDraft, Visit
from scant.formats.books.edition import finish
from scant.formats.books.meanings import name_meaning, type_meaning
from scant.formats.books.tree import Node, decode_markup, parse_xml
from scant.util.files import File

_APPARATUS = frozenset(
    "teiheader facsimile sourcedoc standoff note fw del figure figdesc graphic gap desc index interp"
    " interpgrp spangrp linkgrp metamark surplus witdetail wit certainty binaryobject".split()
)
_BLOCKS = frozenset(
    "p ab lg sp speaker item row list table opener closer salute signed dateline postscript trailer byline"
    " epigraph argument titlepart docauthor docimprint docedition castitem".split()
)
_QUOTATIONS = ("quote", "q", "said", "cit", "floatingtext")
_READINGS = ("corr", "reg", "expan", "lem", "rdggrp", "rdg")  # of several, the first of these is read
_DIVISION = re.compile(r"div\d?")
_CHAPTERS = ("chapter", "chap", "ch", "prologue", "epilogue", "stave")
_PARTS = ("part", "book", "volume", "vol", "group")
_MATTER = ("liminal", "notes", "contents", "toc", "advertisement", "advert")
_NO_BREAK = ("page", "line", "column", "folio", "gathering", "sheet", "signature", "volume", "verse", "para")
_HYPHENS = "-\xad\u2010¬"
_EDITION = re.compile(
    r"\s*[:(\[,]\s*(?:an? )?(?:ELTeC|electronic|digital|machine.readable)\b.*", re.IGNORECASE
)
_LONGEST_SPEECH = 10_000  # characters


def read(file: File, name: str) -> Document:
    root = parse_xml(decode_markup(file.read()))
    if not any(one.tag in ("tei", "tei.2", "teicorpus") for one in root.elements):
        raise FormatError("it is not TEI: its root is not <TEI>")
    draft = BookDraft()
    draft.walk(root, _TeiReader(draft).visit, draft.write)
    if statement := root.find("titlestmt"):
        titles = sorted(statement.find_all("title"), key=lambda one: one.get("type") != "main")
        draft.metadata = {
            "title": _EDITION.sub("", titles[0].text()) if titles else "",
            "author": " and ".join(map(_name, statement.find_all("author"))),
        }
    return finish(draft, name)


def _name(author: Node) -> str:
    parts = [one.text() for one in author.find_all("forename", "surname")]
    return " ".join(parts) or author.text()


class _TeiReader:
    def __init__(self, draft: BookDraft) -> None:
        self.draft = draft
        self.quotations = 0  # the divisions of a quoted text are none of the book's

    def visit(self, node: Node) -> Visit:
        draft, tag = self.draft, node.tag
        if tag in ("w", "pc"):
            return self._token(node) if tag == "pc" or "join" in node.attributes else iter(node.children)
        setting = draft.setting
        if tag == "figure" and name_meaning(f"{node.get('type')} {node.get('rend')}") == "break":
            draft.scene_break()
        if tag in _APPARATUS or (tag in ("ref", "ptr") and _calls_a_note(node)):
            return iter(())
        if tag == "include":
            draft.doubts[:] = ["It includes other files (XInclude), which are not read."]
            return iter(())
        if tag in ("choice", "app", "rdggrp"):
            readings = sorted(node.elements, key=lambda one: [*_READINGS, one.tag].index(one.tag))
            return iter(readings[:1])
        if tag in ("sic", "orig", "abbr") and (reading := next(filter(None, map(node.get, _READINGS)), "")):
            return iter([reading])  # as P4 has it
        if tag == "subst":
            return iter(node.elements)
        if tag in ("lb", "pb", "cb", "milestone", "g", "space", "cell"):
            return self._milestone(node)
        if tag in ("l", "addrline"):
            return draft.line(node)
        if tag in _QUOTATIONS:
            return self._quotation(node)
        if tag == "head":
            return draft.block(iter(node.children), setting._replace(heading=0))
        if tag in ("front", "back", "titlepage") and not self.quotations:
            return draft.block(iter(node.children), setting._replace(is_matter=True))
        if (_DIVISION.fullmatch(tag) or tag == "text") and not self.quotations:
            return self._division(node)
        if tag in _BLOCKS or _DIVISION.fullmatch(tag):
            is_set_off = setting.is_set_off or tag in ("lg", "epigraph", "argument")
            return draft.block(iter(node.children), setting._replace(is_set_off=is_set_off))
        return iter(node.children)

    def _division(self, node: Node) -> Visit:
        kind = node.get("type").lower() if node.tag != "text" else ""
        setting = self.draft.setting._replace(depth=self.draft.setting.depth + 1)
        division = BookDivision(0, setting.depth)
        if kind in _CHAPTERS:
            division.kind = "chapter"
            is_story = kind in ("prologue", "epilogue")
            setting = setting._replace(in_chapter=True, is_matter=setting.is_matter and not is_story)
        elif kind in _PARTS:
            division.kind = "part"
        elif kind in _MATTER or type_meaning(kind) == "matter" or name_meaning(kind) == "likely-matter":
            setting = setting._replace(is_matter=setting.is_matter or not setting.in_chapter)
        if kind in ("notes", "footnotes", "endnotes") and node.find("note"):
            return iter(())
        if self.draft.setting.in_chapter and kind in ("section", "scene", "subchapter", "subsection", ""):
            self.draft.scene_break()
        return self.draft.block(iter(node.children), setting, division)

    def _milestone(self, node: Node) -> Visit:
        draft, unit = self.draft, node.get("unit").lower()
        is_hyphen = "eolhyphen" in node.get("ref").lower() or "hyphen" in node.get("rend") + node.get("type")
        if node.get("break") == "no" or is_hyphen or node.get("type") == "inWord":
            draft.join(_HYPHENS)
            return iter(())
        if node.tag == "milestone" and unit in _CHAPTERS:
            draft.end_paragraph()
            draft.divisions.append(BookDivision(draft.position, draft.setting.depth + 1, kind="chapter"))
        elif (node.tag == "milestone" and unit not in _NO_BREAK and not draft.last_character) or (
            node.tag == "space" and node.get("dim") == "vertical"
        ):
            draft.scene_break()
        elif node.tag in ("lb", "space", "cell") or draft.last_character in (".", ",", ";"):
            draft.write(" ")
        return iter(node.children)

    def _quotation(self, node: Node) -> Visit:
        draft = self.draft
        self.quotations += 1
        if node.tag == "floatingtext" or any(one.tag in (*_BLOCKS, "l", "text") for one in node.elements):
            yield from draft.block(iter(node.children), draft.setting._replace(is_set_off=True))
        elif node.tag in ("q", "said") and node.size < _LONGEST_SPEECH and node.get("direct") != "false":
            yield from draft.quoted(node)
        else:
            yield from node.children
        self.quotations -= 1

    def _token(self, node: Node) -> Visit:
        """A tagged text has white space around every token."""
        if node.get("join") in ("left", "both") or (node.tag == "pc" and node.text() in list(".,;:!?")):
            self.draft.join()
        yield from node.children
        if node.get("join") in ("right", "both"):
            self.draft.join()


def _calls_a_note(node: Node) -> bool:
    return NOTE_MARK.fullmatch(node.text(40)) is not None or (
        node.size < 40 and "note" in node.get("type").lower()
    )
