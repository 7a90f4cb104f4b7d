"""How far to trust a score: its spread when the documents, or whole books, are drawn again at random."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from scant.metrics.averages import Fraction

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

RESAMPLES = 2000
FEWEST_UNITS = 5
"""Fewer can be drawn in too few ways. Of so few books, the documents are drawn instead."""

_AT_ONCE = 100

Interval = tuple[float, float]


class Units(NamedTuple):
    """What is drawn as a whole. One book's chapters are alike, and count for less than as many books."""

    name: str
    members: list[list[int]]
    """The numbers of each unit's documents."""

    @classmethod
    def of(cls, books: Sequence[str]) -> Units:
        """From each document's book."""
        members = defaultdict(list)
        for number, book in enumerate(books):
            members[book].append(number)
        if FEWEST_UNITS <= len(members) < len(books):
            return cls("book", [members[book] for book in sorted(members)])
        return cls("document", [[number] for number in range(len(books))])

    def resampled(self, documents: Sequence[Sequence[Fraction]], seed: int = 0) -> NDArray[np.float64]:
        """A score in each resample. It is the mean of some fractions, each summed over the documents.

        The draws depend only on the units and the seed, so those of two systems are paired.
        """
        import numpy as np

        parts = np.array(documents, dtype=np.float64)
        units = np.array([parts[numbers].sum(axis=0) for numbers in self.members])
        if len(units) < 2 or np.count_nonzero(units[:, :, 1].sum(axis=1)) < 2:  # one shows no spread
            return np.full(RESAMPLES, np.nan)
        generator, size = np.random.default_rng(seed), (_AT_ONCE, len(units))
        draws = (generator.integers(len(units), size=size) for _ in range(RESAMPLES // _AT_ONCE))
        above, below = np.concatenate([units[draw].sum(axis=1) for draw in draws]).T
        with np.errstate(invalid="ignore"):
            scores: NDArray[np.float64] = np.nansum(above / below, axis=0) / np.count_nonzero(below, axis=0)
        return scores


def as_part_of_mean(score: float | None) -> list[Fraction]:
    return [(0, 0) if score is None else (score, 1)]


def interval_of(resamples: NDArray[np.float64]) -> Interval | None:
    """The middle 95% of the resamples in which the score is defined."""
    import numpy as np

    if np.isnan(resamples).all():
        return None
    low, high = np.nanpercentile(resamples, [2.5, 97.5])
    return float(low), float(high)


def bootstrap_interval(scores: Iterable[float | None], seed: int = 0) -> Interval | None:
    """The 95% interval of a mean over documents."""
    defined = sorted(score for score in scores if score is not None)
    if len(defined) < 2:
        return None
    units = Units("document", [[number] for number in range(len(defined))])
    return interval_of(units.resampled(list(map(as_part_of_mean, defined)), seed))
