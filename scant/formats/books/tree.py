"""XML and HTML as one kind of tree, within the limits. Nothing outside the file is ever opened."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Mapping
from html.entities import html5
from xml.parsers import expat

import webencodings

from scant.errors import FormatError
from scant.formats.sceneml import MAX_DEPTH, MAX_TAG_BYTES
from scant.limits import MAX_RECORDS, require_at_most
from scant.text.encodings import decode_plain

MAX_HTML_DEPTH = 10_000
"""An old page may open a <font> in each paragraph, and never close one."""

_LONGEST_ENTITY = 3  # characters, so that no entity is longer than its name
_CHUNK = 1 << 20
_XHTML = re.compile(r"<\?xml|<!ENTITY|w3\.org/1999/xhtml")
_CLOSE_THEMSELVES = "html body p li dd dt tr td th rp rt".split()
_LAST = "scant-last"
_DECLARATION = re.compile(rb"""(?i)<(?:\?xml|meta)\s[^<>]*?(?:encoding|charset)\s*=\s*["']?([\w:.-]+)""")
_NOT_DECLARED = (
    "utf",
    "x-user",
    "replacement",
)  # Unicode shows in the bytes, and the others are no encodings


class MalformedError(FormatError):
    """It is not well-formed XML, as against over a limit."""


class Node:
    """An element. Its tag is in lower case, with no prefix."""

    __slots__ = ("attributes", "children", "is_closed", "size", "tag")

    def __init__(self, tag: str, attributes: Mapping[str, str], is_closed: bool = True) -> None:
        self.tag, self.attributes = tag, attributes
        self.children: list[Node | str] = []
        self.size = 0  # characters and elements inside it
        self.is_closed = is_closed  # surely, and so it holds no more than it was meant to

    def get(self, name: str) -> str:
        return self.attributes.get(name) or ""

    @property
    def elements(self) -> list["Node"]:
        return [child for child in self.children if isinstance(child, Node)]

    def descendants(self) -> Iterator["Node | str"]:
        waiting = self.children[::-1]
        while waiting:
            yield (child := waiting.pop())
            if isinstance(child, Node):
                waiting += child.children[::-1]

    def find_all(self, *tags: str) -> Iterator["Node"]:
        return (one for one in self.descendants() if isinstance(one, Node) and one.tag in tags)

    def find(self, *tags: str) -> "Node | None":
        return next(self.find_all(*tags), None)

    def text(self, longest: int = 1000) -> str:
        """Its words on one line, or nothing if it is longer than a label would be."""
        pieces = self.descendants() if self.size <= longest else ()
        spaced = (one if isinstance(one, str) else " " * (one.tag in ("br", "lb")) for one in pieces)
        return " ".join("".join(spaced).split())


class _TreeBuilder:
    """Takes the events of either parser. lxml's own tree would drop what is nested deeply, in silence."""

    def __init__(self, deepest: int, unclosed: Container[str] = ()) -> None:
        self.open, self.deepest, self.unclosed, self.has_ended = [Node("", {})], deepest, unclosed, False

    def start(self, tag: str, attrib: Mapping[str, str]) -> None:
        self.has_ended |= tag == _LAST
        if len(self.open) > self.deepest:
            raise FormatError(f"it is over the limit of {self.deepest:,} elements within each other")
        node = Node(tag.rpartition(":")[2].lower(), attrib, tag not in self.unclosed)
        self.open[-1].children.append(node)
        self.open.append(node)

    def end(self, tag: str) -> None:
        node = self.open.pop()
        if node.tag in ("script", "style"):  # their code is no part of any element's text
            node.attributes = {"code": "".join(one for one in node.children if isinstance(one, str))}
            node.children, node.size = [], 0
        self.open[-1].size += node.size + 1

    def data(self, data: str) -> None:
        node = self.open[-1]
        node.children.append(data)
        node.size += len(data.strip())

    def close(self) -> Node:
        return self.open[0]


