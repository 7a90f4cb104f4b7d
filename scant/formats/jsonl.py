"""A whole document as one line of JSON."""

import json
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, TypedDict, TypeVar

from scant.annotation import Annotation, Attributes, Relation, Span, Value
from scant.brat import Event, Normalization, Note, parse
from scant.brat.finished import without_mark
from scant.brat.notes import MARKED, remark_in
from scant.document import Document
from scant.errors import FormatError
from scant.formats.parts import BrokenPart, Part, RowError
from scant.formats.writer import Writer, lost_exact_segments, lost_records
from scant.limits import MAX_FRAGMENTS, MAX_RECORDS, require_at_most, require_few_values, require_modest_cover
from scant.schema import LAYERS, NUMERIC_ATTRIBUTES, SAME_SCENE
from scant.util.checkpoints import Piece
from scant.util.files import File

# JSON allows these inside a string, but many readers of JSON Lines take them for the end of a line.
_LINE_BREAKS = ("\x85", "\u2028", "\u2029")


def json_line(value: object) -> str:
    line = json.dumps(value, ensure_ascii=False)
    for character in _LINE_BREAKS:
        line = line.replace(character, f"\\u{ord(character):04x}")
    return line + "\n"


Decoded = TypeVar("Decoded")
_Arrow = TypedDict("_Arrow", {"type": str, "from": str, "to": str})
_NamedArrow = TypedDict("_NamedArrow", {"id": str, "type": str, "from": str, "to": str})


@dataclass
class _LineHead:
    id: str | int
    annotator: str | int | None = None
    split: str | None = None


@dataclass
class _SpanFields:
    id: str
    type: str
    fragments: tuple[tuple[int, int], ...]
    attributes: dict[str, Value | None] | None = None
    """Arrow gives every span every attribute, as null if it has none."""


@dataclass
class _SceneFields:
    id: str
    segments: list[str]


@dataclass
class _LineBody:
    text: str
    spans: list[_SpanFields]
    layers: list[str] | None = None
    finished: list[str] | None = None
    relations: list[_NamedArrow] | None = None
    scenes: list[_SceneFields] = field(default_factory=list)
    links: list[_Arrow] = field(default_factory=list)


def parts(file: File, name: str) -> Iterator[Part]:
    """Only where each line lies is kept, so memory follows the longest."""
    for number, (line, piece) in enumerate(file.lines(), 1):
        if number == 1 and b"\0" in line[:4]:
            raise FormatError("it is not UTF-8, as JSON Lines is; save it as UTF-8")
        if not line.removeprefix(BOM_UTF8).strip():
            continue
        try:
            head = _decoded(line, _LineHead)
        except RowError as error:
            yield BrokenPart(id=f"{name}-line-{number}", line=number, cause=str(error))
            continue
        annotator = None if head.annotator in (None, "") else str(head.annotator)
        yield LinePart(
            id=str(head.id), annotator=annotator, split=head.split, line=number, size=len(line), file=piece
        )


def _decoded(line: bytes, kind: type[Decoded]) -> Decoded:
    import msgspec

    try:
        return msgspec.json.decode(line.removeprefix(BOM_UTF8), type=kind, strict=False)
    except (ValueError, RecursionError) as error:
        cause = "it is not UTF-8" if isinstance(error, UnicodeError) else str(error)
        raise RowError(f"it is not a document as `scant export --format jsonl` writes one: {cause}") from None


