"""From the network's probabilities to spans, with thresholds chosen on held-out labels."""

from collections import Counter
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from scant.labels.sentences import NOT_VDL, PARTLY_VDL, WHOLLY_VDL
from scant.metrics.classification import confusion, confusion_scores
from scant.models.wordpieces import Floats, Integers, SentenceTokens
from scant.text.offsets import Range
from scant.text.tokens import WORD_CHARACTER

_MIN_WORDS = 2


class Thresholds(NamedTuple):
    token: float = 0.5
    """The probability from which a token is marked, in a sentence that passes `some`."""
    some: float = 0.5
    """The probability from which a sentence holds any VDL."""
    whole: float = 0.4
    """The probability from which all of a sentence is marked."""


class TokenPredictions:
    """The network's outputs for one text."""

    def __init__(self, tokens: SentenceTokens, outputs: Floats) -> None:
        self.token_probabilities = outputs[:, 0]
        self.sentence_of = np.repeat(np.arange(len(tokens.lengths)), tokens.lengths)
        self.class_probabilities = np.zeros((len(tokens.lengths), 3))
        """For each sentence and class, the mean over the sentence's tokens."""
        np.add.at(self.class_probabilities, self.sentence_of, outputs[:, 1:])
        self.class_probabilities /= np.maximum(tokens.lengths, 1)[:, None]
        self._is_word = np.array([bool(WORD_CHARACTER.search(word)) for word in tokens.words], dtype=bool)

    def runs(self, thresholds: Thresholds) -> list[Range]:
        """The spans, in token numbers. Each lies in one sentence, and starts and ends with a word."""
        some = 1 - self.class_probabilities[:, NOT_VDL] >= thresholds.some
        whole = self.class_probabilities[:, WHOLLY_VDL] >= thresholds.whole
        marked = whole[self.sentence_of] | some[self.sentence_of] & (
            self.token_probabilities >= thresholds.token
        )
        # Marked tokens share a number until an unmarked one or the end of a sentence comes between them.
        words = np.flatnonzero(marked & self._is_word)
        numbers = (np.cumsum(~marked) + self.sentence_of)[words]
        runs = np.split(words, np.flatnonzero(np.diff(numbers)) + 1)
        return [(int(run[0]), int(run[-1]) + 1) for run in runs if len(run) >= _MIN_WORDS]

    def labels(self, thresholds: Thresholds) -> tuple[Integers, Integers]:
        """The spans as labels: 0 or 1 for each token, and a class for each sentence."""
        inside = np.zeros(len(self.token_probabilities), np.int64)
        for first, beyond in self.runs(thresholds):
            inside[first:beyond] = 1
        marked, words = (
            np.bincount(self.sentence_of, weights, len(self.class_probabilities))
            for weights in (inside * self._is_word, self._is_word)
        )
        return inside, np.select([marked == 0, marked == words], [NOT_VDL, WHOLLY_VDL], PARTLY_VDL)


def choose_thresholds(held_out: Sequence[tuple[TokenPredictions, Floats]]) -> Thresholds:
    """`held_out` has each dev text's predictions and targets."""

    def dev_score(thresholds: Thresholds) -> float:
        tokens: Counter[tuple[int, int]] = Counter()
        sentences: Counter[tuple[int, int]] = Counter()
        for predictions, targets in held_out:
            inside, classes = predictions.labels(thresholds)
            known = np.flatnonzero(~np.isnan(targets[:, 0]))
            numbers, firsts = np.unique(predictions.sentence_of[known], return_index=True)
            tokens += confusion(targets[known, 0].astype(int).tolist(), inside[known].tolist())
            sentences += confusion(targets[known[firsts], 1:].argmax(1).tolist(), classes[numbers].tolist())
        by_token, by_sentence = confusion_scores(tokens), confusion_scores(sentences)
        # Balanced accuracy alone would inflate the rare classes, and with them every summary.
        scores = by_token["f1_weighted"], by_sentence["balanced_accuracy"], by_sentence["f1_macro"]
        return sum(score or 0 for score in scores)

    grid = product((0.5, 0.4, 0.6), (0.5, 0.4, 0.6, 0.3), (0.4, 0.3, 0.5, 0.2))
    return max(map(Thresholds._make, grid), key=dev_score)
