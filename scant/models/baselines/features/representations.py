"""The thesis' representations of a sentence. A feature is a name, repeated as often as it counts."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scant.models.baselines.features.analysis import AnalysedText, Word, parsed, token_texts
from scant.models.baselines.features.visualness import (
    VERBS,
    VISIBLE_ENTITIES,
    physical,
    root_hypernym,
    visual_in_verbnet,
    visual_verb,
)
from scant.models.resources import spacy_pipeline

ARGUMENTS = {"nsubj": "subject", "nsubjpass": "subject", "dobj": "object"}
ALL_ARGUMENTS = {**ARGUMENTS, "pobj": "object", "dative": "object"}
_TERM = re.compile(r"\w\w+")  # as scikit-learn's TfidfVectorizer has it


def _main_verb(words: Sequence[Word]) -> Word | None:
    return next((word for word in words if word.role == "ROOT" and word.pos in VERBS), None)


def _main_arguments(words: Sequence[Word]) -> dict[str, Word]:
    """The first subject and the first object of the root."""
    return {
        ARGUMENTS[word.role]: word for word in reversed(words) if word.under_root and word.role in ARGUMENTS
    }


def _visual_roles(words: Sequence[Word]) -> dict[str, bool | None]:
    """Whether the main verb, subject and object are visual, or None where WordNet lacks them."""
    visual = {role: physical(word.text) for role, word in _main_arguments(words).items()}
    if verb := _main_verb(words):
        visual["verb"] = visual_verb(verb.lemma)
    return visual


def _verbnet(words: Sequence[Word]) -> list[str]:
    verb = _main_verb(words)
    return ["has-verb", *["verb"] * visual_in_verbnet(verb.lemma)] if verb else []


def _wordnet(words: Sequence[Word]) -> list[str]:
    return [role for role, visual in _visual_roles(words).items() if visual]


def _wordnet_hypernym(words: Sequence[Word]) -> list[str]:
    verb = _main_verb(words)
    arguments = [role for role in _wordnet(words) if role != "verb"]
    return [f"class={verb and root_hypernym(verb.lemma)}", *arguments]


def _wordnet_sum(words: Sequence[Word]) -> list[str]:
    return ["score"] * len(_wordnet(words))


def _wordnet_arguments(words: Sequence[Word]) -> list[str]:
    arguments = [
        ALL_ARGUMENTS[word.role] for word in words if word.role in ALL_ARGUMENTS and physical(word.text)
    ]
    return arguments + [role for role in _wordnet(words) if role == "verb"]


def _wordnet_found(words: Sequence[Word]) -> list[str]:
    return _wordnet(words) + [
        f"{role}-found" for role, visual in _visual_roles(words).items() if visual is not None
    ]


def _wordnet_entities(words: Sequence[Word]) -> list[str]:
    return _wordnet(words) + [
        role
        for role, word in _main_arguments(words).items()
        if physical(word.text) is None and word.entity in VISIBLE_ENTITIES
    ]


class Representation(NamedTuple):
    """The blocks of columns that stand side by side."""

    explicit: Callable[[Sequence[Word]], list[str]] | None = None
    tfidf: bool = False
    embedding: bool = False


REPRESENTATIONS = {
    "verbnet": Representation(_verbnet),
    "wordnet": Representation(_wordnet),
    "tfidf": Representation(tfidf=True),
    "embedding": Representation(embedding=True),
    "wordnet+tfidf": Representation(_wordnet, tfidf=True),
    "embedding+tfidf": Representation(tfidf=True, embedding=True),
    "wordnet-hypernym": Representation(_wordnet_hypernym),
    "wordnet-sum": Representation(_wordnet_sum),
    "wordnet-arguments": Representation(_wordnet_arguments),
    "wordnet-found": Representation(_wordnet_found),
    "wordnet-entities": Representation(_wordnet_entities),
}


def explicit_features(
    analysed: AnalysedText, featurize: Callable[[Sequence[Word]], list[str]]
) -> list[list[str]]:
    return list(map(featurize, analysed.cached(parsed)))


def terms(analysed: AnalysedText) -> list[list[str]]:
    """Each sentence's words in lower case, stop words included."""
    return [_TERM.findall(analysed.text[start:end].lower()) for start, end in analysed.sentences]


def mean_vectors(analysed: AnalysedText) -> NDArray[np.float32]:
    """Each sentence's mean word vector, without stop words and words that have none."""
    vocabulary = spacy_pipeline().vocab
    means = np.zeros((len(analysed.sentences), vocabulary.vectors_length), np.float32)
    for row, words in zip(means, token_texts(analysed), strict=True):
        lexemes = (vocabulary[word] for word in words)
        if vectors := [one.vector for one in lexemes if one.has_vector and not one.is_stop]:
            row[:] = np.array(vectors).mean(axis=0)
    return means
