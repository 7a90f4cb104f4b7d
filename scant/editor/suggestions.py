"""A layer from the shipped models, for a person to correct. Each span names its origin."""

from dataclasses import replace

from scant.annotation import Annotation
from scant.document import Document
from scant.editor.cuts import linked
from scant.editor.passages import EditedText, EditError
from scant.schema import ENTITY_LAYER, LAYERS, LINK_LAYER, SDS, SEGMENT_LAYER
from scant.text.language import is_plainly_not_english


def suggested(text: EditedText, annotation: Annotation, layer: str) -> Annotation:
    """With the models' marks in place of that layer. They get new ids."""
    from scant.models.cache import ModelSource
    from scant.pipeline.completion import AddMissingLayers
    from scant.pipeline.steps import EVERY_CUT, SHIPPED_SEGMENTER, FindScenes

    if is_plainly_not_english(text.text):
        raise EditError("This text is not in English, and the shipped models read nothing else.")
    segments = annotation.select(*LAYERS[SEGMENT_LAYER])
    if layer == ENTITY_LAYER and not annotation.select(SDS):
        raise EditError("Entities are found scene by scene. Mark the scenes first, or have them suggested.")
    scenes = Annotation.of(segments, annotation.relations) if layer == ENTITY_LAYER else Annotation()
    cutting = FindScenes(ModelSource.of("scenes", SHIPPED_SEGMENTER), EVERY_CUT)
    step = AddMissingLayers(cutting, layers=(layer, LINK_LAYER) if layer == SEGMENT_LAYER else (layer,))
    found = step(Document("text", text.text, scenes, layout=text.layout)).annotation
    if not (spans := found.select(*LAYERS[layer])):
        raise EditError("The model found nothing to mark here.")
    new = Annotation.of(spans, found.relations if layer == SEGMENT_LAYER else ())
    new = new.renumbered([one.id for one in annotation.spans] + [one.id for one in annotation.relations])
    rest = annotation.with_layer(layer, Annotation())
    joined = replace(rest, spans=(*rest.spans, *new.spans), relations=(*rest.relations, *new.relations))
    return linked(text, joined) if layer == SEGMENT_LAYER else joined
