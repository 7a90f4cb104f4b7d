"""The segmenter's settings."""

from dataclasses import dataclass

from scant.errors import UsageError
from scant.models.distillation import DistillationSettings
from scant.models.scene_model import SceneSettings
from scant.models.settings import require_positive


@dataclass(frozen=True)
class SegmenterSettings(DistillationSettings, SceneSettings):
    threshold: float = 0.2
    teacher_epochs: int = 6
    teacher_rate: float = 1e-4
    epochs: int = 14
    rate: float = 3e-3
    size: int = 128
    layers: int = 3
    masked: float = 0.05
    """The share of word pieces that are masked in the student's training."""

    def __post_init__(self) -> None:
        SceneSettings.__post_init__(self)
        DistillationSettings.__post_init__(self)
        require_positive(self, "size", "layers")
        if not (0 <= self.masked < 1 and self.layers <= 8):
            raise UsageError("masked must be from 0 to under 1, and layers at most 8")
