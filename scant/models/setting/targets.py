"""What an annotation says of each segment, as it is and with the weakest cuts undone."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from scant.annotation import Annotation
from scant.labels.grades import grades_by_sentence, without_cuts
from scant.models.base import Example
from scant.models.prose import Prose
from scant.models.setting.excerpts import SegmentRows, TokenRows
from scant.models.setting.outputs import KINDS, RETURN
from scant.models.wordpieces import Vocabulary
from scant.schema import SAME_SCENE, SDS
from scant.segmentation import Segmentation
from scant.text.offsets import Range

UNSAID = (-1, -1)


class Target(NamedTuple):
    segment: SegmentRows
    mentions: dict[str, Range]
    """The rows of each kind's first span, or `UNSAID`. A kind that an earlier segment gave is left out."""
    entrance: str | None
    """None if nobody has said, as at the start of a chapter."""
    is_coarse: bool = False


class LabelledText(NamedTuple):
    prose: Prose
    story: TokenRows
    targets: list[list[Target]]
    """For each place where a segment opens, its target at either granularity."""
    vectors: str = ""
    """The file of the frozen encoder's vectors. Too many would be open if each stayed mapped."""

    @property
    def all_targets(self) -> list[Target]:
        return [target for ways in self.targets for target in ways]


def labelled_texts(examples: Iterable[Example[Prose]], vocabulary: Vocabulary) -> Iterator[LabelledText]:
    """Those that have a scene in their prose."""
    for example in examples:
        if len(example.features.numbers):
            story = TokenRows.of(example.features, vocabulary)
            if targets := _by_opening(story, example.document.annotation, example.labels):
                yield LabelledText(example.features, story, targets)


def entrances_of(annotation: Annotation) -> dict[str, str]:
    """How each SDS follows the one before, by its id, as far as the arcs say."""
    segments, scene_of = annotation.select(SDS), annotation.scene_ids()
    first_of = {scene_of[segment.id]: segment for segment in reversed(segments)}
    kinds = {(link.source, link.target): link.type for link in annotation.links}
    found = {}
    for left, entered in pairwise(segments):
        source, target = scene_of[left.id], scene_of[entered.id]
        if first_of[target] is not entered:
            found[entered.id] = SAME_SCENE if source == target else RETURN
        elif (source, target) in kinds:
            found[entered.id] = kinds[source, target]
    return found


def coarse_extents(annotation: Annotation, labels: Segmentation) -> list[Range]:
    """Of the SDSs that are left without the cuts of grade 1."""
    weak = {at for at, grade in grades_by_sentence(annotation, labels).items() if grade == 1}
    segments = (one for one in without_cuts(labels, weak).segments if one.type == SDS)
    return [(labels.sentences[one.first][0], labels.sentences[one.last][1]) for one in segments]


def _by_opening(story: TokenRows, annotation: Annotation, labels: Segmentation) -> list[list[Target]]:
    by_opening = defaultdict(list)
    for target in _targets(story, annotation, [(one.start, one.end) for one in annotation.select(SDS)]):
        by_opening[target.segment.own[0]].append(target)
    for target in _targets(story, annotation, coarse_extents(annotation, labels)):
        by_opening[target.segment.own[0]].append(target._replace(is_coarse=True))
    return list(by_opening.values())


def _targets(story: TokenRows, annotation: Annotation, extents: Sequence[Range]) -> Iterator[Target]:
    segments, entrances = annotation.select(SDS), entrances_of(annotation)
    scene_of = {segment.id: scene for scene in annotation.scenes for segment in scene.segments}
    marked = {kind: [story.rows(one.start, one.end) for one in annotation.select(kind)] for kind in KINDS}
    ends = [segment.end for segment in segments]
    for index, segment in story.segments(extents):
        start = extents[index][0]
        first = segments[min(bisect_left(ends, start + 1), len(ends) - 1)]
        earlier = (*scene_of[first.id].locations, *scene_of[first.id].times)
        mentions = {}
        for kind in {*KINDS} - {span.type for span in earlier if span.start < start}:
            at = bisect_left(marked[kind], (segment.own[0],))
            is_read = at < len(marked[kind]) and marked[kind][at][0] < segment.own[0] + segment.length
            mentions[kind] = marked[kind][at] if is_read else UNSAID
        yield Target(segment, mentions, entrances.get(first.id))
