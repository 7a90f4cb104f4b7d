"""The thesis' linear-chain CRF over a document's sentences, without and with the VDL class."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import numpy as np

from scant.document import Range
from scant.errors import UsageError
from scant.labels.sentences import NOT_VDL, project
from scant.models.base import Example
from scant.models.decoding import best_f1
from scant.models.features.boundaries import in_context, sentence_features
from scant.models.features.resources import ENGLISH, require_baselines
from scant.models.registry import AnyModel, load_model
from scant.models.scenes.base import SceneModel, SceneSettings, Scored, runs
from scant.output import write_new

WEIGHTS_FILE = "weights.crfsuite"
PENALTIES = (0.1, 1.0, 10.0, 100.0)
"""The values of `c2` to choose from, where there are dev documents."""

Features = list[list[str]]


@dataclass(frozen=True)
class CrfSettings(SceneSettings):
    pipeline: str = ENGLISH
    c1: float = 0.0
    c2: float = 1.0
    iterations: int = 200

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.c1 >= 0 and self.c2 >= 0 and self.iterations > 0):
            raise UsageError("c1 and c2 must be 0 or more, and iterations above 0")


@dataclass(frozen=True)
class VdlCrfSettings(CrfSettings):
    vdl: str = "vdl"
    """The VDL model that classifies the sentences: a shipped one's name, or a saved one's folder."""


Settings = TypeVar("Settings", bound=CrfSettings)


class _Crf(SceneModel[Settings, Features]):
    label = "boundary"
    learnt = ("threshold", "c2")
    c2: float
    weights: bytes

    def describe(self, text: str, sentences: Sequence[Range]) -> Features:
        require_baselines("pycrfsuite")
        return sentence_features(text, sentences, self.settings.pipeline)

    def learn(self, examples: Sequence[Example[Features]], dev: Sequence[Example[Features]]) -> None:
        import pycrfsuite

        trainer = pycrfsuite.Trainer(verbose=False)
        for example in examples:
            labels = [str(int(target)) for target in self.targets(example.labels)]
            for run in runs(example.chosen):  # no transition is learnt across held-out sentences
                trainer.append([in_context(example.features, n) for n in run], labels[run.start : run.stop])

        def train(c2: float) -> tuple[float, bytes]:
            trainer.set_params({"c1": self.settings.c1, "c2": c2, "max_iterations": self.settings.iterations})
            with TemporaryDirectory() as folder:
                trainer.train(str(Path(folder, WEIGHTS_FILE)))
                return c2, Path(folder, WEIGHTS_FILE).read_bytes()

        def dev_f1(trial: tuple[float, bytes]) -> float:
            self.c2, self.weights = trial
            return best_f1(*self.pooled(dev))

        tuning = dev and self.settings.tune
        self.c2, self.weights = max(map(train, PENALTIES), key=dev_f1) if tuning else train(self.settings.c2)

    def score(self, features: Features) -> Scored:
        import pycrfsuite

        tagger = pycrfsuite.Tagger()
        tagger.open_inmemory(self.weights)
        if "1" not in tagger.labels():
            return Scored(np.zeros(len(features)))
        tagger.set([in_context(features, number) for number in range(len(features))])
        return Scored(np.array([tagger.marginal("1", number) for number in range(len(features))]))

    def save_scorer(self, folder: Path) -> None:
        write_new(folder, WEIGHTS_FILE, self.weights)

    def load_scorer(self, folder: Path) -> None:
        self.weights = (folder / WEIGHTS_FILE).read_bytes()


class Crf(_Crf[CrfSettings]):
    settings_type = CrfSettings


class VdlCrf(_Crf[VdlCrfSettings]):
    """It is saved with its VDL model, since its weights hold for that one only."""

    settings_type = VdlCrfSettings

    @cached_property
    def classifier(self) -> AnyModel:
        model = load_model(self.settings.vdl)
        if model.task != "vdl":
            raise UsageError(f"the setting vdl takes a VDL model, and {self.settings.vdl} finds scenes")
        return model

    def describe(self, text: str, sentences: Sequence[Range]) -> Features:
        found = self.classifier.annotate(text, sentences, self.classifier.describe(text, sentences))
        classes = project(found, text, sentences).vdl or [NOT_VDL] * len(sentences)
        features = super().describe(text, sentences)
        return [[*own, f"vdl={kind}"] for own, kind in zip(features, classes, strict=True)]

    def save_scorer(self, folder: Path) -> None:
        super().save_scorer(folder)
        self.classifier.save(folder / "vdl")

    def load_scorer(self, folder: Path) -> None:
        super().load_scorer(folder)
        self.classifier = load_model(folder / "vdl")
