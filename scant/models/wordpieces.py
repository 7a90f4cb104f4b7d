"""What the shipped networks share: text as a stream of word pieces, and an ONNX graph that reads it."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scant.errors import ScantError
from scant.text.offsets import Range
from scant.text.tokens import TOKENIZERS
from scant.util.output import write_new

if TYPE_CHECKING:
    from tokenizers import Tokenizer

Integers = NDArray[np.int64]
Floats = NDArray[np.float32]

TRIAL = "She saw the \N{DOOR}."
"""A network is run on this when it is loaded, to show that its files fit together. No piece is an emoji."""

_GRAPH, _TOKENIZER = "network.onnx", "tokenizer.json"
_WORDS_REMEMBERED = 100_000  # a library has millions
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
        self._pieces_of = lru_cache(_WORDS_REMEMBERED)(self._cut)

    def _cut(self, word: str) -> list[int]:
        spaced = " " + word.translate(_PLAIN_MARKS)  # RoBERTa's pieces hold the space before a word
        pieces: list[int] = self.tokenizer.encode(spaced, add_special_tokens=False).ids
        return pieces or [self.separator]  # a control character has no piece

    def last_piece(self) -> int:
        """A graph that has a vector for this one has one for each."""
        return int(max(self.tokenizer.get_vocab(with_added_tokens=False).values()))

    def stream(self, tokens: Tokens) -> Stream:
        """The separator follows each sentence."""
        cut = list(map(self._pieces_of, tokens.words))
        edges = np.cumsum([0, *map(len, cut)])
        joined = np.fromiter(chain.from_iterable(cut), np.int64)
        sentence_numbers = np.repeat(np.arange(len(tokens.lengths)), tokens.lengths)
        separated = np.insert(joined, edges[tokens.lengths.cumsum()], self.separator)
        return Stream(separated, edges[:-1] + sentence_numbers)


class Graph:
    """An ONNX graph with its vocabulary. It uses one thread, since `--jobs` spreads the texts."""

    def __init__(self, graph: bytes, vocabulary: Vocabulary) -> None:
        try:
            import onnxruntime
        except ModuleNotFoundError:
            raise ScantError(
                "this model needs onnxruntime; run `pip install onnxruntime`. "
                "On a Mac with an Intel processor, it exists only for Python 3.13 and older"
            ) from None

        onnxruntime.disable_telemetry_events()  # the user's program may have loaded it before scant
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4  # or it prints each error that it raises
        self.graph = graph
        self.vocabulary = vocabulary
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

    def run(self, **inputs: Integers) -> Any:
        return self._session.run(None, inputs)[0]

    def save(self, folder: Path) -> None:
        write_new(folder, _GRAPH, self.graph)
        write_new(folder, _TOKENIZER, self.vocabulary.tokenizer.to_str().encode())


def read_graph(folder: Path, separator: int) -> tuple[bytes, Vocabulary]:
    """What `Graph.save` wrote."""
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_buffer((folder / _TOKENIZER).read_bytes())
    if separator < 0 or tokenizer.id_to_token(separator) is None:
        raise ValueError(f"its tokenizer has no piece {separator}")
    return (folder / _GRAPH).read_bytes(), Vocabulary(tokenizer, separator)
