"""The passages on which annotators disagree, by kind. Any number of annotators is compared at once."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

from scant.schema import SDS
from scant.segmentation import Segmentation

NEAR_MISS = "near-miss"
SPLIT_OR_MERGE = "split-or-merge"
SCENE_OR_NOT = "scene-or-not"


@dataclass(frozen=True, slots=True)
class Dispute:
    """A disagreement over the sentences from `start` up to `end`. A split at one place covers none."""

    kind: str
    start: int
    end: int
    cuts: Mapping[str, int]
    """For each annotator who has a boundary here, the sentence that follows it."""
    scenic: frozenset[str]
    """The annotators who have sentence `start` in an SDS."""


class _Cut(NamedTuple):
    """A place where an SDS ends, or starts, or both."""

    sentence: int
    closes: bool
    opens: bool


def find_disputes(sides: Mapping[str, Segmentation], window: int) -> list[Dispute]:
    """All disputes in reading order. Boundaries at most `window` sentences apart count as the same one."""
    holders = {name: _holding_sds(labels) for name, labels in sides.items()}

    def dispute(kind: str, start: int, end: int, cuts: Mapping[str, int]) -> Dispute:
        scenic = frozenset(name for name, held in holders.items() if held[start] is not None)
        return Dispute(kind, start, end, cuts, scenic)

    disputes = []
    for group in _group_cuts(holders, window):
        cuts = {name: cut.sentence for name, cut in group.items()}
        start, end = min(cuts.values()), max(cuts.values())
        splits = any(cut.closes and cut.opens for cut in group.values())
        merges = any(_runs_through(holders[name], start, end) for name in sides if name not in group)
        if splits and merges:
            disputes.append(dispute(SPLIT_OR_MERGE, start, end, cuts))
        elif start < end:
            disputes.append(dispute(NEAR_MISS, start, end, cuts))
    unanimous = [found for found in disputes if len(found.cuts) == len(sides)]
    explained = {number for found in unanimous for number in range(found.start, found.end)}
    disputes += [dispute(SCENE_OR_NOT, start, end, {}) for start, end in _half_scenic(holders, explained)]
    return sorted(disputes, key=lambda found: (found.start, found.end))


def _holding_sds(labels: Segmentation) -> list[int | None]:
    """For each sentence, the number of its SDS, or None."""
    return [owner if labels.segments[owner].type == SDS else None for owner in labels.owners]


def _runs_through(held: Sequence[int | None], start: int, end: int) -> bool:
    return held[start - 1] is not None and held[start - 1] == held[end]


def _group_cuts(holders: Mapping[str, Sequence[int | None]], window: int) -> list[dict[str, _Cut]]:
    """Gather the cuts that stand for one boundary, leaving out those that everybody made alike."""
    places: dict[int, dict[str, _Cut]] = defaultdict(dict)
    for name, held in holders.items():
        for number, (before, after) in enumerate(pairwise(held), 1):
            if before != after:
                places[number][name] = _Cut(number, before is not None, after is not None)
    groups: list[dict[str, _Cut]] = []
    waiting: list[dict[str, _Cut]] = []
    for number, cuts in sorted(places.items()):
        if len(cuts) == len(holders):
            waiting = []  # no boundary is matched across one that all share
            continue
        waiting = [
            group
            for group in waiting
            if len(group) < len(holders) and number - min(group.values()).sentence <= window
        ]
        if partner := next((group for group in reversed(waiting) if _fit(group, cuts)), None):
            partner.update(cuts)
        else:
            groups.append(cuts)
            waiting.append(cuts)
    return groups


def _fit(group: Mapping[str, _Cut], cuts: Mapping[str, _Cut]) -> bool:
    """Each annotator gives one cut, and one scene's end is never taken for another's start."""
    both = [*group.values(), *cuts.values()]
    alike = all(cut.closes for cut in both) or all(cut.opens for cut in both)
    return alike and group.keys().isdisjoint(cuts)


def _half_scenic(
    holders: Mapping[str, Sequence[int | None]], explained: set[int]
) -> Iterator[tuple[int, int]]:
    """The runs of sentences that the same annotators, but not all, have in an SDS."""
    votes = (
        () if number in explained else tuple(owner is not None for owner in owners)
        for number, owners in enumerate(zip(*holders.values(), strict=True))
    )
    start = 0
    for vote, run in groupby(votes):
        end = start + len(list(run))
        if any(vote) and not all(vote):
            yield start, end
        start = end