@dataclass(frozen=True, kw_only=True)
class LinePart(Part):
    file: File

    @property
    def takes_original(self) -> bool:
        return False

    def read(self, original: Document | None) -> Document:
        require_few_values((line := self.file.read()).decode(errors="replace"))
        body = _decoded(line, _LineBody)
        arcs = _arcs_of_scenes(body) if body.relations is None else body.relations
        require_at_most(MAX_RECORDS, len(body.spans) + len(arcs), "spans and relations")
        fragments = [fragment for span in body.spans for fragment in span.fragments]
        require_at_most(MAX_FRAGMENTS, len(fragments), "fragments")
        if faulty := [one.id for one in body.spans if not one.fragments or min(map(min, one.fragments)) < 0]:
            raise RowError(f"{self.id}: {faulty[0]} needs fragments, as pairs of offsets from 0")
        require_modest_cover(
            ((one.fragments[0][0], one.fragments[-1][1]) for one in body.spans), len(body.text)
        )
        if unknown := [one for one in (*(body.layers or ()), *(body.finished or ())) if one not in LAYERS]:
            raise RowError(f"{self.id}: {unknown[0]!r} is not one of the layers {', '.join(LAYERS)}")
        spans = [Span(one.id, one.type, one.fragments, _attributes(one)) for one in body.spans]
        relations = [Relation(arc["id"], arc["type"], arc["from"], arc["to"]) for arc in arcs]
        annotation = Annotation.of(spans, relations, body.layers or ())
        return Document(self.id, body.text, annotation.with_finished(body.finished))


def _attributes(span: _SpanFields) -> Attributes:
    values = {name: value for name, value in (span.attributes or {}).items() if value is not None}
    for name, value in values.items():
        if isinstance(value, float) and NUMERIC_ATTRIBUTES.get(name) is int and value.is_integer():
            values[name] = int(value)  # pandas and R write a grade as 2.0
    return Attributes(values)


def _arcs_of_scenes(body: _LineBody) -> list[_NamedArrow]:
    """scant 0.2 wrote only the scenes and their links, which the guidelines draw between first SDSs."""
    first = {scene.id: scene.segments[0] for scene in body.scenes if scene.segments}
    ends = [(SAME_SCENE, *pair) for scene in body.scenes for pair in pairwise(scene.segments)]
    for link in body.links:
        ends.append((link["type"], first.get(link["from"], link["from"]), first.get(link["to"], link["to"])))
    return [
        {"id": f"R{number}", "type": kind, "from": source, "to": target}
        for number, (kind, source, target) in enumerate(ends, 1)
    ]


class JsonLinesWriter(Writer):
    def piece(self, document: Document) -> Piece:
        return Piece(json_line(_fields(document)).encode(), lost_exact_segments(document) + _lost(document))


def _fields(document: Document) -> dict[str, Any]:
    """`scenes` and `links` follow from the spans and relations, and are there to save readers that work."""
    layers, finished = document.layers, document.annotation.finished
    return {
        "id": document.id,
        "annotator": document.annotator,
        "text": document.text,
        "layers": [layer for layer in LAYERS if layer in layers],
        **({} if finished is None else {"finished": [layer for layer in LAYERS if layer in finished]}),
        "spans": list(map(_span, document.spans)),
        "relations": [
            {"id": arc.id, "type": arc.type, "from": arc.source, "to": arc.target}
            for arc in document.annotation.relations
        ],
        "scenes": [
            {
                "id": scene.id,
                "segments": [span.id for span in scene.segments],
                "characters": [span.id for span in scene.characters],
                "times": [span.id for span in scene.times],
                "locations": [span.id for span in scene.locations],
            }
            for scene in document.scenes
        ],
        "links": [{"type": link.type, "from": link.source, "to": link.target} for link in document.links],
    }


def _span(span: Span) -> dict[str, Any]:
    attributes = {"attributes": dict(span.attributes)} if span.attributes else {}
    return {"id": span.id, "type": span.type, "fragments": span.fragments, **attributes}


def _lost(document: Document) -> Counter[str]:
    if not lost_records(document).total():
        return Counter()
    lost = sum(
        isinstance(record, Event | Normalization)
        or (
            isinstance(record, Note)
            and record.type != MARKED
            and bool(remark_in(record) and without_mark(record))
        )
        for _, _, record in parse(document.standoff)
    )
    return Counter({"notes, events and normalizations dropped": lost})
