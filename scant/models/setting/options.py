"""The settings of the model's training."""

from dataclasses import dataclass

from scant.models.settings import require_positive


@dataclass(frozen=True)
class SettingOptions:
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    """A BERT-like model on Hugging Face, or its folder. It gives the student its pieces and their vectors."""
    teacher: str = "FacebookAI/roberta-base"
    """The encoder that the teacher reads through. It stays frozen."""
    teacher_revision: str = ""
    teacher_layers: int = 9
    teacher_epochs: int = 3
    size: int = 80
    layers: int = 3
    hidden: int = 48
    epochs: int = 6
    rate: float = 3e-3
    checkpoints: str = ""
    """A folder that keeps the encoder's vectors and each epoch, so that a stopped training goes on."""

    def __post_init__(self) -> None:
        require_positive(
            self, "teacher_layers", "teacher_epochs", "size", "layers", "hidden", "epochs", "rate"
        )
