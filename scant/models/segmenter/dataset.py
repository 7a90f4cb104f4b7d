"""Texts as one long stream, from which the networks read passages. It needs torch."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from scant.models.convolutions import padded
from scant.models.frozen import Halves
from scant.models.optimiser import DEVICE, HAS_BFLOAT16, quick_products
from scant.models.segmenter.networks import SceneNetwork
from scant.models.stream import GAP, PIECE, sentence_edges
from scant.models.wordpieces import Integers

PASSAGE = 64  # sentences
_ROWS = 512  # an excerpt is padded to a multiple of this


class Excerpt(NamedTuple):
    stream: Tensor
    vectors: Tensor | None
    passages: int

    def states(self, network: SceneNetwork) -> Tensor:
        with quick_products():
            rows = network.encoder(padded(self.stream, _ROWS), self.vectors)
            return network.states(self.stream, rows, self.passages)


class SentenceDataset:
    """With a frozen encoder's `vectors` for each text, the streams are of words, and else of pieces."""

    def __init__(self, streams: Sequence[Integers], vectors: Sequence[Halves] = ()) -> None:
        self.stream = np.concatenate(streams)
        self.edges = sentence_edges(self.stream)
        self.gaps = self.stream[self.edges[:-1], GAP]
        self.text_of = np.repeat(np.arange(len(streams)), list(map(len, streams)))
        self.vectors = vectors
        self.last_start = max(0, len(self) - PASSAGE)

    def __len__(self) -> int:
        return len(self.gaps)

    def passages(self, firsts: Sequence[int] | Integers) -> Integers:
        """The numbers of their sentences, a row for each."""
        return np.add.outer(firsts, np.arange(min(PASSAGE, len(self))))

    def excerpt(self, passages: Integers, gaps: Integers) -> Excerpt:
        """The passages' rows, with these gaps in place of their own."""
        rows = np.concatenate([np.arange(self.edges[one[0]], self.edges[one[-1] + 1]) for one in passages])
        stream = self.stream[rows]
        stream[stream[:, GAP] > 0, GAP] = gaps.flatten()
        vectors = None
        if self.vectors:
            runs = np.split(rows, np.flatnonzero(np.diff(self.text_of[rows])) + 1)
            read = [self.vectors[self.text_of[run[0]]][self.stream[run, PIECE]] for run in runs]
            vectors = padded(torch.from_numpy(np.concatenate(read)), _ROWS)
            vectors = vectors.to(DEVICE, torch.bfloat16 if HAS_BFLOAT16 else torch.float32)
        return Excerpt(torch.from_numpy(stream).to(DEVICE), vectors, len(passages))

    @torch.no_grad()
    def predictions(self, network: SceneNetwork) -> tuple[Tensor, Tensor]:
        """Each sentence's probabilities and state. Of the passages that hold it, the central weighs most."""
        network.to(DEVICE).eval()
        passages = self.passages([*range(0, self.last_start, PASSAGE // 2), self.last_start])
        weights = torch.hann_window(passages.shape[1] + 2, periodic=False)[1:-1, None]
        states, totals = torch.zeros(len(self), network.width), torch.zeros(len(self), 1)
        for group in np.split(passages, range(8, len(passages), 8)):
            numbers, shares = torch.from_numpy(group.flatten()), weights.repeat(len(group), 1)
            states.index_add_(
                0, numbers, self.excerpt(group, self.gaps[group]).states(network).cpu() * shares
            )
            totals.index_add_(0, numbers, shares)
        states /= totals
        return network.cpu().head(states).sigmoid(), states
