"""The segments that a table's columns describe, after somebody has changed some and left the others stale.

`opens` says where segments start, and so does a change of label (`segment_type` and `scene`). Where the two
disagree, the one that was changed decides, and that is the one that no longer fits `boundary`.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from scant.formats.parts import RowError
from scant.schema import NON_SCENE, SDS
from scant.segmentation import Segment, Segmentation

OPENS_DECIDES = "`opens` was changed, so it decides over `segment_type` and `scene`"
LABELS_DECIDE = "`segment_type` or `scene` was changed, so it decides over `opens`"
SHARED = (
    "`segment_type` or `scene` changes one row after `opens`, as when a segment starts inside a sentence; "
    "that sentence stays whole, in the earlier segment"
)
SAME_SCENE = "a segment opens with the `scene` of the one above, so both are one scene; a new name parts them"
STILL_UNMARKED = "a segment opens in non-scene text, and stays non-scene until it gets a `segment_type`"
SCENE_UNUSED = "`scene` is not used, since `segment_type` is not SDS"
BOUNDARY_UNUSED = "`boundary` is not used, since it does not fit the other labels; to use it, delete those"
BOUNDARY_ALONE = (
    "`boundary` does not say which sentences lie between SDSs, so as many as possible were taken for scenes; "
    "`opens` and `segment_type` leave no doubt"
)


class SegmentColumns(NamedTuple):
    """Each has a value for every sentence of a document, or is empty if it is missing or blank."""

    opens: Sequence[int] = ()
    boundary: Sequence[int] = ()
    types: Sequence[str] = ()
    scenes: Sequence[str] = ()


class _Label(NamedTuple):
    type: str
    scene: str = ""
    """Without one, an SDS is a scene of its own."""


class _RowRun(NamedTuple):
    """It owns the rows from `start` up to the next run."""

    start: int
    label: _Label
    early: bool = False
    """Whether it starts inside the sentence before."""


class Cuts:
    """`doubts` has the rows of each thing that the reader should be told. A `RowError`'s line is a row."""

    def __init__(self, columns: SegmentColumns) -> None:
        self.length = max(map(len, columns))
        self.doubts: dict[str, list[int]] = defaultdict(list)
        columns = _telling(columns)
        self.boundary = columns.boundary
        self.labels = self._labels(columns) if columns.types or columns.scenes else _implied(columns)
        self.changes = [True, *(one != other for one, other in pairwise(self.labels))]
        self.opens = [True, *map(bool, (columns.opens or self._implied_opens())[1:])]
        if not (columns.opens or columns.types or columns.scenes) and any(self.boundary):
            self.doubts[BOUNDARY_ALONE] = []

    def segmentation(self) -> Segmentation:
        """It has no offsets and no VDL."""
        runs = list(self._union(0, self.length))
        found = self._assembled(runs, extend=True)
        is_as_exported = self._fits_boundary(found) and found.openings() == _ones(self.opens)
        if not (self.boundary and is_as_exported):
            # Each stretch between cuts that both sides agree on is judged alone, as it may be edited alone.
            agreed = [row for row in range(self.length) if self.opens[row] and self.changes[row]]
            runs = [run for block in pairwise([*agreed, self.length]) for run in self._decided(*block)]
            found = self._assembled(runs, extend=False)
            if self.boundary and not self.doubts and not self._fits_boundary(found):
                odd = set(found.boundaries()).symmetric_difference(_ones(self.boundary))
                self.doubts[BOUNDARY_UNUSED] = sorted(odd)
        for before, run in pairwise(runs):
            if run.early:
                self.doubts[SHARED].append(run.start - 1)
            elif before.label == run.label and run.label.type == NON_SCENE:
                self.doubts[STILL_UNMARKED].append(run.start)
            elif before.label == run.label and run.label.scene and not self.boundary:
                self.doubts[SAME_SCENE].append(run.start)
        return found

    def _labels(self, columns: SegmentColumns) -> list[_Label]:
        opens, _, types, scenes = columns
        types, scenes = (_filled_down(column, opens) for column in (types, scenes))
        labels = []
        for row in range(self.length):
            scene = scenes[row] if scenes else ""
            kind = types[row] if types else SDS if scene else NON_SCENE
            if not kind and (scene or (row and opens and opens[row])):
                raise RowError("`segment_type` is empty; write SDS, ST or non-scene", row)
            labels.append(_Label(kind or NON_SCENE, scene if kind == SDS else ""))
            if scene and kind != SDS and self.boundary and not self.boundary[row] and opens and opens[row]:
                self.doubts[SCENE_UNUSED].append(row)
        return labels

    def _implied_opens(self) -> list[bool]:
        """`boundary` shows where two SDSs with the same label meet, unless the labels were changed."""
        opens = self.changes.copy()
        if self.boundary and self._labels_fit(0, self.length):
            for start, stop in _stretches(self.changes, 0, self.length):
                for first, _ in _paired(self.boundary, start, stop):
                    opens[first] = True
        return opens

    def _union(self, start: int, stop: int) -> Iterator[_RowRun]:
        opens, changes = self.opens, self.changes
        for row in range(start, stop):
            is_for_next = row + 1 < stop and changes[row + 1] and not opens[row + 1]
            if changes[row] or (opens[row] and not is_for_next):
                yield _RowRun(row, self.labels[row], early=not opens[row] and opens[row - 1])

    def _decided(self, start: int, stop: int) -> list[_RowRun]:
        rows = [row for row in range(start, stop) if self.opens[row] != self.changes[row]]
        if not rows:
            return [_RowRun(start, self.labels[start])]
        if self.boundary:
            opens_fit = _opens_fit(self.opens, self.boundary, start, stop)
            if opens_fit != self._labels_fit(start, stop):
                if any(self.labels[row] != _Label(SDS) or self.changes[row] for row in rows):
                    self.doubts[LABELS_DECIDE if opens_fit else OPENS_DECIDES] += rows
                if opens_fit:
                    return [_RowRun(row, self.labels[row]) for row in range(start, stop) if self.changes[row]]
                return self._renamed([*self._by_opens(start, stop)])
        for row in rows:
            if self.changes[row] and (self.changes[row - 1] or not self.opens[row - 1]):
                raise RowError(
                    f"`opens` is 0, but {_said(self.labels[row - 1])} changes to {_said(self.labels[row])}; "
                    "set `opens` to 1 to start a segment here, or give the row the label of the one above, "
                    "or delete the columns that you did not change",
                    row,
                )
        return self._renamed(list(self._union(start, stop)))

    def _by_opens(self, start: int, stop: int) -> Iterator[_RowRun]:
        """A segment takes the first label that starts in it, which covers a cut that was moved or removed."""
        for first, end in _stretches(self.opens, start, stop):
            row = next((row for row in range(first, end) if self.changes[row]), first)
            yield _RowRun(first, self.labels[row])

    def _renamed(self, runs: Sequence[_RowRun]) -> list[_RowRun]:
        """A cut that is new in the middle of a scene starts a new scene."""
        renamed = [runs[0]]
        for before, run in pairwise(runs):
            is_new = self.boundary and not (self.boundary[run.start - 1] and self.boundary[run.start])
            renamed.append(
                run._replace(label=_Label(run.label.type)) if is_new and before.label == run.label else run
            )
        return renamed

    def _labels_fit(self, start: int, stop: int) -> bool:
        for first, end in _stretches(self.changes, start, stop):
            covered = sum(last + 1 - row for row, last in _paired(self.boundary, first, end))
            if covered != (end - first if self.labels[first].type == SDS else 0):
                return False
        return True

    def _fits_boundary(self, found: Segmentation) -> bool:
        return found.boundaries() == _ones(self.boundary)

    def _assembled(self, runs: Sequence[_RowRun], extend: bool) -> Segmentation:
        """With `extend`, an SDS reaches into the next sentence if `boundary` says that it ends there."""
        segments: list[Segment] = []
        owners: list[int] = []
        scenes: dict[str | int, str] = {}
        for run, after in pairwise([*runs, _RowRun(self.length, _Label(SDS))]):
            kind, last, scene = run.label.type, after.start - 1, None
            if kind == SDS:
                scene = scenes.setdefault(run.label.scene or run.start, f"s{len(scenes) + 1}")
                if extend and any(self.boundary[last + 1 : last + 2]) and not after.early:
                    last += not self.boundary[last] or (last == run.start and after.label.type != SDS)
            owners += [len(segments)] * (after.start - run.start)
            segments.append(Segment(kind, run.start - run.early, last, scene))
        return Segmentation((), segments, owners)


