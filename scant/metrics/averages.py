"""Means over documents, and how far to trust them."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from statistics import fmean

from scant.errors import UsageError

RESAMPLES = 2000

Scores = Mapping[str, float | None]
Fraction = tuple[float, float]
"""A numerator and a denominator, each of which adds up over documents."""


def mean(scores: Iterable[float | None]) -> float | None:
    """The mean of the scores that are defined."""
    defined = [score for score in scores if score is not None]
    return fmean(defined) if defined else None


def share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def means(rows: Sequence[Scores]) -> dict[str, float | None]:
    """The `mean` of each named score."""
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: mean(row.get(name) for row in rows) for name in names}


def require_seed(seed: int) -> None:
    if not isinstance(seed, Integral) or seed < 0:
        raise UsageError(f"the seed must be a whole number, 0 or more, not {seed!r}")


def bootstrap_interval(scores: Iterable[float | None], seed: int = 0) -> tuple[float, float] | None:
    """The 95% percentile interval of the mean. One score alone says nothing about the spread."""
    defined = sorted(score for score in scores if score is not None)
    if len(defined) < 2:
        return None
    import numpy as np

    values, generator = np.array(defined), np.random.default_rng(seed)
    means = [
        values[generator.integers(len(values), size=(100, len(values)))].mean(axis=1)
        for _ in range(RESAMPLES // 100)
    ]
    low, high = np.percentile(means, [2.5, 97.5])
    return float(low), float(high)
