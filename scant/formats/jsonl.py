"""A whole document as one line of JSON."""

import json
from collections import Counter

from scant.document import Document
from scant.formats.stss import lost_elsewhere
from scant.schema import RELATION_TYPES

# JSON allows these inside a string, but many readers of JSON Lines take them for the end of a line.
_LINE_BREAKS = ("\x85", "\u2028", "\u2029")


def json_line(value: object) -> str:
    line = json.dumps(value, ensure_ascii=False)
    for character in _LINE_BREAKS:
        line = line.replace(character, f"\\u{ord(character):04x}")
    return line + "\n"


def write(document: Document) -> tuple[str, Counter[str]]:
    line = json_line(
        {
            "id": document.id,
            "annotator": document.annotator,
            "text": document.text,
            "spans": [
                {"id": span.id, "type": span.type, "fragments": span.fragments} for span in document.spans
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
    )
    foreign = (arc.type for arc in document.annotation.relations if arc.type not in RELATION_TYPES)
    return line, Counter(f"{kind} links dropped" for kind in foreign) + lost_elsewhere(document)
