"""What two annotators would score if each put their own segments in a random order."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from scant.metrics.kappa import Counts, cohen_kappa

SHUFFLES = 100
_POINTS_AT_ONCE = 64

Run = tuple[int, bool]
"""A segment's length in sentences, and whether its first and last sentences are boundaries."""


def chance_kappas(
    first: Sequence[Run], second: Sequence[Run], reaches: Sequence[int], seed: int
) -> list[float | None]:
    """The mean kappa over seeded shuffles, at each reach. It does not depend on who is first."""
    generator = np.random.default_rng(seed)
    masks = [_shuffled(runs, generator) for runs in sorted([sorted(first), sorted(second)])]
    fewer, more = sorted(masks, key=lambda mask: np.count_nonzero(mask[0]))
    sizes = more.shape[1], int(np.count_nonzero(fewer[0])), int(np.count_nonzero(more[0]))
    # The totals are the same in every shuffle, so kappa is linear in the matches.
    matches = matched_by_row(fewer, more, reaches).mean(axis=1)
    return [cohen_kappa(Counts(*sizes, mean)) for mean in matches.tolist()]


def _shuffled(runs: Sequence[Run], generator: np.random.Generator) -> NDArray[np.bool_]:
    lengths = np.array([length for length, _ in runs], dtype=np.int64)
    marked = np.array([bounded for _, bounded in runs], dtype=np.bool_)
    order = generator.random((SHUFFLES, len(runs))).argsort(axis=1)
    shuffled, bounded = lengths[order].ravel(), marked[order].ravel()
    ends = shuffled.cumsum()
    mask = np.zeros(SHUFFLES * int(lengths.sum()), dtype=np.bool_)
    mask[ends - shuffled] = mask[ends - 1] = bounded
    return mask.reshape(SHUFFLES, -1)


def matched_by_row(
    first: NDArray[np.bool_], second: NDArray[np.bool_], reaches: Sequence[int]
) -> NDArray[np.int32]:
    """`matching.matched` for many pairs at once, at each reach. The result has shape (reaches, rows).

    Each row marks one labelling's boundaries, and all rows of `first` have the same number of them.
    """
    rows, length = second.shape
    points = np.flatnonzero(first).reshape(rows, -1).T
    row_starts = np.arange(rows) * length
    # Partners are numbered through all rows, so `before[i]` counts those ahead of flat position i.
    before = np.zeros(second.size + 1, dtype=np.int32)
    np.cumsum(second, out=before[1:])
    reach = np.array([min(reach, length) for reach in reaches])[:, None]
    free = np.zeros((len(reaches), rows), dtype=np.int32)
    matches = np.zeros_like(free)
    for start in range(0, len(points), _POINTS_AT_ONCE):
        some = points[start : start + _POINTS_AT_ONCE, None]
        lowest = before[np.maximum(some - reach, row_starts)]
        beyond = before[np.minimum(some + reach + 1, row_starts + length)]
        for low, high in zip(lowest, beyond, strict=True):
            np.maximum(free, low, out=free)
            found = free < high
            free += found
            matches += found
    return matches
