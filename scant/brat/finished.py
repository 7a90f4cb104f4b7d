"""The note that says which layers of a document are finished, such as `finished: segments, links`.

It stands on the first line of the text, where brat shows it, and lets an annotator type it.
"""

import re
from collections.abc import Collection

from scant.brat.notes import ANNOTATOR_NOTES, FIRST_LINE
from scant.brat.records import Malformed, Note, Record
from scant.schema import LAYERS, LINK_LAYER, SEGMENT_LAYER

LAYER_WORDS = {
    **{layer: {layer} for layer in LAYERS},
    "scenes": {SEGMENT_LAYER, LINK_LAYER},
    "all": set(LAYERS),
    "none": set(),
}

_MARK = re.compile(r"(?:^|;) *finished *(?::([^;]*)|[.!]? *$)", re.IGNORECASE)


def words_in(record: Record | Malformed | None) -> list[str] | None:
    """What follows `finished:`, if the record is a note on a line that has it."""
    if type(record) is not Note or not record.target.startswith("sent:"):
        return None
    found = _MARK.search(record.text)
    return found and [word for word in re.findall(r"\w+", (found[1] or "").lower()) if word != "and"]


def finished_in(record: Record | Malformed | None) -> frozenset[str] | None:
    """The layers that a record marks as finished. A note with any other word there is only a remark."""
    words = words_in(record)
    if not words or not LAYER_WORDS.keys() >= set(words):
        return None
    return frozenset().union(*(LAYER_WORDS[word] for word in words))


def wording(layers: Collection[str]) -> str:
    return "finished: " + (", ".join(layer for layer in LAYERS if layer in layers) or "none")


def without_mark(note: Note) -> str:
    return note.text if finished_in(note) is None else _MARK.sub("", note.text, count=1).lstrip("; ")


def takes_mark(note: Note) -> bool:
    """brat shows and saves only one note on a line, so the mark shares it."""
    return (note.type, note.target) == (ANNOTATOR_NOTES, FIRST_LINE)
