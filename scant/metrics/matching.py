"""Maximum one-to-one matching of boundaries that lie within a distance of each other.

Points on a line need no general matching algorithm: giving each point, from left to right, the
leftmost free partner in reach is optimal.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray


def count_matches(
    first: NDArray[np.bool_], second: NDArray[np.bool_], reaches: Sequence[int]
) -> NDArray[np.int64]:
    """Match many pairs of labellings at once, at each reach. The result has shape (reaches, rows).

    Each row marks one labelling's boundaries, and all rows of `first` have the same number of them.
    """
    rows, length = second.shape
    points = np.nonzero(first)[1].reshape(rows, -1).T[:, None, :]
    reach = np.array([min(reach, length) for reach in reaches])[:, None]
    # Partners are numbered through all rows, so `before[i]` counts those ahead of flat position i.
    before = np.concatenate([[0], np.cumsum(second, dtype=np.int32)])
    row_starts = np.arange(rows) * length
    lowest = before[np.maximum(points - reach, 0) + row_starts]
    beyond = before[np.minimum(points + reach + 1, length) + row_starts]
    free = np.zeros((len(reaches), rows), dtype=np.int64)
    matches = np.zeros_like(free)
    for low, high in zip(lowest, beyond, strict=True):
        np.maximum(free, low, out=free)
        matched = free < high
        free += matched
        matches += matched
    return matches


def as_mask(points: Sequence[int], length: int) -> NDArray[np.bool_]:
    """One row for `count_matches`."""
    mask = np.zeros((1, length), dtype=np.bool_)
    mask[0, list(points)] = True
    return mask


def matched(first: Sequence[int], second: Sequence[int], reaches: Sequence[int]) -> list[int]:
    """The size of the largest matching between two sets of points, at each reach."""
    length = max((*first, *second), default=0) + 1
    return [
        int(count) for count in count_matches(as_mask(first, length), as_mask(second, length), reaches)[:, 0]
    ]
