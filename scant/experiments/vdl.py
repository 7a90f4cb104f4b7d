"""Tables 4.2 and 4.4 of the thesis. Any VDL model can enter either, and is scored through its spans."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, ClassVar

from scant.experiments.design import Design, Observation, Row
from scant.labels.sentences import with_unknown_words
from scant.labels.tokens import OUTSIDE
from scant.metrics.averages import Scores
from scant.metrics.classification import confusion_scores
from scant.models.base import Example
from scant.models.baselines.features.representations import REPRESENTATIONS
from scant.models.examples import Labelled
from scant.models.registry import AnyModel
from scant.models.vdl_labels import INSIDE, sentence_classes, sentence_confusion, token_confusion
from scant.util.tables import Cell, Table

LABELS: dict[str, Sequence[Any]] = {"sentence": (0, 1, 2), "token": (INSIDE, OUTSIDE)}
CLASSIFIERS = {"kNN": "knn", "SVM": "svm", "MNB": "bayes"}
VARIATIONS = [name for name in REPRESENTATIONS if name.startswith("wordnet-")]
_FEW_ROWS = 8


class _VdlExperiment(Design):
    task = "vdl"
    baselines = ("majority",)

    def classes(self, example: Labelled) -> Sequence[int]:
        return sentence_classes(example)

    def observe(self, model: AnyModel, examples: Sequence[Example[Any]]) -> Observation:
        """A confusion matrix for each unit, with a row for each gold label."""
        counts: dict[str, Counter[Any]] = {"sentence": Counter(), "token": Counter()}
        by_token = model.finds_spans and not any(with_unknown_words(one.document) for one in examples)
        for example in examples:
            predicted = model.annotate(example.layout, example.features)
            counts["sentence"] += sentence_confusion(example, predicted)
            if by_token:
                counts["token"] += token_confusion(example, predicted)
        return {
            unit: [[counts[unit][gold, guess] for guess in labels] for gold in labels]
            for unit, labels in LABELS.items()
        }

    def score(self, observation: Observation) -> Scores:
        return {
            f"{unit}_{name}": value
            for unit, labels in LABELS.items()
            for name, value in confusion_scores(_counts(unit, [observation]), labels).items()
        }


class SentenceExperiment(_VdlExperiment):
    models: ClassVar = {
        "majority": "vdl-majority:unit=sentence",
        **{
            f"{label}/{name}": f"vdl-sentence:classifier={classifier}:representation={name}"
            for name, representation in REPRESENTATIONS.items()
            for label, classifier in CLASSIFIERS.items()
            if not (classifier == "bayes" and representation.embedding)
        },
    }

    def summary(self, rows: Sequence[Row], scope: str, thesis: bool) -> list[Table]:
        """Many rows are easier to read as the thesis' grid."""
        if len(rows) <= _FEW_ROWS and not thesis:
            return [self._scores(rows, scope)]
        others = [row for row in rows if row.model not in self.models]
        grids = self._grids(rows, scope)
        return [*grids, *([self._scores(others if grids else rows, scope)] if others or not grids else [])]

    def tables(self, rows: Sequence[Row], scope: str) -> list[Table]:
        confusions = _confusions("sentence", "0 is not VDL, 1 wholly and 2 partly.", rows, scope)
        return [*self._grids(rows, scope), self._scores(rows, scope), confusions]

    def _grids(self, rows: Sequence[Row], scope: str) -> list[Table]:
        main = [name for name in REPRESENTATIONS if name not in VARIATIONS]
        return [
            *_grid(f"Balanced accuracy, as in Table 4.2: {scope}", main, rows),
            *_grid(f"Balanced accuracy of the other uses of WordNet: {scope}", VARIATIONS, rows),
        ]

    def _scores(self, rows: Sequence[Row], scope: str) -> Table:
        columns = {
            "balanced accuracy": "sentence_balanced_accuracy",
            "accuracy": "sentence_accuracy",
            "macro precision": "sentence_precision_macro",
            "macro F1": "sentence_f1_macro",
        }
        return _scores(f"VDL sentences: {scope}", columns, rows)


class TokenExperiment(_VdlExperiment):
    models: ClassVar = {
        "majority": "vdl-majority",
        "CRF-all": "vdl-token",
        "CRF-NoVisual": "vdl-token:visualness=false",
        "CRF-ExtContext": "vdl-token:context=2",
        "SVM": "vdl-token:classifier=svm",
        "MNB": "vdl-token:classifier=bayes",
        "PER": "vdl-token:classifier=perceptron",
    }

    def summary(self, rows: Sequence[Row], scope: str, thesis: bool) -> list[Table]:
        return self.tables(rows, scope)[:1]

    def tables(self, rows: Sequence[Row], scope: str) -> list[Table]:
        columns = {
            "precision": "token_precision_weighted",
            "recall": "token_recall_weighted",
            "F1": "token_f1_weighted",
            "F1 of VDL": f"token_f1_class_{INSIDE}",
            "sentence BA": "sentence_balanced_accuracy",
        }
        notes = ["Precision, recall and F1 are weighted over I and O. BA is balanced accuracy."]
        with_spans = [row for row in rows if row.mean["token_accuracy"] is not None]
        if len(with_spans) < len(rows):
            notes.append("A model of whole sentences has no token scores.")
        return [
            _scores(f"VDL tokens, as in Table 4.4: {scope}", columns, rows, notes),
            _confusions("token", "I is inside a VDL span, and O outside.", with_spans, scope),
        ]


def _counts(unit: str, observations: Sequence[Observation]) -> dict[tuple[Any, Any], int]:
    numbered = list(enumerate(LABELS[unit]))
    return {
        (gold, guess): sum(observation[unit][row][column] for observation in observations)
        for (row, gold), (column, guess) in product(numbered, numbered)
    }


def _grid(title: str, names: Sequence[str], rows: Sequence[Row]) -> list[Table]:
    """Classifiers down and representations across, if any of these was run."""
    scores = {row.model: row.mean["sentence_balanced_accuracy"] for row in rows}
    names = [name for name in names if any(f"{label}/{name}" in scores for label in CLASSIFIERS)]
    body: list[list[Cell]] = [
        [label, *(scores.get(f"{label}/{name}") for name in names)] for label in CLASSIFIERS
    ]
    notes = [f"The majority class scores {scores['majority']:.3f}. MNB cannot take embeddings."]
    return [Table(title, ["model", *names], body, notes, digits=3)] if names else []


def _scores(title: str, columns: Mapping[str, str], rows: Sequence[Row], notes: Sequence[str] = ()) -> Table:
    head = ["model", *columns]
    body: list[list[Cell]] = [[row.model, *map(row.mean.get, columns.values())] for row in rows]
    if any(row.tuned for row in rows):
        head.append("chosen on dev")
        for line, row in zip(body, rows, strict=True):
            line.append(" ".join(f"{key}={value}" for key, value in row.tuned.items()))
    return Table(title, head, body, notes, digits=3)


def _confusions(unit: str, legend: str, rows: Sequence[Row], scope: str) -> Table:
    head = ["model", *(f"{gold} as {guess}" for gold, guess in product(LABELS[unit], repeat=2))]
    body: list[list[Cell]] = [[row.model, *_counts(unit, row.observations).values()] for row in rows]
    return Table(f"Confusion of {unit}s, gold as predicted: {scope}", head, body, [legend])
