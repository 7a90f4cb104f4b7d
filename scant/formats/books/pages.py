"""Read the pages of an HTML file or an EPUB into a draft."""

import posixpath
import re
from collections.abc import Callable
from urllib.parse import unquote

from scant.formats.books.draft import NOTE_MARK, BookDivision, BookDraft, Reference, Visit
from scant.formats.books.meanings import Meaning, meaning_of
from scant.formats.books.styles import display_of, displays
from scant.formats.books.tree import Node
from scant.text.headings import LONGEST_HEADING

HEADINGS = {f"h{level}": level for level in range(1, 7)}
STYLED = 7
"""The level of a heading that only its class or a link to it shows."""
UNLISTED = 20
"""Added to the level of what the table of contents does not list."""

_BLOCKS = frozenset(
    "address article aside blockquote body center dd details dir div dl dt fieldset figure footer form header"
    " hgroup html li main menu nav ol p pre section summary table tr ul".split()
).union(HEADINGS)
_SECTIONS = ("article", "body", "div", "section")
_NO_TEXT = frozenset(
    "annotation annotation-xml audio button canvas caption figcaption iframe noembed noframes noscript rp"
    " rt script select style template textarea title video xml".split()
)
_LEFT_OUT = ("note", "navigation", "unwanted")

# Sizes, in characters.
_LONGEST_MARK = 40
_LONGEST_CAPTION = 300
_LONGEST_ASIDE = 10_000  # what only a class or a style speaks against is kept, if it is longer

_INITIAL = re.compile(r"[\"'“‘]?[A-Z]")
_NOTES_LABEL = re.compile(r"(?:chapter )?(?:summary|(?:end ?|foot)?notes?)[:.]?", re.IGNORECASE)
_PAGE_NUMBER = re.compile(r"\W*(?:p(?:age|g)?\.? ?)?(?:\d+|[ivxlc]+)?\W*", re.IGNORECASE)
_PAGE_RULE = re.compile(r"page-?break|\b(?:pb|footnotes?)\b", re.IGNORECASE)
_NOTE_ID = re.compile(r"note|fn|ftn|#e?n\d", re.IGNORECASE)
_PAGE_ID = re.compile("#(?:page|pg)", re.IGNORECASE)
_LINE_END = re.compile(r"\r\n?|\n")


def target_of(href: str, page: str) -> str:
    """A link as the name of a file in the book, with any `#anchor`."""
    path, _, anchor = href.strip().partition("#")
    path = posixpath.normpath(posixpath.join(posixpath.dirname(page), unquote(path))) if path else page
    return f"{path}#{unquote(anchor)}" if anchor else path


