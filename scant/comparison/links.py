"""Agreement on links. Only those between SDSs that both annotators marked are compared.

Any other link differs because the boundaries do, which kappa has counted already.
"""
# ruff: noqa: RUF012 - `Layer` declares these attributes as read-only mappings

from collections import Counter
from collections.abc import Iterable, Sequence
from math import comb
from typing import NamedTuple

from scant.comparison.layer import Layer
from scant.comparison.pairs import Side
from scant.metrics.averages import Scores, share
from scant.metrics.classification import pooled, retrieval
from scant.metrics.kappa import nominal_agreement
from scant.metrics.overlap import counterparts
from scant.schema import CONCURRENT, PROGRESSION_TYPES, SAME_SCENE, SDS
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
    """How many links there are: in all, comparable on each side, and the same on both."""

    drawn: int
    first: int
    second: int
    matches: int


def _link_scores(tallies: Iterable[_Links]) -> Scores:
    drawn, first, second, matches = map(sum, zip(*tallies, strict=True))
    return {"f1": retrieval(matches, first, second).f1, "comparable": share(first + second, drawn)}


class SameScene(Layer[_Scenes, _Links]):
    """A link is any two SDSs of one scene, so it does not matter which arcs were drawn to join them."""

    name = "same_scene"
    title = "Agreement on same-scene links"
    headings = {"f1": "F1", "comparable": "comparable"}
    headlines = {"f1": "same-scene F1"}
    legend = _COMPARABLE
    undefined = "no link lies between SDSs that both marked"
    settings = {"overlap": "over-half"}
    may_be_empty = True

    def is_used(self, side: Side) -> bool:
        return any(arc.type == SAME_SCENE for arc in side.document.annotation.relations)

    def marks(self, side: Side) -> _Scenes:
        return _Scenes.of(side)

    def compare(self, first: _Scenes, second: _Scenes) -> _Links:
        shared = [(first.scenes[a], second.scenes[b]) for a, b in counterparts(first.extents, second.extents)]
        return _Links(
            _pairs_within(first.scenes) + _pairs_within(second.scenes),
            _pairs_within(ours for ours, _ in shared),
            _pairs_within(theirs for _, theirs in shared),
            _pairs_within(shared),
        )

    def score(self, tallies: Sequence[_Links]) -> Scores:
        return _link_scores(tallies)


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
    title = "Agreement on progression links"
    headings = {
        "f1": "F1",
        "type_agreement": "type agreed",
        "type_kappa": "type kappa",
        "comparable": "comparable",
    }
    headlines = {"f1": "progression F1"}
    legend = _COMPARABLE
    undefined = "the links that both drew are none, or all of one type"
    settings = SameScene.settings

    def is_used(self, side: Side) -> bool:
        return any(arc.type in PROGRESSION_TYPES for arc in side.document.annotation.relations)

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
        return _Typed(_Links(len(first.types) + len(second.types), len(ours), len(theirs), matches), types)

    def score(self, tallies: Sequence[_Typed]) -> Scores:
        types = nominal_agreement(pooled(tally.types for tally in tallies))
        return {
            **_link_scores(tally.links for tally in tallies),
            "type_agreement": types["agreement"],
            "type_kappa": types["kappa"],
        }
