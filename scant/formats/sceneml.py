"""SceneML as XML. The whole text is kept inside `<text>`, so that offsets survive."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from html import escape
from itertools import pairwise
from typing import NamedTuple
from xml.parsers import expat

from scant.annotation import Annotation, Relation, Scene, Span, Value, overlaps
from scant.brat.notes import typed
from scant.document import Document, Stored, Unplaced
from scant.errors import FormatError, ScantError
from scant.formats.writer import Writer, lost_exact_segments, lost_records
from scant.limits import MAX_FRAGMENTS, MAX_RECORDS, MAX_SEARCHED, require_at_most, require_modest_cover
from scant.schema import (
    CHARACTER,
    ENTITY_TYPES,
    LOCATION,
    OPTIONAL_ATTRIBUTES,
    SAME_SCENE,
    SDS,
    SEGMENT_TYPES,
    ST,
    TIME,
    standard_name,
)
from scant.text.offsets import Range
from scant.text.paragraphs import trim
from scant.util.checkpoints import Piece
from scant.util.files import MAX_FILE_BYTES, File

MAX_DEPTH = 100
MAX_TAG_BYTES = 20_000_000

_CHUNK = 1 << 20
_SEGMENTS = {"sds": SDS, "st": ST, "sts": ST}
_ENTITIES = {"character": CHARACTER, "time": TIME, "location": LOCATION}
_SCENE_ATTRIBUTES = {"time": TIME, "loc": LOCATION}
_NOWHERE = "none"
"""The `offsets` of an entity that has no place."""
_NO_SCENE = "\0"
"""Holds the entities that are listed outside every `<scene>`. No id in XML can equal it."""
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class SceneMlWriter(Writer):
    file_suffix = ".xml"

    def piece(self, document: Document) -> Piece:
        content, lost = _written(document)
        return Piece(
            content.encode(),
            lost + lost_exact_segments(document) + lost_records(document, OPTIONAL_ATTRIBUTES),
        )


def _written(document: Document) -> tuple[str, Counter[str]]:
    text, scenes, scene_of = document.text, document.scenes, document.annotation.scene_ids()
    unplaced: dict[str | None, list[str]] = defaultdict(list)
    for kind, words, segment, _ in document.stored.unplaced if document.stored else ():
        tag, words = kind.lower(), escape(_NOT_IN_XML.sub(" ", words))
        unplaced[scene_of.get(segment or "")].append(f'    <{tag} offsets="{_NOWHERE}">{words}</{tag}>')
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', "<sceneml>"]
    for scene in scenes:
        labels = [("loc", scene.locations), ("time", scene.times)]
        attributes = "".join(
            f' {name}="{escape(_mention(spans[0], text))}"' for name, spans in labels if spans
        )
        lines.append(f'  <scene id="{scene.id}"{attributes}>')
        lines += [
            *(_entity_element(span, text) for span in _entities_of(scene)),
            *unplaced[scene.id],
            "  </scene>",
        ]
    lines.append(f"  <text>{''.join(_marked_text(document))}</text>")
    in_scenes = {span for scene in scenes for span in _entities_of(scene)}
    loose = [
        _entity_element(one, text)
        for one in document.annotation.select(*ENTITY_TYPES)
        if one not in in_scenes
    ]
    if loose or unplaced[None]:
        lines += ["  <entities>", *loose, *unplaced[None], "  </entities>"]
    lines += [
        f'  <nplink id="l{number}" type="{link.type}" scene1="{link.source}" scene2="{link.target}"/>'
        for number, link in enumerate(document.links, 1)
    ]
    left_out = [span for span in document.spans if span.type not in (*SEGMENT_TYPES, *ENTITY_TYPES)]
    return "\n".join([*lines, "</sceneml>\n"]), Counter(f"{span.type} spans dropped" for span in left_out)


def _entities_of(scene: Scene) -> tuple[Span, ...]:
    return (*scene.characters, *scene.times, *scene.locations)


def _entity_element(span: Span, text: str) -> str:
    tag, offsets = span.type.lower(), ";".join(f"{start} {end}" for start, end in span.pieces(text))
    return f'    <{tag} offsets="{offsets}"{_optional(span)}>{escape(_mention(span, text))}</{tag}>'


def _optional(span: Span) -> str:
    values = ((name, str(span.attributes[name])) for name in OPTIONAL_ATTRIBUTES if name in span.attributes)
    return "".join(f' {name}="{escape(_NOT_IN_XML.sub(" ", value))}"' for name, value in values)


def _mention(span: Span, text: str) -> str:
    return _NOT_IN_XML.sub(" ", span.quote(text))


def _marked_text(document: Document) -> Iterator[str]:
    text, scene_of = document.text, document.annotation.scene_ids()
    segments = document.annotation.select(*SEGMENT_TYPES)
    for first, second in overlaps(segments):
        raise ScantError(f"{document.id}: XML cannot hold {first.id} and {second.id}, which overlap")
    position = 0
    for span in segments:
        tag = span.type.lower()
        scene = f' scene_id="{scene_of[span.id]}"' if span.type == SDS else ""
        yield _escaped(text[position : span.start])
        name = escape(_NOT_IN_XML.sub("", span.id))
        yield f'<{tag} id="{name}"{scene}{_optional(span)}>{_escaped(text[span.start : span.end])}</{tag}>'
        position = span.end
    yield _escaped(text[position:])


def _escaped(text: str) -> str:
    """A parser would turn a raw CR into LF, and XML has no way to write most control characters."""
    escaped = escape(text, quote=False).replace("\r", "&#13;")
    return _NOT_IN_XML.sub(lambda found: f'<char code="{ord(found[0])}"/>', escaped)


def read(file: File, name: str) -> Document:
    reader = _Reader()
    try:
        reader.feed(file.read())
    except expat.ExpatError as error:
        raise FormatError(
            f"it is not well-formed XML: {expat.ErrorString(error.code)}", error.lineno
        ) from None
    except KeyError as error:
        raise FormatError(
            f"an element lacks the attribute {error}", reader.parser.CurrentLineNumber
        ) from None
    except (LookupError, ValueError, OverflowError) as error:
        raise FormatError(
            f"it has a value that cannot be read: {error}", reader.parser.CurrentLineNumber
        ) from None
    if not reader.marked and reader.root != "sceneml":
        raise FormatError("it is not SceneML: it has no <sds> and no <sceneml> root")
    text = "".join(reader.text)
    annotation, unplaced = _assemble(reader, text)
    return Document(
        name, text, annotation, stored=Stored(text, annotation, unplaced=unplaced) if unplaced else None
    )


class _Listed(NamedTuple):
    type: str
    words: str
    pieces: list[Range] | None
    """Empty if they are to be looked for, and None if it has no place."""
    line: int
    optional: Mapping[str, Value] = {}


class _Reader:
    """Gathers what the elements say. Without a `<text>`, the text is all that lies outside `<scene>`."""

    def __init__(self) -> None:
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.StartElementHandler, self.parser.EndElementHandler = self.start, self.end
        self.parser.CharacterDataHandler = self.data
        self.parser.EntityDeclHandler = lambda *_: self.refuse("it declares entities, which are not read")
        self.parser.AttlistDeclHandler = lambda *_: self.refuse("it declares attributes; delete its DOCTYPE")
        self.parser.SkippedEntityHandler = lambda name, _: self.refuse(f"&{name}; is not defined")
        self.elements = self.fragments = self.listed_characters = 0
        self.open: list[tuple[str, Mapping[str, str], int, int, int]] = []
        self.root = ""
        self.text: list[str] = []
        self.length = 0
        self.text_ended = False
        self.scene: str | None = None
        self.list_depth = -1
        self.mention: list[str] = []
        self.marked: list[tuple[str, str | None, Range, Mapping[str, Value]]] = []
        self.entities: dict[str, list[_Listed]] = defaultdict(list)
        self.labels: dict[str, list[_Listed]] = defaultdict(list)
        """What the attributes of each `<scene>` name."""
        self.links: list[tuple[str, str, str, int]] = []

    def feed(self, content: bytes) -> None:
        """expat reads an unfinished tag anew with each chunk, so a long one must be stopped early."""
        for start in range(0, len(content), _CHUNK):
            self.parser.Parse(content[start : start + _CHUNK])
            require_at_most(MAX_TAG_BYTES, start - self.parser.CurrentByteIndex, "bytes in one tag")
        self.parser.Parse(b"", True)

    def refuse(self, cause: str) -> None:
        raise FormatError(cause, self.parser.CurrentLineNumber)

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        tag = tag.lower()
        self.root = self.root or tag
        self.elements += 1
        require_at_most(MAX_RECORDS, self.elements, "elements")
        if len(self.open) >= MAX_DEPTH:
            self.refuse(f"its elements nest deeper than the limit of {MAX_DEPTH}")
        if tag == "text":
            if self.marked or self.text_ended:
                self.refuse("all segments must lie inside one <text>")
            self.text, self.length = [], 0
        elif tag == "scene":
            if self.scene is not None:
                self.refuse("a <scene> stands inside another")
            self.scene = attributes["id"]
        elif tag == "entities" and self.scene is None:
            self.scene, self.list_depth = _NO_SCENE, len(self.open)
        elif tag == "char":
            self.data(chr(int(attributes["code"])).encode().decode())  # encoding refuses a surrogate
        elif tag in _SEGMENTS and (self.scene is not None or self.text_ended):
            self.refuse(f"<{tag}> belongs in the text, not inside a <scene> or after </text>")
        elif tag in ("nplink", "istlink"):
            ends = attributes["scene1"], attributes["scene2"]
            if len((kind := standard_name(attributes["type"].strip())).split()) != 1:
                self.refuse(f"a link's type must be one word, not {kind[:40]!r}")
            self.links.append((kind, *ends, self.parser.CurrentLineNumber))
        self.open.append((tag, attributes, self.length, len(self.mention), self.parser.CurrentLineNumber))

    def data(self, text: str) -> None:
        if self.scene is not None or self.text_ended:
            self.mention.append(text)
        else:
            self.text.append(text)
            self.length += len(text)

    def end(self, _: str) -> None:
        tag, attributes, start, first_word, line = self.open.pop()
        self.text_ended |= tag == "text"
        given = ((name, " ".join(attributes.get(name, "").split())) for name in OPTIONAL_ATTRIBUTES)
        optional = {name: typed(name, value) for name, value in given if value}
        if tag in _SEGMENTS:
            scene = attributes.get("scene_id", attributes.get("scene"))
            self.marked.append((_SEGMENTS[tag], scene, (start, self.length), optional))
        elif self.scene is None and tag in _ENTITIES and start < self.length:
            self.marked.append((_ENTITIES[tag], None, (start, self.length), optional))
        elif tag in _ENTITIES:
            words = "".join(self.mention[first_word:]).strip() or attributes.get("name", "")
            self.listed_characters += len(words)  # nested ones repeat their words
            require_at_most(MAX_FILE_BYTES, self.listed_characters, "characters in listed entities")
            pieces = self.pieces(tag, attributes.get("offsets", ""))
            listed = _Listed(_ENTITIES[tag], words, pieces, line, optional)
            self.entities[_NO_SCENE if self.scene is None else self.scene].append(listed)
        elif self.scene is not None and tag == "scene":
            for name, kind in _SCENE_ATTRIBUTES.items():
                if words := attributes.get(name, "").strip():
                    self.labels[self.scene].append(_Listed(kind, words, [], line))
            self.scene = None
        elif len(self.open) == self.list_depth:
            self.scene, self.list_depth = None, -1

    def pieces(self, tag: str, offsets: str) -> list[Range] | None:
        if offsets == _NOWHERE:
            return None
        self.fragments += offsets.count(";") + 1
        require_at_most(MAX_FRAGMENTS, self.fragments, "fragments")
        pairs = [pair.split() for pair in offsets.split(";") if pair]
        pieces = sorted((int(start), int(end)) for start, end in pairs)
        if any(start < end for (_, end), (start, _) in pairwise(pieces)):
            self.refuse(f"the offsets of a <{tag}> overlap")
        return pieces


def _assemble(reader: _Reader, text: str) -> tuple[Annotation, tuple[Unplaced, ...]]:
    spans: list[Span] = []
    relations: list[Relation] = []
    members: dict[str, list[Span]] = defaultdict(list)

    def add_span(kind: str, pieces: list[Range], optional: Mapping[str, Value]) -> Span:
        inside = all(0 <= start < end <= len(text) for start, end in pieces)
        if not (inside and any(text[start:end].strip() for start, end in pieces)):
            raise FormatError(f"a {kind} at offset {pieces[0][0]} covers no text")
        spans.append(Span(f"T{len(spans) + 1}", kind, tuple(pieces)).with_attributes(**optional))
        return spans[-1]

    def add_relation(kind: str, source: Span, target: Span) -> None:
        relations.append(Relation(f"R{len(relations) + 1}", kind, source.id, target.id))

    placed = [one.pieces for listed in reader.entities.values() for one in listed if one.pieces]
    extents = [extent for _, _, extent, _ in reader.marked] + [(one[0][0], one[-1][1]) for one in placed]
    require_modest_cover(extents, len(text))
    for kind, scene, extent, optional in reader.marked:
        span = add_span(kind, [trim(text, *extent)], optional)
        if kind == SDS and scene is not None:
            members[scene].append(span)
            if len(members[scene]) > 1:
                add_relation(SAME_SCENE, members[scene][0], span)
    mentions, unplaced, searched = _Mentions(text), [], 0
    marked = {(span.type, span.fragments): at for at, span in enumerate(spans)}
    for scene in dict.fromkeys([*reader.entities, *reader.labels]):
        extents = [(0, len(text))] if scene == _NO_SCENE else [one.fragments[0] for one in members[scene]]
        listed = _with_labels(reader.entities[scene], reader.labels[scene])
        # Starting a search takes as long as reading some hundred characters.
        searched += sum(end - start + 500 for start, end in extents) * sum(one.pieces == [] for one in listed)
        require_at_most(MAX_SEARCHED, searched, "characters searched for entities without `offsets`")
        for kind, words, given, line, optional in listed:
            pieces = mentions.next(kind, words, scene, extents) if given == [] else given
            if not pieces:
                unplaced.append(Unplaced(kind, words, members[scene][0].id if members[scene] else None, line))
            elif (at := marked.get((kind, tuple(pieces)))) is not None:  # the text marks it too
                spans[at] = spans[at].with_attributes(**optional)
            else:
                found = _mention(add_span(kind, pieces, optional), text)
                if given and words and found.split() != words.split():
                    raise FormatError(
                        f"the {kind} {words[:40]!r} is not at its offsets, so the text has changed; "
                        "undo that, or delete the `offsets` attribute"
                    )
    for kind, source, target, line in reader.links:
        if missing := [scene for scene in (source, target) if not members[scene]]:
            raise FormatError(f"a link names the scene {missing[0]}, which has no <sds>", line)
        add_relation(kind, members[source][0], members[target][0])
    return Annotation.of(spans, relations), tuple(unplaced)


def _with_labels(listed: list[_Listed], labels: list[_Listed]) -> list[_Listed]:
    """`loc` and `time` mostly repeat one of the scene's elements."""
    known = {(one.type, *one.words.lower().split()) for one in listed}
    return listed + [one for one in labels if (one.type, *one.words.lower().split()) not in known]


