"""TextTiling (Hearst, 1997), over sentences: cut where the words on the two sides have least in common."""

from collections.abc import Sequence
from typing import Any, ClassVar, Literal, get_args

import numpy as np

from scant.models.base import Example
from scant.models.baselines.features.analysis import AnalysedText, AnalysisFeaturizer
from scant.models.decoding import Doubles, best_f1
from scant.models.resources import require_baselines
from scant.models.scene_model import SceneModel, SceneSettings, Scored
from scant.models.weights import Proportion

Block = Literal[3, 5, 10, 20]
"""The numbers of sentences on each side of a gap that training chooses from."""


class TextTiling(AnalysisFeaturizer, SceneModel[SceneSettings, AnalysedText]):
    settings_type = SceneSettings
    saved_numbers: ClassVar = {"threshold": Proportion, "block": Block}
    block = 10

    def require_resources(self) -> None:
        require_baselines("sklearn")

    def fit_scorer(
        self, examples: Sequence[Example[AnalysedText]], dev: Sequence[Example[AnalysedText]]
    ) -> None:
        """Nothing else is fitted, so without dev documents it chooses on the training ones."""

        def f1(block: int) -> float:
            self.block = block
            return best_f1(*self.pooled(dev or examples))

        if self.settings.tune:
            self.block = max(get_args(Block), key=f1)
            self.choose_threshold(dev or examples)

    def score(self, features: AnalysedText) -> Scored:
        return Scored(features.cached(_gap_depths, self.block))


def _word_counts(analysed: AnalysedText) -> Any:
    from sklearn.feature_extraction.text import HashingVectorizer

    counter = HashingVectorizer(n_features=2**16, stop_words="english", alternate_sign=False, norm=None)
    return counter.transform(analysed.text[start:end] for start, end in analysed.sentences)


def _gap_depths(analysed: AnalysedText, block: int) -> Doubles:
    """The depth of the gap before each sentence, between blocks of this many sentences."""
    from scipy.sparse import diags
    from sklearn.preprocessing import normalize

    if (size := len(analysed.sentences)) < 2:
        return np.zeros(size)

    def sums(steps: range) -> Any:
        offsets = [step for step in steps if abs(step) < size]
        band = diags(np.ones(len(offsets)), offsets, (size, size), format="csr")
        return normalize(band @ analysed.cached(_word_counts), copy=False)

    cosines = np.asarray(sums(range(-block, 0)).multiply(sums(range(block))).sum(axis=1)).ravel()
    return np.append(0, valley_depths(cosines[1:]))


def valley_depths(cosines: Doubles) -> Doubles:
    """After smoothing, how far each valley lies below the mean of the peaks beside it. Elsewhere 0."""
    smooth = np.convolve(np.pad(cosines, 1, mode="edge"), np.full(3, 1 / 3), mode="valid")
    steps = np.flatnonzero(np.diff(smooth))
    falls = smooth[steps + 1] < smooth[steps]
    valleys = ((steps[:-1] + 1 + steps[1:]) // 2)[falls[:-1] & ~falls[1:]]  # of a flat bottom, the middle
    depths = np.zeros(len(smooth))
    depths[valleys] = (_rise(smooth) + _rise(smooth[::-1])[::-1])[valleys] / 2
    return depths


def _rise(values: Doubles) -> Doubles:
    """How much one climbs from each value, going left until the values fall."""
    tops = np.where(np.diff(values, prepend=-np.inf) > 0, np.arange(len(values)), 0)
    return values[np.maximum.accumulate(tops)] - values
