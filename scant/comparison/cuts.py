"""Score one document's predicted segments against gold's. `evaluate` and `experiment` both do it here."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from scant.comparison.pairs import Side
from scant.formats import stss
from scant.labels.grades import grades_by_sentence, without_cuts
from scant.metrics.averages import Scores, means
from scant.metrics.classification import confusion_scores, pooled
from scant.metrics.leniency import Window, median_length
from scant.metrics.segmentation import (
    LOWER_IS_BETTER,
    TypedSegment,
    boundary_confusion,
    cuts,
    evenly_spaced,
    sds_lengths,
    segmentation_scores,
    stss_macro_f1,
    stss_scores,
)
from scant.segmentation import Segmentation

_STSS = ("stss_precision", "stss_recall", "stss_f1", "stss_macro_f1")
_SEGMENT_SCORES = ("precision", "recall", "f1", "pk", "window_diff", "boundary_similarity", *_STSS)


class CutScores(NamedTuple):
    segments: Scores
    boundaries: Counter[tuple[int, int]]
    """The confusion of the `boundary` label."""

    def all(self) -> Scores:
        return overall([self])


def overall(documents: Sequence[CutScores]) -> dict[str, float | None]:
    """Segments have the mean over documents. The `boundary` label is over all sentences, as in Table 6.2."""
    boundaries = pooled(one.boundaries for one in documents)
    segments = dict.fromkeys(_SEGMENT_SCORES) | means([one.segments for one in documents])
    return segments | confusion_scores(boundaries, (0, 1))


class GoldCuts:
    def __init__(self, gold: Side, window: Window | None = None, min_grade: int = 1) -> None:
        self.min_grade = min_grade
        self.labels, self.stated = _counted(gold, min_grade)
        self.reach = window.reach(median_length([sds_lengths(self.labels)])) if window else 0

    def score(self, predicted: Side) -> CutScores:
        return self._score(*_counted(predicted, self.min_grade))

    def score_untyped(self, predicted: Side) -> CutScores:
        """For cuts of which it is not known whether a scene follows."""
        return self._score(predicted.labels, None)._replace(boundaries=Counter())

    def even_spacing(self) -> CutScores:
        sentences = self.labels.sentences
        even = evenly_spaced(sentences, len(self.labels.openings()))
        return self._score(
            even, [(sentences[one.first][0], sentences[one.last][1], stss.SCENE) for one in even.segments]
        )

    def worst(self) -> CutScores:
        """For a document with no prediction."""
        right = boundary_confusion(self.labels, self.labels)
        return CutScores(
            {
                name: None if self.stated is None and name in _STSS else float(name in LOWER_IS_BETTER)
                for name in _SEGMENT_SCORES
            },
            Counter({(label, 1 - label): right[label, label] for label in (0, 1)}),
        )

    def _score(self, found: Segmentation, stated: Sequence[TypedSegment] | None) -> CutScores:
        shared_task: Scores = dict.fromkeys(_STSS)
        if self.stated is not None and stated is not None:
            values = *stss_scores(self.stated, stated), stss_macro_f1(self.stated, stated)
            shared_task = dict(zip(_STSS, values, strict=True))
        scores = {**segmentation_scores(self.labels, found, self.reach), **shared_task}
        return CutScores(scores, boundary_confusion(self.labels, found))


def _counted(side: Side, min_grade: int) -> tuple[Segmentation, Sequence[TypedSegment] | None]:
    """A side's segments, on sentences and in the shared task's terms, without its cuts of a lower grade."""
    # Where unmarked text starts can only be told from the text.
    labels, stated = side.labels, None if side.document.content is None else stss.segments(side.document)
    if min_grade == 1 or not (grades := grades_by_sentence(side.document.annotation, labels)):
        return labels, stated
    labels = without_cuts(labels, {cut for cut in cuts(labels) if grades.get(cut, 1) < min_grade})
    return labels, stated and _joined(stated, labels)


def _joined(stated: Sequence[TypedSegment], labels: Segmentation) -> list[TypedSegment]:
    """Join each segment that no longer opens one of the labels' to the one before."""
    ends, kept = [end for _, end in labels.sentences], set(labels.openings())
    joined: list[TypedSegment] = []
    for begin, end, kind in stated:
        if joined and bisect_right(ends, begin) not in kept:
            begin, _, before = joined.pop()
            kind = kind if kind == stss.SCENE else before
        joined.append((begin, end, kind))
    return joined
