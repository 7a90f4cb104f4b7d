"""The network that judges, from its cues, how a segment follows the one before. It needs torch."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from scant.models.convolutions import as_onnx
from scant.models.optimiser import linear_schedule, take_step
from scant.models.setting.cues import cues_of
from scant.models.setting.outputs import ENTRANCES
from scant.models.setting.targets import LabelledText

_HIDDEN, _DROPOUT = 64, 0.5
_STEPS, _BATCH = 400, 512
_UNKNOWN = -1


class EntranceNetwork(nn.Module):
    def __init__(self, sample: Tensor) -> None:
        super().__init__()
        self.mean, self.spread = nn.Buffer(sample.mean(0)), nn.Buffer(sample.std(0, correction=0) + 1e-3)
        self.layers = nn.Sequential(
            nn.Dropout(_DROPOUT),
            nn.Linear(sample.shape[1], _HIDDEN),
            nn.ReLU(),
            nn.Linear(_HIDDEN, len(ENTRANCES)),
        )

    def forward(self, cues: Tensor) -> Tensor:
        """The log-probability of each of `ENTRANCES`."""
        logits: Tensor = self.layers(((cues - self.mean) / self.spread).clamp(-4, 4))
        return logits.log_softmax(1)


def train_entrances(texts: Sequence[LabelledText], seed: int) -> bytes:
    """The network's graph. It learns from the segments at both granularities."""
    torch.manual_seed(seed)
    rows = [cues_of(text.story, [one.segment for one in text.all_targets]) for text in texts]
    kinds = [one.entrance for text in texts for one in text.all_targets]
    cues = torch.from_numpy(np.concatenate(rows))
    targets = torch.tensor([ENTRANCES.index(kind) if kind in ENTRANCES else _UNKNOWN for kind in kinds])
    network = EntranceNetwork(cues)
    schedule = linear_schedule(torch.optim.AdamW(network.parameters(), 0.01, weight_decay=0.3), _STEPS, 0.1)
    for batch in torch.randint(len(cues), (_STEPS, _BATCH)):
        loss = functional.nll_loss(
            network(cues[batch]), targets[batch], ignore_index=_UNKNOWN, reduction="sum"
        )
        take_step(loss / _BATCH, schedule)
    return as_onnx(network, cues=cues[:1])
