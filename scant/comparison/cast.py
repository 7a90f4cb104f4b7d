"""Compare who is in each scene. Gold's scenes serve both sides, so a missed cut is not counted twice."""
# ruff: noqa: RUF012 - `Layer` declares these attributes as read-only mappings

from collections import defaultdict
from collections.abc import Mapping, Sequence

from scant.annotation import Annotation, holders
from scant.comparison.layer import Layer
from scant.comparison.pairs import Side
from scant.document import Document
from scant.metrics.averages import Fraction, Scores
from scant.metrics.classification import Matches
from scant.schema import CHARACTER, ENTITY_LAYER, NAME, SDS

Names = frozenset[str]
"""All that one character is called in a document."""


class Cast(Layer[Document, Matches]):
    name = "cast"
    subject = "each scene's cast"
    measures = {"f1": "F1"}
    undefined = "no character is marked in a scene"
    settings = {"scenes": "gold"}
    needs_text = True

    def is_marked(self, side: Side) -> bool:
        return bool(side.document.annotation.select(CHARACTER))

    def may_be_empty(self, side: Side) -> bool:
        return ENTITY_LAYER in side.document.layers

    def marks(self, side: Side) -> Document:
        return side.document

    def compare(self, first: Document, second: Document) -> Matches:
        ours, theirs = (_casts(side, first.annotation) for side in (first, second))
        return Matches.total(
            Matches(_shared(ours[scene], theirs[scene]), len(ours[scene]), len(theirs[scene]))
            for scene in {*ours, *theirs}
        )

    def score(self, tallies: Sequence[Matches]) -> Scores:
        return Matches.total(tallies).scores()

    def fractions(self, tally: Matches) -> Mapping[str, Sequence[Fraction]]:
        return {"f1": [tally.f1_fraction]}


def _casts(document: Document, scenes: Annotation) -> dict[str, dict[str, Names]]:
    """For each scene, its characters by their main names."""
    mentions = document.annotation.select(CHARACTER)
    quotes = [span.quote(document.text).casefold() for span in mentions]
    main = [
        " ".join(str(span.attributes.get(NAME, quote)).casefold().split())
        for span, quote in zip(mentions, quotes, strict=True)
    ]
    called: dict[str, set[str]] = defaultdict(set)
    for name, quote in zip(main, quotes, strict=True):
        called[name] |= {name, quote}
    names = {name: frozenset(others) for name, others in called.items()}
    scene_of = scenes.scene_ids()
    casts: dict[str, dict[str, Names]] = defaultdict(dict)
    for name, holder in zip(main, holders(mentions, scenes.select(SDS)), strict=True):
        if holder:
            casts[scene_of[holder.id]][name] = names[name]
    return casts


def _shared(ours: Mapping[str, Names], theirs: Mapping[str, Names]) -> int:
    """Characters pair one to one: first by their main names, and then by any name."""
    taken = ours.keys() & theirs.keys()
    bearers = defaultdict(list)
    for main, names in theirs.items():
        for name in names:
            bearers[name].append(main)
    for main, names in ours.items():
        free = [other for name in sorted(names) for other in bearers[name] if other not in taken]
        if main not in theirs and free:
            taken.add(free[0])
    return len(taken)
