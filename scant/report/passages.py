"""Cut a text into the passages in which no annotator's segment changes, ready to be set as prose."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from scant.comparison.disputes import Dispute
from scant.comparison.pairs import Side, leading
from scant.report.timeline import Block, Lane
from scant.schema import NON_SCENE, VISUAL_TYPES
from scant.text.layout import Layout
from scant.text.paragraphs import trim


class Run(NamedTuple):
    """Words that the same annotators marked as visual, each with the type that they gave."""

    text: str
    visual: Sequence[tuple[str, str]]


class Paragraph(NamedTuple):
    runs: Sequence[Run]
    continued: bool
    """Whether it began in the passage before."""


class MarginLabel(NamedTuple):
    """What starts at a passage, for the annotators who name it alike. Non-scene text has no block."""

    annotators: list[str]
    block: Block | None


@dataclass(frozen=True, slots=True)
class Section:
    sentence: int
    length: int
    paragraphs: Sequence[Paragraph]
    headings: Sequence[MarginLabel]
    rails: Sequence[tuple[str, bool]]
    """For each annotator, the type of segment and whether it starts here."""
    disputed: bool


def cut_passages(
    sides: Mapping[str, Side], lanes: Sequence[Lane], disputes: Sequence[Dispute]
) -> Iterator[Section]:
    text = leading(side.document for side in sides.values()).text
    labellings = [side.labels for side in sides.values()]
    sentences = labellings[0].sentences
    prose = _Prose(leading(side.document for side in sides.values()).layout, sides)
    headings = _headings(sides, lanes)
    changes = {number for labels in labellings for number in _run_starts(labels.owners)}
    numbers = sorted(changes.union(headings))
    offsets = [sentences[number][0] if number else 0 for number in numbers]
    disputed = {number for dispute in disputes for number in range(dispute.start, dispute.end)}
    for number, (start, end) in zip(numbers, pairwise([*offsets, len(text)]), strict=True):
        rails = [
            (labels.segments[labels.owners[number]].type, _starts_run(labels.owners, number))
            for labels in labellings
        ]
        paragraphs = list(prose.between(start, end))
        yield Section(number, end - start, paragraphs, headings.get(number, ()), rails, number in disputed)


def _starts_run(owners: Sequence[int], number: int) -> bool:
    return number == 0 or owners[number - 1] != owners[number]


def _run_starts(owners: Sequence[int]) -> list[int]:
    return [number for number in range(len(owners)) if _starts_run(owners, number)]


def _headings(sides: Mapping[str, Side], lanes: Sequence[Lane]) -> dict[int, list[MarginLabel]]:
    found: dict[int, dict[object, MarginLabel]] = defaultdict(dict)
    for lane in lanes:
        labels = sides[lane.annotator].labels
        for number in _run_starts(labels.owners):
            if labels.segments[labels.owners[number]].type == NON_SCENE:
                found[number].setdefault(NON_SCENE, MarginLabel([], None)).annotators.append(lane.annotator)
        for block in lane.blocks:
            arrivals = tuple((arc.type, arc.source.number) for arc in block.arrivals)
            wording = block.type, block.number, block.name, arrivals
            found[block.sentence].setdefault(wording, MarginLabel([], block)).annotators.append(
                lane.annotator
            )
    return {number: list(alike.values()) for number, alike in found.items()}


class _Prose:
    """A text's paragraphs and everybody's VDL, for any range of it."""

    def __init__(self, layout: Layout, sides: Mapping[str, Side]) -> None:
        self.text = text = layout.text
        self.paragraphs = layout.paragraphs
        self.paragraph_ends = [end for _, end in self.paragraphs]
        steps: dict[int, Counter[tuple[str, str]]] = defaultdict(Counter, {0: Counter()})
        for name, (document, _) in sides.items():
            for span in document.annotation.select(*VISUAL_TYPES):
                for start, end in span.pieces(text):
                    steps[start][name, span.type] += 1
                    steps[end][name, span.type] -= 1
        self.edges = sorted(steps)
        self.marks_after_edge = []
        depths: Counter[tuple[str, str]] = Counter()
        for edge in self.edges:
            depths += steps[edge]  # which drops whatever has closed
            self.marks_after_edge.append(sorted(depths))

    def between(self, start: int, end: int) -> Iterator[Paragraph]:
        for number in range(bisect_right(self.paragraph_ends, start), len(self.paragraphs)):
            opens, closes = self.paragraphs[number]
            if opens >= end:
                break
            yield Paragraph(self._runs(*trim(self.text, max(opens, start), min(closes, end))), opens < start)

    def _runs(self, start: int, end: int) -> list[Run]:
        first, last = bisect_right(self.edges, start), bisect_left(self.edges, end)
        return [
            Run(self.text[left:right], self.marks_after_edge[number])
            for number, (left, right) in enumerate(pairwise([start, *self.edges[first:last], end]), first - 1)
        ]
