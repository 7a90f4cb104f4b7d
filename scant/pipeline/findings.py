"""`scant.find_vdl`: the visually descriptive language in a plain text."""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from scant.document import Document
from scant.labels.sentences import NOT_VDL, WHOLLY_VDL, project
from scant.models.cache import body_sentences, document_of, model_for
from scant.models.registry import AnyModel
from scant.models.tagger.model import Tagger
from scant.models.vdl_labels import annotation_of
from scant.util.output import StrPath

SHIPPED_TAGGER = "vdl"


class VisualSpan(NamedTuple):
    sentence: int
    start: int
    end: int
    confidence: float | None
    text: str


class VisualSentence(NamedTuple):
    sentence: int
    start: int
    end: int
    vdl: int
    """0 for none, 1 for wholly VDL, and 2 for partly."""
    confidence: float | None
    text: str


@dataclass(frozen=True, slots=True)
class Findings:
    """Each `text` is on one line. `confidence` is None from a model that gives none."""

    spans: list[VisualSpan]
    sentences: list[VisualSentence] = field(repr=False)
    document: Document = field(repr=False)
    """The text with the same spans, for `scant.export` and the like."""


def find_vdl(text: str, model: StrPath | AnyModel = SHIPPED_TAGGER) -> Findings:
    """Find VDL spans and each sentence's class. Project Gutenberg's header and licence are passed over."""
    document = document_of(text, "find_vdl")
    return findings_in(model_for("vdl", model), document)


def findings_in(model: AnyModel, document: Document) -> Findings:
    text = document.text
    sentences = body_sentences(text)
    features = model.describe(text, sentences)
    tagged = model.tag(text, sentences, features) if isinstance(model, Tagger) else None
    annotation = tagged.annotation if tagged else model.annotate(text, sentences, features)
    classes = project(annotation, text, sentences).vdl or [NOT_VDL] * len(sentences)
    if not model.finds_spans:  # it cannot say where a partly visual sentence is visual
        wholly = (where for where, label in zip(sentences, classes, strict=True) if label == WHOLLY_VDL)
        annotation = annotation_of(text, wholly)
    span_chances = tagged.span_chances if tagged else None
    return Findings(
        [
            VisualSpan(
                bisect_right(sentences, (span.start, len(text))) - 1,
                *(span.start, span.end),
                round(span_chances[at], 3) if span_chances else None,
                span.quote(text),
            )
            for at, span in enumerate(annotation.spans)
        ],
        [
            VisualSentence(
                *(number, start, end, label),
                round(tagged.class_chances[number][label], 3) if tagged else None,
                " ".join(text[start:end].split()),
            )
            for number, ((start, end), label) in enumerate(zip(sentences, classes, strict=True))
        ],
        replace(document, annotation=annotation),
    )
