"""Whether a word names something that can be seen, by VerbNet, WordNet or concreteness."""

import re
from functools import cache
from typing import Any

from scant.models.baselines.features.analysis import Word
from scant.models.resources import concreteness, nltk_corpus

CONCRETE_ABOVE = 2.5
VERBS = ("VERB", "AUX")
VISIBLE_ENTITIES = ("PERSON", "ORG", "GPE", "LOC", "FAC")
VISUAL_VERB_FILES = {
    f"verb.{name}"
    for name in "body change communication competition consumption contact creation motion".split()
}
VISUAL_VERBNET_CLASSES = {
    *range(9, 13),  # putting, removing, carrying, pushing
    *range(15, 27),  # holding, throwing, hitting, cutting, joining, parting, colouring, making
    35,  # searching
    *range(39, 46),  # eating, the body, grooming, killing, emission, destroying, changes of state
    *range(47, 52),  # position, appearing, posture, motion
    57,  # weather
}
"""The thesis did not publish its list. This one answers its question: could a picture show the verb?"""


def visualness(word: Word) -> bool:
    """The cascade of section 4.3.1: concreteness, else WordNet, else the entity type."""
    if (rating := concreteness().get(word.text.lower())) is not None:
        return rating > CONCRETE_ABOVE
    found = visual_verb(word.text) if word.pos in VERBS else physical(word.text)
    return word.entity in VISIBLE_ENTITIES if found is None else found


@cache
def visual_verb(verb: str) -> bool | None:
    """Whether WordNet files its first sense under a visual class. None if WordNet lacks it."""
    sense = _first_sense(verb, "v")
    return None if sense is None else sense.lexname() in VISUAL_VERB_FILES


@cache
def root_hypernym(verb: str) -> str | None:
    sense = _first_sense(verb, "v")
    return None if sense is None else min(str(root.name()) for root in sense.root_hypernyms())


@cache
def physical(word: str) -> bool | None:
    """Whether a hypernym of its first sense has `physical` in its name. None if WordNet lacks it."""
    sense = _first_sense(word)
    if sense is None:
        return None
    return any("physical" in above.name() for path in sense.hypernym_paths() for above in path)


@cache
def visual_in_verbnet(lemma: str) -> bool:
    """VerbNet does not rank a verb's classes, so any visual one counts."""
    classes = " ".join(nltk_corpus("verbnet").classids(lemma.lower()))
    return any(int(number) in VISUAL_VERBNET_CLASSES for number in re.findall(r"[a-z]-(\d+)", classes))


def _first_sense(word: str, part_of_speech: str | None = None) -> Any:
    return next(iter(nltk_corpus("wordnet").synsets(word, part_of_speech)), None)
