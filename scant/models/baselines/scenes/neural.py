"""What the models that fine-tune an encoder share. Nothing here imports torch."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from scant.models.base import Example, Features
from scant.models.resources import require_bert
from scant.models.scene_model import SceneModel, SceneSettings
from scant.models.settings import require_at_least
from scant.util.checks import require_choice


@dataclass(frozen=True)
class NeuralSettings(SceneSettings):
    encoder: str = "google-bert/bert-base-cased"
    """A name on the Hugging Face hub, or a folder."""
    learning_rate: float = 1.44e-5
    epochs: int = 3
    max_length: int = 128
    batch_size: int = 16
    optimizer: str = "adamw"

    # Ways to train faster on a machine without a GPU. All are off by default.
    negatives: int = 0
    """Each epoch draws this many of the other examples for each one with the label. 0: all of them."""
    max_examples: int = 0
    """The most examples in an epoch. 0: no limit."""
    tuned_layers: int = 0
    """Train only this many of the encoder's top layers. 0: all of them, and the embeddings."""
    dev_sentences: int = 0
    """Draw whole dev documents until they hold this many sentences. 0: all of them."""
    precision: str = "float32"

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("optimizer", self.optimizer, ("adamw", "sgd"))
        require_choice("precision", self.precision, ("float32", "bfloat16"))
        require_at_least(8, self, "max_length")
        require_at_least(1, self, "epochs", "batch_size")
        require_at_least(
            0, self, "learning_rate", "negatives", "max_examples", "tuned_layers", "dev_sentences"
        )


Settings = TypeVar("Settings", bound=NeuralSettings)


class EncoderInput(NamedTuple):
    """One input: a sentence, a sentence with the text around it, or the two sides of a gap."""

    sentence: str = ""
    before: str = ""
    after: str = ""
    counts: Sequence[float] = ()
    """Numbers that join the encoder's output."""


class LabelledInput(NamedTuple):
    """An input with its labels."""

    item: EncoderInput
    labels: Sequence[bool]
    """One for each output. The first is the rare one that `negatives` goes by."""


class NeuralModel(SceneModel[Settings, Features]):
    def require_resources(self) -> None:
        require_bert(self.name)

    def fit(self, examples: Sequence[Example[Features]], dev: Sequence[Example[Features]] = ()) -> None:
        super().fit(examples, self._dev_subset(dev))

    def _dev_subset(self, dev: Sequence[Example[Features]]) -> list[Example[Features]]:
        drawn, sentences = [], 0
        for example in random.Random(self.seed).sample(dev, len(dev)):
            if 0 < self.settings.dev_sentences <= sentences:
                break
            drawn.append(example)
            sentences += len(example.chosen)
        return drawn


def on_one_line(text: str) -> str:
    """On one line, since some tokenizers would read a hard wrap as a token."""
    return " ".join(text.split())
