"""A whole document as one line of JSON."""

import json
from collections import Counter
from typing import Any

from scant.annotation import Span
from scant.brat import Event, Normalization, Note, parse
from scant.brat.notes import MARKED, remark_in
from scant.document import Document
from scant.formats.writer import Writer, lost_exact_segments, lost_records
from scant.schema import LAYERS
from scant.util.checkpoints import Piece

# JSON allows these inside a string, but many readers of JSON Lines take them for the end of a line.
_LINE_BREAKS = ("\x85", "\u2028", "\u2029")


def json_line(value: object) -> str:
    line = json.dumps(value, ensure_ascii=False)
    for character in _LINE_BREAKS:
        line = line.replace(character, f"\\u{ord(character):04x}")
    return line + "\n"


class JsonLinesWriter(Writer):
    def piece(self, document: Document) -> Piece:
        return Piece(json_line(_fields(document)).encode(), lost_exact_segments(document) + _lost(document))


def _fields(document: Document) -> dict[str, Any]:
    """`scenes` and `links` follow from the spans and relations, and are there to save readers that work."""
    layers = document.layers
    return {
        "id": document.id,
        "annotator": document.annotator,
        "text": document.text,
        "layers": [layer for layer in LAYERS if layer in layers],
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
        or (isinstance(record, Note) and record.type != MARKED and bool(remark_in(record)))
        for _, _, record in parse(document.standoff)
    )
    return Counter({"notes, events and normalizations dropped": lost})
