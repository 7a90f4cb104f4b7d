"""What the shipped networks share: text as a stream of word pieces, and an ONNX graph that reads it."""

import json
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict, TypeVar

import numpy as np
from numpy.typing import NDArray

from scant.errors import ScantError
from scant.models.weights import read_json
from scant.text.offsets import Range
from scant.text.tokens import TOKENIZERS
from scant.util.output import write_new

if TYPE_CHECKING:
    from tokenizers import Tokenizer

Integers = NDArray[np.int64]
Floats = NDArray[np.float32]
Loaded = TypeVar("Loaded", bound="OnnxNetwork")

TEST_SENTENCE = "She saw the \N{DOOR}."
"""A network is run on this when it is loaded, to show that its files fit together. No piece is an emoji."""

OUTPUT_NAME = "chances"
"""What format 1 calls the probabilities that a graph gives."""

_GRAPH, _TOKENIZER = "network.onnx", "tokenizer.json"
_CACHED_WORDS = 100_000  # a library has millions
PLAIN_MARKS = str.maketrans("“”„«»‘’", '"""""\'\'')


class SentenceTokens(NamedTuple):
    """The tokens of a text's sentences, in one row."""

    words: list[str]
    lengths: Integers
    """How many tokens each sentence has."""

    @classmethod
    def of(cls, text: str, sentences: Sequence[Range]) -> "SentenceTokens":
        rows = [TOKENIZERS["words"].findall(text, start, end) for start, end in sentences]
        return cls(list(chain.from_iterable(rows)), np.array([len(row) for row in rows], dtype=np.int64))


class Stream(NamedTuple):
    pieces: Integers
    firsts: Integers
    """Where each token's first piece stands."""


class Vocabulary:
    """Splits tokens into word pieces, with a cache, since most words recur."""

    def __init__(self, tokenizer: "Tokenizer", separator: int) -> None:
        self.tokenizer = tokenizer
        self.separator = separator
        self._pieces_of = lru_cache(_CACHED_WORDS)(self._cut)

    def _cut(self, word: str) -> list[int]:
        spaced = " " + word.translate(PLAIN_MARKS)  # RoBERTa's pieces hold the space before a word
        pieces: list[int] = self.tokenizer.encode(spaced, add_special_tokens=False).ids
        return pieces or [self.separator]  # a control character has no piece

    def last_piece(self) -> int:
        """The highest id. A graph that has a vector for it has one for every piece."""
        return int(max(self.tokenizer.get_vocab(with_added_tokens=False).values()))

    def stream(self, tokens: SentenceTokens) -> Stream:
        """The separator follows each sentence."""
        cut = list(map(self._pieces_of, tokens.words))
        edges = np.cumsum([0, *map(len, cut)])
        joined = np.fromiter(chain.from_iterable(cut), np.int64)
        sentence_numbers = np.repeat(np.arange(len(tokens.lengths)), tokens.lengths)
        separated = np.insert(joined, edges[tokens.lengths.cumsum()], self.separator)
        return Stream(separated, edges[:-1] + sentence_numbers)


class _SavedSeparator(TypedDict):
    separator: int


def session_of(graph: bytes, keep_buffers: bool = False) -> Any:
    """Ready to run an ONNX graph. It uses one thread, since `--jobs` spreads the texts."""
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
    options.enable_cpu_mem_arena = keep_buffers
    options.enable_mem_pattern = False  # or it asks the system for fresh memory on every run
    options.log_severity_level = 4  # or it prints each error that it raises
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


class OnnxNetwork:
    """An ONNX graph with its vocabulary."""

    keeps_buffers = False
    """That is quicker, but they take up memory while other networks run."""

    def __init__(self, graph: bytes, vocabulary: Vocabulary) -> None:
        self.graph = graph
        self.vocabulary = vocabulary
        self._session = session_of(graph, self.keeps_buffers)

    def run(self, **inputs: Integers) -> Any:
        return self._session.run(None, inputs)[0]

    def save(self, folder: Path, details_file: str, **details: object) -> None:
        write_new(folder, _GRAPH, self.graph)
        write_new(folder, _TOKENIZER, self.vocabulary.tokenizer.to_str().encode())
        write_new(
            folder, details_file, json.dumps({"separator": self.vocabulary.separator, **details}).encode()
        )

    @classmethod
    def load(cls: type[Loaded], folder: Path, details_file: str) -> Loaded:
        from tokenizers import Tokenizer

        separator = read_json(folder / details_file, _SavedSeparator)["separator"]
        tokenizer = Tokenizer.from_buffer((folder / _TOKENIZER).read_bytes())
        if separator < 0 or tokenizer.id_to_token(separator) is None:
            raise ValueError(f"its tokenizer has no piece {separator}")
        return cls((folder / _GRAPH).read_bytes(), Vocabulary(tokenizer, separator))
