"""The settings of the small segmenter, and of the accurate one that teaches it."""

from dataclasses import dataclass

from scant.errors import UsageError
from scant.models.scene_model import SceneSettings
from scant.models.settings import require_positive


@dataclass(frozen=True)
class NetworkSettings(SceneSettings):
    threshold: float = 0.2
    encoder: str = ""
    size: int = 256
    """Of a word's state."""
    hidden: int = 128
    """Of the LSTM over sentences, in each direction."""
    epochs: int = 4
    rate: float = 2e-3
    checkpoints: str = ""
    """A folder that keeps the encoder's vectors and each epoch, so that a stopped training goes on."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(self, "size", "hidden", "epochs", "rate", "layers")


@dataclass(frozen=True)
class AccurateSettings(NetworkSettings):
    encoder: str = "FacebookAI/roberta-base"
    """A BERT-like model on Hugging Face, or its folder. It is not trained, and is needed to predict."""
    revision: str = ""
    """The encoder's commit on Hugging Face. By default the newest, which is then recorded."""
    layers: int = 9
    """How many of the encoder's layers are run, at most."""


@dataclass(frozen=True)
class SegmenterSettings(NetworkSettings):
    start: str = ""
    """A trained segmenter to go on from: `segmenter`, or a folder. It gives the vectors and all sizes."""
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    """Without `start`, the BERT-like model that gives the word pieces and their vectors."""
    teacher: str = ""
    """A trained `accurate` model, whose predictions it learns beside the labels."""
    unlabelled: str = ""
    """A folder of plain texts for the teacher to label. If none is named, one is trained over `encoder`."""
    size: int = 128
    layers: int = 4
    epochs: int = 10
    rate: float = 3e-3
    masked: float = 0.05
    """The share of word pieces that are masked in training."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (0 <= self.masked < 1 and self.layers <= 8):
            raise UsageError("masked must be from 0 to under 1, and layers at most 8")
