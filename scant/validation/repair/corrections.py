"""Put corrected spans into a file without doubling any that the annotator has since made again."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from scant.annotation import Span, overlaps
from scant.brat.lines import mark, rewrite
from scant.brat.records import (
    BinaryRelation,
    Equivalence,
    Line,
    Malformed,
    Record,
    TextBound,
    redirect,
    text_bounds,
)
from scant.schema import SEGMENT_TYPES, TypeNames
from scant.text.offsets import Range
from scant.validation.rules.offsets import span_fault


class Mended(NamedTuple):
    lines: list[Line]
    contested: dict[int, str]
    """The lines left as they were, each with the id of a different span that may have replaced it."""


def tidy(span: TextBound, text: str) -> TextBound:
    """The record that brat should have written for these offsets."""
    ranges: list[Range] = []
    for start, end in sorted(span.fragments):
        if ranges and start < ranges[-1][1]:
            ranges[-1] = ranges[-1][0], max(end, ranges[-1][1])
        elif start < end:
            ranges.append((start, end))
    return mark(span.id, span.type, ranges, text)


def mend(
    lines: Sequence[Line],
    corrections: Mapping[int, TextBound],
    text: str,
    vocabulary: TypeNames,
    together: Collection[int] = (),
) -> Mended:
    """Apply corrections, given by line. One that equals another span is merged into it, links and all.

    The lines in `together` stood side by side before the text changed, so none replaces another of them.
    """
    sound = {
        number: record
        for number, record in text_bounds(lines).items()
        if number not in corrections and not span_fault(record, text)
    }
    uses = Counter(record.id for _, _, record in lines if record)
    first_with: dict[tuple[object, ...], int] = {}
    kept: dict[int, Span] = {}
    twins: dict[int, str] = {}
    for number in [*sound, *sorted(corrections, key=lambda number: number not in together)]:
        record = sound.get(number) or corrections[number]
        span = Span(record.id, vocabulary.read(record.type), tidy(record, text).fragments)
        first = first_with.setdefault((span.type, *span.pieces(text)), number)
        redone = first != number and number in corrections and not (first in together and number in together)
        # The links to an id that is used twice may belong to its other span.
        if redone and (uses[span.id] == 1 or span.id == kept[first].id):
            twins[number] = kept[first].id
        else:
            kept[number] = span
    contested = _contested(kept, corrections, together)
    new_ids = {corrections[number].id: twin for number, twin in twins.items()}
    mended = [
        rewrite(line, corrections[line.number])
        if line.number in corrections and line.number not in contested
        else line
        for line in lines
        if line.number not in twins
    ]
    return Mended(_redirected(mended, new_ids) if new_ids else mended, contested)


def _contested(
    spans: Mapping[int, Span], corrected: Collection[int], together: Collection[int]
) -> dict[int, str]:
    layers: dict[str | None, list[Span]] = defaultdict(list)
    for span in sorted(spans.values(), key=lambda span: span.start):
        layers[None if span.type in SEGMENT_TYPES else span.type].append(span)
    line_of = {id(span): number for number, span in spans.items()}
    contested = {}
    for layer, members in layers.items():
        for pair in overlaps(members):
            first, second = (line_of[id(span)] for span in pair)
            for number, rival in (first, second), (second, first):
                if number in together:
                    yields = rival not in together and rival not in corrected
                else:
                    yields = layer is None or rival not in corrected or rival in together
                if yields and number in corrected:
                    contested[number] = spans[rival].id
    return contested


def _redirected(lines: Sequence[Line], new_ids: Mapping[str, str]) -> list[Line]:
    """Point everything at the spans that stay, and drop a record that thereby repeats another."""
    records = {number: record for number, _, record in lines if record and not isinstance(record, Malformed)}
    said = {_meaning(record): record.id for record in records.values() if redirect(record, new_ids) == record}
    repeats: dict[str, str] = {}
    for record in records.values():
        moved = redirect(record, new_ids)
        if moved != record and (earlier := said.setdefault(_meaning(moved), moved.id)) != moved.id:
            repeats[moved.id] = earlier
    all_ids = {**new_ids, **repeats}

    def kept() -> Iterator[Line]:
        for line in lines:
            if line.number not in records:
                yield line
            elif (record := redirect(records[line.number], all_ids)).id in repeats:
                continue
            elif not isinstance(record, Equivalence) or record == line.record:
                yield rewrite(line, record)
            elif len(members := tuple(dict.fromkeys(record.members))) > 1:
                yield rewrite(line, record._replace(members=members))

    return list(kept())


def _meaning(record: Record) -> tuple[object, ...]:
    return (record.type, record.ends) if isinstance(record, BinaryRelation) else (type(record), *record[1:])
