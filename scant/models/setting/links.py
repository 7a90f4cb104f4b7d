"""Draw the arcs between scenes, around those that are there."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

from scant.annotation import Annotation, Relation, free_ids
from scant.schema import ANALEPSIS, CONCURRENT, LINK_LAYER, SDS, SEQUENCE


def with_links(annotation: Annotation, kinds: Mapping[str, str]) -> Annotation:
    """Link each two scenes that touch, unless they are linked already.

    Args:
        annotation: Its scenes and links stay as they are.
        kinds: By the id of an SDS, the link that leads into it, where that is not `sequence`.
    """
    segments, scene_of = annotation.select(SDS), annotation.scene_ids()
    first_of = {scene_of[segment.id]: segment.id for segment in reversed(segments)}
    last_of = {scene_of[segment.id]: segment.start for segment in segments}
    given = {(link.source, link.target): link.type for link in annotation.links}
    drawn = dict(given)
    onward: dict[str, list[str]] = defaultdict(list)
    for (source, target), kind in given.items():
        onward[source] += [target] * (kind == SEQUENCE)
    for left, entered in pairwise(segments):
        source, target = scene_of[left.id], scene_of[entered.id]
        if source == target or (source, target) in drawn or (target, source) in given:
            continue
        # What is told within a scene lies in its past, nine times in ten.
        interrupts = entered.id == first_of[target] and last_of[source] > entered.start
        kind = kinds.get(entered.id, ANALEPSIS if interrupts else SEQUENCE)
        if drawn.get((target, source)) == CONCURRENT:
            kind = CONCURRENT
        if kind == SEQUENCE:
            if _leads(onward, target, source):  # no scene comes after itself
                continue
            onward[source].append(target)
        drawn[source, target] = kind
    names = free_ids("R", {arc.id for arc in annotation.relations})
    arcs = [
        Relation(next(names), kind, first_of[source], first_of[target])
        for (source, target), kind in drawn.items()
        if (source, target) not in given
    ]
    layers = annotation.empty_layers | ({LINK_LAYER} if segments else set())
    return replace(annotation, relations=(*annotation.relations, *arcs), empty_layers=layers)


def _leads(onward: Mapping[str, list[str]], start: str, goal: str) -> bool:
    reached, waiting = {start}, [start]
    while waiting and goal not in reached:
        new = set(onward.get(waiting.pop(), ())) - reached
        reached |= new
        waiting += new
    return goal in reached
