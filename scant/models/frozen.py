"""A pretrained encoder that is never trained: it reads each text once, and gives each word a vector."""

from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray

from scant.corpus.release import cache_folder
from scant.models.encoders import load_encoder, widest_window
from scant.models.prose import Prose
from scant.models.quantised import quantised_graph
from scant.models.wordpieces import PLAIN_MARKS, Integers, session_of
from scant.text.tokens import TOKENIZERS
from scant.util.checksums import checksum
from scant.util.output import replacing

Halves = NDArray[np.float16]

_WINDOW, _MARGIN = 320, 10  # a window's pieces, and those at each end that are only context


class FrozenEncoder:
    """It is shown no paragraph breaks, so its vectors serve as well for a text that has lost them."""

    def __init__(self, source: str, layers: int, revision: str = "") -> None:
        self.tokenizer, self._encoder = load_encoder(source, revision or None, layers)
        self.revision = "" if Path(source).is_dir() else _commit(source, revision)
        """Its commit on Hugging Face. A folder has none."""
        self.name = f"{source}@{self.revision}:{layers}"

    def vectors(self, prose: Prose) -> Halves:
        """A row for each of `prose.tokens`: the state of its first piece."""
        passage, starts = _passage(prose)
        encoding = self.tokenizer.backend_tokenizer.encode(passage, add_special_tokens=False)
        pieces = np.array(encoding.ids or [self.tokenizer.sep_token_id], np.int64)
        firsts = np.searchsorted([end for _, end in encoding.offsets], starts, "right")
        return self._states(pieces).take(firsts, 0, mode="clip")

    def stored(self, prose: Prose, folder: Path) -> Halves:
        """The same, kept in a folder for later runs, and mapped into memory."""
        path = folder / f"{checksum(repr((self.name, _passage(prose))))}.npy"
        if not path.exists():
            with replacing(path) as stream:
                np.save(stream, self.vectors(prose))
        mapped: Halves = np.load(path, mmap_mode="r")
        return mapped

    def _states(self, pieces: Integers) -> Halves:
        """The fewest windows of one width that give each piece `_MARGIN` neighbours on either side."""
        widest = min(_WINDOW, widest_window(self._encoder)) - 2
        margin = min(_MARGIN, widest // 4)
        count = max(1, -(-(len(pieces) - 2 * margin) // (widest - 2 * margin)))
        width = min(len(pieces), -(-(len(pieces) - 2 * margin) // count) + 2 * margin)
        starts = np.linspace(0, len(pieces) - width, count).round().astype(np.int64)
        session, marks = self._session, (self.tokenizer.cls_token_id, self.tokenizer.sep_token_id)

        def read(start: int) -> Any:
            window = np.pad(pieces[start : start + width], 1, constant_values=marks)
            return session.run(None, {"pieces": window})[0][1:-1]

        states = np.empty((len(pieces), self._encoder.config.hidden_size), np.float16)
        with ThreadPoolExecutor(torch.get_num_threads()) as threads:
            for start, window in zip(starts, threads.map(read, starts), strict=True):
                skipped = margin if start else 0
                states[start + skipped : start + width] = window[skipped:]
        return states

    @cached_property
    def _session(self) -> Any:
        """The graph takes some seconds to make, so it is kept, unless it is of a folder, which may change."""
        if not self.revision:
            return session_of(quantised_graph(self._encoder))
        if not (path := cache_folder() / ".encoders" / f"{checksum(self.name)}.onnx").exists():
            with replacing(path) as stream:
                stream.write(quantised_graph(self._encoder))
        return session_of(path.read_bytes())


def _commit(source: str, revision: str) -> str:
    """The hub's cache keeps each commit's files in a folder of that name."""
    return Path(hf_hub_download(source, "config.json", revision=revision or None)).parent.name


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
