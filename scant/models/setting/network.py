"""The teacher's and the student's network: an encoder of tokens, then an LSTM. It needs torch."""

from typing import Any

import torch
from torch import Tensor, nn

from scant.models.convolutions import ConvolutionalEncoder
from scant.models.setting.excerpts import FACT, FACT_VALUES, FACTS, LAST_PIECE, LEAD, ROLE, Role
from scant.models.setting.outputs import ENTRANCES, KINDS, OPENS


class SettingNetwork(nn.Module):
    def __init__(self, encoder: ConvolutionalEncoder, hidden: int, dropout: float) -> None:
        super().__init__()
        self.encoder = encoder
        self.cue_roles = nn.Embedding(len(Role), encoder.size)
        self.cue_facts = nn.Embedding(FACTS * FACT_VALUES, hidden)
        nn.init.normal_(self.cue_roles.weight, std=0.3)
        nn.init.zeros_(self.cue_facts.weight)
        self.dropout = nn.Dropout(dropout)
        self.context = nn.LSTM(encoder.size, hidden, batch_first=True, bidirectional=True)
        self.joined = nn.Linear(encoder.size + 2 * hidden, 2 * hidden)
        self.token_head = nn.Linear(2 * hidden, 2 * len(KINDS))
        nn.init.constant_(self.token_head.bias[OPENS], -4.0)  # few tokens open a span
        self.pooled = nn.Linear(8 * hidden, hidden)
        self.entrance_head = nn.Linear(hidden, len(ENTRANCES))

    def forward(self, excerpt: Tensor) -> Tensor:
        """The probabilities of each token in one excerpt."""
        _, tokens, entrance = self.logits(excerpt[None])
        return torch.cat([tokens[0].sigmoid(), entrance.softmax(1).expand(excerpt.shape[0], -1)], 1)

    def logits(self, excerpts: Tensor, vectors: Tensor | None = None) -> tuple[Any, Any, Any]:
        """The tokens' states and logits, and each entrance's. The teacher reads `vectors`, and no pieces."""
        rows = excerpts.flatten(0, 1)
        states = self.encoder(rows, vectors)
        if vectors is None:
            states = states + self.encoder.vectors(rows[:, LAST_PIECE])
        states = self.dropout(states.view(excerpts.shape[0], -1, self.encoder.size))
        states = states + self.cue_roles(excerpts[..., ROLE]).to(states.dtype)
        states = self.joined(torch.cat([states, self.context(states)[0]], 2)).relu()
        own = (excerpts[:, LEAD:, ROLE, None] == int(Role.SCENE)).to(states.dtype)
        parts = [
            states[:, LEAD // 2 : LEAD].mean(1),
            states[:, LEAD],
            states[:, LEAD : LEAD + LEAD // 2].mean(1),
            (states[:, LEAD:] * own).sum(1) / own.sum(1),
        ]
        facts = 3 * self.cue_facts(excerpts[:, :FACTS, FACT]).sum(1)  # 3: so they learn sooner
        scene = (self.pooled(self.dropout(torch.cat(parts, 1))) + facts).relu()
        return states, self.token_head(states).float(), self.entrance_head(scene).float()
