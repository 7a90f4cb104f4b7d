"""The spaCy components `scant_scenes` and `scant_vdl`.

spaCy imports this module for every pipeline that anybody makes, so the models are imported only when one is
added. A component holds settings alone, which spaCy saves in its config and sends to other processes.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from spacy.language import Language
from spacy.tokens import Doc, SpanGroup

import scant
from scant.schema import SDS, VDL


@dataclass(frozen=True)
class SceneComponent:
    model: str
    spans_key: str
    granularity: float | str | None

    def __call__(self, doc: Doc) -> Doc:
        scenes = scant.segment(doc.text, self.model, granularity=self.granularity)
        return _marked(doc, self.spans_key, SDS, ((one.start, one.end, one.confidence) for one in scenes))


@dataclass(frozen=True)
class VisualComponent:
    model: str
    spans_key: str

    def __call__(self, doc: Doc) -> Doc:
        spans = scant.find_vdl(doc.text, self.model).spans
        return _marked(doc, self.spans_key, VDL, ((one.start, one.end, one.confidence) for one in spans))


@Language.factory(
    "scant_scenes",
    default_config={"model": "segmenter", "spans_key": "scenes", "granularity": None},
    assigns=["doc.spans"],
)
def make_scenes(
    nlp: Language, name: str, model: str, spans_key: str, granularity: float | str | None
) -> SceneComponent:
    from scant.models.cache import model_for
    from scant.pipeline.steps import Grain

    # A wrong setting fails now, and not at the first text.
    Grain.of(granularity, None)
    model_for("scenes", model)
    return SceneComponent(model, spans_key, granularity)


@Language.factory("scant_vdl", default_config={"model": "vdl", "spans_key": "vdl"}, assigns=["doc.spans"])
def make_vdl(nlp: Language, name: str, model: str, spans_key: str) -> VisualComponent:
    from scant.models.cache import model_for

    model_for("vdl", model)
    return VisualComponent(model, spans_key)


def _marked(doc: Doc, key: str, label: str, found: Iterable[tuple[int, int, float | None]]) -> Doc:
    """Confidences go where spaCy's own span categoriser puts them, and are saved with the `Doc`."""
    group = SpanGroup(doc, name=key, attrs={"scores": []})
    for start, end, confidence in found:
        if span := doc.char_span(start, end, label, alignment_mode="expand"):
            group.append(span)
            group.attrs["scores"].append(confidence)
    doc.spans[key] = group
    return doc
