"""Compare one document's prediction with its gold, layer by layer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from scant.annotation import Annotation
from scant.comparison.cast import Cast
from scant.comparison.cuts import CutScores, GoldCuts
from scant.comparison.entities import Entities
from scant.comparison.layer import Layer
from scant.comparison.links import Progression, SameScene
from scant.comparison.pairs import Panel, Side
from scant.comparison.reasons import EMPTY_TEXT, NO_TEXT, TOO_SHORT
from scant.comparison.vdl import Visual
from scant.document import Document
from scant.labels.grades import grades_by_sentence
from scant.labels.origins import Origin, origins
from scant.labels.sentences import segmentation_of
from scant.metrics.averages import Scores
from scant.metrics.leniency import Window
from scant.schema import ENTITY_LAYER, LAYER_OF, LAYERS, LINK_LAYER, NON_SCENE, SEGMENT_LAYER, VDL_LAYER
from scant.segmentation import Segment, Segmentation

GOLD, PREDICTED = "gold", "predicted"

COMPARISONS: Mapping[str, tuple[Layer[Any, Any], str]] = {
    # Each under its name in the results, with the layer of the annotation that it reads.
    "vdl": (Visual(by_token=True), VDL_LAYER),
    "entities": (Entities(), ENTITY_LAYER),
    "cast": (Cast(), ENTITY_LAYER),
    "links": (Progression(), LINK_LAYER),
    "same_scene": (SameScene(), LINK_LAYER),
}


class LayerSource(NamedTuple):
    """What shows where one layer of a prediction came from."""

    gold: set[Origin]
    predicted: set[Origin]
    is_golds: bool
    """Whether it has just the marks that gold has."""
    has_marks: bool
    found_nothing: bool
    """Whether it was marked as empty where gold's was not."""


class SegmentScores(NamedTuple):
    predicted: CutScores
    baseline: CutScores
    reason: str | None
    ungraded: Sequence[str]
    """The sides on which every cut counts, though a grade was asked for."""


class Measured(NamedTuple):
    id: str
    work: str | None
    splitter: str
    is_shared_task: bool
    is_missing: bool
    gold_marked: set[str]
    predicted_marked: set[str]
    segments: SegmentScores | None
    tallies: dict[str, Any]
    """For each comparison that gold allows. It is None where it needs the text, and there is none."""
    layers: dict[str, LayerSource]


@dataclass(frozen=True)
class Measurer:
    window: Window
    keep_unmarked: bool
    min_grade: int = 1
    untyped: bool = False
    """Whether the prediction has cuts alone, and does not say which segments are scenes."""
    absent: frozenset[str] = frozenset()
    """The layers that the prediction is known to have nowhere, and that need not be compared."""

    def __call__(self, panel: Panel) -> Measured:
        documents = panel.documents()
        gold = Side(documents[GOLD], segmentation_of(documents[GOLD]))
        found = documents.get(PREDICTED)
        predicted = Side(found, segmentation_of(found, gold.labels.sentences)) if found else _nothing(gold)
        tallies = {
            name: _tally(layer, gold, predicted)
            for name, (layer, read) in COMPARISONS.items()
            if read not in self.absent and (layer.is_marked(gold) or layer.may_be_empty(gold))
        }
        gold_marked = _marked(gold) | ({SEGMENT_LAYER} if self.keep_unmarked else set())
        return Measured(
            panel.id,
            gold.document.metadata.get("work"),
            gold.document.layout.splitter,
            bool(gold.document.stored and gold.document.stored.exact_segments),
            found is None,
            gold_marked,
            _marked(predicted),
            self._segments(gold, predicted if found else None) if SEGMENT_LAYER in gold_marked else None,
            tallies,
            {layer: _source(layer, gold.document, found) for layer in LAYERS} if found else {},
        )

    def _segments(self, gold: Side, predicted: Side | None) -> SegmentScores:
        cuts = GoldCuts(gold, self.window, self.min_grade)
        score = cuts.score_untyped if self.untyped else cuts.score
        scores = score(predicted) if predicted else cuts.worst()
        reason = "only the cuts are known" if self.untyped else _reason(scores.all(), gold)
        sides = {GOLD: gold, PREDICTED: predicted} if self.min_grade > 1 else {}
        ungraded = [
            name
            for name, side in sides.items()
            if side and not grades_by_sentence(side.document.annotation, side.labels)
        ]
        return SegmentScores(scores, cuts.even_spacing(), reason, ungraded)

    def in_words(self) -> str:
        graded = f" of grade {self.min_grade}{' or more' * (self.min_grade < 3)}" * (self.min_grade > 1)
        return f"scene boundaries{graded}, {self.window.in_words()}"


def _nothing(gold: Side) -> Side:
    sentences = gold.labels.sentences
    labels = Segmentation(sentences, [Segment(NON_SCENE, 0, len(sentences) - 1)], [0] * len(sentences))
    return Side(replace(gold.document, annotation=Annotation()), labels)


def _marked(side: Side) -> set[str]:
    marked = {name for name, (layer, _) in COMPARISONS.items() if layer.is_marked(side)}
    return marked | side.document.layers & {SEGMENT_LAYER}


def _tally(layer: Layer[Any, Any], gold: Side, predicted: Side) -> Any:
    if layer.needs_text and gold.document.content is None:
        return None
    return layer.compare(layer.marks(gold), layer.marks(predicted))


def _source(layer: str, gold: Document, predicted: Document) -> LayerSource:
    ours, theirs = (_marks(layer, side.annotation) for side in (gold, predicted))
    emptied = predicted.annotation.empty_layers - gold.annotation.empty_layers
    made_by = (origins(side.annotation, layer) for side in (gold, predicted))
    return LayerSource(next(made_by), next(made_by), ours == theirs, bool(theirs), layer in emptied)


def _marks(layer: str, annotation: Annotation) -> set[object]:
    """Whatever their ids are."""
    spans = {span.id: (span.type, span.start, span.end) for span in annotation.spans}
    if layer == LINK_LAYER:
        return {(arc.type, spans.get(arc.source), spans.get(arc.target)) for arc in annotation.relations}
    return {span for span in spans.values() if LAYER_OF.get(span[0], ENTITY_LAYER) == layer}


def _reason(scores: Scores, gold: Side) -> str | None:
    if None not in scores.values():
        return None
    if not gold.labels.sentences:
        return EMPTY_TEXT
    uncut = "neither side divides the text"
    causes = {
        "f1": uncut,
        "stss_f1": NO_TEXT if gold.document.content is None else uncut,
        "pk": TOO_SHORT,
        "f1_class_0": "every sentence is a boundary on both sides",
        "f1_class_1": "neither side marks an SDS",
    }
    return " and ".join(dict.fromkeys(cause for name, cause in causes.items() if scores[name] is None))
