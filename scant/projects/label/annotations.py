"""Put the answers to a text's sheets together as its annotation."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from scant.annotation import Annotation, Relation, Span
from scant.document import Document
from scant.labels.origins import Origin, digits_of
from scant.projects.label.answers import CONTINUED, Answer, GradedSegment
from scant.schema import (
    END_GRADE,
    ENTITY_LAYER,
    GRADE,
    LINK_LAYER,
    NON_SCENE,
    SAME_SCENE,
    SDS,
    SEGMENT_LAYER,
    SEQUENCE,
    VDL_LAYER,
)
from scant.text.offsets import Range


def origin_name(llm: str) -> str:
    """A note holds the labeller's name as one word."""
    return "-".join(llm.split()) or "unnamed-labeller"


def labelled(document: Document, answers: Sequence[Answer], task: str, labeller: str) -> Document:
    """The document with the task's layers replaced. Each span names the labeller as its origin."""
    if task == "vdl":
        layers = {VDL_LAYER: _numbered(span for answer in answers for span in answer.visual)}
    else:
        scenes = _SceneBuilder(document.layout.sentences)
        for answer in answers:
            scenes.add_sheet(answer.segments)
        found = Annotation.of(scenes.spans, scenes.arcs)
        layers = {ENTITY_LAYER: _numbered(scenes.entities), SEGMENT_LAYER: found}
    annotation = document.annotation
    for layer, found in reversed(layers.items()):
        origin = Origin(labeller, digits_of(found.spans), layer).attributes
        credited = Annotation.of((span.with_attributes(**origin) for span in found.spans), found.relations)
        annotation = annotation.with_layer(layer, credited)
    if task == "scenes":
        annotation = replace(annotation, empty_layers=annotation.empty_layers | {LINK_LAYER})
    return document.with_annotation(annotation)


def _numbered(spans: Iterable[Span]) -> Annotation:
    return Annotation.of(replace(span, id=f"T{number}") for number, span in enumerate(spans, 1))


class _SceneBuilder:
    """A scene's name holds only on its own sheet."""

    def __init__(self, sentences: Sequence[Range]) -> None:
        self.sentences = sentences
        self.spans: list[Span] = []
        self.entities: list[Span] = []
        self.arcs: list[Relation] = []
        self._linked: set[tuple[str, str]] = set()
        self._reached = 0
        """The number of the sentence after the last span."""
        self._last_scene: str | None = None
        """The id of the first SDS of the last scene."""

    def add_sheet(self, segments: Iterable[GradedSegment]) -> None:
        first_sds: dict[str | None, str] = {}
        for segment in segments:
            touches = bool(self.spans) and self._reached == segment.sentences.start
            if segment.type == NON_SCENE:
                if touches:
                    self.spans[-1] = self.spans[-1].with_attributes(**{END_GRADE: segment.grade})
                continue
            if segment.link == CONTINUED and touches and self.spans[-1].type == SDS:
                self._extend(segment)
                first_sds[segment.scene] = self._last_scene or ""
            else:
                self._open(segment, first_sds)
            self._reached = segment.sentences.stop

    def _extend(self, segment: GradedSegment) -> None:
        span = self.spans[-1]
        self.spans[-1] = replace(span, fragments=((span.start, self.sentences[segment.sentences[-1]][1]),))
        said = {(one.type, *one.attributes.values()) for one in self.entities if one.start >= span.start}
        self.entities += [one for one in segment.entities if (one.type, *one.attributes.values()) not in said]

    def _open(self, segment: GradedSegment, first_sds: dict[str | None, str]) -> None:
        extent = self.sentences[segment.sentences[0]][0], self.sentences[segment.sentences[-1]][1]
        span = Span(f"T{len(self.spans) + 1}", segment.type, (extent,)).with_attributes(
            **{GRADE: segment.grade}
        )
        self.spans.append(span)
        self.entities += segment.entities
        if segment.type != SDS:
            return
        if (scene := first_sds.setdefault(segment.scene, span.id)) != span.id:
            self._link(SAME_SCENE, scene, span.id)
        if self._last_scene not in (None, scene):
            self._link(
                SEQUENCE if segment.link in (None, CONTINUED) else str(segment.link),
                self._last_scene or "",
                scene,
            )
        self._last_scene = scene

    def _link(self, kind: str, source: str, target: str) -> None:
        if (source, target) not in self._linked:
            self._linked.add((source, target))
            self.arcs.append(Relation(f"R{len(self.arcs) + 1}", kind, source, target))
