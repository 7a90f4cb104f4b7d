"""Means over documents."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from statistics import fmean

from scant.errors import UsageError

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