class _Mentions:
    """Finds entities that have no offsets. One that is listed again gets its next mention."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.searches: dict[tuple[str, ...], Iterator[Range]] = {}
        self.taken: set[tuple[str, Range]] = set()

    @cached_property
    def lower_case(self) -> str:
        return _lower(self.text)

    def next(self, kind: str, words: str, scene: str, extents: list[Range]) -> list[Range]:
        search = self.searches.setdefault((scene, kind, words), self._search(kind, words, extents))
        for found in search if words else ():
            if (kind, found) not in self.taken:
                self.taken.add((kind, found))
                return [found]
        return []

    def _search(self, kind: str, words: str, extents: list[Range]) -> Iterator[Range]:
        yield from self._find(words, self.text, extents)
        is_name = kind == CHARACTER and " " not in words and words[0].isupper()  # Will is not "will"
        for found in self._find(_lower(words), self.lower_case, extents):
            if not (is_name and self.text[found[0]].islower()):
                yield found

    def _find(self, words: str, text: str, extents: list[Range]) -> Iterator[Range]:
        first, *others = map(re.escape, words.split())
        # A pattern that opens with plain letters is found much faster, so the look-behind comes second.
        pattern = re.compile(r"\s+".join([rf"{first}(?<!\w{first})", *others]) + r"(?!\w)")
        return (found.span() for start, end in extents for found in pattern.finditer(text, start, end))


def _lower(text: str) -> str:
    """Of the same length, which only the dotted capital I would change."""
    return text.replace("\u0130", "i").lower()
