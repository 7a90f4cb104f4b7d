"""Cut a text into the passages in which no annotator's segment changes, each with its margin."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from scant.comparison.disputes import Dispute
from scant.report.prose import Paragraph, TypesetText
from scant.report.scale import Scale
from scant.report.timeline import Block, Lane
from scant.segmentation import Segmentation


class MarginLabel(NamedTuple):
    """What starts at a passage, for the annotators who name it alike."""

    annotators: list[str]
    block: Block


@dataclass(frozen=True, slots=True)
class Section:
    sentence: int
    part: int
    length: int
    paragraphs: Sequence[Paragraph]
    headings: Sequence[MarginLabel]
    rails: Sequence[tuple[str, bool]]
    """For each annotator, the type of segment and whether it starts here."""
    disputed: bool


def cut_passages(
    prose: TypesetText,
    scale: Scale,
    labellings: Sequence[Segmentation],
    lanes: Sequence[Lane],
    disputes: Sequence[Dispute],
    targets: Iterable[int],
) -> Iterator[Section]:
    """A passage also starts with each part of the book, and at each of the sentences in `targets`."""
    text, sentences = scale.layout.text, scale.layout.sentences
    headings = _headings(lanes)
    changes = {n for labels in labellings for n in range(len(sentences)) if _starts_run(labels.owners, n)}
    numbers = sorted(changes.union(headings, targets, (part.sentence for part in scale.parts)))
    offsets = [sentences[number][0] if number else 0 for number in numbers]
    disputed = {number for dispute in disputes for number in range(dispute.start, dispute.end)}
    for number, (start, end) in zip(numbers, pairwise([*offsets, len(text)]), strict=True):
        rails = [
            (labels.segments[labels.owners[number]].type, _starts_run(labels.owners, number))
            for labels in labellings
        ]
        yield Section(
            *(number, scale.part_at(number), end - start, list(prose.between(start, end))),
            *(headings.get(number, ()), rails, number in disputed),
        )


def _starts_run(owners: Sequence[int], number: int) -> bool:
    return number == 0 or owners[number - 1] != owners[number]


def _headings(lanes: Sequence[Lane]) -> dict[int, list[MarginLabel]]:
    found: dict[int, dict[object, MarginLabel]] = defaultdict(dict)
    for lane in lanes:
        for block in lane.blocks:
            arrivals = tuple((arc.type, arc.source.number) for arc in block.arrivals)
            wording = block.type, block.number, block.name, arrivals
            label = found[block.sentence].setdefault(wording, MarginLabel([], block))
            label.annotators.append(lane.annotator)
    return {number: list(alike.values()) for number, alike in found.items()}
