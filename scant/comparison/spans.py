"""Agreement on the segmentation as a whole, on entities, and on visually descriptive language."""
# ruff: noqa: RUF012 - `Layer` declares these attributes as read-only mappings

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from scant.comparison.layer import Layer
from scant.comparison.pairs import Side
from scant.comparison.reasons import TOO_SHORT
from scant.labels.tokens import OUTSIDE, Tagger
from scant.metrics.averages import Scores, means, share
from scant.metrics.classification import confusion, margins, pooled, retrieval
from scant.metrics.gamma import Unit, gamma
from scant.metrics.kappa import nominal_agreement
from scant.metrics.overlap import covered
from scant.metrics.segmentation import cuts
from scant.metrics.windows import boundary_similarity, window_errors
from scant.schema import ENTITY_TYPES, SEGMENT_TYPES, VDL
from scant.text.offsets import Range


class _Cuts(NamedTuple):
    cuts: list[int]
    sentences: int


class Segments(Layer[_Cuts, Scores]):
    name = "segmentation"
    title = "Agreement on where segments open"
    headings = headlines = {"boundary_similarity": "B", "pk": "Pk", "window_diff": "WindowDiff"}
    legend = "B: Boundary Similarity. Pk and WindowDiff count errors, with each annotator as gold in turn."
    undefined = TOO_SHORT
    settings = {"label": "opens"}
    may_be_empty = True

    def is_used(self, side: Side) -> bool:
        return any(segment.type in SEGMENT_TYPES for segment in side.labels.segments)

    def marks(self, side: Side) -> _Cuts:
        return _Cuts(cuts(side.labels), len(side.labels.sentences))

    def compare(self, first: _Cuts, second: _Cuts) -> Scores:
        both_ways = [
            window_errors(a.cuts, b.cuts, a.sentences) for a, b in [(first, second), (second, first)]
        ]
        return {
            "boundary_similarity": boundary_similarity(first.cuts, second.cuts),
            **means([errors._asdict() for errors in both_ways]),
        }

    def score(self, tallies: Sequence[Scores]) -> Scores:
        return means(tallies)


class Gamma(Layer[list[Unit], Scores]):
    name = "gamma"
    title = "Gamma on SDSs and STs"
    headings = headlines = {"gamma": "gamma"}
    legend = "It weighs position and type alike, and is corrected for chance."
    undefined = "there is nothing to align"

    def __init__(self, seed: int) -> None:
        from importlib.metadata import version

        self.seed = seed
        self.settings = {"unit": "sentence", "pygamma": version("pygamma-agreement"), "seed": seed}

    def is_used(self, side: Side) -> bool:
        return bool(self.marks(side))

    def marks(self, side: Side) -> list[Unit]:
        return [
            (one.first, one.last + 1, one.type) for one in side.labels.segments if one.type in SEGMENT_TYPES
        ]

    def compare(self, first: list[Unit], second: list[Unit]) -> Scores:
        return {"gamma": gamma([first, second], self.seed)}

    def score(self, tallies: Sequence[Scores]) -> Scores:
        return means(tallies)


class _Tokens(NamedTuple):
    types: dict[int, str]
    """The type of each token that lies in an entity, by its offset."""
    total: int


class Entities(Layer[_Tokens, Counter[tuple[str, str]]]):
    name = "entities"
    title = "Agreement on entities, by token"
    headings = {
        "kappa": "kappa",
        "fleiss": "Fleiss",
        **{f"agreement_{kind.lower()}": kind for kind in (*ENTITY_TYPES, OUTSIDE)},
        **{f"f1_{kind.lower()}": f"{kind} F1" for kind in ENTITY_TYPES},
    }
    headlines = {"kappa": "entity kappa"}
    legend = "Under a type: the share of the first annotator's tokens that the second gave that type too."
    undefined = "a type is not used"
    settings = {"tokens": "words", "scheme": "io"}
    needs_text = True

    def is_used(self, side: Side) -> bool:
        return bool(side.document.annotation.select(*ENTITY_TYPES))

    def marks(self, side: Side) -> _Tokens:
        document = side.document
        tagger = Tagger(document.text, side.labels.sentences)
        types = {
            token.start(): stretch.type
            for stretch in tagger.stretches(document.annotation.select(*ENTITY_TYPES))
            if stretch.type
            for token in tagger.tokenizer.finditer(document.text, stretch.start, stretch.end)
        }
        return _Tokens(types, document.layout.counts[1])

    def compare(self, first: _Tokens, second: _Tokens) -> Counter[tuple[str, str]]:
        marked = first.types.keys() | second.types.keys()
        counts = Counter((first.types.get(at, OUTSIDE), second.types.get(at, OUTSIDE)) for at in marked)
        counts[OUTSIDE, OUTSIDE] = max(0, first.total - len(marked))
        return counts

    def score(self, tallies: Sequence[Counter[tuple[str, str]]]) -> Scores:
        counts = pooled(tallies)
        first, second = margins(counts)
        scores = nominal_agreement(counts)
        for kind in (*ENTITY_TYPES, OUTSIDE):
            scores[f"agreement_{kind.lower()}"] = share(counts[kind, kind], first[kind])
            scores[f"f1_{kind.lower()}"] = retrieval(counts[kind, kind], first[kind], second[kind]).f1
        return {key: scores[key] for key in self.headings}


class _Descriptions(NamedTuple):
    classes: Sequence[int]
    ranges: list[Range]


class _Overlap(NamedTuple):
    classes: Counter[tuple[int, int]]
    intersection: int
    union: int


class Visual(Layer[_Descriptions, _Overlap]):
    name = "vdl"
    title = "Agreement on VDL"
    headings = {"agreement": "agreed", "kappa": "kappa", "fleiss": "Fleiss", "iou": "IoU"}
    headlines = {"agreement": "VDL agreed", "kappa": "VDL kappa", "iou": "VDL IoU"}
    legend = (
        "Sentences are not, wholly or partly VDL. IoU: characters that both marked, of those that either did."
    )
    undefined = "every sentence has the same class"
    settings = {"classes": 3, "iou": "characters"}

    def is_used(self, side: Side) -> bool:
        return side.labels.vdl is not None

    def marks(self, side: Side) -> _Descriptions:
        spans = side.document.annotation.select(VDL)
        return _Descriptions(side.labels.vdl or (), [part for span in spans for part in span.fragments])

    def compare(self, first: _Descriptions, second: _Descriptions) -> _Overlap:
        union = covered([*first.ranges, *second.ranges])
        intersection = covered(first.ranges) + covered(second.ranges) - union
        return _Overlap(confusion(first.classes, second.classes), intersection, union)

    def score(self, tallies: Sequence[_Overlap]) -> Scores:
        classes, intersections, unions = zip(*tallies, strict=True)
        return {**nominal_agreement(pooled(classes)), "iou": share(sum(intersections), sum(unions))}
