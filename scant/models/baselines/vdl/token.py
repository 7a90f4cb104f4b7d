"""Section 4.3 of the thesis: is a token inside or outside a visual span?"""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from scant.annotation import Annotation
from scant.errors import UsageError
from scant.metrics.classification import label_scores
from scant.models.baselines.crfsuite import Crf
from scant.models.baselines.features.analysis import AnalysedText, tagged, token_ranges
from scant.models.baselines.features.visualness import visualness
from scant.models.baselines.vdl.base import ClassifierSettings, Examples, ThesisModel
from scant.models.baselines.vdl.classifiers import Columns, Linear, Rows
from scant.models.resources import concreteness, nltk_corpus, require_baselines, spacy_pipeline
from scant.models.vdl_labels import TAGS, annotation_of, runs_inside, token_tags
from scant.text.layout import Layout
from scant.util.checks import require_choice

CRF_FILE = "weights.crfsuite"
COLUMNS_FILE = "features.json"
WIDEST_CONTEXT = 10


@dataclass(frozen=True)
class TokenSettings(ClassifierSettings):
    classifier: str = "crf"
    visualness: bool = True
    context: int = 1
    """How many words on each side give features."""

    def __post_init__(self) -> None:
        require_choice("classifier", self.classifier, ("crf", "svm", "bayes", "perceptron"))
        super().__post_init__()
        if not 0 <= self.context <= WIDEST_CONTEXT:
            raise UsageError(f"context must be from 0 to {WIDEST_CONTEXT} words, not {self.context}")


def token_features(analysed: AnalysedText, with_visualness: bool, context: int) -> list[Rows]:
    """The names of the features that are present, for each token of each sentence."""
    sentences: list[Rows] = []
    for words in analysed.cached(tagged):
        word_features = [
            [f"word={word.text.lower()}", f"pos={word.pos}"]
            + ([f"visual={visualness(word):d}"] if with_visualness else [])
            for word in words
        ]
        rows = []
        for at, word in enumerate(words):
            near = range(max(0, at - context), min(len(words), at + context + 1))
            row = ["bias", f"last3={word.text[-3:].lower()}", f"last2={word.text[-2:].lower()}"]
            row += [f"{other - at:+}:{feature}" for other in near for feature in word_features[other]]
            row += ["BOS"] * (at == 0) + ["EOS"] * (at == len(words) - 1)
            rows.append(list(map(sys.intern, row)))
        sentences.append(rows)
    return sentences


@dataclass(frozen=True)
class _TokenByToken:
    """A classifier that, unlike the CRF, does not see its neighbours' tags."""

    columns: Columns
    linear: Linear

    def tag(self, sentences: Sequence[Rows]) -> list[list[str]]:
        tags = iter(self.linear.predict(self.columns.matrix(list(chain(*sentences)))))
        return [list(islice(tags, len(rows))) for rows in sentences]


Fitted = Crf | _TokenByToken


class TokenClassifier(ThesisModel[TokenSettings, Fitted]):
    settings_type = TokenSettings

    def require_resources(self) -> None:
        require_baselines("pycrfsuite" if self.settings.classifier == "crf" else "sklearn")
        spacy_pipeline()
        if self.settings.visualness:
            concreteness()
            nltk_corpus("wordnet")

    def _features(self, analysed: AnalysedText) -> list[Rows]:
        return analysed.cached(token_features, self.settings.visualness, self.settings.context)

    def _pooled(self, examples: Examples) -> tuple[list[Rows], list[list[str]]]:
        return (
            [rows for example in examples for rows in example.picked(self._features(example.features))],
            [tags for example in examples for tags in example.picked(token_tags(example))],
        )

    def _trainer(self, examples: Examples) -> Callable[[float, bool], Fitted]:
        sentences, tags = self._pooled(examples)
        kind = self.settings.classifier
        if kind == "crf":
            return lambda penalty, _: Crf.fit(sentences, tags, c2=penalty)
        rows, labels = list(chain(*sentences)), list(chain(*tags))
        columns = Columns.fit(rows)
        matrix = columns.matrix(rows)
        return lambda penalty, balanced: _TokenByToken(
            columns, Linear.fit(kind, matrix, labels, self.seed, penalty, balanced)
        )

    def _dev_scorer(self, dev: Examples) -> Callable[[Fitted], float]:
        sentences, tags = self._pooled(dev)
        return lambda fitted: label_scores(chain(*tags), chain(*fitted.tag(sentences)))["f1_weighted"] or 0

    def annotate(self, layout: Layout, features: AnalysedText) -> Annotation:
        tags = self._fitted.tag(self._features(features)) if layout.sentences else []
        return annotation_of(layout.text, chain(*map(runs_inside, features.cached(token_ranges), tags)))

    def save_weights(self, folder: Path) -> None:
        if isinstance(self._fitted, Crf):
            (folder / CRF_FILE).write_bytes(self._fitted.weights)
        else:
            self._fitted.columns.save(folder / COLUMNS_FILE)
            self._fitted.linear.save(folder)

    def load_weights(self, folder: Path) -> None:
        if self.settings.classifier == "crf":
            self._fitted = Crf.load(folder / CRF_FILE, TAGS)
        else:
            columns = Columns.load(folder / COLUMNS_FILE)
            self._fitted = _TokenByToken(columns, Linear.load(folder, TAGS, len(columns.names)))
