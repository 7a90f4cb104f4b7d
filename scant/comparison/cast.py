"""Compare who is in each scene, in such a way that a missed cut is not counted twice."""
# ruff: noqa: RUF012 - `Layer` declares these attributes as read-only mappings

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from scant.annotation import Annotation, holders
from scant.comparison.layer import Layer
from scant.comparison.pairs import Side
from scant.document import Document
from scant.metrics.averages import Fraction, Scores, share
from scant.metrics.classification import Matches
from scant.metrics.overlap import counterparts
from scant.schema import CHARACTER, ENTITY_LAYER, NAME, SDS
from scant.text.offsets import Range

Names = set[str]
"""All that one character is called in a document."""


class Cast(Layer[Document, Matches]):
    """Against gold, whose scenes serve both sides."""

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


class _SceneCasts(NamedTuple):
    extents: list[Range]
    """Of each scene's first SDS."""
    casts: list[set[str]]


class _NamesShared(NamedTuple):
    comparable: Matches
    named: int
    """The size of all casts on both sides."""


class NamedCasts(Layer[_SceneCasts, _NamesShared]):
    """Between annotators, in the scenes that both marked. Only the same name is the same character."""

    name = "casts"
    subject = "casts"
    headings = {"f1": "F1", "comparable": "comparable"}
    headlines = {"f1": "cast F1"}
    leading = {"f1": "F1 by name"}
    legend = "comparable: the share of names that lie in scenes that both marked. The F1 is of those."
    undefined = "no character lies in a scene that both marked"
    settings = {"overlap": "over-half"}
    comparable = "lie in scenes which both marked"

    def is_marked(self, side: Side) -> bool:
        return any(NAME in span.attributes for span in side.document.annotation.select(CHARACTER))

    def marks(self, side: Side) -> _SceneCasts:
        scenes, text = side.document.scenes, side.document.content
        return _SceneCasts(
            [(scene.segments[0].start, scene.segments[0].end) for scene in scenes],
            [{_folded(span.name(text)) for span in scene.characters} - {""} for scene in scenes],
        )

    def compare(self, first: _SceneCasts, second: _SceneCasts) -> _NamesShared:
        pairs = [(first.casts[a], second.casts[b]) for a, b in counterparts(first.extents, second.extents)]
        shared = Matches.total(Matches(len(ours & theirs), len(ours), len(theirs)) for ours, theirs in pairs)
        return _NamesShared(shared, sum(map(len, first.casts + second.casts)))

    def score(self, tallies: Sequence[_NamesShared]) -> Scores:
        shared, named = Matches.total(one.comparable for one in tallies), sum(one.named for one in tallies)
        return {"f1": shared.scores()["f1"], "comparable": share(shared.gold + shared.predicted, named)}


def _folded(name: str | None) -> str:
    return " ".join((name or "").casefold().split())


def _casts(document: Document, scenes: Annotation) -> dict[str, dict[str, Names]]:
    """For each scene, its characters by their main names."""
    mentions = document.annotation.select(CHARACTER)
    main = [_folded(span.name(document.text)) for span in mentions]
    called: dict[str, set[str]] = defaultdict(set)
    for name, span in zip(main, mentions, strict=True):
        called[name] |= {name, _folded(span.quote(document.text))}
    scene_of = scenes.scene_ids()
    casts: dict[str, dict[str, Names]] = defaultdict(dict)
    for name, holder in zip(main, holders(mentions, scenes.select(SDS)), strict=True):
        if holder:
            casts[scene_of[holder.id]][name] = called[name]
    return casts


def _shared(ours: Mapping[str, Names], theirs: Mapping[str, Names]) -> int:
    """Characters pair one to one: first by their main names, and then where one is called by the other's.

    A mention that both have, such as "she" or "the doctor", does not make two people one.
    """
    taken = ours.keys() & theirs.keys()
    bearers = defaultdict(list)
    for main, called in theirs.items():
        for name in called:
            bearers[name].append(main)
    for main, called in ours.items():
        free = [other for other in (*bearers[main], *sorted(called & theirs.keys())) if other not in taken]
        if main not in theirs and free:
            taken.add(free[0])
    return len(taken)
