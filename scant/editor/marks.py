"""Edits of the marks on words: entities and VDL."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from scant.annotation import Annotation, Attributes, Span, Value, free_ids
from scant.editor.passages import EditedText, EditError
from scant.labels.origins import origin_of
from scant.schema import (
    CHARACTER,
    CONFIDENCE,
    ENTITY_TYPES,
    EXTENT,
    IVDL,
    LAYER_OF,
    NAME,
    PARTLY,
    VISUAL_TYPES,
)
from scant.text.tokens import has_word

MARK_TYPES = (*ENTITY_TYPES, *VISUAL_TYPES)


def add_mark(
    text: EditedText, annotation: Annotation, kind: str, start: int, end: int, apart: bool = False
) -> Annotation:
    """Mark whole words. A mark of that type that they overlap takes their extent, and so keeps its notes.

    Words join the IVDL of their sentence as a further part, unless they are to stand `apart`.
    """
    if not has_word(text.text, start, end):
        raise EditError("Select some words first.")
    start, end = text.whole_words(start, end)
    layer = [span for span in annotation.spans if LAYER_OF.get(span.type) == LAYER_OF[kind]]
    near = [span for span in layer if span.start < end and start < span.end]
    under = [span for span in near if any(a < end and start < b for a, b in span.pieces(text.text))]
    alike = [span for span in under if span.type == kind]
    for span in under:
        crosses = span.start < start < span.end < end or start < span.start < end < span.end
        if span.type != kind and (crosses or kind in VISUAL_TYPES):
            raise EditError(
                f"These words overlap the {span.type} '{span.quote(text.text)}'. Remove it first."
            )
    if kind == CHARACTER and all((one.start, one.end) == (start, end) for one in alike):
        if not all(NAME in span.attributes for span in alike):
            raise EditError("That Character is marked. To put another on the same words, name it first.")
        alike = []
    if len(alike) > 1:
        raise EditError(f"These words overlap several {kind} marks. Remove all but one first.")
    pieces = [(start, end)]
    if kind == IVDL:
        first, last = text.grid.touched(start, end)
        opens, closes = text.grid.starts[first], text.grid.ends[last]
        beside = [one for one in layer if one.type == IVDL and one.start < closes and opens < one.end]
        alike = alike or ([] if apart else [one for one in beside if one.start < start][-1:] or beside[:1])
        pieces += [(a, b) for one in alike for a, b in one.pieces(text.text) if b <= start or end <= a]
    if alike:
        if alike[0].pieces(text.text) == sorted(pieces) and EXTENT not in alike[0].attributes:
            return annotation
        resized = replace(alike[0], fragments=tuple(sorted(pieces)))
        mark = restated(resized, dict.fromkeys((CONFIDENCE, EXTENT, PARTLY)))
    else:
        origin = next(filter(None, map(origin_of, layer)), None)  # it must outlast every predicted span
        name = next(free_ids("T", {span.id for span in annotation.spans}))
        mark = Span(name, kind, ((start, end),), Attributes(origin.attributes if origin else {}))
    return replace(annotation, spans=(*(one for one in annotation.spans if one.id != mark.id), mark))


def remove_marks(annotation: Annotation, ids: Collection[str]) -> Annotation:
    gone = {span.id for span in annotation.select(*MARK_TYPES)}.intersection(ids)
    return replace(annotation, spans=tuple(span for span in annotation.spans if span.id not in gone))


def set_name(annotation: Annotation, mark: str, name: str) -> Annotation:
    """Say who a Character is. An empty name takes the old one away."""
    if not (name := " ".join(name.split())).replace("\u200c", "").isprintable():
        raise EditError("A name cannot hold control characters.")
    spans = (
        restated(span, {NAME: name or None}) if (span.id, span.type) == (mark, CHARACTER) else span
        for span in annotation.spans
    )
    return replace(annotation, spans=tuple(spans))


def restated(span: Span, values: Mapping[str, Value | None]) -> Span:
    """The span with these attributes, and without those that are None."""
    given = {name: value for name, value in {**span.attributes, **values}.items() if value is not None}
    return span if given == dict(span.attributes) else replace(span, attributes=Attributes(given))
