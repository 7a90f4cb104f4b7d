"""One annotator's reading of a text, as a row of named blocks with arcs between them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from textwrap import shorten
from typing import NamedTuple

from scant.annotation import Link, Scene, Span
from scant.comparison.pairs import Side
from scant.document import Document
from scant.labels.origins import origins
from scant.schema import LAYER_OF, NON_SCENE, SDS, SEQUENCE
from scant.segmentation import Segment
from scant.text.offsets import Range

RESUMED = "resumed"
_LONGEST_NAME = 90
_QUOTED_CHARACTERS = 60


class SceneName(NamedTuple):
    place: str = ""
    time: str = ""
    characters: str = ""


@dataclass(frozen=True, slots=True)
class Block:
    """An SDS or an ST. `left` and `right` are percentages of the text."""

    type: str
    sentence: int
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
    model: str | None
    """The model whose prediction this is, if nobody has changed it or added to it."""


def draw_lane(annotator: str, side: Side) -> Lane:
    document, labels = side
    names = {scene.id: _name(scene, document.text) for scene in document.scenes}
    numbers = {scene: number for number, scene in enumerate(names, 1)}

    def block(segment: Segment) -> Block:
        return Block(
            segment.type,
            segment.first,
            share(labels.sentences, segment.first),
            share(labels.sentences, segment.last + 1),
            opening_words(document.text, labels.sentences, segment.first),
            numbers.get(segment.scene or ""),
            names.get(segment.scene or "", SceneName()),
        )

    marked = [(segment, block(segment)) for segment in labels.segments if segment.type != NON_SCENE]
    scenic = [(segment.scene, drawn) for segment, drawn in marked if segment.type == SDS]
    arcs = list(_arcs(scenic, document.links))
    for arc in arcs:
        arc.target.arrivals.append(arc)
    return Lane(annotator, [drawn for _, drawn in marked], arcs, len(names), _model(document))


def _model(document: Document) -> str | None:
    annotation = document.annotation
    untouched = [origin for origin in sorted(origins(annotation)) if origin.is_untouched(annotation)]
    layers = {origin.layer for origin in untouched}
    if any(LAYER_OF.get(span.type) not in layers for span in annotation.spans) or document.links:
        return None
    return " and ".join(dict.fromkeys(origin.model for origin in untouched)) or None


def share(sentences: Sequence[Range], number: int) -> float:
    """How much of the text lies before a sentence, as a percentage."""
    if number == len(sentences):
        return 100
    return 100 * (sentences[number][0] - sentences[0][0]) / (sentences[-1][1] - sentences[0][0])


def opening_words(text: str, sentences: Sequence[Range], number: int) -> str:
    start, end = sentences[number]
    return _shortened(text[start : min(end, start + 10 * _QUOTED_CHARACTERS)], _QUOTED_CHARACTERS)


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


def _mentions(spans: Iterable[Span], text: str) -> str:
    distinct: dict[str, str] = {}
    for span in spans:
        quote = span.name(text) or ""
        distinct.setdefault(quote.casefold(), quote)
    return _shortened(", ".join(distinct.values()), _LONGEST_NAME)


def _shortened(words: str, width: int) -> str:
    short = shorten(words, width, placeholder="…")
    return short if short != "…" else words[:width] + "…"  # a script without spaces
