"""A text as the baselines read it. Each analysis is made when first asked for, and then kept."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from scant.models.resources import spacy_pipeline
from scant.text.offsets import Range
from scant.text.tokens import TOKENIZERS

Result = TypeVar("Result")

_LONGEST_PARSE = 1000
"""A sentence with more tokens is parsed in parts, so that a text without full stops cannot exhaust memory."""


class Reading:
    """One reading serves every representation, classifier and fold."""

    def __init__(self, text: str, sentences: Sequence[Range]) -> None:
        self.text = text
        self.sentences = sentences
        self._known: dict[Hashable, Any] = {}

    def once(self, analysis: Callable[..., Result], *arguments: Hashable) -> Result:
        """`analysis(self, *arguments)`, which is worked out only the first time."""
        if (key := (analysis, arguments)) not in self._known:
            self._known[key] = analysis(self, *arguments)
        result: Result = self._known[key]
        return result


class Word(NamedTuple):
    text: str
    pos: str
    entity: str
    lemma: str
    role: str
    """Its dependency label."""
    under_root: bool


def token_ranges(reading: Reading) -> list[list[Range]]:
    """The tokens of each sentence, which are those of `scant export`."""
    find = TOKENIZERS["words"].finditer
    return [[token.span() for token in find(reading.text, *sentence)] for sentence in reading.sentences]


def token_texts(reading: Reading) -> Iterator[list[str]]:
    for tokens in reading.once(token_ranges):
        yield [reading.text[start:end].replace("’", "'") for start, end in tokens]


def tagged(reading: Reading) -> list[list[Word]]:
    """Each sentence's words with their parts of speech and entity types alone."""
    return _analyse(reading, disable=("parser", "lemmatizer"))


def parsed(reading: Reading) -> list[list[Word]]:
    return _analyse(reading, disable=())


def _analyse(reading: Reading, disable: Sequence[str]) -> list[list[Word]]:
    pipeline = spacy_pipeline()
    from spacy.tokens import Doc

    def as_sentence(words: list[str]) -> Doc:
        return Doc(pipeline.vocab, words=words, sent_starts=[True, *[False] * (len(words) - 1)])

    parts = (
        (as_sentence(words[start : start + _LONGEST_PARSE]), number)
        for number, words in enumerate(token_texts(reading))
        for start in range(0, len(words), _LONGEST_PARSE)
    )
    sentences: list[list[Word]] = [[] for _ in reading.sentences]
    for doc, number in pipeline.pipe(parts, as_tuples=True, disable=disable, batch_size=64):
        sentences[number] += [
            Word(one.text, one.pos_, one.ent_type_, one.lemma_, one.dep_, one.head.dep_ == "ROOT")
            for one in doc
        ]
    return sentences
