"""Run the tagger's network, which reads a text as one stream of word pieces."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scant.document import Range
from scant.text.tokens import TOKENIZERS

if TYPE_CHECKING:
    from tokenizers import Tokenizer

Integers = NDArray[np.int64]
Floats = NDArray[np.float32]

OUTPUTS = 4
"""For each piece: the chance that it is VDL, and then that of each class for its sentence."""

_PLAIN_MARKS = str.maketrans("“”„«»‘’", '"""""\'\'')


class Tokens(NamedTuple):
    """The tokens of a text's sentences, in one row."""

    words: list[str]
    lengths: Integers
    """How many tokens each sentence has."""

    @classmethod
    def of(cls, text: str, sentences: Sequence[Range]) -> "Tokens":
        rows = [TOKENIZERS["words"].findall(text, start, end) for start, end in sentences]
        return cls(list(chain.from_iterable(rows)), np.array([len(row) for row in rows], dtype=np.int64))


class Stream(NamedTuple):
    pieces: Integers
    firsts: Integers
    """Where each token's first piece stands."""


class Vocabulary:
    """Cuts tokens into pieces, and remembers how, since most words recur."""

    def __init__(self, tokenizer: "Tokenizer", separator: int) -> None:
        self.tokenizer = tokenizer
        self.separator = separator
        self._known: dict[str, list[int]] = {}

    def stream(self, tokens: Tokens) -> Stream:
        """The separator follows each sentence."""
        for word in set(tokens.words).difference(self._known):
            spaced = " " + word.translate(_PLAIN_MARKS)  # RoBERTa's pieces hold the space before a word
            pieces = self.tokenizer.encode(spaced, add_special_tokens=False).ids
            self._known[word] = pieces or [self.separator]  # a control character has no piece
        cut = [self._known[word] for word in tokens.words]
        edges = np.cumsum([0, *map(len, cut)])
        joined = np.fromiter(chain.from_iterable(cut), np.int64)
        sentence_numbers = np.repeat(np.arange(len(tokens.lengths)), tokens.lengths)
        separated = np.insert(joined, edges[tokens.lengths.cumsum()], self.separator)
        return Stream(separated, edges[:-1] + sentence_numbers)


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


class Network:
    """An ONNX graph with its vocabulary. It uses one thread, since `--jobs` spreads the texts."""

    def __init__(self, graph: bytes, vocabulary: Vocabulary) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.graph = graph
        self.vocabulary = vocabulary
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

    def __call__(self, tokens: Tokens) -> Floats:
        """The `OUTPUTS` of each token."""
        if not tokens.words:
            return np.empty((0, OUTPUTS), np.float32)
        stream = self.vocabulary.stream(tokens)
        return read_in_windows(self._run, stream.pieces, width=384, margin=24, batch=24)[stream.firsts]

    def _run(self, windows: Integers) -> Any:
        return self._session.run(None, {"pieces": windows})[0]
