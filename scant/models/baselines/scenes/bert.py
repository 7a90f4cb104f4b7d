"""The thesis' models 2 and 3: BERT says whether a sentence is the first or last of an SDS."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path

from scant.models.base import Example
from scant.models.baselines.scenes.neural import (
    EncoderInput,
    LabelledInput,
    NeuralModel,
    NeuralSettings,
    on_one_line,
)
from scant.models.scene_model import Scored
from scant.models.settings import require_at_least
from scant.text.layout import Layout

ENCODER = "encoder"


@dataclass(frozen=True)
class BertSettings(NeuralSettings):
    context: int = 0
    """The sentences on each side that make the second half of a pair. 0: the sentence stands alone."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require_at_least(0, self, "context")


class Bert(NeuralModel[BertSettings, list[str]]):
    label = "boundary"
    settings_type = BertSettings

    @property
    def feature_kind(self) -> Hashable:
        return Bert

    def featurize(self, layout: Layout) -> list[str]:
        return [on_one_line(layout.text[start:end]) for start, end in layout.sentences]

    def fit_scorer(self, examples: Sequence[Example[list[str]]], dev: Sequence[Example[list[str]]]) -> None:
        from scant.models.baselines.scenes.training import FineTuningConfig, fine_tune

        train = []
        for example in examples:
            targets = self.targets(example.labels).tolist()
            train += [LabelledInput(self._item(example.features, at), [targets[at]]) for at in example.chosen]
        # The thesis trains for a fixed number of epochs, so `dev` serves the threshold alone.
        self.network = fine_tune(
            train, (), self.settings, FineTuningConfig(self.settings.learning_rate), self.seed
        ).network

    def score(self, features: list[str]) -> Scored:
        items = [self._item(features, number) for number in range(len(features))]
        return Scored(self.network.probabilities(items)[:, 0])

    def _item(self, sentences: list[str], number: int) -> EncoderInput:
        context = self.settings.context
        before, after = (
            sentences[max(0, number - context) : number],
            sentences[number + 1 : number + 1 + context],
        )
        return EncoderInput(sentences[number], " ".join(before), " ".join(after))

    def save_scorer(self, folder: Path) -> None:
        self.network.save(folder / ENCODER)

    def load_scorer(self, folder: Path) -> None:
        from scant.models.baselines.scenes.network import EncoderClassifier

        self.network = EncoderClassifier.load(folder / ENCODER, self.settings, outputs=1)
