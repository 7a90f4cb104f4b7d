"""The columns of the thesis' Table 6.2, for any number of classes. They equal scikit-learn's."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from statistics import fmean
from typing import NamedTuple, TypeVar

from scant.metrics.averages import Fraction

Label = TypeVar("Label", bound=Hashable)
Confusion = Mapping[tuple[Label, Label], int]
"""How many items have each (gold, predicted) pair of labels."""

HEADINGS = {
    "accuracy": "Acc",
    "balanced_accuracy": "Balanced Acc",
    "precision_weighted": "P(W)",
    "recall_weighted": "R(W)",
    "f1_weighted": "F1(W)",
    "precision_macro": "P(M)",
    "recall_macro": "R(M)",
    "f1_macro": "F1(M)",
}
"""The averages' names in the thesis. `f1_class_LABEL` follows them, for each class."""

BINARY_HEADINGS = HEADINGS | {"f1_class_0": "F1 class 0", "f1_class_1": "F1 class 1"}


class Retrieval(NamedTuple):
    precision: float | None = None
    recall: float | None = None
    f1: float | None = None


def retrieval(matches: int, gold: int, predicted: int) -> Retrieval:
    """Undefined only when both sides have nothing, so that finding nothing scores 0 and stays in a mean."""
    if not gold + predicted:
        return Retrieval()
    return Retrieval(matches / (predicted or 1), matches / (gold or 1), 2 * matches / (gold + predicted))


class Matches(NamedTuple):
    """How many items both sides have, and how many each has."""

    both: int = 0
    gold: int = 0
    predicted: int = 0

    @classmethod
    def total(cls, parts: Iterable["Matches"]) -> "Matches":
        return cls(*map(sum, zip(*parts, strict=True)))

    @property
    def f1_fraction(self) -> Fraction:
        return 2 * self.both, self.gold + self.predicted

    def scores(self, prefix: str = "") -> dict[str, float | None]:
        return {prefix + name: value for name, value in retrieval(*self)._asdict().items()}


def confusion(gold: Iterable[Label], predicted: Iterable[Label]) -> Counter[tuple[Label, Label]]:
    return Counter(zip(gold, predicted, strict=True))


def pooled(parts: Iterable[Mapping[Label, int]]) -> Counter[Label]:
    """The counts of several documents or folds together."""
    counts: Counter[Label] = Counter()
    for part in parts:
        counts.update(part)
    return counts


def margins(counts: Confusion[Label]) -> tuple[Counter[Label], Counter[Label]]:
    """How often each side gave each label."""
    rows: Counter[Label] = Counter()
    columns: Counter[Label] = Counter()
    for (row, column), count in counts.items():
        rows[row] += count
        columns[column] += count
    return +rows, +columns


def label_scores(
    gold: Iterable[Label], predicted: Iterable[Label], classes: Iterable[Label] = ()
) -> dict[str, float | None]:
    """`confusion_scores` for two lists of labels."""
    return confusion_scores(confusion(gold, predicted), classes)


def confusion_scores(counts: Confusion[Label], classes: Iterable[Label] = ()) -> dict[str, float | None]:
    """The averages in `HEADINGS`, over the classes that occur, and then each class's F1.

    Those named in `classes` come first, and have their key even where neither side uses them.
    """
    gold, predicted = margins(counts)
    by_class = {
        label: retrieval(counts.get((label, label), 0), gold[label], predicted[label])
        for label in (*classes, *sorted(gold | predicted, key=str))
    }
    scores: dict[str, float | None] = dict.fromkeys(HEADINGS)
    if items := gold.total():
        for name in Retrieval._fields:
            values = {label: getattr(by_class[label], name) for label in gold | predicted}
            scores[f"{name}_weighted"] = sum(values[label] * gold[label] for label in gold) / items
            scores[f"{name}_macro"] = fmean(values.values())
        scores["accuracy"] = sum(counts.get((label, label), 0) for label in gold) / items
        scores["balanced_accuracy"] = fmean(counts.get((label, label), 0) / gold[label] for label in gold)
    return scores | {f"f1_class_{label}": one.f1 for label, one in by_class.items()}
