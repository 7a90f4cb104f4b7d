"""Compare visually descriptive language: by sentence class, by character, by token and by span."""
# ruff: noqa: RUF012 - `Layer` declares these attributes as read-only mappings

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from scant.comparison.layer import Layer
from scant.comparison.pairs import Side
from scant.comparison.tokens import SpanCounts, TaggedText
from scant.labels.sentences import NOT_VDL, PARTLY_VDL, WHOLLY_VDL, has_only_classes
from scant.metrics.averages import Fraction, Scores, share
from scant.metrics.classification import confusion, confusion_scores, margins, pooled
from scant.metrics.kappa import nominal_agreement
from scant.metrics.overlap import covered
from scant.schema import VDL, VDL_LAYER
from scant.text.offsets import Range

_CLASSES = (NOT_VDL, WHOLLY_VDL, PARTLY_VDL)


class _Descriptions(NamedTuple):
    classes: Sequence[int]
    ranges: list[Range] | None
    """None if only the sentences' classes are known."""
    tagged: TaggedText | None


class _Overlap(NamedTuple):
    classes: Counter[tuple[int, int]]
    characters: Fraction | None
    """Those that both marked, of those that either did."""
    spans: SpanCounts | None


class Visual(Layer[_Descriptions, _Overlap]):
    name = "vdl"
    subject = "VDL"
    headings = {"agreement": "agreed", "kappa": "kappa", "fleiss": "Fleiss", "iou": "IoU"}
    headlines = {"agreement": "VDL agreed", "kappa": "VDL kappa", "iou": "VDL IoU"}
    leading = {"kappa": "kappa by sentence"}
    legend = (
        "Sentences are not, wholly or partly VDL. IoU: characters that both marked, of those that either did."
    )
    measures = {
        "token_f1": "F1 by token",
        "span_f1": "F1 by exact span",
        "sentence_balanced_accuracy": "balanced accuracy by sentence",
    }
    undefined = "a class is not used, or a side has only the classes of sentences or no text"
    settings = {"classes": 3, "iou": "characters"}

    def __init__(self, by_token: bool = False) -> None:
        self.by_token = by_token

    def is_marked(self, side: Side) -> bool:
        return VDL_LAYER in side.document.layers

    def marks(self, side: Side) -> _Descriptions:
        classes = side.labels.vdl or [NOT_VDL] * len(side.labels.sentences)
        spans = side.document.annotation.select(VDL)
        if has_only_classes(side.document.annotation):
            return _Descriptions(classes, None, None)
        tagged = TaggedText.of(side, [spans]) if self.by_token and side.document.content is not None else None
        return _Descriptions(classes, [part for span in spans for part in span.fragments], tagged)

    def compare(self, first: _Descriptions, second: _Descriptions) -> _Overlap:
        characters = None
        if first.ranges is not None and second.ranges is not None:
            union = covered([*first.ranges, *second.ranges])
            characters = covered(first.ranges) + covered(second.ranges) - union, union
        spans = SpanCounts.of(first.tagged, second.tagged) if first.tagged and second.tagged else None
        return _Overlap(confusion(first.classes, second.classes), characters, spans)

    def score(self, tallies: Sequence[_Overlap]) -> Scores:
        known = [one.characters for one in tallies if one.characters]
        both, either = (sum(one[index] for one in known) for index in (0, 1))
        iou = share(both, either) if len(known) == len(tallies) else None
        return {**nominal_agreement(pooled(one.classes for one in tallies)), "iou": iou}

    def against_gold(self, tallies: Sequence[_Overlap]) -> Scores:
        """A score by token over some of the documents would mislead, so it takes all of them."""
        classes, _, spans = zip(*tallies, strict=True)
        counts = SpanCounts.total(spans if all(spans) else [])
        by_sentence = confusion_scores(pooled(classes), _CLASSES)
        return {
            **counts.scores(VDL),
            "token_f1_weighted": confusion_scores(counts.tokens)["f1_weighted"],
            **{f"sentence_{name}": value for name, value in by_sentence.items()},
        }

    def fractions(self, tally: _Overlap) -> Mapping[str, Sequence[Fraction]]:
        counts, (gold, _) = tally.spans or SpanCounts.total([]), margins(tally.classes)
        return {
            "token_f1": [counts.by_token(VDL).f1_fraction],
            "span_f1": [counts.by_span(VDL).f1_fraction],
            "sentence_balanced_accuracy": [(tally.classes[one, one], gold[one]) for one in _CLASSES],
        }
