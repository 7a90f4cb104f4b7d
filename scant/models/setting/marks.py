"""Turn the network's readings into spans and arcs, around what is marked already."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from itertools import pairwise

from scant.annotation import Annotation, Relation, Span, free_ids
from scant.models.setting.links import with_links
from scant.models.setting.outputs import KINDS, RETURN, Candidate, Reading
from scant.schema import ANALEPSIS, CONCURRENT, CONFIDENCE, SAME_SCENE, SDS
from scant.text.offsets import Range

Readings = Mapping[str, Reading]
"""By the id of each SDS that holds prose."""
Thresholds = Mapping[str, float]
"""For each type of span and each entrance that is ever marked, the least probability."""
_OPENERS = {"”": "“", "’": "‘", ")": "("}


def linked(
    annotation: Annotation, readings: Readings, thresholds: Thresholds, joinable: Collection[str]
) -> Annotation:
    """With the scenes linked. Of the SDSs in `joinable`, those that resume a scene are first joined to it."""
    entrances = {
        name: kind
        for name, reading in readings.items()
        for kind, probability in sorted(reading.entrances.items(), key=lambda pair: pair[1])
        if kind in thresholds and probability >= thresholds[kind]
    }
    kinds = {name: kind for name, kind in entrances.items() if kind in (ANALEPSIS, CONCURRENT)}
    names = free_ids("R", {arc.id for arc in annotation.relations})
    scene_of = annotation.scene_ids()
    first_of = {scene.id: scene.segments[0].id for scene in annotation.scenes}
    opening = {name: first_of[scene] for name, scene in scene_of.items()}
    arcs, interrupted = [], None
    for left, entered in pairwise(segment.id for segment in annotation.select(SDS)):
        resumed = {SAME_SCENE: opening[left], RETURN: interrupted}.get(entrances.get(entered, ""))
        if resumed and entered in joinable:
            arcs.append(Relation(next(names), SAME_SCENE, resumed, entered))
            opening[entered] = resumed
        if opening[entered] != opening[left]:
            interrupted = opening[left] if entered in kinds else None
    return with_links(replace(annotation, relations=(*annotation.relations, *arcs)), kinds)


def mentions(text: str, annotation: Annotation, readings: Readings, thresholds: Thresholds) -> list[Span]:
    """Each scene's first Location and Time, in order. They are of the types that the annotation lacks."""
    wanted = {kind: thresholds[kind] for kind in KINDS if not annotation.select(kind)}
    found = []
    for scene in annotation.scenes:
        own = (readings[segment.id] for segment in scene.segments if segment.id in readings)
        found += [(one.extent, kind, one.probability) for kind, one in _firsts(own, wanted).items()]
    names = free_ids("T", {span.id for span in annotation.spans})
    return [
        Span(next(names), kind, (_closed(text, *extent),)).with_attributes(
            **{CONFIDENCE: round(probability, 2)}
        )
        for extent, kind, probability in sorted(found)
    ]


def _closed(text: str, start: int, end: int) -> Range:
    """A name in quotation marks or brackets keeps its closing mark: the inn “Blue Boar”."""
    words, following = text[start:end], text[end : end + 1]
    if following == '"':
        return start, end + words.count('"') % 2
    return start, end + (following in _OPENERS and words.count(_OPENERS[following]) > words.count(following))


def _firsts(readings: Iterable[Reading], thresholds: Thresholds) -> dict[str, Candidate]:
    """Words that may be a place or a time ("at dinner") go to the likelier."""
    firsts: dict[str, Candidate] = {}
    for reading in readings:
        for kind in sorted(thresholds, key=lambda kind: -reading.mentions[kind].probability):
            probability, (start, end) = mention = reading.mentions[kind]
            is_taken = any(start < one.extent[1] and one.extent[0] < end for one in firsts.values())
            if probability >= thresholds[kind] and not is_taken:
                firsts.setdefault(kind, mention)
    return firsts
