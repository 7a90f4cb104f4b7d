"""Compare links. One whose SDSs only one side marked differs because the boundaries do.

Between annotators it is left out, since kappa has counted it already. Against gold it is an error, or a
prediction could gain by missing scenes.
"""
# ruff: noqa: RUF012 - `Layer` declares these attributes as read-only mappings

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from math import comb
from typing import NamedTuple

from scant.comparison.layer import Layer
from scant.comparison.pairs import Side
from scant.metrics.averages import Fraction, Scores, share
from scant.metrics.classification import Matches, pooled
from scant.metrics.kappa import nominal_agreement
from scant.metrics.overlap import counterparts
from scant.schema import CONCURRENT, LINK_LAYER, PROGRESSION_TYPES, SAME_SCENE, SDS, SEGMENT_LAYER
from scant.text.offsets import Range

_COMPARABLE = "comparable: the share that lies between SDSs that both marked. The other scores are of those."


class _Scenes(NamedTuple):
    """For each SDS in order, its extent and its scene."""

    extents: list[Range]
    scenes: list[str]

    @classmethod
    def of(cls, side: Side) -> "_Scenes":
        annotation = side.document.annotation
        segments, scene_of = annotation.select(SDS), annotation.scene_ids()
        return cls([(span.start, span.end) for span in segments], [scene_of[span.id] for span in segments])


class _Links(NamedTuple):
    drawn: Matches
    comparable: Matches
    """Of those between SDSs that both sides marked."""

    @classmethod
    def total(cls, tallies: Iterable["_Links"]) -> "_Links":
        parts = list(tallies)
        return cls(Matches.total(one.drawn for one in parts), Matches.total(one.comparable for one in parts))

    def agreement(self) -> Scores:
        kept, drawn = (one.gold + one.predicted for one in (self.comparable, self.drawn))
        return {"f1": self.comparable.scores()["f1"], "comparable": share(kept, drawn)}

    def against_gold(self) -> Scores:
        among = self.agreement()
        return {**self.drawn.scores(), "comparable": among["comparable"], "comparable_f1": among["f1"]}


def _has_links(side: Side, *types: str) -> bool:
    annotation = side.document.annotation
    return LINK_LAYER in annotation.empty_layers or any(arc.type in types for arc in annotation.relations)


class SameScene(Layer[_Scenes, _Links]):
    """A link is any two SDSs of one scene, so it does not matter which arcs were drawn to join them."""

    name = "same_scene"
    subject = "same-scene links"
    headings = {"f1": "F1", "comparable": "comparable"}
    headlines = {"f1": "same-scene F1"}
    leading = measures = {"f1": "F1"}
    legend = _COMPARABLE
    undefined = "no link lies between SDSs that both marked"
    settings = {"overlap": "over-half"}

    def is_marked(self, side: Side) -> bool:
        return _has_links(side, SAME_SCENE)

    def may_be_empty(self, side: Side) -> bool:
        return SEGMENT_LAYER in side.document.layers and not side.document.annotation.skips(LINK_LAYER)

    def marks(self, side: Side) -> _Scenes:
        return _Scenes.of(side)

    def compare(self, first: _Scenes, second: _Scenes) -> _Links:
        shared = [(first.scenes[a], second.scenes[b]) for a, b in counterparts(first.extents, second.extents)]
        both = _pairs_within(shared)
        comparable = (_pairs_within(pair[side] for pair in shared) for side in (0, 1))
        drawn = (_pairs_within(side.scenes) for side in (first, second))
        return _Links(Matches(both, *drawn), Matches(both, *comparable))

    def score(self, tallies: Sequence[_Links]) -> Scores:
        return _Links.total(tallies).agreement()

    def against_gold(self, tallies: Sequence[_Links]) -> Scores:
        return _Links.total(tallies).against_gold()

    def fractions(self, tally: _Links) -> Mapping[str, Sequence[Fraction]]:
        return {"f1": [tally.drawn.f1_fraction]}


def _pairs_within(groups: Iterable[object]) -> int:
    return sum(comb(size, 2) for size in Counter(groups).values())


class _Arcs(NamedTuple):
    extents: list[Range]
    types: dict[tuple[int, int], str]
    """Each link's type, by the numbers of its scenes' first SDSs."""


class _Typed(NamedTuple):
    links: _Links
    types: Counter[tuple[str, str]]


class Progression(Layer[_Arcs, _Typed]):
    name = "progression"
    subject = "progression links"
    headings = {
        "f1": "F1",
        "type_agreement": "type agreed",
        "type_kappa": "type kappa",
        "comparable": "comparable",
    }
    headlines = {"f1": "progression F1"}
    leading = measures = {"f1": "F1"}
    legend = _COMPARABLE
    undefined = "the links that both drew are none, or all of one type"
    settings = SameScene.settings

    def is_marked(self, side: Side) -> bool:
        return _has_links(side, *PROGRESSION_TYPES)

    def marks(self, side: Side) -> _Arcs:
        extents, scenes = _Scenes.of(side)
        opening = {scene: number for number, scene in reversed(list(enumerate(scenes)))}
        types = {}
        for link in side.document.links:
            source, target = opening[link.source], opening[link.target]
            backwards = link.type == CONCURRENT and source > target  # it reads the same either way
            types[(target, source) if backwards else (source, target)] = link.type
        return _Arcs(extents, types)

    def compare(self, first: _Arcs, second: _Arcs) -> _Typed:
        partner = dict(counterparts(first.extents, second.extents))
        partnered = set(partner.values())
        ours = {
            (partner[a], partner[b]): kind
            for (a, b), kind in first.types.items()
            if a in partner and b in partner
        }
        theirs = {ends: kind for ends, kind in second.types.items() if partnered.issuperset(ends)}
        types = Counter((kind, theirs[ends]) for ends, kind in ours.items() if ends in theirs)
        matches = sum(types[kind, kind] for kind in PROGRESSION_TYPES)
        drawn = Matches(matches, len(first.types), len(second.types))
        return _Typed(_Links(drawn, Matches(matches, len(ours), len(theirs))), types)

    def score(self, tallies: Sequence[_Typed]) -> Scores:
        return {**_Links.total(one.links for one in tallies).agreement(), **_type_scores(tallies)}

    def against_gold(self, tallies: Sequence[_Typed]) -> Scores:
        return {**_Links.total(one.links for one in tallies).against_gold(), **_type_scores(tallies)}

    def fractions(self, tally: _Typed) -> Mapping[str, Sequence[Fraction]]:
        return {"f1": [tally.links.drawn.f1_fraction]}


def _type_scores(tallies: Sequence[_Typed]) -> Scores:
    types = nominal_agreement(pooled(tally.types for tally in tallies))
    return {"type_agreement": types["agreement"], "type_kappa": types["kappa"]}
