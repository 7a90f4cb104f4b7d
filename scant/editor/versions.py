"""One state of a `.ann`, and the next. Only the lines that an edit concerns are looked at, or changed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import filterfalse
from typing import NamedTuple, TypeVar

from scant import brat
from scant.annotation import Annotation, Relation, Span, free_ids
from scant.brat.disputes import DISPUTE, note_targets
from scant.brat.notes import ANNOTATOR_NOTES, MARKED, remark_in
from scant.brat.records import (
    Attribute,
    Equivalence,
    Line,
    Malformed,
    Note,
    Record,
    TextBound,
    redirect,
    references,
)
from scant.document import Document, Stored
from scant.editor.cuts import heirs_of

Item = TypeVar("Item", Span, Relation)


class Version(NamedTuple):
    lines: Sequence[Line]
    """Each keeps its number, since the arcs of a `*` line are named after it."""
    annotation: Annotation


def differences(before: Iterable[Item], after: Iterable[Item]) -> tuple[list[Item], list[Item]]:
    """What is gone, and what is new or changed."""
    old = {one.id: one for one in before}
    changed = [one for one in after if (was := old.pop(one.id, None)) is not one and was != one]
    return list(old.values()), changed


def next_version(version: Version, annotation: Annotation, text: str) -> Version:
    before, records = version.annotation, _Records(version.lines)
    gone_spans, spans = differences(before.spans, annotation.spans)
    gone_arcs, arcs = differences(before.relations, annotation.relations)
    # The file may use an id that the annotation does not know, as an orphaned note does.
    known = {one.id for one in before.spans}.union(one.id for one in before.relations)
    new = {one.id for one in spans}.union(one.id for one in arcs) - known
    if taken := sorted(filter(records.mentions, new)):
        free = {
            prefix: filterfalse((known | new).__contains__, records.unused_ids(prefix)) for prefix in "TR"
        }
        return next_version(
            version, _renamed(annotation, {name: next(free[name[0]]) for name in taken}), text
        )
    records.place_spans(spans, before, text)
    records.hand_on(_heirs(gone_spans, gone_arcs, arcs, annotation))
    records.keep_disputes(gone_spans, annotation)
    records.write_attributes(spans, before, annotation, text)
    records.write_arcs(arcs, gone_arcs, annotation)
    records.delete({one.id for one in gone_spans}.union(one.id for one in gone_arcs))
    return Version(records.lines(), annotation)


def _renamed(annotation: Annotation, names: Mapping[str, str]) -> Annotation:
    spans = [replace(one, id=names[one.id]) if one.id in names else one for one in annotation.spans]
    arcs = [
        Relation(
            names.get(one.id, one.id), one.type, *(names.get(end, end) for end in (one.source, one.target))
        )
        for one in annotation.relations
    ]
    return replace(annotation, spans=tuple(spans), relations=tuple(arcs))


def _heirs(
    spans: Sequence[Span], arcs: Sequence[Relation], new_arcs: Sequence[Relation], annotation: Annotation
) -> dict[str, str]:
    """What takes the place of a segment that was joined to another, or of a link that was drawn anew."""
    into = {(arc.type, arc.target): arc.id for arc in new_arcs}
    heirs = {arc.id: into[arc.type, arc.target] for arc in arcs if (arc.type, arc.target) in into}
    return heirs | {name: heir.id for name, heir in heirs_of(spans, annotation).items()}


class _Records:
    """A file's lines while they are changed. Each is known by its position, and a deleted one is None."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self._lines: list[Line | None] = list(lines)
        self._ending = "\r\n" if lines and lines[0].raw.endswith("\r\n") else "\n"
        self._number = lines[-1].number if lines else 0
        self.by_id: dict[str, int] = {}
        self.pointing: dict[str, list[int]] = defaultdict(list)
        self._sets: list[int] = []
        self._general: list[int] = []
        """The notes on a line of the text, or on the whole of it."""
        self._index(enumerate(lines))
        self._note_ids, self._attribute_ids = self.unused_ids("#"), self.unused_ids("A")

    def _index(self, lines: Iterable[tuple[int, Line]]) -> None:
        by_id, pointing = self.by_id, self.pointing
        for position, (_, _, record) in lines:
            if record is None or type(record) is Malformed:
                continue
            by_id[record.id] = position
            if type(record) is TextBound:
                continue
            if type(record) is Note and (record.type == MARKED or "sent:" in record.target):
                self._general.append(position)
            elif type(record) is Note or type(record) is Attribute:
                pointing[record.target].append(position)
            elif type(record) is Equivalence:
                self._sets.append(position)
            elif not isinstance(record, Malformed):
                for name in references(record):
                    pointing[name].append(position)

    def mentions(self, name: str) -> bool:
        return name in self.by_id or name in self.pointing

    def unused_ids(self, prefix: str) -> Iterator[str]:
        return filterfalse(self.mentions, free_ids(prefix, set()))

    def lines(self) -> list[Line]:
        return list(filter(None, self._lines))

    def _at(self, positions: Iterable[int]) -> Iterator[tuple[int, Line, Record]]:
        for position in sorted(set(positions)):
            if (line := self._lines[position]) and line.record and not isinstance(line.record, Malformed):
                yield position, line, line.record

    def _on(self, name: str) -> Iterator[tuple[int, Line, Record]]:
        return (one for one in self._at(self.pointing.get(name, ())) if name in references(one[2]))

    def put(self, record: Record) -> None:
        """In place of the record with its id, or else at the end."""
        position = self.by_id.get(record.id)
        if position is not None and (line := self._lines[position]):
            self._lines[position] = line = brat.rewrite(line, record)
        else:
            if self._lines and (last := self._lines[-1]) and not last.raw.endswith("\n"):
                self._lines[-1] = last._replace(raw=last.raw.removesuffix("\r") + self._ending)
            position, self._number = len(self._lines), self._number + 1
            self._lines.append(line := Line(self._number, brat.format_record(record) + self._ending, record))
        self._index([(position, line)])

    def _add_remark(self, target: str, words: str) -> None:
        """brat shows and saves only one note on a span."""
        for _, _, note in self._at([*self.pointing.get(target, ()), *self._general]):
            if type(note) is Note and (note.type, note.target) == (ANNOTATOR_NOTES, target):
                return self.put(note._replace(text="; ".join(filter(None, [note.text, words]))))
        return self.put(Note(next(self._note_ids), ANNOTATOR_NOTES, target, words))

    def hand_on(self, heirs: Mapping[str, str]) -> None:
        """Attributes and links are the annotation's business. All else now points at the heir."""
        for name, heir in heirs.items():
            for position, _, record in self._on(name):
                if type(record) is Note and record.type == ANNOTATOR_NOTES:
                    self._lines[position] = None
                    if remark := remark_in(record):
                        self._add_remark(heir, remark)
                elif type(record) is not brat.BinaryRelation and (type(record), name[0]) != (Attribute, "T"):
                    self.put(redirect(record, {name: heir}))

    def keep_disputes(self, gone: Sequence[Span], annotation: Annotation) -> None:
        """A dispute is not settled by deleting the span that it happens to be noted on."""
        notes = [
            (span.start, note.text[note.text.index(DISPUTE) :])
            for span in gone
            for _, _, note in self._on(span.id)
            if type(note) is Note and DISPUTE in note.text
        ]
        targets = note_targets(annotation, [start for start, _ in notes]) if notes else []
        for target, (_, words) in zip(targets, notes, strict=True):
            self._add_remark(target, words)

    def place_spans(self, spans: Sequence[Span], before: Annotation, text: str) -> None:
        places = {one.id: (one.type, one.fragments) for one in before.spans}
        for span in spans:
            if places.get(span.id) != (span.type, span.fragments):
                self.put(brat.mark(span.id, span.type, span.pieces(text), text))

    def write_attributes(
        self, spans: Sequence[Span], before: Annotation, after: Annotation, text: str
    ) -> None:
        """The usual writer does it, on a document of just these spans and their lines.

        They are placed already, since it drops the notes of a span that is new or has changed much.
        """
        positions = [self.by_id[span.id] for span in spans]
        for span in spans:
            own = (one for one in self._on(span.id) if isinstance(one[2], Attribute | Note))
            positions += [position for position, _, _ in own]
        old = new = Annotation.of(spans)
        if (before.finished, before.empty_layers) != (after.finished, after.empty_layers):
            positions += self._general
            old = replace(old, finished=before.finished)
            new = replace(new, empty_layers=after.empty_layers, finished=after.finished)
        part = list(self._at(positions))
        stored = Stored(None, old, "".join(line.raw.removesuffix("\n") + "\n" for _, line, _ in part))
        held = {record.id: position for position, _, record in part}
        for _, _, record in brat.parse(Document("", text, new, stored=stored).standoff):
            assert record and not isinstance(record, Malformed)
            if held.pop(record.id, None) is None and isinstance(record, Attribute | Note):
                name = next(self._note_ids if isinstance(record, Note) else self._attribute_ids)
                record = redirect(record, {record.id: name})._replace(id=name)
            self.put(record)
        self.delete(set(held))

    def write_arcs(self, arcs: Sequence[Relation], gone: Sequence[Relation], annotation: Annotation) -> None:
        """A `*` line that loses an arc gives way to R lines for the rest."""
        touched = {arc.id for arc in (*arcs, *gone)}
        for position, line, record in self._at(self._sets):
            members = {f"R{line.number}_{other}" for other in references(record)[1:]}
            if members & touched:
                self._lines[position] = None
                arcs = [*arcs, *(arc for arc in annotation.relations if arc.id in members)]
        for arc in arcs:
            self.put(brat.BinaryRelation(arc.id, arc.type, (("Arg1", arc.source), ("Arg2", arc.target))))

    def delete(self, names: set[str]) -> None:
        """With whatever points at them."""
        while names:
            name = names.pop()
            names.update(record.id for _, _, record in self._on(name))
            if name in self.by_id:
                self._lines[self.by_id.pop(name)] = None
