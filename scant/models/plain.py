"""Plain texts as documents that hold the shipped models' scenes and VDL together."""

import warnings
from collections.abc import Iterable
from dataclasses import replace

from scant.document import Annotation, Document
from scant.errors import ScantError, ScantWarning
from scant.models.applying import Batch, model_for
from scant.models.registry import AnyModel
from scant.models.scenes.segmenting import SHIPPED_SEGMENTER, Grain, outline_of
from scant.models.vdl.finding import SHIPPED_TAGGER, findings_in
from scant.output import StrPath


def predict_texts(paths: Iterable[StrPath], skip_invalid: bool, jobs: int | None) -> list[Document]:
    batch = Batch(_with_both_layers, paths, "scenes", SHIPPED_SEGMENTER, jobs)
    documents = list(batch)
    if batch.failures and not (skip_invalid and documents):
        raise ScantError("\n".join(batch.failures))
    for failure in batch.failures:
        warnings.warn(f"skipped {failure}", ScantWarning, stacklevel=2)
    return documents


def _with_both_layers(segmenter: AnyModel, document: Document) -> Document:
    tagger = model_for("vdl", SHIPPED_TAGGER)
    segmented = outline_of(Grain(), segmenter, document).document
    spans = [*segmented.spans, *findings_in(tagger, document).document.spans]
    return replace(
        segmented,
        annotation=Annotation.of(replace(span, id=f"T{number}") for number, span in enumerate(spans, 1)),
        standoff=None,
        metadata={**segmented.metadata, "model": f"{segmenter.name} and {tagger.name}"},
    )
