"""Write an annotation as a `.ann`, keeping every line of the old file that is still true."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from scant.annotation import Annotation, Span, Value, free_ids
from scant.brat.finished import takes_mark, without_mark, wording
from scant.brat.lines import format_lines, format_record, mark, rewrite
from scant.brat.notes import ANNOTATOR_NOTES, FIRST_LINE, MARKED, attributes_in, note_for, remark_in
from scant.brat.parser import parse
from scant.brat.records import (
    Attribute,
    BinaryRelation,
    Equivalence,
    Event,
    Line,
    Malformed,
    Note,
    Record,
    TextBound,
    references,
)
from scant.document import Document, Stored
from scant.schema import LAYERS, PREDICTION

_SPAN_ID, _ARC_ID = (re.compile(rf"{kind}[0-9][\w-]{{0,100}}") for kind in "TR")


def standoff_of(document: Document, remarks: Mapping[str, str] | None = None) -> str:
    """`remarks` are notes for a new `.ann`, by their targets. A span has one note, with its origin too."""
    if (untouched := document.untouched) and untouched.standoff is not None:
        return untouched.standoff
    annotation = _with_brat_ids(document.annotation)
    kept = _KeptLines(document.stored or Stored(None, Annotation()), annotation, document.text)
    old = format_lines(kept.lines)
    ending = "\r\n" if "\r\n" in old else "\n"
    new = "".join([format_record(record) + ending for record in kept.missing(remarks or {})])
    return old + ending * bool(new and old and not old.endswith("\n")) + new


def _with_brat_ids(annotation: Annotation) -> Annotation:
    """brat tells the kind of a record from its id."""
    spans_fit = all(_SPAN_ID.fullmatch(span.id) for span in annotation.spans)
    arcs_fit = all(_ARC_ID.fullmatch(arc.id) for arc in annotation.relations)
    return annotation if spans_fit and arcs_fit else annotation.renumbered()


def _is_same(old: Span, new: Span) -> bool:
    """Whether an id still names the same span, though it may have been moved or retyped."""
    if new.attributes.get(PREDICTION) not in (None, old.attributes.get(PREDICTION)):
        return False
    return old.fragments == new.fragments or (
        old.type == new.type and old.start < new.end and new.start < old.end
    )


class _KeptLines:
    """What is left of a stored `.ann` once its annotation has been edited, and what must be added."""

    def __init__(self, stored: Stored, annotation: Annotation, text: str) -> None:
        self.annotation, self.text = annotation, text
        self.before = {span.id: span for span in stored.annotation.spans}
        self.after = {span.id: span for span in annotation.spans}
        same = {name for name, span in self.before.items() if _is_same(span, self.after.get(name, span))}
        self.same = same & self.after.keys()
        unchanged = set(stored.annotation.relations).intersection(annotation.relations)
        self.same_arcs = {arc.id for arc in unchanged if self.same.issuperset((arc.source, arc.target))}
        self.written: set[str] = set()
        self.noted: set[str] = set()
        self.said: dict[str, dict[str, Value]] = defaultdict(dict)
        finished = annotation.finished
        self.mark_stands = stored.standoff is not None and stored.annotation.finished == finished
        self.unwritten_mark = "" if self.mark_stands or finished is None else wording(finished)
        lines = [kept for line in parse(stored.standoff or "") if (kept := self._kept(line))]
        self.lines = _without_dangling(lines)
        self.written -= {line.record.id for line in lines if line.record} - _ids(self.lines)

    def _kept(self, line: Line) -> Line | None:
        record = line.record
        if isinstance(record, TextBound):
            return self._kept_span(line, record)
        if isinstance(record, BinaryRelation | Equivalence):
            is_set = isinstance(record, Equivalence)
            arcs = {f"R{line.number}_{other}" for other in references(record)[1:]} if is_set else {record.id}
            if not arcs <= self.same_arcs:
                return None
            self.written |= arcs
        elif isinstance(record, Note) and record.type == MARKED:
            return None
        elif isinstance(record, Attribute | Note) and record.target in self.same:
            return self._kept_attributes(line, record)
        elif isinstance(record, Note) and not self.mark_stands:
            return self._with_new_mark(line, record)
        return line

    def _with_new_mark(self, line: Line, note: Note) -> Line | None:
        text = without_mark(note)
        if self.unwritten_mark and takes_mark(note):
            text, self.unwritten_mark = "; ".join(filter(None, [self.unwritten_mark, text])), ""
        return rewrite(line, note._replace(text=text)) if text or not note.text else None

    def _kept_span(self, line: Line, record: TextBound) -> Line | None:
        if record.id not in self.same or record.id in self.written:
            return None
        self.written.add(record.id)
        old, new = self.before[record.id], self.after[record.id]
        if old.fragments != new.fragments or record.covered(self.text) != record.quote:
            record = mark(record.id, record.type, new.pieces(self.text), self.text)
        return rewrite(line, record if old.type == new.type else record._replace(type=new.type))

    def _kept_attributes(self, line: Line, record: Attribute | Note) -> Line | None:
        wanted = self.after[record.target].attributes
        if isinstance(record, Note) and record.type == ANNOTATOR_NOTES and record.target not in self.noted:
            self.noted.add(record.target)  # brat shows and saves only one such note on a span
            if note_for(wanted) != note_for(attributes_in(record)):
                record = record._replace(text=note_for(wanted, remark_in(record)))
                if not record.text:
                    return None
        if not attributes_in(record).items() <= wanted.items():
            return None
        self.said[record.target] |= attributes_in(record)
        return rewrite(line, record)

    def missing(self, remarks: Mapping[str, str]) -> Iterator[Record]:
        """Same-scene links are R lines, since deleting an arc of a `*` line can lose a scene."""
        spans, taken = self.annotation.spans, _ids(self.lines)
        for span in spans:
            if span.id not in self.written:
                yield mark(span.id, span.type, span.pieces(self.text), self.text)
        for arc in self.annotation.relations:
            if arc.id not in self.written:
                yield BinaryRelation(arc.id, arc.type, (("Arg1", arc.source), ("Arg2", arc.target)))
        note_ids, attribute_ids = free_ids("#", taken), free_ids("A", taken)
        for span in spans:
            if span.attributes or span.id in remarks:
                yield from self._attribute_records(span, remarks.get(span.id, ""), note_ids, attribute_ids)
        if self.unwritten_mark:
            shared = filter(None, [self.unwritten_mark, remarks.get(FIRST_LINE)])
            remarks = {**remarks, FIRST_LINE: "; ".join(shared)}
        for target, remark in remarks.items():
            if target not in self.after:
                yield Note(next(note_ids), ANNOTATOR_NOTES, target, remark)
        unsaid = self.annotation.empty_layers.difference(self.annotation.finished or ())
        if empty := [layer for layer in LAYERS if layer in unsaid]:
            name = next(note_ids)  # it points at itself, since brat deletes a span's notes with the span
            yield Note(name, MARKED, name, " ".join(empty))

    def _attribute_records(
        self, span: Span, remark: str, note_ids: Iterator[str], attribute_ids: Iterator[str]
    ) -> Iterator[Record]:
        said: Mapping[str, Value] = self.said.get(span.id, {})
        left = {name: value for name, value in span.attributes.items() if name not in said}
        if span.id not in self.noted and (words := note_for(left, remark)):
            yield (note := Note(next(note_ids), ANNOTATOR_NOTES, span.id, words))
            said = attributes_in(note)
        for name, value in left.items():
            if name not in said:
                yield Attribute(next(attribute_ids), name, span.id, None if value is True else str(value))


def _ids(lines: Sequence[Line]) -> set[str]:
    return {line.record.id for line in lines if line.record}


def _without_dangling(lines: list[Line]) -> list[Line]:
    """Drop whatever points at a record that is gone, such as an event, and then the note on that event."""
    pointing = defaultdict(list)
    for line in lines:
        if line.record and not isinstance(line.record, Malformed):
            for name in references(line.record):
                pointing[name].append(line)
    gone, dropped = list(pointing.keys() - _ids(lines)), set()
    while gone:
        for number, _, record in pointing.pop(gone.pop(), []):
            dropped.add(number)
            gone += [record.id] if isinstance(record, Event | BinaryRelation | Attribute | Note) else []
    return [line for line in lines if line.number not in dropped]
