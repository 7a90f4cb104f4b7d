"""The notes that `adjudicate` leaves where a vote settled nothing. Whoever settles one deletes it."""

from bisect import bisect_right
from collections.abc import Iterable

from scant.annotation import Annotation
from scant.brat.notes import FIRST_LINE
from scant.brat.parser import parse
from scant.brat.records import Line, Note
from scant.schema import SEGMENT_TYPES

DISPUTE = "DISPUTE:"
"""Starts each dispute. A note may hold several, since brat shows only one note on a span."""


def disputes_on(line: Line) -> int:
    return line.record.text.count(DISPUTE) if type(line.record) is Note else 0


def note_targets(annotation: Annotation, offsets: Iterable[int]) -> list[str]:
    """Where a dispute without a span of its own is noted: on the segment at or near its offset."""
    segments = annotation.select(*SEGMENT_TYPES)
    starts = [segment.start for segment in segments]
    return [segments[max(0, bisect_right(starts, at) - 1)].id if segments else FIRST_LINE for at in offsets]


def count_open_disputes(standoff: str) -> int:
    """How many of the decisions that `adjudicate` left open in this `.ann` nobody has settled."""
    return sum(map(disputes_on, parse(standoff))) if DISPUTE in standoff else 0
