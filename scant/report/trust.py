"""What on a page is a model's prediction, and how far a reader can trust it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from scant.annotation import Span
from scant.document import Document
from scant.labels.origins import Origin, digits_of, origin_of
from scant.schema import CHARACTER, IVDL, LOCATION, SDS, ST, TIME, VDL

PREDICTION = "the prediction"
"""The annotator of the plain texts."""
SCENES, CASTS, SETTINGS, LINKS, VISUAL = (
    "scenes",
    "casts",
    "places and times",
    "flashbacks",
    "visual language",
)
_SUBJECT_OF = {SDS: SCENES, ST: SCENES, CHARACTER: CASTS, LOCATION: SETTINGS, TIME: SETTINGS}
_SUBJECT_OF |= {VDL: VISUAL, IVDL: VISUAL}


class Reliability(NamedTuple):
    """What a shipped model's card says, in plain words. A test holds each figure equal to the card's."""

    model: str
    card: str
    words: str
    """With a `{}` for each figure."""
    figures: Sequence[tuple[str, float]]
    """Each after some words that stand on its line of the card."""

    def __str__(self) -> str:
        return self.words.format(*(round(100 * figure) for _, figure in self.figures))


RELIABILITY = {
    SCENES: Reliability(
        "segmenter",
        "segment.md",
        "Set beside scenes that people marked, about {} breaks in 100 match to within three sentences, and "
        "{} to the very sentence. Readers differ too over how finely to cut, so the number of scenes is one "
        "reading, not a fact about the book.",
        [("The default, against people", 0.59), ("The default, against people", 0.43)],
    ),
    CASTS: Reliability(
        "cast",
        "cast.md",
        "About {} in 100 of a scene’s characters match a language model’s list. Those who are silent or have "
        "no name are often missed, and somebody who is only talked about may be counted as present. One "
        "person may stand under two names, or two under one.",
        [("| **Test: scant** |", 0.67)],
    ),
    SETTINGS: Reliability(
        "setting",
        "setting.md",
        "They are the text’s own words, and are left out where none were found. About {} places and {} times "
        "in 100 match a language model’s marks. Take them as reminders of a scene, not as data.",
        [("| Scenes predicted: scant |", 0.53), ("| Scenes predicted: scant |", 0.59)],
    ),
    LINKS: Reliability(
        "setting",
        "setting.md",
        "About {} in 100 of those marked match a language model’s marks, so check each one. Most are missed: "
        "a book with none marked may still have many.",
        [("of the marked flashbacks are right", 0.41)],
    ),
    VISUAL: Reliability(
        "vdl",
        "vdl.md",
        "About {} visual words in 100 match a language model’s marks, but only {} phrases in 100 begin and "
        "end on the same words. It has not been set beside people’s marks.",
        [("| **Shipped tagger** |", 0.838), ("| **Shipped tagger** |", 0.501)],
    ),
}


class Predictions(NamedTuple):
    models: Mapping[str, str]
    """By subject, the model whose prediction nobody has changed or added to."""
    whole: bool
    """Whether nothing else is marked."""
    seen_in_training: bool


def predictions_in(document: Document, annotator: str) -> Predictions:
    spans = [span for span in document.spans if span.type in _SUBJECT_OF]
    by_origin: dict[Origin | None, list[Span]] = defaultdict(list)
    for span in spans:
        by_origin[origin_of(span)].append(span)
    added = {span.type for span in by_origin.get(None, ())}
    untouched = {
        origin: own
        for origin, own in by_origin.items()
        if origin and origin.prediction == digits_of(own) and added.isdisjoint(span.type for span in own)
    }
    found = {_SUBJECT_OF[span.type]: origin.model for origin, own in untouched.items() for span in own}
    if annotator == PREDICTION:  # to find no scene is a prediction too, but leaves no span to say so
        found.setdefault(SCENES, RELIABILITY[SCENES].model)
    whole = bool(found) and len(untouched) == len(by_origin)
    if document.links and (whole or SETTINGS in found):  # an arc does not say who drew it
        found[LINKS] = found.get(SETTINGS, RELIABILITY[LINKS].model)
    models = {subject: found[subject] for subject in RELIABILITY if subject in found}
    return Predictions(models, whole, any(origin.seen_in_training for origin in untouched))


def models_by_subject(predictions: Iterable[Predictions]) -> dict[str, list[str]]:
    pairs = dict.fromkeys(pair for one in predictions for pair in one.models.items())
    found = {subject: [model for other, model in pairs if other == subject] for subject in RELIABILITY}
    return {subject: models for subject, models in found.items() if models}
