"""The thesis' linear-chain CRF over a document's sentences, without and with the VDL class."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated, ClassVar, TypeVar

import msgspec
import numpy as np

from scant.errors import UsageError
from scant.labels.sentences import NOT_VDL, project
from scant.models.base import Example
from scant.models.baselines.crfsuite import Crf
from scant.models.baselines.features.analysis import AnalysedText, AnalysisFeaturizer
from scant.models.baselines.features.boundaries import in_context, sentence_features
from scant.models.decoding import best_f1
from scant.models.registry import AnyModel, load_model
from scant.models.resources import ENGLISH, require_baselines, spacy_pipeline
from scant.models.scene_model import SceneModel, SceneSettings, Scored, runs
from scant.models.settings import require_at_least
from scant.models.weights import Proportion
from scant.util.output import write_new

WEIGHTS_FILE = "weights.crfsuite"
VDL_FOLDER = "vdl"
PENALTIES = (0.1, 1.0, 10.0, 100.0)
"""The values of `c2` to choose from, where there are dev documents."""
Penalty = Annotated[float, msgspec.Meta(ge=0, le=sys.float_info.max)]


@dataclass(frozen=True)
class CrfSettings(SceneSettings):
    pipeline: str = ENGLISH
    c2: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        require_at_least(0, self, "c2")


@dataclass(frozen=True)
class VdlCrfSettings(CrfSettings):
    vdl: str = "vdl"
    """The VDL model that classifies the sentences: a shipped one's name, or a saved one's folder."""


Settings = TypeVar("Settings", bound=CrfSettings)


class _BoundaryCrf(AnalysisFeaturizer, SceneModel[Settings, AnalysedText]):
    label = "boundary"
    tunable = ("threshold", "c2")
    saved_numbers: ClassVar = {"threshold": Proportion, "c2": Penalty}
    c2: float
    _crf: Crf

    def require_resources(self) -> None:
        require_baselines("pycrfsuite")
        spacy_pipeline(self.settings.pipeline)

    def _own_features(self, analysed: AnalysedText) -> list[list[str]]:
        return analysed.cached(sentence_features, self.settings.pipeline)

    def _items(self, analysed: AnalysedText, numbers: range) -> list[list[str]]:
        features = self._own_features(analysed)
        return [in_context(features, number) for number in numbers]

    def fit_scorer(
        self, examples: Sequence[Example[AnalysedText]], dev: Sequence[Example[AnalysedText]]
    ) -> None:
        # Each unbroken run is a sequence, so that no transition is learnt across held-out sentences.
        sequences = [(example, run) for example in examples for run in runs(example.chosen)]
        tags = []
        for example in examples:
            marks = np.where(self.targets(example.labels), "1", "0")
            tags += [marks[run].tolist() for run in runs(example.chosen)]

        def train(c2: float) -> tuple[float, Crf]:
            return c2, Crf.fit((self._items(one.features, run) for one, run in sequences), tags, c2=c2)

        def dev_f1(trial: tuple[float, Crf]) -> float:
            self.c2, self._crf = trial
            return best_f1(*self.pooled(dev))

        tuning = dev and self.settings.tune
        self.c2, self._crf = max(map(train, PENALTIES), key=dev_f1) if tuning else train(self.settings.c2)

    def score(self, features: AnalysedText) -> Scored:
        tagger, numbers = self._crf.tagger, range(len(features.sentences))
        if "1" not in tagger.labels():
            return Scored(np.zeros(len(numbers)))
        tagger.set(self._items(features, numbers))
        return Scored(np.array([tagger.marginal("1", number) for number in numbers]))

    def save_scorer(self, folder: Path) -> None:
        write_new(folder, WEIGHTS_FILE, self._crf.weights)

    def load_scorer(self, folder: Path) -> None:
        self._crf = Crf.load(folder / WEIGHTS_FILE, ("0", "1"))


class PlainCrf(_BoundaryCrf[CrfSettings]):
    settings_type = CrfSettings


@dataclass(frozen=True)
class _VdlClasses:
    """An analysis for `AnalysedText.cached`. It compares by `place`, so that folds share the result."""

    place: str
    model: AnyModel = field(compare=False)

    def __post_init__(self) -> None:
        if self.model.task != "vdl":
            raise UsageError(f"the setting vdl takes a VDL model, and {self.place} finds scenes")

    def __call__(self, analysed: AnalysedText) -> Sequence[int]:
        layout = analysed.layout
        found = self.model.annotate(layout, self.model.featurize(layout))
        return project(found, layout.text, layout.sentences).vdl or [NOT_VDL] * len(layout.sentences)


class VdlCrf(_BoundaryCrf[VdlCrfSettings]):
    """It is saved with its VDL model, since its weights hold for that one only."""

    settings_type = VdlCrfSettings

    @cached_property
    def _classes(self) -> _VdlClasses:
        return _VdlClasses(self.settings.vdl, load_model(self.settings.vdl))

    def _own_features(self, analysed: AnalysedText) -> list[list[str]]:
        pairs = zip(analysed.cached(self._classes), super()._own_features(analysed), strict=True)
        return [[*own, f"vdl={kind}"] for kind, own in pairs]

    def save_scorer(self, folder: Path) -> None:
        super().save_scorer(folder)
        self._classes.model.save(folder / VDL_FOLDER)

    def load_scorer(self, folder: Path) -> None:
        super().load_scorer(folder)
        self._classes = _VdlClasses(str(folder / VDL_FOLDER), load_model(folder / VDL_FOLDER))
