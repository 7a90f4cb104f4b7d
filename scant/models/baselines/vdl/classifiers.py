"""scikit-learn's classifiers, reduced to arrays so that they can be saved without pickle."""

import json
import warnings
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from scant.models.weights import read_json, require_labels

Matrix = Any
"""A dense array, or a sparse matrix of scipy's."""
Rows = Sequence[Sequence[str]]
Idf = Annotated[float, msgspec.Meta(ge=1, le=100)]
"""One more than the logarithm of a ratio of sentence counts."""

WEIGHTS = "weights.npz"
NEIGHBOURS = 5


@dataclass(frozen=True)
class Columns:
    """The feature names that training saw, and for tf-idf their weights."""

    names: list[str]
    idf: list[float] | None = None

    @classmethod
    def fit(cls, rows: Rows, tfidf: bool = False) -> "Columns":
        from sklearn.feature_extraction.text import TfidfTransformer

        plain = cls(sorted({name for row in rows for name in row}) or [""])  # a matrix needs a column
        return cls(plain.names, TfidfTransformer().fit(plain.matrix(rows)).idf_.tolist()) if tfidf else plain

    @cached_property
    def _counter(self) -> Any:
        from sklearn.feature_extraction.text import CountVectorizer

        return CountVectorizer(analyzer=list, vocabulary=self.names, dtype=np.float64)

    def matrix(self, rows: Rows) -> Matrix:
        from sklearn.preprocessing import normalize

        counts = self._counter.transform(rows)
        return counts if self.idf is None else normalize(counts.multiply(self.idf).tocsr())

    def save(self, path: Path) -> None:
        path.write_text(json.dumps([self.names, self.idf]), "utf-8")

    @classmethod
    def load(cls, path: Path, tfidf: bool = False) -> "Columns":
        names, idf = read_json(path, tuple[list[str], list[Idf] | None])
        if not names or names != sorted(set(names)):
            raise ValueError(f"{path.name} does not list each feature once, in order")
        if (None if idf is None else len(idf)) != (len(names) if tfidf else None):
            raise ValueError(f"{path.name} has the wrong number of weights")
        return cls(names, idf)


@dataclass(frozen=True)
class Linear:
    """The SVM, Bayes and the perceptron all pick the class with the highest linear score."""

    classes: NDArray[Any]
    weights: NDArray[np.float64]
    bias: NDArray[np.float64]

    @classmethod
    def fit(
        cls,
        kind: str,
        matrix: Matrix,
        labels: Sequence[Any],
        seed: int,
        penalty: float,
        balanced: bool = False,
    ) -> "Linear":
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.linear_model import Perceptron
        from sklearn.naive_bayes import MultinomialNB
        from sklearn.svm import LinearSVC

        if len(classes := np.unique(labels)) == 1:
            return cls(classes, np.zeros((1, matrix.shape[1])), np.zeros(1))
        if kind == "bayes":
            bayes = MultinomialNB(alpha=penalty, fit_prior=not balanced).fit(matrix, labels)
            return cls(classes, bayes.feature_log_prob_, bayes.class_log_prior_)
        shared = {"class_weight": "balanced" if balanced else None, "random_state": seed}
        classifier = LinearSVC(C=1 / penalty, dual=False, **shared) if kind == "svm" else Perceptron(**shared)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # it names options that users here lack
            classifier.fit(matrix, labels)
        weights, bias = classifier.coef_, classifier.intercept_
        if len(classes) == 2:  # scikit-learn keeps one score, for the second class
            weights, bias = np.vstack([-weights, weights]), np.hstack([-bias, bias])
        return cls(classes, weights, bias)

    def predict(self, matrix: Matrix) -> list[Any]:
        return list(self.classes[np.argmax(matrix @ self.weights.T + self.bias, axis=1)].tolist())

    def save(self, folder: Path) -> None:
        np.savez_compressed(folder / WEIGHTS, classes=self.classes, weights=self.weights, bias=self.bias)

    @classmethod
    def load(cls, folder: Path, known: Collection[Any], width: int) -> "Linear":
        classes, weights, bias = _arrays(folder, ("classes", "weights", "bias"))
        require_labels(classes.tolist(), known)
        _require_shape(weights, len(np.unique(classes)), width)
        _require_shape(bias, len(classes))
        if not all(part.dtype.kind == "f" and np.isfinite(part).all() for part in (weights, bias)):
            raise ValueError(f"{WEIGHTS} has a weight that is not a finite number")
        return cls(classes, weights, bias)


class Neighbours:
    """The five nearest training sentences vote, each by the inverse of its Euclidean distance."""

    def __init__(self, matrix: Matrix, labels: Sequence[Any]) -> None:
        from sklearn.neighbors import KNeighborsClassifier

        self._matrix, self._labels = matrix, labels
        self._voter = KNeighborsClassifier(
            min(NEIGHBOURS, len(labels)), weights="distance", algorithm="brute"
        )
        self._voter.fit(matrix, labels)

    def predict(self, matrix: Matrix) -> list[Any]:
        return list(self._voter.predict(matrix).tolist())

    def save(self, folder: Path) -> None:
        if isinstance(self._matrix, np.ndarray):
            parts: dict[str, Any] = {"dense": self._matrix}
        else:
            parts = {name: getattr(self._matrix, name) for name in _SPARSE_PARTS}
        np.savez_compressed(folder / WEIGHTS, labels=self._labels, **parts)

    @classmethod
    def load(cls, folder: Path, known: Collection[Any], width: int, sparse: bool) -> "Neighbours":
        from scipy.sparse import csr_matrix

        labels, *parts = _arrays(folder, ("labels", *(_SPARSE_PARTS if sparse else ["dense"])))
        matrix: Matrix = parts[0]
        if sparse:
            matrix = csr_matrix(tuple(parts[:3]), shape=tuple(parts[3]))
            matrix.check_format()
        require_labels(labels.tolist(), known)
        _require_shape(matrix, len(labels), width)
        return cls(matrix, labels.tolist())


_SPARSE_PARTS = ("data", "indices", "indptr", "shape")


def _arrays(folder: Path, names: Iterable[str]) -> list[NDArray[Any]]:
    with np.load(folder / WEIGHTS, allow_pickle=False) as arrays:
        return [arrays[name] for name in names]


def _require_shape(matrix: Matrix, *shape: int) -> None:
    if matrix.shape != shape:
        raise ValueError(f"{WEIGHTS} has an array of shape {matrix.shape}, not {shape}")