def _stretches(starts: Sequence[int], start: int, stop: int) -> Iterator[tuple[int, int]]:
    return pairwise([start, *(row for row in range(start + 1, stop) if starts[row]), stop])


def _opens_fit(opens: Sequence[int], boundary: Sequence[int], start: int, stop: int) -> bool:
    """Whether `boundary` marks both ends of each segment, or neither, and nothing between."""
    segments = (boundary[first:end] for first, end in _stretches(opens, start, stop))
    return all(flags[0] == flags[-1] and not any(flags[1:-1]) for flags in segments)


def _telling(columns: SegmentColumns) -> SegmentColumns:
    """Leave out what is still as in the export of a text that nobody had marked, if another column is not."""
    opens, boundary, types, scenes = columns
    has_opens, has_types = any(opens[1:]), bool(set(types) - {NON_SCENE, ""})
    if boundary and not (has_opens or has_types or scenes):
        return SegmentColumns(boundary=boundary) if types or not any(boundary) else columns
    if any(boundary) or not (has_opens or has_types or scenes):
        return columns
    if boundary and has_opens and has_types:
        between = {kind for kind, flag in zip(types[1:], opens[1:], strict=True) if not flag}
        if between <= {NON_SCENE, ""}:  # only the rows that open a segment were labelled
            types = [kind if opens[row] or not row else "" for row, kind in enumerate(types)]
    return SegmentColumns(opens if has_opens or not boundary else (), (), types if has_types else (), scenes)


