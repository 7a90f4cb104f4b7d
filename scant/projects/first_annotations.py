"""The `.ann` files that annotators start from: empty, or a model's scenes to correct."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from scant.brat import standoff_of
from scant.brat.origin import origins
from scant.corpus.dataset import Corpus
from scant.document import Document
from scant.util.files import File
from scant.util.messages import counted
from scant.util.output import StrPath


def predicted_starts(
    texts: Mapping[str, str], existing: Sequence[File], model: StrPath | None, jobs: int | None
) -> tuple[dict[str, str], list[str]]:
    """Each new `.ann`'s content, given its text, and notes. Copies of a text share one prediction."""
    from scant.models.cache import model_for
    from scant.pipeline.library import COST
    from scant.pipeline.outline import SHIPPED_SEGMENTER

    model = model or SHIPPED_SEGMENTER
    name = model_for("scenes", model).name
    distinct = list(dict.fromkeys(texts.values()))
    corpus = Corpus.of(Document("text", text) for text in distinct)
    predicted = dict(zip(distinct, corpus.map(partial(_predict, model), jobs, COST), strict=True))
    notes = []
    if texts:
        notes.append(
            f"{counted(len(texts), 'new annotation')} with scenes predicted by {name}; texts and annotators "
            "added later start empty unless you pass --pre-annotate again"
        )
    if existing:
        notes.append(
            f"kept {counted(len(existing), 'existing annotation')}, empty or not; "
            "to start one from predictions, delete its .ann and run this again"
        )
    return {path: predicted[text] for path, text in texts.items()}, notes


def empty_starts(texts: Mapping[str, str], existing: Iterable[File]) -> tuple[dict[str, str], list[str]]:
    notes = []
    if texts and any(origins(file.read().decode(errors="replace")) for file in existing):
        notes.append(
            f"{counted(len(texts), 'new annotation')} left empty, though others here started from "
            "predictions; for the same start, delete the new .ann files and run this with --pre-annotate"
        )
    return dict.fromkeys(texts, ""), notes


def _predict(model: StrPath, document: Document) -> str:
    from scant.pipeline.outline import segment

    return standoff_of(segment(document.text, model).document)
