"""One annotator's reading of a text, as a row of named blocks with arcs between them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import NamedTuple

from scant.annotation import Link, Scene, Span
from scant.comparison.pairs import Side
from scant.report.prose import distinct_names
from scant.report.scale import Scale
from scant.report.trust import Predictions, predictions_in
from scant.schema import NON_SCENE, SDS, SEQUENCE
from scant.segmentation import Segment

RESUMED = "resumed"
_MOST_NAMES = 8


class SceneName(NamedTuple):
    places: tuple[str, ...] = ()
    times: tuple[str, ...] = ()
    characters: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Block:
    """An SDS, an ST or story in no scene. `left` and `right` are percentages of the text."""

    type: str
    sentence: int
    part: int
    left: float
    right: float
    opening: str
    number: int | None
    """That of its scene."""
    name: SceneName
    arrivals: list["Arc"] = field(default_factory=list, compare=False, repr=False)

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2


class Arc(NamedTuple):
    """A progression link other than `sequence`, or the return to a scene."""

    type: str
    source: Block
    target: Block


@dataclass(frozen=True, slots=True)
class Lane:
    annotator: str
    blocks: Sequence[Block]
    arcs: Sequence[Arc]
    scenes: int
    predictions: Predictions


def draw_lane(annotator: str, side: Side, scale: Scale) -> Lane:
    document, labels = side
    names = {scene.id: _name(scene, document.text) for scene in document.scenes}
    numbers = {scene: number for number, scene in enumerate(names, 1)}

    def block(segment: Segment) -> Block:
        return Block(
            *(segment.type, segment.first, scale.part_at(segment.first)),
            *(scale.before(segment.first), scale.before(segment.last + 1), scale.opening(segment.first)),
            *(numbers.get(segment.scene or ""), names.get(segment.scene or "", SceneName())),
        )

    drawn = [(segment, block(segment)) for segment in _told(labels.segments, scale.layout.roles)]
    arcs = list(_arcs([(segment.scene, one) for segment, one in drawn if one.type == SDS], document.links))
    for arc in arcs:
        arc.target.arrivals.append(arc)
    return Lane(annotator, [one for _, one in drawn], arcs, len(names), predictions_in(document, annotator))


def _told(segments: Iterable[Segment], roles: Sequence[str]) -> Iterator[Segment]:
    """Outside the marked segments only the story counts: a heading or a licence is no summary."""
    for segment in segments:
        if segment.type != NON_SCENE:
            yield segment
            continue
        for is_story, run in groupby(range(segment.first, segment.last + 1), lambda n: roles[n] == "prose"):
            if is_story and (numbers := list(run)):
                yield Segment(NON_SCENE, numbers[0], numbers[-1])


def _arcs(scenic: Sequence[tuple[str | None, Block]], links: Iterable[Link]) -> Iterator[Arc]:
    """A link is drawn wherever the text crosses between its scenes, or else between their first SDSs."""
    crossings = defaultdict(list)
    for (left, source), (entered, target) in pairwise(scenic):
        crossings[left, entered].append((source, target))
    firsts = dict(reversed(scenic))
    for link in links:
        if link.type != SEQUENCE and link.source in firsts and link.target in firsts:
            ends = crossings.get((link.source, link.target), [(firsts[link.source], firsts[link.target])])
            yield from (Arc(link.type, source, target) for source, target in ends)
    latest: dict[str | None, Block] = {}
    for scene, block in scenic:
        if scene in latest:
            yield Arc(RESUMED, latest[scene], block)
        latest[scene] = block


def _name(scene: Scene, text: str) -> SceneName:
    return SceneName(*(_mentions(spans, text) for spans in (scene.locations, scene.times, scene.characters)))


def _mentions(spans: Iterable[Span], text: str) -> tuple[str, ...]:
    names = distinct_names(span.name(text) or "" for span in spans)
    if len(names) > _MOST_NAMES:
        names[_MOST_NAMES - 1 :] = [f"{len(names) - _MOST_NAMES + 1} more"]
    return tuple(names)
