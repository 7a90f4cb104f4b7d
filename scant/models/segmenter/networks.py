"""The segmenter's network: an encoder of a stream's rows, and then an LSTM over sentences. It needs torch."""

from typing import Any

import torch
from torch import Tensor, nn

from scant.models.convolutions import ConvolutionalEncoder
from scant.models.segmenter.targets import OUTPUTS
from scant.models.stream import GAP


class SceneNetwork(nn.Module):
    def __init__(self, encoder: ConvolutionalEncoder, hidden: int, dropout: float) -> None:
        super().__init__()
        self.encoder = encoder
        self.width = 4 * hidden
        self.dropout = nn.Dropout(dropout)
        self.pooling = nn.Linear(encoder.size, encoder.size)
        self.sentence = nn.Sequential(
            self.dropout, nn.Linear(3 * encoder.size, 2 * hidden), nn.LayerNorm(2 * hidden), nn.GELU()
        )
        self.context = nn.LSTM(2 * hidden, hidden, 2, batch_first=True, bidirectional=True, dropout=dropout)
        self.head = nn.Sequential(self.dropout, nn.Linear(self.width, len(OUTPUTS)))

    def forward(self, stream: Tensor) -> Any:
        """The probabilities of each sentence in one passage."""
        return self.head(self.states(stream, self.encoder(stream), 1)).sigmoid()

    def states(self, stream: Tensor, rows: Tensor, passages: int) -> Tensor:
        """Each sentence alone and in its context, from the encoder's `rows`, which may end in padding.

        The passages have equally many sentences.
        """
        starts = stream[:, GAP] > 0
        firsts, sentence_of = starts.nonzero()[:, 0], starts.long().cumsum(0) - 1
        lasts = starts.roll(-1, 0).nonzero()[:, 0]
        found = self.pooling(rows).relu()[: starts.shape[0]].float()
        opening, closing = rows.index_select(0, firsts).float(), rows.index_select(0, lasts).float()
        sums = torch.zeros_like(opening).index_add(0, sentence_of, found)
        sentences = self.sentence(torch.cat([opening, closing, sums.log1p()], 1))
        context = self.context(self.dropout(sentences).view(passages, -1, self.context.input_size))[0]
        return torch.cat([sentences, context.flatten(0, 1)], 1).float()
