"""Leave out the work that is known to be unfinished."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from scant.annotation import Annotation
from scant.corpus.dataset import Corpus
from scant.corpus.entries import Entry, Loaded, naming_of
from scant.document import Document
from scant.schema import LAYER_OF, LAYERS, LINK_LAYER, SEGMENT_LAYER
from scant.util.messages import listed
from scant.validation.options import Options

WAY_OUT = "mark it with `scant finish`, or pass --keep-unfinished"


class UnfinishedWork(NamedTuple):
    """An annotation that was left out, or some layers of one."""

    annotator: str | None
    id: str
    layers: Sequence[str] = ()
    """Empty if all of it was left out."""

    def __str__(self) -> str:
        name = f"{self.annotator}/{self.id}" if self.annotator else self.id
        return f"{name} ({', '.join(self.layers)})" if self.layers else name


def left_out_notes(unfinished: Iterable[UnfinishedWork], most: int = 8) -> list[str]:
    names = list(map(str, unfinished))
    return [f"Left out, as not finished: {listed(names, most)}; to include work, {WAY_OUT}"] * bool(names)


def finished_work(corpus: Corpus) -> tuple[Corpus, list[UnfinishedWork]]:
    """A checked corpus with only its finished layers, and what was left out.

    Whoever has finished no document may not use the mark at all, so their work counts unless it says `none`.
    A release has no inventories, and is taken as it was published.
    """
    found = corpus.inventories or {}
    marking = {one.annotator for one in corpus.entries if one.name in found and found[one.name].finished}
    entries: list[Entry] = []
    left_out = []
    for entry in corpus.entries:
        held = found.get(entry.name)
        if held is None or (held.finished is None and not (any(held) and entry.annotator in marking)):
            entries.append(entry)
        elif not (done := _usable(held.finished or frozenset())):
            left_out.append(UnfinishedWork(entry.annotator, entry.id))
        elif undone := [layer for layer in LAYERS if layer in held.layers - done]:
            left_out.append(UnfinishedWork(entry.annotator, entry.id, undone))
            entries.append(_FinishedEntry(**naming_of(entry), entry=entry, layers=done))
        else:
            entries.append(entry)
    return replace(corpus, all_entries=tuple(entries)) if left_out else corpus, left_out


def _usable(finished: frozenset[str]) -> frozenset[str]:
    """Links cannot stay without the SDSs that they join."""
    return finished if SEGMENT_LAYER in finished else finished - {LINK_LAYER}


@dataclass(frozen=True, kw_only=True)
class _FinishedEntry(Entry):
    """Another entry with only some of its layers. Types that are in no layer stay."""

    entry: Entry
    layers: frozenset[str]

    @property
    def text_path(self) -> str:
        return self.entry.text_path

    @property
    def annotation_path(self) -> str:
        return self.entry.annotation_path

    def document(self, options: Options) -> Document:
        document = self.entry.document(options)
        undone = {kind for kind, layer in LAYER_OF.items() if layer not in self.layers}
        spans = {span.id: span for span in document.spans if span.type not in undone}
        arcs = [
            arc
            for arc in document.annotation.relations
            if arc.type not in undone and arc.source in spans and arc.target in spans
        ]
        return document.with_annotation(Annotation.of(spans.values(), arcs).with_finished(self.layers))

    def _load(self, options: Options) -> Loaded:
        return self.entry._load(options)
