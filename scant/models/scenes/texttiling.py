"""TextTiling (Hearst, 1997), over sentences: cut where the words on the two sides have least in common."""

from collections.abc import Sequence

import numpy as np

from scant.document import Range
from scant.models.base import Example
from scant.models.decoding import Floats, best_f1
from scant.models.features.resources import require_baselines
from scant.models.scenes.base import SceneModel, SceneSettings, Scored

BLOCKS = (3, 5, 10, 20)
"""The numbers of sentences on each side of a gap that training chooses from."""

Depths = dict[int, Floats]
"""Each gap's depth, by the size of the blocks."""


class TextTiling(SceneModel[SceneSettings, Depths]):
    settings_type = SceneSettings
    learnt = ("threshold", "block")
    block = 10

    def require_resources(self) -> None:
        require_baselines("sklearn")

    def describe(self, text: str, sentences: Sequence[Range]) -> Depths:
        if len(sentences) < 2:
            return dict.fromkeys(BLOCKS, np.zeros(len(sentences)))
        from scipy.sparse import eye
        from sklearn.feature_extraction.text import HashingVectorizer
        from sklearn.preprocessing import normalize

        counter = HashingVectorizer(n_features=2**16, stop_words="english", alternate_sign=False, norm=None)
        counts = counter.transform(text[start:end] for start, end in sentences)
        size, depths = len(sentences), {}
        for block in BLOCKS:
            before, after = (
                normalize(sum(eye(size, k=step, format="csr") for step in steps if abs(step) < size) @ counts)
                for steps in (range(-block, 0), range(block))
            )
            cosines = np.asarray(before.multiply(after).sum(axis=1)).ravel()
            depths[block] = np.append(0, valley_depths(cosines[1:]))
        return depths

    def learn(self, examples: Sequence[Example[Depths]], dev: Sequence[Example[Depths]]) -> None:
        """Nothing else is fitted, so without dev documents the training ones serve for choosing."""

        def f1(block: int) -> float:
            self.block = block
            return best_f1(*self.pooled(dev or examples))

        if self.settings.tune:
            self.block = max(BLOCKS, key=f1)
            self.choose_threshold(dev or examples)

    def score(self, features: Depths) -> Scored:
        return Scored(features[self.block])


def valley_depths(cosines: Floats) -> Floats:
    """After smoothing, how far each valley lies below the mean of the peaks beside it. Elsewhere 0."""
    from scipy.signal import find_peaks

    smooth = np.convolve(np.pad(cosines, 1, mode="edge"), np.full(3, 1 / 3), mode="valid")
    valleys, _ = find_peaks(-smooth)  # of a flat bottom, the middle
    depths = np.zeros(len(smooth))
    depths[valleys] = (_rise(smooth) + _rise(smooth[::-1])[::-1])[valleys] / 2
    return depths


def _rise(values: Floats) -> Floats:
    """How much one climbs from each value, going left until the values fall."""
    tops = np.where(np.diff(values, prepend=-np.inf) > 0, np.arange(len(values)), 0)
    return values[np.maximum.accumulate(tops)] - values
