"""The thesis' features for the `boundary` label (section 6.2.1). A feature is a name, present or absent."""

import re
import sys
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence

from scant.models.baselines.features.analysis import AnalysedText
from scant.models.resources import spacy_pipeline
from scant.text.offsets import Range

CONTEXT = 2

# Table 6.1, which the thesis takes from Miami Dade College.
TRANSITIONS = """
    next, afterward, finally, later, last, lastly, at last, now, subsequently, then, when, soon, thereafter,
    after a short time, the next week, a minute later, in the meantime, meanwhile, on the following day,
    at length, ultimately, presently, above, behind, below, beyond, here, there, to the right, to the left,
    nearby, opposite, on the other side, in the background, directly ahead, along the wall, as you turn right,
    at the tip, across the hall, at this point, adjacent to
""".split(",")
_TRANSITION = re.compile(
    r"\b(?:{})\b".format("|".join(r"\s+".join(phrase.split()) for phrase in TRANSITIONS)), re.IGNORECASE
)
_LONGEST_SENTENCE = 10_000
"""Characters. Text without full stops is tagged only this far, so that it cannot exhaust the memory."""


def sentence_features(analysed: AnalysedText, pipeline: str) -> list[list[str]]:
    """The features of each sentence by itself."""
    layout, text, sentences = analysed.layout, analysed.text, analysed.sentences
    features = _tags(text, sentences, pipeline)
    for own, (start, end) in zip(features, sentences, strict=True):
        if _TRANSITION.search(text, start, end):
            own.append("transition")
    chapters = [(chapter.body, chapter.end) for chapter in layout.contents.chapters] or [(0, len(text))]
    for unit, extents in ("paragraph", layout.paragraphs), ("chapter", chapters):
        for first, last in _edges(sentences, extents):
            features[first].append(f"{unit}-start")
            features[last].append(f"{unit}-end")
    return features


def in_context(features: Sequence[Sequence[str]], number: int) -> list[str]:
    """A sentence's features and those of its neighbours, each marked with its distance."""
    return [
        f"{other - number:+}{name}"
        for other in range(number - CONTEXT, number + CONTEXT + 1)
        for name in (features[other] if 0 <= other < len(features) else ["outside"])
    ]


def _tags(text: str, sentences: Sequence[Range], pipeline: str) -> list[list[str]]:
    """The parts of speech and BIO entity tags that occur in each sentence, and those of its first word."""
    lines = (" ".join(text[start:end].split())[:_LONGEST_SENTENCE] for start, end in sentences)
    found = []
    for tokens in spacy_pipeline(pipeline).pipe(lines, disable=["parser", "lemmatizer"], batch_size=128):
        tags = {f"pos={token.tag_}" for token in tokens}
        tags |= {f"entity={token.ent_iob_}-{token.ent_type_}" for token in tokens if token.ent_type_}
        for first in tokens[:1]:
            tags |= {f"first-pos={first.tag_}", f"first-entity={first.ent_type_}"}
        found.append(sorted(map(sys.intern, tags)))
    return found


def _edges(sentences: Sequence[Range], extents: Iterable[Range]) -> Iterator[Range]:
    """The first and last sentence that start in each extent."""
    for start, end in extents:
        first, after = bisect_left(sentences, (start,)), bisect_left(sentences, (end,))
        if first < after:
            yield first, after - 1
