"""A layer from the shipped models, for a person to correct. Each span names its origin."""

from dataclasses import replace

from scant.annotation import Annotation
from scant.document import Document
from scant.editor.cuts import linked
from scant.editor.passages import EditedText, EditError
from scant.schema import ENTITY_LAYER, LAYERS, SDS, SEGMENT_LAYER


def suggested(text: EditedText, annotation: Annotation, layer: str) -> Annotation:
    """With the models' marks in place of that layer. They get new ids, and so nobody's notes."""
    segments = annotation.select(*LAYERS[SEGMENT_LAYER])
    if layer == ENTITY_LAYER and not annotation.select(SDS):
        raise EditError("Entities are found scene by scene. Mark the scenes first, or have them suggested.")
    scenes = Annotation.of(segments, annotation.relations) if layer == ENTITY_LAYER else Annotation()
    found = _predicted(Document("text", text.text, scenes, layout=text.layout), layer).annotation
    if not (spans := found.select(*LAYERS[layer])):
        raise EditError("The model found nothing to mark here.")
    new = Annotation.of(spans, found.relations if layer == SEGMENT_LAYER else ())
    new = new.renumbered(one.id for one in (*annotation.spans, *annotation.relations))
    rest = annotation.with_layer(layer, Annotation())
    joined = replace(rest, spans=(*rest.spans, *new.spans), relations=(*rest.relations, *new.relations))
    return linked(text, joined) if layer == SEGMENT_LAYER else joined


def _predicted(document: Document, layer: str) -> Document:
    from scant.models.cache import model_for
    from scant.models.cast.step import FindCast
    from scant.models.setting.step import FindSetting
    from scant.pipeline.steps import SHIPPED_SEGMENTER, SHIPPED_TAGGER, FindScenes, FindVdl

    if layer == SEGMENT_LAYER:
        return FindScenes(model_for("scenes", SHIPPED_SEGMENTER))(document)
    if layer == ENTITY_LAYER:
        return FindCast()(FindSetting(may_join=False)(document))
    return FindVdl(model_for("vdl", SHIPPED_TAGGER))(document)