def decode_markup(content: bytes) -> str:
    """libxml2 would stop at the first byte that does not fit, and reads Latin-1 unlike any browser."""
    label = _DECLARATION.search(content, 0, 4096)
    declared = label and webencodings.lookup(label[1].decode())
    name = declared.codec_info.name if declared and not declared.name.startswith(_NOT_DECLARED) else None
    return decode_plain(content, name).lstrip("\ufeff \t\r\n")


def require_few_tags(count: int) -> None:
    require_at_most(MAX_RECORDS, count // 2, "elements")


def parse_xml(markup: str, deepest: int = MAX_DEPTH) -> Node:
    """The node above the root. HTML's named entities stand in for those of a DTD, which is never read."""
    require_few_tags(markup.count("<"))
    builder, parser = _TreeBuilder(deepest), expat.ParserCreate("utf-8")

    def declared(name: str, is_parameter: bool, value: str | None, *rest: str | None) -> None:
        is_picture = rest[-1] is not None
        if not (is_parameter or is_picture or (value is not None and _is_character(value))):
            raise FormatError("it declares entities, which are not read", parser.CurrentLineNumber)

    def named(name: str, is_parameter: bool) -> None:
        if not is_parameter:
            if f"{name};" not in html5:
                raise MalformedError(f"&{name}; is not defined", parser.CurrentLineNumber)
            builder.data(html5[f"{name};"])

    parser.UseForeignDTD(True)  # or else &nbsp; would be an error
    parser.buffer_text = parser.specified_attributes = True
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler, parser.SkippedEntityHandler = builder.data, named
    parser.EntityDeclHandler = declared
    parser.AttlistDeclHandler = _refuse_attributes
    content = markup.encode()
    try:
        for start in range(0, len(content), _CHUNK):  # expat reads an unfinished tag anew with each chunk
            parser.Parse(content[start : start + _CHUNK])
            require_at_most(MAX_TAG_BYTES, start - parser.CurrentByteIndex, "bytes in one tag")
        parser.Parse(b"", True)
    except expat.ExpatError as error:
        cause = f"it is not well-formed XML: {expat.ErrorString(error.code)}"
        raise MalformedError(cause, error.lineno) from None
    return builder.close()


def _is_character(value: str) -> bool:
    return len(value) <= _LONGEST_ENTITY and "&" not in value and "<" not in value


def _refuse_attributes(*_: object) -> None:
    raise FormatError("it declares attributes; delete its DOCTYPE")


def parse_html(markup: str) -> Node:
    """XHTML is read as XML, unless it only claims to be that, as many pages do."""
    ends = [found.start() for found in re.finditer(r"(?i)</(?:body|html)\s*>", markup[-100_000:])]
    if _XHTML.search(markup, 0, 2000):
        try:
            return parse_xml(markup, MAX_HTML_DEPTH)
        except MalformedError as error:
            if markup.startswith("<?xml") and not ends:
                raise FormatError("it is cut off before its end; get a fresh copy", error.line) from None

    from lxml import etree

    require_few_tags(markup.count("<"))
    # An element of our own at the end shows whether the parser got that far.
    end = max(len(markup) - 100_000, 0) + ends[-2:][0] if ends else len(markup)
    tags = Counter(map(str.lower, re.findall(r"<(/?\w{1,20})", markup)))
    unclosed = {tag for tag, count in tags.items() if count > tags[f"/{tag}"]}.difference(_CLOSE_THEMSELVES)
    builder = _TreeBuilder(MAX_HTML_DEPTH, unclosed)
    parser = etree.HTMLParser(target=builder, encoding="utf-8", huge_tree=True, no_network=True)
    etree.fromstring(f"{markup[:end]}<{_LAST}></{_LAST}>{markup[end:]}".encode(), parser)
    if not builder.has_ended:
        cause = "a comment, tag, <title>, <style> or <script> in it is never closed, and hides the rest"
        raise FormatError(f"{cause}; close it, or get a fresh copy")
    return builder.close()
