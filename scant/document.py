"""A text with its layout and its annotation."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import NamedTuple

from scant.annotation import Annotation, Link, Scene, Span
from scant.errors import MissingTextError, UsageError
from scant.segmentation import Segmentation
from scant.text.layout import Layout

_NO_LAYOUT = Layout("")


class Unplaced(NamedTuple):
    """An entity that SceneML's XML lists, and that has no place in the text."""

    type: str
    words: str
    segment: str | None
    """The id of the first SDS of its scene."""
    line: int


class Stored(NamedTuple):
    """What a document's file held beside its annotation. It is true only of that text and annotation."""

    text: str | None
    annotation: Annotation
    standoff: str | None = None
    """The `.ann`, which also has notes, events and normalizations."""
    segmentation: Segmentation | None = None
    """A release's labels, which need no text."""
    exact_segments: tuple[Span, ...] = ()
    """As the shared task's JSON lists them, non-scene ones too."""
    unplaced: tuple[Unplaced, ...] = ()


class SentenceScores(NamedTuple):
    """What a model made of each sentence, where that is more than its spans show."""

    confidences: Sequence[float] | None = None
    classes: Sequence[int] | None = None


@dataclass(frozen=True)
class CastMember:
    """One character of a book.

    Args:
        name: What the `name` of their Character spans says.
        aliases: Their names as the text spells them, with white space folded, the commonest first.
        narrator: Whether they tell the story, or a part of it, as "I".
    """

    name: str
    aliases: tuple[str, ...] = ()
    narrator: bool = False


@dataclass(frozen=True, slots=True)
class Document:
    """A text with one annotator's annotation.

    Args:
        id: Its name, which is also its path in a folder.
        content: The text, or None in a corpus whose texts have not been fetched. Most code wants `text`.
        annotation: What is marked on it. Every label and export follows from this alone.
        annotator: Who marked it.
        metadata: From a release: `corpus`, `work` and `split`. From a book's file: `title` and `author`.
        layout: Its chapters, paragraphs and sentences. By default they are found in the text.
        stored: What its file held, if it was read from one.
        scores: By layer, what the models that have just marked it made of each sentence.
        cast: The book's list of characters, if a model has just made one. Its spans show only some aliases.
    """

    id: str
    content: str | None = field(repr=False)
    annotation: Annotation = field(default=Annotation(), repr=False)
    annotator: str | None = None
    _: KW_ONLY
    metadata: Mapping[str, str] = field(default_factory=dict, repr=False)
    layout: Layout = field(default=_NO_LAYOUT, repr=False, compare=False)
    stored: Stored | None = field(default=None, repr=False, compare=False)
    scores: Mapping[str, SentenceScores] = field(default_factory=dict, repr=False, compare=False)
    cast: Sequence[CastMember] = field(default=(), repr=False, compare=False)

    def __post_init__(self) -> None:
        if not isinstance(self.annotation, Annotation):
            raise UsageError(f"{self.id}: give its spans as `scant.Annotation.of(spans)`")
        if self.layout is _NO_LAYOUT or self.layout.text != (self.content or ""):
            object.__setattr__(self, "layout", Layout(self.content or ""))
        if self.stored and self.stored.annotation is not self.annotation:
            object.__setattr__(self, "annotation", _after_deletions(self.annotation, self.stored.annotation))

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

    @property
    def layers(self) -> frozenset[str]:
        return self.annotation.layers

    @property
    def standoff(self) -> str:
        """Its `.ann`: byte for byte the one that was read, as far as the annotation is unchanged."""
        from scant.brat.writer import standoff_of

        return standoff_of(self)

    @property
    def untouched(self) -> Stored | None:
        """What its file held, unless the text or the annotation has changed since."""
        stored = self.stored
        return (
            stored if stored and (stored.text, stored.annotation) == (self.content, self.annotation) else None
        )

    def with_annotation(self, annotation: Annotation) -> Document:
        """The same text with other labels. brat notes stay with the spans that stay.

        Args:
            annotation: It takes the place of the old one. An arc to a span that it has dropped goes too.
        """
        return replace(self, annotation=annotation, scores={}, cast=())

    def with_fetched_text(self, text: str) -> Document:
        """For a released document that came without its text."""
        stored = self.stored and self.stored._replace(text=text, standoff=None)
        return replace(self, content=text, layout=Layout(text, self.layout.known), stored=stored)


def _after_deletions(annotation: Annotation, before: Annotation) -> Annotation:
    """As in brat, deleting a span deletes its arcs."""
    deleted = {span.id for span in before.spans}.difference(span.id for span in annotation.spans)
    arcs = tuple(arc for arc in annotation.relations if deleted.isdisjoint((arc.source, arc.target)))
    return annotation if len(arcs) == len(annotation.relations) else replace(annotation, relations=arcs)
