"""The step that joins the others: it adds each layer that a Document lacks."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from scant.annotation import Annotation
from scant.corpus.entries import with_types_read
from scant.document import Document
from scant.errors import ScantError
from scant.labels.origins import digits_of, origin_of
from scant.models.cache import ModelSource
from scant.models.cast.corrections import Corrections
from scant.models.cast.step import FindCast
from scant.models.setting.step import FindSetting
from scant.pipeline.names import with_list
from scant.pipeline.steps import SHIPPED_SEGMENTER, SHIPPED_TAGGER, FindScenes, FindVdl
from scant.schema import (
    CHARACTER,
    ENTITY_LAYER,
    LAYERS,
    LINK_LAYER,
    LOCATION,
    PROGRESSION_TYPES,
    SDS,
    SEGMENT_LAYER,
    SEGMENT_TYPES,
    TIME,
    VDL_LAYER,
    TypeNames,
)
from scant.text.language import is_plainly_not_english
from scant.validation.options import Options
from scant.validation.standoff import check_annotation


@dataclass(frozen=True)
class AddMissingLayers:
    """Scenes, their settings, links and casts, and VDL. What a person has marked stays as it is."""

    scenes: FindScenes = field(
        default_factory=lambda: FindScenes(ModelSource.of("scenes", SHIPPED_SEGMENTER))
    )
    recut: bool = False
    """Whether the caller chose how to cut. Scenes that a model made, and nobody changed, then give way."""
    corrections: Corrections = Corrections()  # noqa: RUF009 - it is frozen
    layers: tuple[str, ...] = tuple(LAYERS)
    """Those to add. Scenes are added in any case, unless this is VDL alone."""

    def __call__(self, document: Document) -> Document:
        document = self._without_stale(_checked(document))
        is_new = SEGMENT_LAYER not in document.layers and self.layers != (VDL_LAYER,)
        if is_new:
            document = self.scenes(document)
        if is_plainly_not_english(document.text):
            return document
        wanted = {*self.layers} - document.annotation.empty_layers - (document.annotation.finished or set())
        if is_new and ENTITY_LAYER in document.layers:  # they were marked for other scenes than these
            wanted.discard(ENTITY_LAYER)
        document = _with_settings(document, wanted, may_join=is_new and not self.scenes.grain.scenes)
        if document.annotation.select(CHARACTER):
            document = with_list(document, self.corrections)
        elif ENTITY_LAYER in wanted:
            document, cast = FindCast(self.corrections).casting(document)
            annotation = document.annotation
            annotation = replace(annotation, empty_layers=annotation.empty_layers | {ENTITY_LAYER})
            document = replace(document, annotation=annotation, cast=cast)
        if VDL_LAYER in wanted - document.layers:
            document = FindVdl(ModelSource.of("vdl", SHIPPED_TAGGER))(document)
        return document

    def doubts(self, done: Document) -> Iterator[str]:
        """What the caller may have expected of a document that took this step, and did not get."""
        if self.recut and SEGMENT_LAYER not in done.scores:
            yield "its annotated scenes are kept, whatever the options; `scant segment` cuts it afresh"
        if is_plainly_not_english(done.text):
            yield "it is not in English, so no characters, places, times, links or VDL are added"

    def _without_stale(self, document: Document) -> Document:
        """Without the earlier predictions that the caller's choices would change."""
        annotation, groups = document.annotation, (SEGMENT_TYPES, (LOCATION, TIME), (CHARACTER,))
        marked = [types for types in groups if annotation.select(*types)]
        if self.recut and marked and all(_are_predicted(annotation, *types) for types in marked):
            stale = {kind for types in groups for kind in types}
        elif self.corrections.of(document.id).rows and _are_predicted(annotation, CHARACTER):
            stale = {CHARACTER}
        else:
            return document
        spans = tuple(span for span in annotation.spans if span.type not in stale)
        kept = {span.id for span in spans}
        arcs = tuple(arc for arc in annotation.relations if kept.issuperset((arc.source, arc.target)))
        empty = annotation.empty_layers - ({LINK_LAYER, ENTITY_LAYER} if SDS in stale else set())
        return document.with_annotation(replace(annotation, spans=spans, relations=arcs, empty_layers=empty))


def _checked(document: Document) -> Document:
    """Texts are read without SceneML's rules, and the tables need them."""
    if not document.spans:
        return document
    document = with_types_read(document, TypeNames())
    options = Options(ignore=frozenset({"unknown-type"}), errors_only=True)
    for problem in check_annotation(document.annotation, document.text, options, document.id):
        if problem.severity == "error":
            raise ScantError(f"its annotation has errors: {problem.message}; `scant validate` lists them")
    return document


def _are_predicted(annotation: Annotation, *types: str) -> bool:
    """Whether these spans are just as a model left them, and nobody has called them finished."""
    spans = annotation.select(*types)
    origin = origin_of(spans[0]) if spans else None
    return bool(
        origin and origin.prediction == digits_of(spans) and origin.layer not in (annotation.finished or ())
    )


def _with_settings(document: Document, wanted: set[str], may_join: bool) -> Document:
    """Places with times, and links, are each taken whole or not at all."""
    before = document.annotation
    needs_entities = ENTITY_LAYER in wanted and not before.select(LOCATION, TIME)
    needs_links = LINK_LAYER in wanted and not any(arc.type in PROGRESSION_TYPES for arc in before.relations)
    if not (needs_entities or needs_links):
        return document
    found = FindSetting(may_join and needs_links)(document).annotation
    links = found if needs_links else before
    spans = (found if needs_entities else before).spans
    return replace(document, annotation=replace(links, spans=spans, finished=before.finished))
