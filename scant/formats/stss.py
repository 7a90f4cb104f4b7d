"""The JSON of the shared task on scene segmentation (Zehe et al., 2021)."""

import json
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from scant.annotation import Annotation, Span
from scant.document import Document, Stored
from scant.errors import FormatError
from scant.formats.writer import Writer, lost_records
from scant.labels.sentences import partition
from scant.limits import MAX_RECORDS, require_at_most, require_few_values, require_modest_cover
from scant.schema import NON_SCENE, SAME_SCENE, SDS, SEGMENT_TYPES, ST, fold
from scant.text.layout import AS_GIVEN, Known, Layout
from scant.text.offsets import Range
from scant.text.paragraphs import trim
from scant.text.tokens import has_word
from scant.util.checkpoints import Piece
from scant.util.checksums import checksum
from scant.util.files import File

SCENE, NONSCENE = "Scene", "Nonscene"
_TYPES = {fold(SCENE): SDS, fold(NONSCENE): NON_SCENE}


def read(file: File, name: str) -> Document:
    """Each Scene becomes an SDS. The file's own sentences are kept, where it has them."""
    require_few_values(content := file.read_text())
    try:
        fields = json.loads(content.removeprefix("\ufeff"), parse_float=_whole_if_possible)
    except json.JSONDecodeError as error:
        raise FormatError(f"it is not JSON: {error.msg}", error.lineno) from None
    except (ValueError, RecursionError):
        raise FormatError("its JSON is nested too deeply, or holds a number that is too long") from None
    if not (isinstance(fields, dict) and isinstance(fields.get("text"), str) and "scenes" in fields):
        raise FormatError('it is not the shared task\'s JSON, which has a "text" and "scenes"')
    text = fields["text"]
    try:
        digest = checksum(text)
    except UnicodeEncodeError as error:
        raise FormatError(f"its text has half a surrogate pair at offset {error.start}") from None
    stated = []
    for number, extent in enumerate(_ranges(fields, "scenes"), 1):
        kind = fields["scenes"][number - 1].get("type")
        if fold(str(kind)) not in _TYPES:
            raise FormatError(f"scene {number} has the type {kind!r}, not {SCENE} or {NONSCENE}")
        stated.append(Span(f"T{number}", _TYPES[fold(kind)], (extent,)))
    stated.sort(key=lambda span: span.start)
    scenes = tuple(span for span in stated if span.type == SDS and has_word(text, span.start, span.end))
    annotation = Annotation(scenes)
    sentences = sorted(extent for extent in _ranges(fields, "sentences") if extent[0] < extent[1])
    for (_, end), (start, _) in pairwise(sentences):
        if start < end:
            raise FormatError(f"two of its sentences overlap at offset {start}")
    known = Known(sentences=sentences, splitter=AS_GIVEN, checksum=digest) if sentences else Known()
    stored = Stored(text, annotation, exact_segments=tuple(stated))
    return Document(name, text, annotation, layout=Layout(text, known), stored=stored)


def _whole_if_possible(digits: str) -> float:
    """pandas and R write an offset as 12.0."""
    return int(number) if (number := float(digits)).is_integer() else number


def _ranges(fields: dict[str, Any], key: str) -> list[Range]:
    if (items := fields.get(key)) is None:
        return []
    if not isinstance(items, list):
        raise FormatError(f'"{key}" is not a list')
    require_at_most(MAX_RECORDS, len(items), key)
    for number, item in enumerate(items, 1):
        if not (isinstance(item, dict) and type(item.get("begin")) is type(item.get("end")) is int):
            raise FormatError(f'item {number} of "{key}" needs whole numbers for "begin" and "end"')
        if not 0 <= item["begin"] <= item["end"] <= len(fields["text"]):
            raise FormatError(f'item {number} of "{key}" runs backwards or lies outside the text')
    ranges = [(item["begin"], item["end"]) for item in items]
    require_modest_cover(ranges, len(fields["text"]))
    return ranges


def segments(document: Document) -> Sequence[tuple[int, int, str]]:
    """Begin, end and type of each segment in the shared task's terms, untouched if it came in them."""
    if (stored := document.untouched) and stored.exact_segments:
        found = [(span.start, span.end, span.type) for span in stored.exact_segments]
    else:
        text = document.text
        found = [
            (*trim(text, start, end), kind) if kind == NON_SCENE else (start, end, kind)
            for kind, _, start, end in partition(document.annotation, len(text))
            if kind != NON_SCENE or has_word(text, start, end)
        ]
    return [(start, end, SCENE if kind == SDS else NONSCENE) for start, end, kind in found]


class StssWriter(Writer):
    file_suffix = ".json"

    def piece(self, document: Document) -> Piece:
        content, lost = _written(document)
        return Piece(content.encode(), lost + lost_records(document))


def _written(document: Document) -> tuple[str, Counter[str]]:
    fields = {
        "text": document.text,
        "scenes": [{"begin": start, "end": end, "type": kind} for start, end, kind in segments(document)],
        "sentences": [{"begin": start, "end": end} for start, end in document.layout.sentences],
    }
    lost = Counter(f"{span.type} spans dropped" for span in document.spans if span.type not in SEGMENT_TYPES)
    lost[f"STs written as {NONSCENE}"] = len(document.annotation.select(ST))
    lost.update(
        "same-scene links dropped" if arc.type == SAME_SCENE else "progression links dropped"
        for arc in document.annotation.relations
    )
    return json.dumps(fields, ensure_ascii=False) + "\n", lost
