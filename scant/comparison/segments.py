"""Compare segmentations as a whole."""
# ruff: noqa: RUF012 - `Layer` declares these attributes as read-only mappings

from collections.abc import Sequence
from typing import NamedTuple

from scant.comparison.layer import Layer
from scant.comparison.pairs import Side
from scant.comparison.reasons import TOO_SHORT
from scant.metrics.averages import Scores, means
from scant.metrics.gamma import Unit, gamma
from scant.metrics.segmentation import cuts
from scant.metrics.windows import boundary_similarity, window_errors
from scant.schema import SEGMENT_LAYER, SEGMENT_TYPES


class _Cuts(NamedTuple):
    cuts: list[int]
    sentences: int


class Segments(Layer[_Cuts, Scores]):
    name = "segmentation"
    subject = "where segments open"
    headings = headlines = {"boundary_similarity": "B", "pk": "Pk", "window_diff": "WindowDiff"}
    legend = "B: Boundary Similarity. Pk and WindowDiff count errors, with each annotator as gold in turn."
    undefined = TOO_SHORT
    settings = {"label": "opens"}

    def __init__(self, keep_unmarked: bool = False) -> None:
        self.keep_unmarked = keep_unmarked

    def is_marked(self, side: Side) -> bool:
        return SEGMENT_LAYER in side.document.layers

    def may_be_empty(self, side: Side) -> bool:
        return self.keep_unmarked and not side.document.annotation.skips(SEGMENT_LAYER)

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
    subject = "SDSs and STs"
    headings = headlines = leading = {"gamma": "gamma"}
    legend = "Gamma weighs position and type alike, and is corrected for chance."
    undefined = "there is nothing to align"

    def __init__(self, seed: int) -> None:
        from importlib.metadata import version

        self.seed = seed
        self.settings = {"unit": "sentence", "pygamma": version("pygamma-agreement"), "seed": seed}

    def is_marked(self, side: Side) -> bool:
        return bool(self.marks(side))

    def marks(self, side: Side) -> list[Unit]:
        return [
            (one.first, one.last + 1, one.type) for one in side.labels.segments if one.type in SEGMENT_TYPES
        ]

    def compare(self, first: list[Unit], second: list[Unit]) -> Scores:
        return {"gamma": gamma([first, second], self.seed)}

    def score(self, tallies: Sequence[Scores]) -> Scores:
        return means(tallies)