def _implied(columns: SegmentColumns) -> list[_Label]:
    """Without labels every segment is an SDS, but for those that `boundary` leaves out."""
    opens, boundary, _, _ = columns
    if not opens:
        labels = [_Label(NON_SCENE)] * len(boundary)
        for first, last in _paired(boundary, 0, len(boundary)):
            labels[first : last + 1] = [_Label(SDS, str(first))] * (last + 1 - first)
        return labels
    fits = bool(boundary) and _opens_fit(opens, boundary, 0, len(opens))
    return [
        _Label(NON_SCENE if fits and not boundary[start] else SDS, str(start))
        for start, stop in _stretches(opens, 0, len(opens))
        for _ in range(start, stop)
    ]


def _filled_down(column: Sequence[str], opens: Sequence[int]) -> Sequence[str]:
    """People who type from scratch fill only the rows that open a segment."""
    if not (column and opens) or any(
        cell and not flag for cell, flag in zip(column[1:], opens[1:], strict=True)
    ):
        return column
    filled = [column[0]]
    for cell, flag in zip(column[1:], opens[1:], strict=True):
        filled.append(cell if flag else filled[-1])
    return filled


def _paired(boundary: Sequence[int], start: int, stop: int) -> Iterator[tuple[int, int]]:
    """The first and last rows of the SDSs that have these boundaries, and cover as many rows as they can."""
    rows = [row for row in range(start, stop) if boundary[row]]
    # A row alone counts for half, so that two in a row are one SDS.
    best = [0.0] * (len(rows) + 2)
    for at in reversed(range(len(rows))):
        pair = rows[at + 1] + 1 - rows[at] + best[at + 2] if at + 1 < len(rows) else 0
        best[at] = max(pair, 0.5 + best[at + 1])
    at = 0
    while at < len(rows):
        step = 1 if best[at] == 0.5 + best[at + 1] else 2
        yield rows[at], rows[at + step - 1]
        at += step


def _ones(flags: Sequence[int]) -> list[int]:
    return [row for row, flag in enumerate(flags) if flag]


def _said(label: _Label) -> str:
    return f"{label.type} {label.scene}".strip()
