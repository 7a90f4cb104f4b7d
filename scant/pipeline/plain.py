"""Plain texts as documents that hold the shipped models' scenes and VDL together."""

import warnings
from collections.abc import Iterable
from dataclasses import replace

from scant.corpus.texts import PlainText, find_texts
from scant.document import Annotation, Document
from scant.errors import ScantError, ScantWarning
from scant.models.cache import model_for
from scant.pipeline.findings import SHIPPED_TAGGER, findings_in
from scant.pipeline.library import COST
from scant.pipeline.outline import SHIPPED_SEGMENTER, Grain, outline_of
from scant.util import parallel
from scant.util.files import UnreadableError
from scant.util.output import StrPath


def predict_texts(paths: Iterable[StrPath], skip_invalid: bool, jobs: int | None) -> list[Document]:
    outcomes = list(parallel.run(_attempt, find_texts(paths), jobs, cost=2 * COST, doing="texts"))
    documents = [outcome for outcome in outcomes if isinstance(outcome, Document)]
    failures = [outcome for outcome in outcomes if isinstance(outcome, str)]
    if failures and not (skip_invalid and documents):
        raise ScantError("\n".join(failures))
    for failure in failures:
        warnings.warn(f"skipped {failure}", ScantWarning, stacklevel=2)
    return documents


def _attempt(text: PlainText) -> Document | str:
    try:
        return _with_both_layers(text.document())
    except UnreadableError as error:
        return str(error)


def _with_both_layers(document: Document) -> Document:
    segmenter, tagger = model_for("scenes", SHIPPED_SEGMENTER), model_for("vdl", SHIPPED_TAGGER)
    segmented = outline_of(Grain(), segmenter, document).document
    spans = [*segmented.spans, *findings_in(tagger, document).document.spans]
    return replace(
        segmented,
        annotation=Annotation.of(replace(span, id=f"T{number}") for number, span in enumerate(spans, 1)),
        standoff=None,
        metadata={**segmented.metadata, "model": f"{segmenter.name} and {tagger.name}"},
    )
