"""Decoders: from a score for each sentence to the sentences that open a segment.

`scores[i]`, from 0 to 1, is for the gap before sentence i. So `scores[0]` is ignored, and 0 is never a cut.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scant.errors import UsageError
from scant.models.settings import require_at_least
from scant.util.checks import require_choice

Doubles = NDArray[np.float64]
DECODERS = ("threshold", "top-k", "window", "equidistant", "asymmetric")


@dataclass(frozen=True)
class Decoding:
    decoder: str = "threshold"
    threshold: float = 0.5
    scenes: int = 0
    """How many segments `top-k`, `equidistant` and `asymmetric` make. 0: as many as the threshold does."""
    radius: int = 2
    """The neighbours on each side that a cut must beat, for `window`."""
    alpha: float = 0.8
    """The weight of the scores; the rest goes to the segments' lengths."""
    beta: float = 2.0
    """The larger, the shorter a segment can be before `asymmetric` penalises it."""

    def __post_init__(self) -> None:
        require_choice("decoder", self.decoder, DECODERS)
        if not (0 <= self.threshold <= 1 and 0 <= self.alpha <= 1):
            raise UsageError("threshold and alpha must lie between 0 and 1")
        require_at_least(0, self, "scenes", "radius")
        if not self.beta > 0:  # it may be infinite
            raise UsageError(f"beta must be above 0, not {self.beta}")


def decode(scores: ArrayLike, how: Decoding, local_count: int | None = None) -> list[int]:
    """The sentences that open a segment, in order.

    Args:
        scores: A number from 0 to 1 for each sentence.
        how: The decoder and its settings.
        local_count: The number of cuts to make when `how.scenes` is 0. The default is the number of scores
            that reach the threshold.
    """
    values = np.asarray(scores, dtype=np.float64)
    if len(values) < 2:
        return []
    local = [int(cut) + 1 for cut in np.flatnonzero(values[1:] >= how.threshold)]
    if how.decoder == "threshold":
        return local
    if how.decoder == "window":
        return [cut for cut in local if _is_peak(values, cut, how.radius)]
    count = how.scenes - 1 if how.scenes else len(local) if local_count is None else local_count
    count = min(count, len(values) - 1)
    if how.decoder == "top-k":
        return sorted((np.argsort(-values[1:], kind="stable")[:count] + 1).tolist())
    # How far each possible length is from the even one, as a share of it.
    excess = np.arange(1, len(values) + 1) * (count + 1) / len(values) - 1
    if how.decoder == "equidistant":
        length_costs = np.abs(excess)
    else:
        length_costs = np.where(excess < 0, -np.log1p(excess) / how.beta, excess / 2)
    return _cheapest_cuts(how.alpha * values, (1 - how.alpha) * length_costs, count)


def best_threshold(scores: Doubles, labels: NDArray[np.bool_]) -> float:
    """The threshold with the best F1. It lies midway between two scores, so that rounding changes nothing."""
    levels, f1 = _f1_by_level(scores, labels)
    best = f1.argmax()
    return float(np.append(levels, 0)[best : best + 2].mean())


def best_f1(scores: Doubles, labels: NDArray[np.bool_]) -> float:
    return float(_f1_by_level(scores, labels)[1].max(initial=0))


def _f1_by_level(scores: Doubles, labels: NDArray[np.bool_]) -> tuple[Doubles, Doubles]:
    """The distinct scores from the highest down, and the F1 of each as a threshold. 0 is no threshold."""
    negated, level_of = np.unique(-scores, return_inverse=True)
    found, correct = np.cumsum(np.bincount(level_of)), np.cumsum(np.bincount(level_of, labels))
    return -negated, 2 * correct / (found + labels.sum()) * (negated < 0)


def _is_peak(scores: Doubles, cut: int, radius: int) -> bool:
    """Of equal scores, the first is the peak."""
    start = max(1, cut - radius)
    return start + int(scores[start : cut + radius + 1].argmax()) == cut


def _cheapest_cuts(gains: Doubles, length_costs: Doubles, count: int) -> list[int]:
    """The `count` cuts with the least cost, where a segment of length d costs `length_costs[d - 1]`.

    The textbook table has a row for each cut. But the length costs are convex, so the least cost is
    convex in the number of cuts, and some penalty on each segment makes `count` the best number: searching
    for that penalty gives the same optimum in a few passes over the text (Aggarwal et al., 1994).
    """
    size, wanted = len(gains), count + 2
    gain_at = np.concatenate([[0], gains[1:], [0]])

    def cost(edges: list[int]) -> float:
        return float(length_costs[np.diff(edges) - 1].sum() - gain_at[edges].sum())

    few, many = [0, size], list(range(size + 1))
    while len(few) < wanted < len(many):
        penalty = (cost(few) - cost(many)) / (len(many) - len(few))
        edges = _cheapest_edges(gain_at - penalty, length_costs)
        if cost(few) - cost(edges) - penalty * (len(edges) - len(few)) < 1e-9:
            return _splice(few, many, wanted)[1:-1]
        few, many = (edges, many) if len(edges) <= wanted else (few, edges)
    return (few if len(few) == wanted else many)[1:-1]


def _cheapest_edges(gain_at: Doubles, length_costs: Doubles) -> list[int]:
    """The cheapest path from the first position to the last, with any number of segments."""
    longest_first = length_costs[::-1].copy()
    best = np.zeros(len(gain_at))
    previous = [0]
    for end in range(1, len(gain_at)):
        start = previous[-1]  # with convex costs, the best start never moves back
        totals = best[start:end] + longest_first[start - end :]
        step = int(totals.argmin())
        best[end] = totals[step] - gain_at[end]
        previous.append(start + step)
    edges = [len(gain_at) - 1]
    while edges[-1]:
        edges.append(previous[edges[-1]])
    return edges[::-1]


def _splice(few: list[int], many: list[int], wanted: int) -> list[int]:
    """Of two equally cheap paths, cross over where a segment of one lies within a segment of the other."""
    extra = wanted - len(few)
    crossing = next(index for index in range(1, len(few)) if many[index + extra] <= few[index])
    return many[: crossing + extra] + few[crossing:]
