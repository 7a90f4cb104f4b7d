"""The spaCy components `scant_analyze`, `scant_scenes` and `scant_vdl`.

spaCy imports this module for every pipeline that anybody makes, so the models are imported only when one is
added. A component holds settings alone, which spaCy saves in its config and sends to other processes.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from spacy.language import Language
from spacy.tokens import Doc, SpanGroup

import scant
from scant.schema import CHARACTER, CONFIDENCE, LOCATION, SDS, TIME, VDL

_GROUPS = {"characters": CHARACTER, "locations": LOCATION, "times": TIME, "vdl": VDL}
_OF_A_SCENE = ("scene", "characters", "location", "time", "link", "speech_share", "vdl_share")


@dataclass(frozen=True)
class AnalysisComponent:
    model: str
    granularity: float | str | None
    characters: str | None

    def __call__(self, doc: Doc) -> Doc:
        text = doc.text
        book = scant.analyze(text, self.model, granularity=self.granularity, characters=self.characters)
        scenes = (
            (one.start, one.end, {"scores": one.confidence} | {key: getattr(one, key) for key in _OF_A_SCENE})
            for one in book.passages
            if one.scene
        )
        _marked(doc, "scenes", SDS, scenes, *_OF_A_SCENE)
        for key, label in _GROUPS.items():
            found = (
                (one.start, one.end, {"scores": one.attributes.get(CONFIDENCE), "names": one.name(text)})
                for one in book.document.annotation.select(label)
            )
            _marked(doc, key, label, found, *["names"] * (label == CHARACTER))
        return doc


@dataclass(frozen=True)
class SceneComponent:
    model: str
    spans_key: str
    granularity: float | str | None

    def __call__(self, doc: Doc) -> Doc:
        scenes = scant.segment(doc.text, self.model, granularity=self.granularity)
        return _marked(
            doc, self.spans_key, SDS, ((one.start, one.end, {"scores": one.confidence}) for one in scenes)
        )


@dataclass(frozen=True)
class VisualComponent:
    model: str
    spans_key: str

    def __call__(self, doc: Doc) -> Doc:
        spans = scant.find_vdl(doc.text, self.model).spans
        return _marked(
            doc, self.spans_key, VDL, ((one.start, one.end, {"scores": one.confidence}) for one in spans)
        )


@Language.factory(
    "scant_analyze",
    default_config={"model": "segmenter", "granularity": None, "characters": None},
    assigns=["doc.spans"],
)
def make_analysis(
    nlp: Language, name: str, model: str, granularity: float | str | None, characters: str | None
) -> AnalysisComponent:
    # A wrong setting fails now, and not at the first text.
    scant.analyze([], model, granularity=granularity, characters=characters)
    return AnalysisComponent(model, granularity, characters)


@Language.factory(
    "scant_scenes",
    default_config={"model": "segmenter", "spans_key": "scenes", "granularity": None},
    assigns=["doc.spans"],
)
def make_scenes(
    nlp: Language, name: str, model: str, spans_key: str, granularity: float | str | None
) -> SceneComponent:
    scant.segment([], model, granularity=granularity)
    return SceneComponent(model, spans_key, granularity)


@Language.factory("scant_vdl", default_config={"model": "vdl", "spans_key": "vdl"}, assigns=["doc.spans"])
def make_vdl(nlp: Language, name: str, model: str, spans_key: str) -> VisualComponent:
    scant.find_vdl([], model)
    return VisualComponent(model, spans_key)


def _marked(
    doc: Doc, key: str, label: str, found: Iterable[tuple[int, int, Mapping[str, object]]], *more: str
) -> Doc:
    """Confidences go where spaCy's own span categoriser puts them, and `more` beside them."""
    group = SpanGroup(doc, name=key, attrs={name: [] for name in ("scores", *more)})
    for start, end, values in found:
        if span := doc.char_span(start, end, label, alignment_mode="expand"):
            group.append(span)
            for name, column in group.attrs.items():
                column.append(values[name])
    doc.spans[key] = group
    return doc
