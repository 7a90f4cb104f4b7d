"""One text, laid out for the page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from scant.comparison.disputes import Dispute, find_disputes
from scant.comparison.pairs import Panel, Side, leading
from scant.pipeline.analysis import Analysis
from scant.report.guide import Guide, make_guide
from scant.report.passages import Section, cut_passages
from scant.report.prose import TypesetText
from scant.report.scale import BookPart, Scale, volumes_of
from scant.report.timeline import Lane, draw_lane

_MOST_WITH_ARCS = 40  # segments in a lane; with more, there is no room for names and arcs


class PlacedDispute(NamedTuple):
    """A dispute, with its place on the timeline and the opening words of each sentence that it names."""

    number: int
    dispute: Dispute
    left: float
    quotes: Mapping[int, str]
    types: Mapping[str, set[str]]
    """For each annotator, the types of segment at the sentences in question."""


@dataclass(frozen=True)
class Story:
    id: str
    sentences: int
    parts: Sequence[BookPart]
    lanes: Sequence[Lane]
    guide: Guide
    disputes: Sequence[PlacedDispute]
    passages: Sequence[tuple[BookPart, Sequence[Section]]]
    visual_annotators: Sequence[str]
    """Those who marked any VDL, so that one who left that layer out does not count as differing."""

    @cached_property
    def is_predicted(self) -> bool:
        return all(lane.predictions.whole for lane in self.lanes)

    @cached_property
    def name(self) -> str:
        """Annotators know a text by its id, and readers by its title."""
        is_corrected = len(self.lanes) == 1 and self.lanes[0].predictions.models
        return self.guide.book.title if self.is_predicted or is_corrected else self.id

    @cached_property
    def chapters(self) -> list[BookPart]:
        return [part for part in self.parts if part.name and part.chapter]

    @cached_property
    def volumes(self) -> list[BookPart]:
        return volumes_of(self.chapters)

    @cached_property
    def is_long(self) -> bool:
        return any(len(lane.blocks) > _MOST_WITH_ARCS for lane in self.lanes)


def lay_out(window: int, panel: Panel) -> Story:
    sides = panel.read()
    documents = {name: side.document for name, side in sides.items()}
    layout, labellings = leading(documents.values()).layout, [side.labels for side in sides.values()]
    scale, prose = Scale(layout, labellings), TypesetText(layout, documents)
    lanes = {name: draw_lane(name, side, scale) for name, side in sides.items()}
    fullest = max(documents, key=lambda name: (bool(lanes[name].scenes), len(documents[name].layers)))
    analysis = Analysis(documents[fullest])
    disputes = find_disputes({name: side.labels for name, side in sides.items()}, window)
    targets = (passage.sentence for passage in analysis.passages)
    passages = cut_passages(prose, scale, labellings, list(lanes.values()), disputes, targets)
    return Story(
        *(panel.id, len(layout.sentences), scale.parts, list(lanes.values())),
        make_guide(analysis, lanes[fullest], scale, prose),
        [_placed(number, dispute, sides, scale) for number, dispute in enumerate(disputes, 1)],
        [(scale.parts[part], list(own)) for part, own in groupby(passages, lambda one: one.part)],
        prose.visual_annotators,
    )


def _placed(number: int, dispute: Dispute, sides: Mapping[str, Side], scale: Scale) -> PlacedDispute:
    quotes = {at: scale.opening(at) for at in (dispute.start, *dispute.cuts.values())}
    stretch = slice(dispute.start, dispute.start + 1 if dispute.cuts else dispute.end)
    types = {
        name: {labels.segments[owner].type for owner in labels.owners[stretch]}
        for name, (_, labels) in sides.items()
    }
    return PlacedDispute(number, dispute, scale.before(dispute.start), quotes, types)
