"""Score a predicted segmentation against a gold one. Gold always comes first."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from scant.metrics.classification import Retrieval, retrieval
from scant.metrics.matching import matched
from scant.metrics.windows import boundary_similarity, window_errors
from scant.schema import SDS
from scant.segmentation import Segment, Segmentation
from scant.text.offsets import Range

LOWER_IS_BETTER = ("pk", "window_diff")
_STSS_KINDS = 3

TypedSegment = tuple[int, int, str]
"""Begin and end as character offsets, and a type."""


def cuts(labels: Segmentation) -> list[int]:
    """The sentences that open a segment, but for the first, which always does."""
    return [number for number in labels.openings() if number]


def sds_lengths(labels: Segmentation) -> list[int]:
    return [len(segment) for segment in labels.segments if segment.type == SDS]


def segmentation_scores(
    gold: Segmentation, predicted: Segmentation, reach: int = 0
) -> dict[str, float | None]:
    """`precision`, `recall` and `f1` within `reach` sentences; `pk`, `window_diff`, `boundary_similarity`."""
    if len(gold.sentences) != len(predicted.sentences):
        raise ValueError("both segmentations must lie on the same sentences")
    expected, found = cuts(gold), cuts(predicted)
    return {
        **retrieval(matched(expected, found, reach), len(expected), len(found))._asdict(),
        **window_errors(expected, found, len(gold.sentences))._asdict(),
        "boundary_similarity": boundary_similarity(expected, found) if gold.sentences else None,
    }


def boundary_confusion(gold: Segmentation, predicted: Segmentation) -> Counter[tuple[int, int]]:
    """The confusion counts of the thesis' `boundary` label, for `confusion_scores`."""
    expected, found = set(gold.boundaries()), set(predicted.boundaries())
    return Counter(
        {
            (0, 0): len(gold.sentences) - len(expected | found),
            (0, 1): len(found - expected),
            (1, 0): len(expected - found),
            (1, 1): len(expected & found),
        }
    )


def stss_scores(gold: Sequence[TypedSegment], predicted: Sequence[TypedSegment]) -> Retrieval:
    """The shared task's micro average: a boundary's offset and the types on both sides of it must match."""
    expected, found = set(_typed_boundaries(gold)), set(_typed_boundaries(predicted))
    return retrieval(len(expected & found), len(expected), len(found))


def stss_macro_f1(gold: Sequence[TypedSegment], predicted: Sequence[TypedSegment]) -> float | None:
    """The mean F1 of three kinds of boundary, as the task's script has it.

    It takes the first three that it meets, in the prediction and then in gold. Any that is absent scores 0.
    """
    expected, found = _typed_boundaries(gold), _typed_boundaries(predicted)
    kinds = list(dict.fromkeys(kind for _, kind in (*found, *expected)))[:_STSS_KINDS]
    sides = [[{at for at, its in side if its == kind} for side in (expected, found)] for kind in kinds]
    scores = [2 * len(ours & theirs) / (len(ours) + len(theirs)) for ours, theirs in sides]
    return sum(scores) / _STSS_KINDS if scores else None


def _typed_boundaries(segments: Sequence[TypedSegment]) -> list[tuple[int, tuple[str, str]]]:
    return [(begin, (before, after)) for (_, _, before), (begin, _, after) in pairwise(segments)]


def evenly_spaced(sentences: Sequence[Range], count: int) -> Segmentation:
    """`count` SDSs of the same length, to within a sentence: what knowing nothing of the text achieves."""
    count = min(max(count, 1), len(sentences))
    edges = [0, *(len(sentences) * number // count for number in range(1, count + 1))]
    segments = [
        Segment(SDS, first, after - 1, f"s{number}")
        for number, (first, after) in enumerate(pairwise(edges), 1)
    ]
    owners = [number for number, segment in enumerate(segments) for _ in range(len(segment))]
    return Segmentation(sentences, segments, owners)
