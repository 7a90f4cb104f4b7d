"""Find the annotator who reads the guidelines differently, while there is still time to talk."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import sqrt
from typing import Any, NamedTuple

from scant.comparison.pairs import Pair, Side
from scant.comparison.reasons import explained
from scant.metrics.averages import share
from scant.schema import NON_SCENE, SDS, ST
from scant.util.tables import Cell, Table

_RATIO = 2
_STANDARD_DEVIATIONS = 3


class Usage(NamedTuple):
    """How much one annotator marked."""

    documents: int
    spans: int
    sds: int
    st: int
    sds_sentences: int
    non_scene_sentences: int

    @classmethod
    def of(cls, side: Side) -> "Usage":
        sentences = dict.fromkeys((SDS, ST, NON_SCENE), 0)
        for segment, length in side.labels.runs():
            sentences[segment.type] += length
        types = [span.type for span in side.document.spans]
        return cls(1, len(types), types.count(SDS), types.count(ST), sentences[SDS], sentences[NON_SCENE])

    @classmethod
    def total(cls, usages: Iterable["Usage"]) -> "Usage":
        return cls(*map(sum, zip(*usages, strict=True)))

    @property
    def segments(self) -> int:
        return self.sds + self.st

    @property
    def sds_length(self) -> float | None:
        return share(self.sds_sentences, self.sds)


_HEADINGS = {
    "documents": "documents",
    "sds": "SDSs",
    "st": "STs",
    "non_scene_sentences": "non-scene sentences",
    "sds_length": "sentences an SDS",
}


class Flag(NamedTuple):
    annotator: str
    habit: str
    """`st`, `non_scene_sentences` or `sds_length`."""
    message: str


@dataclass(frozen=True, slots=True)
class Habits:
    totals: Mapping[str, Usage]
    flags: Sequence[Flag]

    @classmethod
    def of(cls, documents: Sequence[Mapping[str, Usage]]) -> "Habits":
        own, shared = defaultdict(list), defaultdict(list)
        for document in documents:
            for name, usage in document.items():
                own[name].append(usage)
            # An annotation with no segments may be unfinished, and would pass for a great deal of non-scene.
            for first, second in combinations([name for name in document if document[name].segments], 2):
                shared[first, second].append(document[first])
                shared[second, first].append(document[second])
        totals = {name: Usage.total(usages) for name, usages in own.items()}
        return cls(totals, list(_flags({pair: Usage.total(usages) for pair, usages in shared.items()})))

    def as_json(self) -> dict[str, Any]:
        habits = [
            {
                "annotator": name,
                **explained({key: getattr(usage, key) for key in _HEADINGS}, "no SDS is marked"),
            }
            for name, usage in self.totals.items()
        ]
        return {"habits": habits, "flags": [flag._asdict() for flag in self.flags]}

    def table(self) -> Table:
        rows: list[list[Cell]] = [
            [name, *(getattr(usage, key) for key in _HEADINGS)] for name, usage in self.totals.items()
        ]
        return Table(
            "What each annotator marked", ["annotator", *_HEADINGS.values()], rows, self.warnings(), 1
        )

    def warnings(self) -> list[str]:
        return [f"Flag: {flag.message}" for flag in self.flags]


def _flags(shared: Mapping[Pair, Usage]) -> Iterator[Flag]:
    """`shared[a, b]` is a's usage on the texts that b has too. One is flagged who is far from most others."""
    others = defaultdict(list)
    for name, other in shared:
        others[name].append(other)
    for habit in ("st", "non_scene_sentences", "sds_length"):
        for name, colleagues in others.items():
            values = {
                other: (getattr(shared[name, other], habit), getattr(shared[other, name], habit))
                for other in colleagues
                if _far_apart(habit, shared[name, other], shared[other, name])
            }
            # Of two, nothing says who is the odd one, so the one flag goes to the higher figure.
            said_of_other = len(others) == 2 and any(ours < theirs for ours, theirs in values.values())
            if 2 * len(values) > len(colleagues) and not said_of_other:
                contrasts = "; ".join(
                    f"{round(ours, 1):,} against {round(theirs, 1):,} by {other}"
                    for other, (ours, theirs) in values.items()
                )
                message = f"{name} is far apart on {_HEADINGS[habit]}, on the same texts: {contrasts}."
                yield Flag(name, habit, message)


def _far_apart(habit: str, first: Usage, second: Usage) -> bool:
    """One is at least twice the other, on counts too large for that to be luck if they were Poisson."""
    low, high = sorted(getattr(usage, habit) or 0 for usage in (first, second))
    ours, theirs = (
        usage.sds if habit == "sds_length" else getattr(usage, habit) for usage in (first, second)
    )
    if habit == "sds_length" and not low:
        return False
    return bool(high >= _RATIO * low and abs(ours - theirs) > _STANDARD_DEVIATIONS * sqrt(ours + theirs))
