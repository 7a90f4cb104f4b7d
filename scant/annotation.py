"""What was marked on a text: spans, the arcs between them, and the scenes that they make."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from scant.errors import UsageError
from scant.schema import (
    CHARACTER,
    LAYER_OF,
    LAYERS,
    LINK_LAYER,
    LOCATION,
    NAME,
    PROGRESSION_TYPES,
    SAME_SCENE,
    SDS,
    SEGMENT_LAYER,
    TIME,
)
from scant.text.offsets import Range
from scant.util.checks import as_list, require_choice

Value = str | int | float | bool


class Attributes(Mapping[str, Value]):
    """A mapping that cannot be changed in place, where the change would go unseen."""

    __slots__ = ("_values",)

    def __init__(self, values: Mapping[str, Value]) -> None:
        self._values = dict(values)

    def __getitem__(self, name: str) -> Value:
        return self._values[name]

    def __contains__(self, name: object) -> bool:
        return name in self._values  # Mapping's own raises and catches an error for each that is missing

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __hash__(self) -> int:
        return hash(frozenset(self._values.items()))

    def __repr__(self) -> str:
        return repr(self._values)


NO_ATTRIBUTES = Attributes({})


@dataclass(frozen=True, slots=True)
class Span:
    """A typed stretch of text.

    Args:
        id: Its name within the annotation, such as `T1`.
        type: Such as `SDS` or `Character`.
        fragments: Pairs of start and end, in order. brat makes one for each line that a span touches.
        attributes: More about it, such as a prediction's `confidence` and `origin`.
    """

    id: str
    type: str
    fragments: tuple[Range, ...]
    attributes: Mapping[str, Value] = field(default=NO_ATTRIBUTES, hash=False)

    @property
    def start(self) -> int:
        return self.fragments[0][0]

    @property
    def end(self) -> int:
        return self.fragments[-1][1]

    def pieces(self, text: str) -> list[Range]:
        """Its unbroken parts: fragments with only white space between them count as one."""
        pieces = []
        start, end = self.fragments[0]
        for next_start, next_end in self.fragments[1:]:
            if (gap := text[end:next_start]) != "\n" and gap.strip():
                pieces.append((start, end))
                start = next_start
            end = next_end
        pieces.append((start, end))
        return pieces

    def quote(self, text: str) -> str:
        """What it covers, on one line.

        Args:
            text: The text of its document.
        """
        return " ".join(word for start, end in self.pieces(text) for word in text[start:end].split())

    def name(self, text: str | None) -> str | None:
        """Who a Character is: its attribute `name`, or else its own words.

        Args:
            text: The text of its document, if that is at hand.
        """
        if NAME in self.attributes:
            return str(self.attributes[NAME])
        return None if text is None else self.quote(text)

    def with_attributes(self, /, **attributes: Value) -> Span:
        """The same span with these attributes too.

        Args:
            **attributes: Values by name, such as `grade=3`.
        """
        return Span(self.id, self.type, self.fragments, Attributes({**self.attributes, **attributes}))


@dataclass(frozen=True, slots=True)
class Relation:
    """An arc from one span to another, as it was drawn.

    Args:
        id: Its name within the annotation, such as `R1`.
        type: Such as `same_scene` or `analepsis`.
        source: The id of the span that it starts from.
        target: The id of the span that it leads to.
    """

    id: str
    type: str
    source: str
    target: str


@dataclass(frozen=True, slots=True)
class Scene:
    """One occasion in the story, with the SDSs that tell it and the entities marked inside them."""

    id: str
    segments: tuple[Span, ...]
    characters: tuple[Span, ...] = ()
    times: tuple[Span, ...] = ()
    locations: tuple[Span, ...] = ()


@dataclass(frozen=True, slots=True)
class Link:
    """How the story moves from one scene to another."""

    type: str
    source: str
    target: str


@dataclass(frozen=True, slots=True)
class Annotation:
    """One annotator's marks on one text.

    Args:
        spans: They are kept in order of start, longest first.
        relations: The arcs between them.
        empty_layers: The layers that were marked, and in which nothing was found.
        finished: The layers that the annotator has marked as finished, or None if there is no such mark.
    """

    spans: tuple[Span, ...] = ()
    relations: tuple[Relation, ...] = ()
    empty_layers: frozenset[str] = frozenset()
    finished: frozenset[str] | None = None

    def __post_init__(self) -> None:
        try:
            object.__setattr__(self, "spans", tuple(sorted(self.spans, key=_reading_order)))
        except (IndexError, TypeError):
            raise UsageError("a span's fragments are pairs of start and end, as in ((0, 19),)") from None
        object.__setattr__(self, "relations", tuple(self.relations))
        if self.empty_layers or self.finished:
            marked = frozenset(self.empty_layers).union(self.finished or ())
            for layer in marked:
                require_choice("layer", layer, LAYERS)
            object.__setattr__(self, "empty_layers", marked - self._filled_layers())

    @classmethod
    def of(
        cls, spans: Iterable[Span], relations: Iterable[Relation] = (), layers: str | Iterable[str] = ()
    ) -> Annotation:
        """Make an annotation.

        Args:
            spans: In any order.
            relations: The arcs between them.
            layers: Layers that count as marked even if they hold nothing.
        """
        return cls(tuple(spans), tuple(relations), frozenset(as_list(layers)))

    @property
    def layers(self) -> frozenset[str]:
        """Those that were marked, of `segments`, `links`, `entities` and `vdl`."""
        return self._filled_layers() | self.empty_layers

    def _filled_layers(self) -> frozenset[str]:
        types = {span.type for span in self.spans} | {arc.type for arc in self.relations}
        return frozenset(LAYER_OF[kind] for kind in types if kind in LAYER_OF)

    def with_finished(self, layers: str | Iterable[str] | None) -> Annotation:
        """Mark some layers as finished, and the others as not. A finished layer counts even if it is empty.

        Args:
            layers: Of `segments`, `links`, `entities` and `vdl`. An empty list says that the work is under
                way, and None takes the mark away.
        """
        finished = None if layers is None else frozenset(as_list(layers))
        return replace(self, empty_layers=self.empty_layers - (self.finished or set()), finished=finished)

    def skips(self, layer: str) -> bool:
        """Whether the lack of a layer is known to be no judgement, since the finished ones are listed."""
        return self.finished is not None and layer not in self.layers

    def select(self, *types: str) -> list[Span]:
        """The spans of some types, in order.

        Args:
            *types: Such as `"SDS", "ST"`.
        """
        return [span for span in self.spans if span.type in types]

    def with_layer(self, layer: str, new: Annotation) -> Annotation:
        """Replace one layer of spans, and keep the others. Arcs go with the spans that they join.

        Args:
            layer: `segments`, `entities` or `vdl`. It counts as marked, even if `new` is empty,
                and no longer as finished.
            new: The layer's spans and their arcs. They get ids that are free.
        """
        require_choice("layer", layer, LAYERS)
        spans = [span for span in self.spans if LAYER_OF.get(span.type) != layer]
        kept = {span.id for span in spans}
        arcs = [arc for arc in self.relations if arc.source in kept and arc.target in kept]
        added = new.renumbered(taken=kept | {arc.id for arc in arcs})
        undone = {layer, LINK_LAYER} if layer == SEGMENT_LAYER else {layer}
        rest = self.with_finished(self.finished and self.finished - undone)
        return Annotation(
            (*spans, *added.spans), (*arcs, *added.relations), rest.empty_layers | {layer}, rest.finished
        )

    def renumbered(self, taken: Iterable[str] = ()) -> Annotation:
        """With the ids `T1`, `T2`, ... and `R1`, `R2`, ..., but for those that are taken."""
        used = set(taken)
        name_of = dict(zip((span.id for span in self.spans), free_ids("T", used), strict=False))
        spans = [Span(name_of[one.id], one.type, one.fragments, one.attributes) for one in self.spans]
        arcs = [
            Relation(name, arc.type, name_of[arc.source], name_of[arc.target])
            for arc, name in zip(self.relations, free_ids("R", used), strict=False)
        ]
        return replace(self, spans=tuple(spans), relations=tuple(arcs))

    def scene_ids(self) -> dict[str, str]:
        """Map each SDS's id to its scene's. Scenes are `s1`, `s2`, ... in order of appearance."""
        scene_of = {span.id: "" for span in self.spans if span.type == SDS}
        neighbours = defaultdict(list)
        for arc in self.relations:
            if arc.type == SAME_SCENE and arc.source in scene_of and arc.target in scene_of:
                neighbours[arc.source].append(arc.target)
                neighbours[arc.target].append(arc.source)
        scenes = 0
        for first in scene_of:
            if not scene_of[first]:
                scenes += 1
                scene_of[first] = scene = f"s{scenes}"
                reached = neighbours.pop(first, None)
                while reached:
                    scene_of[segment := reached.pop()] = scene
                    reached += neighbours.pop(segment, ())
        return scene_of

    @property
    def scenes(self) -> tuple[Scene, ...]:
        scene_of = self.scene_ids()
        segments = self.select(SDS)
        members: dict[str, dict[str, list[Span]]] = {
            scene_of[segment.id]: {SDS: [], CHARACTER: [], TIME: [], LOCATION: []} for segment in segments
        }
        marks = self.select(SDS, CHARACTER, TIME, LOCATION)
        for span, holder in zip(marks, holders(marks, segments), strict=True):
            if holder:
                members[scene_of[span.id if span.type == SDS else holder.id]][span.type].append(span)
        return tuple(Scene(name, *map(tuple, by_type.values())) for name, by_type in members.items())

    @property
    def links(self) -> tuple[Link, ...]:
        """Progression links between scenes, each once."""
        scene_of = self.scene_ids()
        links = (
            Link(arc.type, scene_of[arc.source], scene_of[arc.target])
            for arc in self.relations
            if arc.type in PROGRESSION_TYPES and arc.source in scene_of and arc.target in scene_of
        )
        return tuple(dict.fromkeys(links))


def holders(spans: Iterable[Span], segments: Sequence[Span]) -> list[Span | None]:
    """For each span, the segment in which it starts. The segments are in order and do not overlap."""
    starts = [segment.fragments[0][0] for segment in segments]
    found: list[Span | None] = []
    for span in spans:
        start = span.fragments[0][0]
        index = bisect_right(starts, start) - 1
        found.append(segments[index] if index >= 0 and start < segments[index].fragments[-1][1] else None)
    return found


def overlaps(spans: Sequence[Span]) -> Iterator[tuple[Span, Span]]:
    """Pair each span that starts inside an earlier one with the earlier one that reaches furthest."""
    reach = 0
    furthest = None
    for span in spans:
        if furthest and span.fragments[0][0] < reach:
            yield furthest, span
        if (end := span.fragments[-1][1]) > reach:
            furthest, reach = span, end


def free_ids(prefix: str, taken: set[str]) -> Iterator[str]:
    return (name for number in count(1) if (name := f"{prefix}{number}") not in taken)


def _reading_order(span: Span) -> Range:
    return span.fragments[0][0], -span.fragments[-1][1]