class PageReader:
    def __init__(self, draft: BookDraft, style_sheet: Callable[[str], str] = lambda _: "") -> None:
        self.draft, self.style_sheet = draft, style_sheet
        self.called: set[str] = set()  # the targets of note marks
        self.page = ""
        self.rules: dict[str, str] = {}
        self.size = self.first = 0
        self.is_preformatted = self.in_stanza = self.in_section = False

    def read(self, root: Node, page: str = "") -> None:
        self.page, self.size, self.rules = page, root.size, {}
        self.first = self.draft.anchors[page] = self.draft.position
        mains, sheets = [], dict[str, None]()
        for node in root.descendants():
            if isinstance(node, str):
                continue
            if node.tag == "style":
                sheets[node.get("code")] = None
            elif node.tag == "link" and node.get("rel").lower() == "stylesheet":
                sheets[self.style_sheet(target_of(node.get("href"), page))] = None
            elif node.tag == "main" or node.get("role") == "main":
                mains.append(node)
        for sheet in sheets:
            self.rules |= displays(sheet)
        is_web_page = not page and len(mains) == 1 and 4 * mains[0].size > root.size
        self.draft.walk(mains[0] if is_web_page else root, self._visit, self._write)

    def _write(self, text: str) -> None:
        if not self.is_preformatted:
            return self.draft.write(text)
        first, *others = _LINE_END.split(text)
        self.draft.write(first)
        for line in others:
            self.draft.line_break()
            self.draft.write(line)
        return None

    def _visit(self, node: Node) -> Visit:
        tag, meaning = node.tag, meaning_of(node)
        display = display_of(node, self.rules) if node.attributes else ""
        if self._anchor(node):
            meaning = "note"
        if tag == "nav":
            meaning = "navigation"
        elif tag == "aside" or (tag == "footer" and not (self.page or self.in_section)):
            meaning = meaning or "unwanted"
        elif tag == "blockquote" and "userstuff" in node.get("class"):  # an archive's notes on a chapter
            meaning = "note"
        if tag in _NO_TEXT:
            return self._left_out(node, "unwanted")
        if tag == "hr":
            return self._rule(node, meaning)
        if display == "none" and node.size < max(self.size / 2, _LONGEST_ASIDE) and meaning != "break":
            # A hidden heading still says where its chapter starts.
            if tag in HEADINGS and not meaning and node.text():
                self.draft.end_paragraph()
                self.draft.divisions.append(
                    BookDivision(self.draft.position, UNLISTED + HEADINGS[tag], node.text())
                )
            return self._left_out(node, "unwanted")
        if meaning in _LEFT_OUT and (node.get("epub:type") or node.size < max(self.size / 2, _LONGEST_ASIDE)):
            return self._left_out(node, meaning)
        if self._is_mark(node, meaning):
            return iter(())
        if tag in ("img", "svg", "object") and not (tag == "object" and node.size):
            return self._image(node, meaning)
        if (
            meaning == "break"
            and not node.text(_LONGEST_MARK).isalpha()
            and (tag in _BLOCKS or not node.size)
        ):
            self.draft.scene_break()
        if meaning == "initial" and _INITIAL.fullmatch(letter := node.text(_LONGEST_MARK)):
            return self._initial(node, letter)
        if tag in _BLOCKS:
            return self._block(node, meaning)
        return self.draft.line(node) if display == "block" and node.size > 3 else self._inline(node)

    def _anchor(self, node: Node) -> bool:
        """Record where it stands. Whether it is a note that the text has called."""
        draft, is_called = self.draft, False
        for name in node.get("id"), node.get("name") if node.tag == "a" else "":
            if name:
                if node.tag in _BLOCKS and not self.in_stanza:
                    draft.end_paragraph()
                draft.anchors.setdefault(anchor := f"{self.page}#{name}", draft.position)
                is_called = is_called or anchor in self.called
        if not is_called or node.tag in HEADINGS or draft.setting.heading is not None:
            return False
        if node.tag not in _BLOCKS:
            draft.is_note = draft.is_note or not draft.last_character
            return False
        return node.size < _LONGEST_ASIDE and not any(one.tag in HEADINGS for one in node.elements)

    def _left_out(self, node: Node, meaning: Meaning) -> Visit:
        draft = self.draft
        if not node.is_closed:  # it may have swallowed the story that follows, so only its first piece goes
            pieces = (at for at, one in enumerate(node.children) if isinstance(one, Node) or one.strip())
            if (at := next(pieces, None)) is not None:
                first = node.children[at]
                is_small = (len(first) if isinstance(first, str) else first.size) <= _LONGEST_CAPTION
                return iter(node.children[at + is_small :])
        if meaning == "navigation":
            draft.links += [
                Reference(target_of(a.get("href"), self.page), a.text()) for a in node.find_all("a")
            ]
        if node.tag in _BLOCKS and meaning == "note" and not draft.last_character:
            for above in draft.paragraphs[-1:]:
                if _NOTES_LABEL.fullmatch(above.text):
                    above.text = ""
        return iter(())

    def _is_mark(self, node: Node, meaning: Meaning) -> bool:
        """Whether it is a page number, or the mark of a note."""
        if node.size > _LONGEST_MARK or not (meaning in ("mark", "page") or node.tag in ("a", "sup")):
            return False
        if meaning == "page":
            return _PAGE_NUMBER.fullmatch(node.text()) is not None and not node.find("img")
        link = node if node.tag == "a" else node.find("a")
        href = link.get("href") if link else ""
        if meaning != "mark" and not _looks_like_a_mark(node, href):
            return False
        if href and self.draft.last_character and not _PAGE_ID.search(href):
            self.called.add(target_of(href, self.page))
        elif link and link is not node:
            self._anchor(link)
        return True

    def _rule(self, node: Node, meaning: Meaning) -> Visit:
        if meaning != "mark" and not _PAGE_RULE.search(f"{node.get('class')} {node.get('style')}"):
            self.draft.scene_break()
        return iter(node.children)

    def _image(self, node: Node, meaning: Meaning) -> Visit:
        draft, description = self.draft, " ".join(node.get("alt").split())
        if _INITIAL.fullmatch(description) and draft.setting.heading is None and not draft.last_character:
            if description[-1] in "AIO" and meaning != "initial":
                draft.write(description)
            else:
                draft.initial(description)
        elif not draft.last_character:
            image = draft.add(
                description, "break" if meaning == "break" else "image", draft.setting.heading or 0
            )
            image.picture = posixpath.basename(node.get("src") or node.get("data"))[-100:]
        return iter(())

    def _initial(self, node: Node, letter: str) -> Visit:
        if node.tag in _BLOCKS:
            self.draft.end_paragraph()
            self.draft.initial(letter)
            return iter(())
        return self._joined(node, letter[-1] not in "AIO")  # those may be words

    def _joined(self, node: Node, is_joined: bool) -> Visit:
        yield from node.children
        if is_joined:
            self.draft.join()

    def _inline(self, node: Node) -> Visit:
        draft = self.draft
        if node.tag == "br":
            draft.line_break()
        elif node.tag in ("td", "th"):
            draft.write(" ")
        elif node.tag == "a" and node.get("href"):
            draft.link(target_of(node.get("href"), self.page), node.text())
        elif node.tag == "q" and node.size < _LONGEST_ASIDE:
            return draft.quoted(node)
        return iter(node.children)

    def _block(self, node: Node, meaning: Meaning) -> Visit:
        draft, tag = self.draft, node.tag
        if tag in ("p", "div") and meaning != "stanza" and (self.in_stanza or meaning == "line"):
            yield from draft.line(node)
            return
        draft.end_paragraph()
        setting, division, start = draft.setting, None, draft.position
        children = iter(node.children)
        if meaning in ("chapter", "part", "section") and tag in _SECTIONS:
            level = UNLISTED + (0 if meaning == "part" else STYLED)
            division = BookDivision(0, level, kind="" if meaning == "section" else meaning)
            if meaning != "section":
                setting = setting._replace(is_matter=False, in_chapter=meaning == "chapter")
        elif self._is_matter(node, meaning):
            setting = setting._replace(is_matter=True)
        elif (meaning == "figure" or tag == "figure") and node.size <= _LONGEST_CAPTION and node.find("img"):
            children = iter(list(node.find_all("img")))
        if (heading := self._heading_level(node, meaning)) is not None:
            setting = setting._replace(heading=heading)
        elif setting.heading is not None and node.size > LONGEST_HEADING:  # a heading was left open
            setting = setting._replace(heading=None)
        if tag in ("blockquote", "pre", "li", "tr") or meaning in ("verse", "stanza", "epigraph"):
            setting = setting._replace(is_set_off=True)
        outer = self.is_preformatted, self.in_stanza, self.in_section
        self.is_preformatted |= tag == "pre"
        self.in_stanza = meaning == "stanza" and node.size < _LONGEST_ASIDE and len(node.elements) > 1
        self.in_section |= tag in ("article", "blockquote", "section")
        yield from draft.block(children, setting, division)
        self.is_preformatted, self.in_stanza, self.in_section = outer
        if tag == "p" and draft.position == start and node.size < 5 and _is_blank(node):
            draft.add("", "space")

    def _is_matter(self, node: Node, meaning: Meaning) -> bool:
        if self.draft.setting.in_chapter or not node.is_closed or node.tag in HEADINGS:
            return False
        if meaning == "epigraph":  # of the book, and not of a chapter
            return node.tag in ("body", "section") and self.draft.position == self.first
        return meaning == "matter" or (meaning == "likely-matter" and node.size < _LONGEST_ASIDE)

    def _heading_level(self, node: Node, meaning: Meaning) -> int | None:
        if node.size > 2 * LONGEST_HEADING:
            return None
        if node.tag == "hgroup":
            return min((HEADINGS[one.tag] for one in node.find_all(*HEADINGS)), default=None)
        if self.draft.setting.heading is not None:
            return None
        if node.tag in HEADINGS:
            return 0 if meaning == "subtitle" else HEADINGS[node.tag]
        if node.get("role") == "heading":
            return HEADINGS.get(f"h{node.get('aria-level')}", 2)
        if meaning in ("title", "subtitle") and node.size <= LONGEST_HEADING and not node.find(*HEADINGS):
            return 0 if meaning == "subtitle" else STYLED
        return None


def _looks_like_a_mark(node: Node, href: str) -> bool:
    label, is_raised = node.text(), node.tag == "sup" or node.find("sup") is not None
    if "#" not in href or not NOTE_MARK.fullmatch(label):
        return is_raised and label in ("*", "†", "‡")
    return is_raised or not label.isalnum() or _NOTE_ID.search(href) is not None


def _is_blank(node: Node) -> bool:
    """Whether it takes up an empty line, unlike one that only holds an anchor."""
    inside = list(node.descendants())
    return not node.text() and any(
        "\xa0" in one if isinstance(one, str) else one.tag == "br" for one in inside
    )
