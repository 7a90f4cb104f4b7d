"""The `.ann` files that annotators start from: empty, or the models' predictions to correct."""

from collections.abc import Iterable, Mapping, Sequence

from scant.brat.notes import has_predictions
from scant.corpus.dataset import Corpus
from scant.document import Document
from scant.pipeline.runner import Pipeline
from scant.schema import LAYERS, SEGMENT_LAYER
from scant.util.files import File
from scant.util.messages import counted, listed
from scant.util.output import StrPath


def predicted_starts(
    texts: Mapping[str, str],
    existing: Sequence[File],
    model: StrPath | None,
    layers: Sequence[str],
    jobs: int | None,
) -> tuple[dict[str, str], list[str]]:
    """Each new `.ann`'s content, given its text, and notes. Copies of a text share one prediction."""
    from scant.models.cache import ModelSource
    from scant.pipeline.completion import AddMissingLayers
    from scant.pipeline.steps import EVERY_CUT, SHIPPED_SEGMENTER, FindScenes

    source = ModelSource.of("scenes", model or SHIPPED_SEGMENTER)
    name = source.load().name
    first_path = {text: path for path, text in sorted(texts.items(), reverse=True)}
    corpus = Corpus.of(Document(path.removesuffix(".ann"), text) for text, path in first_path.items())
    step = AddMissingLayers(FindScenes(source, EVERY_CUT), layers=tuple(layers))
    predicted, found = {}, set[str]()
    for _, document in Pipeline(corpus, [step], jobs).documents():
        predicted[document.text] = document.standoff
        found |= document.layers
    others = [layer for layer in LAYERS if layer in found - {SEGMENT_LAYER} and layer in layers]
    kinds = [f"scenes predicted by {name}"] * (SEGMENT_LAYER in found)
    kinds += [f"predicted {listed(others)}"] * bool(others)

    notes = []
    if texts:
        notes.append(
            f"{counted(len(texts), 'new annotation')} with {', and '.join(kinds)}; texts and annotators "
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
    if texts and any(has_predictions(file.read()) for file in existing):
        notes.append(
            f"{counted(len(texts), 'new annotation')} left empty, though others here started from "
            "predictions; for the same start, delete the new .ann files and run this with --pre-annotate"
        )
    return dict.fromkeys(texts, ""), notes
