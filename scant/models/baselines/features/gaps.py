"""Hatzel and Biemann's counts, for the two sides of each gap between sentences."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from scant.models.baselines.features.characters import PERSON_LABELS, Characters

if TYPE_CHECKING:
    from spacy.tokens import Doc

ENTITY_LABELS = (
    PERSON_LABELS,
    ("LOC", "GPE", "FAC"),
    # The English pipeline has no MISC, so these are the labels that it stands for.
    ("MISC", "NORP", "EVENT", "LANGUAGE", "LAW", "PRODUCT", "WORK_OF_ART"),
)


def sentence_counts(sentence: "Doc") -> list[int]:
    """Its tokens, its entities of each kind, and then its surface counts, of which the last is its start."""
    return [
        len(sentence),
        *(sum(entity.label_ in labels for entity in sentence.ents) for labels in ENTITY_LABELS),
        sum(token.is_punct for token in sentence),
        sum(token.is_upper for token in sentence),
        sum(token.is_quote for token in sentence),
        sum(token.is_stop for token in sentence),
        1,
    ]


class Gaps:
    """One text. Gap n lies before sentence n."""

    def __init__(
        self, sentences: Sequence[str], counts: Sequence[list[int]], characters: Sequence[Characters]
    ) -> None:
        self.sentences = sentences
        self.characters = characters
        self.totals = np.cumsum([np.zeros_like(counts[0]), *counts], axis=0) if counts else np.zeros((1, 1))
        self.tokens_before = self.totals[:, 0].copy()

    def sides(self, gap: int, tokens: int) -> tuple[slice, slice]:
        """On each side, as many whole sentences as fit in `tokens`, and at least one."""
        here = self.tokens_before[gap]
        first = int(self.tokens_before.searchsorted(here - tokens))
        after = int(self.tokens_before.searchsorted(here + tokens, side="right")) - 1
        return slice(min(first, gap - 1), gap), slice(gap, max(after, gap + 1))

    def text(self, side: slice) -> str:
        return " ".join(self.sentences[side])

    def counts(self, side: slice) -> list[float]:
        """Entities for each token, and the surface counts."""
        tokens, *counts = (self.totals[side.stop] - self.totals[side.start]).tolist()
        kinds = len(ENTITY_LABELS)
        return [*(count / max(tokens, 1) for count in counts[:kinds]), *counts[kinds:]]

    def character_counts(self, sides: Iterable[slice]) -> list[int]:
        """How many there are on each side, and how many on both."""
        before, after = (set().union(*self.characters[side]) for side in sides)
        return [len(before), len(after), len(before & after)]
