"""Which of a corpus' documents and sentences a model learns from."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from scant.annotation import NO_ATTRIBUTES, Attributes
from scant.corpus.dataset import Corpus
from scant.document import Document
from scant.errors import ScantError, UsageError
from scant.labels.sentences import (
    WHOLLY_VDL,
    SentenceGrid,
    kept_class,
    project,
    segmentation_of,
    with_unknown_words,
)
from scant.models.base import LAYER_OF_TASK, Example, Features, Model, Task
from scant.models.vdl_labels import annotation_of, sentence_classes
from scant.schema import LOCATION, SDS, VDL, VISUAL_TYPES
from scant.text.offsets import Range
from scant.text.paragraphs import split_lines
from scant.util.checksums import sha256
from scant.util.files import File
from scant.util.messages import listed
from scant.util.output import StrPath

LAYERS = {"scenes": (SDS,), "setting": (LOCATION,), "vdl": VISUAL_TYPES}
Labelled = Example[None]
"""An example without features yet."""


@dataclass(frozen=True)
class Selection:
    """The thesis' ways to filter and extend VDL data. With none of them, every labelled sentence counts."""

    task: Task
    agreed: bool = False
    captions: StrPath | None = None
    captions_replace: bool = False

    def __post_init__(self) -> None:
        if self.task != "vdl" and (self.agreed or self.captions):
            raise UsageError("--agreed and --captions are for models of VDL")
        if self.captions_replace and not self.captions:
            raise UsageError("--captions-replace needs --captions FILE")

    def labelled(self, corpus: Corpus) -> list[Labelled]:
        """A document without the task's layer may only be unfinished, so it is left out."""
        if self.agreed:
            return list(_agreed(self._with_layer(corpus.by(None))))
        corpus.require_one_annotator("training")
        return [_whole(document) for document in self._with_layer(corpus)]

    def required(self, corpus: Corpus) -> list[Labelled]:
        if examples := self.labelled(corpus):
            return examples
        if self.agreed:
            raise ScantError(f"{corpus.name} has no VDL on which annotators agree; leave out --agreed")
        raise ScantError(f"{corpus.name} has no {LAYERS[self.task][0]} span to learn from")

    def _with_layer(self, corpus: Corpus) -> Iterator[Document]:
        return (document for document in corpus if LAYER_OF_TASK[self.task] in document.layers)

    def extra(self) -> list[Labelled]:
        """The captions, which are for training only."""
        return [] if self.captions is None else [_captions(Path(self.captions))]

    def training_examples(
        self, own: Iterable[Example[Features]], extra: Iterable[Example[Features]]
    ) -> list[Example[Features]]:
        """The corpus' own training examples, followed by the extra ones."""
        return [*(map(_without_wholly_visual, own) if self.captions_replace else own), *extra]

    def summary(self, corpus: Corpus) -> str:
        """Whose labels these are."""
        whose = "agreed" if self.agreed else corpus.annotator or "all"
        return whose + (
            "+captions-replace" if self.captions_replace else "+captions" if self.captions else ""
        )


def require_marked_words(name: str, model: Model[Any, Any], examples: Iterable[Example[Any]]) -> None:
    """A tagger would learn that every word of a partly visual sentence is visual."""
    tags_words = model.task == "vdl" and model.finds_spans
    if unknown := [one.document.id for one in examples if tags_words and with_unknown_words(one.document)]:
        raise ScantError(
            f"{name} learns which words are visual, and {listed(unknown, 3)} has only each sentence's class; "
            "mark the words of the partly visual sentences, or use vdl-sentence"
        )


def digest_of(examples: Iterable[Example[Any]]) -> str:
    """A checksum of all that a model can learn from these."""
    contents = [
        (one.document.layout.checksum, one.document.standoff, one.labels.sentences, list(one.chosen))
        for one in examples
    ]
    return sha256(json.dumps(contents).encode())


def corpus_digest(corpus: Corpus, examples: Iterable[Example[Any]]) -> str:
    return corpus.release.manifest.digest if corpus.release else digest_of(examples)


def _whole(document: Document) -> Labelled:
    labels = segmentation_of(document)
    return Example(document, labels, None, range(len(labels.sentences)))


def _without_wholly_visual(example: Example[Features]) -> Example[Features]:
    classes = sentence_classes(example)
    return replace(example, chosen=[number for number in example.chosen if classes[number] != WHOLLY_VDL])


def _agreed(documents: Iterable[Document]) -> Iterator[Labelled]:
    """Keep the sentences to which most annotators give one class: both of two, or three of five.

    Such a sentence has the spans of the first annotator in its majority.
    """
    copies = defaultdict(list)
    for document in documents:
        copies[document.id].append(_whole(document))
    for group in copies.values():
        votes = list(map(sentence_classes, group))
        pieces = list(map(_pieces_by_sentence, group))
        chosen, ranges = [], []
        for number, classes in enumerate(zip(*votes, strict=True)):
            [(winner, count)] = Counter(classes).most_common(1)
            if count > max(1, len(group) / 2):
                chosen.append(number)
                ranges += pieces[classes.index(winner)][number]
        if chosen:
            first = group[0]
            yield replace(_marked(first.document, first.labels.sentences, ranges), chosen=chosen)


def _pieces_by_sentence(example: Labelled) -> dict[int, list[tuple[Range, Attributes]]]:
    text = example.document.text
    grid = SentenceGrid(text, example.labels.sentences)
    found = defaultdict(list)
    for span in example.document.annotation.select(VDL):
        for start, end in span.pieces(text):
            first, last = grid.touched(start, end)
            for number in range(first, last + 1):
                piece = max(start, grid.starts[number]), min(end, grid.ends[number])
                found[number].append((piece, kept_class(span)))
    return found


def _captions(path: Path) -> Labelled:
    text = "\n".join(File.at(path).read_text().splitlines())
    if not (lines := list(split_lines(text))):
        raise ScantError(f"{path} is empty; write one caption a line")
    return _marked(Document(path.name, text), lines, [(line, NO_ATTRIBUTES) for line in lines])


def _marked(
    document: Document, sentences: Sequence[Range], pieces: Sequence[tuple[Range, Attributes]]
) -> Labelled:
    annotation = annotation_of(document.text, [where for where, _ in pieces], [kept for _, kept in pieces])
    document = Document(
        document.id, document.text, annotation, metadata=document.metadata, layout=document.layout
    )
    return Example(document, project(annotation, document.text, sentences), None, range(len(sentences)))
