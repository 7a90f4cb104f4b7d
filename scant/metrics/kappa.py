"""Chance-corrected agreement from counts alone."""

from collections.abc import Sequence
from typing import NamedTuple

from scant.metrics.classification import Confusion, Label, margins


class Counts(NamedTuple):
    """Of `items`, how many each of two annotators said yes to, and how many of those match."""

    items: int
    first: int
    second: int
    matches: float

    @property
    def disagreements(self) -> float:
        return self.first + self.second - 2 * self.matches


def cohen_kappa(counts: Counts) -> float | None:
    """Undefined when both said no throughout, or both said yes."""
    items, first, second, _ = counts
    expected = first * (items - second) + second * (items - first)
    return 1 - counts.disagreements * items / expected if expected else None


def fleiss_kappa(pairs: Sequence[Counts]) -> float | None:
    """From the counts of every pair of annotators. For two, it is Scott's pi."""
    judged = sum(2 * pair.items for pair in pairs)
    yes = sum(pair.first + pair.second for pair in pairs)
    if yes in (0, judged):
        return None
    return 1 - sum(pair.disagreements for pair in pairs) * judged / (yes * (judged - yes))


def krippendorff_alpha(pairs: Sequence[Counts], annotators: int) -> float | None:
    """Nominal alpha. With no label missing, it is Fleiss' kappa with a correction for a small sample."""
    kappa = fleiss_kappa(pairs)
    return None if kappa is None else 1 - (1 - kappa) * (1 - 1 / (annotators * pairs[0].items))


def nominal_agreement(counts: Confusion[Label]) -> dict[str, float | None]:
    """The share of items agreed on, and two kappas, for any number of classes.

    The sum of every pair's counts gives Fleiss' kappa for all the annotators.
    """
    first, second = margins(counts)
    items = first.total()
    if not items:
        return dict.fromkeys(("agreement", "kappa", "fleiss"))
    observed = sum(counts.get((label, label), 0) for label in first) / items
    return {
        "agreement": observed,
        "kappa": beyond_chance(observed, sum(first[label] * second[label] for label in first) / items**2),
        "fleiss": beyond_chance(observed, sum(n * n for n in (first + second).values()) / (2 * items) ** 2),
    }


def weighted_kappa(counts: Confusion[int]) -> float | None:
    """Cohen's, for ordered classes, with linear weights. Undefined when both gave one class throughout."""
    first, second = margins(counts)
    expected = sum(abs(a - b) * first[a] * second[b] for a in first for b in second)
    observed = sum(abs(a - b) * count for (a, b), count in counts.items())
    return 1 - observed * first.total() / expected if expected else None


def beyond_chance(score: float | None, chance: float | None) -> float | None:
    if score is None or chance is None or chance > 1 - 1e-9:
        return None
    return (score - chance) / (1 - chance)
