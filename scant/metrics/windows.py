"""Pk, WindowDiff and Boundary Similarity, with segeval's defaults.

A segmentation is given as its cuts: the sentences after the first that open a segment, in order.
"""

from collections.abc import Sequence
from itertools import accumulate
from operator import ne, sub
from typing import NamedTuple


class WindowErrors(NamedTuple):
    """Shares of windows that are wrong, so lower is better."""

    pk: float | None = None
    window_diff: float | None = None


def window_errors(gold: Sequence[int], predicted: Sequence[int], sentences: int) -> WindowErrors:
    """The window is half of gold's mean segment, and at least 2. A text that it covers has no score."""
    width = max(2, round(sentences / (len(gold) + 1) / 2))
    windows = sentences - width
    if windows < 1:
        return WindowErrors()
    expected, found = (_cuts_in_windows(cuts, sentences, width) for cuts in (gold, predicted))
    pk = sum(map(ne, map(bool, expected), map(bool, found))) / windows
    return WindowErrors(pk, sum(map(ne, expected, found)) / windows)


def _cuts_in_windows(cuts: Sequence[int], sentences: int, width: int) -> list[int]:
    opens = [0] * sentences
    for cut in cuts:
        opens[cut] = 1
    segment_numbers = list(accumulate(opens))
    return list(map(sub, segment_numbers[width:], segment_numbers))


def boundary_similarity(first: Sequence[int], second: Sequence[int]) -> float:
    """Fournier's B. A cut that is one sentence off earns half; two texts with no cuts agree fully."""
    ours, theirs = set(first), set(second)
    matches = len(ours & theirs)
    unmatched = ours ^ theirs
    near_misses = 0
    for cut in sorted(unmatched):
        if cut in unmatched and cut + 1 in unmatched and (cut in ours) != (cut + 1 in ours):
            unmatched -= {cut, cut + 1}
            near_misses += 1
    cases = matches + near_misses + len(unmatched)
    return (matches + near_misses / 2) / cases if cases else 1.0
