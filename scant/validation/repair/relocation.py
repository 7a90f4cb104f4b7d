"""Find where spans belong after their text was edited. A span with two possible places gets neither."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import accumulate

from scant.brat.records import TextBound
from scant.schema import SEGMENT_TYPES, standard_name
from scant.validation.repair.quotes import (
    Haystack,
    Holder,
    SearchedEnough,
    extent,
    fits,
    is_long,
    moved,
    splits_a_word,
)

Spans = Mapping[int, TextBound]


def relocate(lost: Spans, sound: Spans, text: str) -> dict[int, TextBound]:
    """New places by line. A sound span gets one too if it fits its old offsets by mere chance."""
    if not lost:
        return {}
    spans = {**lost, **sound}
    haystack = Haystack(text)
    outer, inside = _nest(spans, lost)
    found = _by_quote([line for line in outer if line in lost], lost, sound, haystack)
    for line in _overtaking(spans, found, sound):
        found.pop(line, None)
    for line in _unwitnessed(spans, found, sound, text):
        del found[line]
    neighbours = _Neighbours(spans, found, text)
    found |= neighbours.place([line for line in outer if line not in found], lost)
    for line, members in inside.items():
        if line not in found:
            if not haystack.searched_enough:  # or a later round may find the holder, which knows better
                found |= neighbours.place(members, lost)
            continue
        places = Holder(spans[line]).carry([spans[member] for member in members], found[line], text)
        for member, place in zip(members, places, strict=True):
            if place:
                found[member] = place
            elif (
                member in lost
                and line in found
                and not _is_mention(spans[member])
                and _may_stand_once(spans[member], haystack)
            ):
                # Only the holder's old quote shows that this one occurrence is another, so it must stay.
                del found[line]
    return found


def _may_stand_once(span: TextBound, haystack: Haystack) -> bool:
    try:
        return len(haystack.places(span)) == 1
    except SearchedEnough:
        return True


def _nest(spans: Spans, lost: Collection[int]) -> tuple[list[int], dict[int, list[int]]]:
    """The spans that no lost span holds, and by line those that each lost one holds."""
    outer: list[int] = []
    inside = defaultdict(list)
    holder, holder_line, reach = None, 0, 0
    for line in sorted(spans, key=lambda line: (extent(spans[line])[0], -extent(spans[line])[1])):
        end = extent(spans[line])[1]
        if holder and end <= reach and holder.ranges_of(spans[line]):
            inside[holder_line].append(line)
            continue
        outer.append(line)
        if line in lost and end > reach:
            holder, holder_line, reach = Holder(spans[line]), line, end
    return outer, inside


def _by_quote(lines: Iterable[int], lost: Spans, sound: Spans, haystack: Haystack) -> dict[int, TextBound]:
    # Of two mentions that were both marked, the one that an edit spared may be either.
    mentions = defaultdict(set)
    for span in (*lost.values(), *(span for span in sound.values() if not is_long(span))):
        mentions[span.quote].add(extent(span)[0])
    telling = [line for line in lines if len(mentions[lost[line].quote]) == 1]
    telling.sort(key=lambda line: -len(lost[line].quote))
    found = {}
    with suppress(SearchedEnough):  # the shorter quotes then only follow their neighbours
        for line in telling:
            span = lost[line]
            places = haystack.places(span)
            # The fragments of any other type may have been meant to skip the words between them.
            if not places and (len(span.fragments) == 1 or standard_name(span.type) in SEGMENT_TYPES):
                places = haystack.edited_places(span)
            if len(places) == 1:
                found[line] = places[0]
    return found


def _overtaking(spans: Spans, found: Spans, sound: Spans) -> set[int]:
    """An edit keeps spans in order, so a quote that turns up beyond another span is another occurrence.

    A short span may match by chance, so it counts against short ones only.
    """
    moves = sorted((extent(spans[line])[0], extent(new)[0], line) for line, new in {**sound, **found}.items())
    long = {line for _, _, line in moves if is_long(spans[line])}
    return _out_of_order([move for move in moves if move[2] in long]) | (_out_of_order(moves) - long)


def _out_of_order(moves: Sequence[tuple[int, int, int]]) -> set[int]:
    starts = [new for _, new, _ in moves]
    latest, earliest = accumulate(starts, max), reversed(list(accumulate(reversed(starts), min)))
    return {line for (_, _, line), a, b in zip(moves, latest, earliest, strict=True) if a != b}


def _is_mention(span: TextBound) -> bool:
    return not is_long(span) and standard_name(span.type) not in SEGMENT_TYPES


def _unwitnessed(spans: Spans, found: Spans, sound: Spans, text: str) -> list[int]:
    """Names recur, so one that stands once may be a later mention, and the marked one edited away.

    It is the marked one only if it has hardly moved, or if a span next to it has moved about as far.
    """
    edges = sorted(
        (old, new - old)
        for line, place in {**sound, **found}.items()
        for old, new in zip(extent(spans[line]), extent(place), strict=True)
    )

    # If spans still fit up to the text's end, nothing before it was edited, and offsets beyond it are slips.
    unedited = max((extent(span)[1] for span in sound.values()), default=0) >= len(text.rstrip())

    starts = sorted((extent(span)[0], line) for line, span in spans.items())

    def witnessed(line: int) -> bool:
        start, end = extent(spans[line])
        shift = extent(found[line])[0] - start
        beside = (bisect_left(starts, (start,)) - 1, bisect_left(starts, (end,)))
        others = [spans[starts[index][1]] for index in beside if 0 <= index < len(starts)]
        apart = [other for other in others if extent(other)[1] <= start or extent(other)[0] >= end]
        if (unedited and start >= len(text)) or any(_suits(moved(one, shift.__add__), text) for one in apart):
            return True
        before, after = bisect_left(edges, (start,)) - 1, bisect_left(edges, (end + 1,))
        shifts = [0, *(edges[index][1] for index in (before, after) if 0 <= index < len(edges))]
        return any(2 * abs(shift - other) <= end - start for other in shifts)

    return [line for line in found if _is_mention(spans[line]) and not witnessed(line)]


class _Neighbours:
    """How far the edges of the spans that were found have moved."""

    def __init__(self, spans: Spans, found: Spans, text: str) -> None:
        self.spans, self.text = spans, text
        self.edges = sorted(
            (old, new - old)
            for line, place in found.items()
            for old, new in zip(extent(spans[line]), extent(place), strict=True)
        )
        self.offsets = [offset for offset, _ in self.edges]

    def place(self, lines: Iterable[int], lost: Collection[int]) -> dict[int, TextBound]:
        """Move each span as the nearest edge before or after it did, if that gives one place."""
        found = {}
        for line in lines:
            span = self.spans[line]
            start, end = extent(span)
            before, after = bisect_right(self.offsets, start) - 1, bisect_left(self.offsets, end)
            shifts = [self.edges[index][1] for index in (before, after) if 0 <= index < len(self.edges)]
            places = [new for shift in set(shifts) if _suits(new := moved(span, shift.__add__), self.text)]
            if len(places) == 1 and (line in lost or (len(shifts) == 2 and shifts[0] == shifts[1])):
                found[line] = places[0]
        return found


def _suits(span: TextBound, text: str) -> bool:
    return fits(span, text) and not any(splits_a_word(text, edge) for edge in extent(span))
