"""What two annotators would score if each put their own segments in a random order."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from scant.metrics.kappa import Counts, cohen_kappa
from scant.metrics.matching import count_matches

SHUFFLES = 100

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
    return [
        cohen_kappa(Counts(*sizes, mean))
        for mean in count_matches(fewer, more, reaches).mean(axis=1).tolist()
    ]


def _shuffled(runs: Sequence[Run], generator: np.random.Generator) -> NDArray[np.bool_]:
    lengths = np.array([length for length, _ in runs], dtype=np.int64)
    marked = np.array([bounded for _, bounded in runs], dtype=np.bool_)
    order = generator.random((SHUFFLES, len(runs))).argsort(axis=1)
    shuffled, bounded = lengths[order].ravel(), marked[order].ravel()
    ends = shuffled.cumsum()
    mask = np.zeros(SHUFFLES * int(lengths.sum()), dtype=np.bool_)
    mask[ends - shuffled] = mask[ends - 1] = bounded
    return mask.reshape(SHUFFLES, -1)
