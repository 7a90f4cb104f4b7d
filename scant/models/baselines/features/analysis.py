"""A text as the baselines read it. Each analysis is made when first asked for, and then kept."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from scant.models.resources import spacy_pipeline
from scant.text.layout import Layout
from scant.text.offsets import Range
from scant.text.tokens import TOKENIZERS

Result = TypeVar("Result")

_LONGEST_PARSE = 1000
"""A sentence with more tokens is parsed in parts, so that a text without full stops cannot exhaust memory."""


class AnalysedText:
    """A text with a cache of its analyses, which every representation, classifier and fold shares."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.text, self.sentences = layout.text, layout.sentences
        self._results: dict[Hashable, Any] = {}

    def cached(self, analysis: Callable[..., Result], *arguments: Hashable) -> Result:
        """`analysis(self, *arguments)`, which is computed only the first time."""
        if (key := (analysis, arguments)) not in self._results:
            self._results[key] = analysis(self, *arguments)
        result: Result = self._results[key]
        return result


class AnalysisFeaturizer:
    """A mixin for the models whose features are an `AnalysedText`."""

    def featurize(self, layout: Layout) -> AnalysedText:
        return AnalysedText(layout)

    @property
    def feature_kind(self) -> Hashable:
        return AnalysedText


class Word(NamedTuple):
    text: str
    pos: str
    entity: str
    lemma: str
    role: str
    """Its dependency label."""
    under_root: bool


def token_ranges(analysed: AnalysedText) -> list[list[Range]]:
    """The tokens of each sentence, which are those of `scant export`."""
    find = TOKENIZERS["words"].finditer
    return [[token.span() for token in find(analysed.text, *sentence)] for sentence in analysed.sentences]


def token_texts(analysed: AnalysedText) -> Iterator[list[str]]:
    for tokens in analysed.cached(token_ranges):
        yield [analysed.text[start:end].replace("’", "'") for start, end in tokens]


def tagged(analysed: AnalysedText) -> list[list[Word]]:
    """Each sentence's words with their parts of speech and entity types alone."""
    return _analyse(analysed, disable=("parser", "lemmatizer"))


def parsed(analysed: AnalysedText) -> list[list[Word]]:
    return _analyse(analysed, disable=())


def _analyse(analysed: AnalysedText, disable: Sequence[str]) -> list[list[Word]]:
    pipeline = spacy_pipeline()
    from spacy.tokens import Doc

    def as_sentence(words: list[str]) -> Doc:
        return Doc(pipeline.vocab, words=words, sent_starts=[True, *[False] * (len(words) - 1)])

    parts = (
        (as_sentence(words[start : start + _LONGEST_PARSE]), number)
        for number, words in enumerate(token_texts(analysed))
        for start in range(0, len(words), _LONGEST_PARSE)
    )
    sentences: list[list[Word]] = [[] for _ in analysed.sentences]
    for doc, number in pipeline.pipe(parts, as_tuples=True, disable=disable, batch_size=64):
        sentences[number] += [
            Word(one.text, one.pos_, one.ent_type_, one.lemma_, one.dep_, one.head.dep_ == "ROOT")
            for one in doc
        ]
    return sentences
