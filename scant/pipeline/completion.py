"""The step that joins the others: it adds each layer that a Document lacks."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from scant.document import Document
from scant.models.cache import ModelSource
from scant.models.cast.step import FindCast
from scant.models.setting.step import FindSetting
from scant.pipeline.steps import SHIPPED_SEGMENTER, SHIPPED_TAGGER, FindScenes, FindVdl
from scant.schema import SEGMENT_LAYER, VDL_LAYER


@dataclass(frozen=True)
class AddMissingLayers:
    """Scenes, their settings, links and casts, and VDL. What is marked already stays as it is."""

    scenes: FindScenes = field(
        default_factory=lambda: FindScenes(ModelSource.of("scenes", SHIPPED_SEGMENTER))
    )
    vdl: FindVdl | None = field(default_factory=lambda: FindVdl(ModelSource.of("vdl", SHIPPED_TAGGER)))

    def __call__(self, document: Document) -> Document:
        is_new = SEGMENT_LAYER not in document.layers
        if is_new:
            document = self.scenes(document)
        document = FindSetting(may_join=is_new and not self.scenes.grain.scenes)(document)
        document, cast = FindCast().casting(document)
        document = replace(document, cast=cast)
        return self.vdl(document) if self.vdl and VDL_LAYER not in document.layers else document
