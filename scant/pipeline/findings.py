"""A Document's visually descriptive language, by span and by sentence."""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from scant.document import Document
from scant.pipeline.notebook import timeline, vdl_lane
from scant.schema import CONFIDENCE, VDL, VDL_LAYER
from scant.util.messages import counted
from scant.util.tables import Table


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


@dataclass(frozen=True)
class Findings:
    """Each `text` is on one line. `confidence` is None from a model that gives none."""

    document: Document
    """The text with the same spans, for `scant.export` and the like."""

    def __repr__(self) -> str:
        return f"Findings(spans={self.spans!r})"

    def _repr_html_(self) -> str:
        title = f"{self.document.id}: {counted(len(self.spans), 'span')} of visually descriptive language"
        table = Table(title, VisualSpan._fields, self.spans)
        return table.as_html(timeline(self.document, [vdl_lane(self.document)]))

    @cached_property
    def spans(self) -> list[VisualSpan]:
        text, sentences = self.document.text, self.document.layout.sentences
        return [
            VisualSpan(
                bisect_right(sentences, (span.start, len(text))) - 1,
                *(span.start, span.end),
                float(span.attributes[CONFIDENCE]) if CONFIDENCE in span.attributes else None,
                span.quote(text),
            )
            for span in self.document.annotation.select(VDL)
        ]

    @cached_property
    def sentences(self) -> list[VisualSentence]:
        layout, (confidences, classes) = self.document.layout, self.document.scores[VDL_LAYER]
        return [
            VisualSentence(
                *(number, *layout.sentences[number], label),
                confidences[at] if confidences else None,
                " ".join(layout.text[slice(*layout.sentences[number])].split()),
            )
            for at, (number, label) in enumerate(zip(layout.body, classes or (), strict=True))
        ]
