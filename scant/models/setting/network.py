"""The teacher's and the student's network: an encoder of tokens, then an LSTM. It needs torch."""

import torch
from torch import Tensor, nn

from scant.models.convolutions import ConvolutionalEncoder
from scant.models.setting.excerpts import LAST_PIECE, ROLE, Role
from scant.models.setting.outputs import KINDS, OPENS


class SettingNetwork(nn.Module):
    def __init__(self, encoder: ConvolutionalEncoder, hidden: int, dropout: float) -> None:
        super().__init__()
        self.encoder = encoder
        self.cue_roles = nn.Embedding(len(Role), encoder.size)
        nn.init.normal_(self.cue_roles.weight, std=0.3)
        self.dropout = nn.Dropout(dropout)
        self.context = nn.LSTM(encoder.size, hidden, batch_first=True, bidirectional=True)
        self.joined = nn.Linear(encoder.size + 2 * hidden, 2 * hidden)
        self.token_head = nn.Linear(2 * hidden, 2 * len(KINDS))
        nn.init.constant_(self.token_head.bias[OPENS], -4.0)  # few tokens open a span

    def forward(self, excerpt: Tensor) -> Tensor:
        """The probabilities of each token in one excerpt."""
        return self.logits(excerpt[None])[1][0].sigmoid()

    def logits(self, excerpts: Tensor, vectors: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """The tokens' states and logits. The teacher reads `vectors`, and no pieces."""
        rows = excerpts.flatten(0, 1)
        states = self.encoder(rows, vectors)
        if vectors is None:
            states = states + self.encoder.vectors(rows[:, LAST_PIECE])
        states = self.dropout(states.view(excerpts.shape[0], -1, self.encoder.size))
        states = states + self.cue_roles(excerpts[..., ROLE]).to(states.dtype)
        states = self.joined(torch.cat([states, self.context(states)[0]], 2)).relu()
        return states, self.token_head(states).float()
