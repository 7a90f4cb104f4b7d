"""The types that everything else shares. Offsets count code points, and ranges exclude their end."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from scant.errors import MissingTextError
from scant.schema import CHARACTER, LOCATION, PROGRESSION_TYPES, SAME_SCENE, SDS, TIME
from scant.text.offsets import Range


@dataclass(frozen=True, slots=True)
class Span:
    """A typed stretch of text. brat cuts it into a fragment for each line that it touches."""

    id: str
    type: str
    fragments: tuple[Range, ...]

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
            if text[end:next_start].strip():
                pieces.append((start, end))
                start = next_start
            end = next_end
        pieces.append((start, end))
        return pieces

    def quote(self, text: str) -> str:
        """What it covers, on one line."""
        return " ".join(word for start, end in self.pieces(text) for word in text[start:end].split())


@dataclass(frozen=True, slots=True)
class Relation:
    """An arc from one span to another, as it was drawn."""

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
    """One annotator's marks on one text. Spans are kept in order of start, longest first."""

    spans: tuple[Span, ...] = ()
    relations: tuple[Relation, ...] = ()
    stated: tuple[Span, ...] = ()
    """The segments as a file listed them, in a format that marks non-scene text too."""

    @classmethod
    def of(cls, spans: Iterable[Span], relations: Iterable[Relation] = ()) -> "Annotation":
        return cls(tuple(sorted(spans, key=_reading_order)), tuple(relations))

    def select(self, *types: str) -> list[Span]:
        return [span for span in self.spans if span.type in types]

    def scene_ids(self) -> dict[str, str]:
        """Map each SDS's id to its scene's. Scenes are `s1`, `s2`, ... in order of appearance."""
        neighbours: dict[str, list[str]] = {span.id: [] for span in self.spans if span.type == SDS}
        for arc in self.relations:
            if arc.type == SAME_SCENE and arc.source in neighbours and arc.target in neighbours:
                neighbours[arc.source].append(arc.target)
                neighbours[arc.target].append(arc.source)
        scene_of: dict[str, str] = {}
        count = 0
        for first in neighbours:
            count += first not in scene_of
            reached = [first]
            while reached:
                segment = reached.pop()
                if segment not in scene_of:
                    scene_of[segment] = f"s{count}"
                    reached += neighbours[segment]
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
        if furthest and span.start < reach:
            yield furthest, span
        if span.end > reach:
            furthest, reach = span, span.end


def _reading_order(span: Span) -> Range:
    return span.fragments[0][0], -span.fragments[-1][1]


@dataclass(frozen=True, slots=True)
class Segment:
    """An SDS, an ST or a non-scene run, by the numbers of its first and last sentences."""

    type: str
    first: int
    last: int
    scene: str | None = None

    def __len__(self) -> int:
        return self.last - self.first + 1


@dataclass(frozen=True, slots=True)
class Segmentation:
    """An annotation projected onto sentences. Two segments share a sentence if they meet inside it."""

    sentences: Sequence[Range]
    segments: Sequence[Segment]
    owners: Sequence[int]
    """For each sentence, the index of the segment that covers most of it."""
    vdl: Sequence[int] | None = None

    def boundaries(self) -> list[int]:
        """The sentences that are first or last in an SDS."""
        scenic = [segment for segment in self.segments if segment.type == SDS]
        return sorted({number for segment in scenic for number in (segment.first, segment.last)})

    def openings(self) -> list[int]:
        """The sentences in which an SDS, an ST or a non-scene run starts."""
        return sorted({segment.first for segment in self.segments})

    def runs(self) -> list[tuple[Segment, int]]:
        """The text as a partition: each owner with the number of sentences in a row that it has."""
        return [(self.segments[owner], len(list(run))) for owner, run in groupby(self.owners)]


@dataclass(frozen=True, slots=True)
class Frozen:
    """What a release fixed for a document, so that it holds with any later splitter and with no text."""

    segmentation: Segmentation
    words: int
    tokens: int
    text_sha256: str
    splitter: str


@dataclass(frozen=True, slots=True)
class Document:
    """A text with one annotator's annotation."""

    id: str
    content: str | None = field(repr=False)
    """The text, or None in a corpus whose texts have not been fetched. Most code wants `text`."""
    annotation: Annotation = field(default=Annotation(), repr=False)
    annotator: str | None = None
    standoff: str | None = field(default=None, repr=False)
    """The `.ann` that it was read from, which also holds notes, attributes and events."""
    frozen: Frozen | None = field(default=None, repr=False)
    metadata: Mapping[str, str] = field(default_factory=dict, repr=False)
    """From a release: `corpus`, `work` and `split`."""

    @property
    def text(self) -> str:
        if self.content is None:
            corpus = self.metadata.get("corpus", "NAME")
            raise MissingTextError(f"the text of {self.id} is not here; run `scant corpus fetch {corpus}`")
        return self.content

    @property
    def spans(self) -> tuple[Span, ...]:
        return self.annotation.spans

    @property
    def scenes(self) -> tuple[Scene, ...]:
        return self.annotation.scenes

    @property
    def links(self) -> tuple[Link, ...]:
        return self.annotation.links
