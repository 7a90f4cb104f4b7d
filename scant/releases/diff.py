"""`scant.diff`: what changed between two versions of a corpus, annotation by annotation."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, pairwise
from typing import Any, NamedTuple

from scant import brat
from scant.annotation import Span
from scant.brat.notes import attributes_in, layers_in, remark_in
from scant.brat.records import redirect
from scant.corpus.dataset import Corpus
from scant.corpus.entries import Entry
from scant.corpus.loader import read
from scant.corpus.manifest import DATASHEET
from scant.corpus.sources import Source
from scant.document import Document
from scant.schema import SAME_SCENE, SDS
from scant.util import parallel
from scant.util.messages import counted, excerpt
from scant.util.tables import Table, Tabular
from scant.validation.options import Options

_FACTS = ("description", "licence", "citation", "default_annotator", "splitter", "has_texts", "schema")


class Change(NamedTuple):
    """`change` is added, removed, moved, retyped or changed. `old` and `new` describe the item."""

    document: str | None
    annotator: str | None
    change: str
    item: str
    old: str | None
    new: str | None


_Difference = tuple[str, str, str | None, str | None]
"""A change without its place."""


@dataclass(frozen=True, slots=True, repr=False)
class Differences(Tabular):
    old: str
    new: str
    changes: Sequence[Change]

    def as_json(self) -> dict[str, Any]:
        return {"old": self.old, "new": self.new, "changes": [change._asdict() for change in self.changes]}

    def tables(self) -> list[Table]:
        counts = Counter((change.item, change.change) for change in self.changes)
        summary = ", ".join(f"{item} {change}: {count:,}" for (item, change), count in sorted(counts.items()))
        note = f"{counted(len(self.changes), 'change')} ({summary})" if counts else "No changes."
        return [Table(f"{self.old} -> {self.new}", Change._fields, self.changes, ["", note])]


def diff(
    old: Source,
    new: Source,
    *,
    annotator: str | None = None,
    schema: str = "sceneml",
    ignore: Iterable[str] = (),
    map: Mapping[str, str] | None = None,
    jobs: int | None = 1,
) -> Differences:
    """Compare two releases, or any two sources. It needs no texts.

    Renumbering or reordering the records of a `.ann` is no change.

    Args:
        old: A path, a corpus' name, a `Corpus`, a `Document` or a list of them.
        new: The later version, in any of those forms.
        annotator: Compare only this annotator. By default all are compared.
        schema: `sceneml`, or `none` to check the brat format alone.
        ignore: The problem codes to let through.
        map: Types to rename, as `{"Scene": "SDS"}`.
        jobs: The number of processes, or None for all cores on large input.
    """
    ignore = Options.of(ignore=ignore).ignore  # it may be an iterator
    before, after = (
        read(source, annotator=annotator, schema=schema, ignore=ignore, map=map, jobs=jobs).in_full()
        for source in (old, new)
    )
    changes = [Change(None, None, *found) for found in _changed(_facts(before), _facts(after))]
    # A release gives a name to the one annotator of a plain folder.
    by_name = bool(before.annotators and after.annotators) or any(
        len(c.ids) < len(c) for c in (before, after)
    )
    olds, news = (_keyed(corpus, by_name) for corpus in (before, after))
    versions = [_Versions(olds.get(key), news.get(key)) for key in sorted(olds.keys() | news.keys())]
    compare = partial(_changes, before.options, after.options)
    changes += chain.from_iterable(parallel.run(compare, versions, jobs, doing="comparing"))
    return Differences(before.name, after.name, changes)


class _Versions(NamedTuple):
    old: Entry | None
    new: Entry | None

    @property
    def size(self) -> int:
        return sum(entry.size for entry in self if entry)


def _changes(old_options: Options, new_options: Options, versions: _Versions) -> list[Change]:
    old, new = versions
    *_, entry = filter(None, versions)
    found = _compare(old.document(old_options) if old else None, new.document(new_options) if new else None)
    return [Change(entry.id, entry.annotator, *difference) for difference in found]


def _keyed(corpus: Corpus, by_name: bool) -> dict[tuple[str, str], Entry]:
    return {(entry.id, (entry.annotator or "") * by_name): entry for entry in corpus.entries}


def _facts(corpus: Corpus) -> dict[str, str]:
    if not corpus.release:
        return {}
    manifest = corpus.release.manifest
    facts = {name: str(getattr(manifest, name)) for name in _FACTS}
    return facts | {"datasheet": manifest.files.get(DATASHEET, "")[:12]}


def _document_facts(document: Document) -> dict[str, str]:
    facts = {"text": document.layout.checksum[:12]}
    return facts | ({"split": document.metadata["split"]} if "split" in document.metadata else {})


def _changed(old: Mapping[str, str], new: Mapping[str, str]) -> Iterator[_Difference]:
    return (("changed", name, old[name], new[name]) for name in old if old[name] != new.get(name, old[name]))


def _compare(old: Document | None, new: Document | None) -> Iterator[_Difference]:
    if not (old and new):
        sizes = [counted(len(document.spans), "span") if document else None for document in (old, new)]
        yield "added" if new else "removed", "document", sizes[0], sizes[1]
        return
    yield from _changed(_document_facts(old), _document_facts(new))
    before, after = old.layout.known.sentences, new.layout.known.sentences
    if before and after and before != after and old.layout.checksum == new.layout.checksum:
        yield "changed", "sentences", str(len(before)), str(len(after))
    if old.standoff != new.standoff or old.annotation != new.annotation:
        pairs = _pair_spans(old, new)
        yield from _span_changes(pairs, old, new)
        yield from _attribute_changes(pairs)
        yield from _attachment_changes(pairs, old, new)
        if old.annotation.empty_layers ^ new.annotation.empty_layers and old.layers != new.layers:
            yield "changed", "layers", " ".join(sorted(old.layers)), " ".join(sorted(new.layers))


class _Pair(NamedTuple):
    change: str | None
    old: Span | None
    new: Span | None


def _pair_spans(old: Document, new: Document) -> list[_Pair]:
    """Pair the surest first. In a text that was edited, a span is where its words are."""
    have_texts = old.content is not None and new.content is not None
    by_words = have_texts and old.content != new.content

    def place(span: Span, document: Document) -> Hashable:
        if by_words:
            return span.quote(document.text)
        return tuple(span.pieces(document.text)) if have_texts else span.fragments

    steps: list[tuple[str | None, Callable[[Span, Document], Hashable]]] = [
        (None, lambda span, document: (span.type, place(span, document))),
        ("retyped", place),
        ("moved", lambda span, _: (span.type, span.start)),
        ("moved", lambda span, _: (span.type, span.end)),
    ]
    pairs: list[_Pair] = []
    removed, added = list(old.spans), list(new.spans)
    for change, key in steps:
        waiting: dict[Hashable, deque[Span]] = defaultdict(deque)
        for span in added:
            waiting[key(span, new)].append(span)
        found = {span: twins.popleft() for span in removed if (twins := waiting[key(span, old)])}
        pairs += [_Pair(change, *pair) for pair in found.items()]
        taken = set(found.values())
        removed, added = [s for s in removed if s not in found], [s for s in added if s not in taken]
    return pairs + list(_by_overlap(removed, added))


def _by_overlap(removed: Iterable[Span], added: Iterable[Span]) -> Iterator[_Pair]:
    waiting: dict[str, deque[Span]] = defaultdict(deque)
    for span in added:
        waiting[span.type].append(span)
    for span in removed:
        queue = waiting[span.type]
        while queue and queue[0].end <= span.start:
            yield _Pair("added", None, queue.popleft())
        if queue and queue[0].start < span.end:
            yield _Pair("moved", span, queue.popleft())
        else:
            yield _Pair("removed", span, None)
    yield from (_Pair("added", None, span) for queue in waiting.values() for span in queue)


def _label(span: Span) -> str:
    return f"{span.type} {span.start}-{span.end}"


def _span_changes(pairs: Sequence[_Pair], old: Document, new: Document) -> Iterator[_Difference]:
    def described(span: Span | None, document: Document) -> str | None:
        if span is None or document.content is None:
            return _label(span) if span else None
        return f"{_label(span)} '{excerpt(span.quote(document.text), 24)}'"

    for change, before, after in sorted(pairs, key=lambda pair: min(s.start for s in pair[1:] if s)):
        if change:
            yield change, "span", described(before, old), described(after, new)


def _attribute_changes(pairs: Sequence[_Pair]) -> Iterator[_Difference]:
    """Whether a source holds them in notes, in `A` records or in memory."""
    for _, old, new in pairs:
        if old and new and old.attributes != new.attributes:
            for name in sorted({*old.attributes, *new.attributes}):
                before, after = (
                    f"{name} {_label(new)} {span.attributes[name]}" if name in span.attributes else None
                    for span in (old, new)
                )
                # brat holds most values as text, so 2 and "2" are the same.
                if before != after and old.attributes.get(name) != new.attributes.get(name):
                    yield (
                        "changed" if before and after else "added" if after else "removed",
                        "attribute",
                        before,
                        after,
                    )


def _attachment_changes(pairs: Sequence[_Pair], old: Document, new: Document) -> Iterator[_Difference]:
    """Both sides call a span by its newer place, so a link stays the same when its span moves."""
    old_labels = {pair.old.id: _label(pair.new or pair.old) for pair in pairs if pair.old}
    new_labels = {span.id: _label(span) for span in new.spans}
    before, after = Counter(_attachments(old, old_labels)), Counter(_attachments(new, new_labels))
    yield from (("removed", item, described, None) for item, described in (before - after).elements())
    yield from (("added", item, None, described) for item, described in (after - before).elements())


def _attachments(document: Document, labels: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Links, events and notes. A scene is the same however its same-scene links were drawn."""
    for scene in document.scenes:
        for first, second in pairwise(scene.segments):
            yield "link", f"{SAME_SCENE}: {labels[first.id]} -> {labels[second.id]}"
    segments = {span.id for span in document.annotation.select(SDS)}
    links = {}
    for arc in document.annotation.relations:
        links[arc.id] = f"{arc.type}: {labels[arc.source]} -> {labels[arc.target]}"
        if arc.type != SAME_SCENE or not {arc.source, arc.target} <= segments:
            yield "link", links[arc.id]
    standoff = document.standoff
    if all(line[:1] in "TR*" for line in standoff.splitlines()):  # spans and links alone need no second parse
        return
    records = [line.record for line in brat.parse(standoff)]
    events = {one.id: labels.get(one.trigger, one.id) for one in records if isinstance(one, brat.Event)}
    names = {**labels, **links, **events}
    for record in records:
        if isinstance(record, brat.Attribute) and record.target in labels:
            continue
        if isinstance(record, brat.Note) and (attributes_in(record) or layers_in(record)):
            if layers_in(record) or not (remark := remark_in(record)):
                continue
            record = record._replace(text=remark)
        if isinstance(record, brat.Note | brat.Attribute | brat.Event | brat.Normalization):
            line = brat.format_record(redirect(record, names))
            yield type(record).__name__.lower(), " ".join(line.split()[1:])
