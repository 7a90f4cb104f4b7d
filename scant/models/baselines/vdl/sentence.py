"""Sections 2.2 and 4.2 of the thesis: is a sentence not, wholly or partly visual?"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from scant.annotation import Annotation
from scant.errors import UsageError
from scant.metrics.classification import label_scores
from scant.models.baselines.features.analysis import AnalysedText
from scant.models.baselines.features.representations import (
    REPRESENTATIONS,
    explicit_features,
    mean_vectors,
    terms,
)
from scant.models.baselines.vdl.base import ClassifierSettings, Examples, ThesisModel
from scant.models.baselines.vdl.classifiers import Columns, Linear, Matrix, Neighbours
from scant.models.resources import nltk_corpus, require_baselines, spacy_pipeline
from scant.models.vdl_labels import CLASSES, annotation_of_classes, sentence_classes
from scant.text.layout import Layout
from scant.util.checks import require_choice

Fitted = Linear | Neighbours
Blocks = dict[str, list[Any]]
"""For `explicit`, `tfidf` and `embedding`, as far as they are used, an item for each sentence."""


@dataclass(frozen=True)
class SentenceSettings(ClassifierSettings):
    representation: str = "embedding+tfidf"

    def __post_init__(self) -> None:
        require_choice("representation", self.representation, REPRESENTATIONS)
        require_choice("classifier", self.classifier, ("knn", "svm", "bayes"))
        super().__post_init__()
        if self.classifier == "bayes" and REPRESENTATIONS[self.representation].embedding:
            raise UsageError("bayes cannot take the negative values of embeddings; set representation=tfidf")


class SentenceClassifier(ThesisModel[SentenceSettings, Fitted]):
    settings_type = SentenceSettings
    _columns: dict[str, Columns]

    @property
    def finds_spans(self) -> bool:
        return False

    def require_resources(self) -> None:
        require_baselines("sklearn")
        name = self.settings.representation
        if name != "tfidf":
            spacy_pipeline()
        if REPRESENTATIONS[name].explicit:
            nltk_corpus("verbnet" if name == "verbnet" else "wordnet")

    def _blocks(self, analysed: AnalysedText) -> Blocks:
        explicit, tfidf, embedding = REPRESENTATIONS[self.settings.representation]
        blocks: Blocks = {}
        if explicit:
            blocks["explicit"] = analysed.cached(explicit_features, explicit)
        if tfidf:
            blocks["tfidf"] = analysed.cached(terms)
        if embedding:
            blocks["embedding"] = list(analysed.cached(mean_vectors))
        return blocks

    def _pooled(self, examples: Examples) -> tuple[Blocks, list[int]]:
        blocks: Blocks = {}
        for example in examples:
            for name, items in self._blocks(example.features).items():
                blocks.setdefault(name, []).extend(example.picked(items))
        return blocks, [label for example in examples for label in example.picked(sentence_classes(example))]

    def _matrix(self, blocks: Blocks) -> Matrix:
        from scipy.sparse import csr_matrix, hstack

        parts = [columns.matrix(blocks[name]) for name, columns in self._columns.items()]
        if "embedding" in blocks:
            vectors = np.array(blocks["embedding"])
            if not parts:
                return vectors
            parts.append(csr_matrix(vectors))
        return hstack(parts, format="csr")

    def _trainer(self, examples: Examples) -> Callable[[float, bool], Fitted]:
        blocks, labels = self._pooled(examples)
        self._columns = {
            name: Columns.fit(blocks[name], tfidf=name == "tfidf") for name in self._named_blocks()
        }
        matrix, kind = self._matrix(blocks), self.settings.classifier
        if kind == "knn":
            # A sentence without terms lies at the origin of tf-idf, nearer to most than any true neighbour.
            kept = [at for at, row in enumerate(blocks.get("tfidf", [])) if row] or list(range(len(labels)))
            return lambda *_: Neighbours(matrix[kept], [labels[at] for at in kept])
        return lambda penalty, balanced: Linear.fit(kind, matrix, labels, self.seed, penalty, balanced)

    def _named_blocks(self) -> list[str]:
        representation = REPRESENTATIONS[self.settings.representation]
        return [name for name in ("explicit", "tfidf") if getattr(representation, name)]

    def _dev_scorer(self, dev: Examples) -> Callable[[Fitted], float]:
        blocks, labels = self._pooled(dev)
        matrix = self._matrix(blocks)
        return lambda fitted: label_scores(labels, fitted.predict(matrix))["balanced_accuracy"] or 0

    def annotate(self, layout: Layout, features: AnalysedText) -> Annotation:
        classes = self._fitted.predict(self._matrix(self._blocks(features))) if layout.sentences else []
        return annotation_of_classes(layout.text, layout.sentences, classes)

    def save_weights(self, folder: Path) -> None:
        self._fitted.save(folder)
        for name, columns in self._columns.items():
            columns.save(folder / f"{name}.json")

    def load_weights(self, folder: Path) -> None:
        self._columns = {
            name: Columns.load(folder / f"{name}.json", tfidf=name == "tfidf")
            for name in self._named_blocks()
        }
        width = sum(len(columns.names) for columns in self._columns.values())
        if REPRESENTATIONS[self.settings.representation].embedding:
            width += spacy_pipeline().vocab.vectors_length
        if self.settings.classifier == "knn":
            self._fitted = Neighbours.load(folder, CLASSES, width, sparse=bool(self._columns))
        else:
            self._fitted = Linear.load(folder, CLASSES, width)
