"""Put corrected spans into a file without doubling any that the annotator has since made again."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from scant.brat.records import Line, Malformed, Relation, TextBound, redirect
from scant.brat.writing import mark, rewrite
from scant.document import Span, overlaps
from scant.schema import SEGMENT_TYPES, Vocabulary
from scant.validation.offsets import span_fault


class Mended(NamedTuple):
    lines: list[Line]
    contested: dict[int, str]
    """The lines left as they were, each with the id of a different span that may have replaced it."""


def tidy(span: TextBound, text: str) -> TextBound:
    """The record that brat should have written for these offsets."""
    return mark(span.id, span.type, sorted(span.fragments), text)


def mend(
    lines: Sequence[Line], corrections: Mapping[int, TextBound], text: str, vocabulary: Vocabulary
) -> Mended:
    """Apply corrections, given by line. One that equals another span is merged into it, links and all."""
    sound = [
        record
        for number, _, record in lines
        if type(record) is TextBound and number not in corrections and not span_fault(record, text)
    ]
    kept: dict[tuple[object, ...], Span] = {}
    twins: dict[int, str] = {}
    line_of: dict[Span, int] = {}
    for number, record in [*((0, record) for record in sound), *corrections.items()]:
        span = Span(record.id, vocabulary.read(record.type), tidy(record, text).fragments)
        twin = kept.setdefault((span.type, *span.pieces(text)), span)
        if number and twin is not span:
            twins[number] = twin.id
        elif number:
            line_of[span] = number
    contested = _contested(list(kept.values()), line_of)
    new_ids = {corrections[number].id: twin for number, twin in twins.items()}
    mended = [
        rewrite(line, corrections[line.number])
        if line.number in corrections and line.number not in contested
        else line
        for line in lines
        if line.number not in twins
    ]
    return Mended(_redirected(mended, new_ids) if new_ids else mended, contested)


def _contested(spans: Sequence[Span], line_of: Mapping[Span, int]) -> dict[int, str]:
    layers: dict[str | None, list[Span]] = defaultdict(list)
    for span in sorted(spans, key=lambda span: span.start):
        layers[None if span.type in SEGMENT_TYPES else span.type].append(span)
    contested = {}
    for layer, members in layers.items():
        for first, second in overlaps(members):
            for span, rival in (first, second), (second, first):
                if span in line_of and (layer is None or rival not in line_of):
                    contested[line_of[span]] = rival.id
    return contested


def _redirected(lines: Sequence[Line], new_ids: Mapping[str, str]) -> list[Line]:
    """Point everything at the spans that stay, and drop a link that thereby repeats another."""
    drawn = {(r.type, r.ends): r.id for _, _, r in lines if isinstance(r, Relation)}
    repeats: dict[str, str] = {}
    for _, _, record in lines:
        if isinstance(record, Relation) and (moved := redirect(record, new_ids)) != record:
            assert isinstance(moved, Relation)
            if drawn.setdefault((moved.type, moved.ends), moved.id) != moved.id:
                repeats[moved.id] = drawn[moved.type, moved.ends]
    all_ids = {**new_ids, **repeats}
    return [
        line
        if line.record is None or isinstance(line.record, Malformed)
        else rewrite(line, redirect(line.record, all_ids))
        for line in lines
        if not (line.record and line.record.id in repeats)
    ]
