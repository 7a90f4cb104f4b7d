"""Trivial baselines: they learn how often their label occurs, and read nothing."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np

from scant.metrics.averages import require_seed
from scant.metrics.segmentation import evenly_spaced
from scant.models.base import Example
from scant.models.scene_model import SceneModel, SceneSettings, Scored
from scant.models.weights import Proportion
from scant.text.layout import Layout
from scant.text.offsets import Range


@dataclass(frozen=True)
class TrivialSettings(SceneSettings):
    tune: bool = False


class TrivialFeatures(NamedTuple):
    sentences: Sequence[Range]
    checksum: int


class TrivialBaseline(SceneModel[TrivialSettings, TrivialFeatures]):
    settings_type = TrivialSettings
    saved_numbers: ClassVar = {"threshold": Proportion, "rate": Proportion}
    rate = 0.0

    def featurize(self, layout: Layout) -> TrivialFeatures:
        return TrivialFeatures(layout.sentences, zlib.crc32(layout.text.encode()))

    def fit_scorer(
        self, examples: Sequence[Example[TrivialFeatures]], dev: Sequence[Example[TrivialFeatures]]
    ) -> None:
        self.rate = float(
            np.concatenate([self.targets(one.labels)[list(one.chosen)] for one in examples]).mean()
        )


class SceneMajority(TrivialBaseline):
    """The thesis' most common class."""

    label = "boundary"

    def score(self, features: TrivialFeatures) -> Scored:
        return Scored(np.full(len(features.sentences), self.rate))


class Even(TrivialBaseline):
    """Segments of one length, the mean in training."""

    def score(self, features: TrivialFeatures) -> Scored:
        spaced = evenly_spaced(features.sentences, round(len(features.sentences) * self.rate))
        return Scored(self.targets(spaced).astype(np.float64))


class Random(TrivialBaseline):
    """Each sentence opens a segment at random, as often as in training."""

    def score(self, features: TrivialFeatures) -> Scored:
        draws = np.random.default_rng([self.seed, features.checksum]).random(len(features.sentences))
        return Scored(np.clip(draws + self.rate - 0.5, 0, 1))

    def load_scorer(self, folder: Path) -> None:
        require_seed(self.seed)
