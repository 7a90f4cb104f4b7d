"""How the tagger is trained: pretrained teachers label plain texts for a small student network."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from scant.models.settings import require_positive


class TrainingConfig(NamedTuple):
    """For one network."""

    name: str
    epochs: int
    rate: float


@dataclass(frozen=True)
class DistillationSettings:
    encoder: str = "sentence-transformers/all-MiniLM-L12-v2"
    """A BERT-like model on Hugging Face, or its folder. It gives the teachers, and the student's vectors."""
    unlabelled: str = ""
    """A folder of plain texts for the teachers to label. Without one, the student learns alone."""
    teachers: int = 1
    teacher_epochs: int = 8
    teacher_rate: float = 8e-5
    hidden: int = 128
    epochs: int = 12
    rate: float = 2e-3

    def __post_init__(self) -> None:
        require_positive(self, "teachers", "teacher_epochs", "teacher_rate", "hidden", "epochs", "rate")

    def teacher_configs(self) -> Iterator[TrainingConfig]:
        for number in range(1, self.teachers + 1):
            yield TrainingConfig(f"teacher {number}", self.teacher_epochs, self.teacher_rate)

    def student_config(self) -> TrainingConfig:
        return TrainingConfig("student", self.epochs, self.rate)
