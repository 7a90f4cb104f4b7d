"""Run the tagger's network, which reads a text as one stream of word pieces."""

from collections.abc import Callable
from typing import Any

import numpy as np

from scant.models.wordpieces import Floats, Integers, OnnxNetwork, SentenceTokens

OUTPUTS = 4
"""For each piece: the probability that it is VDL, and then that of each class for its sentence."""


def read_in_windows(
    network: Callable[[Integers], Floats], pieces: Integers, width: int, margin: int, batch: int
) -> Floats:
    """Give each piece the outputs of a window in which it has `margin` neighbours on either side."""
    width = min(width, len(pieces))
    starts = [*range(0, len(pieces) - width, max(1, width - 2 * margin)), len(pieces) - width]
    outputs = np.empty((len(pieces), OUTPUTS), np.float32)
    for first in range(0, len(starts), batch):
        group = starts[first : first + batch]
        for start, window in zip(group, network(pieces[np.add.outer(group, np.arange(width))]), strict=True):
            skipped = margin if start else 0
            outputs[start + skipped : start + width] = window[skipped:]
    return outputs


class TaggerNetwork(OnnxNetwork):
    def __call__(self, tokens: SentenceTokens) -> Floats:
        """The `OUTPUTS` of each token."""
        if not tokens.words:
            return np.empty((0, OUTPUTS), np.float32)
        stream = self.vocabulary.stream(tokens)
        # Larger batches are no faster, and take more memory.
        return read_in_windows(self._run, stream.pieces, width=384, margin=24, batch=6)[stream.firsts]

    def _run(self, windows: Integers) -> Any:
        return self.run(pieces=windows)
