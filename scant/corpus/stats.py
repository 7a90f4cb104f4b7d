"""`scant.stats`: what a corpus holds, as in Table 5.4 of the thesis."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from scant.corpus.loader import ReadingOptions, read
from scant.corpus.sources import Source
from scant.document import Document
from scant.labels.sentences import segmentation_of
from scant.schema import ENTITY_TYPES, NON_SCENE, SDS, ST, VISUAL_TYPES
from scant.util.tables import Cell, Table, Tabular

if TYPE_CHECKING:
    from typing_extensions import Unpack

_HEADINGS = {
    "sentences": "sentences",
    "words": "words",
    "tokens": "tokens",
    "sds": "SDSs",
    "st": "STs",
    "scenes": "scenes",
    "non_scene_sentences": "NSSs",
    "links": "links",
    "entities": "entities",
    "vdl": "VDL",
}
_OPTIONAL_LAYERS = ("links", "entities", "vdl")


class DocumentCounts(NamedTuple):
    id: str
    annotator: str | None
    counts: dict[str, int]


@dataclass(frozen=True, slots=True, repr=False)
class Statistics(Tabular):
    source: str
    documents: Sequence[DocumentCounts]

    @property
    def totals(self) -> dict[str | None, dict[str, int]]:
        """By annotator, since a sum over several would count each text several times."""
        totals: dict[str | None, Counter[str]] = defaultdict(Counter)
        for document in self.documents:
            totals[document.annotator].update({"documents": 1, **document.counts})
        return {annotator: dict(counts) for annotator, counts in totals.items()}

    def as_json(self) -> dict[str, Any]:
        return {
            "documents": [{"id": name, "annotator": by, **counts} for name, by, counts in self.documents],
            "totals": [{"annotator": annotator, **counts} for annotator, counts in self.totals.items()],
        }

    def tables(self) -> list[Table]:
        totals = [DocumentCounts("Total", annotator, counts) for annotator, counts in self.totals.items()]
        shown = [
            key for key in _HEADINGS if key not in _OPTIONAL_LAYERS or any(row.counts[key] for row in totals)
        ]
        named = any(row.annotator for row in totals)
        rows: list[list[Cell]] = [
            [name, *[annotator] * named, *(counts[key] for key in shown)]
            for name, annotator, counts in (*self.documents, *totals)
        ]
        columns = ["document", *["annotator"] * named, *(_HEADINGS[key] for key in shown)]
        note = "NSSs: non-scene sentences. Words are split at white space; tokens count punctuation too."
        return [Table(self.source, columns, rows, [note])]


def stats(source: Source, *, annotator: str | None = None, **options: Unpack[ReadingOptions]) -> Statistics:
    """Count sentences, words, segments and scenes.

    Args:
        source: A path, a corpus' name, a `Corpus`, a `Document` or a list of them.
        annotator: Count only this annotator's documents.
        **options: `schema`, `ignore`, `map`, `skip_invalid` and `jobs`, as in `scant.read`.
    """
    corpus = read(source, annotator=annotator, **options)
    documents = sorted(
        corpus.map(_count, options.get("jobs", 1)), key=lambda row: (row.id, row.annotator or "")
    )
    return Statistics(corpus.name, documents)


def _count(document: Document) -> DocumentCounts:
    labels, select = segmentation_of(document), document.annotation.select
    words, tokens = document.layout.counts
    counts = {
        "sentences": len(labels.sentences),
        "words": words,
        "tokens": tokens,
        "sds": len(select(SDS)),
        "st": len(select(ST)),
        "scenes": len(set(document.annotation.scene_ids().values())),
        "non_scene_sentences": sum(length for segment, length in labels.runs() if segment.type == NON_SCENE),
        "links": len(document.links),
        "entities": len(select(*ENTITY_TYPES)),
        "vdl": len(select(*VISUAL_TYPES)),
    }
    return DocumentCounts(document.id, document.annotator, counts)
