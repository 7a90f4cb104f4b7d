"""A pretrained encoder that is never trained: it reads each text once, and gives each word a vector."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from scant.models.encoders import load_encoder, widest_window
from scant.models.prose import Prose
from scant.models.wordpieces import PLAIN_MARKS, Integers
from scant.text.tokens import TOKENIZERS
from scant.util.checksums import checksum

Halves = NDArray[np.float16]

_WINDOW, _MARGIN, _BATCH = 320, 16, 3  # a window's pieces, those that are only context, and windows at once


class FrozenEncoder:
    """It is shown no paragraph breaks, so its vectors serve as well for a text that has lost them."""

    def __init__(self, source: str, layers: int, revision: str | None = None) -> None:
        self.tokenizer, encoder = load_encoder(source, revision=revision, num_hidden_layers=layers)
        # A CPU without bfloat16 instructions imitates them, which is slower than float32.
        quick = torch.cpu.get_capabilities().get("avx512_bf16")
        self.encoder = encoder.to(torch.bfloat16 if quick else torch.float32).eval()
        self.encoder.set_attn_implementation("eager")
        self.name = f"{source}@{revision}:{layers}"

    def vectors(self, prose: Prose) -> Halves:
        """A row for each of `prose.tokens`: the state of its first piece."""
        passage, starts = _passage(prose)
        encoding = self.tokenizer.backend_tokenizer.encode(passage, add_special_tokens=False)
        pieces = np.array(encoding.ids or [self.tokenizer.sep_token_id], np.int64)
        firsts = np.searchsorted([end for _, end in encoding.offsets], starts, "right")
        return self._states(pieces)[firsts.clip(max=len(pieces) - 1)]

    def stored(self, prose: Prose, folder: Path) -> Halves:
        """The same, kept in a folder for later runs, and mapped into memory."""
        path = folder / f"{checksum(repr((self.name, _passage(prose))))}.npy"
        if not path.exists():
            folder.mkdir(parents=True, exist_ok=True)
            np.save(partial := path.with_suffix(f".{os.getpid()}.npy"), self.vectors(prose))
            partial.replace(path)
        mapped: Halves = np.load(path, mmap_mode="r")
        return mapped

    @torch.no_grad()
    def _states(self, pieces: Integers) -> Halves:
        """The fewest windows of one width that give each piece `_MARGIN` neighbours on either side."""
        widest = min(_WINDOW, widest_window(self.encoder)) - 2
        margin = min(_MARGIN, widest // 4)
        count = max(1, -(-(len(pieces) - 2 * margin) // (widest - 2 * margin)))
        width = min(len(pieces), -(-(len(pieces) - 2 * margin) // count) + 2 * margin)
        starts = np.linspace(0, len(pieces) - width, count).round().astype(np.int64)
        marks: Any = ((0, 0), (self.tokenizer.cls_token_id, self.tokenizer.sep_token_id))
        states = np.empty((len(pieces), self.encoder.config.hidden_size), np.float16)
        for first in range(0, count, _BATCH):
            group = starts[first : first + _BATCH]
            windows = np.pad(
                pieces[np.add.outer(group, np.arange(width))], ((0, 0), (1, 1)), constant_values=marks
            )
            read = self.encoder(torch.from_numpy(windows)).last_hidden_state[:, 1:-1].half().numpy()
            for start, window in zip(group, read, strict=True):
                skipped = margin if start else 0
                states[start + skipped : start + width] = window[skipped:]
        return states


def _passage(prose: Prose) -> tuple[str, list[int]]:
    """The prose as one line, and where each of its tokens starts there."""
    layout = prose.layout
    sentences = [" ".join(layout.text[slice(*layout.sentences[number])].split()) for number in prose.numbers]
    passage = " ".join(sentences)
    starts, first = [], 0
    for sentence in sentences:
        starts += [
            token.start() for token in TOKENIZERS["words"].finditer(passage, first, first + len(sentence))
        ]
        first += len(sentence) + 1
    return passage.translate(PLAIN_MARKS), starts
