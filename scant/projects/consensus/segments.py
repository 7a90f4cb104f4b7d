"""Vote on where the text is cut, and then on what each piece is."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from itertools import groupby, pairwise
from math import inf
from typing import NamedTuple

from scant.annotation import Annotation, Span
from scant.labels.grades import grade_of
from scant.labels.sentences import SentenceGrid, partition
from scant.projects.consensus.draft import Draft, status_of, tally, winner_of_given, winner_status
from scant.schema import END_GRADE, NON_SCENE, SDS, SEGMENT_TYPES, ST
from scant.text.offsets import Range
from scant.text.paragraphs import trim

_ON_A_TIE = (SDS, ST, NON_SCENE)
"""A span is easier to delete in brat than to make, so a tie keeps one."""


class OwnSegment(NamedTuple):
    """An SDS, an ST or a non-scene run of one annotator's."""

    start: int
    end: int
    type: str
    scene: str | None
    sentence: int
    grade: int | None
    """That of the cut at which it opens."""


class Cut(NamedTuple):
    sentence: int
    start: int
    previous_end: int
    annotator: str
    grade: int | None


class Division:
    """One annotator's division of the whole text."""

    def __init__(self, annotation: Annotation, grid: SentenceGrid) -> None:
        self.all = []
        spans = annotation.select(*SEGMENT_TYPES)
        grades = {span.start: grade_of(span) for span in spans}
        end_grades = {span.end: grade_of(span, END_GRADE) for span in spans}
        for kind, scene, start, end in partition(annotation, len(grid.text)):
            first, last = grid.touched(start, end)
            if first <= last:
                grade = (end_grades if kind == NON_SCENE else grades).get(start)
                self.all.append(OwnSegment(*trim(grid.text, start, end), kind, scene, first, grade))
        self._starts = [piece.start for piece in self.all]

    def within(self, start: int, end: int) -> Sequence[OwnSegment]:
        first = max(0, bisect_right(self._starts, start) - 1)
        return self.all[first : max(first + 1, bisect_left(self._starts, end))]

    def covering(self, start: int, end: int) -> OwnSegment:
        """The piece that has most of a range."""
        return max(self.within(start, end), key=lambda piece: min(end, piece.end) - max(start, piece.start))

    def type_of(self, start: int, end: int) -> str:
        """The type that has most of a range, in however many pieces."""
        shares = dict.fromkeys(_ON_A_TIE, 0)
        for piece in self.within(start, end):
            shares[piece.type] += min(end, piece.end) - max(start, piece.start)
        return max(shares, key=shares.__getitem__)


def settle_segments(
    draft: Draft, sides: Mapping[str, Division], grid: SentenceGrid, reach: int
) -> list[Span]:
    cuts = [
        Cut(piece.sentence, piece.start, previous.end, annotator, piece.grade)
        for annotator, pieces in sides.items()
        for previous, piece in pairwise(pieces.all)
    ]
    made = [cut for group in _cluster(cuts, reach) if (cut := _settle_cut(draft, group, sides))]
    starts = [min(pieces.all[0].start for pieces in sides.values()), *(cut.start for cut in made)]
    ends = [*(cut.previous_end for cut in made), max(pieces.all[-1].end for pieces in sides.values())]
    extents = [trim(draft.text, start, end) for start, end in zip(starts, ends, strict=True)]
    opening = winner_of_given({annotator: pieces.all[0].grade for annotator, pieces in sides.items()})
    grades = [opening, *(cut.grade for cut in made)]
    pieces = [
        (extent, grade, {annotator: own.type_of(*extent) for annotator, own in sides.items()})
        for extent, grade in zip(extents, grades, strict=True)
        if extent[0] < extent[1]
    ]
    end_grades = [grade if _commonest_type(votes) == NON_SCENE else None for _, grade, votes in pieces[1:]]
    spans = []
    for (extent, grade, votes), end_grade in zip(pieces, [*end_grades, None], strict=False):
        spans.append(_settle_type(draft, extent, votes, grade=grade, end_grade=end_grade))
        _note_outvoted_stretches(draft, extent, _commonest_type(votes), sides, grid)
    return [span for span in spans if span]


def _cluster(cuts: Sequence[Cut], reach: int) -> list[list[Cut]]:
    """Group neighbouring cuts by different annotators, closest first, so that none spans over `reach`."""
    groups = [[cut] for cut in sorted(cuts)]
    distance = 0.0
    while distance <= reach:
        merged: list[list[Cut]] = []
        for group in groups:
            if merged and _spread(merged[-1], group) <= distance:
                merged[-1] = merged[-1] + group
            else:
                merged.append(group)
        groups = merged
        distance = min((_spread(*pair) for pair in pairwise(groups)), default=inf)
    return groups


def _spread(first: Sequence[Cut], second: Sequence[Cut]) -> float:
    shared = {cut.annotator for cut in first} & {cut.annotator for cut in second}
    return inf if shared else second[-1].sentence - first[0].sentence


def _settle_cut(draft: Draft, group: Sequence[Cut], sides: Mapping[str, Division]) -> Cut | None:
    chosen = group[(len(group) - 1) // 2]
    votes = dict.fromkeys(sides, "no cut") | {
        cut.annotator: f"cut before {draft.words_at(cut.start)}" for cut in group
    }
    status = status_of(len(group), len(sides))
    made = status in ("unanimous", "majority")
    if made and group[0].sentence != group[-1].sentence:
        status = "majority"
    outcome = f"{'cut' if made else 'no cut'} before {draft.words_at(chosen.start)}"
    draft.decide(chosen.start, "boundary", status, outcome, votes)
    grades = dict.fromkeys(sides) | {cut.annotator: cut.grade for cut in group}
    return chosen._replace(grade=winner_of_given(grades)) if made else None


def _settle_type(draft: Draft, extent: Range, votes: Mapping[str, str], **grades: int | None) -> Span | None:
    kind = _commonest_type(votes)
    span = None if kind == NON_SCENE else draft.add_span(kind, [extent], **grades)
    draft.decide(
        extent[0], "segment", winner_status(votes), f"{kind} from {draft.words_at(extent[0])}", votes, span
    )
    return span


def _commonest_type(votes: Mapping[str, str]) -> str:
    voters = tally(votes)
    return max(_ON_A_TIE, key=lambda kind: len(voters.get(kind, ())))


def _note_outvoted_stretches(
    draft: Draft, extent: Range, kind: str, sides: Mapping[str, Division], grid: SentenceGrid
) -> None:
    """Most annotators may agree that a stretch is something else, and yet not on where it starts."""

    def votes_on(number: int) -> dict[str, str]:
        start, end = max(extent[0], grid.starts[number]), min(extent[1], grid.ends[number])
        return {annotator: pieces.type_of(start, end) for annotator, pieces in sides.items()}

    def outvoted(number: int) -> bool:
        return 2 * sum(vote == kind for vote in votes_on(number).values()) < len(sides)

    alike = sum(all(piece.type == kind for piece in pieces.within(*extent)) for pieces in sides.values())
    if 2 * alike >= len(sides):  # half have nothing else here, so no sentence needs a vote
        return
    first, last = grid.touched(*extent)
    for is_outvoted, numbers in groupby(range(first, last + 1), outvoted):
        if is_outvoted:
            offset = max(extent[0], grid.starts[number := next(numbers)])
            outcome = f"left as {kind} from {draft.words_at(offset)}, for want of an agreed cut"
            draft.decide(offset, "segment", "open", outcome, votes_on(number))
