"""Vote on where the text is cut, and then on what each piece is."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from itertools import groupby, pairwise
from math import inf
from typing import NamedTuple

from scant.annotation import Annotation, Span
from scant.labels.grades import grade_of
from scant.labels.sentences import SentenceGrid, partition
from scant.projects.consensus.choices import MakeCut, RemoveCut, SetTypes, Stretch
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
        self.annotation = annotation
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

    @cached_property
    def entrances(self) -> dict[int, tuple[str | None, Range | None]]:
        """By the start of each SDS, the link that leads into it and the SDS that it resumes."""
        drawn = {(link.source, link.target): link.type for link in self.annotation.links}
        found, latest, before = {}, dict[str, Range](), ""
        for start, end, _, scene, *_ in self.all:
            if scene:
                found[start] = drawn.get((before, scene)), latest.get(scene)
                latest[scene], before = (start, end), scene
        return found

    def within(self, start: int, end: int) -> Sequence[OwnSegment]:
        first = max(0, bisect_right(self._starts, start) - 1)
        return self.all[first : max(first + 1, bisect_left(self._starts, end))]

    def stretches(self, start: int, end: int, limits: Range) -> tuple[Stretch, ...]:
        """The pieces that a range touches, as far as they lie within the limits."""
        first, last = limits
        return tuple((max(first, one.start), min(last, one.end), one.type) for one in self.within(start, end))

    def covering(self, start: int, end: int) -> OwnSegment:
        """The piece that has most of a range."""
        return max(self.within(start, end), key=lambda piece: min(end, piece.end) - max(start, piece.start))

    def type_of(self, start: int, end: int) -> str:
        """The type that has most of a range, in however many pieces."""
        shares = dict.fromkeys(_ON_A_TIE, 0)
        for piece in self.within(start, end):
            shares[piece.type] += min(end, piece.end) - max(start, piece.start)
        return max(shares, key=shares.__getitem__)


class _OwnStretches:
    """Each annotator's division, with the agreed cuts and those of their own that are left open."""

    def __init__(
        self, text: str, sides: Mapping[str, Division], made: Sequence[Cut], left: Sequence[Cut]
    ) -> None:
        self.sides = sides
        self.stretches: dict[str, list[Stretch]] = {}
        for name, own in sides.items():
            cuts = sorted([*made, *(cut for cut in left if cut.annotator == name)], key=lambda cut: cut.start)
            self.stretches[name] = [(*one, own.type_of(*one)) for one in _extents(text, sides, cuts)]

    def _index(self, annotator: str, offset: int) -> int:
        return max(0, bisect_right(self.stretches[annotator], offset, key=lambda one: one[0]) - 1)

    def cut_choice(self, group: Sequence[Cut], annotator: str) -> MakeCut | RemoveCut:
        own, stretches = [cut for cut in group if cut.annotator == annotator], self.stretches[annotator]
        at = self._index(annotator, (own or group)[0].start)
        if not own:
            return RemoveCut(tuple(sorted({cut.start for cut in group})), stretches[at])
        entrance = self.sides[annotator].entrances.get(own[0].start, (None, None))
        return MakeCut(stretches[max(0, at - 1)], stretches[at], own[0].grade, *entrance)

    def type_choice(self, extent: Range, votes: Mapping[str, str], annotator: str) -> SetTypes:
        """Where the annotator has a cut of their own inside, the other side of it is another dispute."""
        start, end = extent
        own = self.stretches[annotator][self._index(annotator, start) : self._index(annotator, end - 1) + 1]
        return SetTypes(
            tuple(one for one in own if one[2] == votes[annotator]) or ((*extent, votes[annotator]),)
        )


def _extents(text: str, sides: Mapping[str, Division], cuts: Sequence[Cut]) -> list[Range]:
    starts = [min(pieces.all[0].start for pieces in sides.values()), *(cut.start for cut in cuts)]
    ends = [*(cut.previous_end for cut in cuts), max(pieces.all[-1].end for pieces in sides.values())]
    return [trim(text, start, end) for start, end in zip(starts, ends, strict=True)]


def settle_segments(
    draft: Draft, sides: Mapping[str, Division], grid: SentenceGrid, reach: int
) -> list[Span]:
    cuts = [
        Cut(piece.sentence, piece.start, previous.end, annotator, piece.grade)
        for annotator, pieces in sides.items()
        for previous, piece in pairwise(pieces.all)
    ]
    groups = _cluster(cuts, reach)
    made = [_median(group, sides) for group in groups if 2 * len(group) > len(sides)]
    left = [cut for group in groups if 2 * len(group) == len(sides) for cut in group]
    versions = _OwnStretches(draft.text, sides, made, left)
    for group in groups:
        _decide_cut(draft, group, versions)
    extents = _extents(draft.text, sides, made)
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
        spans.append(_settle_type(draft, extent, votes, versions, grade=grade, end_grade=end_grade))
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


def _median(group: Sequence[Cut], sides: Mapping[str, Division]) -> Cut:
    grades = dict.fromkeys(sides) | {cut.annotator: cut.grade for cut in group}
    return group[(len(group) - 1) // 2]._replace(grade=winner_of_given(grades))


def _decide_cut(draft: Draft, group: Sequence[Cut], versions: _OwnStretches) -> None:
    sides = versions.sides
    chosen = _median(group, sides)
    votes = dict.fromkeys(sides, "no cut") | {
        cut.annotator: f"cut before {draft.words_at(cut.start)}" for cut in group
    }
    status = status_of(len(group), len(sides))
    made = status in ("unanimous", "majority")
    if made and group[0].sentence != group[-1].sentence:
        status = "majority"
    outcome = f"{'cut' if made else 'no cut'} before {draft.words_at(chosen.start)}"
    draft.decide(chosen.start, "boundary", status, outcome, votes, change=partial(versions.cut_choice, group))


def _settle_type(
    draft: Draft, extent: Range, votes: Mapping[str, str], versions: _OwnStretches, **grades: int | None
) -> Span | None:
    kind = _commonest_type(votes)
    span = None if kind == NON_SCENE else draft.add_span(kind, [extent], **grades)
    outcome, change = f"{kind} from {draft.words_at(extent[0])}", partial(versions.type_choice, extent, votes)
    draft.decide(
        extent[0], "segment", winner_status(votes), outcome, votes, span, change=change, end=extent[1]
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
            run = list(numbers)
            offset, end = max(extent[0], grid.starts[run[0]]), min(extent[1], grid.ends[run[-1]])
            outcome = f"left as {kind} from {draft.words_at(offset)}, for want of an agreed cut"
            changes = {name: SetTypes(own.stretches(offset, end, extent)) for name, own in sides.items()}
            draft.decide(offset, "segment", "open", outcome, votes_on(run[0]), change=changes.get, end=end)
