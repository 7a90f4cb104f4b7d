"""What both shipped segmenters share: a network's probabilities for the prose become graded cuts."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np

from scant.errors import ScantError
from scant.models.base import Example
from scant.models.prose import Prose
from scant.models.scene_model import SceneModel, Scored
from scant.models.segmenter.cutting import Cutting, HeldOut
from scant.models.segmenter.settings import NetworkSettings
from scant.models.segmenter.targets import GRADE_2, OPENS, OUTPUTS, targets_of
from scant.models.weights import read_json
from scant.models.wordpieces import Floats
from scant.text.layout import Layout
from scant.util.output import write_new

Settings = TypeVar("Settings", bound=NetworkSettings)

_CUTTING = "cutting.json"
_UNTUNED_GRADES = (0.3, 0.3)


class GradedModel(SceneModel[Settings, Prose]):
    cutting = Cutting()

    @abstractmethod
    def fit_network(self, examples: Sequence[Example[Prose]], dev: Sequence[Example[Prose]]) -> None:
        """Each example has some prose."""

    @abstractmethod
    def probabilities(self, prose: Prose) -> Floats:
        """The `OUTPUTS` of each sentence. There is at least one."""

    @abstractmethod
    def save_network(self, folder: Path) -> None: ...

    @abstractmethod
    def load_network(self, folder: Path) -> None: ...

    def featurize(self, layout: Layout) -> Prose:
        return Prose.of(layout)

    def fit(self, examples: Sequence[Example[Prose]], dev: Sequence[Example[Prose]] = ()) -> None:
        super().fit(examples, dev)
        self.settings = replace(self.settings, checkpoints="")  # it is no part of the model

    def fit_scorer(self, examples: Sequence[Example[Prose]], dev: Sequence[Example[Prose]]) -> None:
        if not (examples := [one for one in examples if len(one.features.numbers)]):
            raise ScantError("the training texts hold only headings and front matter; give texts with prose")
        self.fit_network(examples, dev)
        self.cutting = Cutting(grades=_UNTUNED_GRADES if _are_graded(examples) else None)

    def choose_threshold(self, examples: Sequence[Example[Prose]]) -> None:
        if not (texts := [one.features for one in examples if len(one.features.numbers)]):
            return
        held_out = HeldOut(
            self.held_out_probabilities(texts).astype(np.float64),
            np.concatenate(list(map(targets_of, examples))),
            np.concatenate([prose.gaps for prose in texts]),
            np.concatenate([prose.tokens.lengths for prose in texts]),
        )
        cutting, self.threshold = held_out.choose(bool(self.cutting.grades) and _are_graded(examples))
        self.cutting = msgspec.structs.replace(cutting, grades=cutting.grades or self.cutting.grades)
        self.tuned |= {name: value for name, value in msgspec.structs.asdict(cutting).items() if value}

    def held_out_probabilities(self, texts: Sequence[Prose]) -> Floats:
        return np.concatenate(list(map(self.probabilities, texts)))

    def score(self, features: Prose) -> Scored:
        found = self.probabilities(features) if len(features.numbers) else np.empty((0, len(OUTPUTS)))
        return self.cutting.scored(features, found.astype(np.float64))

    def save_scorer(self, folder: Path) -> None:
        write_new(folder, _CUTTING, msgspec.json.encode(self.cutting) + b"\n")
        self.save_network(folder)

    def load_scorer(self, folder: Path) -> None:
        if (folder / _CUTTING).exists():  # 0.2.0 wrote none
            self.cutting = read_json(folder / _CUTTING, Cutting)
        self.load_network(folder)


def _are_graded(examples: Sequence[Example[Prose]]) -> bool:
    """Whether most of their cuts have a grade."""
    targets = np.concatenate(list(map(targets_of, examples)))
    ungraded = np.isnan(targets[targets[:, OPENS] == 1, GRADE_2])
    return bool(2 * ungraded.sum() < len(ungraded))
